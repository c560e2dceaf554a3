/* Copies a shader, and puts a probe before each instruction that can be wrong.
 * It follows the optimizer, so dead code gets none, and the shader keeps the
 * shape that it has without them.
 */
#include "compiler/nir/check/nir_probe_builder.h"

#define MOST_USES (NIR_TEX_SRC_COUNT + NIR_MAX_COMPONENTS)
#define QUAD_MASK 3u

static struct nir_arguments
invocation_names(nir_builder *b)
{
   nir_ref vector;

   switch (b->shader->info.stage) {
   case SHADER_COMPUTE:
      vector = nir_load_workgroup_id(b);
      return NIR_ARGUMENTS(nir_extract(b, vector, 0), nir_extract(b, vector, 1),
                           nir_extract(b, vector, 2),
                           nir_load_local_invocation_index(b));
   case SHADER_FRAGMENT:
      vector = nir_load_pixel_coord(b);
      return NIR_ARGUMENTS(nir_extract(b, vector, 0), nir_extract(b, vector, 1),
                           nir_b2i(b, 32, nir_is_helper_invocation(b)));
   case SHADER_VERTEX:
      return NIR_ARGUMENTS(nir_load_vertex_index(b),
                           nir_load_instance_index(b));
   case SHADER_TESS_EVALUATION: return NIR_ARGUMENTS(nir_load_primitive_id(b));
   default:
      return NIR_ARGUMENTS(nir_load_primitive_id(b), nir_load_invocation_id(b));
   }
}

/* ---- Uses of what may be poison ---- */

/* Returns the source with zeros for its poison, which is what an undefined
 * value mostly is without probes.
 */
static nir_ref
define(struct nir_prober *p, struct nir_probe probe, nir_ref ref, unsigned src)
{
   nir_builder *b = p->b;
   const nir_instr *instr = nir_instr_at(b->from, ref);
   nir_ref value = nir_mapped_src(b, ref, src), words[2], image = NIR_NONE;
   nir_origins known = probe.origins & ~NIR_MAY_BE_POISON;
   nir_ref trail = known & (known - 1)
                      ? nir_trail_of(p, nir_src_at(b->from, ref, src))
                      : NIR_NONE;

   if (probe.use == NIR_USE_OUTPUT) {
      probe.slot = nir_index_slot(instr);
      probe.component = nir_index_component(instr);
   } else if (probe.use == NIR_USE_TEXEL) {
      probe.component = src - nir_count_address_srcs(instr->op);
      image =
         nir_descriptor_argument(b, nir_mapped_src(b, ref, 0), probe.resources);
   }

   /* A loop with an undefined end would otherwise be an endless one too. */
   if (instr->op == nir_op_break_if) {
      nir_ref stays = nir_b2i(b, 32, nir_inot(b, value));
      stays = nir_ask(p, probe, NIR_ARGUMENTS(stays, NIR_NONE, trail));
      return nir_with_imm(ieq, b, stays, 0);
   }

   unsigned count = nir_split_into_words(b, value, words);
   for (unsigned i = 0; i < count; i++)
      words[i] = nir_ask(p, probe, NIR_ARGUMENTS(words[i], image, trail));

   switch (nir_bit_size(b, value)) {
   case 1: return nir_with_imm(ine, b, words[0], 0);
   case 32: return words[0];
   case 64: return nir_pack_64(b, words[0], words[1]);
   default: return nir_u2u(b, nir_bit_size(b, value), words[0]);
   }
}

/* The sources that have been replaced for the sake of one instruction. */
struct replaced {
   unsigned count;
   nir_ref srcs[MOST_USES], originals[MOST_USES];
};

static void
probe_uses(struct nir_prober *p, nir_ref ref, struct replaced *replaced)
{
   nir_builder *b = p->b;
   const nir_instr *instr = nir_instr_at(b->from, ref);

   for (unsigned i = 0; i < instr->num_srcs; i++) {
      nir_ref src = nir_srcs(b->from, instr)[i];
      struct nir_probe probe = {.kind = NIR_PROBE_USE,
                                .origins = p->taint.reaching[src]};
      if (!probe.origins || !(probe.use = nir_use_of_src(instr, i)))
         continue;

      /* Poison of no known origin needs a probe only where it would fault. */
      if (probe.use >= NIR_USE_STORE && probe.origins == NIR_MAY_BE_POISON)
         continue;

      nir_ref defined = define(p, probe, ref, i);
      replaced->srcs[replaced->count] = src;
      replaced->originals[replaced->count++] = b->map[src];
      b->map[src] = defined;
   }
}

