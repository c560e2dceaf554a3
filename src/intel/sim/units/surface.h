/* A surface as the shared functions see it, whether its state is in GPU memory
 * or was bound through sim.h. A function that returns a string gives the reason
 * why the state is refused, or NULL.
 */
#pragma once

#include "intel/isl/isl.h"
#include "intel/sim/sim_private.h"

#define SURFACE_MAX_LEVELS 16
#define SURFACE_CUBE_FACES 6

enum surface_kind {
   SURFACE_NULL,
   SURFACE_BUFFER,
   SURFACE_IMAGE,
   SURFACE_PIXELS, /* SIM_SURFACE_RENDER_TARGET, which has no memory. */
};

/* What a channel of the result is. The values are the hardware's. */
enum surface_select {
   SURFACE_ZERO,
   SURFACE_ONE,
   SURFACE_RED = 4, /* Green, blue and alpha follow. */
};

struct surface {
   enum surface_kind kind;
   struct isl_surface isl;    /* A buffer has only its address and format. */
   uint64_t elements, stride; /* Of a buffer. */
   /* The part that is in view. A cube has six layers. */
   uint32_t first_level, levels, first_layer, layers;
   float min_lod; /* Counted from first_level. */
   bool array, cube;
   /* It has a multisample control surface, which says in which slice each
    * sample is. Here every sample stays in its own, so the memory is not used.
    */
   bool control;
   uint8_t swizzle[4];    /* enum surface_select */
   uint8_t target;        /* Of SURFACE_PIXELS. */
   const uint32_t *state; /* In GPU memory, or NULL. */
};

/* `table` is an offset from the binding-table base. A render target has one
 * level in view, and the state names that differently.
 */
const char *surface_from_table(const struct sim *sim, uint32_t table,
                               unsigned index, bool render_target,
                               struct surface *surface);

/* `handle` is as in an extended descriptor. */
const char *surface_from_handle(const struct sim *sim, uint32_t handle,
                                struct surface *surface);

/* Checks what is given to sim_bind_surface(). */
const char *surface_problem(const struct sim_surface *bound);

/* How many axes are filtered. */
static inline unsigned
surface_dimensions(const struct surface *surface)
{
   if (surface->kind != SURFACE_IMAGE || surface->isl.dim == ISL_DIM_1D)
      return 1;
   return surface->isl.dim == ISL_DIM_3D ? 3 : 2;
}

/* How many axes a texel's position has. The last is an array's layer. */
static inline unsigned
surface_coordinates(const struct surface *surface)
{
   return surface_dimensions(surface) + (surface->array || surface->cube);
}

/* Level `index` of the view. Its depth counts the layers or slices in view. */
struct isl_level surface_level(const struct surface *surface, unsigned index);

/* The address of the element that holds a texel within the bounds. */
static inline uint64_t
surface_address(const struct surface *surface, const struct isl_level *level,
                uint32_t x, uint32_t y, uint32_t layer, unsigned sample)
{
   const struct isl_format_info *format = surface->isl.format;

   if (unlikely(format->block_width > 1)) {
      x /= format->block_width;
      y /= format->block_height;
   }
   return surface->isl.address +
          isl_offset(level, x, y, surface->first_layer + layer, sample);
}

/* Turns surface_coordinates() numbers into x, y and a layer or slice. Returns
 * false if that is outside the level.
 */
static inline bool
surface_position(const struct surface *surface, const struct isl_level *level,
                 const uint32_t coordinates[3], uint32_t position[3])
{
   unsigned count = surface_coordinates(surface);
   bool flat = surface->isl.dim == ISL_DIM_1D;

   position[0] = coordinates[0];
   position[1] = flat ? 0 : coordinates[1];
   position[2] = count > 2u - flat ? coordinates[count - 1] : 0;
   return position[0] < level->width && position[1] < level->height &&
          position[2] < level->depth;
}

/* What a read out of bounds gives: zeros, but one for an absent alpha. */
union isl_color surface_outside(const struct surface *surface,
                                const struct isl_format_info *format);
