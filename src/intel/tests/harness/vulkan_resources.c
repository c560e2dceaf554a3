/* A scene's resources as Vulkan objects, and the descriptors that name them. */
#include "intel/tests/harness/vulkan.h"

static const struct {
   VkDescriptorType descriptor;
   VkImageUsageFlags image;
} kinds[RESOURCE_SAMPLES + 1] = {
   [RESOURCE_STORAGE] = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 0},
   [RESOURCE_UNIFORM] = {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 0},
   [RESOURCE_TEXELS] = {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, 0},
   [RESOURCE_STORAGE_TEXELS] = {VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, 0},
   [RESOURCE_SAMPLER] = {VK_DESCRIPTOR_TYPE_SAMPLER, 0},
   [RESOURCE_IMAGE] = {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                       VK_IMAGE_USAGE_STORAGE_BIT},
   [RESOURCE_TEXTURE] = {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                         VK_IMAGE_USAGE_SAMPLED_BIT},
   [RESOURCE_COMBINED] = {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                          VK_IMAGE_USAGE_SAMPLED_BIT},
   [RESOURCE_COLOUR] = {.image = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT},
   [RESOURCE_DEPTH] = {.image = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT},
};

static VkDescriptorType
descriptor_type(const struct resource *r)
{
   return r->is_subpass_input ? VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT
                              : kinds[r->kind].descriptor;
}

static VkImageViewType
view_type(const struct resource *r)
{
   if (r->is_cube)
      return r->shape.depth > 6 ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY
                                : VK_IMAGE_VIEW_TYPE_CUBE;
   return r->shape.type - SIM_SURFACE_1D +
          (r->shape.array ? VK_IMAGE_VIEW_TYPE_1D_ARRAY
                          : VK_IMAGE_VIEW_TYPE_1D);
}

static bool
compares_depth(const struct resource *r)
{
   return r->sampler.compare != SIM_COMPARE_NEVER;
}

VkFormat
vulkan_format(const struct resource *r)
{
   static const VkFormat formats[SIM_FORMAT_COUNT] = {
      [SIM_FORMAT_R32_UINT] = VK_FORMAT_R32_UINT,
      [SIM_FORMAT_R32_SINT] = VK_FORMAT_R32_SINT,
      [SIM_FORMAT_R32_FLOAT] = VK_FORMAT_R32_SFLOAT,
      [SIM_FORMAT_RGBA32_UINT] = VK_FORMAT_R32G32B32A32_UINT,
      [SIM_FORMAT_RGBA32_SINT] = VK_FORMAT_R32G32B32A32_SINT,
      [SIM_FORMAT_RGBA32_FLOAT] = VK_FORMAT_R32G32B32A32_SFLOAT,
      [SIM_FORMAT_RGBA8_UNORM] = VK_FORMAT_R8G8B8A8_UNORM,
   };
   if (r->kind == RESOURCE_DEPTH || compares_depth(r))
      return VK_FORMAT_D32_SFLOAT;

   /* R32 to R32G32B32A32 follow each other, with three types each. */
   if (r->holds_doubles)
      return VK_FORMAT_R64_SFLOAT + 3 * (r->shape.width / 2 - 1);
   if (r->kind == RESOURCE_ATTRIBUTE)
      return formats[r->shape.format] + 3 * (r->shape.width - 1);
   return formats[r->shape.format];
}

/* The first that the resource can use and that the host sees coherently. */
static uint32_t
memory_type(const struct vulkan_job *job, uint32_t usable)
{
   VkPhysicalDeviceMemoryProperties memory;

   vkGetPhysicalDeviceMemoryProperties(job->gpu, &memory);
   foreach_bit(i, usable) {
      if (memory.memoryTypes[i].propertyFlags &
          VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)
         return i;
   }
   /* Vulkan promises one for buffers, and images are not mapped. */
   return last_bit(usable) - 1;
}

