/* Samplers. Each keeps its state in GPU memory too, where a bindless handle
 * finds it, beside its border colour.
 */
#include "intel/vulkan/resources/image.h"

enum {
   FILTER_NEAREST,
   FILTER_LINEAR,
   FILTER_ANISOTROPIC,
   MIP_NONE = 0,
   MIP_NEAREST = 1,
   MIP_LINEAR = 3,
   REDUCE_MINIMUM = 2,
   REDUCE_MAXIMUM = 3,
   CLAMP_LOD_FIRST = 2,
};

#define MAX_BIAS 16
#define LOD_STEP (1 / 256.0f)
#define MAX_ANISOTROPY 16

/* A border colour is aligned to 64 bytes, and sampler state to 32. */
struct sampler_memory {
   _Alignas(64) VkClearColorValue border;
   _Alignas(32) uint32_t state[GEN_SAMPLER_STATE_DWORDS];
};

static unsigned
wrap_mode(VkSamplerAddressMode mode)
{
   static const uint8_t modes[] = {
      [VK_SAMPLER_ADDRESS_MODE_REPEAT] = 0,
      [VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT] = 1,
      [VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE] = 2,
      [VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER] = 4,
      [VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE] = 5,
   };
   return modes[mode];
}

/* The hardware compares texel with reference, and its function says when to
 * fail: "reference < texel" passes unless "texel <= reference".
 */
static unsigned
shadow_function(VkCompareOp op)
{
   static const uint8_t functions[] = {
      [VK_COMPARE_OP_NEVER] = 0,         [VK_COMPARE_OP_ALWAYS] = 1,
      [VK_COMPARE_OP_LESS_OR_EQUAL] = 2, [VK_COMPARE_OP_NOT_EQUAL] = 3,
      [VK_COMPARE_OP_LESS] = 4,          [VK_COMPARE_OP_GREATER_OR_EQUAL] = 5,
      [VK_COMPARE_OP_EQUAL] = 6,         [VK_COMPARE_OP_GREATER] = 7,
   };
   return functions[op];
}

static void
set_filters(struct gen_sampler_state *s, const VkSamplerCreateInfo *info)
{
   const VkSamplerReductionModeCreateInfo *reduction =
      tvk_find(info->pNext, SAMPLER_REDUCTION_MODE_CREATE_INFO);
   bool anisotropic = info->anisotropyEnable && info->maxAnisotropy > 1;
   unsigned linear = anisotropic ? FILTER_ANISOTROPIC : FILTER_LINEAR;

   s->min_filter =
      info->minFilter == VK_FILTER_LINEAR ? linear : FILTER_NEAREST;
   s->mag_filter =
      info->magFilter == VK_FILTER_LINEAR ? linear : FILTER_NEAREST;
   s->mip_filter = info->unnormalizedCoordinates ? MIP_NONE
                   : info->mipmapMode == VK_SAMPLER_MIPMAP_MODE_LINEAR
                      ? MIP_LINEAR
                      : MIP_NEAREST;
   if (anisotropic) {
      /* It blends texels, which a sampler that is all nearest must not. */
      if (info->magFilter == VK_FILTER_LINEAR)
         s->min_filter = FILTER_ANISOTROPIC;
      s->elliptical = true;
      s->anisotropy =
         (unsigned)tvk_clamp(info->maxAnisotropy, 2, MAX_ANISOTROPY) / 2 - 1;
   }
   for (unsigned axis = 0; axis < 3; axis++) {
      s->round_when_min[axis] = s->min_filter != FILTER_NEAREST;
      s->round_when_mag[axis] = s->mag_filter != FILTER_NEAREST;
   }
   if (reduction &&
       reduction->reductionMode != VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE) {
      s->reduce = true;
      s->reduction = reduction->reductionMode == VK_SAMPLER_REDUCTION_MODE_MIN
                        ? REDUCE_MINIMUM
                        : REDUCE_MAXIMUM;
   }
}

static struct gen_sampler_state
describe(const VkSamplerCreateInfo *info)
{
   struct gen_sampler_state s = {
      .lod_bias = tvk_clamp(info->mipLodBias, -MAX_BIAS, MAX_BIAS - LOD_STEP),
      .min_lod = tvk_clamp(info->minLod, 0, TVK_MAX_LOD),
      .max_lod = tvk_clamp(info->maxLod, 0, TVK_MAX_LOD),
      .clamp_lod_first = CLAMP_LOD_FIRST,
      .force_seamless =
         !(info->flags & VK_SAMPLER_CREATE_NON_SEAMLESS_CUBE_MAP_BIT_EXT),
      .shadow_function = shadow_function(
         info->compareEnable ? info->compareOp : VK_COMPARE_OP_NEVER),
      .wrap_u = wrap_mode(info->addressModeU),
      .wrap_v = wrap_mode(info->addressModeV),
      .wrap_r = wrap_mode(info->addressModeW),
      .unnormalized = info->unnormalizedCoordinates,
   };

   set_filters(&s, info);
   return s;
}

