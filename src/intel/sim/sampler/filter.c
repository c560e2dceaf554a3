/* Texture filtering, as Vulkan defines it and in full float precision. */
#include "intel/sim/sampler/filter.h"

#include <math.h>

#include "intel/sim/sampler/cube.h"

/* The two texels that an axis lies between, and the weight of the second. An
 * index outside the level is on the border, or on another face of a cube.
 */
struct neighbours {
   int32_t index[2];
   float weight;
};

static inline union isl_color
read_texel(const struct texture *texture, const struct isl_level *level,
           uint32_t x, uint32_t y, uint32_t layer, unsigned sample)
{
   const struct isl_format_info *format = texture->surface->isl.format;
   const uint8_t *bytes = message_memory(
      texture->message, READER_SAMPLER,
      surface_address(texture->surface, level, x, y, layer, sample),
      format->bytes);

   if (likely(format->block_width <= 1))
      return isl_unpack(format, bytes);
   return isl_unpack_block(format, bytes, x % format->block_width,
                           y % format->block_height);
}

/* With a stride of one byte, the end of the buffer can cut a texel. */
static union isl_color
fetch_from_buffer(const struct texture *texture, uint32_t index)
{
   const struct surface *surface = texture->surface;
   uint8_t bytes[2 * sizeof(union isl_color)] = {0};

   if (index >= surface->elements)
      return surface_outside(surface, surface->isl.format);

   size_t size = MIN2(surface->isl.format->bytes,
                      (surface->elements - index) * surface->stride);
   memcpy(bytes,
          message_memory(texture->message, READER_SAMPLER,
                         surface->isl.address + index * surface->stride, size),
          size);
   return isl_unpack(surface->isl.format, bytes);
}

union isl_color
filter_fetch(struct texture *texture, uint32_t index,
             const uint32_t coordinates[3], uint32_t sample)
{
   const struct surface *surface = texture->surface;
   uint32_t at[3];

   if (surface->kind == SURFACE_BUFFER)
      return fetch_from_buffer(texture, coordinates[0]);
   if (index >= surface->levels || index < (uint32_t)surface->min_lod ||
       sample >> surface->isl.log2_samples)
      return surface_outside(surface, surface->isl.format);

   const struct isl_level *level = open_surface_level(texture->open, index);
   if (!surface_position(surface, level, coordinates, at))
      return surface_outside(surface, surface->isl.format);
   return read_texel(texture, level, at[0], at[1], at[2], sample);
}

static int32_t
modulo(int32_t index, int32_t size)
{
   index %= size;
   return index < 0 ? index + size : index;
}

int32_t
filter_wrap(int32_t index, int32_t size, enum sampler_wrap mode)
{
   if (likely((uint32_t)index < (uint32_t)size))
      return index;

   switch (mode) {
   case WRAP_REPEAT: return modulo(index, size);
   case WRAP_MIRROR:
      index = modulo(index, 2 * size);
      return MIN2(index, 2 * size - 1 - index);
   case WRAP_CLAMP: return index < 0 ? 0 : size - 1;
   case WRAP_MIRROR_ONCE: return MIN2(MAX2(index, -1 - index), size - 1);
   default: return index < 0 ? -1 : size;
   }
}

static inline struct neighbours
find_neighbours(const struct texture *texture, const struct lookup *lookup,
                unsigned axis, uint32_t size, bool linear)
{
   const struct sampler *sampler = &texture->sampler;
   enum sampler_wrap mode = filter_wrap_mode(texture, axis, linear);
   float place =
      lookup->place[axis] * (sampler->unnormalized ? 1 : (float)size);

   if (mode == WRAP_HALF_BORDER)
      place = filter_clamp(place, 0, (float)size);

   place = filter_clamp(place - (linear ? 0.5f : 0), -COORDINATE_LIMIT,
                        COORDINATE_LIMIT);
   int32_t first = (int32_t)place - ((float)(int32_t)place > place);
   float weight = linear ? place - (float)first : 0;

   first += lookup->offsets[axis];
   return (struct neighbours){{filter_wrap(first, size, mode),
                               linear ? filter_wrap(first + 1, size, mode) : 0},
                              weight};
}

static bool
passes(enum sim_compare compare, float reference, float depth)
{
   if (isunordered(reference, depth))
      return compare == SIM_COMPARE_NOT_EQUAL || compare == SIM_COMPARE_ALWAYS;

   /* Each operation is the union of the outcomes that its bits stand for. */
   return compare & (reference < depth    ? SIM_COMPARE_LESS
                     : reference == depth ? SIM_COMPARE_EQUAL
                                          : SIM_COMPARE_GREATER);
}

/* The border has only the channels that the format has. */
static union isl_color
border_texel(const struct texture *texture)
{
   union isl_color border = sampler_border(texture->message, &texture->sampler);
   union isl_color texel =
      surface_outside(texture->surface, texture->surface->isl.format);

   for (unsigned i = 0; i < 4; i++) {
      if (texture->surface->isl.format->channels[i].type)
         texel.u[i] = border.u[i];
   }
   return texel;
}

