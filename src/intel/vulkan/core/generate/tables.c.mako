#include "intel/vulkan/core/tables.h"

% for name in registry.later_structs:
typedef struct {
   VkBaseOutStructure head;
   ${registry.struct(name).members[0].declaration};
} ${name};
% endfor

const struct tvk_extension_info tvk_extensions[] = {
% for extension in registry.extensions:
   [TVK_${short_name(extension)}] = {"${extension.get("name")}", ${spec_version(extension)}, ${int(extension.get("type") == "instance")}},
% endfor
};

const struct tvk_entrypoint tvk_entrypoints[] = {
% for entry in entries:
   {"${entry.name}", (PFN_vkVoidFunction)${entry.function.name}, TVK_LEVEL_${entry.function.level}, VK_API_VERSION_1_${entry.minor_version}, {${", ".join("TVK_" + each for each in entry.extensions) or "TVK_NO_EXTENSION"}}},
% endfor
};

#define MEMBER(Struct, type, member, flat, flat_member)                        ${"\\"}
   {#member, type, offsetof(Struct, member),                                   ${"\\"}
    offsetof(struct flat, flat_member), sizeof(((Struct *)0)->member)}

<%def name="rows(structs, flat)">\
% for struct in structs:
% for member in struct.members:
   MEMBER(${struct.name}, ${struct.structure_type}, ${member.name}, ${flat}, ${member.flat_name}),
% endfor
% endfor
   {0},
</%def>\
const struct tvk_member tvk_feature_members[] = {
% for member in registry.struct("VkPhysicalDeviceFeatures").members:
   MEMBER(VkPhysicalDeviceFeatures2, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, features.${member.name}, tvk_features, core.${member.name}),
% endfor
${rows(features, "tvk_features")}\
};

const struct tvk_member tvk_property_members[] = {
   MEMBER(VkPhysicalDeviceProperties2, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, properties, tvk_properties, core),
${rows(properties, "tvk_properties")}\
};

void
tvk_extensions_for_features(const struct tvk_features *features,
                            bool extensions[TVK_EXTENSION_COUNT])
{
% for extension in registry.extensions:
% if extension.get("type") == "device":
   extensions[TVK_${short_name(extension)}] = ${" || ".join("features->" + each for each in registry.features_of(extension)) or "true"};
% endif
% endfor
}
