/* A domain thread shades eight points of one patch. r0.0 is the patch's handle
 * and r0.1 its id, r1 to r3 are u, v and w, and r4 holds the outputs' handles.
 * The patch's entry follows the push constants, two slots to a register.
 */
#include "intel/sim/raster/domain.h"

#define DISPATCH_ONE_PATCH 1
#define JOB_THREADS 16
#define RUN_PRIMITIVES 1024

enum {
   HEADER_BACKWARDS,
   HEADER_FORWARDS = 2,
   HEADER_INNER_APART, /* Forwards, with a triangle's inner factor as a quad's.
                        */
};

struct domain_jobs {
   const struct domain_stage *stage;
   const struct patch *patches;
};

static struct tess_mode
read_mode(struct streamer *s)
{
   struct gen_te te = LATEST(s, te, TE);

   if (te.mode)
      streamer_unmodelled(s, "tessellator mode %u", te.mode);
   if (te.header != HEADER_BACKWARDS && te.header < HEADER_FORWARDS)
      streamer_unmodelled(s, "patch header layout %u", te.header);
   if (te.domain > TESS_ISOLINES || te.partitioning > TESS_FRACTIONAL_EVEN)
      streamer_fault(s, "the tessellator's domain or partitioning is unknown");
   if (te.topology != TESS_POINTS &&
       (te.topology == TESS_LINES) != (te.domain == TESS_ISOLINES))
      streamer_fault(s, "the tessellator's topology does not suit its domain");
   if (!(te.max_odd_factor >= 2 && te.max_odd_factor <= TESS_MAX_FACTOR - 1 &&
         te.max_factor >= 2 && te.max_factor <= TESS_MAX_FACTOR)) {
      streamer_fault(s, "the greatest tessellation factors cannot be %g and %g",
                     te.max_odd_factor, te.max_factor);
   }
   return (struct tess_mode){te.domain, te.partitioning, te.topology,
                             te.max_odd_factor, te.max_factor};
}

void
domain_stage_init(struct domain_stage *stage, struct streamer *s,
                  const struct hull_stage *hull)
{
   struct gen_ds ds = LATEST(s, ds, DS);
   struct tess_mode mode = read_mode(s);
   enum topology topology = mode.output == TESS_POINTS  ? TOPOLOGY_POINTS
                            : mode.output == TESS_LINES ? TOPOLOGY_LINES
                                                        : TOPOLOGY_TRIANGLES;

   if (ds.dispatch != DISPATCH_ONE_PATCH)
      streamer_unmodelled(s, "domain dispatch mode %u", ds.dispatch);
   if (streamer_sim(s)->options.cautious) {
      urb_check_read(s, STAGE_DOMAIN, ds.read_offset, ds.read_length,
                     hull->shader.slots);
   }

   *stage = (struct domain_stage){
      .ds = ds,
      .shader = URB_SHADER(s, STAGE_DOMAIN, &ds, ds.grf_start),
      .mode = mode,
      .header = LATEST(s, te, TE).header,
      .mesh = arena_alloc(streamer_arena(s), struct tess_mesh, 1),
      .assembler = urb_assembler(s, topology),
      .hull = hull,
   };
   stage->output = (struct stage_output){topology, stage->shader.slots,
                                         ds.clip_distances, ds.cull_distances};
}

static const union slot *
patch_entry(const struct domain_stage *stage, uint32_t patch)
{
   return stage->hull->outputs.data.data +
          (size_t)patch * stage->hull->shader.slots;
}

/* An entry's first eight words hold the factors. In the original header they go
 * from the end backwards, the outer ones first, and those of isolines are
 * exchanged. Gen12 can also take them in the opposite order.
 */
static struct tess_factors
read_factors(const struct domain_stage *stage, const union slot *entry)
{
   float f[8];

   for (unsigned i = 0; i < ARRAY_SIZE(f); i++) {
      unsigned word = stage->header == HEADER_BACKWARDS ? 7 - i : i;
      f[i] = entry[word / 4].f[word % 4];
   }
   if (stage->mode.domain == TESS_ISOLINES)
      return (struct tess_factors){.outer = {f[1], f[0]}};
   if (stage->mode.domain == TESS_QUADS)
      return (struct tess_factors){{f[0], f[1], f[2], f[3]}, {f[4], f[5]}};
   return (struct tess_factors){
      {f[0], f[1], f[2]}, {f[stage->header == HEADER_INNER_APART ? 4 : 3]}};
}

static uint32_t
coordinate(int32_t fixed)
{
   return float_to_bits((float)fixed / TESS_ONE);
}

