/* A process's findings: one for each rule and place, whichever devices and
 * pipelines meet it. Each is published at the end of the batch that found it,
 * on standard error, to the application's messengers and in the log.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "intel/vulkan/check/checker.h"
#include "util/text_stream.h"

struct finding {
   struct finding *next;
   enum check_rule rule;
   const char *file, *source;
   uint32_t line;

   const struct tvk_checker *finder; /* NULL once it is published. */
   char *what, *details;             /* NULL if memory ran out. */
   atomic_uint_fast64_t count;
   uint64_t told; /* How much of the count. */
   char strings[];
};

static struct {
   pthread_mutex_t lock;
   struct finding *first;
   unsigned devices;
   struct finding suppressed;
} all = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Shaders that were compiled from memory share a file name, so the line's text
 * counts too.
 */
static struct finding *
find_or_add(const struct check_event *e, const struct check_site *site,
            enum check_rule rule, bool *is_new)
{
   const char *file = check_file(site);
   uint32_t line = check_line(site);
   const char *source =
      spirv_source_text(&site->shader->source, site->probe.place.file, line)
         ?: "";
   struct finding **link = &all.first, *f;

   if (check_is_suppressed(e->checker->suppressions, rule, file, line))
      return &all.suppressed;
   for (; (f = *link); link = &f->next) {
      if (f->rule == rule && f->line == line && !strcmp(f->file, file) &&
          !strcmp(f->source, source))
         return f;
   }

   size_t file_size = strlen(file) + 1, source_size = strlen(source) + 1;
   f = *link = calloc(1, sizeof(*f) + file_size + source_size);
   if (f) {
      f->rule = rule;
      f->line = line;
      f->file = memcpy(f->strings, file, file_size);
      f->source = memcpy(f->strings + file_size, source, source_size);
      f->finder = e->checker;
      *is_new = true;
   }
   return f;
}

struct finding *
check_count_lanes(const struct check_event *e, struct check_site *site,
                  enum check_rule rule, uint32_t lanes)
{
   struct finding *finding = site->findings[rule];
   bool is_new = false;

   if (!finding) {
      pthread_mutex_lock(&all.lock);
      site->findings[rule] = finding = find_or_add(e, site, rule, &is_new);
      pthread_mutex_unlock(&all.lock);
   }
   if (finding)
      finding->count += bit_count(lanes);
   return is_new ? finding : NULL;
}

void
check_file_finding(struct finding *finding, char *what, char *details)
{
   finding->what = what;
   finding->details = details;
}

static const char *
what_of(const struct finding *f)
{
   return f->what ?: check_rules[f->rule].summary;
}

/* One write, so that processes can share the log. Returns false if there is
 * none.
 */
static bool
add_to_log(const struct finding *f, uint64_t count)
{
   const char *path = secure_getenv(CHECK_LOG_VARIABLE);
   if (!path || !*path)
      return false;

   char *record;
   int size =
      asprintf(&record, "%s%c%s%c%u%c%s%c%" PRIu64 "%c%s%c%s%c",
               check_rules[f->rule].name, 0, f->file, 0, f->line, 0, f->source,
               0, count, 0, what_of(f), 0, f->details ?: "", 0);
   int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
   if (size < 0 || fd < 0 || write(fd, record, size) != size) {
      fprintf(stderr, "tarn: cannot log a finding: %s\n", strerror(errno));
      chmod(path, S_IRUSR | S_IWUSR | CHECK_LOG_INCOMPLETE);
   }
   if (fd >= 0)
      close(fd);
   if (size >= 0)
      free(record);
   return true;
}

static void
write_report(FILE *out, const struct finding *f)
{
   check_write_escaped(out, f->file);
   fprintf(out, ":%u: %s: ", f->line, check_severity(f->rule));
   check_write_escaped(out, what_of(f));
   fprintf(out, " [%s]\n%s%12s: %" PRIu64 " in this command buffer\n%12s: %s",
           check_rules[f->rule].name, f->details ?: "", "count", f->told, "fix",
           check_rules[f->rule].fix);
}

static void
publish(struct tvk_device *device, struct finding *f)
{
   struct text_stream stream;

   f->finder = NULL;
   f->told = f->count;
   add_to_log(f, f->told);
   if (text_stream_open(&stream))
      write_report(stream.file, f);

   char *report = text_stream_close(&stream);
   if (!report)
      return;

   fprintf(stderr, "%s\n", report);
   tvk_tell(device,
            check_rules[f->rule].is_warning
               ? VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT
               : VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
            VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
            check_rules[f->rule].name, 0, report);
   free(report);
}

void
check_publish_findings(struct tvk_checker *checker)
{
   pthread_mutex_lock(&all.lock);
   for (struct finding *f = all.first; f; f = f->next) {
      if (f->finder == checker)
         publish(checker->device, f);
   }
   pthread_mutex_unlock(&all.lock);
}

static void
tell_total(struct finding *f)
{
   uint64_t count = f->count;

   if (!f->finder && count != f->told && !add_to_log(f, count - f->told)) {
      fprintf(stderr, "tarn: %s happened %" PRIu64 " times in all at ",
              check_rules[f->rule].name, count);
      check_write_escaped(stderr, f->file);
      fprintf(stderr, ":%u\n", f->line);
   }
   f->told = count;
}

void
check_retain_findings(void)
{
   pthread_mutex_lock(&all.lock);
   all.devices++;
   pthread_mutex_unlock(&all.lock);
}

void
check_release_findings(void)
{
   pthread_mutex_lock(&all.lock);
   all.devices--;
   pthread_mutex_unlock(&all.lock);
}

/* Many programs never destroy their device, which may then still be running. */
static __attribute__((destructor)) void
finish(void)
{
   if (pthread_mutex_trylock(&all.lock))
      return;

   for (struct finding *f = all.first; f; f = f->next)
      tell_total(f);
   while (all.first && !all.devices) {
      struct finding *f = all.first;
      all.first = f->next;
      free(f->what);
      free(f->details);
      free(f);
   }
   pthread_mutex_unlock(&all.lock);
}
