/* A scene is shaders, the resources they use and one dispatch or draw. The
 * same scene runs on the simulator, in the NIR interpreter and on a Vulkan
 * driver, so that each can be held against the others.
 */
#pragma once

#include <stdio.h>

#include "compiler/shader_info.h"
#include "intel/sim/sim.h"
#include "util/vec.h"

#define SCENE_VIEWPORT 64
#define SCENE_STAGES SHADER_STAGE_COUNT

enum resource_kind {
   RESOURCE_STORAGE,
   RESOURCE_UNIFORM,
   RESOURCE_TEXELS,
   RESOURCE_STORAGE_TEXELS,
   RESOURCE_SAMPLER,
   RESOURCE_IMAGE,
   RESOURCE_TEXTURE,
   RESOURCE_COMBINED,

   /* These have no descriptor. `binding` is the location, if there is one. */
   RESOURCE_PUSH,
   RESOURCE_ATTRIBUTE, /* `shape.width` components for each vertex. */
   RESOURCE_COLOUR,    /* A pixel's samples lie side by side. */
   RESOURCE_DEPTH,
   RESOURCE_SAMPLES, /* The count of an occlusion query. */
};

/* Two words of a resource that hold the device address of another. */
struct address_slot {
   uint32_t word, resource;
};

struct resource {
   char name[24];
   enum resource_kind kind;
   uint32_t set, binding, element;
   struct sim_surface shape; /* Without its address. */
   struct sim_sampler sampler;
   /* Only Vulkan tells these from a 2D array and from a texture. */
   bool is_cube, is_subpass_input;
   bool is_unwritten;  /* Its descriptor is left as it was allocated. */
   bool holds_doubles; /* An attribute's words go in pairs. */

   uint32_t count; /* Of words. */
   uint32_t *initial;
   VEC(struct address_slot) addresses;

   /* If not 0, the words are floats that may be off by this fraction of their
    * size, or of 1 if they are smaller.
    */
   float tolerance;
};

struct module {
   const uint32_t *words;
   size_t size; /* In bytes; 0 if the stage is absent. */
};

struct scene {
   struct module modules[SCENE_STAGES];
   VEC(struct resource) resources;

   uint32_t groups[3];

   /* A list of triangles. Without a vertex shader, one that covers the target
    * at depth 0.5.
    */
   uint32_t width, height, samples;
   uint32_t vertices, instances, first_vertex, first_instance;
   bool blends; /* Location 0 gets its first source * (1 - its second). */

   /* Only a Vulkan driver runs these, and tessellation and geometry. */
   uint32_t patch_vertices; /* If not 0, the list is of such patches. */
   uint32_t feedback[SHADER_MAX_FEEDBACK_BUFFERS],
      num_feedback; /* Resources. */
   bool alpha_to_coverage, sample_shading;
   bool has_unread_depth; /* It is tested, but its samples are not checked. */
};

/* The words of each resource, in the scene's order. */
struct contents {
   uint32_t **words;
};

static inline bool
resource_has_descriptor(const struct resource *r)
{
   return r->kind < RESOURCE_PUSH;
}

static inline bool
resource_has_sampler(const struct resource *r)
{
   return r->kind == RESOURCE_SAMPLER || r->kind == RESOURCE_COMBINED;
}

static inline bool
scene_is_draw(const struct scene *scene)
{
   return scene->width != 0;
}

static inline bool
scene_needs_vulkan(const struct scene *scene)
{
   for (uint32_t i = 0; i < scene->resources.count; i++) {
      const struct resource *r = &scene->resources.data[i];
      if (r->is_cube && r->kind != RESOURCE_IMAGE)
         return true;
   }
   return scene->patch_vertices || scene->modules[SHADER_GEOMETRY].size ||
          scene->num_feedback || scene->alpha_to_coverage ||
          scene->sample_shading || scene->has_unread_depth;
}

static inline unsigned
resource_number(const struct scene *scene, const struct resource *r)
{
   return (unsigned)(r - scene->resources.data);
}

/* The words in a texel. */
unsigned format_words(enum sim_format format);

/* Appends a resource of `count` zeros. Earlier ones may move. */
struct resource *scene_add(struct scene *scene, arena *a,
                           enum resource_kind kind, uint32_t binding,
                           uint32_t count);

/* Likewise for a colour or depth target of the draw's size. */
struct resource *scene_add_target(struct scene *scene, arena *a,
                                  enum resource_kind kind, uint32_t location,
                                  enum sim_format format);

/* These return NULL if there is no such resource. */
const struct resource *scene_find(const struct scene *scene,
                                  enum resource_kind kind, uint32_t location);
const struct resource *scene_descriptor(const struct scene *scene, uint32_t set,
                                        uint32_t binding, uint32_t element);

/* The number of array elements in a descriptor's binding. */
uint32_t scene_binding_size(const struct scene *scene,
                            const struct resource *r);

struct contents scene_initial_contents(const struct scene *scene, arena *a);

/* Where the simulator and the interpreter keep a resource. */
uint64_t resource_address(unsigned number);

/* Fills the address slots; NULL stands for resource_address(). */
void scene_write_addresses(const struct scene *scene, struct contents contents,
                           const uint64_t *addresses);

/* Describes the first few differences to `report`, unless that is NULL. */
bool scene_contents_match(const struct scene *scene, struct contents got,
                          struct contents expected, FILE *report);
