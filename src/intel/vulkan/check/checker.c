/* A device's observer: follows which command, workgroup and thread is running,
 * and hands each probe to its handler.
 */
#include "intel/vulkan/check/checker.h"

#include <stdlib.h>

#include "intel/vulkan/core/instance.h"

bool
tvk_check_is_wanted(bool *wanted, struct error *error)
{
   const char *value = secure_getenv(CHECK_VARIABLE);
   struct error cause;

   *wanted = value && !strcmp(value, "1");
   if (!*wanted && value && *value && strcmp(value, "0") != 0)
      return error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                       CHECK_VARIABLE " must be 0 or 1");

   return !*wanted ||
          check_validate_suppressions(secure_getenv(CHECK_SUPPRESS_VARIABLE),
                                      &cause) ||
          error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                    CHECK_SUPPRESS_VARIABLE ", line %u: %.160s", cause.place,
                    cause.message);
}

/* Earlier work has ended, so the first thread of the next finds the mail. */
static void
read_mailbox(struct tvk_checker *checker)
{
   struct check_mailbox *mailbox = checker->mailbox.map;
   if (likely(!mailbox->work))
      return;

   pthread_mutex_lock(&checker->lock);
   if (mailbox->work) {
      checker->work = mailbox->work;
      checker->caller =
         checker->work->cmd->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY
            ? mailbox->caller
            : NULL;
      checker->program = checker->work->bound.pipeline->check;
      checker->run++;
      if (checker->program->shaders[0].stage == TVK_COMPUTE)
         race_begin_dispatch(checker);
      mailbox->work = NULL;
   }
   pthread_mutex_unlock(&checker->lock);
}

static void
begin_group(const struct check_event *e)
{
   const struct check_shader *shader = e->site->shader;
   const uint32_t *size = shader->kernel.info.workgroup_size;
   struct check_worker *worker = e->worker;

   if (worker->run != e->checker->run)
      memset(worker->buffers, 0, sizeof(worker->buffers));
   worker->run = e->checker->run;
   worker->group = (struct check_group){0};
   if (shader->stage == TVK_COMPUTE) {
      worker->group.all = bit_mask(
         DIV_ROUND_UP(size[0] * size[1] * size[2], shader->kernel.simd));
      race_begin_group(e);
   }
}

/* When a thread's number comes again, so has another workgroup. */
static void
begin_thread(const struct check_event *e)
{
   struct check_thread *t = e->thread;
   uint64_t bit = (uint64_t)1 << e->message->thread.number;

   if (e->worker->run != e->checker->run || e->worker->group.begun & bit)
      begin_group(e);
   e->worker->group.begun |= bit;
   memset(t, 0, offsetof(struct check_thread, names));
   t->shader = e->site->shader;
   t->dispatched = e->message->thread.dispatched;
}

static uint32_t
check_begin(const struct check_event *e)
{
   const struct sim_probe *m = e->message;
   struct check_thread *t = e->thread;

   if (e->lanes >> first_bit(m->thread.active) & 1)
      begin_thread(e);
   for (unsigned i = 0; i < NIR_PROBE_ARGUMENTS; i++) {
      struct check_values values = check_argument(e, i);
      for (unsigned j = 0; j < m->width; j++)
         t->names[i][m->first_channel + j] = check_value(values, j);
   }
   foreach_bit(lane, t->shader->stage == TVK_FRAGMENT ? e->lanes : 0)
      t->helpers |= t->names[2][lane] << lane;
   return 0;
}

static check_handler *const handlers[] = {
   [NIR_PROBE_BEGIN] = check_begin,
   [NIR_PROBE_DEMOTE] = check_leaving,
   [NIR_PROBE_TERMINATE] = check_leaving,
   [NIR_PROBE_END] = check_end,
   [NIR_PROBE_DERIVATIVE] = check_derivative,
   [NIR_PROBE_BARRIER] = check_barrier,
   [NIR_PROBE_SUBGROUP_BARRIER] = check_subgroup_barrier,
   [NIR_PROBE_FENCE] = check_fence,
   [NIR_PROBE_DESCRIPTOR] = check_descriptor,
   [NIR_PROBE_SHARED] = check_shared,
   [NIR_PROBE_ADDRESS] = check_address,
   [NIR_PROBE_STRAY_INDEX] = check_stray_index,
   [NIR_PROBE_UNRELATED_POINTERS] = check_unrelated_pointers,
   [NIR_PROBE_POISON] = check_poison,
   [NIR_PROBE_VARIABLE] = check_variable,
   [NIR_PROBE_OTHER_LANE] = check_other_lane,
   [NIR_PROBE_ATOMIC] = check_atomic,
   [NIR_PROBE_USE] = check_use,
   [NIR_PROBE_PRINT_ARGUMENT] = check_print_argument,
   [NIR_PROBE_PRINT] = check_print,
};

