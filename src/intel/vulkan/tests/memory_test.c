/* Device memory and its addresses. */
#include "intel/vulkan/tests/fixture.h"

#define GIB ((uint64_t)1 << 30)

static VkResult
allocate(const struct fixture *f, uint64_t size, uint64_t address,
         VkDeviceMemory *memory)
{
   VkMemoryOpaqueCaptureAddressAllocateInfo replay = {
      TYPE(MEMORY_OPAQUE_CAPTURE_ADDRESS_ALLOCATE_INFO),
      .opaqueCaptureAddress = address,
   };
   VkMemoryAllocateFlagsInfo flags = {
      TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
      .pNext = &replay,
      .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT |
               VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_CAPTURE_REPLAY_BIT,
   };
   VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO), .pNext = &flags,
                                .allocationSize = size};
   return vkAllocateMemory(f->device, &info, NULL, memory);
}

static uint64_t
address_of(const struct fixture *f, VkDeviceMemory memory)
{
   VkDeviceMemoryOpaqueCaptureAddressInfo info = {
      TYPE(DEVICE_MEMORY_OPAQUE_CAPTURE_ADDRESS_INFO), .memory = memory};
   return vkGetDeviceMemoryOpaqueCaptureAddress(f->device, &info);
}

static void
replays_addresses_in_any_order(void **state)
{
   const struct fixture *f = *state;
   VkDeviceMemory memories[100], refused;
   uint64_t addresses[ARRAY_SIZE(memories)];

   for (unsigned i = 0; i < ARRAY_SIZE(memories); i++) {
      assert_vk(allocate(f, 1 + 5000 * i, 0, &memories[i]));
      addresses[i] = address_of(f, memories[i]);
   }
   for (unsigned i = 0; i < ARRAY_SIZE(memories); i++)
      vkFreeMemory(f->device, memories[i], NULL);

   struct mapped_buffer other = fixture_create_buffer(f, 1 << 20);
   for (unsigned n = 0; n < ARRAY_SIZE(memories); n++) {
      unsigned i = n * 37 % ARRAY_SIZE(memories);
      assert_vk(allocate(f, 1 + 5000 * i, addresses[i], &memories[i]));
      assert_int_equal(address_of(f, memories[i]), addresses[i]);
   }

   const uint64_t bad[] = {addresses[5], address_of(f, other.memory), 1,
                           UINT64_MAX << 16};
   for (unsigned i = 0; i < ARRAY_SIZE(bad); i++)
      assert_int_equal(allocate(f, 1, bad[i], &refused),
                       VK_ERROR_INVALID_OPAQUE_CAPTURE_ADDRESS);

   for (unsigned i = 0; i < ARRAY_SIZE(memories); i++)
      vkFreeMemory(f->device, memories[i], NULL);
   fixture_destroy_buffer(f, other);
}

/* Untouched pages cost the host nothing. */
static void
holds_to_the_heap_and_gets_it_back(void **state)
{
   const struct fixture *f = *state;
   VkPhysicalDeviceMemoryProperties properties;
   VkDeviceMemory memories[8], refused;

   vkGetPhysicalDeviceMemoryProperties(f->gpu, &properties);
   uint64_t share = properties.memoryHeaps[0].size / ARRAY_SIZE(memories);
   for (unsigned round = 0; round < 2; round++) {
      for (unsigned i = 0; i < ARRAY_SIZE(memories); i++)
         assert_vk(allocate(f, share, 0, &memories[i]));
      assert_int_equal(allocate(f, 1, 0, &refused),
                       VK_ERROR_OUT_OF_DEVICE_MEMORY);
      for (unsigned i = 0; i < ARRAY_SIZE(memories); i++)
         vkFreeMemory(f->device, memories[i], NULL);
   }
}

static void
refuses_sizes_past_its_limits(void **state)
{
   const struct fixture *f = *state;
   VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = GIB + 1,
                              .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
   VkDeviceMemory memory;
   VkBuffer buffer;

   assert_int_equal(allocate(f, UINT64_MAX, 0, &memory),
                    VK_ERROR_OUT_OF_DEVICE_MEMORY);
   assert_non_null(strstr(f->message, "maxMemoryAllocationSize"));
   assert_int_equal(vkCreateBuffer(f->device, &info, NULL, &buffer),
                    VK_ERROR_OUT_OF_DEVICE_MEMORY);
   assert_non_null(strstr(f->message, "maxBufferSize"));
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      FIXTURE_TEST(replays_addresses_in_any_order),
      FIXTURE_TEST(holds_to_the_heap_and_gets_it_back),
      FIXTURE_TEST(refuses_sizes_past_its_limits),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
