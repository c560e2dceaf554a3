/* One level of a colour, depth or stencil image, as host memory. */
#pragma once

#include "intel/isl/isl.h"
#include "intel/sim/sim_private.h"

struct attachment {
   uint8_t *memory; /* NULL if there is no image. */
   const struct isl_format_info *format;
   struct isl_level level;
   uint32_t first_layer, layers;
   struct flush_watch *watch;
};

/* Where a sample is drawn. */
struct location {
   uint32_t x, y, layer;
   unsigned sample;
};

/* Returns false if some of it is not mapped. */
static inline bool
attachment_map(struct attachment *a, const struct sim *sim,
               const struct isl_surface *surface, unsigned level,
               uint32_t first_layer, uint32_t layers)
{
   *a = (struct attachment){
      NULL,        surface->format, isl_level(surface, level),
      first_layer, layers,          sim->watch};
   a->memory =
      sim_translate(sim, surface->address,
                    isl_level_end(surface, &a->level, first_layer + layers));
   return a->memory;
}

static inline void
attachment_note_write(const struct attachment *a, enum flush_cache cache,
                      const uint8_t *texel)
{
   flush_note_write(a->watch, cache, texel, a->format->bytes);
}

/* NULL outside the image. A layer that does not exist means the first. */
static inline uint8_t *
attachment_texel(const struct attachment *a, struct location at)
{
   if (!a->memory || at.x >= a->level.width || at.y >= a->level.height)
      return NULL;

   uint32_t layer = a->first_layer + (at.layer < a->layers ? at.layer : 0);
   return a->memory + isl_offset(&a->level, at.x, at.y, layer, at.sample);
}

/* Finds the texels of the quad from `at`, and returns a bit for each that the
 * image has. The others are left as they were.
 */
static inline unsigned
attachment_quad(const struct attachment *a, struct location at,
                uint8_t *texels[4])
{
   const struct isl_level *level = &a->level;
   unsigned inside = 0;

   /* In a Y tile, a quad is part of two rows of one column. */
   if (likely(a->memory && level->tiling == ISL_TILING_Y &&
              !level->log2_samples && level->bytes <= 8 &&
              at.x + 1 < level->width && at.y + 1 < level->height &&
              (level->x | level->y | level->array_pitch) % 2 == 0)) {
      uint8_t *first = attachment_texel(a, at);
      for (unsigned i = 0; i < 4; i++)
         texels[i] = first + i % 2 * level->bytes + i / 2 * 16;
      return 0xf;
   }

   for (unsigned i = 0; i < 4; i++) {
      uint8_t *texel = attachment_texel(
         a, (struct location){at.x + i % 2, at.y + i / 2, at.layer, at.sample});
      texels[i] = texel ? texel : texels[i];
      inside |= !!texel << i;
   }
   return inside;
}

static inline void
attachment_note_quad(const struct attachment *a, enum flush_cache cache,
                     uint8_t *const texels[4], unsigned written)
{
   size_t bytes = a->format->bytes;

   if (likely(written == 0xf && texels[1] == texels[0] + bytes &&
              texels[3] == texels[2] + bytes)) {
      flush_note_write(a->watch, cache, texels[0], 2 * bytes);
      flush_note_write(a->watch, cache, texels[2], 2 * bytes);
      return;
   }
   foreach_bit(i, written)
      attachment_note_write(a, cache, texels[i]);
}
