/* Surface state, for images, buffers and nothing. */
#include "intel/vulkan/resources/surface.h"

enum surface_type {
   TYPE_1D,
   TYPE_2D,
   TYPE_3D,
   TYPE_CUBE,
   TYPE_BUFFER,
   TYPE_NULL = 7,
};

enum channel_select {
   SELECT_ZERO,
   SELECT_ONE,
   SELECT_RED = 4,
   SELECT_GREEN,
   SELECT_BLUE,
   SELECT_ALPHA,
};

#define ALIGN_4 1
#define CUBE_FACES 6
#define MAX_RAW_BYTES ((uint64_t)1 << 32)
#define MAX_TEXELS ((uint64_t)1 << 27)

static struct gen_surface_state
plain_state(enum surface_type type, enum isl_format format)
{
   return (struct gen_surface_state){
      .type = type,
      .format = format,
      .cache_control = TVK_MOCS,
      .align_width = ALIGN_4,
      .align_height = ALIGN_4,
      .select_red = SELECT_RED,
      .select_green = SELECT_GREEN,
      .select_blue = SELECT_BLUE,
      .select_alpha = SELECT_ALPHA,
   };
}

static enum channel_select
select_channel(VkFormat format, VkComponentSwizzle swizzle,
               VkComponentSwizzle identity)
{
   bool swaps = tvk_format_swaps_red_and_blue(format);
   bool is_luminance = format == VK_FORMAT_R8_SRGB;

   switch (swizzle == VK_COMPONENT_SWIZZLE_IDENTITY ? identity : swizzle) {
   case VK_COMPONENT_SWIZZLE_R: return swaps ? SELECT_BLUE : SELECT_RED;
   case VK_COMPONENT_SWIZZLE_G:
      return is_luminance ? SELECT_ZERO : SELECT_GREEN;
   case VK_COMPONENT_SWIZZLE_B:
      return is_luminance ? SELECT_ZERO : swaps ? SELECT_RED : SELECT_BLUE;
   case VK_COMPONENT_SWIZZLE_A: return SELECT_ALPHA;
   case VK_COMPONENT_SWIZZLE_ONE: return SELECT_ONE;
   default: return SELECT_ZERO;
   }
}

static void
select_channels(struct gen_surface_state *s, VkFormat format,
                VkComponentMapping map)
{
   s->select_red = select_channel(format, map.r, VK_COMPONENT_SWIZZLE_R);
   s->select_green = select_channel(format, map.g, VK_COMPONENT_SWIZZLE_G);
   s->select_blue = select_channel(format, map.b, VK_COMPONENT_SWIZZLE_B);
   s->select_alpha = select_channel(format, map.a, VK_COMPONENT_SWIZZLE_A);
}

/* Only the sampler knows cubes; to other units they are arrays of faces. */
static void
set_shape(struct gen_surface_state *s, const struct tvk_surface_view *view,
          enum tvk_surface_use use)
{
   bool cube = view->type == VK_IMAGE_VIEW_TYPE_CUBE ||
               view->type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;

   s->array = view->type >= VK_IMAGE_VIEW_TYPE_1D_ARRAY;
   s->first_layer = view->first_layer;
   s->depth = s->view_layers = view->layers;

   if (view->type == VK_IMAGE_VIEW_TYPE_3D) {
      s->type = TYPE_3D;
      s->depth = view->surface.depth;
      s->view_layers = MAX2(s->depth >> view->first_level, 1);
      /* The sampler steps twice as far in a stencil volume. */
      if (view->surface.tiling == ISL_TILING_W)
         s->array_pitch /= 2;
   } else if (cube && use == TVK_SURFACE_SAMPLED) {
      s->type = TYPE_CUBE;
      s->cube_faces = bit_mask(CUBE_FACES);
      s->depth = s->view_layers = view->layers / CUBE_FACES;
   } else if (view->type == VK_IMAGE_VIEW_TYPE_1D ||
              view->type == VK_IMAGE_VIEW_TYPE_1D_ARRAY) {
      s->type = TYPE_1D;
   } else {
      s->array |= cube;
   }
}

