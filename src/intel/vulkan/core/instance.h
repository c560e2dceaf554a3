/* An instance and its one physical device. */
#pragma once

#include "compiler/shader_info.h"
#include "intel/vulkan/core/device.h"
#include "util/bitset.h"

#define TVK_API_VERSION VK_MAKE_API_VERSION(0, 1, 3, VK_HEADER_VERSION)

#define TVK_TIMESTAMP_BITS 36
#define TVK_BUFFER_ALIGNMENT 64

struct tvk_physical_device {
   struct tvk_object object;
   struct tvk_instance *instance;
   struct tvk_kernel_choice kernel;
   uint32_t forced_simd, debug;
   bool checks;                       /* TARN_CHECK */
   const struct sweep_run *sweep_run; /* Or NULL. */
   const char *sweep_folder;
   uint32_t timestamp_hz;
   uint64_t heap_size;
   atomic_uint_fast64_t heap_used;

   struct spirv_supported_capabilities capabilities;
   struct tvk_features features;
   struct tvk_properties properties;
   bool extensions[TVK_EXTENSION_COUNT];
};

struct tvk_instance {
   struct tvk_object object;
   VkAllocationCallbacks callbacks;
   uint32_t api_version;
   bool extensions[TVK_EXTENSION_COUNT];

   pthread_mutex_t messenger_lock;
   struct tvk_messenger *messengers;

   bool has_gpu;
   struct tvk_physical_device physical;
};

/* The C library's allocator. */
extern const VkAllocationCallbacks tvk_default_callbacks;

/* If the environment asks for what cannot be had, says why and fails. */
VkResult tvk_physical_device_init(struct tvk_physical_device *physical,
                                  struct tvk_instance *instance);
void tvk_build_id(uint8_t id[VK_UUID_SIZE]);
void tvk_choose_features(struct tvk_physical_device *physical);
void tvk_choose_properties(struct tvk_physical_device *physical);

/* Marks the named ones in `enabled`. Returns the first that is not available,
 * or NULL.
 */
const char *tvk_enable_extensions(bool *enabled, const bool *available,
                                  const char *const *names, uint32_t count);
VkResult tvk_list_extensions(const bool *available, const char *layer,
                             uint32_t *count, VkExtensionProperties *list);

static inline bool
tvk_has_capability(const struct tvk_physical_device *physical,
                   uint32_t capability)
{
   return bitset_test(physical->capabilities.bits, capability);
}
