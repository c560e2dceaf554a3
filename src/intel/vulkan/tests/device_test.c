/* What the driver says about itself, and how devices come and go. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "intel/vulkan/tests/fixture.h"

static void
says_what_it_is(void **state)
{
   const struct fixture *f = *state;
   VkPhysicalDeviceSubgroupProperties subgroups = {
      TYPE(PHYSICAL_DEVICE_SUBGROUP_PROPERTIES)};
   VkPhysicalDeviceVulkan11Properties v11 = {
      TYPE(PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES), .pNext = &subgroups};
   VkPhysicalDeviceDriverProperties driver = {
      TYPE(PHYSICAL_DEVICE_DRIVER_PROPERTIES), .pNext = &v11,
      .conformanceVersion = {1, 1, 1, 1}};
   VkPhysicalDeviceProperties2 all = {TYPE(PHYSICAL_DEVICE_PROPERTIES_2),
                                      .pNext = &driver};

   vkGetPhysicalDeviceProperties2(f->gpu, &all);
   assert_string_equal(all.properties.deviceName,
                       "Tarn simulated Tiger Lake GT2");
   assert_int_equal(VK_API_VERSION_MINOR(all.properties.apiVersion), 3);
   assert_memory_equal(&driver.conformanceVersion, "\0\0\0", 4);
   assert_int_equal(subgroups.subgroupSize, 32);
   assert_int_equal(subgroups.supportedOperations, 0xff);
   assert_int_equal(v11.subgroupSupportedOperations, 0xff);
}

static void
names_a_feature_that_it_lacks(void **state)
{
   struct fixture *f = *state;
   VkPhysicalDeviceFeatures2 sparse = {TYPE(PHYSICAL_DEVICE_FEATURES_2),
                                       .features.sparseBinding = true};
   VkPhysicalDeviceVulkan11Features protected = {
      TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), .protectedMemory = true};

   fixture_close_device(f);
   assert_int_equal(fixture_open_device(f, &sparse, NULL),
                    VK_ERROR_FEATURE_NOT_PRESENT);
   assert_non_null(strstr(f->message, "sparseBinding"));
   assert_int_equal(fixture_open_device(f, &protected, NULL),
                    VK_ERROR_FEATURE_NOT_PRESENT);
   assert_non_null(strstr(f->message, "protectedMemory"));
}

static bool
offers(uint32_t version, const char *extension, const char *name)
{
   struct fixture f;

   fixture_open_instance(&f, version);
   assert_vk(fixture_open_device(&f, NULL, extension));
   bool found = vkGetDeviceProcAddr(f.device, name);
   fixture_close_device(&f);
   fixture_close_instance(&f);
   return found;
}

static void
offers_only_the_enabled_entry_points(UNUSED void **state)
{
   const uint32_t old = VK_API_VERSION_1_0, new = VK_API_VERSION_1_2;
   const char *count = "VK_KHR_draw_indirect_count",
              *push = "VK_KHR_push_descriptor";

   assert_true(offers(new, NULL, "vkCmdDrawIndirectCount"));
   assert_false(offers(old, count, "vkCmdDrawIndirectCount"));
   assert_true(offers(old, count, "vkCmdDrawIndirectCountKHR"));
   assert_false(offers(new, NULL, "vkCmdDrawIndirectCountKHR"));
   assert_true(offers(new, push, "vkCmdPushDescriptorSetWithTemplateKHR"));
   assert_false(offers(old, push, "vkCmdPushDescriptorSetWithTemplateKHR"));
   assert_false(offers(new, NULL, "vkGetPhysicalDeviceFeatures"));
   assert_false(offers(new, NULL, "vkCmdDra"));
}

/* So a loader tells the two kinds of entry points that it does not know. */
static void
tells_the_loader_which_entry_points_take_a_gpu(UNUSED void **state)
{
   void *driver = dlopen("libvulkan_tarn.so", RTLD_NOW | RTLD_NOLOAD);
   assert_non_null(driver);
   PFN_vkGetInstanceProcAddr find = dlsym(driver, "vk_icdGetInstanceProcAddr");
   PFN_vkGetInstanceProcAddr of_gpu =
      dlsym(driver, "vk_icdGetPhysicalDeviceProcAddr");
   PFN_vkCreateInstance create =
      (PFN_vkCreateInstance)find(NULL, "vkCreateInstance");
   VkInstance instance;

   assert_non_null(of_gpu);
   assert_vk(create(&(VkInstanceCreateInfo){TYPE(INSTANCE_CREATE_INFO)}, NULL,
                    &instance));
   assert_non_null(
      of_gpu(instance, "vkGetPhysicalDeviceCalibrateableTimeDomainsEXT"));
   assert_null(of_gpu(instance, "vkGetCalibratedTimestampsEXT"));
   assert_null(of_gpu(instance, "vkEnumeratePhysicalDevices"));

   ((PFN_vkDestroyInstance)find(instance, "vkDestroyInstance"))(instance, NULL);
   dlclose(driver);
}

