/* The part of a driver that the simulator's files share. Errors leave through
 * the arena's exit.
 */
#pragma once

#include "intel/compiler/gen_compile.h"
#include "intel/tests/harness/run.h"

struct driver {
   const struct scene *scene;
   const struct configuration *config;
   arena *arena;
   struct contents contents;

   struct gen_pipeline_layout layout;
   struct gen_kernel kernels[SCENE_STAGES];

   struct sim *sim;
   struct sim_kernel *loaded[SCENE_STAGES];
   struct gen_push_block push_block;
   struct sim_surface push_surface, set_surfaces[SHADER_MAX_SETS];
   uint64_t next_address;
};

/* Takes the exit if a call that was given driver_error() has failed. */
void driver_check(const struct driver *d, bool succeeded);

static inline struct error *
driver_error(const struct driver *d)
{
   return d->arena->exit->error;
}

void driver_make_layout(struct driver *d);

/* Maps every resource, and fills the sets' memory and the push block. */
void driver_upload(struct driver *d);

/* Fills the binding and sampler tables, and returns the push constants. */
struct sim_constants driver_bind(struct driver *d,
                                 const struct gen_kernel *kernel);

void driver_draw(struct driver *d);
