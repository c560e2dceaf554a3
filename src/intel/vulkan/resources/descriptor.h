/* Descriptor sets and their layouts, as pipelines and draws see them. */
#pragma once

#include "intel/compiler/gen_compile.h"
#include "intel/vulkan/resources/image.h"

#define TVK_MAX_INLINE_BLOCK_BYTES 4096

/* What a binding table needs of a descriptor. It points to no object, because
 * an unused descriptor may outlive its own. A zeroed one is null.
 */
struct tvk_descriptor {
   uint64_t address; /* With `size`, a raw buffer, unless there is a surface. */
   uint32_t size;
   uint32_t surface, bits_surface; /* From TVK_DYNAMIC_BASE; 0 if none. */
   uint32_t sampler[GEN_SAMPLER_STATE_DWORDS];
   uint32_t sampler_handle;
   bool swaps_red_and_blue;

   /* For the sanitizer, as is the `size` of a texel buffer, in texels. */
   bool is_written;
   uint8_t padding;    /* By which `size` is rounded up. */
   uint8_t components; /* The set of those that its format has. */
};

/* Binding a set with dynamic offsets, or pushing descriptors, makes a new set
 * in the command buffer. So a bound set always has its final addresses.
 */
struct tvk_descriptor_set {
   struct tvk_object object;
   struct tvk_set_layout *layout;
   uint32_t count;
   struct tvk_descriptor *descriptors;
   struct tvk_state memory; /* As many gen_descriptors, which shaders read. */
};

/* `number` is the binding's. A null descriptor if the set is NULL or lacks that
 * one. */
const struct tvk_descriptor *
tvk_set_descriptor(const struct tvk_descriptor_set *set, uint32_t number,
                   uint32_t element);

struct tvk_pipeline_layout {
   struct tvk_object object;
   struct gen_pipeline_layout compiler; /* Sorted, with zeroed padding. */
   uint32_t set_count;
   struct tvk_set_layout *sets[SHADER_MAX_SETS];
};
