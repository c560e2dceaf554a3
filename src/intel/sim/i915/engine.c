/* The thread that runs one engine's batches in order. A batch may wait for the
 * host or for another context, so it cannot run inside the ioctl.
 */
#include <fenv.h>
#include <inttypes.h>
#include <signal.h>

#include "intel/sim/check/observer.h"
#include "intel/sim/i915/i915_private.h"
#include "util/c_locale.h"

void
job_free(struct i915_job *job)
{
   free(job->waits.entries);
   free(job->objects);
   free(job->mappings);
   free(job);
}

static struct i915_job **
first_job(struct i915_engine *engine)
{
   struct i915_job **link = &engine->i915->jobs;
   while (*link && (*link)->engine != engine)
      link = &(*link)->next;
   return link;
}

/* After each batch, since many programs never close their device. */
static void
report_counts(const struct i915_engine *engine, const struct sim_stats *before)
{
   const struct sim_stats *after = streamer_stats(engine->streamer);

   if (after->threads != before->threads) {
      i915_report(engine->i915,
                  "a batch ran %" PRIu64 " threads, %" PRIu64
                  " instructions and %" PRIu64 " messages",
                  after->threads - before->threads,
                  after->instructions - before->instructions,
                  after->messages - before->messages);
   }
}

static void
run_job(struct i915_engine *engine, const struct i915_job *job)
{
   struct i915 *i915 = engine->i915;
   const struct streamer_batch batch = {
      .address = job->address,
      .mappings = job->mappings,
      .mapping_count = job->object_count,
      .cancelled = &engine->context->closing,
   };

   pthread_mutex_unlock(&i915->lock);
   const struct sim_stats before = *streamer_stats(engine->streamer);
   const char *fault = streamer_run(engine->streamer, &batch);
   const struct sim_observer *observer = i915->options.sim.observer;
   if (observer)
      observer->batch_ended(observer->data);
   if (i915->options.sim.count)
      report_counts(engine, &before);
   if (fault)
      i915_report(i915, "GPU fault: %s", fault);
   pthread_mutex_lock(&i915->lock);

   if (fault)
      engine->context->banned = true;
}

static void
retire_job(struct i915_engine *engine, struct i915_job *job)
{
   *first_job(engine) = job->next;
   for (unsigned i = 0; i < job->object_count; i++) {
      job->objects[i]->jobs--;
      object_release(job->objects[i]);
   }
   job_free(job);
   pthread_cond_broadcast(&engine->i915->changed);
}

static void *
run_engine(void *argument)
{
   struct i915_engine *engine = argument;
   struct i915 *i915 = engine->i915;

   /* The application may have changed the rounding mode and the locale. */
   fesetenv(FE_DFL_ENV);
   use_c_locale();

   pthread_mutex_lock(&i915->lock);
   for (;;) {
      struct i915_job *job = *first_job(engine);
      bool closing = atomic_load(&engine->context->closing);

      if (job && (closing || engine->context->banned)) {
         retire_job(engine, job);
      } else if (job && !fence_list_pending(i915, &job->waits)) {
         run_job(engine, job);
         retire_job(engine, job);
      } else if (closing) {
         break;
      } else {
         pthread_cond_wait(&i915->changed, &i915->lock);
      }
   }
   pthread_mutex_unlock(&i915->lock);
   return NULL;
}

/* The application's signals belong to its own threads. */
static bool
start_thread(struct i915_engine *engine)
{
   sigset_t all, before;

   sigfillset(&all);
   sigdelset(&all, SIGSEGV);
   sigdelset(&all, SIGBUS);
   pthread_sigmask(SIG_SETMASK, &all, &before);
   int result = pthread_create(&engine->thread, NULL, run_engine, engine);
   pthread_sigmask(SIG_SETMASK, &before, NULL);
   return result == 0;
}

struct i915_engine *
engine_start(struct i915 *i915, struct i915_context *context)
{
   struct i915_engine *engine = malloc(sizeof(*engine));
   if (!engine)
      return NULL;

   engine->i915 = i915;
   engine->context = context;
   engine->streamer = streamer_create(i915->device, &i915->options.sim);
   if (engine->streamer && start_thread(engine))
      return engine;

   streamer_destroy(engine->streamer);
   free(engine);
   return NULL;
}

void
engine_join(struct i915_engine *engine)
{
   pthread_join(engine->thread, NULL);
   streamer_destroy(engine->streamer);
   free(engine);
}
