/* Setup: from the URB entries of a primitive to the shapes that it draws. */
#pragma once

#include "intel/sim/raster/clip.h"
#include "intel/sim/raster/outline.h"
#include "intel/sim/raster/urb_stage.h"

#define MAX_VIEWPORTS 16
#define MAX_INPUTS (32 * 4)

struct viewport {
   bool known;
   float scale[3], translate[3];
   struct clip_volume volume;
   struct pixel_box box; /* With the scissor and the drawing rectangle. */
   struct gen_depth_range depth_range;
};

/* One component of a pixel shader's input. */
struct input {
   enum {
      INPUT_SMOOTH,
      INPUT_FLAT,
      INPUT_CONSTANT,
      INPUT_PRIMITIVE_ID,
   } kind;
   uint32_t value; /* The constant, or else a dword of the URB entry. */
   bool on_sprite; /* A point replaces it with a coordinate of its own. */
   uint8_t component;
};

struct shape {
   struct outline outline;
   struct sim_primitive primitive; /* Without its pointer to the planes. */
   uint32_t first_plane;
   struct gen_depth_range depth_range;
};

struct setup {
   struct streamer *streamer;
   enum topology topology;
   struct gen_clip clip;
   struct gen_sf sf;
   struct gen_raster raster;
   struct gen_primitive_replication replication;
   struct stipple stipple;
   unsigned slots;
   unsigned depth_bits; /* Of a fixed-point depth buffer, or else 0. */
   bool sprite_flipped;
   struct viewport viewports[MAX_VIEWPORTS];
   struct input inputs[MAX_INPUTS];
   unsigned input_count;

   uint32_t stipple_count;
   uint64_t primitives_kept; /* By the clipper. */
   VEC(struct shape) shapes;
   VEC(struct sim_plane) planes;
};

/* setup_state.c */
void setup_init(struct setup *setup, struct streamer *s,
                const struct stage_output *input, unsigned depth_bits);
void setup_inputs(struct setup *setup);
const struct viewport *setup_viewport(struct setup *setup, uint32_t index);

/* setup.c. The primitive's indices count entries. */
void setup_primitive(struct setup *setup, const struct assembled *primitive,
                     const union slot *entries);
