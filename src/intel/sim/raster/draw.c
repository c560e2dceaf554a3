/* 3DPRIMITIVE. A draw goes through the pipeline in runs of primitives: their
 * vertices are shaded, then they are set up, then they are rasterised.
 */
#include "intel/sim/raster/pixel.h"
#include "intel/sim/raster/stream_output.h"

#define RUN_PRIMITIVES 1024
#define CACHE_ENTRIES 1024
#define FIRST_PATCH_TOPOLOGY 32

enum {
   RENDER_NEVER = 2,
   RENDER_ALWAYS,
};

struct draw {
   struct streamer *streamer;
   struct draw_parameters parameters;
   struct vertex_stage vertices;
   struct assembler assembler;
   unsigned primitive_vertices;
   struct stream_output stream;
   bool renders;
   struct setup setup;
   struct pixel_stage pixels;

   struct gen_vf vf;
   struct gen_index_buffer index_buffer;
   const uint8_t *indices;

   /* The run. Its primitives' indices count keys, and so entries. */
   VEC(struct assembled) primitives;
   VEC(struct vertex_key) keys;
   VEC(union slot) entries;
   uint16_t cache[CACHE_ENTRIES]; /* By index: where its key may be. */

   uint64_t vertices_fetched, vertices_shaded, primitives_assembled;
};

static struct draw_parameters
read_parameters(struct streamer *s, const uint32_t *dw, unsigned length)
{
   struct draw_parameters p = {.primitive =
                                  gen_unpack_primitive(streamer_ver(s), dw)};
   struct gen_primitive *primitive = &p.primitive;
   unsigned extended = primitive->extended ? EXTENDED_PARAMETERS : 0;

   if (length != GEN_PRIMITIVE_DWORDS + extended)
      streamer_fault(s, "it cannot be %u dwords long", length);
   refuse_if(s, primitive->end_offset, "a draw that ends at an offset");

   for (unsigned i = 0; i < extended; i++) {
      p.extended[i] = primitive->indirect
                         ? streamer_register(s, REG_DRAW_EXTENDED + 4 * i)
                         : dw[GEN_PRIMITIVE_DWORDS + i];
   }
   if (primitive->indirect) {
      primitive->vertices = streamer_register(s, REG_DRAW_VERTEX_COUNT);
      primitive->first_vertex = streamer_register(s, REG_DRAW_START_VERTEX);
      primitive->instances = streamer_register(s, REG_DRAW_INSTANCE_COUNT);
      primitive->first_instance = streamer_register(s, REG_DRAW_START_INSTANCE);
      primitive->base_vertex =
         (int32_t)streamer_register(s, REG_DRAW_BASE_VERTEX);
   }
   return p;
}

static void
init_assembly(struct draw *d)
{
   struct streamer *s = d->streamer;
   unsigned topology = LATEST(s, vf_topology, VF_TOPOLOGY).topology;
   struct gen_sf sf = LATEST(s, sf, SF);

   refuse_if(s,
             LATEST(s, hs, HS).enable || LATEST(s, te, TE).enable ||
                LATEST(s, ds, DS).enable || topology >= FIRST_PATCH_TOPOLOGY,
             "tessellation");
   refuse_if(s, LATEST(s, gs, GS).enable, "a geometry shader");

   d->primitive_vertices = topology_vertices(topology);
   if (!d->primitive_vertices)
      streamer_unmodelled(s, "primitive topology %u", topology);
   d->assembler = (struct assembler){
      .topology = topology,
      .provoking = topology == TOPOLOGY_TRIANGLE_FAN ? sf.fan_provoking
                   : d->primitive_vertices == 2      ? sf.line_provoking
                                                     : sf.triangle_provoking,
   };

   d->vf = LATEST(s, vf, VF);
   refuse_if(s, d->vf.sequential_restart, "restarting a draw without indices");
   d->index_buffer = LATEST(s, index_buffer, INDEX_BUFFER);
   if (!d->parameters.primitive.indexed || !d->index_buffer.size)
      return;
   if (d->index_buffer.log2_bytes > 2)
      streamer_fault(s, "the index format is unknown");
   d->indices = streamer_memory(s, d->index_buffer.address,
                                d->index_buffer.size, "the index buffer");
}

static void
init_rendering(struct draw *d)
{
   struct streamer *s = d->streamer;
   const struct gen_streamout *state = &d->stream.state;

   d->renders =
      state->force_rendering == RENDER_ALWAYS ||
      (state->force_rendering != RENDER_NEVER && !state->no_rendering &&
       !(state->enable && state->render_stream));
   if (!d->renders)
      return;

   pixel_stage_init(&d->pixels, s);
   setup_init(&d->setup, s, &d->vertices, d->pixels.tests.depth_bits);
   if (d->pixels.shader_count && LATEST(s, ps_extra, PS_EXTRA).attributes)
      setup_inputs(&d->setup);
}