static VkDeviceMemory
allocate(struct vulkan_job *job, VkMemoryRequirements need)
{
   VkMemoryAllocateFlagsInfo flags = {
      TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
      .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
   };
   VkMemoryAllocateInfo info = {
      TYPE(MEMORY_ALLOCATE_INFO), .pNext = &flags, .allocationSize = need.size,
      .memoryTypeIndex = memory_type(job, need.memoryTypeBits)};
   VkDeviceMemory memory;
   CHECK(job, vkAllocateMemory(job->device, &info, NULL, &memory));
   return memory;
}

static void *
create_buffer(struct vulkan_job *job, const struct resource *r,
              struct vulkan_resource *v)
{
   VkBufferCreateInfo info = {
      TYPE(BUFFER_CREATE_INFO),
      .size = r->count * sizeof(uint32_t),
      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
               VK_BUFFER_USAGE_TRANSFER_DST_BIT |
               VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
               VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
               VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
               VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
               VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
               VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
   };
   VkMemoryRequirements need;
   CHECK(job, vkCreateBuffer(job->device, &info, NULL, &v->buffer));
   vkGetBufferMemoryRequirements(job->device, v->buffer, &need);
   v->buffer_memory = allocate(job, need);
   CHECK(job, vkBindBufferMemory(job->device, v->buffer, v->buffer_memory, 0));

   if (r->kind == RESOURCE_TEXELS || r->kind == RESOURCE_STORAGE_TEXELS) {
      VkBufferViewCreateInfo view = {
         TYPE(BUFFER_VIEW_CREATE_INFO), .buffer = v->buffer,
         .format = vulkan_format(r), .range = VK_WHOLE_SIZE};
      CHECK(job, vkCreateBufferView(job->device, &view, NULL, &v->buffer_view));
   }

   void *mapped;
   CHECK(job, vkMapMemory(job->device, v->buffer_memory, 0, VK_WHOLE_SIZE, 0,
                          &mapped));
   memcpy(mapped, r->initial, info.size);
   return mapped;
}

static void
describe_levels(struct vulkan_job *job, const struct resource *r,
                struct vulkan_resource *v)
{
   const struct sim_surface *shape = &r->shape;
   uint32_t slices = shape->type == SIM_SURFACE_3D ? shape->depth : 1;
   v->range = (VkImageSubresourceRange){
      .aspectMask = vulkan_format(r) == VK_FORMAT_D32_SFLOAT
                       ? VK_IMAGE_ASPECT_DEPTH_BIT
                       : VK_IMAGE_ASPECT_COLOR_BIT,
      .levelCount = shape->levels,
      .layerCount = shape->depth / slices,
   };
   v->regions = arena_alloc(job->arena, VkBufferImageCopy, shape->levels);
   for (uint32_t level = 0; level < shape->levels; level++) {
      v->regions[level] = (VkBufferImageCopy){
         .bufferOffset = sim_level_offset(shape, level),
         .imageSubresource = {v->range.aspectMask, level, 0,
                              v->range.layerCount},
         .imageExtent = {MAX2(shape->width >> level, 1),
                         MAX2(shape->height >> level, 1),
                         MAX2(slices >> level, 1)},
      };
   }
}

static void
create_image(struct vulkan_job *job, const struct resource *r,
             struct vulkan_resource *v)
{
   unsigned dimension = r->shape.type - SIM_SURFACE_1D;
   describe_levels(job, r, v);
   VkImageCreateInfo info = {
      TYPE(IMAGE_CREATE_INFO),
      .flags = r->is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
      .imageType = VK_IMAGE_TYPE_1D + dimension,
      .format = vulkan_format(r),
      .extent = v->regions[0].imageExtent,
      .mipLevels = v->range.levelCount,
      .arrayLayers = v->range.layerCount,
      .samples = resource_has_descriptor(r) ? 1 : job->scene->samples,
      .usage = kinds[r->kind].image | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
               VK_IMAGE_USAGE_TRANSFER_DST_BIT |
               (r->is_subpass_input ? VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT : 0),
   };
   VkMemoryRequirements need;
   CHECK(job, vkCreateImage(job->device, &info, NULL, &v->image));
   vkGetImageMemoryRequirements(job->device, v->image, &need);
   v->image_memory = allocate(job, need);
   CHECK(job, vkBindImageMemory(job->device, v->image, v->image_memory, 0));