static void
leaks_nothing_when_any_allocation_fails(void **state)
{
   struct fixture *f = *state;
   VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
   long allowed = 0;

   while (result == VK_ERROR_OUT_OF_HOST_MEMORY) {
      fixture_close_device(f);
      f->blocks_allowed = allowed++;
      result = fixture_open_device(f, NULL, NULL);
   }
   assert_vk(result);
   assert_true(allowed > 10);
}

static uint64_t
private_value(const struct fixture *f, VkPrivateDataSlot slot)
{
   uint64_t value;
   vkGetPrivateData(f->device, VK_OBJECT_TYPE_QUEUE, (uintptr_t)f->queue, slot,
                    &value);
   return value;
}

static void
keeps_private_data_apart(void **state)
{
   const struct fixture *f = *state;
   VkPrivateDataSlotCreateInfo info = {TYPE(PRIVATE_DATA_SLOT_CREATE_INFO)};
   VkPrivateDataSlot slots[2];

   for (unsigned i = 0; i < 2; i++) {
      assert_vk(vkCreatePrivateDataSlot(f->device, &info, NULL, &slots[i]));
      assert_vk(vkSetPrivateData(f->device, VK_OBJECT_TYPE_QUEUE,
                                 (uintptr_t)f->queue, slots[i], 70 + i));
   }
   assert_int_equal(private_value(f, slots[0]), 70);

   vkDestroyPrivateDataSlot(f->device, slots[0], NULL);
   assert_vk(vkCreatePrivateDataSlot(f->device, &info, NULL, &slots[0]));
   assert_int_equal(private_value(f, slots[0]), 0);
   assert_int_equal(private_value(f, slots[1]), 71);
   for (unsigned i = 0; i < 2; i++)
      vkDestroyPrivateDataSlot(f->device, slots[i], NULL);
}

static void
check_refusal(const char *variable, const char *value, const char *complaint)
{
   FILE *log = tmpfile();
   int real_stderr = dup(STDERR_FILENO);
   char line[256];
   struct fixture f;

   setenv(variable, value, true);
   dup2(fileno(log), STDERR_FILENO);
   fixture_open_instance(&f, VK_API_VERSION_1_3);
   fixture_close_instance(&f);
   dup2(real_stderr, STDERR_FILENO);
   close(real_stderr);
   unsetenv(variable);

   assert_null(f.gpu);
   rewind(log);
   assert_non_null(fgets(line, sizeof(line), log));
   assert_non_null(strstr(line, complaint));
   fclose(log);
}

static void
offers_no_gpu_for_a_bad_setting(UNUSED void **state)
{
   char file[] = P_tmpdir "/tarn-node-XXXXXX";

   check_refusal("TARN_PLATFORM", "icl", "TARN_PLATFORM must be");
   check_refusal("TARN_SIMD", "4", "TARN_SIMD must be");
   check_refusal("TARN_DEBUG", "errors,eros", "no flag 'eros'");
   close(mkstemp(file));
   check_refusal("TARN_RENDER_NODE", file, "is not an i915 node");
   unlink(file);
   check_refusal("TARN_RENDER_NODE", file, "No such file");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      FIXTURE_TEST(says_what_it_is),
      FIXTURE_TEST(names_a_feature_that_it_lacks),
      cmocka_unit_test(offers_only_the_enabled_entry_points),
      FIXTURE_TEST(tells_the_loader_which_entry_points_take_a_gpu),
      FIXTURE_TEST(leaks_nothing_when_any_allocation_fails),
      FIXTURE_TEST(keeps_private_data_apart),
      cmocka_unit_test(offers_no_gpu_for_a_bad_setting),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
