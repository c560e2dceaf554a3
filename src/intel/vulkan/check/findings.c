/* A process's findings: one for each rule and place, whichever devices and
 * pipelines meet it. Each goes to the log at once, as the process may not
 * outlive the batch. At the batch's end it is published, on standard error and
 * to the application's messengers.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "intel/vulkan/check/checker.h"
#include "util/text_stream.h"

#define LOSS_MESSAGE "out of memory, so some reports of the check are missing"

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
   char log[PATH_MAX]; /* Empty if there is none. */
   bool has_untold_loss;
   struct finding suppressed;
} all = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void
mark_log_incomplete(void)
{
   if (*all.log)
      chmod(all.log, S_IRUSR | S_IWUSR | CHECK_LOG_INCOMPLETE);
}

void
check_note_loss(void)
{
   pthread_mutex_lock(&all.lock);
   if (!all.has_untold_loss)
      mark_log_incomplete();
   all.has_untold_loss = true;
   pthread_mutex_unlock(&all.lock);
}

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
   else
      check_note_loss();
   return is_new ? finding : NULL;
}

static const char *
what_of(const struct finding *f)
{
   return f->what ?: check_rules[f->rule].summary;
}

/* One write, so that processes can share the log. It needs no memory. */
static void
add_to_log(const struct finding *f, uint64_t count)
{
   if (!*all.log || !count)
      return;

   const struct text line = text("%u", f->line), sum = text("%" PRIu64, count);
   const char *const fields[LOG_FIELD_COUNT] = {
      [LOG_RULE] = check_rules[f->rule].name,
      [LOG_FILE] = f->file,
      [LOG_LINE] = line.s,
      [LOG_SOURCE] = f->source,
      [LOG_COUNT] = sum.s,
      [LOG_WHAT] = what_of(f),
      [LOG_DETAILS] = f->details ?: "",
   };
   struct iovec parts[LOG_FIELD_COUNT];
   size_t size = 0;
   for (unsigned i = 0; i < LOG_FIELD_COUNT; i++) {
      parts[i] = (struct iovec){(char *)fields[i], strlen(fields[i]) + 1};
      size += parts[i].iov_len;
   }

   int fd = open(all.log, O_WRONLY | O_APPEND | O_CLOEXEC);
   ssize_t written = fd < 0 ? -1 : writev(fd, parts, LOG_FIELD_COUNT);
   if (written != (ssize_t)size) {
      fprintf(stderr, "tarn: cannot log a finding: %s\n",
              strerror(written < 0 ? errno : ENOSPC));
      mark_log_incomplete();
   }
   if (fd >= 0)
      close(fd);
}

static void
log_new_count(struct finding *f)
{
   uint64_t count = f->count;

   add_to_log(f, count - f->told);
   f->told = count;
}

void
check_file_finding(struct finding *finding, char *what, char *details)
{
   pthread_mutex_lock(&all.lock);
   finding->what = what;
   finding->details = details;
   log_new_count(finding);
   pthread_mutex_unlock(&all.lock);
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
   log_new_count(f);
   if (text_stream_open(&stream))
      write_report(stream.file, f);

   char *report = text_stream_close(&stream);
   if (report) {
      fprintf(stderr, "%s\n", report);
   } else {
      write_report(stderr, f);
      putc('\n', stderr);
   }
   tvk_tell(device,
            check_rules[f->rule].is_warning
               ? VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT
               : VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
            VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
            check_rules[f->rule].name, 0,
            report ? check_make_utf8(report) : check_rules[f->rule].summary);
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
   if (all.has_untold_loss) {
      all.has_untold_loss = false;
      fputs("tarn: " LOSS_MESSAGE "\n", stderr);
      tvk_tell(checker->device, VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
               VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, "out-of-memory",
               0, LOSS_MESSAGE);
   }
   pthread_mutex_unlock(&all.lock);
}

static void
tell_total(struct finding *f)
{
   uint64_t count = f->count;

   if (!f->finder && count != f->told && !*all.log) {
      fprintf(stderr, "tarn: %s happened %" PRIu64 " times in all at ",
              check_rules[f->rule].name, count);
      check_write_escaped(stderr, f->file);
      fprintf(stderr, ":%u\n", f->line);
   }
   log_new_count(f);
}

/* On the simulator's threads, getenv() would race with the application. */
void
check_retain_findings(void)
{
   pthread_mutex_lock(&all.lock);
   snprintf(all.log, sizeof(all.log), "%s",
            secure_getenv(CHECK_LOG_VARIABLE) ?: "");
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
