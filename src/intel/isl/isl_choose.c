/* Chooses the layout of a new surface. The hardware fixes where the levels go;
 * what is left to choose is the tiling, the alignment and the two pitches.
 */
#include "intel/isl/isl.h"

#define NO_MIP_TAIL 15
#define LINEAR_PITCH_ALIGNMENT 64
#define LINEAR_1D_ALIGNMENT 64

static void
choose_tiling(struct isl_surface *surface, enum isl_purpose purpose)
{
   const struct isl_format_info *format = surface->format;

   surface->mip_tail = NO_MIP_TAIL;
   if (purpose == ISL_FOR_DEPTH_STENCIL) {
      surface->tiling =
         format->bytes == 1 && surface->ver < 12 ? ISL_TILING_W : ISL_TILING_Y;
      isl_align_depth_stencil(surface);
      return;
   }

   surface->tiling = purpose == ISL_FOR_HOST || !is_power_of_two(format->bytes)
                        ? ISL_TILING_LINEAR
                        : ISL_TILING_Y;
   /* Gen12 corrupts 32-bit render targets whose levels are aligned to 4. */
   surface->align_width = format->block_width > 1 ? 4 : 8;
   surface->align_height = 4;
}

uint64_t
isl_choose_layout(struct isl_surface *surface, unsigned levels,
                  enum isl_purpose purpose)
{
   uint32_t across = 0, down = 0;

   choose_tiling(surface, purpose);
   for (unsigned i = 0; i < levels; i++) {
      struct isl_level level = isl_level(surface, i);
      across = MAX2(across, level.x + isl_elements_across(surface, i));
      down = MAX2(down, level.y + isl_elements_down(surface, i));
   }

   struct isl_level first = isl_level(surface, 0);
   bool linear = surface->tiling == ISL_TILING_LINEAR;
   uint32_t tile_rows = 1u << first.log2_tile_height;
   uint32_t row_bytes =
      ALIGN_UP(ALIGN_UP(across, surface->align_width) * first.bytes,
               linear ? LINEAR_PITCH_ALIGNMENT : 1u << first.log2_tile_width);

   surface->row_pitch = row_bytes << (surface->tiling == ISL_TILING_W);
   if (linear && surface->dim == ISL_DIM_1D) {
      surface->array_pitch = ALIGN_UP(across, LINEAR_1D_ALIGNMENT);
      return (uint64_t)surface->array_pitch * first.bytes * surface->depth;
   }

   /* The slices of a tiled volume must start on rows of tiles. */
   surface->array_pitch = ALIGN_UP(down, surface->align_height);
   if (surface->dim == ISL_DIM_3D)
      surface->array_pitch = ALIGN_UP(surface->array_pitch, tile_rows);

   uint64_t slices = (uint64_t)surface->depth
                     << (surface->interleaved ? 0 : surface->log2_samples);
   return ALIGN_UP(slices * surface->array_pitch, tile_rows) * row_bytes;
}

struct isl_surface
isl_isolate_level(const struct isl_surface *surface, unsigned index,
                  uint32_t layer, const struct isl_format_info *format)
{
   struct isl_level level = isl_level(surface, index);
   struct isl_surface part = *surface;
   uint64_t row = level.y + (uint64_t)layer * level.array_pitch;
   uint32_t across = level.x * level.bytes;
   uint32_t across_tile = across & bit_mask(level.log2_tile_width);

   part.address += (row >> level.log2_tile_height) * level.row_pitch +
                   ((uint64_t)(across - across_tile) << level.log2_tile_height);
   part.x_offset = across_tile / format->bytes;
   part.y_offset = row & bit_mask(level.log2_tile_height);
   part.format = format;
   part.width =
      isl_elements_across(surface, index) * level.bytes / format->bytes;
   part.height = isl_elements_down(surface, index);
   part.depth = level.depth - layer;
   return part;
}
