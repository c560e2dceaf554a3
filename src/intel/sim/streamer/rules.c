/* The order in which the hardware needs stalls, flushes and invalidations. The
 * simulator finishes each packet before the next and has no caches, so a batch
 * that breaks these rules would otherwise give the right result here alone.
 */
#include "intel/sim/streamer/streamer_private.h"

#define CC_STATE_POINTERS 0x780e

/* The kernel stalls, flushes and invalidates between batches. */
void
rules_begin_batch(struct streamer *s)
{
   s->hazards = (struct hazards){0};
}

void
streamer_check_flushes(struct streamer *s, enum flush_reader reader,
                       const void *host, size_t size, const char *what)
{
   const char *missing = flush_missing(&s->watch, reader, host, size);
   if (missing)
      streamer_fault(s, "%s needs %s first", what, missing);
}

static bool
is_empty(const struct gen_pipe_control *p)
{
   return !p->write && !p->stall && !p->stall_at_depth && !p->stall_at_pixels &&
          !p->flush_render_targets && !p->flush_depth && !p->flush_data &&
          !p->invalidate_state && !p->invalidate_constants &&
          !p->invalidate_vertices && !p->invalidate_textures &&
          !p->invalidate_instructions;
}

void
rules_pipe_control(struct streamer *s, const struct gen_pipe_control *p)
{
   struct hazards *h = &s->hazards;

   if (s->ver == 12 && p->flush_depth && !p->stall_at_depth)
      streamer_fault(s, "a depth flush needs a depth stall (Wa_1409600907)");
   if (p->write == PIPE_WRITE_DEPTH_COUNT && !p->stall_at_depth)
      streamer_fault(s, "writing the depth count needs a depth stall");
   if (s->ver == 9 && p->invalidate_vertices && !h->after_empty_pipe_control) {
      streamer_fault(s, "invalidating the vertex cache needs an empty "
                        "PIPE_CONTROL first");
   }

   flush_apply(&s->watch,
               p->flush_render_targets << CACHE_RENDER |
                  p->flush_depth << CACHE_DEPTH |
                  (p->flush_data || p->flush_data_port) << CACHE_DATA,
               p->stall,
               p->invalidate_textures << READER_SAMPLER |
                  p->invalidate_vertices << READER_VERTEX_FETCH);
   h->after_empty_pipe_control = is_empty(p);
   if (p->stall)
      h->running = h->dispatching = h->reconfigured = false;
   if (p->invalidate_state)
      h->stale_state = false;
}

void
rules_select_pipeline(struct streamer *s, enum pipeline pipeline)
{
   if (pipeline == s->pipeline)
      return;
   if (s->hazards.running)
      streamer_fault(s, "changing the pipeline needs a stall first");
   if (s->ver == 9 && pipeline == PIPELINE_COMPUTE &&
       (streamer_packet(s, CC_STATE_POINTERS)[1] & 1)) {
      streamer_fault(s, "the colour calculator's state pointer must be "
                        "invalid before compute is selected");
   }
}

void
rules_base_packet(struct streamer *s)
{
   if (s->ver == 12 && s->pipeline == PIPELINE_COMPUTE) {
      streamer_fault(s, "base addresses can be set only in the 3D pipeline "
                        "(Wa_1607854226)");
   }
}

void
rules_move_base(struct streamer *s, enum sim_base base)
{
   if (s->hazards.running)
      streamer_fault(s, "moving a base address needs a stall first");
   s->hazards.stale_state |= base == SIM_BASE_SURFACE ||
                             base == SIM_BASE_DYNAMIC ||
                             base == SIM_BASE_BINDING_TABLE;
}

static void
require_pipeline(struct streamer *s, enum pipeline pipeline)
{
   if (s->pipeline != pipeline) {
      streamer_fault(s, "the %s pipeline is not selected",
                     pipeline == PIPELINE_3D ? "3D" : "compute");
   }
}

void
rules_compute_packet(struct streamer *s)
{
   require_pipeline(s, PIPELINE_COMPUTE);
}

/* Gen9 takes this packet in either pipeline: sending one before each switch to
 * 3D is the workaround for an erratum. That one comes before the switch's
 * stall, so only a dispatch that follows without a stall is a fault.
 */
void
rules_configure_compute(struct streamer *s)
{
   if (s->ver > 9)
      require_pipeline(s, PIPELINE_COMPUTE);
   s->hazards.reconfigured |= s->hazards.dispatching;
}

void
rules_start_work(struct streamer *s, enum pipeline pipeline)
{
   require_pipeline(s, pipeline);
   if (s->hazards.stale_state) {
      streamer_fault(s, "the state cache was not invalidated after a base "
                        "address moved");
   }
   if (s->hazards.reconfigured)
      streamer_fault(s,
                     "MEDIA_VFE_STATE needs a stall after the last dispatch");
   s->hazards.running = true;
   s->hazards.dispatching |= pipeline == PIPELINE_COMPUTE;
}