static void
finish_run(struct draw *d)
{
   vec_reserve(streamer_arena(d->streamer), &d->entries,
               d->keys.count * d->vertices.slots);
   vertex_stage_run(&d->vertices, d->streamer, d->keys.data, d->keys.count,
                    d->entries.data);
   d->vertices_shaded += d->keys.count;

   if (d->stream.state.enable) {
      vec_foreach(&d->primitives, primitive)
         stream_output_write(&d->stream, primitive, d->entries.data);
   }
   if (d->renders) {
      vec_foreach(&d->primitives, primitive)
         setup_primitive(&d->setup, primitive, d->entries.data);
      if (d->pixels.clears_fast)
         pixel_stage_clear_fast(&d->pixels, d->streamer, &d->setup);
      else
         pixel_stage_run(&d->pixels, d->streamer, &d->setup);
   }
   d->setup.shapes.count = d->setup.planes.count = 0;
   d->primitives.count = d->keys.count = 0;
}

static uint32_t
find_vertex(struct draw *d, struct vertex_key key)
{
   uint16_t *cached = &d->cache[key.index % CACHE_ENTRIES];

   if (*cached >= d->keys.count || d->keys.data[*cached].index != key.index ||
       d->keys.data[*cached].instance != key.instance ||
       (d->vertices.vs.no_cache && d->parameters.primitive.indexed)) {
      *cached = d->keys.count;
      vec_push(streamer_arena(d->streamer), &d->keys, key);
   }
   return *cached;
}

static void
add_primitive(struct draw *d, struct assembled primitive)
{
   for (unsigned i = 0; i < d->primitive_vertices; i++) {
      primitive.indices[i] = find_vertex(
         d, (struct vertex_key){primitive.indices[i], primitive.instance});
   }
   vec_push(streamer_arena(d->streamer), &d->primitives, primitive);
   d->primitives_assembled++;
   if (d->primitives.count == RUN_PRIMITIVES)
      finish_run(d);
}

/* Past the end of the buffer, indices are 0. */
static uint32_t
read_index(const struct draw *d, uint32_t position)
{
   unsigned bytes = 1u << d->index_buffer.log2_bytes;
   uint64_t offset =
      ((uint64_t)d->parameters.primitive.first_vertex + position) * bytes;
   uint32_t index = 0;

   if (offset + bytes <= d->index_buffer.size) {
      streamer_check_flushes(d->streamer, READER_VERTEX_FETCH,
                             d->indices + offset, bytes, "an index");
      memcpy(&index, d->indices + offset, bytes);
   }
   return index;
}

static void
draw_instance(struct draw *d, uint32_t instance)
{
   const struct gen_primitive *parameters = &d->parameters.primitive;
   struct assembled primitive;
   uint32_t id = 0;

   d->assembler.seen = 0;
   for (uint32_t i = 0; i < parameters->vertices; i++) {
      uint32_t index = parameters->indexed ? read_index(d, i) : i;
      if (parameters->indexed && d->vf.restart &&
          index == d->vf.restart_index) {
         d->assembler.seen = 0;
         continue;
      }

      d->vertices_fetched++;
      if (assemble_vertex(&d->assembler, index, &primitive)) {
         primitive.instance = instance;
         primitive.id = id++;
         add_primitive(d, primitive);
      }
   }
}

static void
count_statistics(const struct draw *d)
{
   struct streamer *s = d->streamer;

   if (LATEST(s, vf_statistics, VF_STATISTICS).enable) {
      streamer_count(s, REG_IA_VERTICES, d->vertices_fetched);
      streamer_count(s, REG_IA_PRIMITIVES, d->primitives_assembled);
   }
   if (d->vertices.vs.statistics)
      streamer_count(s, REG_VS_INVOCATIONS, d->vertices_shaded);
   if (d->setup.clip.statistics)
      streamer_count(s, REG_CLIP_INVOCATIONS, d->primitives_assembled);
   if (d->setup.sf.statistics)
      streamer_count(s, REG_CLIP_PRIMITIVES, d->setup.primitives_kept);
   if (LATEST(s, wm, WM).statistics) {
      streamer_count(s, REG_PS_INVOCATIONS, d->pixels.invocations);
      streamer_count(s, REG_DEPTH_COUNT, d->pixels.samples_passed);
   }
}

void
raster_draw(struct streamer *s, const uint32_t *dw, unsigned length)
{
   struct draw_parameters parameters = read_parameters(s, dw, length);
   const struct gen_primitive *primitive = &parameters.primitive;

   if (!streamer_begin_draw(s, primitive->predicated) || !primitive->vertices ||
       !primitive->instances)
      return;

   struct draw *d = arena_zalloc(streamer_arena(s), struct draw, 1);
   d->streamer = s;
   d->parameters = parameters;
   init_assembly(d);
   vertex_stage_init(&d->vertices, s, &parameters);
   stream_output_begin(&d->stream, s, d->assembler.topology, d->vertices.slots);
   init_rendering(d);

   for (uint32_t instance = 0; instance < primitive->instances; instance++)
      draw_instance(d, instance);
   finish_run(d);
   stream_output_end(&d->stream);
   count_statistics(d);
}
