/* No image is compressed, so a copy or a clear only moves bytes, and formats do
 * not matter. One compute shader finds the bytes in their tiles by itself. That
 * reaches what no render target can be, and moves 16 bytes in each channel
 * however small a texel is. A box is cut into the part that is aligned for that
 * and narrower edges.
 */
#include "intel/vulkan/meta/bytes.h"

#define WIDE_BYTES 16
#define RANGE_ROW_BYTES (META_GROUP_UNITS * WIDE_BYTES)

/* The shader sees memory through the largest raw surface. Interleaving may
 * spread a box's rows fourfold, and its corner is not at the start.
 */
#define WINDOW_BYTES (1u << 30)
#define MAX_SPAN (WINDOW_BYTES / 8)

/* The push constants of bytes.comp. */
struct constants {
   struct side {
      uint32_t x, y, pitch, slice_rows;
      uint32_t parity[2];
   } from, to;
   union isl_color pattern;
   uint32_t size[2], spread[2];
};

struct move {
   struct meta_place from, to;
   VkExtent3D box;
   uint32_t unit; /* The bytes that an invocation moves in a step. */
   bool interleaved;
   struct constants constants; /* Only what interleaving needs is set. */
};

struct meta_place
meta_pattern(const void *element, unsigned size)
{
   struct meta_place place = {.tiling = META_PATTERN};

   for (unsigned i = 0; i < sizeof(place.pattern); i += size)
      memcpy((uint8_t *)&place.pattern + i, element, size);
   return place;
}

/* The log2 of how many interleaved samples lie across a pixel, or down it. */
static unsigned
spread(const struct isl_surface *surface, bool across)
{
   return surface->interleaved ? (surface->log2_samples + across) / 2 : 0;
}

static unsigned
log2_sample_slices(const struct isl_surface *surface)
{
   return surface->interleaved ? 0 : surface->log2_samples;
}

static uint32_t
tile_rows(const struct meta_place *place)
{
   return place->tiling == META_TILES_Y   ? 32
          : place->tiling == META_TILES_W ? 64
                                          : 1;
}

/* Moves down, and takes as much as it can of the position into the address. */
static struct meta_place
descend(struct meta_place place, uint64_t rows)
{
   rows += place.y;
   place.address += rows / tile_rows(&place) * place.pitch;
   place.y = rows % tile_rows(&place);
   if (place.tiling == META_LINEAR) {
      place.address += place.x;
      place.x = place.address % 4;
      place.address -= place.x;
   }
   return place;
}

struct meta_place
meta_image_place(const struct isl_surface *surface, uint32_t mip_level,
                 VkOffset3D at)
{
   const struct isl_format_info *format = surface->format;
   struct isl_level level = isl_level(surface, mip_level);
   uint32_t x = at.x / format->block_width << spread(surface, true);
   uint32_t y = at.y / format->block_height << spread(surface, false);
   uint64_t slice = (uint64_t)at.z << log2_sample_slices(surface);
   struct meta_place place = {
      .address = surface->address + level.start,
      .x = (level.x + x) * format->bytes,
      .y = level.y + y,
      .pitch = level.row_pitch,
      .slice_rows = level.array_pitch,
   };

   switch (level.tiling) {
   case ISL_TILING_LINEAR: place.tiling = META_LINEAR; break;
   case ISL_TILING_Y: place.tiling = META_TILES_Y; break;
   case ISL_TILING_W: place.tiling = META_TILES_W; break;
   default: unreachable("no image has that tiling");
   }
   return descend(place, slice * level.array_pitch);
}

VkExtent3D
meta_image_box(const struct isl_surface *surface, VkExtent3D texels)
{
   const struct isl_format_info *format = surface->format;

   if (surface->interleaved && surface->log2_samples) {
      texels.width = ALIGN_UP(texels.width, 2) << spread(surface, true);
      texels.height = ALIGN_UP(texels.height, 2) << spread(surface, false);
   }
   return (VkExtent3D){
      DIV_ROUND_UP(texels.width, format->block_width) * format->bytes,
      DIV_ROUND_UP(texels.height, format->block_height),
      texels.depth << log2_sample_slices(surface),
   };
}

static void
set_side(struct side *side, struct meta_place place)
{
   side->x = place.x;
   side->y = place.y;
   side->pitch = place.pitch;
   side->slice_rows = place.slice_rows;
}

static void
dispatch(struct tvk_cmd *cmd, const struct move *move)
{
   struct constants constants = move->constants;
   struct meta_key key = {
      .program = META_PROGRAM_BYTES,
      .constants = {move->unit, move->from.tiling, move->to.tiling,
                    move->interleaved},
   };

   if (!meta_bind(cmd, key))
      return;
   set_side(&constants.from, move->from);
   set_side(&constants.to, move->to);
   constants.pattern = move->from.pattern;
   constants.size[0] = move->box.width;
   constants.size[1] = move->box.height;
   meta_bind_memory(cmd, move->from.address, move->to.address, WINDOW_BYTES);
   meta_push(cmd, &constants, sizeof(constants));
   tvk_CmdDispatch(tvk_cmd_handle(cmd),
                   DIV_ROUND_UP(move->box.width / move->unit, META_GROUP_UNITS),
                   DIV_ROUND_UP(move->box.height, META_GROUP_HEIGHT),
                   move->box.depth);
}

static bool
is_in_reach(const struct meta_place *place, VkExtent3D box)
{
   uint64_t last_row =
      (uint64_t)(box.depth - 1) * place->slice_rows + box.height - 1;
   return last_row / tile_rows(place) <= MAX_SPAN / MAX2(place->pitch, 1);
}

