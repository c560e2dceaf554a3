/* Surface layout: what the bits of a texel mean, and where each texel lies. */
#pragma once

#include "intel/isl/isl_formats.h"
#include "util/macros.h"

/* Formats have the hardware's numbers. */
enum isl_type {
   ISL_ABSENT,
   ISL_UNORM,
   ISL_SNORM,
   ISL_SRGB,
   ISL_FLOAT,
   ISL_USCALED,
   ISL_SSCALED,
   ISL_UINT,
   ISL_SINT,
   ISL_PASSTHRU, /* 64 bits, which vertex fetch copies as two dwords. */
};

struct isl_channel {
   uint8_t type, start, bits;
};

struct isl_format_info {
   const char *name;
   uint16_t format;
   uint8_t codec;
   uint8_t type;  /* Of the channels, but for the alpha of an sRGB format. */
   uint8_t bytes; /* Of an element: a texel or a compressed block. */
   uint8_t block_width, block_height;
   struct isl_channel channels[4]; /* Red, green, blue, alpha. */
};

extern const struct isl_format_info isl_format_table[ISL_FORMAT_LIMIT];
extern const float isl_unorm8_to_float[256], isl_srgb8_to_linear[256];

/* Returns NULL for an unknown format. */
static inline const struct isl_format_info *
isl_format_info(unsigned format)
{
   return format < ISL_FORMAT_LIMIT && isl_format_table[format].name
             ? &isl_format_table[format]
             : NULL;
}

static inline bool
isl_is_integer(const struct isl_format_info *format)
{
   return format->type >= ISL_UINT;
}

/* Channels are whole dwords, in order, that need no conversion. */
static inline bool
isl_is_dwords(const struct isl_format_info *format)
{
   return format->channels[0].bits == 32 && format->bytes <= 16 &&
          format->channels[format->bytes / 4 - 1].bits &&
          (format->type == ISL_FLOAT || format->type == ISL_UINT ||
           format->type == ISL_SINT);
}

enum isl_support {
   ISL_CAN_SAMPLE = 1 << 0,
   ISL_CAN_FILTER = 1 << 1,
   ISL_CAN_RENDER = 1 << 2,
   ISL_CAN_BLEND = 1 << 3,
   ISL_CAN_FETCH_VERTICES = 1 << 4,
   ISL_CAN_STORE = 1 << 5, /* These two are the data port's, with conversion. */
   ISL_CAN_LOAD = 1 << 6,
};

/* What generation `ver` can do with a format that Vulkan has a name for. */
unsigned isl_format_support(const struct isl_format_info *format, unsigned ver);

/* A texel as a shader sees it. Depth and stencil are in red. */
union isl_color {
   uint32_t u[4];
   int32_t i[4];
   float f[4];
};

/* Absent channels read as 0, 0, 0, 1, and sRGB is made linear. A 64-bit format
 * gives its first four dwords. Not for compressed formats.
 */
union isl_color isl_unpack(const struct isl_format_info *format,
                           const void *texel);

/* Likewise for one texel of a block: compressed, or a pair that shares chroma,
 * which gives Cr, Y and Cb.
 */
union isl_color isl_unpack_block(const struct isl_format_info *format,
                                 const void *block, unsigned x, unsigned y);

/* Clamps, rounds to nearest even and encodes sRGB. It writes only the channels
 * that have a bit in `mask`. Only for ISL_CODEC_PLAIN.
 */
void isl_pack(const struct isl_format_info *format, union isl_color color,
              unsigned mask, void *texel);

/* Layout. In these structs, zero is the plain case. */
enum isl_tiling {
   ISL_TILING_LINEAR,
   ISL_TILING_W,
   ISL_TILING_X,
   ISL_TILING_Y,
   ISL_TILING_YF,
   ISL_TILING_YS,
   /* Not the hardware's: no padding, and each level with all its layers. */
   ISL_TILING_PACKED,
};

enum isl_dim {
   ISL_DIM_2D,
   ISL_DIM_1D,
   ISL_DIM_3D,
};

