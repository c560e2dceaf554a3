/* Device memory, which is always mapped and coherent, and buffers. */
#include <inttypes.h>

#include "intel/vulkan/check/check.h"
#include "intel/vulkan/core/instance.h"
#include "intel/vulkan/core/space.h"
#include "intel/vulkan/sweep/sweep.h"

static VkResult
create_bo(struct tvk_device *device, const VkMemoryAllocateInfo *info,
          struct tvk_bo **bo)
{
   const VkMemoryAllocateFlagsInfo *flags =
      tvk_find(info->pNext, MEMORY_ALLOCATE_FLAGS_INFO);
   const VkMemoryOpaqueCaptureAddressAllocateInfo *replay =
      tvk_find(info->pNext, MEMORY_OPAQUE_CAPTURE_ADDRESS_ALLOCATE_INFO);
   uint64_t size = info->allocationSize + TVK_OVERREAD_BYTES;

   if (replay && replay->opaqueCaptureAddress)
      return tvk_bo_create_at(device, replay->opaqueCaptureAddress, size, bo);

   bool captures =
      flags &&
      flags->flags & VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_CAPTURE_REPLAY_BIT;
   return tvk_bo_create(device, captures ? TVK_ZONE_REPLAY : TVK_ZONE_GENERAL,
                        size, bo);
}

static bool
take_from_heap(struct tvk_physical_device *physical, uint64_t size)
{
   if (size > physical->properties.maxMemoryAllocationSize)
      return false;
   if (atomic_fetch_add(&physical->heap_used, size) + size <=
       physical->heap_size)
      return true;
   atomic_fetch_sub(&physical->heap_used, size);
   return false;
}

static void
free_memory(struct tvk_device *device, struct tvk_memory *memory,
            const VkAllocationCallbacks *callbacks)
{
   tvk_check_forget(device, memory);
   tvk_sweep_forget_memory(device, memory->bo);
   atomic_fetch_sub(&device->physical->heap_used, memory->size);
   tvk_bo_destroy(device, memory->bo);
   tvk_object_destroy(device, callbacks, memory);
}

VkResult
tvk_AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo *info,
                   const VkAllocationCallbacks *callbacks, VkDeviceMemory *out)
{
   struct tvk_device *device = tvk_device(handle);
   struct tvk_memory *memory =
      tvk_object_create(device, callbacks, sizeof(*memory));
   if (!memory)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   VkResult result;
   if (take_from_heap(device->physical, info->allocationSize)) {
      memory->size = info->allocationSize;
      result = create_bo(device, info, &memory->bo);
   } else {
      result = tvk_error(device, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                         "%" PRIu64 " bytes exceed maxMemoryAllocationSize or "
                         "what is left of the heap",
                         info->allocationSize);
   }

   if (result == VK_SUCCESS)
      *out = tvk_memory_handle(memory);
   else
      free_memory(device, memory, callbacks);
   return result;
}

void
tvk_FreeMemory(VkDevice device, VkDeviceMemory memory,
               const VkAllocationCallbacks *callbacks)
{
   if (memory)
      free_memory(tvk_device(device), tvk_memory(memory), callbacks);
}

VkResult
tvk_MapMemory(UNUSED VkDevice device, VkDeviceMemory memory,
              VkDeviceSize offset, UNUSED VkDeviceSize size,
              UNUSED VkMemoryMapFlags flags, void **map)
{
   *map = (char *)tvk_memory(memory)->bo->map + offset;
   return VK_SUCCESS;
}

void
tvk_UnmapMemory(UNUSED VkDevice device, UNUSED VkDeviceMemory memory)
{
}

VkResult
tvk_FlushMappedMemoryRanges(UNUSED VkDevice device, UNUSED uint32_t count,
                            UNUSED const VkMappedMemoryRange *ranges)
{
   return VK_SUCCESS;
}

VkResult
tvk_InvalidateMappedMemoryRanges(UNUSED VkDevice device, UNUSED uint32_t count,
                                 UNUSED const VkMappedMemoryRange *ranges)
{
   return VK_SUCCESS;
}

void
tvk_GetDeviceMemoryCommitment(UNUSED VkDevice device, VkDeviceMemory memory,
                              VkDeviceSize *bytes)
{
   *bytes = tvk_memory(memory)->size;
}

uint64_t
tvk_GetDeviceMemoryOpaqueCaptureAddress(
   UNUSED VkDevice device, const VkDeviceMemoryOpaqueCaptureAddressInfo *info)
{
   return tvk_memory(info->memory)->bo->address;
}

