/* 3DPRIMITIVE. A draw goes through the pipeline in runs of primitives or
 * patches. Each stage finishes a run, and hands what it made to the next.
 */
#include "intel/sim/raster/domain.h"
#include "intel/sim/raster/fetch.h"
#include "intel/sim/raster/geometry.h"
#include "intel/sim/raster/pixel.h"
#include "intel/sim/raster/stream_output.h"

#define RUN_PRIMITIVES 1024
#define RUN_PATCHES 256
#define CACHE_ENTRIES 1024

enum {
   RENDER_NEVER = 2,
   RENDER_ALWAYS,
};

struct draw {
   struct streamer *streamer;
   struct draw_parameters parameters;
   struct vertex_stage vertices;
   struct assembler assembler;
   unsigned primitive_vertices; /* Or control points. */
   bool tessellates;
   struct hull_stage hull;
   struct domain_stage domain;
   struct geometry_stage geometry;
   struct stage_output output; /* Of the last of these stages. */
   struct stream_output stream;
   bool renders;
   struct setup setup;
   struct pixel_stage pixels;

   struct gen_vf vf;
   struct gen_index_buffer index_buffer;
   const uint8_t *indices;

   /* The run. Its primitives' indices count keys, and so entries. */
   VEC(struct assembled) primitives;
   VEC(struct patch) patches; /* Each has keys of its own. */
   VEC(struct vertex_key) keys;
   VEC(union slot) entries;
   uint16_t cache[CACHE_ENTRIES]; /* By index: where its key may be. */

   uint64_t vertices_fetched, vertices_shaded, primitives_assembled;
   uint64_t primitives_rendered;
   uint32_t next_id; /* Of a primitive or patch in this instance. */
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
   struct gen_gs gs = LATEST(s, gs, GS);

   d->tessellates = LATEST(s, hs, HS).enable;
   if (LATEST(s, te, TE).enable != d->tessellates ||
       LATEST(s, ds, DS).enable != d->tessellates)
      streamer_fault(s, "only some of the three tessellation stages are on");

   if (d->tessellates) {
      if (topology < TOPOLOGY_PATCHES)
         streamer_fault(s, "tessellation needs a topology of patches");
      d->primitive_vertices = topology - TOPOLOGY_PATCHES + 1;
   } else {
      refuse_if(s, topology >= TOPOLOGY_PATCHES,
                "a patch without tessellation");
      if (!topology_vertices(topology))
         streamer_unmodelled(s, "primitive topology %u", topology);
      d->assembler = urb_assembler(s, topology);
      d->assembler.keeps_adjacency = gs.enable && !gs.discard_adjacency;
      d->primitive_vertices = assembler_vertices(&d->assembler);
   }
}

