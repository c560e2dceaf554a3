/* Where levels, layers and samples lie in a surface, and how tiles order their
 * bytes. Level 1 is under level 0, level 2 is to its right, and the rest are
 * under level 2. Layers and slices repeat that picture.
 */
#include "intel/isl/isl.h"

#define ALIGN_1D 64
#define YF_TILE_BITS 12
#define YS_TILE_BITS 16
#define TAIL_HALVINGS 5
#define YF_FIRST_TAIL_SLOT 4

/* The address bits that a tile takes from x (in bytes), y and z. */
struct tile {
   uint16_t x, y, z;
};

/* Yf is the first 4 KiB of Ys. Indexed by the log2 of an element's bytes. */
static const struct tile standard_2d[] = {
   {0xaa0f, 0x55f0, 0}, {0xaa8f, 0x5570, 0}, {0xaa8f, 0x5570, 0},
   {0xaacf, 0x5530, 0}, {0xaacf, 0x5530, 0},
};
static const struct tile gen9_3d[] = {
   {0x900f, 0x4a30, 0x25c0}, {0x900f, 0x4a30, 0x25c0}, {0x910f, 0x4a30, 0x24c0},
   {0x930f, 0x4830, 0x24c0}, {0x930f, 0x4830, 0x24c0},
};
static const struct tile gen12_3d[] = {
   {0x9243, 0x490c, 0x24b0}, {0x9243, 0x490c, 0x24b0}, {0x9247, 0x4930, 0x2488},
   {0x924f, 0x4920, 0x2490}, {0x924f, 0x4920, 0x2490},
};

/* Slices of samples take the top bits of a tile, but for Gen9's Yf. */
static struct tile
standard_tile(const struct isl_surface *surface)
{
   bool small = surface->tiling == ISL_TILING_YF, gen12 = surface->ver >= 12;
   unsigned size = MIN2(__builtin_ctz(surface->format->bytes), 4);
   struct tile tile = surface->dim != ISL_DIM_3D ? standard_2d[size]
                      : gen12                    ? gen12_3d[size]
                                                 : gen9_3d[size];
   unsigned samples =
      surface->interleaved || (small && !gen12) ? 0 : surface->log2_samples;
   uint16_t all = bit_mask(small ? YF_TILE_BITS : YS_TILE_BITS),
            low = all >> samples;

   return (struct tile){tile.x & low, tile.y & low,
                        (tile.z & low) | (all ^ low)};
}

static struct tile
tile_of(const struct isl_surface *surface)
{
   switch (surface->tiling) {
   case ISL_TILING_W: return (struct tile){0xe15, 0x1ea, 0};
   case ISL_TILING_X: return (struct tile){0x1ff, 0xe00, 0};
   case ISL_TILING_Y: return (struct tile){0xe0f, 0x1f0, 0};
   case ISL_TILING_YF:
   case ISL_TILING_YS: return standard_tile(surface);
   default: return (struct tile){0};
   }
}

void
isl_align_depth_stencil(struct isl_surface *surface)
{
   bool gen12 = surface->ver >= 12;

   surface->interleaved = true;
   surface->align_width = surface->align_height = 4;
   if (surface->format->bytes == 1) {
      surface->align_width = gen12 ? 16 : 8;
      surface->align_height = 8;
   } else if (surface->format->bytes == 2) {
      bool square = !gen12 || surface->log2_samples % 2 == 0;
      surface->align_width = square ? 8 : 16;
      surface->align_height = gen12 && square ? 8 : 4;
   } else if (gen12) {
      surface->align_width = 8;
   }
}

static uint32_t
minify(uint32_t size, unsigned level)
{
   return MAX2(size >> level, 1);
}

/* Interleaved samples widen pairs of pixels first, then heighten them. */
static uint32_t
spread(const struct isl_surface *surface, uint32_t pixels, bool across)
{
   unsigned shift = (surface->log2_samples + across) / 2;
   return surface->interleaved && surface->log2_samples
             ? ALIGN_UP(pixels, 2) << shift
             : pixels;
}

