/* The hull stage: from a patch's control points to the patch's URB entry. */
#pragma once

#include "intel/sim/raster/urb_stage.h"

#define MAX_CONTROL_POINTS 32

struct patch {
   uint32_t instance, id;
};

struct patch_run {
   const struct patch *patches;
   uint32_t count;
   const union slot *entries; /* The control points of each patch in turn. */
};

struct hull_stage {
   struct gen_hs hs;
   struct urb_shader shader;
   unsigned control_points, input_slots;
   unsigned thread_patches;
   struct urb_outputs outputs; /* An entry for each patch of the last run. */
   uint64_t patches;
};

void hull_stage_init(struct hull_stage *stage, struct streamer *s,
                     unsigned control_points, unsigned input_slots);
void hull_stage_run(struct hull_stage *stage, struct streamer *s,
                    const struct patch_run *run);