static void
init_indices(struct draw *d)
{
   struct streamer *s = d->streamer;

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
init_stages(struct draw *d)
{
   struct streamer *s = d->streamer;
   unsigned vertices = d->primitive_vertices;

   vertex_stage_init(&d->vertices, s, &d->parameters);
   d->output = (struct stage_output){d->assembler.topology, d->vertices.slots,
                                     d->vertices.vs.clip_distances,
                                     d->vertices.vs.cull_distances};
   if (d->tessellates) {
      hull_stage_init(&d->hull, s, vertices, d->vertices.slots);
      domain_stage_init(&d->domain, s, &d->hull);
      d->output = d->domain.output;
      vertices = topology_vertices(d->output.topology);
   }
   if (LATEST(s, gs, GS).enable) {
      geometry_stage_init(&d->geometry, s, &d->output, vertices);
      d->output = d->geometry.output;
   }
}

static void
init_rendering(struct draw *d)
{
   struct streamer *s = d->streamer;
   const struct gen_streamout *state = &d->stream.state;

   d->renders =
      state->force_rendering == RENDER_ALWAYS ||
      (state->force_rendering != RENDER_NEVER && !state->no_rendering);
   if (!d->renders)
      return;

   pixel_stage_init(&d->pixels, s);
   setup_init(&d->setup, s, &d->output, d->pixels.tests.depth_bits);
   if (d->pixels.shader_count && LATEST(s, ps_extra, PS_EXTRA).attributes)
      setup_inputs(&d->setup);
}

/* Without stream output, the primitives of every stream are drawn. */
static void
render(struct draw *d, const struct primitive_run *run)
{
   const struct gen_streamout *streams = &d->stream.state;

   for (uint32_t i = 0; i < run->count; i++) {
      if (streams->enable &&
          run->primitives[i].stream != streams->render_stream)
         continue;
      setup_primitive(&d->setup, &run->primitives[i], run->entries);
      d->primitives_rendered++;
   }

   if (d->pixels.clears_fast)
      pixel_stage_clear_fast(&d->pixels, d->streamer, &d->setup);
   else
      pixel_stage_run(&d->pixels, d->streamer, &d->setup);
   d->setup.shapes.count = d->setup.planes.count = 0;
}

static void
take_output(void *data, const struct primitive_run *run)
{
   struct draw *d = data;

   for (uint32_t i = 0; d->stream.state.enable && i < run->count; i++)
      stream_output_write(&d->stream, &run->primitives[i], run->entries);
   if (d->renders)
      render(d, run);
}

static void
take_primitives(void *data, const struct primitive_run *run)
{
   struct draw *d = data;

   if (d->geometry.gs.enable)
      geometry_stage_run(&d->geometry, d->streamer, run,
                         (struct next_stage){take_output, d});
   else
      take_output(d, run);
}

static void
finish_run(struct draw *d)
{
   struct streamer *s = d->streamer;

   vec_reserve(streamer_arena(s), &d->entries,
               d->keys.count * d->vertices.slots);
   vertex_stage_run(&d->vertices, s, d->keys.data, d->keys.count,
                    d->entries.data);
   d->vertices_shaded += d->keys.count;

   if (d->tessellates) {
      struct patch_run run = {d->patches.data, d->patches.count,
                              d->entries.data};
      hull_stage_run(&d->hull, s, &run);
      domain_stage_run(&d->domain, s, &run,
                       (struct next_stage){take_primitives, d});
   } else {
      take_primitives(d, &(struct primitive_run){d->primitives.data,
                                                 d->primitives.count,
                                                 d->entries.data});
   }
   d->primitives.count = d->patches.count = d->keys.count = 0;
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
add_primitive(struct draw *d, struct assembled primitive, uint32_t instance)
{
   primitive.instance = instance;
   primitive.id = d->next_id++;
   for (unsigned i = 0; i < d->primitive_vertices; i++) {
      primitive.indices[i] = find_vertex(
         d, (struct vertex_key){primitive.indices[i], primitive.instance});
   }
   vec_push(streamer_arena(d->streamer), &d->primitives, primitive);
   d->primitives_assembled++;
   if (d->primitives.count == RUN_PRIMITIVES)
      finish_run(d);
}

static void
add_control_point(struct draw *d, struct vertex_key key)
{
   vec_push(streamer_arena(d->streamer), &d->keys, key);
   if (d->keys.count % d->primitive_vertices)
      return;

   vec_push(streamer_arena(d->streamer), &d->patches,
            {key.instance, d->next_id++});
   d->primitives_assembled++;
   if (d->patches.count == RUN_PATCHES)
      finish_run(d);
}

/* Ends a strip, and drops what is not a whole primitive or patch. */
static void
restart(struct draw *d, uint32_t instance)
{
   struct assembled primitive;

   if (d->tessellates)
      d->keys.count = d->patches.count * d->primitive_vertices;
   else if (assemble_end(&d->assembler, &primitive))
      add_primitive(d, primitive, instance);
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

   d->next_id = 0;
   for (uint32_t i = 0; i < parameters->vertices; i++) {
      if (i % RUN_PRIMITIVES == 0)
         streamer_check_cancelled(d->streamer);

      uint32_t index = parameters->indexed ? read_index(d, i) : i;
      if (parameters->indexed && d->vf.restart &&
          index == d->vf.restart_index) {
         restart(d, instance);
         continue;
      }

      d->vertices_fetched++;
      if (d->tessellates)
         add_control_point(d, (struct vertex_key){index, instance});
      else if (assemble_vertex(&d->assembler, index, &primitive))
         add_primitive(d, primitive, instance);
   }
   restart(d, instance);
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
   if (d->hull.hs.statistics)
      streamer_count(s, REG_HS_INVOCATIONS, d->hull.patches);
   if (d->domain.ds.statistics)
      streamer_count(s, REG_DS_INVOCATIONS, d->domain.invocations);
   if (d->geometry.gs.statistics) {
      streamer_count(s, REG_GS_INVOCATIONS, d->geometry.invocations);
      streamer_count(s, REG_GS_PRIMITIVES, d->geometry.primitives_emitted);
   }
   if (d->setup.clip.statistics)
      streamer_count(s, REG_CLIP_INVOCATIONS, d->primitives_rendered);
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
   init_indices(d);
   init_stages(d);
   stream_output_begin(&d->stream, s, &d->output);
   init_rendering(d);

   for (uint32_t instance = 0; instance < primitive->instances; instance++)
      draw_instance(d, instance);
   finish_run(d);
   stream_output_end(&d->stream);
   count_statistics(d);
}
