/* Walks shapes in quads, tests them, shades them and writes the results.
 *
 * The screen is cut into tiles, each a job that draws its part of every shape
 * in order. So a pixel sees its primitives in order, whatever runs beside it.
 * The quads of a thread come from one shape.
 */
#include "intel/sim/raster/pixel.h"

#include "intel/sim/stage.h"

#define TILE_SIZE 64
#define BLOCK_SIZE 8
#define MAX_QUADS 8

struct tile_jobs {
   struct pixel_stage *stage;
   const struct setup *setup;
   struct pixel_box tiles;
};

struct tile {
   struct sim *sim;
   struct error *error;
   const struct pixel_stage *stage;
   uint64_t invocations, samples_passed;

   const struct shape *shape;
   struct sim_primitive primitive;
   struct sim_gradients gradients;
   struct sim_quad quads[MAX_QUADS];
   unsigned quad_count;

   /* For each blend index, the target that was last written with it. */
   struct color_target targets[SIM_MAX_RENDER_TARGETS];
   uint16_t table_indices[SIM_MAX_RENDER_TARGETS];
};

static struct location
locate(const struct tile *tile, const struct sim_quad *quad, unsigned pixel)
{
   return (struct location){quad->x + pixel % 2, quad->y + pixel / 2,
                            tile->primitive.layer, 0};
}

/* Spares the usual case a call, on hosts built without a bit count. */
static unsigned
count_samples(uint16_t samples)
{
   return samples <= 1 ? samples : bit_count(samples);
}

static bool
has_tests(const struct pixel_stage *stage)
{
   return stage->tests.depth.memory || stage->tests.stencil.memory;
}

/* Returns the samples that pass. `shaded` is NULL before the shader has run. */
static uint16_t
test_samples(struct tile *tile, struct location at, uint16_t samples,
             const struct sim_outputs *shaded, unsigned channel, bool update)
{
   const struct pixel_stage *stage = tile->stage;
   const struct gen_depth_range *range = &tile->shape->depth_range;
   struct depth_sample sample = {.back_facing = tile->primitive.back_facing};

   if (shaded && stage->shaders->writes_stencil) {
      sample.has_reference = true;
      sample.reference = shaded->stencil[channel];
   }

   foreach_bit(s, samples) {
      uint8_t place = stage->pattern.places[s];
      float depth =
         shaded && stage->shaders->writes_depth
            ? shaded->depth[channel]
            : (float)sim_gradient_at(&tile->gradients, &tile->gradients.depth,
                                     at.x + (place >> 4) / 16.0,
                                     at.y + (place & 0xf) / 16.0);

      sample.depth = depth > range->low ? MIN2(depth, range->high) : range->low;
      at.sample = s;
      if (!depth_stencil_test(&stage->tests, at, sample, update))
         samples &= ~(1u << s);
   }
   return samples;
}

static uint16_t
coverage_of_alpha(float alpha, unsigned samples)
{
   return alpha > 0 ? bit_mask((unsigned)(MIN2(alpha, 1) * samples + 0.5f)) : 0;
}

static struct color_target *
find_target(struct tile *tile, unsigned table_index, unsigned blend_index)
{
   struct color_target *target = &tile->targets[blend_index];

   if (tile->table_indices[blend_index] != table_index) {
      if (!color_target_init(target, tile->sim, &tile->stage->blender,
                             table_index, blend_index, tile->error))
         return NULL;
      tile->table_indices[blend_index] = table_index;
   }
   return target;
}

/* Leaves in `coverage` the samples that are drawn. */
static void
test_shaded(struct tile *tile, struct sim_outputs *out)
{
   const struct pixel_stage *stage = tile->stage;

   if (stage->order == TEST_EARLY && !stage->alpha_to_coverage)
      return;

   foreach_bit(channel, out->written) {
      uint16_t *samples = &out->coverage[channel];

      if (stage->alpha_to_coverage) {
         *samples &= coverage_of_alpha(out->coverage_alpha[channel],
                                       stage->pattern.count);
      }
      if (stage->order == TEST_EARLY)
         continue;
      if (has_tests(stage)) {
         *samples = test_samples(
            tile, locate(tile, &tile->quads[channel / 4], channel % 4),
            *samples, out, channel, true);
      }
      tile->samples_passed += count_samples(*samples);
   }
}

