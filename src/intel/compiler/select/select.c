/* The walk, which hands each instruction to its family. */
#include "intel/compiler/select/select.h"

static const struct select_stage *const stages[] = {
   [SHADER_VERTEX] = &select_vertex,
   [SHADER_FRAGMENT] = &select_fragment,
   [SHADER_COMPUTE] = &select_compute,
   [SHADER_TESS_CONTROL] = &select_tess_control,
   [SHADER_TESS_EVALUATION] = &select_tess_evaluation,
   [SHADER_GEOMETRY] = &select_geometry,
};

void
gen_describe_stage(const nir_shader *nir, struct gen_kernel *kernel, arena *a)
{
   if (stages[nir->info.stage]->describe)
      stages[nir->info.stage]->describe(nir, kernel, a);
}

static void
select_clock(struct selector *sel, nir_ref ref)
{
   mir_builder b = mir_kept(mir_unmasked(sel->s, 2));
   mir_reg time = mir_new_block(sel->s, 1);

   b.ctl.memory = MIR_MEMORY_WRITE;
   mir_mov(b, time, mir_strided(mir_arf(GEN_ARF_TIMESTAMP, 0, GEN_TYPE_UD), 1));
   select_set_components(
      sel, ref, (mir_reg[]){mir_element(time, 0), mir_element(time, 1)});
}

static void
select_intrinsic(struct selector *sel, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   mir_reg *value = &sel->values[ref];

   switch (instr->op) {
   case nir_op_const: *value = select_constant(instr); return;
   case nir_op_undef: *value = mir_ud(0); return;
   case nir_op_phi: *value = select_web_register(sel, ref); return;
   case nir_op_extract:
      *value =
         sel->components
            .data[sel->values[instr->src[0]].nr + nir_index_component(instr)];
      return;
   case nir_op_load_pushed:
      *value = mir_element(sel->pushed, nir_index_base(instr) / 4);
      return;
   case nir_op_load_simd_width: *value = mir_ud(sel->s->simd); return;
   case nir_op_store_output:
      sel->outputs[nir_index_slot(instr)][nir_index_component(instr)] =
         instr->src[0];
      return;
   case nir_op_load_clock: select_clock(sel, ref); return;
   case nir_op_probe:
   case nir_op_probe_with_reply:
   case nir_op_probe_thread: select_probe(sel, ref); return;
   case nir_op_tex: select_texture(sel, ref); return;
   case nir_op_double_alu:
   case nir_op_double_to_word:
   case nir_op_double_compare: select_double(sel, ref); return;
   default: break;
   }

   if (!stages[sel->nir->info.stage]->select(sel, ref) &&
       !select_memory(sel, ref) && !select_subgroup(sel, ref)) {
      error_raise(sel->s->arena->exit, ERROR_INVALID, ERROR_NO_PLACE,
                  "%s cannot be used in a %s shader",
                  nir_op_infos[instr->op].name,
                  shader_stage_name(sel->nir->info.stage));
   }
}

static uint32_t
control_bits(unsigned float_mode)
{
   return (float_mode & FLOAT_ROUND_TO_ZERO ? MIR_ROUND_TO_ZERO : 0) |
          (float_mode & FLOAT_KEEP_DENORMALS_32 ? MIR_KEEP_FLOAT_DENORMALS : 0);
}

/* The messages that write the outputs wait for this one. */
static nir_ref
newest_output(const struct selector *sel)
{
   nir_ref newest = NIR_NONE;

   for (unsigned slot = 0; slot < SLOT_COUNT; slot++) {
      for (unsigned c = 0; c < 4; c++) {
         nir_ref value = sel->outputs[slot][c];
         if (value > newest && !nir_is_literal(sel->nir, value))
            newest = value;
      }
   }
   return newest;
}

void
gen_select(mir_shader *s, const nir_shader *nir, const struct value_plan *plan,
           struct gen_kernel *kernel, uint32_t debug)
{
   const struct select_stage *stage = stages[nir->info.stage];
   struct selector sel = {
      .s = s,
      .nir = nir,
      .plan = plan,
      .kernel = kernel,
      .debug = debug,
      .known_bits.arena = s->arena,
      .values = arena_zalloc(s->arena, mir_reg, nir->instrs.count),
      .last_writes = arena_zalloc(s->arena, nir_ref, nir->instrs.count),
   };
   vec_reserve(s->arena, &s->insts, nir->instrs.count + 32);
   vec_reserve(s->arena, &s->vregs, nir->instrs.count + 32);

   s->control_bits = control_bits(nir->info.float_mode);
   sel.r0 = select_payload(&sel, 1);
   stage->begin(&sel);
   if (nir->scratch_bytes) {
      s->scratch_bytes = nir->scratch_bytes * s->simd;
      sel.scratch_header = mir_new_block(s, 1);
      mir_scratch_header(s, sel.scratch_header, sel.r0);
      sel.scratch_lanes = select_lane_numbers(&sel);
   }

   nir_foreach_ref(nir, ref) {
      unsigned flags = nir_info_at(nir, ref)->flags;
      s->origin = ref;
      if (flags & NIR_OP_ALU)
         select_alu(&sel, ref);
      else if (flags & NIR_OP_CONTROL_FLOW)
         select_control_flow(&sel, ref);
      else
         select_intrinsic(&sel, ref);
   }

   s->origin = newest_output(&sel);
   stage->end(&sel);
   s->origin = NIR_NONE;
   select_insert_hoisted(&sel);
}