static inline union isl_color
compared(const struct texture *texture, const struct lookup *lookup,
         union isl_color texel)
{
   if (likely(!texture->compares))
      return texel;

   float pass = passes(texture->sampler.compare, lookup->reference, texel.f[0]);
   return (union isl_color){.f = {pass, pass, pass, pass}};
}

static union isl_color
cube_texel(const struct texture *texture, const struct lookup *lookup,
           const struct isl_level *level, int32_t x, int32_t y)
{
   uint32_t face = lookup->face;

   if ((uint32_t)x >= level->width || (uint32_t)y >= level->width)
      cube_cross_edge(level->width, &x, &y, &face);
   return compared(texture, lookup,
                   read_texel(texture, level, x, y, lookup->layer + face, 0));
}

/* The texel that a cube's corner lacks is the mean of the three that it has. */
static union isl_color
texel_outside(const struct texture *texture, const struct lookup *lookup,
              const struct isl_level *level, int32_t x, int32_t y)
{
   if (!texture->surface->cube || !texture->sampler.seamless)
      return compared(texture, lookup, border_texel(texture));

   int32_t inner_x = filter_wrap(x, level->width, WRAP_CLAMP);
   int32_t inner_y = filter_wrap(y, level->width, WRAP_CLAMP);
   if (x == inner_x || y == inner_y)
      return cube_texel(texture, lookup, level, x, y);

   union isl_color a = cube_texel(texture, lookup, level, inner_x, inner_y);
   union isl_color b = cube_texel(texture, lookup, level, x, inner_y);
   union isl_color c = cube_texel(texture, lookup, level, inner_x, y);
   if (isl_is_integer(texture->surface->isl.format) ||
       texture->sampler.reduction != REDUCE_AVERAGE)
      return a;
   for (unsigned i = 0; i < 4; i++)
      a.f[i] += ((b.f[i] - a.f[i]) + (c.f[i] - a.f[i])) / 3;
   return a;
}

/* Bit n of `corner` picks the neighbour on axis n. */
static inline union isl_color
fetch_corner(const struct texture *texture, const struct lookup *lookup,
             const struct isl_level *level, const struct neighbours axes[3],
             unsigned corner)
{
   uint32_t x = axes[0].index[corner & 1], y = axes[1].index[corner >> 1 & 1];
   uint32_t z = axes[2].index[corner >> 2];

   if (unlikely(x >= level->width || y >= level->height || z >= level->depth))
      return texel_outside(texture, lookup, level, x, y);
   return compared(texture, lookup, read_texel(texture, level, x, y, z, 0));
}

static inline void
find_axes(const struct texture *texture, const struct lookup *lookup,
          const struct isl_level *level, bool linear, struct neighbours axes[3])
{
   axes[0] = find_neighbours(texture, lookup, 0, level->width, linear);
   axes[1] = texture->dimensions > 1
                ? find_neighbours(texture, lookup, 1, level->height, linear)
                : (struct neighbours){{0}, 0};
   axes[2] = texture->dimensions > 2
                ? find_neighbours(texture, lookup, 2, level->depth, linear)
                : (struct neighbours){{lookup->layer + lookup->face}, 0};
}

static inline union isl_color
blend(const struct texture *texture, union isl_color a, union isl_color b,
      float weight)
{
   enum sampler_reduction reduction = texture->sampler.reduction;

   if (unlikely(isl_is_integer(texture->surface->isl.format)))
      eu_fault(texture->message->thread,
               "an integer format cannot be filtered");

   if (likely(reduction == REDUCE_AVERAGE)) {
      for (unsigned i = 0; i < 4; i++)
         a.f[i] =
            a.f[i] == b.f[i] ? a.f[i] : a.f[i] * (1 - weight) + b.f[i] * weight;
      return a;
   }
   for (unsigned i = 0; i < 4; i++) {
      a.f[i] = reduction == REDUCE_MINIMUM ? fminf(a.f[i], b.f[i])
                                           : fmaxf(a.f[i], b.f[i]);
   }
   return a;
}

/* Blends along the first `count` axes. A texel without weight is not read, so
 * that it cannot spread an infinity or take part in a reduction.
 */
static union isl_color
blend_axes(const struct texture *texture, const struct lookup *lookup,
           const struct isl_level *level, const struct neighbours axes[3],
           unsigned count, unsigned corner)
{
   while (count && axes[count - 1].weight == 0)
      count--;
   if (!count--)
      return fetch_corner(texture, lookup, level, axes, corner);

   return blend(
      texture, blend_axes(texture, lookup, level, axes, count, corner),
      blend_axes(texture, lookup, level, axes, count, corner | 1u << count),
      axes[count].weight);
}