   VkImageViewCreateInfo view = {
      TYPE(IMAGE_VIEW_CREATE_INFO), .image = v->image,
      .viewType = view_type(r),     .format = info.format,
      .subresourceRange = v->range,
   };
   CHECK(job, vkCreateImageView(job->device, &view, NULL, &v->image_view));

   /* Samples cannot be copied, so such a target counts as unchanged. */
   if (info.samples > 1)
      v->regions = NULL;
}

static void
create_sampler(struct vulkan_job *job, const struct resource *r,
               struct vulkan_resource *v)
{
   VkSamplerAddressMode mode = r->sampler.wrap[0] == SIM_WRAP_REPEAT
                                  ? VK_SAMPLER_ADDRESS_MODE_REPEAT
                                  : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
   VkFilter filter = r->sampler.mag_filter == SIM_FILTER_LINEAR
                        ? VK_FILTER_LINEAR
                        : VK_FILTER_NEAREST;
   VkSamplerCreateInfo info = {
      TYPE(SAMPLER_CREATE_INFO),
      .magFilter = filter,
      .minFilter = filter,
      .addressModeU = mode,
      .addressModeV = mode,
      .addressModeW = mode,
      .compareEnable = compares_depth(r),
      .compareOp = (VkCompareOp)r->sampler.compare,
      .maxLod = r->sampler.max_lod,
   };
   CHECK(job, vkCreateSampler(job->device, &info, NULL, &v->sampler));
}

static void
create_set_layout(struct vulkan_job *job, uint32_t set)
{
   const struct scene *scene = job->scene;
   VkDescriptorSetLayoutBinding *bindings = arena_alloc(
      job->arena, VkDescriptorSetLayoutBinding, scene->resources.count);
   VkDescriptorBindingFlags *flags = arena_zalloc(
      job->arena, VkDescriptorBindingFlags, scene->resources.count);
   VkDescriptorSetLayoutBindingFlagsCreateInfo more = {
      TYPE(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO),
      .pBindingFlags = flags};
   VkDescriptorSetLayoutCreateInfo info = {
      TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), &more, .pBindings = bindings};

   vec_foreach(&scene->resources, r) {
      if (resource_has_descriptor(r) && r->set == set && !r->element)
         bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
            r->binding, descriptor_type(r), scene_binding_size(scene, r),
            r->is_subpass_input ? VK_SHADER_STAGE_FRAGMENT_BIT
                                : VK_SHADER_STAGE_ALL,
            NULL};
      if (r->is_unwritten && r->set == set)
         flags[info.bindingCount - 1] =
            VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT;
   }
   more.bindingCount = info.bindingCount;
   CHECK(job, vkCreateDescriptorSetLayout(job->device, &info, NULL,
                                          &job->set_layouts[set]));
}

static void
create_sets(struct vulkan_job *job)
{
   VkDescriptorPoolSize sizes[RESOURCE_PUSH + 1] = {
      [RESOURCE_PUSH] = {VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, 1}};
   for (unsigned kind = 0; kind < RESOURCE_PUSH; kind++)
      sizes[kind] = (VkDescriptorPoolSize){kinds[kind].descriptor,
                                           job->scene->resources.count};
   VkDescriptorPoolCreateInfo pool = {
      TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = SHADER_MAX_SETS,
      .poolSizeCount = ARRAY_SIZE(sizes), .pPoolSizes = sizes};
   CHECK(job, vkCreateDescriptorPool(job->device, &pool, NULL,
                                     &job->descriptor_pool));

   for (uint32_t set = 0; set < job->num_sets; set++)
      create_set_layout(job, set);
   VkDescriptorSetAllocateInfo sets = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO),
                                       .descriptorPool = job->descriptor_pool,
                                       .descriptorSetCount = job->num_sets,
                                       .pSetLayouts = job->set_layouts};
   CHECK(job, vkAllocateDescriptorSets(job->device, &sets, job->sets));

   const struct resource *push = scene_find(job->scene, RESOURCE_PUSH, 0);
   VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0,
                                push ? 4 * push->count : 0};
   VkPipelineLayoutCreateInfo layout = {
      TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = job->num_sets,
      .pSetLayouts = job->set_layouts,   .pushConstantRangeCount = push != NULL,
      .pPushConstantRanges = &range,
   };
   CHECK(job, vkCreatePipelineLayout(job->device, &layout, NULL, &job->layout));
}

