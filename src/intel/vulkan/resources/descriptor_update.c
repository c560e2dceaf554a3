/* Reads, writes and copies descriptors. Each is kept twice: on the host for
 * binding tables, and in GPU memory for shaders.
 */
#include "intel/vulkan/resources/descriptor_private.h"

#define HANDLE_SHIFT 12

const struct tvk_descriptor *
tvk_set_descriptor(const struct tvk_descriptor_set *set, uint32_t number,
                   uint32_t element)
{
   static const struct tvk_descriptor null;
   const struct tvk_binding *binding =
      set ? tvk_binding_from(set->layout, number) : NULL;

   if (!binding || binding->number != number || element >= binding->count ||
       binding->first + element >= set->count)
      return &null;
   return &set->descriptors[binding->first + element];
}

/* Handle 0 is a null surface. A transient view's state has no handle. */
static uint32_t
bindless_handle(uint32_t surface)
{
   uint64_t address = TVK_DYNAMIC_BASE + surface;

   if (address < TVK_BINDLESS_BASE || address >= TVK_STREAM_START)
      return 0;
   return (address - TVK_BINDLESS_BASE) / TVK_SURFACE_BYTES << HANDLE_SHIFT;
}

void
tvk_set_publish(struct tvk_descriptor_set *set, uint32_t index)
{
   const struct tvk_descriptor *from = &set->descriptors[index];
   struct gen_descriptor to = {0};

   if (from->address) {
      to.buffer.address = from->address;
      to.buffer.size = from->size;
   } else {
      to.image.surface_handle = bindless_handle(from->surface);
      to.image.sampler_handle = from->sampler_handle;
      to.image.bits_handle = bindless_handle(from->bits_surface);
   }
   ((struct gen_descriptor *)set->memory.map)[index] = to;
}

static void
set_sampler(struct tvk_descriptor *descriptor,
            const struct tvk_sampler *sampler)
{
   if (sampler) {
      memcpy(descriptor->sampler,
             sampler->state[descriptor->swaps_red_and_blue],
             sizeof(descriptor->sampler));
      descriptor->sampler_handle =
         sampler->handle[descriptor->swaps_red_and_blue];
   }
}

void
tvk_set_init(struct tvk_descriptor_set *set)
{
   uint64_t data =
      set->memory.address + ALIGN_UP(set->count * sizeof(struct gen_descriptor),
                                     TVK_INLINE_ALIGNMENT);

   for (uint32_t i = 0; i < set->layout->binding_count; i++) {
      const struct tvk_binding *binding = &set->layout->bindings[i];
      struct tvk_descriptor *descriptors = &set->descriptors[binding->first];
      uint32_t count = MIN2(binding->count, set->count - binding->first);

      for (uint32_t j = 0; binding->samplers && j < count; j++) {
         set_sampler(&descriptors[j], binding->samplers[j]);
         descriptors[j].is_written |=
            binding->type == VK_DESCRIPTOR_TYPE_SAMPLER;
      }
      if (binding->inline_bytes) {
         descriptors->is_written = true;
         descriptors->address = data;
         descriptors->size =
            ALIGN_UP(binding->inline_bytes, GEN_UNIFORM_SIZE_ALIGNMENT);
         data += ALIGN_UP(binding->inline_bytes, TVK_INLINE_ALIGNMENT);
      }
   }
   for (uint32_t i = 0; i < set->count; i++)
      tvk_set_publish(set, i);
}

/* A descriptor of a set, or a byte of one of its inline blocks. */
struct cursor {
   struct tvk_descriptor_set *set;
   const struct tvk_binding *binding;
   uint32_t element;
};

static struct cursor
cursor_at(struct tvk_descriptor_set *set, uint32_t binding, uint32_t element)
{
   return (struct cursor){set, tvk_binding_from(set->layout, binding), element};
}

/* Moves on to the binding that has the element, and returns how many it has
 * from there on.
 */
static uint32_t
settle(struct cursor *c)
{
   for (;; c->binding++) {
      uint32_t count = c->binding->inline_bytes ?: c->binding->count;
      if (c->element < count)
         return count - c->element;
      c->element -= count;
   }
}

static uint8_t *
inline_data(const struct cursor *c)
{
   const struct tvk_state *memory = &c->set->memory;
   uint64_t address = c->set->descriptors[c->binding->first].address;
   return (uint8_t *)memory->map + (address - memory->address) + c->element;
}

