/* Host threads last for one job. That leaves none behind in an application that
 * forks or unloads its driver, and costs little beside a job's interpretation.
 */
#include "intel/sim/pool.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "util/c_locale.h"

struct job {
   sim_task *task;
   void *data;
   uint64_t count;
   /* Items are taken in order, so all below a failed one are under way. */
   atomic_uint_fast64_t next;
   atomic_bool failed;
};

struct shift {
   struct job *job;
   struct sim *sim;
   pthread_t thread;
   uint64_t item; /* The last that it took. */
   bool failed;
   struct error error;
};

unsigned
sim_host_cores(void)
{
   cpu_set_t allowed;
   if (sched_getaffinity(0, sizeof(allowed), &allowed))
      return 1;
   return CPU_COUNT(&allowed);
}

static bool
run_item(struct shift *shift)
{
   SIM_CATCH(shift->sim, &shift->error);
   sim_require(shift->sim, !sim_is_cancelled(shift->sim), "it was cancelled");
   shift->sim->own.unpaired = NULL;
   uint64_t item = shift->sim->options.reverse_items
                      ? shift->job->count - 1 - shift->item
                      : shift->item;
   return shift->job->task(shift->sim, item, shift->job->data, &shift->error);
}

static void *
work(void *argument)
{
   struct shift *shift = argument;
   struct job *job = shift->job;

   /* The application may round differently, or flush denormals. */
   fenv_t application;
   fegetenv(&application);
   fesetenv(FE_DFL_ENV);
   locale_t host = use_c_locale();

   while (!atomic_load(&job->failed) &&
          (shift->item = atomic_fetch_add(&job->next, 1)) < job->count) {
      shift->failed = !run_item(shift);
      if (shift->failed)
         atomic_store(&job->failed, true);
   }
   uselocale(host);
   fesetenv(&application);
   return NULL;
}

/* Returns NULL when out of memory. */
static struct sim *
prepare_worker(struct sim *sim, unsigned index)
{
   if (!sim->workers[index])
      sim->workers[index] = sim_create(sim->device, NULL);
   struct sim *worker = sim->workers[index];
   if (!worker)
      return NULL;

   arena state = worker->state, run = worker->run;
   struct sim_own own = worker->own;
   *worker = *sim;
   worker->own = own;
   worker->own.job++;
   memset(worker->own.windows, 0, sizeof(worker->own.windows));
   worker->state = state;
   worker->run = run;
   worker->stats = (struct sim_stats){0};
   worker->worker = index;
   memset(worker->workers, 0, sizeof(worker->workers));
   return worker;
}

static void
add_stats(struct sim_stats *total, const struct sim_stats *part)
{
   total->threads += part->threads;
   total->instructions += part->instructions;
   total->messages += part->messages;
   total->barriers += part->barriers;
   total->scratch_reads += part->scratch_reads;
   total->scratch_writes += part->scratch_writes;
   total->shared_accesses += part->shared_accesses;
   total->atomics += part->atomics;
   total->divergent_branches += part->divergent_branches;
}

bool
sim_run_parallel(struct sim *sim, uint64_t count, sim_task *task, void *data,
                 struct error *error)
{
   struct job job = {.task = task, .data = data, .count = count};
   struct shift shifts[SIM_MAX_WORKERS];
   unsigned wanted = MAX2(MIN2(sim->options.host_threads, count), 1);
   unsigned started = 0;

   /* The caller is the first. If the host refuses more, fewer do the job. */
   for (; started < MIN2(wanted, SIM_MAX_WORKERS); started++) {
      struct shift *shift = &shifts[started];
      *shift = (struct shift){.job = &job, .sim = prepare_worker(sim, started)};
      if (!shift->sim ||
          (started && pthread_create(&shift->thread, NULL, work, shift)))
         break;
   }
   if (!started)
      return error_set(error, ERROR_MEMORY, ERROR_NO_PLACE, "out of memory");
   work(&shifts[0]);

   const struct shift *first = NULL;
   for (unsigned i = 0; i < started; i++) {
      const struct shift *shift = &shifts[i];
      if (i)
         pthread_join(shift->thread, NULL);
      add_stats(&sim->stats, &shift->sim->stats);
      if (shift->failed && (!first || shift->item < first->item))
         first = shift;
   }
   if (first)
      *error = first->error;
   return !first;
}
