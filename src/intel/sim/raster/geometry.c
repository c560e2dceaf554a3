/* A geometry thread has eight primitives or, with instancing, eight instances
 * of one. r1 holds the outputs' handles, with the instance in bits 31:27. Then
 * come a register of ids and the input vertices' handles, if the state asks.
 * The vertices' data follows the push constants. Each dword of handle or data
 * takes a register, except with instancing, which packs them.
 *
 * An invocation fills one entry: its count of vertices in two slots, unless
 * that is static, then the control data, then the vertices.
 */
#include "intel/sim/raster/geometry.h"

#define DISPATCH_SIMD8 3
#define COUNT_SLOTS 2
#define JOB_THREADS 8

/* These bound the memory that is in use at once. */
#define RUN_SLOTS 65536
#define RUN_PRIMITIVES 1024

struct geometry_jobs {
   const struct geometry_stage *stage;
   struct primitive_run run;
   uint32_t thread_count;
};

void
geometry_stage_init(struct geometry_stage *stage, struct streamer *s,
                    const struct stage_output *input, unsigned input_vertices)
{
   struct gen_gs gs = LATEST(s, gs, GS);

   if (gs.dispatch != DISPATCH_SIMD8)
      streamer_unmodelled(s, "geometry dispatch mode %u", gs.dispatch);
   refuse_if(s, gs.single_flow, "a single program flow");
   if (gs.topology != TOPOLOGY_POINTS && gs.topology != TOPOLOGY_LINE_STRIP &&
       gs.topology != TOPOLOGY_TRIANGLE_STRIP)
      streamer_unmodelled(s, "geometry output topology %u", gs.topology);
   if (gs.input_vertices != input_vertices) {
      streamer_fault(s, "the geometry stage expects %u vertices and gets %u",
                     gs.input_vertices, input_vertices);
   }
   if (gs.control_size && gs.control_is_stream &&
       gs.topology != TOPOLOGY_POINTS)
      streamer_fault(s, "only points can choose their stream");
   if (gs.vertex_slots % 2 && gs.vertex_slots != 1)
      streamer_fault(s, "an output vertex cannot have %u slots",
                     gs.vertex_slots);
   urb_check_read(s, STAGE_GEOMETRY, gs.read_offset, gs.read_length,
                  input->slots);

   *stage = (struct geometry_stage){
      .gs = gs,
      .shader = URB_SHADER(s, STAGE_GEOMETRY, &gs,
                           gs.grf_start_high << 4 | gs.grf_start),
      .input = *input,
      .output = {gs.topology, gs.vertex_slots, gs.clip_distances,
                 gs.cull_distances},
      .assembler = urb_assembler(s, gs.topology),
      .control_slot = gs.static_output ? 0 : COUNT_SLOTS,
   };
   stage->first_vertex_slot = stage->control_slot + 2 * gs.control_size;
}

/* The entry of a primitive's vertex, in the order in which the shader sees it.
 */
static uint32_t
input_index(const struct geometry_stage *stage,
            const struct assembled *primitive, unsigned vertex)
{
   unsigned count = stage->gs.input_vertices;
   unsigned first = assembled_first_corner(primitive, stage->input.topology,
                                           stage->gs.trailing_order);

   return primitive->indices[(first * count / 3 + vertex) % count];
}

/* Sets every `step`th dword of the payload, counting from `first`. */
static void
load_handles(struct eu_thread *t, const struct geometry_jobs *jobs,
             const struct assembled *primitive, unsigned first, unsigned step)
{
   const struct geometry_stage *stage = jobs->stage;

   for (unsigned v = 0; v < stage->gs.input_vertices; v++) {
      eu_set_dword(t, 0, first + v * step,
                   urb_add_input(t->vertices, jobs->run.entries,
                                 input_index(stage, primitive, v),
                                 stage->input.slots));
   }
}