static void
put_bytes(struct cursor *to, const uint8_t *bytes, uint32_t count)
{
   while (count) {
      uint32_t room = settle(to), part = MIN2(count, room);
      memmove(inline_data(to), bytes, part);
      to->element += part;
      bytes += part;
      count -= part;
   }
}

static void
put(struct cursor *to, struct tvk_descriptor descriptor)
{
   uint32_t index = to->binding->first + to->element;

   if (to->binding->samplers)
      set_sampler(&descriptor, to->binding->samplers[to->element]);
   to->set->descriptors[index] = descriptor;
   tvk_set_publish(to->set, index);
   to->element++;
}

static uint32_t
surface_offset(const struct tvk_state *state)
{
   return state->map ? state->address - TVK_DYNAMIC_BASE : 0;
}

static struct tvk_descriptor
of_surfaces(const struct tvk_state *texels, const struct tvk_state *bits,
            VkFormat format, uint32_t size)
{
   return (struct tvk_descriptor){
      .surface = surface_offset(texels),
      .bits_surface = surface_offset(bits->map ? bits : texels),
      .components = tvk_format_components(format),
      .size = size,
   };
}

/* The members that the type does not use may be anything. */
static struct tvk_descriptor
of_image(VkDescriptorType type, const VkDescriptorImageInfo *info,
         bool has_immutable_sampler)
{
   const struct tvk_image_view *view = type == VK_DESCRIPTOR_TYPE_SAMPLER
                                          ? NULL
                                          : tvk_image_view(info->imageView);
   struct tvk_descriptor descriptor = {0};

   if (view && type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE)
      return of_surfaces(&view->storage, &view->storage_bits, view->format, 0);
   if (view) {
      descriptor.surface = surface_offset(&view->sampled);
      descriptor.swaps_red_and_blue =
         tvk_format_swaps_red_and_blue(view->format);
   }
   if (!has_immutable_sampler &&
       (type == VK_DESCRIPTOR_TYPE_SAMPLER ||
        type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER))
      set_sampler(&descriptor, tvk_sampler(info->sampler));
   return descriptor;
}

static struct tvk_descriptor
of_texel_buffer(const VkBufferView *handle)
{
   const struct tvk_buffer_view *view = tvk_buffer_view(*handle);
   return view ? of_surfaces(&view->texels, &view->bits, view->format,
                             view->count)
               : (struct tvk_descriptor){0};
}

/* A storage buffer's size stays exact, for OpArrayLength. */
static struct tvk_descriptor
of_buffer(const VkDescriptorBufferInfo *info, unsigned size_alignment)
{
   const struct tvk_buffer *buffer = tvk_buffer(info->buffer);
   if (!buffer)
      return (struct tvk_descriptor){0};

   uint64_t size = tvk_buffer_range(buffer, info->offset, info->range);
   return (struct tvk_descriptor){
      .address = buffer->address + info->offset,
      .size = MIN2(ALIGN_UP(size, size_alignment), UINT32_MAX),
      .padding = -size % size_alignment,
   };
}

/* A template's data need not be aligned. */
static struct tvk_descriptor
make_descriptor(VkDescriptorType type, const void *data,
                bool has_immutable_sampler)
{
   VkDescriptorBufferInfo buffer;
   VkDescriptorImageInfo image;
   VkBufferView view;

   switch (type) {
   case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
   case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
      return of_buffer(memcpy(&buffer, data, sizeof(buffer)),
                       GEN_UNIFORM_SIZE_ALIGNMENT);
   case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
   case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
      return of_buffer(memcpy(&buffer, data, sizeof(buffer)), 1);
   case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
   case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
      return of_texel_buffer(memcpy(&view, data, sizeof(VkBufferView)));
   default:
      return of_image(type, memcpy(&image, data, sizeof(image)),
                      has_immutable_sampler);
   }
}

static void
apply_entry(struct tvk_descriptor_set *set,
            const VkDescriptorUpdateTemplateEntry *entry, const uint8_t *data)
{
   struct cursor to = cursor_at(set, entry->dstBinding, entry->dstArrayElement);

   if (entry->descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
      put_bytes(&to, data + entry->offset, entry->descriptorCount);
      return;
   }
   for (uint32_t i = 0; i < entry->descriptorCount; i++) {
      settle(&to);

      /* An immutable sampler is pushed without any data. */
      struct tvk_descriptor descriptor = {0};
      if (to.binding->type != VK_DESCRIPTOR_TYPE_SAMPLER ||
          !to.binding->samplers) {
         descriptor = make_descriptor(entry->descriptorType,
                                      data + entry->offset + i * entry->stride,
                                      to.binding->samplers);
      }
      descriptor.is_written = true;
      put(&to, descriptor);
   }
}

