/* A device's sweep, and what it does when the bell rings. */
#include <stdlib.h>

#include "intel/vulkan/core/instance.h"
#include "intel/vulkan/sweep/sweep_private.h"

bool
tvk_sweep_read_setting(struct tvk_physical_device *physical,
                       struct error *error)
{
   const char *setting = secure_getenv(SWEEP_VARIABLE);
   if (!setting || !*setting)
      return true;

   size_t length = strcspn(setting, ":");
   physical->sweep_run = sweep_run_by_name(setting, length);
   if (!physical->sweep_run || !setting[length] || physical->kernel.node) {
      return error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                       SWEEP_VARIABLE
                       " is for tarn sweep to set, and needs the "
                       "simulator");
   }
   physical->sweep_folder = setting + length + 1;
   physical->kernel.gpu = gen_device_by_name(physical->sweep_run->platform);
   physical->forced_simd = physical->sweep_run->simd;
   return true;
}

void
tvk_sweep_adjust_stage(const struct tvk_device *device,
                       struct gen_stage_request *stage, bool is_compute)
{
   if (!device->sweep)
      return;

   const struct sweep_run *run = device->sweep->run;
   stage->options.kill_terminates = run->kill_terminates;
   stage->reported_subgroup_size = run->subgroup_size;
   /* A large workgroup needs wider threads than that. It is told so, to keep
    * within its arrays, though only some shaders allow it: see is_too_large.
    */
   if (is_compute && run->subgroup_size < GEN_DEFAULT_SUBGROUP_SIZE)
      stage->varying_subgroup_size = true;
}

VkResult
tvk_sweep_init(struct tvk_device *device)
{
   if (!device->physical->sweep_run)
      return VK_SUCCESS;

   struct tvk_sweep *sweep = calloc(1, sizeof(*sweep));
   if (!sweep)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   sweep->run = device->physical->sweep_run;
   sweep->is_reference = sweep->run == &sweep_runs[SWEEP_REFERENCE];
   sweep->folder = device->physical->sweep_folder;
   sweep->exit.error = &sweep->error;
   arena_init(&sweep->memory, &sweep->exit);
   pthread_mutex_init(&sweep->lock, NULL);
   device->sweep = sweep;
   return VK_SUCCESS;
}

void
tvk_sweep_finish(struct tvk_device *device)
{
   struct tvk_sweep *sweep = device->sweep;
   if (!sweep)
      return;

   sweep_close_files(sweep);
   arena_finish(&sweep->memory);
   pthread_mutex_destroy(&sweep->lock);
   free(sweep->resources);
   free(sweep);
   device->sweep = NULL;
}

static bool
is_draw(const struct sweep_work *work)
{
   return work->pipeline->bind_point == VK_PIPELINE_BIND_POINT_GRAPHICS;
}

static void
describe_work(const struct tvk_sweep *sweep)
{
   struct sweep_result *result = sweep->result;
   const struct sweep_work *work = sweep->work;
   const struct tvk_sweep_pipeline *pipeline = work->pipeline->sweep;

   result->has_work = true;
   result->is_draw = is_draw(work);
   sweep_text(result->label, "%s", work->label ?: sweep->caller->label);
   sweep_text(result->pipeline, "%s", work->pipeline->object.name ?: "");
   for (uint32_t i = 0; i < pipeline->num_shaders; i++)
      result->shaders[i] = pipeline->shaders[i].facts;
}

static void
stop(struct tvk_sweep *sweep, enum sweep_state state, const char *message)
{
   sweep->has_stopped = true;
   if (!sweep->result) {
      if (state == SWEEP_FAILED) {
         fprintf(stderr, "tarn: the sweep failed: %s\n", message);
         sweep_mark_incomplete(sweep);
      }
      return;
   }
   if (sweep->work)
      describe_work(sweep);
   sweep_text(sweep->result->message, "%s", message);
   sweep->result->state = state;
}

