/* Host memory, and what can hang off any object: a name and private data. */
#include <stdlib.h>

#include "intel/vulkan/core/instance.h"

/* Its number is never used again, so values may outlive it. */
struct slot {
   struct tvk_object object;
   uint64_t number;
};

struct tvk_name {
   struct tvk_name *next;
   char text[];
};

struct tvk_private_data {
   struct tvk_private_data *next;
   uint64_t slot_number, value;
};

static void *
default_alloc(UNUSED void *data, size_t size, UNUSED size_t alignment,
              UNUSED VkSystemAllocationScope scope)
{
   assert(alignment <= _Alignof(max_align_t));
   return malloc(size);
}

static void *
default_realloc(UNUSED void *data, void *memory, size_t size,
                UNUSED size_t alignment, UNUSED VkSystemAllocationScope scope)
{
   assert(alignment <= _Alignof(max_align_t));
   return realloc(memory, size);
}

static void
default_free(UNUSED void *data, void *memory)
{
   free(memory);
}

const VkAllocationCallbacks tvk_default_callbacks = {
   .pfnAllocation = default_alloc,
   .pfnReallocation = default_realloc,
   .pfnFree = default_free,
};

void *
tvk_alloc(struct tvk_device *device, const VkAllocationCallbacks *callbacks,
          size_t size, VkSystemAllocationScope scope)
{
   if (!callbacks)
      callbacks = &device->callbacks;

   void *memory = callbacks->pfnAllocation(callbacks->pUserData, MAX2(size, 1),
                                           _Alignof(max_align_t), scope);
   return memory ? memset(memory, 0, size) : NULL;
}

void
tvk_free(struct tvk_device *device, const VkAllocationCallbacks *callbacks,
         void *memory)
{
   if (!callbacks)
      callbacks = &device->callbacks;
   if (memory)
      callbacks->pfnFree(callbacks->pUserData, memory);
}

void *
tvk_object_create(struct tvk_device *device,
                  const VkAllocationCallbacks *callbacks, size_t size)
{
   void *object =
      tvk_alloc(device, callbacks, size, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
   if (object)
      set_loader_magic_value(object);
   return object;
}

static void
free_names(struct tvk_device *device, struct tvk_object *object)
{
   object->name = NULL;
   while (object->names) {
      struct tvk_name *name = object->names;
      object->names = name->next;
      tvk_free(device, NULL, name);
   }
}

static void
free_attached(struct tvk_device *device, struct tvk_object *object)
{
   while (object->private_data) {
      struct tvk_private_data *data = object->private_data;
      object->private_data = data->next;
      tvk_free(device, NULL, data);
   }
   free_names(device, object);
}

void
tvk_object_destroy(struct tvk_device *device,
                   const VkAllocationCallbacks *callbacks, void *object)
{
   if (object) {
      free_attached(device, object);
      tvk_free(device, callbacks, object);
   }
}

/* The others outlive a device, and the loader may have wrapped them. */
static bool
belongs_to_device(VkObjectType type)
{
   return type != VK_OBJECT_TYPE_INSTANCE &&
          type != VK_OBJECT_TYPE_PHYSICAL_DEVICE &&
          type != VK_OBJECT_TYPE_SURFACE_KHR &&
          type != VK_OBJECT_TYPE_DEBUG_REPORT_CALLBACK_EXT &&
          type != VK_OBJECT_TYPE_DEBUG_UTILS_MESSENGER_EXT;
}

VkResult
tvk_SetDebugUtilsObjectNameEXT(VkDevice handle,
                               const VkDebugUtilsObjectNameInfoEXT *info)
{
   struct tvk_device *device = tvk_device(handle);
   struct tvk_object *object = (struct tvk_object *)info->objectHandle;
   if (!object || !belongs_to_device(info->objectType))
      return VK_SUCCESS;

   const char *text = info->pObjectName ?: "";
   if (!strcmp(text, object->name ?: ""))
      return VK_SUCCESS;

   size_t size = strlen(text) + 1;
   struct tvk_name *name = NULL;
   if (*text) {
      name = tvk_alloc(device, NULL, sizeof(*name) + size,
                       VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
      if (!name)
         return VK_ERROR_OUT_OF_HOST_MEMORY;
   }

   /* A report on another thread may be reading the old name. */
   if (!device->checker && !device->sweep && object != &device->object)
      free_names(device, object);
   if (name) {
      name->next = object->names;
      object->names = name;
   }
   object->name = name ? memcpy(name->text, text, size) : NULL;
   return VK_SUCCESS;
}

VkResult
tvk_CreatePrivateDataSlot(VkDevice handle,
                          UNUSED const VkPrivateDataSlotCreateInfo *info,
                          const VkAllocationCallbacks *callbacks,
                          VkPrivateDataSlot *slot_handle)
{
   struct tvk_device *device = tvk_device(handle);
   struct slot *slot = tvk_object_create(device, callbacks, sizeof(*slot));
   if (!slot)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   slot->number = atomic_fetch_add(&device->private_data_slots, 1);
   *slot_handle = (VkPrivateDataSlot)slot;
   return VK_SUCCESS;
}

void
tvk_DestroyPrivateDataSlot(VkDevice device, VkPrivateDataSlot slot,
                           const VkAllocationCallbacks *callbacks)
{
   tvk_object_destroy(tvk_device(device), callbacks, slot);
}

/* The link to the slot's value, which is NULL if the object has none. */
static struct tvk_private_data **
find_private_data(uint64_t object, VkPrivateDataSlot slot)
{
   struct tvk_private_data **link =
      &((struct tvk_object *)object)->private_data;
   while (*link && (*link)->slot_number != ((struct slot *)slot)->number)
      link = &(*link)->next;
   return link;
}

VkResult
tvk_SetPrivateData(VkDevice handle, UNUSED VkObjectType type, uint64_t object,
                   VkPrivateDataSlot slot, uint64_t value)
{
   struct tvk_device *device = tvk_device(handle);

   pthread_mutex_lock(&device->private_data_lock);
   struct tvk_private_data **link = find_private_data(object, slot);
   if (!*link)
      *link = tvk_alloc(device, NULL, sizeof(**link),
                        VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
   struct tvk_private_data *data = *link;
   if (data) {
      data->slot_number = ((struct slot *)slot)->number;
      data->value = value;
   }
   pthread_mutex_unlock(&device->private_data_lock);
   return data ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void
tvk_GetPrivateData(VkDevice handle, UNUSED VkObjectType type, uint64_t object,
                   VkPrivateDataSlot slot, uint64_t *value)
{
   struct tvk_device *device = tvk_device(handle);

   pthread_mutex_lock(&device->private_data_lock);
   const struct tvk_private_data *data = *find_private_data(object, slot);
   *value = data ? data->value : 0;
   pthread_mutex_unlock(&device->private_data_lock);
}
