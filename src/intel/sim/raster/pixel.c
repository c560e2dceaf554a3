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
#define SCATTER_PERIOD 11

/* The first sample of four masks that are read as one. */
#define EACH_PIXEL 0x0001000100010001u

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
locate(const struct tile *tile, const struct sim_quad *quad)
{
   return (struct location){quad->x, quad->y, tile->primitive.layer, 0};
}

/* Spares the usual case a call, on hosts built without a bit count. */
static unsigned
count_samples(const uint16_t samples[4])
{
   uint64_t bits;

   memcpy(&bits, samples, sizeof(bits));
   return bits & ~EACH_PIXEL ? bit_count(bits) : bits * EACH_PIXEL >> 48;
}

static bool
has_tests(const struct pixel_stage *stage)
{
   return stage->tests.depth.memory || stage->tests.stencil.memory;
}

static quad_f
depths_at(const struct tile *tile, struct location at)
{
   const struct sim_gradients *g = &tile->gradients;
   uint8_t place = tile->stage->pattern.places[at.sample];
   quad_d x = (quad_d){0, 1, 0, 1} + (at.x + (place >> 4) / 16.0) - g->x;
   quad_d y = (quad_d){0, 0, 1, 1} + (at.y + (place & 0xf) / 16.0) - g->y;

   return __builtin_convertvector(SIM_GRADIENT_AT(&g->depth, x, y), quad_f);
}

/* Leaves in `samples` those that pass. `shaded` is NULL before the shader has
 * run, and otherwise has the quad from channel `first`.
 */
static void
test_samples(const struct tile *tile, struct location at, uint16_t samples[4],
             const struct sim_outputs *shaded, unsigned first)
{
   const struct pixel_stage *stage = tile->stage;
   const struct gen_depth_range *range = &tile->shape->depth_range;
   struct depth_quad quad = {at, .back_facing = tile->primitive.back_facing};
   bool update = shaded || stage->order == TEST_EARLY;

   if (shaded && stage->shaders->writes_stencil)
      quad.references = shaded->stencil + first;

   foreach_bit(s, samples[0] | samples[1] | samples[2] | samples[3]) {
      unsigned pixels = 0;
      for (unsigned i = 0; i < 4; i++)
         pixels |= sim_bit(samples[i], s) << i;

      quad.at.sample = s;
      if (shaded && stage->shaders->writes_depth)
         memcpy(&quad.depths, shaded->depth + first, sizeof(quad.depths));
      else
         quad.depths = depths_at(tile, quad.at);
      quad.depths =
         quad_select(quad.depths > range->low,
                     quad_clamp(quad.depths, range->low, range->high),
                     quad_of_float(range->low));

      foreach_bit(
         i, pixels & ~depth_stencil_test(&stage->tests, &quad, pixels, update))
         samples[i] &= ~(1u << s);
   }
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
test_shaded(struct tile *tile, struct sim_outputs *out, unsigned quad)
{
   const struct pixel_stage *stage = tile->stage;
   unsigned first = 4 * quad;
   uint16_t *samples = &out->coverage[first];

   for (unsigned i = 0; i < 4; i++) {
      if (!sim_bit(out->written, first + i)) {
         samples[i] = 0;
      } else if (stage->alpha_to_coverage) {
         samples[i] &= coverage_of_alpha(out->coverage_alpha[first + i],
                                         stage->pattern.count);
      }
   }
   if (stage->order == TEST_EARLY)
      return;
   if (has_tests(stage))
      test_samples(tile, locate(tile, &tile->quads[quad]), samples, out, first);
   tile->samples_passed += count_samples(samples);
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

   write.at = locate(tile, &tile->quads[quad]);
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

/* The narrowest that holds the quads, or the widest if they are scattered. */
static const struct sim_fragment_state *
choose_shader(const struct tile *tile)
{
   const struct sim_fragment_state *shader = tile->stage->shaders;

   if (unlikely(tile->sim->options.scatter_quads))
      return &shader[tile->stage->shader_count - 1];
   while (shader->simd < 4 * tile->quad_count)
      shader++;
   return shader;
}

/* Runs the waiting quads in one thread. */
static bool
shade_quads(struct tile *tile)
{
   const struct sim_fragment_state *shader = choose_shader(tile);
   struct sim_outputs outputs;
   unsigned count = tile->quad_count;

   tile->quad_count = 0;
   sim_shade(tile->sim, (struct sim_fragments){
                           shader, &tile->primitive, tile->quads, count,
                           &tile->gradients, .outputs = &outputs});

   for (unsigned quad = 0; quad < count; quad++)
      test_shaded(tile, &outputs, quad);
   foreach_bit(i, outputs.has_target) {
      for (unsigned quad = 0; quad < count; quad++) {
         if (!write_quad(tile, &outputs, &outputs.targets[i], quad))
            return false;
      }
   }
   return true;
}

/* Puts the newest quad first. Returns whether its thread should leave at once,
 * however full it is.
 */
static bool
scatter_quads(struct tile *tile)
{
   struct sim_quad newest = tile->quads[tile->quad_count - 1];

   tile->quads[tile->quad_count - 1] = tile->quads[0];
   tile->quads[0] = newest;
   return (newest.x + 3 * newest.y) % SCATTER_PERIOD == 0;
}

/* `samples` are those that this invocation of the quad is for. */
static bool
queue_quad(struct tile *tile, const struct sim_quad *quad, uint16_t samples)
{
   const struct pixel_stage *stage = tile->stage;

   for (unsigned i = 0; i < 4; i++)
      tile->invocations += !!(quad->coverage[i] & samples);
   tile->quads[tile->quad_count++] = *quad;
   if (unlikely(tile->sim->options.scatter_quads) && scatter_quads(tile))
      return shade_quads(tile);
   return 4 * tile->quad_count < stage->shaders[stage->shader_count - 1].simd ||
          shade_quads(tile);
}

static bool
draw_quad(struct tile *tile, struct sim_quad *quad)
{
   const struct pixel_stage *stage = tile->stage;
   uint16_t *passed = quad->coverage, any = 0;

   for (unsigned i = 0; i < 4; i++)
      quad->hidden[i] = passed[i] &= stage->sample_mask;
   if (stage->order != TEST_LATE && has_tests(stage))
      test_samples(tile, locate(tile, quad), passed, NULL, 0);
   if (stage->order == TEST_EARLY)
      tile->samples_passed += count_samples(passed);

   for (unsigned i = 0; i < 4; i++) {
      quad->hidden[i] &= ~passed[i];
      any |= passed[i];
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

/* A shape's quads may come in any order, as no two have a sample in common.
 * This has its own copy of what it calls, which so stays inline in draw_tile().
 */
static __attribute__((noinline, flatten)) bool
draw_shape_backwards(struct tile *tile, struct pixel_box box)
{
   box = box_intersect(box, tile->shape->outline.box);
   for (int32_t y = ALIGN_UP(box.high[1], 2); y > box.low[1]; y -= 2) {
      for (int32_t x = ALIGN_UP(box.high[0], 2); x > box.low[0]; x -= 2) {
         if (!draw_block(tile, (struct pixel_box){{x - 2, y - 2}, {x, y}}))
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
      if (!(unlikely(sim->options.reverse_items)
               ? draw_shape_backwards(&tile, box)
               : draw_shape(&tile, box)))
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