void
tvk_pack_image_surface(const struct tvk_device *device, uint32_t *dw,
                       const struct tvk_surface_view *view,
                       enum tvk_surface_use use)
{
   const struct isl_surface *isl = &view->surface;
   struct gen_surface_state s = plain_state(TYPE_2D, isl->format->format);

   s.address = isl->address;
   s.tile_mode = isl->tiling;
   s.align_width = last_bit(isl->align_width) - 2;
   s.align_height = last_bit(isl->align_height) - 2;
   s.width = isl->width;
   s.height = isl->height;
   s.pitch = isl->row_pitch;
   s.array_pitch = isl->array_pitch / 4;
   s.log2_samples = isl->log2_samples;
   s.interleaved = isl->interleaved && isl->log2_samples;
   s.mip_tail = isl->mip_tail;
   s.x_offset = isl->x_offset / 4;
   s.y_offset = isl->y_offset / 4;
   s.no_l2_bypass = true; /* Some compressed formats need it. */
   s.unorm_path = true;
   set_shape(&s, view, use);

   if (use == TVK_SURFACE_TARGET) {
      s.last_level = view->first_level;
   } else {
      s.first_level = view->first_level;
      s.last_level = view->levels - 1;
   }
   if (use == TVK_SURFACE_SAMPLED)
      s.min_lod = fminf(view->min_lod, TVK_MAX_LOD);
   select_channels(&s, view->format,
                   use == TVK_SURFACE_SAMPLED ? view->components
                                              : (VkComponentMapping){0});
   gen_pack_surface_state(device->ver, dw, &s);
}

void
tvk_pack_null_surface(const struct tvk_device *device, uint32_t *dw,
                      VkExtent3D size)
{
   struct gen_surface_state s = plain_state(TYPE_NULL, ISL_FORMAT_R32_UINT);

   s.tile_mode = ISL_TILING_Y; /* A null render target must be tiled. */
   s.width = size.width;
   s.height = size.height;
   s.depth = s.view_layers = size.depth;
   s.array = size.depth > 1;
   gen_pack_surface_state(device->ver, dw, &s);
}

/* The number of the last element is spread over the three sizes. */
static void
pack_buffer(const struct tvk_device *device, uint32_t *dw,
            struct gen_surface_state *s, uint64_t elements)
{
   if (!elements) {
      tvk_pack_null_surface(device, dw, (VkExtent3D){1, 1, 1});
      return;
   }

   uint32_t last = elements - 1;
   s->width = (last & 0x7f) + 1;
   s->height = (last >> 7 & 0x3fff) + 1;
   s->depth = (last >> 21) + 1;
   gen_pack_surface_state(device->ver, dw, s);
}

/* The size of a raw surface must be whole dwords. */
void
tvk_pack_raw_surface(const struct tvk_device *device, uint32_t *dw,
                     uint64_t address, uint64_t size)
{
   struct gen_surface_state s = plain_state(TYPE_BUFFER, ISL_FORMAT_RAW);

   s.address = address;
   s.pitch = 1;
   pack_buffer(device, dw, &s, MIN2(ALIGN_UP(size, 4), MAX_RAW_BYTES));
}

void
tvk_pack_texel_buffer(const struct tvk_device *device, uint32_t *dw,
                      uint64_t address, uint64_t size, VkFormat format,
                      const struct isl_format_info *hardware)
{
   struct gen_surface_state s = plain_state(TYPE_BUFFER, hardware->format);

   s.address = address;
   s.pitch = hardware->bytes;
   select_channels(&s, format, (VkComponentMapping){0});
   pack_buffer(device, dw, &s, MIN2(size / hardware->bytes, MAX_TEXELS));
}

VkResult
tvk_surfaces_init(struct tvk_device *device)
{
   struct tvk_state first;
   VkResult result =
      tvk_state_alloc(device, TVK_ZONE_SURFACES, TVK_SURFACE_BYTES, &first);

   if (result == VK_SUCCESS) {
      assert(first.address == TVK_BINDLESS_BASE);
      tvk_pack_null_surface(device, first.map, (VkExtent3D){1, 1, 1});
   }
   return result;
}
