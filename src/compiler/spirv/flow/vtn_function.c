/* Emits the instructions of a block, and inlines the functions that it calls.
 */
#include "compiler/spirv/flow/vtn_flow.h"

/* Sets the result to what a phi's or a call's cells hold. */
static void
read_result(struct vtn_builder *b, uint32_t first_cell)
{
   const struct vtn_type *type = b->in.type;
   assert(type);

   const uint8_t *sizes = vtn_bit_sizes(b, type);
   nir_ref *refs = vtn_result(b);

   for (uint32_t i = 0; i < type->scalars; i++)
      refs[i] = vtn_read_cell(b, first_cell + i, sizes[i]);
}

/* Leaves the function's cells in place, and returns the first. */
static uint32_t
emit_body(struct vtn_builder *b, const struct vtn_function *function)
{
   struct vtn_flow *flow = b->flow;
   const struct vtn_frame caller = flow->frame;
   uint32_t first =
      vtn_add_cells(b, function->cells.data, function->cells.count);

   flow->frame = (struct vtn_frame){.function = function, .first_cell = first};
   vec_foreach(&function->flags, label)
      flow->cells.data[first + (*label)->flag].ref =
         nir_imm_bool(&b->nb, false);
   function->blocks->reached_in = b->call;
   vtn_emit_arm(b, &function->body);
   flow->frame = caller;
   return first;
}

/* A parameter may be Volatile or Coherent where its argument is not. An image
 * is loaded as a bare descriptor, so the flag goes to its whole binding.
 */
static void
decorate_pointer_parameter(struct vtn_builder *b)
{
   if (!(vtn_decorations(b, b->in.w[2]).flags & VTN_VOLATILE))
      return;

   struct vtn_pointer *pointer =
      arena_copy(b->scratch, b->in.pointer, sizeof(*pointer));
   pointer->flags |= VTN_VOLATILE;
   if (b->in.type->storage == SpvStorageClassUniformConstant &&
       pointer->mode == VTN_MODE_DESCRIPTOR)
      b->resource_flags.data[pointer->resource] |= VTN_VOLATILE;
   b->in.pointer = pointer;
}

static void
pass_arguments(struct vtn_builder *b, const struct vtn_function *callee,
               uint32_t callee_call)
{
   const uint32_t *call = b->in.w;
   uint32_t caller_call = b->call;

   vtn_spend(b, callee->parameters.count);
   for (uint32_t i = 0; i < callee->parameters.count; i++) {
      vtn_seek(b, callee->parameters.data[i]);
      const struct vtn_type *type = vtn_type_operand(b, 1);

      vtn_seek(b, call);
      b->in.type = type;
      vtn_forward_operand(b, 4 + i);

      b->in.w = callee->parameters.data[i];
      b->call = callee_call;
      if (type->kind == VTN_POINTER)
         decorate_pointer_parameter(b);
      vtn_define_result(b);
      b->call = caller_call;
   }
}

static void
emit_call(struct vtn_builder *b)
{
   const struct vtn_function *callee = vtn_analyze(b, 3);
   const struct vtn_instruction call = b->in;
   uint32_t caller_call = b->call, callee_call = ++b->flow->num_calls;
   uint32_t line = b->nb.line;

   vtn_require_result(b, vtn_types_match(b, call.type, callee->type->element));
   pass_arguments(b, callee, callee_call);
   b->call = callee_call;
   uint32_t first_cell = emit_body(b, callee);
   b->call = caller_call;
   b->in = call;
   b->nb.line = line;

   read_result(b, first_cell);
   b->flow->cells.count = first_cell;
}

static void
read_clock(struct vtn_builder *b)
{
   nir_builder *nb = &b->nb;
   nir_ref *result = vtn_vector_result(b, VTN_INT, 0, 0);

   if (vtn_constant_operand(b, 3) != SpvScopeSubgroup)
      vtn_unsupported(b, "only a subgroup's clock is supported");
   vtn_require_result(b, b->in.type->bit_size >= 32 && b->in.type->words == 2);

   nir_ref clock = nir_load_clock(nb);
   nir_ref low = nir_extract(nb, clock, 0), high = nir_extract(nb, clock, 1);
   result[0] = b->in.type->length == 1 ? nir_pack_64(nb, low, high) : low;
   if (b->in.type->length == 2)
      result[1] = high;
}