uint32_t
isl_elements_across(const struct isl_surface *surface, unsigned level)
{
   return DIV_ROUND_UP(minify(spread(surface, surface->width, true), level),
                       surface->format->block_width);
}

uint32_t
isl_elements_down(const struct isl_surface *surface, unsigned level)
{
   return DIV_ROUND_UP(minify(spread(surface, surface->height, false), level),
                       surface->format->block_height);
}

static uint32_t
slices(const struct isl_surface *surface, unsigned level)
{
   return minify(surface->depth, surface->dim == ISL_DIM_3D ? level : 0);
}

static void
place_packed(const struct isl_surface *surface, unsigned index,
             struct isl_level *level)
{
   for (unsigned i = 0; i < index; i++) {
      level->start += (uint64_t)isl_elements_across(surface, i) * level->bytes *
                      isl_elements_down(surface, i) * slices(surface, i);
   }
   level->tiling = ISL_TILING_LINEAR;
   level->row_pitch = isl_elements_across(surface, index) * level->bytes;
   level->array_pitch = isl_elements_down(surface, index);
}

/* The levels of a layer are side by side, so that a layer is like a row. */
static void
place_1d(const struct isl_surface *surface, unsigned index,
         struct isl_level *level)
{
   for (unsigned i = 0; i < index; i++)
      level->x += ALIGN_UP(isl_elements_across(surface, i), ALIGN_1D);
   level->row_pitch = surface->array_pitch * level->bytes;
   level->array_pitch = 1;
}

/* Gathers the bits of `value` that `mask` selects. */
static uint32_t
collect(uint32_t value, uint32_t mask)
{
   uint32_t result = 0, next = 0;
   foreach_bit(bit, mask)
      result |= (value >> bit & 1) << next++;
   return result;
}

/* Each level of a mip tail starts at a fixed byte of the tile. The first slots
 * take the upper half of what is left, and the smallest take 64 bytes each.
 */
static uint32_t
tail_slot_offset(const struct isl_surface *surface, unsigned slot)
{
   static const uint16_t small[] = {0x600, 0x500, 0x400, 0x300, 0x200,
                                    0x100, 0x0c0, 0x080, 0x040, 0x000};
   static const uint16_t small_gen9_3d[] = {0x400, 0x300, 0x200, 0x1c0,
                                            0x180, 0x140, 0x100, 0x0c0,
                                            0x080, 0x040, 0x000};
   bool solid = surface->dim == ISL_DIM_3D, gen12 = surface->ver >= 12;

   if (slot < TAIL_HALVINGS)
      return 0x8000 >> slot;

   slot -= TAIL_HALVINGS;
   if (solid && !gen12)
      return small_gen9_3d[MIN2(slot, ARRAY_SIZE(small_gen9_3d) - 1)];

   uint32_t offset = small[MIN2(slot, ARRAY_SIZE(small) - 1)];
   return gen12 && !solid && offset <= 0xc0 ? 0xc0 - offset : offset;
}

static void
place_2d(const struct isl_surface *surface, unsigned index,
         struct isl_level *level)
{
   bool standard = surface->tiling >= ISL_TILING_YF;
   uint32_t across = MAX2(surface->align_width, 1);
   uint32_t down = MAX2(surface->align_height, 1);
   unsigned log2_bytes = __builtin_ctz(level->bytes);
   unsigned whole = standard ? MIN2(index, surface->mip_tail) : index;

   if (standard) {
      across = 1u << (level->log2_tile_width - log2_bytes);
      down = 1u << level->log2_tile_height;
   }
   for (unsigned i = 0; i < whole; i++) {
      if (i == 1)
         level->x += ALIGN_UP(isl_elements_across(surface, i), across);
      else
         level->y += ALIGN_UP(isl_elements_down(surface, i), down);
   }

