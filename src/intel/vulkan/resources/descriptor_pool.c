/* Descriptor pools. A pool reserves nothing: each set takes memory from the
 * device when it is allocated, so a pool never fragments. It runs out only of
 * sets, which tells programs that grow their pools when to do so.
 */
#include "intel/vulkan/resources/descriptor_private.h"

struct pooled_set {
   struct tvk_descriptor_set set;
   struct pooled_set *next, **link;
   struct tvk_descriptor descriptors[];
};

struct tvk_descriptor_pool {
   struct tvk_object object;
   VkAllocationCallbacks callbacks;
   uint32_t sets_left;
   struct pooled_set *sets;
};

TVK_HANDLE(descriptor_pool, VkDescriptorPool)

VkResult
tvk_CreateDescriptorPool(VkDevice device_handle,
                         const VkDescriptorPoolCreateInfo *info,
                         const VkAllocationCallbacks *callbacks,
                         VkDescriptorPool *handle)
{
   struct tvk_device *device = tvk_device(device_handle);
   struct tvk_descriptor_pool *pool =
      tvk_object_create(device, callbacks, sizeof(*pool));
   if (!pool)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   pool->callbacks = callbacks ? *callbacks : device->callbacks;
   pool->sets_left = info->maxSets;
   *handle = tvk_descriptor_pool_handle(pool);
   return VK_SUCCESS;
}

static void
free_set(struct tvk_device *device, struct tvk_descriptor_pool *pool,
         struct pooled_set *pooled)
{
   *pooled->link = pooled->next;
   if (pooled->next)
      pooled->next->link = pooled->link;
   pool->sets_left++;

   tvk_state_free(device, TVK_ZONE_GENERAL, &pooled->set.memory);
   tvk_set_layout_release(device, pooled->set.layout);
   tvk_object_destroy(device, &pool->callbacks, pooled);
}

VkResult
tvk_ResetDescriptorPool(VkDevice device, VkDescriptorPool handle,
                        UNUSED VkDescriptorPoolResetFlags flags)
{
   struct tvk_descriptor_pool *pool = tvk_descriptor_pool(handle);

   while (pool && pool->sets)
      free_set(tvk_device(device), pool, pool->sets);
   return VK_SUCCESS;
}

void
tvk_DestroyDescriptorPool(VkDevice device, VkDescriptorPool pool,
                          const VkAllocationCallbacks *callbacks)
{
   tvk_ResetDescriptorPool(device, pool, 0);
   tvk_object_destroy(tvk_device(device), callbacks, tvk_descriptor_pool(pool));
}

/* Only the last binding can vary. An inline block keeps its whole size, since
 * a push range may cover all of it.
 */
static uint32_t
count_descriptors(const struct tvk_set_layout *layout, uint32_t variable_count)
{
   if (!layout->binding_count)
      return 0;

   const struct tvk_binding *last =
      &layout->bindings[layout->binding_count - 1];
   bool varies =
      last->flags & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT &&
      !last->inline_bytes;
   return last->first + (varies ? variable_count : last->count);
}

static VkResult
allocate_set(struct tvk_device *device, struct tvk_descriptor_pool *pool,
             struct tvk_set_layout *layout, uint32_t count,
             VkDescriptorSet *handle)
{
   if (!pool->sets_left)
      return VK_ERROR_OUT_OF_POOL_MEMORY;

   struct pooled_set *pooled =
      tvk_object_create(device, &pool->callbacks,
                        sizeof(*pooled) + count * sizeof(*pooled->descriptors));
   if (!pooled)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   struct tvk_descriptor_set *set = &pooled->set;
   uint32_t size =
      ALIGN_UP(count * sizeof(struct gen_descriptor), TVK_INLINE_ALIGNMENT) +
      layout->inline_bytes;
   VkResult result =
      size ? tvk_state_alloc(device, TVK_ZONE_GENERAL, size, &set->memory)
           : VK_SUCCESS;
   if (result != VK_SUCCESS) {
      tvk_object_destroy(device, &pool->callbacks, pooled);
      return result;
   }

   set->layout = tvk_set_layout_retain(layout);
   set->count = count;
   set->descriptors = pooled->descriptors;
   tvk_set_init(set);

   pooled->link = &pool->sets;
   pooled->next = pool->sets;
   if (pooled->next)
      pooled->next->link = &pooled->next;
   pool->sets = pooled;
   pool->sets_left--;
   *handle = tvk_descriptor_set_handle(set);
   return VK_SUCCESS;
}

VkResult
tvk_AllocateDescriptorSets(VkDevice device,
                           const VkDescriptorSetAllocateInfo *info,
                           VkDescriptorSet *sets)
{
   const VkDescriptorSetVariableDescriptorCountAllocateInfo *variable =
      tvk_find(info->pNext,
               DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
   bool has_counts = variable && variable->descriptorSetCount;

   for (uint32_t i = 0; i < info->descriptorSetCount; i++) {
      struct tvk_set_layout *layout = tvk_set_layout(info->pSetLayouts[i]);
      VkResult result = allocate_set(
         tvk_device(device), tvk_descriptor_pool(info->descriptorPool), layout,
         count_descriptors(layout,
                           has_counts ? variable->pDescriptorCounts[i] : 0),
         &sets[i]);

      if (result != VK_SUCCESS) {
         tvk_FreeDescriptorSets(device, info->descriptorPool, i, sets);
         memset(sets, 0, info->descriptorSetCount * sizeof(VkDescriptorSet));
         return result;
      }
   }
   return VK_SUCCESS;
}

VkResult
tvk_FreeDescriptorSets(VkDevice device, VkDescriptorPool pool, uint32_t count,
                       const VkDescriptorSet *sets)
{
   for (uint32_t i = 0; i < count; i++) {
      if (sets[i]) {
         free_set(tvk_device(device), tvk_descriptor_pool(pool),
                  (struct pooled_set *)tvk_descriptor_set(sets[i]));
      }
   }
   return VK_SUCCESS;
}
