/* Opens lavapipe, which shares no code with Tarn, or the GPU of `tarn run`. */
#include <stdlib.h>

#include "intel/tests/harness/vulkan.h"

#define MAX_DEVICES 16
#define MAX_EXTENSIONS 512

#define INSTANCE_FUNCTION(vulkan, name)                                        \
   ((PFN_##name)vkGetInstanceProcAddr((vulkan)->instance, #name))

#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

/* The extensions that cases use, and the structures of their features. */
static const struct {
   const char *name;
   VkStructureType features;
} wanted[] = {
   {"VK_EXT_fragment_shader_interlock",
    FEATURES(FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT)},
   {"VK_EXT_post_depth_coverage", 0},
   {"VK_EXT_shader_atomic_float", FEATURES(SHADER_ATOMIC_FLOAT_FEATURES_EXT)},
   {"VK_EXT_shader_atomic_float2",
    FEATURES(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT)},
   {"VK_EXT_shader_stencil_export", 0},
   {"VK_EXT_shader_subgroup_ballot", 0},
   {"VK_EXT_shader_subgroup_vote", 0},
   {"VK_EXT_transform_feedback", FEATURES(TRANSFORM_FEEDBACK_FEATURES_EXT)},
   {"VK_KHR_shader_clock", FEATURES(SHADER_CLOCK_FEATURES_KHR)},
   {"VK_KHR_workgroup_memory_explicit_layout",
    FEATURES(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR)},
   {"VK_NV_compute_shader_derivatives",
    FEATURES(COMPUTE_SHADER_DERIVATIVES_FEATURES_NV)},
};

/* Debian's validation layer is older than OpExtInstWithForwardRefsKHR. */
static bool
is_layers_ignorance(const char *message)
{
   return strstr(message, "Invalid opcode: 4433") ||
          strstr(message, "(SPV_KHR_relaxed_extended_instruction)");
}

static VkBool32
note_complaint(UNUSED VkDebugUtilsMessageSeverityFlagBitsEXT severity,
               UNUSED VkDebugUtilsMessageTypeFlagsEXT types,
               const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
   struct vulkan *vulkan = user;

   if (vulkan->complaint.kind == ERROR_NONE &&
       !is_layers_ignorance(data->pMessage))
      error_set(&vulkan->complaint, ERROR_INTERNAL, ERROR_NO_PLACE, "%s",
                data->pMessage);
   return false;
}

static VkResult
create_instance(struct vulkan *vulkan, bool validate)
{
   VkApplicationInfo application = {TYPE(APPLICATION_INFO),
                                    .apiVersion = VK_API_VERSION_1_3};
   VkInstanceCreateInfo info = {
      TYPE(INSTANCE_CREATE_INFO),
      .pApplicationInfo = &application,
      .enabledLayerCount = validate,
      .ppEnabledLayerNames = &(const char *){"VK_LAYER_KHRONOS_validation"},
      .enabledExtensionCount = validate,
      .ppEnabledExtensionNames =
         &(const char *){VK_EXT_DEBUG_UTILS_EXTENSION_NAME},
   };
   VkResult result = vkCreateInstance(&info, NULL, &vulkan->instance);
   if (result < 0 || !validate)
      return result;

   VkDebugUtilsMessengerCreateInfoEXT messenger = {
      TYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = note_complaint,
      .pUserData = vulkan,
   };
   return INSTANCE_FUNCTION(vulkan, vkCreateDebugUtilsMessengerEXT)(
      vulkan->instance, &messenger, NULL, &vulkan->messenger);
}

static bool
find_driver(struct vulkan *vulkan, enum vulkan_choice choice)
{
   VkPhysicalDevice gpus[MAX_DEVICES];
   uint32_t count = MAX_DEVICES;
   if (vkEnumeratePhysicalDevices(vulkan->instance, &count, gpus) < 0)
      return false;

   for (uint32_t i = 0; i < count; i++) {
      VkPhysicalDeviceVulkan11Properties properties = {
         TYPE(PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES)};
      VkPhysicalDeviceDriverProperties driver = {
         TYPE(PHYSICAL_DEVICE_DRIVER_PROPERTIES), .pNext = &properties};
      VkPhysicalDeviceProperties2 all = {TYPE(PHYSICAL_DEVICE_PROPERTIES_2),
                                         .pNext = &driver};
      vkGetPhysicalDeviceProperties2(gpus[i], &all);
      if (choice == VULKAN_NOT_ROBUST ||
          (choice == VULKAN_LAVAPIPE) ==
             (driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE)) {
         vulkan->gpu = gpus[i];
         vulkan->subgroup_size = properties.subgroupSize;
         return true;
      }
   }
   return false;
}

static bool
has_extension(const struct vulkan *vulkan, const char *name)
{
   VkExtensionProperties offered[MAX_EXTENSIONS];
   uint32_t count = MAX_EXTENSIONS;

   vkEnumerateDeviceExtensionProperties(vulkan->gpu, NULL, &count, offered);
   while (count && strcmp(offered[count - 1].extensionName, name))
      count--;
   return count;
}

/* Those of the cases' extensions that the device has. */
struct extensions {
   uint32_t count;
   const char *names[ARRAY_SIZE(wanted)];
   struct any_features {
      VkBaseOutStructure head;
      VkBool32 room[16];
   } features[ARRAY_SIZE(wanted)];
   VkBaseOutStructure *chain;
};

static void
find_extensions(const struct vulkan *vulkan, struct extensions *found)
{
   for (unsigned i = 0; i < ARRAY_SIZE(wanted); i++) {
      if (!has_extension(vulkan, wanted[i].name))
         continue;
      found->names[found->count++] = wanted[i].name;
      if (wanted[i].features) {
         found->features[i].head =
            (VkBaseOutStructure){wanted[i].features, found->chain};
         found->chain = &found->features[i].head;
      }
   }
}

static VkResult
create_device(struct vulkan *vulkan, bool is_robust)
{
   struct extensions extensions = {0};
   find_extensions(vulkan, &extensions);

   VkPhysicalDeviceVulkan13Features v13 = {
      TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES), .pNext = extensions.chain};
   VkPhysicalDeviceVulkan12Features v12 = {
      TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), .pNext = &v13};
   VkPhysicalDeviceVulkan11Features v11 = {
      TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), .pNext = &v12};
   VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2),
                                         .pNext = &v11};
   vkGetPhysicalDeviceFeatures2(vulkan->gpu, &features);
   features.features.robustBufferAccess &= is_robust;

   VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO),
                                    .queueCount = 1,
                                    .pQueuePriorities = &(float){1}};
   VkDeviceCreateInfo info = {
      TYPE(DEVICE_CREATE_INFO),
      .pNext = &features,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = extensions.count,
      .ppEnabledExtensionNames = extensions.names,
   };
   return vkCreateDevice(vulkan->gpu, &info, NULL, &vulkan->device);
}