/* The view's channel selects apply to the border as they do to texels. So
 * `swaps` says what the view does, and the format, if given, is surer.
 */
static VkClearColorValue
border_color(const VkSamplerCreateInfo *info, bool swaps)
{
   const VkSamplerCustomBorderColorCreateInfoEXT *custom =
      tvk_find(info->pNext, SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT);

   switch (info->borderColor) {
   case VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK:
      return (VkClearColorValue){.float32 = {0, 0, 0, 1}};
   case VK_BORDER_COLOR_INT_OPAQUE_BLACK:
      return (VkClearColorValue){.uint32 = {0, 0, 0, 1}};
   case VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE:
      return (VkClearColorValue){.float32 = {1, 1, 1, 1}};
   case VK_BORDER_COLOR_INT_OPAQUE_WHITE:
      return (VkClearColorValue){.uint32 = {1, 1, 1, 1}};
   case VK_BORDER_COLOR_FLOAT_CUSTOM_EXT:
   case VK_BORDER_COLOR_INT_CUSTOM_EXT: break;
   default: custom = NULL;
   }
   if (!custom)
      return (VkClearColorValue){0};

   const uint32_t *c = custom->customBorderColor.uint32;
   if (swaps || tvk_format_swaps_red_and_blue(custom->format))
      return (VkClearColorValue){.uint32 = {c[2], c[1], c[0], c[3]}};
   return custom->customBorderColor;
}

VkResult
tvk_CreateSampler(VkDevice device_handle, const VkSamplerCreateInfo *info,
                  const VkAllocationCallbacks *callbacks, VkSampler *handle)
{
   struct tvk_device *device = tvk_device(device_handle);
   struct tvk_sampler *sampler =
      tvk_object_create(device, callbacks, sizeof(*sampler));
   if (!sampler)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   VkResult result =
      tvk_state_alloc(device, TVK_ZONE_SAMPLERS,
                      2 * sizeof(struct sampler_memory), &sampler->memory);
   if (result != VK_SUCCESS) {
      tvk_object_destroy(device, callbacks, sampler);
      return result;
   }

   struct gen_sampler_state s = describe(info);
   struct sampler_memory *memory = sampler->memory.map;
   for (unsigned swaps = 0; swaps < 2; swaps++) {
      s.border =
         sampler->memory.address - TVK_DYNAMIC_BASE + swaps * sizeof(*memory);
      sampler->handle[swaps] =
         s.border + offsetof(struct sampler_memory, state);
      gen_pack_sampler_state(device->ver, sampler->state[swaps], &s);
      memory[swaps].border = border_color(info, swaps);
      memcpy(memory[swaps].state, sampler->state[swaps], sizeof(memory->state));
   }
   *handle = tvk_sampler_handle(sampler);
   return VK_SUCCESS;
}

void
tvk_DestroySampler(VkDevice device, VkSampler handle,
                   const VkAllocationCallbacks *callbacks)
{
   struct tvk_sampler *sampler = tvk_sampler(handle);

   if (sampler)
      tvk_state_free(tvk_device(device), TVK_ZONE_SAMPLERS, &sampler->memory);
   tvk_object_destroy(tvk_device(device), callbacks, sampler);
}

/* These must exist in Vulkan 1.1, though their feature is not supported. */

VkResult
tvk_CreateSamplerYcbcrConversion(
   VkDevice device, UNUSED const VkSamplerYcbcrConversionCreateInfo *info,
   UNUSED const VkAllocationCallbacks *callbacks,
   UNUSED VkSamplerYcbcrConversion *conversion)
{
   return tvk_error(tvk_device(device), VK_ERROR_FEATURE_NOT_PRESENT,
                    "samplerYcbcrConversion is not supported");
}

void
tvk_DestroySamplerYcbcrConversion(UNUSED VkDevice device,
                                  UNUSED VkSamplerYcbcrConversion conversion,
                                  UNUSED const VkAllocationCallbacks *callbacks)
{
}