/* ---- Sources of poison ---- */

/* `poison` is a word that is poison or 0. */
static nir_ref
mix_in(nir_builder *b, nir_ref result, nir_ref poison)
{
   const nir_instr *instr = nir_instr_at(b->shader, result);
   unsigned count = instr->num_components, size = instr->bit_size;
   nir_ref values[NIR_MAX_COMPONENTS] = {NIR_NONE};

   if (size != 32)
      poison =
         size == 64 ? nir_pack_64(b, poison, poison) : nir_u2u(b, size, poison);
   for (unsigned i = 0; i < count; i++)
      values[i] = nir_ixor(b, nir_extract(b, result, i), poison);
   return nir_vec_of(b, values, count);
}

static nir_ref
lane_read(nir_builder *b, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(b->from, ref);
   if (instr->num_srcs == 2)
      return nir_mapped_src(b, ref, 1);

   nir_ref own = nir_load_subgroup_invocation(b);
   nir_ref in_quad = nir_imm_int(b, nir_index_component(instr) & QUAD_MASK);
   return instr->op == nir_op_quad_swap
             ? nir_ixor(b, own, in_quad)
             : nir_ior(b, nir_with_imm(iand, b, own, ~QUAD_MASK), in_quad);
}

static void
probe_other_lane(struct nir_prober *p, nir_ref ref)
{
   nir_builder *b = p->b;
   nir_ref lane = lane_read(b, ref);

   if (p->last.line != b->line || p->last.lane != lane) {
      struct nir_probe probe = {.kind = NIR_PROBE_OTHER_LANE,
                                .origins = p->taint.own[ref]};
      p->last.line = b->line;
      p->last.lane = lane;
      p->last.reply = nir_ask(p, probe, NIR_ARGUMENTS(lane));
   }
   b->map[ref] = mix_in(b, b->map[ref], p->last.reply);
}

/* The instruction has been copied. */
static void
probe_origin(struct nir_prober *p, nir_ref ref)
{
   nir_builder *b = p->b;
   struct nir_probe probe = {.origins = p->taint.own[ref]};
   nir_ref words[2];

   switch (nir_op_at(b->from, ref)) {
   case nir_op_load_shared:
   case nir_op_shared_atomic: break; /* Its access has the probe. */
   case nir_op_read_variable:
      probe.kind = NIR_PROBE_VARIABLE;
      nir_split_into_words(b, b->map[ref], words);
      nir_send(p, probe, NIR_ARGUMENTS(words[0]));
      break;
   case nir_op_shuffle:
   case nir_op_read_invocation:
   case nir_op_quad_broadcast:
   case nir_op_quad_swap: probe_other_lane(p, ref); break;
   default:
      probe.kind = NIR_PROBE_ATOMIC;
      b->map[ref] =
         mix_in(b, b->map[ref], nir_ask(p, probe, NIR_ARGUMENTS(NIR_NONE)));
   }
}

/* ---- Other instructions ---- */

static void
probe_pointers(struct nir_prober *p, nir_ref ref)
{
   nir_builder *b = p->b;
   struct nir_probe probe = {.kind = NIR_PROBE_UNRELATED_POINTERS};
   struct nir_arguments buffers = {0};

   for (unsigned i = 0; i < 2; i++) {
      nir_ref buffer = nir_mapped_src(b, ref, 1 + i);
      buffers.refs[i] = nir_descriptor_argument(b, buffer, &probe.resources[i]);
      if (nir_is_const_value(b->shader, buffer, 0))
         probe.resources[i] = NIR_PROBE_NO_RESOURCE;
   }
   nir_send_if(p, nir_mapped_src(b, ref, 0), probe, buffers);
}

