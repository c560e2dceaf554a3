/* A device for the tests of core/, whose host memory is counted. */
#pragma once

#include <stdatomic.h>
#include <vulkan/vulkan.h>

#include "intel/sim/tests/check.h"

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define assert_vk(call) assert_int_equal(call, VK_SUCCESS)
#define FUNCTION(f, name)                                                      \
   ((PFN_##name)vkGetInstanceProcAddr((f)->instance, #name))

struct fixture {
   VkInstance instance;
   VkPhysicalDevice gpu; /* NULL if the driver offers none. */
   VkDevice device;
   VkQueue queue;

   VkAllocationCallbacks callbacks; /* The device's. */
   atomic_int live_blocks;
   atomic_long blocks_allowed; /* Allocations fail once this is 0. */

   VkDebugUtilsMessengerEXT messenger;
   char message[256]; /* The driver's last. */
};

void fixture_open_instance(struct fixture *f, uint32_t api_version);
void fixture_close_instance(struct fixture *f);

/* `extension` may be NULL. */
VkResult fixture_open_device(struct fixture *f, const void *features,
                             const char *extension);

/* Fails the test if the device leaves host memory behind. */
void fixture_close_device(struct fixture *f);

/* For cmocka: Vulkan 1.3, with the features that the tests use. */
int fixture_create(void **state);
int fixture_destroy(void **state);

#define FIXTURE_TEST(test)                                                     \
   cmocka_unit_test_setup_teardown(test, fixture_create, fixture_destroy)

struct mapped_buffer {
   VkBuffer buffer;
   VkDeviceMemory memory;
   uint32_t *words;
};

struct mapped_buffer fixture_create_buffer(const struct fixture *f,
                                           uint64_t size);
void fixture_destroy_buffer(const struct fixture *f,
                            struct mapped_buffer buffer);
