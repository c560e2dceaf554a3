/* The usual filtering, for four channels at once. filter.c defines the results;
 * this gives the same bits, or declines.
 */
#include "intel/sim/sampler/filter.h"

struct quad_axis {
   quad_i index[2];
   quad_f weight; /* Of the second. */
};

/* Offsets grow with each coordinate, except in a mip tail. */
static bool
has_plain_texels(const struct texture *texture)
{
   const struct isl_surface *isl = &texture->surface->isl;

   return isl->tiling != ISL_TILING_YF && isl->tiling != ISL_TILING_YS &&
          isl->format->block_width <= 1 && !isl->log2_samples &&
          open_surface_memory(texture->open, texture->message->thread->sim);
}

bool
filter_takes_quads(const struct texture *texture)
{
   const struct sampler *sampler = &texture->sampler;

   return texture->dimensions == 2 && !texture->compares &&
          !isl_is_integer(texture->surface->isl.format) &&
          sampler->reduction == REDUCE_AVERAGE &&
          sampler->wrap[0] != WRAP_HALF_BORDER &&
          sampler->wrap[1] != WRAP_HALF_BORDER && has_plain_texels(texture);
}

static inline bool
wrap_indices(quad_i *indices, uint32_t size, enum sampler_wrap mode)
{
   if (mode == WRAP_REPEAT && !(size & (size - 1)))
      *indices &= (int32_t)size - 1;
   if (likely(!quad_any((quad_u)*indices >= size)))
      return true;

   for (unsigned i = 0; i < 4; i++)
      (*indices)[i] = filter_wrap((*indices)[i], (int32_t)size, mode);
   return !quad_any((quad_u)*indices >= size);
}

static inline bool
find_axis(const struct texture *texture, const struct quad_lookup *lookup,
          unsigned a, uint32_t size, bool linear, struct quad_axis *axis)
{
   enum sampler_wrap mode = filter_wrap_mode(texture, a, linear);
   float scale = texture->sampler.unnormalized ? 1 : (float)size;
   quad_f place = quad_clamp(lookup->place[a] * scale - (linear ? 0.5f : 0),
                             -COORDINATE_LIMIT, COORDINATE_LIMIT);
   quad_i first = __builtin_convertvector(place, quad_i);

   first += __builtin_convertvector(first, quad_f) > place;
   axis->weight = place - __builtin_convertvector(first, quad_f);
   axis->index[0] = first + lookup->offsets[a];
   axis->index[1] = axis->index[0] + 1;
   return wrap_indices(&axis->index[0], size, mode) &&
          (!linear || wrap_indices(&axis->index[1], size, mode));
}

static inline void
read_texels(const struct texture *texture, const struct isl_level *level,
            quad_i x, quad_i y, quad_u layer, union isl_quad *colors)
{
   const uint8_t *texels[4];

   for (unsigned i = 0; i < 4; i++) {
      texels[i] =
         texture->open->memory + isl_offset(level, x[i], y[i], layer[i], 0);
   }
   isl_unpack_quad(texture->surface->isl.format, texels, colors);
}

static inline void
blend(union isl_quad *a, const union isl_quad *b, quad_f weight)
{
   for (unsigned c = 0; c < 4; c++) {
      a->f[c] = quad_select((weight == 0) | (a->f[c] == b->f[c]), a->f[c],
                            a->f[c] * (1 - weight) + b->f[c] * weight);
   }
}

static bool
sample_level(const struct texture *texture, const struct quad_lookup *lookup,
             unsigned index, bool linear, union isl_quad *colors)
{
   const struct isl_level *level = open_surface_level(texture->open, index);
   quad_u layer = lookup->layer + texture->surface->first_layer;
   union isl_quad right, below;
   struct quad_axis x, y;

   if (quad_any(lookup->layer >= level->depth) ||
       !find_axis(texture, lookup, 0, level->width, linear, &x) ||
       !find_axis(texture, lookup, 1, level->height, linear, &y))
      return false;

   read_texels(texture, level, x.index[0], y.index[0], layer, colors);
   if (!linear)
      return true;

   read_texels(texture, level, x.index[1], y.index[0], layer, &right);
   blend(colors, &right, x.weight);
   read_texels(texture, level, x.index[0], y.index[1], layer, &below);
   read_texels(texture, level, x.index[1], y.index[1], layer, &right);
   blend(&below, &right, x.weight);
   blend(colors, &below, y.weight);
   return true;
}

static bool
sample_point(const struct texture *texture, const struct quad_lookup *lookup,
             struct mip_choice mip, union isl_quad *colors)
{
   union isl_quad next;

   if (!sample_level(texture, lookup, mip.level, mip.linear, colors))
      return false;
   if (mip.next_share == 0)
      return true;
   if (!sample_level(texture, lookup, mip.level + 1, mip.linear, &next))
      return false;
   blend(colors, &next, quad_of_float(mip.next_share));
   return true;
}

bool
filter_sample_quad(const struct texture *texture,
                   const struct quad_lookup *lookup,
                   const struct footprint *footprint, union isl_quad *colors)
{
   struct mip_choice mip = filter_choose(texture, footprint->lod);

   if (likely(footprint->taps <= 1))
      return sample_point(texture, lookup, mip, colors);

   for (unsigned i = 0; i < footprint->taps; i++) {
      struct quad_lookup tap = *lookup;
      union isl_quad next;

      for (unsigned a = 0; a < 2; a++)
         tap.place[a] += filter_tap_distance(footprint, i) * footprint->line[a];
      if (!sample_point(texture, &tap, mip, i ? &next : colors))
         return false;
      if (i)
         blend(colors, &next, quad_of_float(1 / (float)(i + 1)));
   }
   return true;
}

static bool
fetch_from_buffer(const struct texture *texture, quad_u x,
                  union isl_quad *colors)
{
   const struct surface *surface = texture->surface;
   const uint8_t *texels[4];

   for (unsigned i = 0; i < 4; i++) {
      if (x[i] >= surface->elements)
         return false;
      texels[i] = texture->open->memory + x[i] * surface->stride;
   }
   isl_unpack_quad(surface->isl.format, texels, colors);
   return true;
}

bool
filter_fetch_quad(const struct texture *texture, uint32_t index, quad_u x,
                  quad_u y, union isl_quad *colors)
{
   const struct surface *surface = texture->surface;

   if (surface->kind == SURFACE_BUFFER) {
      return surface->stride >= surface->isl.format->bytes &&
             has_plain_texels(texture) && fetch_from_buffer(texture, x, colors);
   }
   if (surface_coordinates(surface) != 2 || texture->dimensions != 2 ||
       index >= surface->levels || index < (uint32_t)surface->min_lod ||
       !has_plain_texels(texture))
      return false;

   const struct isl_level *level = open_surface_level(texture->open, index);
   if (quad_any((x >= level->width) | (y >= level->height)))
      return false;
   read_texels(texture, level, (quad_i)x, (quad_i)y,
               quad_of(surface->first_layer), colors);
   return true;
}
