#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "intel/vulkan/core/entrypoints.h"

enum tvk_extension {
   TVK_NO_EXTENSION,
% for extension in registry.extensions:
   TVK_${short_name(extension)},
% endfor
   TVK_EXTENSION_COUNT,
};

struct tvk_extension_info {
   const char *name;
   uint32_t version;
   bool of_instance;
};

extern const struct tvk_extension_info tvk_extensions[TVK_EXTENSION_COUNT];

enum tvk_level {
   TVK_LEVEL_GLOBAL,
   TVK_LEVEL_INSTANCE,
   TVK_LEVEL_PHYSICAL_DEVICE,
   TVK_LEVEL_DEVICE,
};

/* One way for a name to be available: from a version, with all the extensions.
 */
struct tvk_entrypoint {
   const char *name;
   PFN_vkVoidFunction function;
   enum tvk_level level;
   uint32_t version;
   enum tvk_extension extensions[${max(len(entry.extensions) for entry in entries)}];
};

/* Sorted by name. */
extern const struct tvk_entrypoint tvk_entrypoints[${len(entries)}];

struct tvk_features {
   VkPhysicalDeviceFeatures core;
% for member in flatten(features):
   ${member.declaration};
% endfor
};

struct tvk_properties {
   VkPhysicalDeviceProperties core;
% for member in flatten(properties):
   ${member.declaration};
% endfor
};

/* A member of a Vulkan structure, and its place in the flat one. */
struct tvk_member {
   const char *name;
   VkStructureType type;
   uint16_t offset, flat_offset, size;
};

/* Each ends with a row that has no name. */
extern const struct tvk_member tvk_feature_members[], tvk_property_members[];

/* Marks the device extensions that have no features, or a true one. */
void tvk_extensions_for_features(const struct tvk_features *features,
                                 bool extensions[TVK_EXTENSION_COUNT]);
