/* A device's files. For each draw or dispatch, a trace has its identity and
 * then the runs of words that it changed, which end with an empty one.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "intel/vulkan/core/clock.h"
#include "intel/vulkan/sweep/sweep_private.h"

#define BLOCK_WORDS 64

struct run {
   uint32_t first, count; /* In words. */
};

/* Comes before an output's runs. One of size 0 ends the work's. */
struct heading {
   struct sweep_key key;
   uint32_t words;
};

static _Noreturn void
fail(struct tvk_sweep *sweep, const char *action)
{
   error_raise(&sweep->exit, ERROR_LIMIT, ERROR_NO_PLACE, "cannot %s in %s: %s",
               action, sweep->folder, strerror(errno));
}

static const char *
path_of(struct tvk_sweep *sweep, const struct sweep_run *run,
        const char *suffix)
{
   char *path = arena_alloc(&sweep->memory, char, PATH_MAX);
   snprintf(path, PATH_MAX, "%s/%s/%s%s", sweep->folder, run->name, sweep->name,
            suffix);
   return path;
}

/* A device is known by its first shaders, and only then by its turn. So the
 * processes of a test suite may start in any order, and some may be left out.
 */
static int
claim_name(struct tvk_sweep *sweep)
{
   for (unsigned turn = 0;; turn++) {
      sweep_text(sweep->name, "%016" PRIx64 "-%u",
                 sweep->work->pipeline->sweep->code_hash, turn);
      int fd = open(path_of(sweep, sweep->run, SWEEP_RESULT),
                    O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
      if (fd >= 0)
         return fd;
      if (errno != EEXIST)
         fail(sweep, "make a file");
   }
}

static struct sweep_result *
map_result(struct tvk_sweep *sweep)
{
   const size_t size = sizeof(struct sweep_result);
   int fd = claim_name(sweep), failure = posix_fallocate(fd, 0, size);
   void *map = failure
                  ? MAP_FAILED
                  : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

   failure = failure ?: errno;
   close(fd);
   errno = failure;
   if (map == MAP_FAILED)
      fail(sweep, "map a file");
   return map;
}

bool
sweep_open_files(struct tvk_sweep *sweep)
{
   const struct sweep_run *reference = &sweep_runs[SWEEP_REFERENCE];

   sweep->result = map_result(sweep);
   sweep->result->start_time = tvk_host_time(CLOCK_MONOTONIC);
   sweep_text(sweep->result->program, "%s", program_invocation_short_name);

   sweep->trace = fopen(path_of(sweep, reference, SWEEP_TRACE),
                        sweep->is_reference ? "we" : "re");
   if (!sweep->trace && (sweep->is_reference || errno != ENOENT))
      fail(sweep, "open a trace");
   return sweep->trace;
}

void
sweep_mark_incomplete(const struct tvk_sweep *sweep)
{
   char path[PATH_MAX];

   snprintf(path, sizeof(path), "%s/%s", sweep->folder, sweep->run->name);
   chmod(path, S_IRWXU | SWEEP_INCOMPLETE);
}

void
sweep_close_files(struct tvk_sweep *sweep)
{
   if (sweep->trace)
      fclose(sweep->trace);
   if (sweep->result)
      munmap(sweep->result, sizeof(*sweep->result));
}

void
sweep_save_picture(struct tvk_sweep *sweep, const void *data, size_t size)
{
   FILE *file = fopen(path_of(sweep, sweep->run, SWEEP_PICTURE), "we");
   bool written = file && fwrite(data, size, 1, file);
   if ((file && fclose(file)) || !written)
      fail(sweep, "write a picture");
}

static uint32_t
count_words(const struct sweep_output *output)
{
   return DIV_ROUND_UP(output->size, sizeof(uint32_t));
}

/* The first at or after `from`; it is empty if there is none. */
static struct run
next_run(const struct sweep_output *output, uint32_t from)
{
   const uint32_t *before = (const uint32_t *)output->expected;
   const uint32_t *after = (const uint32_t *)output->found;
   uint32_t total = count_words(output), end;

   while (total - from >= BLOCK_WORDS &&
          !memcmp(before + from, after + from, BLOCK_WORDS * sizeof(*after)))
      from += BLOCK_WORDS;
   while (from < total && before[from] == after[from])
      from++;
   for (end = from; end < total && before[end] != after[end];)
      end++;
   return (struct run){from, end - from};
}

static void
record_output(FILE *trace, const struct sweep_output *output)
{
   struct run run = next_run(output, 0);
   if (!run.count)
      return;

   fwrite(&(struct heading){output->key, count_words(output)},
          sizeof(struct heading), 1, trace);
   for (; run.count; run = next_run(output, run.first + run.count)) {
      fwrite(&run, sizeof(run), 1, trace);
      fwrite((const uint32_t *)output->found + run.first, sizeof(uint32_t),
             run.count, trace);
   }
   fwrite(&run, sizeof(run), 1, trace);
}

void
sweep_record(struct tvk_sweep *sweep)
{
   fwrite(&sweep->work->identity, sizeof(uint64_t), 1, sweep->trace);
   vec_foreach(&sweep->outputs, output) {
      sweep_read_output(output, output->found);
      record_output(sweep->trace, output);
   }
   fwrite(&(struct heading){0}, sizeof(struct heading), 1, sweep->trace);
   if (fflush(sweep->trace) || ferror(sweep->trace))
      fail(sweep, "write a trace");
}

static bool
replay_output(FILE *trace, const struct sweep_output *output)
{
   for (struct run run; fread(&run, sizeof(run), 1, trace);) {
      if (!run.count)
         return true;
      if ((uint64_t)run.first + run.count > count_words(output) ||
          !fread((uint32_t *)output->expected + run.first,
                 run.count * sizeof(uint32_t), 1, trace))
         break;
   }
   return false;
}

bool
sweep_replay(struct tvk_sweep *sweep, uint64_t *identity)
{
   const struct sweep_output *outputs = sweep->outputs.data;
   uint32_t count = sweep->outputs.count, i = 0;
   struct heading heading;

   if (!fread(identity, sizeof(*identity), 1, sweep->trace))
      return false;
   while (fread(&heading, sizeof(heading), 1, sweep->trace)) {
      if (!heading.words)
         return true;
      while (i < count &&
             memcmp(&outputs[i].key, &heading.key, sizeof(heading.key)))
         i++;
      if (i == count || count_words(&outputs[i]) != heading.words ||
          !replay_output(sweep->trace, &outputs[i]))
         break;
   }
   return false;
}
