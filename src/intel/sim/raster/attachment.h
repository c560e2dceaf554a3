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
