/* The hardware's format for each of Vulkan's. Vulkan names the channels of a
 * packed format from the highest bit down, and the hardware from the lowest up.
 */
#include "intel/vulkan/resources/format.h"

struct format {
   uint16_t hardware; /* Of colour or depth, plus one. */
   uint8_t aspects;
   bool swaps_red_and_blue;
};

#define ROW(vk, isl, aspects, swaps)                                           \
   [VK_FORMAT_##vk] = {ISL_FORMAT_##isl + 1, aspects, swaps}
#define COLOR(vk, isl) ROW(vk, isl, VK_IMAGE_ASPECT_COLOR_BIT, false)
#define SWAPPED(vk, isl) ROW(vk, isl, VK_IMAGE_ASPECT_COLOR_BIT, true)
#define DEPTH(vk, isl, more)                                                   \
   ROW(vk, isl, VK_IMAGE_ASPECT_DEPTH_BIT | (more), false)

#define TYPED(vk, isl, type, suffix) COLOR(vk##_##type##suffix, isl##_##type)
#define FIXED_POINT(vk, isl, suffix)                                           \
   TYPED(vk, isl, UNORM, suffix), TYPED(vk, isl, SNORM, suffix),               \
      TYPED(vk, isl, USCALED, suffix), TYPED(vk, isl, SSCALED, suffix),        \
      TYPED(vk, isl, UINT, suffix), TYPED(vk, isl, SINT, suffix)
#define OF_8_BITS(name) FIXED_POINT(name, name, )
#define OF_16_BITS(name) OF_8_BITS(name), COLOR(name##_SFLOAT, name##_FLOAT)
#define OF_32_BITS(name)                                                       \
   TYPED(name, name, UINT, ), TYPED(name, name, SINT, ),                       \
      COLOR(name##_SFLOAT, name##_FLOAT)
#define OF_64_BITS(name)                                                       \
   COLOR(name##_UINT, name##_PASSTHRU), COLOR(name##_SINT, name##_PASSTHRU),   \
      COLOR(name##_SFLOAT, name##_PASSTHRU)
#define BLOCKS(vk, isl, other)                                                 \
   TYPED(vk, isl, UNORM, _BLOCK), TYPED(vk, isl, other, _BLOCK)
#define ASTC(w, h)                                                             \
   COLOR(ASTC_##w##x##h##_UNORM_BLOCK, ASTC_##w##X##h##_FLOAT),                \
      COLOR(ASTC_##w##x##h##_SRGB_BLOCK, ASTC_##w##X##h##_SRGB)

static const struct format formats[TVK_CORE_FORMATS] = {
   COLOR(R4G4B4A4_UNORM_PACK16, A4B4G4R4_UNORM),
   SWAPPED(B4G4R4A4_UNORM_PACK16, A4B4G4R4_UNORM),
   COLOR(R5G6B5_UNORM_PACK16, B5G6R5_UNORM),
   SWAPPED(B5G6R5_UNORM_PACK16, B5G6R5_UNORM),
   COLOR(R5G5B5A1_UNORM_PACK16, A1B5G5R5_UNORM),
   SWAPPED(B5G5R5A1_UNORM_PACK16, A1B5G5R5_UNORM),
   COLOR(A1R5G5B5_UNORM_PACK16, B5G5R5A1_UNORM),

   OF_8_BITS(R8),
   OF_8_BITS(R8G8),
   OF_8_BITS(R8G8B8),
   OF_8_BITS(R8G8B8A8),
   COLOR(R8_SRGB, L8_SRGB),
   COLOR(R8G8B8_SRGB, R8G8B8_SRGB),
   COLOR(R8G8B8A8_SRGB, R8G8B8A8_SRGB),
   COLOR(B8G8R8A8_UNORM, B8G8R8A8_UNORM),
   COLOR(B8G8R8A8_SRGB, B8G8R8A8_SRGB),

   FIXED_POINT(A8B8G8R8, R8G8B8A8, _PACK32),
   COLOR(A8B8G8R8_SRGB_PACK32, R8G8B8A8_SRGB),
   FIXED_POINT(A2R10G10B10, B10G10R10A2, _PACK32),
   FIXED_POINT(A2B10G10R10, R10G10B10A2, _PACK32),
   COLOR(B10G11R11_UFLOAT_PACK32, R11G11B10_FLOAT),
   COLOR(E5B9G9R9_UFLOAT_PACK32, R9G9B9E5_FLOAT),

   OF_16_BITS(R16),
   OF_16_BITS(R16G16),
   OF_16_BITS(R16G16B16),
   OF_16_BITS(R16G16B16A16),
   OF_32_BITS(R32),
   OF_32_BITS(R32G32),
   OF_32_BITS(R32G32B32),
   OF_32_BITS(R32G32B32A32),
   OF_64_BITS(R64),
   OF_64_BITS(R64G64),
   OF_64_BITS(R64G64B64),
   OF_64_BITS(R64G64B64A64),

   DEPTH(D16_UNORM, R16_UNORM, 0),
   DEPTH(X8_D24_UNORM_PACK32, R24X8_UNORM, 0),
   DEPTH(D32_SFLOAT, R32_FLOAT, 0),
   DEPTH(D24_UNORM_S8_UINT, R24X8_UNORM, VK_IMAGE_ASPECT_STENCIL_BIT),
   DEPTH(D32_SFLOAT_S8_UINT, R32_FLOAT, VK_IMAGE_ASPECT_STENCIL_BIT),
   ROW(S8_UINT, R8_UINT, VK_IMAGE_ASPECT_STENCIL_BIT, false),

   BLOCKS(BC1_RGB, BC1_RGB, SRGB),
   BLOCKS(BC1_RGBA, BC1, SRGB),
   BLOCKS(BC2, BC2, SRGB),
   BLOCKS(BC3, BC3, SRGB),
   BLOCKS(BC4, BC4, SNORM),
   BLOCKS(BC5, BC5, SNORM),
   COLOR(BC6H_UFLOAT_BLOCK, BC6H_FLOAT),
   COLOR(BC6H_SFLOAT_BLOCK, BC6H_SIGNED_FLOAT),
   BLOCKS(BC7, BC7, SRGB),
   BLOCKS(ETC2_R8G8B8, ETC2_RGB, SRGB),
   BLOCKS(ETC2_R8G8B8A1, ETC2_RGBA1, SRGB),
   BLOCKS(ETC2_R8G8B8A8, ETC2_RGBA, SRGB),
   BLOCKS(EAC_R11, EAC_R, SNORM),
   BLOCKS(EAC_R11G11, EAC_RG, SNORM),
   ASTC(4, 4),
   ASTC(5, 4),
   ASTC(5, 5),
   ASTC(6, 5),
   ASTC(6, 6),
   ASTC(8, 5),
   ASTC(8, 6),
   ASTC(8, 8),
   ASTC(10, 5),
   ASTC(10, 6),
   ASTC(10, 8),
   ASTC(10, 10),
   ASTC(12, 10),
   ASTC(12, 12),
};

static struct format
find(VkFormat format)
{
   if (format == VK_FORMAT_A4R4G4B4_UNORM_PACK16 ||
       format == VK_FORMAT_A4B4G4R4_UNORM_PACK16) {
      return (struct format){ISL_FORMAT_B4G4R4A4_UNORM + 1,
                             VK_IMAGE_ASPECT_COLOR_BIT,
                             format == VK_FORMAT_A4B4G4R4_UNORM_PACK16};
   }
   return formats[(uint32_t)format < TVK_CORE_FORMATS ? format : 0];
}

const struct isl_format_info *
tvk_format(VkFormat format, VkImageAspectFlags aspect)
{
   struct format row = find(format);

   if (!(row.aspects & aspect))
      return NULL;
   if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT)
      return &isl_format_table[ISL_FORMAT_R8_UINT];
   return &isl_format_table[row.hardware - 1];
}

VkColorComponentFlags
tvk_format_components(VkFormat format)
{
   const struct isl_format_info *info =
      tvk_format(format, VK_IMAGE_ASPECT_COLOR_BIT);
   VkColorComponentFlags components = 0;

   for (unsigned i = 0; info && i < ARRAY_SIZE(info->channels); i++)
      components |= (info->channels[i].type != ISL_ABSENT) << i;
   return components;
}

VkImageAspectFlags
tvk_format_aspects(VkFormat format)
{
   return find(format).aspects;
}

bool
tvk_format_swaps_red_and_blue(VkFormat format)
{
   return find(format).swaps_red_and_blue;
}