static union isl_color
sample_level(struct texture *texture, const struct lookup *lookup,
             unsigned index, bool linear)
{
   const struct isl_level *level = open_surface_level(texture->open, index);
   struct neighbours axes[3];

   find_axes(texture, lookup, level, linear, axes);
   return blend_axes(texture, lookup, level, axes, linear ? 3 : 0, 0);
}

struct footprint
filter_footprint(struct texture *texture, const float dx[3], const float dy[3])
{
   const struct isl_level *level = open_surface_level(texture->open, 0);
   const uint32_t sizes[] = {level->width, level->height, level->depth};
   struct footprint footprint = {.taps = 1};
   double across = 0, down = 0; /* Squared lengths, in texels. */

   for (unsigned a = 0; a < MIN2(texture->dimensions, 3); a++) {
      double size = texture->sampler.unnormalized ? 1 : sizes[a];
      across += dx[a] * size * dx[a] * size;
      down += dy[a] * size * dy[a] * size;
   }

   double longer = MAX2(across, down), shorter = MIN2(across, down);
   if (texture->sampler.min_filter == FILTER_ANISOTROPIC && longer > 1) {
      float ratio = filter_clamp((float)sqrt(longer / MAX2(shorter, 1)), 1,
                                 texture->sampler.max_anisotropy);
      footprint.taps = (unsigned)ceilf(ratio);
      memcpy(footprint.line, across > down ? dx : dy, sizeof(footprint.line));
      longer /= ratio * ratio;
   }
   footprint.lod = (float)(0.5 * log2(longer));
   return footprint;
}

static float
sampler_lod(const struct texture *texture, float lod)
{
   return filter_clamp(lod, texture->sampler.min_lod, texture->sampler.max_lod);
}

static float
clamp_lod(const struct texture *texture, float lod)
{
   float last = (float)(texture->surface->levels - 1);

   return filter_clamp(sampler_lod(texture, lod),
                       MIN2(texture->surface->min_lod, last), last);
}

float
filter_mip(const struct texture *texture, float lod)
{
   const struct sampler *sampler = &texture->sampler;
   float level = clamp_lod(texture, sampler->mip_filter == MIP_NONE ? 0 : lod);

   return sampler->mip_filter == MIP_NEAREST
             ? floorf(level) + (level - floorf(level) > 0.5f)
             : level;
}

bool
filter_needs_footprint(const struct texture *texture)
{
   const struct sampler *sampler = &texture->sampler;

   return sampler->min_filter != sampler->mag_filter ||
          sampler->min_filter == FILTER_ANISOTROPIC ||
          (sampler->mip_filter != MIP_NONE &&
           clamp_lod(texture, -INFINITY) != clamp_lod(texture, INFINITY));
}

struct mip_choice
filter_choose(const struct texture *texture, float lod)
{
   const struct sampler *sampler = &texture->sampler;
   bool minified =
      (sampler->clamp_lod_first ? sampler_lod(texture, lod) : lod) > 0;
   float level = filter_mip(texture, lod);
   unsigned index = (unsigned)level;

   return (struct mip_choice){
      (minified ? sampler->min_filter : sampler->mag_filter) != FILTER_NEAREST,
      index, sampler->mip_filter == MIP_LINEAR ? level - (float)index : 0};
}

static union isl_color
sample_point(struct texture *texture, const struct lookup *lookup, float lod)
{
   struct mip_choice mip = filter_choose(texture, lod);
   union isl_color color = sample_level(texture, lookup, mip.level, mip.linear);

   if (mip.next_share == 0)
      return color;
   return blend(texture, color,
                sample_level(texture, lookup, mip.level + 1, mip.linear),
                mip.next_share);
}

union isl_color
filter_sample(struct texture *texture, const struct lookup *lookup,
              const struct footprint *footprint)
{
   if (likely(footprint->taps <= 1))
      return sample_point(texture, lookup, footprint->lod);

   union isl_color mean = {{0}};
   for (unsigned i = 0; i < footprint->taps; i++) {
      float distance = filter_tap_distance(footprint, i);
      struct lookup tap = *lookup;

      for (unsigned a = 0; a < 3; a++)
         tap.place[a] += distance * footprint->line[a];
      union isl_color color = sample_point(texture, &tap, footprint->lod);
      mean = i ? blend(texture, mean, color, 1 / (float)(i + 1)) : color;
   }
   return mean;
}

union isl_color
filter_gather(struct texture *texture, const struct lookup *lookup,
              unsigned channel)
{
   static const unsigned corners[] = {2, 3, 1, 0};
   const struct isl_level *level = open_surface_level(texture->open, 0);
   struct neighbours axes[3];
   union isl_color gathered = {{0}};

   if (texture->surface->min_lod >= 1)
      return gathered;

   find_axes(texture, lookup, level, true, axes);
   for (unsigned i = 0; i < 4; i++) {
      gathered.u[i] =
         fetch_corner(texture, lookup, level, axes, corners[i]).u[channel];
   }
   return gathered;
}