void
tvk_set_write(struct tvk_descriptor_set *set, const VkWriteDescriptorSet *write)
{
   VkDescriptorUpdateTemplateEntry entry = {
      .dstBinding = write->dstBinding,
      .dstArrayElement = write->dstArrayElement,
      .descriptorCount = write->descriptorCount,
      .descriptorType = write->descriptorType,
   };
   const VkWriteDescriptorSetInlineUniformBlock *block;
   const void *data;

   switch (write->descriptorType) {
   case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK:
      block = tvk_find(write->pNext, WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK);
      data = block->pData;
      break;
   case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
   case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
   case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
   case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
      data = write->pBufferInfo;
      entry.stride = sizeof(VkDescriptorBufferInfo);
      break;
   case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
   case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
      data = write->pTexelBufferView;
      entry.stride = sizeof(VkBufferView);
      break;
   default:
      data = write->pImageInfo;
      entry.stride = sizeof(VkDescriptorImageInfo);
   }
   apply_entry(set, &entry, data);
}

static void
copy_descriptors(const VkCopyDescriptorSet *copy)
{
   struct cursor from = cursor_at(tvk_descriptor_set(copy->srcSet),
                                  copy->srcBinding, copy->srcArrayElement);
   struct cursor to = cursor_at(tvk_descriptor_set(copy->dstSet),
                                copy->dstBinding, copy->dstArrayElement);

   for (uint32_t left = copy->descriptorCount, part; left; left -= part) {
      uint32_t available = settle(&from);

      part = from.binding->inline_bytes ? MIN2(left, available) : 1;
      if (from.binding->inline_bytes) {
         put_bytes(&to, inline_data(&from), part);
      } else {
         settle(&to);
         put(&to, from.set->descriptors[from.binding->first + from.element]);
      }
      from.element += part;
   }
}

void
tvk_UpdateDescriptorSets(UNUSED VkDevice device, uint32_t write_count,
                         const VkWriteDescriptorSet *writes,
                         uint32_t copy_count, const VkCopyDescriptorSet *copies)
{
   for (uint32_t i = 0; i < write_count; i++)
      tvk_set_write(tvk_descriptor_set(writes[i].dstSet), &writes[i]);
   for (uint32_t i = 0; i < copy_count; i++)
      copy_descriptors(&copies[i]);
}

VkResult
tvk_CreateDescriptorUpdateTemplate(
   VkDevice device, const VkDescriptorUpdateTemplateCreateInfo *info,
   const VkAllocationCallbacks *callbacks, VkDescriptorUpdateTemplate *handle)
{
   struct tvk_update_template *template;
   size_t size = info->descriptorUpdateEntryCount * sizeof(*template->entries);

   template = tvk_object_create(tvk_device(device), callbacks,
                                sizeof(*template) + size);
   if (!template)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   template->bind_point = info->pipelineBindPoint;
   template->entry_count = info->descriptorUpdateEntryCount;
   if (size)
      memcpy(template->entries, info->pDescriptorUpdateEntries, size);
   *handle = tvk_update_template_handle(template);
   return VK_SUCCESS;
}

void
tvk_DestroyDescriptorUpdateTemplate(VkDevice device,
                                    VkDescriptorUpdateTemplate template,
                                    const VkAllocationCallbacks *callbacks)
{
   tvk_object_destroy(tvk_device(device), callbacks,
                      tvk_update_template(template));
}

void
tvk_set_apply_template(struct tvk_descriptor_set *set,
                       const struct tvk_update_template *template,
                       const void *data)
{
   for (uint32_t i = 0; i < template->entry_count; i++)
      apply_entry(set, &template->entries[i], data);
}

void
tvk_UpdateDescriptorSetWithTemplate(UNUSED VkDevice device, VkDescriptorSet set,
                                    VkDescriptorUpdateTemplate template,
                                    const void *data)
{
   tvk_set_apply_template(tvk_descriptor_set(set),
                          tvk_update_template(template), data);
}
