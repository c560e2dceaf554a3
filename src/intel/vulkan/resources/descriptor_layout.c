/* The layouts of descriptor sets and of pipelines. */
#include <stdlib.h>

#include "intel/vulkan/resources/descriptor_private.h"

static bool
is_inline(const VkDescriptorSetLayoutBinding *binding)
{
   return binding->descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
}

/* For the other types the pointer may be anything. */
static bool
has_samplers(const VkDescriptorSetLayoutBinding *binding)
{
   return (binding->descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER ||
           binding->descriptorType ==
              VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) &&
          binding->pImmutableSamplers;
}

static uint32_t
descriptors_of(const VkDescriptorSetLayoutBinding *binding)
{
   return is_inline(binding) ? binding->descriptorCount > 0
                             : binding->descriptorCount;
}

static VkDescriptorBindingFlags
flags_of(const VkDescriptorSetLayoutCreateInfo *info, uint32_t index)
{
   const VkDescriptorSetLayoutBindingFlagsCreateInfo *flags =
      tvk_find(info->pNext, DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
   return flags && flags->bindingCount ? flags->pBindingFlags[index] : 0;
}

void
tvk_GetDescriptorSetLayoutSupport(UNUSED VkDevice device,
                                  const VkDescriptorSetLayoutCreateInfo *info,
                                  VkDescriptorSetLayoutSupport *support)
{
   VkDescriptorSetVariableDescriptorCountLayoutSupport *variable_support =
      tvk_find(support->pNext,
               DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT);
   const VkDescriptorSetLayoutBinding *variable = NULL;
   uint64_t total = 0;
   bool blocks_fit = true;

   for (uint32_t i = 0; i < info->bindingCount; i++) {
      const VkDescriptorSetLayoutBinding *binding = &info->pBindings[i];
      total += descriptors_of(binding);
      blocks_fit &= !is_inline(binding) ||
                    binding->descriptorCount <= TVK_MAX_INLINE_BLOCK_BYTES;
      if (flags_of(info, i) &
          VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT)
         variable = binding;
   }

   support->supported = blocks_fit && total <= GEN_MAX_SET_DESCRIPTORS;
   if (variable_support) {
      variable_support->maxVariableDescriptorCount =
         !variable || !support->supported ? 0
         : is_inline(variable)
            ? TVK_MAX_INLINE_BLOCK_BYTES
            : GEN_MAX_SET_DESCRIPTORS - total + variable->descriptorCount;
   }
}

static int
by_number(const void *left, const void *right)
{
   const struct tvk_binding *a = left, *b = right;
   return (a->number > b->number) - (a->number < b->number);
}

static void
add_bindings(struct tvk_set_layout *layout,
             const VkDescriptorSetLayoutCreateInfo *info)
{
   const struct tvk_sampler **samplers =
      (const struct tvk_sampler **)&layout->bindings[info->bindingCount];

   for (uint32_t i = 0; i < info->bindingCount; i++) {
      const VkDescriptorSetLayoutBinding *from = &info->pBindings[i];
      if (!from->descriptorCount)
         continue;

      layout->bindings[layout->binding_count++] = (struct tvk_binding){
         .number = from->binding,
         .type = from->descriptorType,
         .flags = flags_of(info, i),
         .count = descriptors_of(from),
         .inline_bytes = is_inline(from) ? from->descriptorCount : 0,
         .samplers = has_samplers(from) ? samplers : NULL,
      };
      for (uint32_t j = 0; has_samplers(from) && j < from->descriptorCount; j++)
         *samplers++ = tvk_sampler(from->pImmutableSamplers[j]);
   }
}

static void
place_bindings(struct tvk_set_layout *layout)
{
   qsort(layout->bindings, layout->binding_count, sizeof(*layout->bindings),
         by_number);
   for (uint32_t i = 0; i < layout->binding_count; i++) {
      struct tvk_binding *binding = &layout->bindings[i];
      binding->first = layout->descriptor_count;
      layout->descriptor_count += binding->count;
      layout->dynamic_count +=
         tvk_is_dynamic(binding->type) ? binding->count : 0;
      layout->inline_bytes +=
         ALIGN_UP(binding->inline_bytes, TVK_INLINE_ALIGNMENT);
   }
}

/* It may outlive the callbacks, so its memory is the device's. */
VkResult
tvk_CreateDescriptorSetLayout(VkDevice device,
                              const VkDescriptorSetLayoutCreateInfo *info,
                              UNUSED const VkAllocationCallbacks *callbacks,
                              VkDescriptorSetLayout *handle)
{
   struct tvk_set_layout *layout;
   size_t size =
      sizeof(*layout) + info->bindingCount * sizeof(*layout->bindings);

   for (uint32_t i = 0; i < info->bindingCount; i++) {
      if (has_samplers(&info->pBindings[i]))
         size += info->pBindings[i].descriptorCount * sizeof(VkSampler);
   }
   layout = tvk_object_create(tvk_device(device), NULL, size);
   if (!layout)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   layout->references = 1;
   add_bindings(layout, info);
   place_bindings(layout);
   *handle = tvk_set_layout_handle(layout);
   return VK_SUCCESS;
}

struct tvk_set_layout *
tvk_set_layout_retain(struct tvk_set_layout *layout)
{
   if (layout)
      layout->references++;
   return layout;
}

void
tvk_set_layout_release(struct tvk_device *device, struct tvk_set_layout *layout)
{
   if (layout && !--layout->references)
      tvk_object_destroy(device, NULL, layout);
}

void
tvk_DestroyDescriptorSetLayout(VkDevice device, VkDescriptorSetLayout layout,
                               UNUSED const VkAllocationCallbacks *callbacks)
{
   tvk_set_layout_release(tvk_device(device), tvk_set_layout(layout));
}

const struct tvk_binding *
tvk_binding_from(const struct tvk_set_layout *layout, uint32_t number)
{
   uint32_t low = 0, high = layout->binding_count;

   if (number < high && layout->bindings[number].number == number)
      return &layout->bindings[number];
   while (low < high) {
      uint32_t middle = (low + high) / 2;
      if (layout->bindings[middle].number < number)
         low = middle + 1;
      else
         high = middle;
   }
   return low < layout->binding_count ? &layout->bindings[low] : NULL;
}

/* Member by member, so that the padding stays zero. A partial binding may name
 * freed memory, which pushing it would read even if the shader does not.
 */
static void
describe_to_compiler(struct gen_binding_layout *to, uint32_t set,
                     const struct tvk_binding *binding)
{
   to->set = set;
   to->binding = binding->number;
   to->count = binding->count;
   to->offset = binding->first * sizeof(struct gen_descriptor);
   to->bindless =
      binding->flags & (VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                        VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT);
}

VkResult
tvk_CreatePipelineLayout(VkDevice device,
                         const VkPipelineLayoutCreateInfo *info,
                         const VkAllocationCallbacks *callbacks,
                         VkPipelineLayout *handle)
{
   uint32_t total = 0;

   if (info->setLayoutCount > SHADER_MAX_SETS) {
      return tvk_error(tvk_device(device), VK_ERROR_UNKNOWN,
                       "a pipeline layout has %u sets, and the limit is %u",
                       info->setLayoutCount, SHADER_MAX_SETS);
   }
   for (uint32_t i = 0; i < info->setLayoutCount; i++) {
      const struct tvk_set_layout *set = tvk_set_layout(info->pSetLayouts[i]);
      total += set ? set->binding_count : 0;
   }

   struct gen_binding_layout *bindings;
   struct tvk_pipeline_layout *layout =
      tvk_object_create(tvk_device(device), callbacks,
                        sizeof(*layout) + total * sizeof(*bindings));
   if (!layout)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   bindings = (struct gen_binding_layout *)(layout + 1);
   layout->compiler = (struct gen_pipeline_layout){bindings, total};
   layout->set_count = info->setLayoutCount;
   for (uint32_t i = 0; i < layout->set_count; i++) {
      struct tvk_set_layout *set = tvk_set_layout(info->pSetLayouts[i]);
      layout->sets[i] = tvk_set_layout_retain(set);
      for (uint32_t j = 0; set && j < set->binding_count; j++)
         describe_to_compiler(bindings++, i, &set->bindings[j]);
   }
   *handle = tvk_pipeline_layout_handle(layout);
   return VK_SUCCESS;
}

void
tvk_DestroyPipelineLayout(VkDevice device, VkPipelineLayout handle,
                          const VkAllocationCallbacks *callbacks)
{
   struct tvk_pipeline_layout *layout = tvk_pipeline_layout(handle);

   for (uint32_t i = 0; layout && i < layout->set_count; i++)
      tvk_set_layout_release(tvk_device(device), layout->sets[i]);
   tvk_object_destroy(tvk_device(device), callbacks, layout);
}