/* Likewise. */
static void
load_data(struct eu_thread *t, const struct geometry_jobs *jobs,
          const struct assembled *primitive, unsigned first, unsigned step)
{
   const struct geometry_stage *stage = jobs->stage;
   unsigned dwords = 8 * stage->gs.read_length;
   unsigned end = first / EU_GRF_DWORDS +
                  stage->gs.input_vertices * stage->gs.read_length * step;

   sim_require(t->sim, end <= GEN_GRF_COUNT,
               "the thread payload needs %u registers", end);
   for (unsigned v = 0; v < stage->gs.input_vertices; v++) {
      size_t slot =
         (size_t)input_index(stage, primitive, v) * stage->input.slots +
         2 * (size_t)stage->gs.read_offset;

      for (unsigned i = 0; i < dwords; i++) {
         eu_set_dword(t, 0, first + (v * dwords + i) * step,
                      jobs->run.entries[slot + i / 4].u[i % 4]);
      }
   }
}

/* Invocations count the instances of each primitive in turn. */
static void
shade(struct sim *sim, const struct geometry_jobs *jobs, uint32_t first,
      unsigned count)
{
   const struct geometry_stage *stage = jobs->stage;
   const struct gen_gs *gs = &stage->gs;
   bool packed = gs->instances > 1;
   unsigned step = packed ? 1 : EU_GRF_DWORDS;
   unsigned handle_grf = 2 + gs->primitive_id;
   unsigned handles = gs->vertex_handles ? gs->input_vertices : 0;
   struct sim_vertices vertices;

   vertices.count = 0;
   arena_reset(&sim->run);
   struct eu_thread *t =
      urb_start_thread(sim, &stage->shader, &vertices, NULL, count);
   unsigned data_grf = urb_push_constants(
      t, &stage->shader,
      handle_grf + DIV_ROUND_UP(handles * step, EU_GRF_DWORDS));

   for (unsigned i = 0; i < count; i++) {
      const struct assembled *primitive =
         &jobs->run.primitives[(first + i) / gs->instances];

      eu_set_dword(t, 1, i,
                   (first + i) % gs->instances << 27 |
                      urb_add_output(&vertices, &stage->outputs, first + i,
                                     stage->shader.slots));
      if (gs->primitive_id)
         eu_set_dword(t, 2, i, primitive->id);
      if (packed && i)
         continue;
      if (handles)
         load_handles(t, jobs, primitive, handle_grf * EU_GRF_DWORDS + i, step);
      load_data(t, jobs, primitive, data_grf * EU_GRF_DWORDS + i, step);
   }
   eu_run(t, UINT64_MAX);
}

/* How many invocations in a row may be dealt out to threads in eights. */
static uint32_t
shareable(const struct geometry_stage *stage, const struct primitive_run *run)
{
   return stage->gs.instances > 1 ? stage->gs.instances : run->count;
}

static bool
shade_job(struct sim *sim, uint64_t index, void *data,
          UNUSED struct error *error)
{
   const struct geometry_jobs *jobs = data;
   uint32_t row = shareable(jobs->stage, &jobs->run);
   uint32_t row_threads = DIV_ROUND_UP(row, SIM_VERTEX_SIMD);
   uint32_t end = MIN2((index + 1) * JOB_THREADS, jobs->thread_count);

   for (uint32_t i = index * JOB_THREADS; i < end; i++) {
      uint32_t within = i % row_threads * SIM_VERTEX_SIMD;
      shade(sim, jobs, i / row_threads * row + within,
            MIN2(row - within, SIM_VERTEX_SIMD));
   }
   return true;
}

/* Bits of an output entry that steer the hardware. */
static uint32_t
control_bits(const struct geometry_stage *stage, struct streamer *s,
             size_t first_slot, unsigned bit, unsigned width, const char *what)
{
   size_t slot = first_slot + bit / 128;
   unsigned dword = bit / 32 % 4, low = bit % 32, high = low + width - 1;

   if (sim_field(stage->outputs.poison.data[slot].u[dword], high, low))
      streamer_fault(s, "poison in a geometry thread's %s", what);
   return sim_field(stage->outputs.data.data[slot].u[dword], high, low);
}