/* Halves the box until the shader can reach all of it. */
static void
run(struct tvk_cmd *cmd, struct move move)
{
   while (!is_in_reach(&move.from, move.box) ||
          !is_in_reach(&move.to, move.box)) {
      struct move first = move;
      uint64_t from_rows, to_rows;

      if (move.box.depth > 1) {
         first.box.depth /= 2;
         move.box.depth -= first.box.depth;
         from_rows = (uint64_t)first.box.depth * move.from.slice_rows;
         to_rows = (uint64_t)first.box.depth * move.to.slice_rows;
      } else {
         /* An even number keeps the parity of interleaved rows. */
         first.box.height = MAX2(move.box.height / 4 * 2, 1);
         move.box.height -= first.box.height;
         from_rows = to_rows = first.box.height << move.constants.spread[1];
      }
      run(cmd, first);
      move.from = descend(move.from, from_rows);
      move.to = descend(move.to, to_rows);
   }
   dispatch(cmd, &move);
}

/* What a unit's x must be a multiple of, or 0 if it cannot be that large. A row
 * of a Y tile is contiguous for 16 bytes, and one of a W tile for 2.
 */
static uint32_t
alignment(const struct meta_place *place, VkExtent3D box, uint32_t unit)
{
   bool has_rows = box.height > 1 || box.depth > 1;

   switch (place->tiling) {
   case META_PATTERN: return 1;
   case META_TILES_Y: return unit;
   case META_TILES_W: return unit <= 2 ? unit : 0;
   default: return has_rows && place->pitch % MIN2(unit, 4) ? 0 : MIN2(unit, 4);
   }
}

/* The bytes of a row before both sides are aligned for the unit. That is the
 * whole row if they never are.
 */
static uint32_t
find_head(const struct move *move, uint32_t unit)
{
   uint32_t from = alignment(&move->from, move->box, unit);
   uint32_t to = alignment(&move->to, move->box, unit);

   if (!from || !to || (move->from.x - move->to.x) % MIN2(from, to))
      return move->box.width;

   uint32_t head = from > to ? -move->from.x % from : -move->to.x % to;
   return MIN2(head, move->box.width);
}

/* Returns the first `width` bytes of each row, and leaves the rest. */
static struct move
take_columns(struct move *move, uint32_t width)
{
   struct move part = *move;

   part.box.width = width;
   move->from.x += width;
   move->to.x += width;
   move->box.width -= width;
   return part;
}

/* Moves what it can in that unit, and the edges in smaller ones. */
static void
run_columns(struct tvk_cmd *cmd, struct move move, uint32_t unit)
{
   uint32_t smaller = MIN2(unit / 2, 4), head = find_head(&move, unit);
   uint32_t body = (move.box.width - head) & -unit;

   if (body) {
      if (head)
         run_columns(cmd, take_columns(&move, head), smaller);
      move.unit = unit;
      run(cmd, take_columns(&move, body));
   }
   if (move.box.width)
      run_columns(cmd, move, smaller);
}

/* A square of 8 by 8 bytes in a W tile is 16 by 4 of them in a Y tile. */
static void
fill_stencil_as_y(struct move *move)
{
   struct meta_place *to = &move->to;
   VkExtent3D *box = &move->box;

   if ((to->x | to->y | to->slice_rows | box->width | box->height) % 8)
      return;
   to->tiling = META_TILES_Y;
   to->x *= 2;
   to->y /= 2;
   to->slice_rows /= 2;
   box->width *= 2;
   box->height /= 2;
}

void
meta_move_box(struct tvk_cmd *cmd, struct meta_place from, struct meta_place to,
              VkExtent3D box)
{
   struct move m = {.from = descend(from, 0), .to = descend(to, 0), .box = box};

   if (from.tiling == META_PATTERN && to.tiling == META_TILES_W)
      fill_stencil_as_y(&m);
   if (box.width && box.height && box.depth)
      run_columns(cmd, m, WIDE_BYTES);
}

/* The range is folded into rows that take a workgroup each. */
void
meta_move_range(struct tvk_cmd *cmd, struct meta_place from, uint64_t to,
                uint64_t size)
{
   struct meta_place target = meta_linear(to);
   uint32_t rows = size / RANGE_ROW_BYTES;

   from.pitch = target.pitch = RANGE_ROW_BYTES;
   meta_move_box(cmd, from, target, (VkExtent3D){RANGE_ROW_BYTES, rows, 1});
   meta_move_box(cmd, descend(from, rows), descend(target, rows),
                 (VkExtent3D){size % RANGE_ROW_BYTES, 1, 1});
}

static struct meta_place
sample_place(const struct isl_surface *surface, VkOffset3D at, unsigned sample,
             struct side *side)
{
   unsigned across = spread(surface, true);
   struct meta_place place =
      meta_image_place(surface, 0, (VkOffset3D){at.x & ~1, at.y & ~1, at.z});

   side->parity[0] = at.x & 1;
   side->parity[1] = at.y & 1;
   place.x += 2 * (sample & bit_mask(across)) * surface->format->bytes;
   place.y += 2 * (sample >> across);
   return place;
}

void
meta_move_samples(struct tvk_cmd *cmd, const struct isl_surface *from,
                  VkOffset3D from_at, const struct isl_surface *to,
                  VkOffset3D to_at, VkExtent3D pixels)
{
   struct move move = {
      .box = {pixels.width * to->format->bytes, pixels.height, pixels.depth},
      .unit = to->format->bytes,
      .interleaved = true,
      .constants.spread = {spread(to, true), spread(to, false)},
   };

   for (unsigned sample = 0; sample < 1u << to->log2_samples; sample++) {
      move.from = sample_place(from, from_at, sample, &move.constants.from);
      move.to = sample_place(to, to_at, sample, &move.constants.to);
      run(cmd, move);
   }
}
