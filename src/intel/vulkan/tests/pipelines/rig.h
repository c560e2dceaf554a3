/* A fixture that can run work: a buffer, a set that holds it, and commands. */
#pragma once

#include "intel/vulkan/tests/fixture.h"

#define RIG_BUFFER_BYTES 16384

struct rig {
   struct fixture f;
   struct mapped_buffer buffer;
   VkDescriptorSetLayout set_layout;
   VkPipelineLayout layout; /* The buffer at binding 0, and one constant. */
   VkDescriptorPool descriptor_pool;
   VkDescriptorSet set;
   VkCommandPool command_pool;
   VkCommandBuffer commands; /* Always being recorded. */
   VkCommandBuffer primary;
   VkDebugUtilsMessengerEXT listener;
};

/* With pipelines' executables and cache control. */
struct rig *rig_open(void);
/* With timeline semaphores. */
struct rig *rig_open_with_extension(const char *extension);
struct rig *rig_open_with(const void *features, const char *extension);
void rig_close(struct rig *rig);

/* For cmocka. */
int rig_setup(void **state);
int rig_teardown(void **state);

/* Submits the commands, and begins them again when they are done. */
void rig_run(const struct rig *rig);

void rig_name(const struct rig *rig, VkObjectType type, void *handle,
              const char *name);
void rig_begin_label(const struct rig *rig, const char *name);

/* Hears validation messages until the rig is closed. */
void rig_listen(struct rig *rig, VkDebugUtilsMessageSeverityFlagsEXT severities,
                PFN_vkDebugUtilsMessengerCallbackEXT callback, void *data);

/* Between these, `commands` is a secondary buffer, which the primary runs. */
void rig_begin_secondary(struct rig *rig);
void rig_end_secondary(struct rig *rig);
