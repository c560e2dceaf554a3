#include "intel/tools/compile/jobs.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "intel/tools/cli.h"
#include "intel/tools/files.h"
#include "util/text_stream.h"

#define ERASE_LINE "\r\033[K"

struct outcome {
   bool is_done;
   struct bytes out, err;
   void *result;
};

struct pool {
   const struct jobs *jobs;
   bool shows_progress;
   bool is_buffered;

   pthread_mutex_t lock;
   uint32_t started, done, finished;
   struct outcome *outcomes;
};

static uint32_t
count_cores(void)
{
   cpu_set_t allowed;
   return sched_getaffinity(0, sizeof(allowed), &allowed) ? 1
                                                          : CPU_COUNT(&allowed);
}

static bool
is_capable_terminal(int fd)
{
   const char *name = getenv("TERM");
   return isatty(fd) && !(name && !strcmp(name, "dumb"));
}

static struct bytes
take_text(struct text_stream *stream)
{
   char *text = checked_memory(text_stream_close(stream));
   return (struct bytes){.data = text, .size = stream->length};
}

static struct outcome
run_one(const struct pool *pool, uint32_t index)
{
   const struct jobs *jobs = pool->jobs;
   struct outcome outcome = {.is_done = true};

   if (!pool->is_buffered) {
      outcome.result = jobs->run(jobs->data, index, stdout, stderr);
      return outcome;
   }

   struct text_stream out, err;
   outcome.result =
      jobs->run(jobs->data, index, checked_memory(text_stream_open(&out)),
                checked_memory(text_stream_open(&err)));
   outcome.out = take_text(&out);
   outcome.err = take_text(&err);
   return outcome;
}

static void
pass_on(const struct bytes *text, FILE *to)
{
   if (text->size) {
      fwrite(text->data, 1, text->size, to);
      fflush(to);
   }
   free(text->data);
}

static void
show_progress(const struct pool *pool)
{
   if (pool->shows_progress && pool->done < pool->jobs->count) {
      fprintf(stderr, "compiled %u of %u files", pool->done, pool->jobs->count);
      fflush(stderr);
   }
}

/* The count is erased first, as standard output may be the same terminal. */
static void
finish_in_order(struct pool *pool)
{
   const struct jobs *jobs = pool->jobs;

   if (pool->shows_progress) {
      fputs(ERASE_LINE, stderr);
      fflush(stderr);
   }
   while (pool->finished < jobs->count &&
          pool->outcomes[pool->finished].is_done) {
      const struct outcome *outcome = &pool->outcomes[pool->finished++];
      pass_on(&outcome->out, stdout);
      pass_on(&outcome->err, stderr);
      jobs->finish(jobs->data, outcome->result);
   }
   show_progress(pool);
}

static void *
work(void *argument)
{
   struct pool *pool = argument;

   pthread_mutex_lock(&pool->lock);
   while (pool->started < pool->jobs->count) {
      uint32_t index = pool->started++;
      pthread_mutex_unlock(&pool->lock);
      struct outcome outcome = run_one(pool, index);
      pthread_mutex_lock(&pool->lock);

      pool->outcomes[index] = outcome;
      pool->done++;
      finish_in_order(pool);
   }
   pthread_mutex_unlock(&pool->lock);
   return NULL;
}

void
run_jobs(const struct jobs *jobs)
{
   uint32_t wanted = jobs->threads ?: MIN2(count_cores(), MAX_THREADS);
   wanted = MIN2(wanted, jobs->count);
   struct pool pool = {
      .jobs = jobs,
      .shows_progress = jobs->count > 1 && is_capable_terminal(STDERR_FILENO),
      .lock = PTHREAD_MUTEX_INITIALIZER,
      .outcomes = checked_memory(calloc(jobs->count, sizeof(struct outcome))),
   };
   pool.is_buffered = wanted > 1 || pool.shows_progress;
   show_progress(&pool);

   /* This thread works too. If the system refuses more, fewer do the jobs. */
   pthread_t threads[MAX_THREADS];
   uint32_t helpers = 0;
   while (helpers + 1 < wanted &&
          !pthread_create(&threads[helpers], NULL, work, &pool))
      helpers++;
   work(&pool);
   while (helpers)
      pthread_join(threads[--helpers], NULL);
   free(pool.outcomes);
}
