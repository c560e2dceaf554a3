/* Several threads, the instances, work on the same patches and share a barrier.
 *
 * With one patch, all eight channels are on. r0.0 is the patch's handle and
 * r0.1 its id, and the control points' handles follow from r1, a dword each.
 *
 * With eight, each channel has a patch. r1 holds their handles, then comes a
 * register of ids if the state asks, then one of handles for each control
 * point.
 */
#include "intel/sim/raster/hull.h"

#define MAX_INSTANCES 32

enum {
   DISPATCH_ONE_PATCH,
   DISPATCH_EIGHT_PATCHES = 2,
};

struct hull_jobs {
   const struct hull_stage *stage;
   const struct patch_run *run;
};

/* The patches of one set of instances. */
struct group {
   const struct patch *patches;
   unsigned count;
   uint32_t outputs[SIM_VERTEX_SIMD];
   uint32_t inputs[SIM_VERTEX_SIMD][MAX_CONTROL_POINTS];
   struct sim_vertices vertices;
   struct sim_workgroup instances;
};

void
hull_stage_init(struct hull_stage *stage, struct streamer *s,
                unsigned control_points, unsigned input_slots)
{
   struct gen_hs hs = LATEST(s, hs, HS);
   unsigned least_threads = hs.instances * (streamer_ver(s) >= 12 ? 2 : 1);

   if (hs.dispatch != DISPATCH_ONE_PATCH &&
       hs.dispatch != DISPATCH_EIGHT_PATCHES)
      streamer_unmodelled(s, "hull dispatch mode %u", hs.dispatch);
   refuse_if(s, hs.read_length, "pushing control points to a hull thread");
   refuse_if(s, hs.single_flow, "a single program flow");
   if (hs.max_threads < least_threads) {
      streamer_fault(s, "%u hull instances hang with fewer than %u threads",
                     hs.instances, least_threads);
   }

   *stage = (struct hull_stage){
      .hs = hs,
      .shader =
         URB_SHADER(s, STAGE_HULL, &hs, hs.grf_start_high << 5 | hs.grf_start),
      .control_points = control_points,
      .input_slots = input_slots,
      .thread_patches = hs.dispatch == DISPATCH_ONE_PATCH ? 1
                        : hs.patch_threshold              ? hs.patch_threshold
                                                          : SIM_VERTEX_SIMD,
   };
}

/* These two return the first register that they leave free. */
static unsigned
load_one_patch(struct eu_thread *t, const struct hull_stage *stage,
               const struct group *group)
{
   eu_set_dword(t, 0, 0, group->outputs[0]);
   eu_set_dword(t, 0, 1, group->patches->id);
   if (!stage->hs.vertex_handles)
      return 1;

   eu_load_payload(t, 1, group->inputs[0],
                   stage->control_points * sizeof(uint32_t));
   return 1 + MAX_CONTROL_POINTS / EU_GRF_DWORDS;
}

static unsigned
load_eight_patches(struct eu_thread *t, const struct hull_stage *stage,
                   const struct group *group)
{
   unsigned first_handle = 2 + stage->hs.primitive_id;
   unsigned handles = stage->hs.vertex_handles ? stage->control_points : 0;

   for (unsigned p = 0; p < group->count; p++) {
      eu_set_dword(t, 1, p, group->outputs[p]);
      if (stage->hs.primitive_id)
         eu_set_dword(t, 2, p, group->patches[p].id);
      for (unsigned i = 0; i < handles; i++)
         eu_set_dword(t, first_handle + i, p, group->inputs[p][i]);
   }
   return first_handle + handles;
}

static struct eu_thread *
start_instance(struct sim *sim, const struct hull_stage *stage,
               struct group *group, unsigned instance)
{
   bool one = stage->hs.dispatch == DISPATCH_ONE_PATCH;
   struct eu_thread *t =
      urb_start_thread(sim, &stage->shader, &group->vertices, &group->instances,
                       one ? SIM_VERTEX_SIMD : group->count);

   eu_set_dword(t, 0, 2,
                sim->device->ver >= 12 ? SIM_BARRIER_ID << 24 | instance << 16
                                       : instance << 17 | SIM_BARRIER_ID << 13);
   urb_push_constants(t, &stage->shader,
                      one ? load_one_patch(t, stage, group)
                          : load_eight_patches(t, stage, group));
   return t;
}

static bool
shade_job(struct sim *sim, uint64_t index, void *data,
          UNUSED struct error *error)
{
   const struct hull_jobs *jobs = data;
   const struct hull_stage *stage = jobs->stage;
   uint32_t first = index * stage->thread_patches;
   struct eu_thread *threads[MAX_INSTANCES];
   struct group group = {
      .patches = jobs->run->patches + first,
      .count = MIN2(stage->thread_patches, jobs->run->count - first),
      .instances = {.threads = threads,
                    .thread_count = stage->hs.instances,
                    .has_barrier = true},
   };

   for (unsigned p = 0; p < group.count; p++) {
      group.outputs[p] = urb_add_output(&group.vertices, &stage->outputs,
                                        first + p, stage->shader.slots);
      for (unsigned i = 0; i < stage->control_points; i++) {
         group.inputs[p][i] = urb_add_input(
            &group.vertices, jobs->run->entries,
            (first + p) * stage->control_points + i, stage->input_slots);
      }
   }

   arena_reset(&sim->run);
   for (unsigned i = 0; i < stage->hs.instances; i++)
      threads[i] = start_instance(sim, stage, &group, i);
   sim_run_together(sim, &group.instances);
   return true;
}

void
hull_stage_run(struct hull_stage *stage, struct streamer *s,
               const struct patch_run *run)
{
   struct hull_jobs jobs = {stage, run};

   urb_reserve(s, &stage->outputs, &stage->shader, run->count);
   raster_run_jobs(s, DIV_ROUND_UP(run->count, stage->thread_patches),
                   shade_job, &jobs);
   stage->patches += run->count;
}