   if (standard && index >= surface->mip_tail) {
      unsigned first =
         surface->tiling == ISL_TILING_YF ? YF_FIRST_TAIL_SLOT : 0;
      uint32_t offset = tail_slot_offset(surface, first + index - whole);
      level->x += collect(offset, level->x_bits) >> log2_bytes;
      level->y += collect(offset, level->y_bits);
      level->z += collect(offset, level->z_bits);
   }
}

struct isl_level
isl_level(const struct isl_surface *surface, unsigned index)
{
   struct tile tile = tile_of(surface);
   struct isl_level level = {
      .width = minify(surface->width, index),
      .height = minify(surface->height, index),
      .depth = slices(surface, index),
      .x = surface->x_offset,
      .y = surface->y_offset,
      .array_pitch = surface->array_pitch,
      .x_bits = tile.x,
      .y_bits = tile.y,
      .z_bits = tile.z,
      .log2_tile_width = bit_count(tile.x),
      .log2_tile_height = bit_count(tile.y),
      .log2_tile_depth = bit_count(tile.z),
      .tiling = surface->tiling,
      .bytes = surface->format->bytes,
      .log2_samples = surface->log2_samples,
      .interleaved = surface->interleaved,
   };

   /* A W tile is programmed as if it were a Y tile, and a 3D tile as if its
    * slices lay under each other.
    */
   level.row_pitch = surface->row_pitch
                     << (level.log2_tile_height + level.log2_tile_depth -
                         (level.tiling == ISL_TILING_W));

   if (surface->tiling == ISL_TILING_PACKED)
      place_packed(surface, index, &level);
   else if (surface->dim == ISL_DIM_1D && surface->tiling == ISL_TILING_LINEAR)
      place_1d(surface, index, &level);
   else
      place_2d(surface, index, &level);
   return level;
}

/* Scatters the low bits of `value` to those of `mask`. */
static uint32_t
deposit(uint32_t value, uint32_t mask)
{
   uint32_t result = 0;
   for (; mask; mask &= mask - 1, value >>= 1)
      result |= value & 1 ? mask & -mask : 0;
   return result;
}

/* A sample's bits go between the lowest bit of a position and the others. */
static uint32_t
interleave(uint32_t position, unsigned sample_bits, unsigned count)
{
   return (position & ~1u) << count | sample_bits << 1 | (position & 1);
}

uint64_t
isl_offset_in_any_tiling(const struct isl_level *level, uint32_t x, uint32_t y,
                         uint32_t layer, unsigned sample)
{
   if (level->interleaved) {
      x = interleave(x, collect(sample, 0x5), (level->log2_samples + 1) / 2);
      y = interleave(y, collect(sample, 0xa), level->log2_samples / 2);
   } else {
      layer = (layer << level->log2_samples) + sample;
   }

   uint64_t across = (uint64_t)(level->x + x) * level->bytes;
   uint32_t z = level->z + layer;
   uint64_t row = level->y + y +
                  (uint64_t)(z >> level->log2_tile_depth) * level->array_pitch;
   unsigned log2_tile_bytes =
      level->log2_tile_width + level->log2_tile_height + level->log2_tile_depth;

   return level->start + (row >> level->log2_tile_height) * level->row_pitch +
          (across >> level->log2_tile_width << log2_tile_bytes) +
          (deposit(across, level->x_bits) | deposit(row, level->y_bits) |
           deposit(z, level->z_bits));
}

/* Offsets grow with each coordinate, so the last element is the furthest. */
uint64_t
isl_level_end(const struct isl_surface *surface, const struct isl_level *level,
              uint32_t layers)
{
   return isl_offset(level, (level->width - 1) / surface->format->block_width,
                     (level->height - 1) / surface->format->block_height,
                     MAX2(layers, 1) - 1, bit_mask(level->log2_samples)) +
          level->bytes;
}
