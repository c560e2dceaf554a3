/* What every Vulkan object starts with, and the way from handles to objects. */
#pragma once

#include "intel/vulkan/core/entrypoints.h"
#include "util/macros.h"

struct tvk_device;

struct tvk_object {
   VK_LOADER_DATA loader; /* Used in dispatchable objects only. */
   struct tvk_private_data *private_data;
   const char *_Atomic name; /* From VK_EXT_debug_utils, or NULL. */
   struct tvk_name *names;   /* Its memory, and that of earlier ones. */
};

/* A handle is its object's address. */
#define TVK_HANDLE(name, VkType)                                               \
   struct tvk_##name;                                                          \
   static inline struct tvk_##name *tvk_##name(VkType handle)                  \
   {                                                                           \
      return (struct tvk_##name *)handle;                                      \
   }                                                                           \
   static inline VkType tvk_##name##_handle(const struct tvk_##name *object)   \
   {                                                                           \
      return (VkType)object;                                                   \
   }

TVK_HANDLE(instance, VkInstance)
TVK_HANDLE(physical_device, VkPhysicalDevice)
TVK_HANDLE(device, VkDevice)
TVK_HANDLE(queue, VkQueue)
TVK_HANDLE(memory, VkDeviceMemory)
TVK_HANDLE(buffer, VkBuffer)
TVK_HANDLE(buffer_view, VkBufferView)
TVK_HANDLE(image, VkImage)
TVK_HANDLE(image_view, VkImageView)
TVK_HANDLE(sampler, VkSampler)
TVK_HANDLE(set_layout, VkDescriptorSetLayout)
TVK_HANDLE(descriptor_set, VkDescriptorSet)
TVK_HANDLE(pipeline_layout, VkPipelineLayout)
TVK_HANDLE(pipeline, VkPipeline)
TVK_HANDLE(render_pass, VkRenderPass)
TVK_HANDLE(cmd, VkCommandBuffer)

/* Zeroed host memory from `callbacks`, or from the device's if that is NULL. */
void *tvk_alloc(struct tvk_device *device,
                const VkAllocationCallbacks *callbacks, size_t size,
                VkSystemAllocationScope scope);
void tvk_free(struct tvk_device *device, const VkAllocationCallbacks *callbacks,
              void *memory);

/* `size` zeroed bytes that start with a tvk_object, or NULL. */
void *tvk_object_create(struct tvk_device *device,
                        const VkAllocationCallbacks *callbacks, size_t size);

/* Frees it, with its name and private data. It may be NULL. */
void tvk_object_destroy(struct tvk_device *device,
                        const VkAllocationCallbacks *callbacks, void *object);

/* The two-call idiom: sets *count to how many of `available` go into `array`.
 */
static inline VkResult
tvk_enumerate(uint32_t *count, const void *array, uint32_t available)
{
   *count = array ? MIN2(*count, available) : available;
   return *count < available ? VK_INCOMPLETE : VK_SUCCESS;
}

static inline void *
tvk_find_type(const void *chain, VkStructureType type)
{
   const VkBaseInStructure *next = chain;
   while (next && next->sType != type)
      next = next->pNext;
   return (void *)next;
}

/* The structure of that type in a pNext chain, or NULL. */
#define tvk_find(chain, TYPE) tvk_find_type(chain, VK_STRUCTURE_TYPE_##TYPE)