/* What is pushed from past the entry's end stays undefined. */
static void
push_patch(struct eu_thread *t, const struct domain_stage *stage,
           const union slot *patch, unsigned grf)
{
   unsigned first = 2 * stage->ds.read_offset;
   unsigned end =
      MIN2(first + 2 * stage->ds.read_length, stage->hull->shader.slots);

   sim_require(t->sim, grf + stage->ds.read_length <= GEN_GRF_COUNT,
               "the thread payload needs %u registers",
               grf + stage->ds.read_length);
   if (first < end)
      eu_load_payload(t, grf, patch + first, (end - first) * sizeof(*patch));
}

static void
shade(struct sim *sim, const struct domain_jobs *jobs,
      const struct domain_thread *thread)
{
   const struct domain_stage *stage = jobs->stage;
   const union slot *patch = patch_entry(stage, thread->patch);
   struct sim_vertices vertices;

   vertices.count = 0;
   arena_reset(&sim->run);
   struct eu_thread *t =
      urb_start_thread(sim, &stage->shader, &vertices, NULL, thread->count);

   eu_set_dword(t, 0, 0,
                urb_add_input(&vertices, patch, 0, stage->hull->shader.slots));
   eu_set_dword(t, 0, 1,
                stage->ds.no_primitive_id ? SIM_POISON
                                          : jobs->patches[thread->patch].id);
   for (unsigned i = 0; i < thread->count; i++) {
      uint32_t index = thread->first_point + i;
      struct tess_point point = stage->points.data[index];

      eu_set_dword(t, 1, i, coordinate(point.u));
      eu_set_dword(t, 2, i, coordinate(point.v));
      eu_set_dword(
         t, 3, i,
         stage->ds.compute_w ? coordinate(TESS_ONE - point.u - point.v) : 0);
      eu_set_dword(t, 4, i,
                   urb_add_output(&vertices, &stage->outputs, index,
                                  stage->shader.slots));
   }

   push_patch(t, stage, patch, urb_push_constants(t, &stage->shader, 5));
   eu_run(t, UINT64_MAX);
}

static bool
shade_job(struct sim *sim, uint64_t index, void *data,
          UNUSED struct error *error)
{
   const struct domain_jobs *jobs = data;
   uint32_t end = MIN2((index + 1) * JOB_THREADS, jobs->stage->threads.count);

   for (uint32_t i = index * JOB_THREADS; i < end; i++)
      shade(sim, jobs, &jobs->stage->threads.data[i]);
   return true;
}

static void
add_patch(struct domain_stage *stage, arena *memory, uint32_t index,
          struct patch patch)
{
   const struct tess_mesh *mesh = stage->mesh;
   uint32_t first = stage->points.count;
   struct tess_factors factors = read_factors(stage, patch_entry(stage, index));
   struct assembled primitive;

   tessellate(&stage->mode, &factors, stage->mesh);
   for (unsigned i = 0; i < mesh->point_count; i++)
      vec_push(memory, &stage->points, mesh->points[i]);
   for (unsigned i = 0; i < mesh->point_count; i += SIM_VERTEX_SIMD) {
      vec_push(
         memory, &stage->threads,
         {index, first + i, MIN2(SIM_VERTEX_SIMD, mesh->point_count - i)});
   }

   stage->assembler.seen = 0;
   for (unsigned i = 0; i < mesh->index_count; i++) {
      if (assemble_vertex(&stage->assembler, first + mesh->indices[i],
                          &primitive)) {
         primitive.instance = patch.instance;
         primitive.id = patch.id;
         vec_push(memory, &stage->primitives, primitive);
      }
   }
}

static void
finish_run(struct domain_stage *stage, struct streamer *s,
           const struct patch *patches, struct next_stage next)
{
   struct domain_jobs jobs = {stage, patches};

   urb_reserve(s, &stage->outputs, &stage->shader, stage->points.count);
   raster_run_jobs(s, DIV_ROUND_UP(stage->threads.count, JOB_THREADS),
                   shade_job, &jobs);
   stage->invocations += stage->points.count;

   next.take(next.data, &(struct primitive_run){stage->primitives.data,
                                                stage->primitives.count,
                                                stage->outputs.data.data});
   stage->points.count = stage->threads.count = stage->primitives.count = 0;
}

void
domain_stage_run(struct domain_stage *stage, struct streamer *s,
                 const struct patch_run *run, struct next_stage next)
{
   for (uint32_t i = 0; i < run->count; i++) {
      add_patch(stage, streamer_arena(s), i, run->patches[i]);
      if (stage->primitives.count >= RUN_PRIMITIVES || i + 1 == run->count)
         finish_run(stage, s, run->patches, next);
   }
}
