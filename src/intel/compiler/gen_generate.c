/* Chooses one SIMD width, and runs the machine passes for it.
 *
 * SIMD16 has twice the work of SIMD8 in flight for each message, and SIMD32
 * adds little to that but doubles the instructions. So the choice is 16 where
 * the registers allow it. Selection is cheap, and its result tells exactly
 * whether they do; allocation is repeated only if it spills where the demand
 * said that it might not, and all that follows runs once.
 */
#include "intel/compiler/gen_generate.h"

#include "compiler/nir/nir_text.h"
#include "intel/compiler/gen_limits.h"
#include "intel/compiler/gen_source_map.h"
#include "intel/compiler/mir/mir_passes.h"
#include "intel/compiler/select/select.h"
#include "intel/isa/gen_isa.h"

/* Demand up to here seldom spills, fragmentation included. */
#define COMFORTABLE_GRFS 116

/* Demand up to here spills so little that a narrower width would be worse. */
#define TIGHT_GRFS 124

/* Demand up to here leaves the scheduler registers to overlap work in. */
#define ROOMY_GRFS 90

/* With registers short, a payload is not opened long before its send. */
#define TIGHT_COALESCING_REACH 24

#define FORCED_SPILL_GRFS 12

#define MIN_SCRATCH_BYTES 1024u

struct generator {
   const struct gen_compile_request *request;
   const nir_shader *nir;
   const struct value_plan *plan;
   struct gen_kernel *kernel;
   arena *scratch;
   struct gen_timer *timer;
   mir_shader s;
   struct mir_liveness live;
   struct gen_map_notes notes;
   bool has_phis;
   bool is_tight; /* It was prepared for few registers. */
};

struct widths {
   unsigned least, most;
   const char *why_least, *why_most;
};

static void
limit_compute(const struct generator *g, struct widths *w)
{
   const struct gen_device *device = g->request->device;
   const uint32_t *size = g->nir->info.workgroup_size;
   uint32_t invocations = size[0] * size[1] * size[2];

   w->why_least = "its workgroup would need too many threads";
   while (w->least * device->max_workgroup_threads < invocations)
      w->least *= 2;
}

static void
limit_fragment(const struct generator *g, struct widths *w)
{
   const struct gen_fragment_info *info = &g->kernel->fragment;

   if (info->writes_stencil)
      *w = (struct widths){8, 8, NULL, "it writes stencil"};
   else if (info->dual_source)
      *w = (struct widths){
         8, g->request->device->errata.dual_source_only_simd8 ? 8 : 16, NULL,
         "it blends from two sources"};
   else if (info->per_sample ? g->request->device->ver >= 12
                             : g->request->samples == 16)
      *w = (struct widths){8, 16, NULL, "of its multisampling"};
}

static struct widths
allowed_widths(const struct generator *g, const struct gen_stage_request *stage)
{
   struct widths w = {8, 32, NULL, NULL};
   uint32_t wanted = stage->required_subgroup_size
                        ? stage->required_subgroup_size
                        : stage->simd;

   if (g->nir->info.stage == SHADER_VERTEX ||
       shader_reads_primitives(g->nir->info.stage))
      return (struct widths){8, 8, NULL, NULL};
   if (g->nir->info.stage == SHADER_COMPUTE)
      limit_compute(g, &w);
   else
      limit_fragment(g, &w);
   if (!wanted)
      return w;
   if (stage->simd_is_wish && !stage->required_subgroup_size) {
      wanted = MIN2(MAX2(wanted, w.least), w.most);
      return (struct widths){wanted, wanted, NULL, NULL};
   }

   const char *problem = wanted != 8 && wanted != 16 && wanted != 32
                            ? "the widths are 8, 16 and 32"
                         : stage->simd && stage->simd != wanted
                            ? "another width was asked for too"
                         : wanted < w.least ? w.why_least
                         : wanted > w.most  ? w.why_most
                                            : NULL;
   if (problem) {
      error_raise(g->scratch->exit, ERROR_UNSUPPORTED, ERROR_NO_PLACE,
                  "the shader cannot be SIMD%u because %s", wanted, problem);
   }
   return (struct widths){wanted, wanted, NULL, NULL};
}

static void
inspect(const struct generator *g, const char *pass)
{
   if (g->request->debug & GEN_DEBUG_PRINT_MIR)
      mir_print(&g->s, pass, g->request->log);
   if (g->request->debug & GEN_DEBUG_VALIDATE)
      mir_validate(&g->s, pass);
}

#define MIR_PASS(g, pass) (pass(&(g)->s), inspect(g, #pass))

static void
select_at(struct generator *g, unsigned simd)
{
   /* Nothing of an earlier attempt is needed, and its memory is warm. */
   arena_reset(g->scratch);
   g->s = (mir_shader){
      .device = g->request->device, .arena = g->scratch, .simd = simd};
   gen_select(&g->s, g->nir, g->plan, g->kernel, g->request->debug);
   inspect(g, "gen_select");
   MIR_PASS(g, mir_opt_dead_code);
   gen_lap(g->timer, GEN_PHASE_SELECT);
}

/* Scalars that share a register wait for each other as if they were one value,
 * so they are packed only if registers are short.
 */
static bool
has_room_for_scalars(struct generator *g)
{
   g->live = mir_compute_liveness(&g->s);
   return g->live.peak <= ROOMY_GRFS && !(g->request->debug & GEN_DEBUG_SPILL);
}