static inline union isl_quad
quad_colors(const struct sim_colors *colors, unsigned first)
{
   union isl_quad quad;

   for (unsigned i = 0; i < 4; i++)
      memcpy(&quad.u[i], &colors->value[i][first], sizeof(quad.u[i]));
   return quad;
}

static void
fade_smooth_line(const struct tile *tile, const struct color_target *target,
                 struct color_write *write)
{
   sim_require(tile->sim, !isl_is_integer(target->image.format),
               "a smooth line cannot be drawn to an integer target");
   for (unsigned i = 0; i < 4; i++) {
      write->color.f[3][i] *= outline_smooth_coverage(
         &tile->shape->outline, (int32_t)(write->at.x + i % 2),
         (int32_t)(write->at.y + i / 2));
   }
}

static bool
write_quad(struct tile *tile, const struct sim_outputs *out,
           const struct sim_target *written, unsigned quad)
{
   struct color_write write; /* Too large to clear for each quad. */
   unsigned first = 4 * quad;
   uint16_t any = 0;

   for (unsigned i = 0; i < 4; i++) {
      any |= write.samples[i] =
         sim_bit(written->channels, first + i) ? out->coverage[first + i] : 0;
   }
   if (!any)
      return true;

   struct color_target *target =
      find_target(tile, written->table_index, written->blend_index);
   if (!target)
      return false;

   write.at = locate(tile, &tile->quads[quad], 0);
   write.color = quad_colors(&written->colors, first);
   if (target->blends) {
      write.second = out->has_second_color >> first & 0xf
                        ? quad_colors(&out->second_color, first)
                        : (union isl_quad){0};
   }
   if (unlikely(tile->shape->outline.is_smooth))
      fade_smooth_line(tile, target, &write);
   color_target_write(target, &tile->stage->blender, &write);
   return true;
}

/* Runs the waiting quads in the narrowest thread that holds them. */
static bool
shade_quads(struct tile *tile)
{
   const struct sim_fragment_state *shader = tile->stage->shaders;
   struct sim_outputs outputs;
   unsigned count = tile->quad_count;

   tile->quad_count = 0;
   while (shader->simd < 4 * count)
      shader++;
   sim_shade(tile->sim, (struct sim_fragments){
                           shader, &tile->primitive, tile->quads, count,
                           &tile->gradients, .outputs = &outputs});

   test_shaded(tile, &outputs);
   foreach_bit(i, outputs.has_target) {
      for (unsigned quad = 0; quad < count; quad++) {
         if (!write_quad(tile, &outputs, &outputs.targets[i], quad))
            return false;
      }
   }
   return true;
}

/* `samples` are those that this invocation of the quad is for. */
static bool
queue_quad(struct tile *tile, const struct sim_quad *quad, uint16_t samples)
{
   const struct pixel_stage *stage = tile->stage;

   for (unsigned i = 0; i < 4; i++)
      tile->invocations += !!(quad->coverage[i] & samples);
   tile->quads[tile->quad_count++] = *quad;
   return 4 * tile->quad_count < stage->shaders[stage->shader_count - 1].simd ||
          shade_quads(tile);
}

static bool
draw_quad(struct tile *tile, struct sim_quad *quad)
{
   const struct pixel_stage *stage = tile->stage;
   uint16_t any = 0;

   for (unsigned i = 0; i < 4; i++) {
      uint16_t covered = quad->coverage[i] & stage->sample_mask,
               passed = covered;

      if (stage->order != TEST_LATE && has_tests(stage)) {
         passed = test_samples(tile, locate(tile, quad, i), covered, NULL, 0,
                               stage->order == TEST_EARLY);
      }
      if (stage->order == TEST_EARLY)
         tile->samples_passed += count_samples(passed);
      quad->coverage[i] = passed;
      quad->hidden[i] = covered & ~passed;
      any |= passed;
   }

   if (!any || !stage->shader_count)
      return true;
   if (!stage->shaders->per_sample)
      return queue_quad(tile, quad, any);

   foreach_bit(sample, any) {
      quad->sample = sample;
      if (!queue_quad(tile, quad, 1u << sample))
         return false;
   }
   return true;
}