/* Pixels are drawn in order on any number of cores, but stores are not. */
static enum sim_order
choose_order(const struct tvk_sweep *sweep)
{
   vec_foreach(&sweep->outputs, output) {
      if (output->key.source != SWEEP_ATTACHMENT)
         return sweep->run->backwards ? SIM_BACKWARDS : SIM_FORWARDS;
   }
   return SIM_ANY_ORDER;
}

static void
begin_work(struct tvk_sweep *sweep, struct sim *sim,
           const struct sweep_work *work)
{
   arena_reset(&sweep->memory);
   sweep->work = work;
   if (!sweep->result && !sweep_open_files(sweep)) {
      stop(sweep, SWEEP_OTHER_WORK, "");
      return;
   }

   pthread_mutex_lock(&sweep->lock);
   bool is_complete = !sweep->ran_out_of_memory;
   pthread_mutex_unlock(&sweep->lock);
   if (!is_complete)
      error_raise(&sweep->exit, ERROR_MEMORY, ERROR_NO_PLACE, "out of memory");

   sweep_list_outputs(sweep, sim);
   sim_bell_set_order(sim, choose_order(sweep));
}

/* Work that was asked for in another way is fine while its output is the same,
 * as when a program fits its workgroups to the subgroup size.
 */
static void
compare_work(struct tvk_sweep *sweep)
{
   uint64_t identity;
   if (!sweep_replay(sweep, &identity)) {
      stop(sweep, SWEEP_OTHER_WORK, "");
      return;
   }

   const struct sweep_output *output = sweep_compare(sweep);
   if (output && identity != sweep->work->identity) {
      stop(sweep, SWEEP_OTHER_WORK, "");
   } else if (sweep->work->pipeline->sweep->is_too_large) {
      sweep_adopt_all(sweep);
      sweep->result->too_large++;
   } else if (output) {
      sweep_describe_output(sweep, output);
      stop(sweep, SWEEP_DIFFERENT, "");
   }
}

static void
end_work(struct tvk_sweep *sweep, struct sim *sim)
{
   sim_bell_set_order(sim, SIM_ANY_ORDER);
   if (sweep->is_reference)
      sweep_record(sweep);
   else
      compare_work(sweep);

   if (!sweep->has_stopped)
      ++*(is_draw(sweep->work) ? &sweep->result->draws
                               : &sweep->result->dispatches);
   sweep->work = NULL;
}

static void
follow_mark(struct tvk_sweep *sweep, struct sim *sim,
            const struct sweep_mark *mark)
{
   if (mark->kind == SWEEP_RENDERING)
      sweep->rendering = (const struct sweep_rendering *)mark;
   else if (mark->kind == SWEEP_EXECUTE)
      sweep->caller = (const struct sweep_caller *)mark;
   else if (mark->kind == SWEEP_BEGIN)
      begin_work(sweep, sim, (const struct sweep_work *)mark);
   else
      end_work(sweep, sim);
}

/* A mark's address comes in two halves, the lower first. */
static void
ring(void *data, struct sim *sim, uint32_t value)
{
   struct tvk_sweep *sweep = data;

   sweep->rung = sweep->rung >> 32 | (uint64_t)value << 32;
   if (++sweep->rings % 2 || sweep->has_stopped)
      return;

   if (setjmp(sweep->exit.jump))
      stop(sweep, SWEEP_FAILED, sweep->error.message);
   else
      follow_mark(sweep, sim, (const void *)(uintptr_t)sweep->rung);
}

static void
fault(void *data, const char *message)
{
   struct tvk_sweep *sweep = data;
   if (!sweep->has_stopped)
      stop(sweep, SWEEP_FAULTED, message);
}

struct sim_bell
tvk_sweep_bell(struct tvk_device *device)
{
   return device->sweep ? (struct sim_bell){ring, fault, device->sweep}
                        : (struct sim_bell){0};
}