static struct check_event
event_in(struct tvk_checker *checker, const struct sim_thread_view *view)
{
   struct check_worker *worker = &checker->workers[view->worker];
   return (struct check_event){checker, worker,
                               .thread = &worker->threads[view->number]};
}

static uint32_t
on_probe(void *data, const struct sim_probe *message)
{
   struct check_event e = event_in(data, &message->thread);

   read_mailbox(e.checker);
   e.site = &e.checker->program->sites[message->function];
   e.message = message;
   e.lanes = message->enable;
   e.live = e.lanes & ~e.thread->helpers;

   uint32_t poisoned = e.lanes ? handlers[e.site->probe.kind](&e) : 0;
   if (e.site->synchronizes)
      race_synchronize(&e);
   return poisoned;
}

static void
on_endless(void *data, const struct sim_thread_view *view, uint32_t offset)
{
   const struct check_event e = event_in(data, view);
   if (!e.checker->work || e.worker->run != e.checker->run)
      return;

   const struct check_shader *shader = e.thread->shader;
   struct check_site loop = {.probe.place =
                                gen_source_at(shader->kernel.map, offset),
                             .shader = shader};
   uint32_t lanes = view->active ?: view->dispatched;
   struct finding *finding = check_count(&e, &loop, RULE_ENDLESS_THREAD, lanes);
   if (!finding)
      return;

   check_report(
      &e, &loop, finding,
      (struct check_account){
         .what = "this loop seems never to end",
         .invocation = name_invocation(&e, e.thread, first_bit(lanes)).s,
         .values = text("still running after %u million instructions",
                        (unsigned)(CHECK_INSTRUCTION_LIMIT / 1000000))
                      .s,
      });
}

static void
on_batch_end(void *data)
{
   struct tvk_checker *checker = data;

   checker->work = NULL;
   check_publish_findings(checker);
}

VkResult
tvk_checker_init(struct tvk_device *device)
{
   if (!device->physical->checks)
      return VK_SUCCESS;

   /* Most of it is never touched. */
   unsigned workers = MAX2(device->physical->kernel.sim.host_threads, 1);
   struct tvk_checker *c =
      calloc(1, sizeof(*c) + workers * sizeof(*c->workers));
   char *suppressions = strdup(secure_getenv(CHECK_SUPPRESS_VARIABLE) ?: "");
   if (!c || !suppressions) {
      free(c);
      free(suppressions);
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   }

   c->device = device;
   c->observer = (struct sim_observer){on_probe, on_endless, on_batch_end, c};
   c->suppressions = suppressions;
   c->finds_races = !check_is_suppressed(suppressions, RULE_DATA_RACE, NULL, 0);
   c->finds_overruns = !device->features.core.robustBufferAccess;
   pthread_mutex_init(&c->lock, NULL);
   pthread_mutex_init(&c->buffers_lock, NULL);
   pthread_mutex_init(&c->races.shadow.lock, NULL);
   check_retain_findings();
   device->checker = c;
   return VK_SUCCESS;
}

void
tvk_checker_observe(const struct tvk_device *device,
                    struct sim_options *options)
{
   if (device->checker) {
      options->observer = &device->checker->observer;
      options->instruction_limit = CHECK_INSTRUCTION_LIMIT;
   }
}

VkResult
tvk_checker_connect(struct tvk_device *device)
{
   if (!device->checker)
      return VK_SUCCESS;

   struct tvk_state *mailbox = &device->checker->mailbox;
   VkResult result = tvk_state_alloc(device, TVK_ZONE_STREAM,
                                     sizeof(struct check_mailbox), mailbox);
   if (result == VK_SUCCESS)
      memset(mailbox->map, 0, sizeof(struct check_mailbox));
   return result;
}

void
tvk_checker_finish(struct tvk_device *device)
{
   struct tvk_checker *c = device->checker;
   if (!c)
      return;

   check_release_findings();
   race_free_shadow(&c->races.shadow);
   pthread_mutex_destroy(&c->races.shadow.lock);
   pthread_mutex_destroy(&c->buffers_lock);
   pthread_mutex_destroy(&c->lock);
   free(c->buffers);
   free(c->suppressions);
   free(c);
   device->checker = NULL;
}