static struct vulkan *
open_driver(enum vulkan_choice choice, bool validate, struct error *error)
{
   bool is_lavapipe = choice == VULKAN_LAVAPIPE;
   struct vulkan *vulkan = calloc(1, sizeof(*vulkan));
   if (!vulkan) {
      error_set(error, ERROR_MEMORY, ERROR_NO_PLACE, "out of memory");
      return NULL;
   }

   VkResult result = create_instance(vulkan, validate);
   if (result == VK_ERROR_LAYER_NOT_PRESENT)
      error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                "install vulkan-validationlayers");
   else if (result < 0 || !find_driver(vulkan, choice))
      error_set(error, is_lavapipe ? ERROR_UNSUPPORTED : ERROR_INVALID,
                ERROR_NO_PLACE, "%s",
                is_lavapipe
                   ? "lavapipe was not found; install mesa-vulkan-drivers"
                   : "there is no GPU; use tarn run");
   else if (create_device(vulkan, choice != VULKAN_NOT_ROBUST) < 0)
      error_set(error, ERROR_INTERNAL, ERROR_NO_PLACE, "vkCreateDevice failed");
   else if (vulkan->complaint.kind != ERROR_NONE)
      *error = vulkan->complaint;
   else
      return vulkan;
   vulkan_close(vulkan);
   return NULL;
}

struct vulkan *
vulkan_open(enum vulkan_choice choice, struct error *error)
{
   return open_driver(choice, false, error);
}

struct vulkan *
vulkan_open_tarn(const struct gen_device *device, uint32_t simd,
                 struct error *error)
{
   char width[16] = "";

   if (simd)
      snprintf(width, sizeof(width), "%u", simd);
   setenv("TARN_SIMD", width, true);
   setenv("TARN_PLATFORM", device->name, true);
   return open_driver(VULKAN_OFFERED, true, error);
}

void
vulkan_close(struct vulkan *vulkan)
{
   if (!vulkan)
      return;

   vkDestroyDevice(vulkan->device, NULL);
   if (vulkan->messenger)
      INSTANCE_FUNCTION(vulkan, vkDestroyDebugUtilsMessengerEXT)
   (vulkan->instance, vulkan->messenger, NULL);
   vkDestroyInstance(vulkan->instance, NULL);
   free(vulkan);
}

uint32_t
vulkan_subgroup_size(const struct vulkan *vulkan)
{
   return vulkan->subgroup_size;
}