static void
write_descriptor(struct vulkan_job *job, const struct resource *r,
                 const struct vulkan_resource *v)
{
   VkWriteDescriptorSet write = {
      TYPE(WRITE_DESCRIPTOR_SET),
      .dstSet = job->sets[r->set],
      .dstBinding = r->binding,
      .dstArrayElement = r->element,
      .descriptorCount = 1,
      .descriptorType = descriptor_type(r),
      .pImageInfo = &(VkDescriptorImageInfo){v->sampler, v->image_view,
                                             VK_IMAGE_LAYOUT_GENERAL},
      .pBufferInfo = &(VkDescriptorBufferInfo){v->buffer, 0, VK_WHOLE_SIZE},
      .pTexelBufferView = &v->buffer_view,
   };
   vkUpdateDescriptorSets(job->device, 1, &write, 0, NULL);
}

void
vulkan_create_resources(struct vulkan_job *job)
{
   const struct scene *scene = job->scene;
   uint32_t count = scene->resources.count;
   uint64_t *addresses = arena_zalloc(job->arena, uint64_t, count);
   job->resources = arena_zalloc(job->arena, struct vulkan_resource, count);
   job->mapped.words = arena_zalloc(job->arena, uint32_t *, count);
   job->num_sets = 1;
   vec_foreach(&scene->resources, r)
      job->num_sets = MAX2(job->num_sets, r->set + 1u);
   create_sets(job);

   for (uint32_t i = 0; i < count; i++) {
      const struct resource *r = &scene->resources.data[i];
      struct vulkan_resource *v = &job->resources[i];
      if (r->count) {
         job->mapped.words[i] = create_buffer(job, r, v);
         VkBufferDeviceAddressInfo info = {TYPE(BUFFER_DEVICE_ADDRESS_INFO),
                                           .buffer = v->buffer};
         addresses[i] = vkGetBufferDeviceAddress(job->device, &info);
      }
      if (kinds[r->kind].image)
         create_image(job, r, v);
      if (resource_has_sampler(r))
         create_sampler(job, r, v);
      if (resource_has_descriptor(r) && !r->is_unwritten)
         write_descriptor(job, r, v);
   }
   scene_write_addresses(scene, job->mapped, addresses);
}

void
vulkan_destroy_resources(struct vulkan_job *job)
{
   VkDevice device = job->device;
   vkDestroyDescriptorPool(device, job->descriptor_pool, NULL);
   vkDestroyPipelineLayout(device, job->layout, NULL);
   for (unsigned set = 0; set < job->num_sets; set++)
      vkDestroyDescriptorSetLayout(device, job->set_layouts[set], NULL);

   for (uint32_t i = 0; job->resources && i < job->scene->resources.count;
        i++) {
      const struct vulkan_resource *v = &job->resources[i];
      vkDestroySampler(device, v->sampler, NULL);
      vkDestroyImageView(device, v->image_view, NULL);
      vkDestroyImage(device, v->image, NULL);
      vkDestroyBufferView(device, v->buffer_view, NULL);
      vkDestroyBuffer(device, v->buffer, NULL);
      vkFreeMemory(device, v->image_memory, NULL);
      vkFreeMemory(device, v->buffer_memory, NULL);
   }
}