/* Returns false unless the front end made the instruction for this pass. */
static bool
replace_request(struct nir_prober *p, nir_ref ref)
{
   nir_builder *b = p->b;
   const nir_instr *instr = nir_instr_at(b->from, ref);
   const nir_ref *map = b->map, *src = instr->src;
   struct nir_probe probe = {0};

   switch (instr->op) {
   case nir_op_load_poison:
      probe.kind = NIR_PROBE_POISON;
      b->map[ref] = nir_ask(p, probe, NIR_ARGUMENTS(NIR_NONE));
      break;
   case nir_op_read_variable: b->map[ref] = map[src[0]]; break;
   case nir_op_stray_index:
      probe.kind = NIR_PROBE_STRAY_INDEX;
      nir_send_if(p, map[src[0]], probe,
                  NIR_ARGUMENTS(map[src[1]], map[src[2]]));
      break;
   case nir_op_unrelated_pointers: probe_pointers(p, ref); break;
   case nir_op_subgroup_barrier:
      if (p->tracks_buffers)
         nir_send_once(p, NIR_PROBE_SUBGROUP_BARRIER);
      break;
   case nir_op_print_argument:
      probe.kind = NIR_PROBE_PRINT_ARGUMENT;
      probe.bytes = nir_index_base(instr) / 8;
      nir_send(p, probe, NIR_ARGUMENTS(map[src[0]], map[src[1]]));
      break;
   case nir_op_print_format:
      probe.kind = NIR_PROBE_PRINT;
      nir_send(p, probe, NIR_ARGUMENTS(NIR_NONE));
      p->probes->prints = true;
      break;
   default: return false;
   }
   return true;
}

static bool
is_workgroup_barrier(const nir_shader *s, const nir_instr *instr)
{
   return s->info.stage == SHADER_COMPUTE && instr->op == nir_op_barrier &&
          nir_index_workgroup(instr);
}

/* What concerns which lanes are there. */
static void
probe_lanes(struct nir_prober *p, nir_ref ref)
{
   nir_builder *b = p->b;
   const nir_instr *instr = nir_instr_at(b->from, ref);
   bool leaves =
      instr->op == nir_op_demote_if || instr->op == nir_op_terminate_if;

   if (leaves || nir_op_infos[instr->op].flags & NIR_OP_CONTROL_FLOW)
      p->last.line = UINT32_MAX;

   if (leaves) {
      struct nir_probe probe = {.kind = instr->op == nir_op_demote_if
                                           ? NIR_PROBE_DEMOTE
                                           : NIR_PROBE_TERMINATE};
      nir_send_if(p, b->map[instr->src[0]], probe, NIR_ARGUMENTS(NIR_NONE));
   } else if (is_workgroup_barrier(b->from, instr)) {
      nir_send_once(p, NIR_PROBE_BARRIER);
   } else if (instr->op == nir_op_barrier && p->tracks_buffers) {
      nir_send_once(p, NIR_PROBE_FENCE);
   } else if (p->taint.may_lack_lanes[ref] && p->last.line != b->line) {
      nir_send_once(p, NIR_PROBE_DERIVATIVE);
      p->last.line = b->line;
      p->last.lane = NIR_NONE;
   }
}

static void
copy_with_probes(struct nir_prober *p, nir_ref ref)
{
   nir_builder *b = p->b;
   struct replaced replaced;

   replaced.count = 0;
   nir_stand_in_for(b, ref);
   probe_uses(p, ref, &replaced);
   probe_lanes(p, ref);

   /* nir_copy() would do away with an if that holds only an exit. */
   if (nir_op_at(b->from, ref) == nir_op_if)
      nir_push_if(b, nir_mapped_src(b, ref, 0));
   else if (!replace_request(p, ref) && !nir_probe_access(p, ref))
      nir_copy(b, ref);
   if (p->taint.own[ref])
      probe_origin(p, ref);
   nir_extend_trail(p, ref);

   while (replaced.count--)
      b->map[replaced.srcs[replaced.count]] =
         replaced.originals[replaced.count];
}

void
nir_insert_probes(nir_builder *b, const struct nir_probe_options *options,
                  struct nir_probes *probes, arena *results)
{
   const nir_shader *s = b->from;
   struct nir_prober p = {b,
                          options,
                          probes,
                          results,
                          .taint = nir_analyze_taint(s, b->scratch),
                          .trails =
                             arena_zalloc(b->scratch, nir_ref, s->instrs.count),
                          .last.line = UINT32_MAX};
   bool has_barrier = false;

   probes->first = options->first;
   probes->resources =
      arena_copy(results, s->resources.data,
                 s->resources.count * sizeof(struct nir_resource));
   nir_survey_accesses(&p);

   nir_send(&p, (struct nir_probe){.kind = NIR_PROBE_BEGIN},
            invocation_names(b));
   nir_foreach_ref(s, ref) {
      has_barrier |= is_workgroup_barrier(s, nir_instr_at(s, ref));
      if (nir_info_at(s, ref)->flags & NIR_OP_CONTROL_FLOW)
         nir_prepare_trails(&p, ref);
      if (nir_is_unreachable(b))
         nir_copy(b, ref);
      else
         copy_with_probes(&p, ref);
   }
   if (has_barrier)
      nir_send_once(&p, NIR_PROBE_END);
}