static void
handle_unclassified(struct vtn_builder *b)
{
   nir_builder *nb = &b->nb;

   switch (b->in.op) {
   case SpvOpExtInst: vtn_handle_glsl450(b); break;
   case SpvOpFunctionCall: emit_call(b); break;
   case SpvOpUndef:
      b->in.result = vtn_undefined_value(b, b->in.type);
      if (b->options->check) {
         b->in.result =
            vtn_poison_undefs(b, (struct vtn_ssa){b->in.type, b->in.result});
      }
      break;
   case SpvOpPhi:
      read_result(b, b->flow->frame.first_cell +
                        vtn_usage(b, b->in.w[2])->phi_cell);
      break;
   case SpvOpDemoteToHelperInvocation:
      vtn_require_stage(b, SHADER_FRAGMENT);
      nir_demote_if(nb, nir_imm_bool(nb, true));
      break;
   case SpvOpIsHelperInvocationEXT:
      vtn_require_stage(b, SHADER_FRAGMENT);
      *vtn_vector_result(b, VTN_BOOL, 1, 1) = nir_is_helper_invocation(nb);
      break;
   case SpvOpBeginInvocationInterlockEXT:
   case SpvOpEndInvocationInterlockEXT:
      vtn_require_stage(b, SHADER_FRAGMENT);
      nir_barrier(nb, VTN_MEMORY_BUFFERS | VTN_MEMORY_IMAGES, false,
                  b->in.op == SpvOpBeginInvocationInterlockEXT);
      break;
   case SpvOpEmitVertex:
   case SpvOpEmitStreamVertex:
   case SpvOpEndPrimitive:
   case SpvOpEndStreamPrimitive: vtn_handle_primitive(b); break;
   case SpvOpReadClockKHR: read_clock(b); break;
   case SpvOpSelectionMerge: break;
   case SpvOpLoopMerge: vtn_note_loop_line(b); break;
   default: vtn_unknown_instruction(b);
   }
}

static void
emit_local(struct vtn_builder *b)
{
   const struct vtn_usage *usage = vtn_usage(b, b->in.w[2]);

   if (usage->is_used) {
      vtn_declare_local(b, usage->is_indexed,
                        b->flow->frame.first_cell + usage->cell);
      vtn_define_result(b);
   }
}

static void
emit_instruction(struct vtn_builder *b)
{
   const struct spirv_op_info *info = spirv_op_info(b->in.op);
   bool has_value = info->result_word == 2;

   b->nb.flags = b->alu_flags;
   if (has_value) {
      b->in.type = vtn_type_operand(b, 1);
      if (spirv_def(b->module, b->in.w[2])->flags & SPIRV_DEF_EXACT)
         b->nb.flags = NIR_EXACT;
   }
   if (b->in.op == SpvOpVariable) {
      emit_local(b);
      return;
   }

   switch (info->op_class) {
   case SPIRV_CLASS_ALU: vtn_handle_alu(b); break;
   case SPIRV_CLASS_COMPOSITE: vtn_handle_composite(b); break;
   case SPIRV_CLASS_MEMORY: vtn_handle_memory(b); break;
   case SPIRV_CLASS_ATOMIC: vtn_handle_atomic(b); break;
   case SPIRV_CLASS_BARRIER: vtn_handle_barrier(b); break;
   case SPIRV_CLASS_IMAGE: vtn_handle_image(b); break;
   case SPIRV_CLASS_SUBGROUP: vtn_handle_subgroup(b); break;
   default: handle_unclassified(b);
   }
   if (has_value)
      vtn_define_result(b);
}

void
vtn_emit_block(struct vtn_builder *b, const struct vtn_block *block)
{
   vtn_begin_block_lines(b);
   vtn_foreach_instruction(block, w)
   {
      vtn_seek(b, w);
      vtn_spend(b, b->in.length);
      if (b->nb.shader->instrs.count > NIR_MAX_PLANNED_INSTRS) {
         vtn_over_limit(b, "the inlined shader has over %u instructions",
                        NIR_MAX_PLANNED_INSTRS);
      }
      if (spirv_is_remark(b->module, w)) {
         vtn_handle_remark(b);
         continue;
      }
      if (unlikely(b->options->locate_words))
         vtn_locate(b, w);
      emit_instruction(b);
   }
   if (unlikely(b->options->locate_words))
      vtn_locate(b, block->terminator);
   b->nb.flags = 0;
}

void
vtn_emit_entry_point(struct vtn_builder *b, const struct vtn_function *function)
{
   vtn_seek(b, function->declaration);
   vtn_require(b,
               function->type->length == 0 &&
                  function->type->element->kind == VTN_VOID,
               "an entry point has no parameters and no result");
   b->call = ++b->flow->num_calls;
   emit_body(b, function);
}