static unsigned
control_width(const struct gen_gs *gs)
{
   return !gs->control_size ? 0 : gs->control_is_stream ? 2 : 1;
}

static unsigned
count_vertices(const struct geometry_stage *stage, struct streamer *s,
               size_t entry)
{
   const struct gen_gs *gs = &stage->gs;
   unsigned count = gs->static_output
                       ? gs->static_vertices
                       : control_bits(stage, s, entry, 0, 16, "vertex count");

   if (stage->first_vertex_slot + count * gs->vertex_slots >
       stage->shader.slots) {
      streamer_fault(s, "%u output vertices overflow a URB entry of %u slots",
                     count, stage->shader.slots);
   }
   if (count * control_width(gs) > 256 * gs->control_size)
      streamer_fault(s, "%u output vertices overflow the control data", count);
   return count;
}

static void
gather_output(struct geometry_stage *stage, struct streamer *s,
              uint32_t invocation, const struct assembled *source)
{
   const struct gen_gs *gs = &stage->gs;
   size_t entry = (size_t)invocation * stage->shader.slots;
   unsigned count = count_vertices(stage, s, entry), width = control_width(gs);
   uint32_t first = stage->vertices.count / gs->vertex_slots;
   struct assembled primitive;

   for (unsigned i = 0; i < count * gs->vertex_slots; i++) {
      vec_push(streamer_arena(s), &stage->vertices,
               stage->outputs.data.data[entry + stage->first_vertex_slot + i]);
   }

   stage->assembler.seen = 0;
   for (unsigned i = 0; i < count; i++) {
      uint32_t control =
         width ? control_bits(stage, s, entry + stage->control_slot, i * width,
                              width, "control data")
               : 0;

      if (assemble_vertex(&stage->assembler, first + i, &primitive)) {
         primitive.instance = source->instance;
         primitive.id = source->id;
         primitive.stream = width == 2 ? control : gs->default_stream;
         vec_push(streamer_arena(s), &stage->primitives, primitive);
      }
      if (width == 1 && control)
         stage->assembler.seen = 0;
   }
}

static void
send_on(struct geometry_stage *stage, struct next_stage next)
{
   next.take(next.data, &(struct primitive_run){stage->primitives.data,
                                                stage->primitives.count,
                                                stage->vertices.data});
   stage->primitives_emitted += stage->primitives.count;
   stage->primitives.count = stage->vertices.count = 0;
}

static void
run_part(struct geometry_stage *stage, struct streamer *s,
         struct primitive_run run, struct next_stage next)
{
   uint32_t invocations = run.count * stage->gs.instances;
   uint32_t row = shareable(stage, &run);
   struct geometry_jobs jobs = {
      stage, run, invocations / row * DIV_ROUND_UP(row, SIM_VERTEX_SIMD)};

   urb_reserve(s, &stage->outputs, &stage->shader, invocations);
   raster_run_jobs(s, DIV_ROUND_UP(jobs.thread_count, JOB_THREADS), shade_job,
                   &jobs);
   stage->invocations += (uint64_t)invocations * stage->gs.invocation_step;

   for (uint32_t i = 0; i < invocations; i++) {
      gather_output(stage, s, i, &run.primitives[i / stage->gs.instances]);
      if (stage->primitives.count >= RUN_PRIMITIVES || i + 1 == invocations)
         send_on(stage, next);
   }
}

void
geometry_stage_run(struct geometry_stage *stage, struct streamer *s,
                   const struct primitive_run *run, struct next_stage next)
{
   uint32_t part = ALIGN_UP(
      DIV_ROUND_UP(RUN_SLOTS, stage->shader.slots * stage->gs.instances),
      SIM_VERTEX_SIMD);

   for (uint32_t first = 0; first < run->count; first += part) {
      run_part(stage, s,
               (struct primitive_run){run->primitives + first,
                                      MIN2(part, run->count - first),
                                      run->entries},
               next);
   }
}
