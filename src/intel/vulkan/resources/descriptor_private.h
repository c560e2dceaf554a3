/* What the files that implement descriptor sets share.
 *
 * A set is one array of descriptors, with its bindings in the order of their
 * numbers, so an update that runs past a binding goes on into the next. Every
 * type has the same size, which makes each of them mutable. An inline uniform
 * block is one buffer descriptor, whose data follows the array in GPU memory.
 */
#pragma once

#include <stdatomic.h>

#include "intel/vulkan/resources/descriptor.h"

#define TVK_INLINE_ALIGNMENT 64

struct tvk_binding {
   uint32_t number;
   VkDescriptorType type;
   VkDescriptorBindingFlags flags;
   uint32_t first, count; /* In the set's array. */
   uint32_t inline_bytes;
   const struct tvk_sampler **samplers; /* Immutable, or NULL. */
};

/* Sets and pipeline layouts keep it alive after its handle is destroyed. */
struct tvk_set_layout {
   struct tvk_object object;
   atomic_uint references;
   uint32_t descriptor_count, dynamic_count;
   uint32_t inline_bytes; /* With each block aligned. */
   uint32_t binding_count;
   struct tvk_binding bindings[]; /* Sorted, and without the empty ones. */
};

struct tvk_set_layout *tvk_set_layout_retain(struct tvk_set_layout *layout);
void tvk_set_layout_release(struct tvk_device *device,
                            struct tvk_set_layout *layout);

/* The first whose number is at least `number`, or NULL. */
const struct tvk_binding *tvk_binding_from(const struct tvk_set_layout *layout,
                                           uint32_t number);

static inline bool
tvk_is_dynamic(VkDescriptorType type)
{
   return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
          type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

/* Gives a set its immutable samplers and inline blocks, and writes all its
 * descriptors to GPU memory.
 */
void tvk_set_init(struct tvk_descriptor_set *set);

/* Brings GPU memory up to date with one descriptor. */
void tvk_set_publish(struct tvk_descriptor_set *set, uint32_t index);

struct tvk_update_template {
   struct tvk_object object;
   VkPipelineBindPoint bind_point;
   uint32_t entry_count;
   VkDescriptorUpdateTemplateEntry entries[];
};

TVK_HANDLE(update_template, VkDescriptorUpdateTemplate)

void tvk_set_write(struct tvk_descriptor_set *set,
                   const VkWriteDescriptorSet *write);
void tvk_set_apply_template(struct tvk_descriptor_set *set,
                            const struct tvk_update_template *template,
                            const void *data);