static uint32_t
pack_and_measure(struct generator *g, uint32_t coalescing_reach)
{
   mir_coalesce_payloads(&g->s, coalescing_reach);
   inspect(g, "mir_coalesce_payloads");
   if (g->has_phis && !g->is_tight)
      MIR_PASS(g, mir_coalesce_replies);
   if (coalescing_reach == TIGHT_COALESCING_REACH || !has_room_for_scalars(g)) {
      MIR_PASS(g, mir_pack_scalars);
      g->live = mir_compute_liveness(&g->s);
   }
   gen_lap(g->timer, GEN_PHASE_PRESSURE);
   return g->live.peak;
}

static void
prepare_tightly(struct generator *g, unsigned simd)
{
   select_at(g, simd);
   if (!(g->request->debug & GEN_DEBUG_NO_SCHEDULE))
      MIR_PASS(g, mir_schedule_for_pressure);
   g->is_tight = true;
   pack_and_measure(g, TIGHT_COALESCING_REACH);
}

/* Leaves the shader ready to allocate. */
static void
prepare(struct generator *g, unsigned simd)
{
   select_at(g, simd);
   g->is_tight = false;
   if (pack_and_measure(g, UINT32_MAX) > COMFORTABLE_GRFS)
      prepare_tightly(g, simd);
}

static void
allocate(struct generator *g)
{
   uint32_t debug = g->request->debug;
   mir_shader before = debug & GEN_DEBUG_VALIDATE ? mir_clone(&g->s) : g->s;

   if (g->request->source_map)
      gen_note_demand(&g->notes, g->nir, &g->s, &g->live);
   mir_allocate(&g->s, &g->live,
                debug & GEN_DEBUG_SPILL ? FORCED_SPILL_GRFS
                                        : MIR_ALLOCATABLE_GRFS);
   inspect(g, "mir_allocate");
   if (debug & GEN_DEBUG_VALIDATE)
      mir_check_allocation(&before, &g->s);
}

/* Returns false if a narrower width would be better. */
static bool
allocate_at(struct generator *g, unsigned simd, bool is_narrowest)
{
   prepare(g, simd);
   if (!is_narrowest && g->live.peak > MIR_ALLOCATABLE_GRFS)
      return false;

   allocate(g);
   if (g->s.has_spills && !g->is_tight &&
       !(g->request->debug & GEN_DEBUG_SPILL)) {
      prepare_tightly(g, simd);
      allocate(g);
   }
   return is_narrowest || g->live.peak <= TIGHT_GRFS || !g->s.has_spills;
}

static uint32_t
scratch_size(const struct generator *g)
{
   uint64_t needed =
      MAX2(g->s.scratch_bytes, (uint64_t)g->nir->scratch_bytes * g->s.simd);
   gen_check_scratch(needed, g->scratch->exit);
   return needed ? MAX2(1u << last_bit(needed - 1), MIN_SCRATCH_BYTES) : 0;
}

static void
validate_code(const struct generator *g)
{
   struct error error;

   if (!gen_validate_strictly(g->request->device, g->kernel->code,
                              g->kernel->code_size, &error)) {
      error_raise(g->scratch->exit, ERROR_INTERNAL, ERROR_NO_PLACE,
                  "internal error: at byte %u of the kernel, %s", error.place,
                  error.message);
   }
}

static unsigned
preferred_width(const struct generator *g, struct widths w)
{
   const uint32_t *size = g->nir->info.workgroup_size;
   bool is_tiny =
      g->nir->info.stage == SHADER_COMPUTE && size[0] * size[1] * size[2] <= 8;
   bool fills_scratch = g->nir->scratch_bytes > GEN_MAX_SCRATCH_BYTES / 16;
   return MIN2(MAX2(is_tiny || fills_scratch ? 8u : 16u, w.least), w.most);
}

void
gen_generate(const struct gen_compile_request *request,
             const struct gen_stage_request *stage, const nir_shader *nir,
             arena *work, arena *scratch, arena *results,
             struct gen_timer *timer, struct gen_kernel *kernel)
{
   arena_reset(scratch);
   struct generator g = {request,
                         nir,
                         select_plan_values(nir, work, scratch),
                         kernel,
                         .scratch = scratch,
                         .timer = timer};

   if (stage->nir_log)
      nir_print(nir, stage->nir_log, scratch);
   vec_foreach(&nir->instrs, instr)
      g.has_phis |= instr->op == nir_op_phi;
   gen_describe_stage(nir, kernel, work);
   struct widths widths = allowed_widths(&g, stage);
   unsigned simd = preferred_width(&g, widths);
   while (!allocate_at(&g, simd, simd <= widths.least))
      simd /= 2;
   gen_lap(timer, GEN_PHASE_ALLOCATE);
   if (!(request->debug & GEN_DEBUG_NO_SCHEDULE))
      MIR_PASS(&g, mir_schedule_for_latency);
   gen_lap(timer, GEN_PHASE_SCHEDULE);
   MIR_PASS(&g, mir_finalize);
   if (request->device->has_software_scoreboard)
      MIR_PASS(&g, mir_add_scoreboard);
   gen_lap(timer, GEN_PHASE_FINALIZE);

   kernel->simd = simd;
   kernel->scratch_bytes = scratch_size(&g);
   if (request->source_map)
      gen_make_room_for_notes(&g.notes, &g.s);
   kernel->stats = mir_measure(&g.s, g.notes.costs);
   mir_encode(&g.s, !(request->debug & GEN_DEBUG_NO_COMPACT), g.notes.offsets,
              results, kernel);
   kernel->map =
      request->source_map
         ? gen_make_source_map(&g.notes, nir, &g.s, request->ir_text, results)
         : NULL;
   if (request->debug & GEN_DEBUG_VALIDATE)
      validate_code(&g);
}