struct isl_surface {
   uint64_t address;
   const struct isl_format_info *format;
   enum isl_dim dim;
   enum isl_tiling tiling;
   uint32_t width, height; /* Of level 0, in pixels. */
   uint32_t depth;         /* Slices of a 3D surface, or else layers. */
   uint32_t row_pitch;     /* In bytes, as programmed: doubled for W tiles. */
   /* Rows of elements between layers; in a linear 1D surface, elements. */
   uint32_t array_pitch;
   /* Of each level, in elements. Depth is 4 by 4 (Gen12's 16-bit depth: see
    * isl_align_depth_stencil). Yf, Ys and linear 1D surfaces have their own.
    */
   uint8_t align_width, align_height;
   uint8_t log2_samples;
   bool
      interleaved; /* Samples lie within a layer, as depth and stencil's do. */
   uint8_t mip_tail; /* Yf and Ys: the first level in the shared last tile. */
   uint8_t ver;      /* Of the GPU, on which the mip tail depends. */
   uint16_t x_offset, y_offset; /* Added to every position, in elements. */
};

/* Sets the alignment and interleaving that the hardware assumes of a depth or
 * a stencil (R8_UINT) buffer. The format, samples and `ver` must be set.
 */
void isl_align_depth_stencil(struct isl_surface *surface);

enum isl_purpose {
   ISL_FOR_COLOR,
   ISL_FOR_DEPTH_STENCIL,
   ISL_FOR_HOST, /* Linear, as three whole channels always are. */
};

/* Sets the tiling, alignment and pitches, and returns the size in bytes. The
 * format, dimension, extent, samples and `ver` must be set.
 */
uint64_t isl_choose_layout(struct isl_surface *surface, unsigned levels,
                           enum isl_purpose purpose);

/* Of the address, for a layout that was chosen here. */
static inline uint32_t
isl_alignment(const struct isl_surface *surface)
{
   return surface->tiling == ISL_TILING_LINEAR ? 64 : 4096;
}

/* One level of such a surface, from `layer` on, as a surface of its own whose
 * texels are the elements. Its address is that of the tile where it starts.
 */
struct isl_surface isl_isolate_level(const struct isl_surface *surface,
                                     unsigned index, uint32_t layer,
                                     const struct isl_format_info *format);

/* The size of a level, counting interleaved samples but no padding. */
uint32_t isl_elements_across(const struct isl_surface *surface, unsigned level);
uint32_t isl_elements_down(const struct isl_surface *surface, unsigned level);

/* One level of a surface, ready for finding texels. */
struct isl_level {
   uint32_t width, height, depth; /* In pixels, and slices or layers. */
   uint64_t start;
   uint32_t x, y, z;     /* Of its first element. */
   uint32_t row_pitch;   /* Bytes from one row of tiles to the next. */
   uint32_t array_pitch; /* In rows. */
   uint32_t x_bits, y_bits, z_bits; /* The bits that each has within a tile. */
   uint8_t log2_tile_width, log2_tile_height, log2_tile_depth;
   uint8_t tiling, bytes, log2_samples;
   bool interleaved;
};

struct isl_level isl_level(const struct isl_surface *surface, unsigned index);

uint64_t isl_offset_in_any_tiling(const struct isl_level *level, uint32_t x,
                                  uint32_t y, uint32_t layer, unsigned sample);

/* The bytes from the surface's address to an element. x and y count elements;
 * `layer` is a 3D surface's slice. Nothing is checked against the bounds.
 */
static inline uint64_t
isl_offset(const struct isl_level *level, uint32_t x, uint32_t y,
           uint32_t layer, unsigned sample)
{
   if (level->log2_samples ||
       (level->tiling != ISL_TILING_Y && level->tiling != ISL_TILING_LINEAR))
      return isl_offset_in_any_tiling(level, x, y, layer, sample);

   uint64_t across = (uint64_t)(level->x + x) * level->bytes;
   uint64_t row = level->y + y + (uint64_t)layer * level->array_pitch;
   if (level->tiling == ISL_TILING_LINEAR)
      return level->start + row * level->row_pitch + across;
   return row / 32 * level->row_pitch + across / 16 * 512 + row % 32 * 16 +
          across % 16;
}

/* No element of the level's first `layers` layers reaches past this offset. */
uint64_t isl_level_end(const struct isl_surface *surface,
                       const struct isl_level *level, uint32_t layers);