void
tvk_GetDeviceGroupPeerMemoryFeatures(UNUSED VkDevice device,
                                     UNUSED uint32_t heap,
                                     UNUSED uint32_t local,
                                     UNUSED uint32_t remote,
                                     VkPeerMemoryFeatureFlags *features)
{
   *features = VK_PEER_MEMORY_FEATURE_COPY_SRC_BIT |
               VK_PEER_MEMORY_FEATURE_COPY_DST_BIT |
               VK_PEER_MEMORY_FEATURE_GENERIC_SRC_BIT |
               VK_PEER_MEMORY_FEATURE_GENERIC_DST_BIT;
}

VkResult
tvk_CreateBuffer(VkDevice handle, const VkBufferCreateInfo *info,
                 const VkAllocationCallbacks *callbacks, VkBuffer *out)
{
   struct tvk_device *device = tvk_device(handle);
   if (info->size > device->physical->properties.maxBufferSize)
      return tvk_error(device, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                       "%" PRIu64 " bytes exceed maxBufferSize", info->size);

   struct tvk_buffer *buffer =
      tvk_object_create(device, callbacks, sizeof(*buffer));
   if (!buffer)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   buffer->size = info->size;
   buffer->usage = info->usage;
   *out = tvk_buffer_handle(buffer);
   return VK_SUCCESS;
}

void
tvk_DestroyBuffer(VkDevice device, VkBuffer buffer,
                  const VkAllocationCallbacks *callbacks)
{
   tvk_check_forget(tvk_device(device), buffer);
   tvk_sweep_forget(tvk_device(device), buffer);
   tvk_object_destroy(tvk_device(device), callbacks, buffer);
}

void
tvk_fill_requirements(VkMemoryRequirements2 *requirements, uint64_t size,
                      uint64_t alignment)
{
   VkMemoryDedicatedRequirements *dedicated =
      tvk_find(requirements->pNext, MEMORY_DEDICATED_REQUIREMENTS);

   requirements->memoryRequirements =
      (VkMemoryRequirements){size, alignment, TVK_MEMORY_TYPE_BITS};
   if (dedicated) {
      dedicated->prefersDedicatedAllocation = false;
      dedicated->requiresDedicatedAllocation = false;
   }
}

/* Bounds are checked in blocks, whose tail must not be another buffer's. */
static void
get_requirements(uint64_t size, VkMemoryRequirements2 *requirements)
{
   tvk_fill_requirements(requirements,
                         MAX2(ALIGN_UP(size, TVK_BUFFER_ALIGNMENT), size),
                         TVK_BUFFER_ALIGNMENT);
}

void
tvk_GetBufferMemoryRequirements(UNUSED VkDevice device, VkBuffer buffer,
                                VkMemoryRequirements *requirements)
{
   VkMemoryRequirements2 all = {0};
   get_requirements(tvk_buffer(buffer)->size, &all);
   *requirements = all.memoryRequirements;
}

void
tvk_GetBufferMemoryRequirements2(UNUSED VkDevice device,
                                 const VkBufferMemoryRequirementsInfo2 *info,
                                 VkMemoryRequirements2 *requirements)
{
   get_requirements(tvk_buffer(info->buffer)->size, requirements);
}

void
tvk_GetDeviceBufferMemoryRequirements(
   UNUSED VkDevice device, const VkDeviceBufferMemoryRequirements *info,
   VkMemoryRequirements2 *requirements)
{
   get_requirements(info->pCreateInfo->size, requirements);
}

VkResult
tvk_BindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
                     VkDeviceSize offset)
{
   tvk_buffer(buffer)->address = tvk_memory(memory)->bo->address + offset;
   tvk_sweep_add_buffer(tvk_device(device), tvk_buffer(buffer));
   return tvk_check_bind_buffer(tvk_device(device), tvk_buffer(buffer),
                                tvk_memory(memory));
}

VkResult
tvk_BindBufferMemory2(VkDevice device, uint32_t count,
                      const VkBindBufferMemoryInfo *infos)
{
   VkResult result = VK_SUCCESS;

   for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
      result = tvk_BindBufferMemory(device, infos[i].buffer, infos[i].memory,
                                    infos[i].memoryOffset);
   return result;
}

VkDeviceAddress
tvk_GetBufferDeviceAddress(UNUSED VkDevice device,
                           const VkBufferDeviceAddressInfo *info)
{
   return tvk_buffer(info->buffer)->address;
}

/* A buffer's address follows from its memory's. */
uint64_t
tvk_GetBufferOpaqueCaptureAddress(UNUSED VkDevice device,
                                  UNUSED const VkBufferDeviceAddressInfo *info)
{
   return 0;
}