/* Most blocks of a large shape are wholly outside it or wholly inside. */
static bool
draw_block(struct tile *tile, struct pixel_box box)
{
   const struct outline *outline = &tile->shape->outline;
   const struct sample_pattern *pattern = &tile->stage->pattern;
   uint16_t all = bit_mask(pattern->count);

   if (!outline_touches(outline, box))
      return true;

   bool filled = outline_fills(outline, box);
   for (int32_t y = box.low[1]; y < box.high[1]; y += 2) {
      for (int32_t x = box.low[0]; x < box.high[0]; x += 2) {
         struct sim_quad quad = {x, y, .coverage = {all, all, all, all}};
         if ((filled ||
              outline_cover_quad(outline, pattern, x, y, quad.coverage)) &&
             !draw_quad(tile, &quad))
            return false;
      }
   }
   return true;
}

static bool
draw_shape(struct tile *tile, struct pixel_box box)
{
   box = box_intersect(box, tile->shape->outline.box);
   for (int32_t y = box.low[1] & ~1; y < box.high[1]; y += BLOCK_SIZE) {
      for (int32_t x = box.low[0] & ~1; x < box.high[0]; x += BLOCK_SIZE) {
         struct pixel_box block = {
            {x, y},
            {MIN2(x + BLOCK_SIZE, ALIGN_UP(box.high[0], 2)),
             MIN2(y + BLOCK_SIZE, ALIGN_UP(box.high[1], 2))},
         };
         if (!draw_block(tile, block))
            return false;
      }
   }
   return !tile->quad_count || shade_quads(tile);
}

static bool
draw_tile(struct sim *sim, uint64_t index, void *data, struct error *error)
{
   const struct tile_jobs *jobs = data;
   int32_t across = jobs->tiles.high[0] - jobs->tiles.low[0];
   int32_t x = (jobs->tiles.low[0] + (int32_t)index % across) * TILE_SIZE;
   int32_t y = (jobs->tiles.low[1] + (int32_t)index / across) * TILE_SIZE;
   struct pixel_box box = {{x, y}, {x + TILE_SIZE, y + TILE_SIZE}};
   struct tile tile = {.sim = sim, .error = error, .stage = jobs->stage};

   memset(tile.table_indices, 0xff, sizeof(tile.table_indices));
   vec_foreach(&jobs->setup->shapes, shape) {
      if (!outline_touches(&shape->outline, box))
         continue;

      tile.shape = shape;
      tile.primitive = shape->primitive;
      if (shape->primitive.plane_count)
         tile.primitive.planes = jobs->setup->planes.data + shape->first_plane;
      tile.gradients = sim_find_gradients(&tile.primitive);
      if (!draw_shape(&tile, box))
         return false;
   }

   jobs->stage->invocations += tile.invocations;
   jobs->stage->samples_passed += tile.samples_passed;
   return true;
}

void
pixel_stage_run(struct pixel_stage *stage, struct streamer *s,
                const struct setup *setup)
{
   struct tile_jobs jobs = {stage, setup, {{INT32_MAX, INT32_MAX}, {0, 0}}};
   struct pixel_box *tiles = &jobs.tiles;

   vec_foreach(&setup->shapes, shape) {
      const struct pixel_box *box = &shape->outline.box;
      for (unsigned i = 0; i < 2; i++) {
         tiles->low[i] = MIN2(tiles->low[i], box->low[i] / TILE_SIZE);
         tiles->high[i] =
            MAX2(tiles->high[i], DIV_ROUND_UP(box->high[i], TILE_SIZE));
      }
   }
   if (!box_is_empty(*tiles)) {
      raster_run_jobs(
         s, (tiles->high[0] - tiles->low[0]) * (tiles->high[1] - tiles->low[1]),
         draw_tile, &jobs);
   }
}
