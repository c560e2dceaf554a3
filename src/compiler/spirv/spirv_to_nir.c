/* Translates one entry point: the module's types and constants, the execution
 * modes, the global variables that its functions use, and then the code.
 */
#include "compiler/spirv/flow/vtn_flow.h"

#define MAX_INVOCATIONS (1u << 16)

struct globals {
   VEC(const uint32_t *) variables;
   const uint32_t *workgroup_size; /* The constant that is that built-in. */
};

static void
note_variable(struct vtn_builder *b, struct globals *globals)
{
   const struct vtn_type *type = vtn_type_operand(b, 1);

   vtn_require(b, type->kind == VTN_POINTER && type->element,
               "its type is no pointer");
   vtn_define_root(b, b->in.w[2]);
   vec_push(b->scratch, &globals->variables, b->in.w);
}

static void
note_constant(struct vtn_builder *b, struct globals *globals)
{
   vtn_declare_constant(b);
   if (b->in.type->kind == VTN_VECTOR &&
       vtn_decorations(b, b->in.w[2]).built_in == SpvBuiltInWorkgroupSize)
      globals->workgroup_size = b->in.w;
}

static void
read_globals(struct vtn_builder *b, struct globals *globals)
{
   const struct spirv_module *m = b->module;

   for (const uint32_t *w = &m->words[SPIRV_HEADER_WORDS];
        w != &m->words[m->globals_end]; w += spirv_length(w)) {
      SpvOp op = spirv_opcode(w);
      enum spirv_class op_class = spirv_op_info(op)->op_class;

      if (op_class == SPIRV_CLASS_PREAMBLE || op == SpvOpExtension ||
          op == SpvOpExtInstImport || spirv_is_remark(m, w))
         continue;

      vtn_seek(b, w);
      if (op_class == SPIRV_CLASS_TYPE)
         vtn_declare_type(b);
      else if (op_class == SPIRV_CLASS_CONSTANT || op == SpvOpUndef)
         note_constant(b, globals);
      else if (op == SpvOpVariable)
         note_variable(b, globals);
      else
         vtn_fail(b, "it is outside any function");
   }
}

/* The built-in overrides the execution modes. */
static void
settle_workgroup_size(struct vtn_builder *b, const uint32_t *entry,
                      const uint32_t *built_in)
{
   uint32_t *size = b->info->workgroup_size;
   uint64_t invocations = 1;

   if (built_in) {
      vtn_seek(b, built_in);
      const nir_ref *refs = vtn_vector_operand(b, 2, VTN_INT, 32, 3).refs;
      for (unsigned i = 0; i < 3; i++)
         size[i] = nir_const_value(b->nb.shader, refs[i]);
   }

   vtn_seek(b, entry);
   for (unsigned i = 0; i < 3; i++) {
      invocations *= size[i];
      vtn_require(b, invocations, "its workgroup size is missing or zero");
      if (invocations > MAX_INVOCATIONS)
         vtn_over_limit(b, "its workgroup has over %u invocations",
                        MAX_INVOCATIONS);
   }

   unsigned group = b->info->derivative_group;
   vtn_require(b, group != DERIVATIVES_LINEAR || invocations % 4 == 0,
               "derivatives need a multiple of four invocations");
   vtn_require(b, group != DERIVATIVES_QUADS || (size[0] | size[1]) % 2 == 0,
               "derivatives in quads need an even width and height");
}

/* Some variables count although no function names them: an output that has an
 * initialiser or may be captured, a workgroup block that zeroes those that it
 * overlaps, and one whose address initialises another.
 */
static void
use_initialized(struct vtn_builder *b, const struct spirv_entry_point *entry,
                const struct globals *globals)
{
   const uint32_t *words = b->module->words, *w = &words[entry->offset];

   for (uint32_t i = entry->interface; i < spirv_length(w); i++) {
      const struct spirv_def *def = spirv_def(b->module, w[i]);
      const uint32_t *variable = &words[def->offset];

      if (def->op != SpvOpVariable || def->offset >= b->module->globals_end)
         vtn_fail(b, "%%%u in its interface is no global variable", w[i]);
      if (variable[3] == SpvStorageClassOutput &&
          (spirv_length(variable) > 4 || b->has_feedback))
         vtn_usage(b, w[i])->is_used = true;
      if (variable[3] == SpvStorageClassWorkgroup && spirv_length(variable) > 4)
         vtn_usage(b, w[i])->is_used |=
            vtn_value(b, variable[1])->type->element->is_block;
   }
   vec_foreach(&globals->variables, each) {
      if (spirv_length(*each) > 4 && vtn_usage(b, (*each)[2])->is_used)
         vtn_usage(b, (*each)[4])->is_used = true;
   }
}

static void
declare_variables(struct vtn_builder *b, const struct globals *globals)
{
   vtn_add_cells(b, NULL, 1);
   if (b->info->stage == SHADER_FRAGMENT)
      vtn_write_cell(b, VTN_KILLED_CELL, nir_imm_bool(&b->nb, false));

   vec_foreach(&globals->variables, w) {
      const struct vtn_usage *usage = vtn_usage(b, (*w)[2]);
      if (!usage->is_used)
         continue;

      vtn_seek(b, *w);
      b->in.type = vtn_type_operand(b, 1);
      vtn_declare_global(b, usage->is_indexed);
      vtn_define_result(b);
   }
}

static void
translate(struct vtn_builder *b, const struct spirv_entry_point *entry)
{
   const uint32_t *w = &b->module->words[entry->offset];
   struct globals globals = {0};

   vtn_seek(b, w);
   b->info->stage = vtn_read_stage(b);
   b->info->entry =
      arena_copy(b->nb.arena, entry->name, strlen(entry->name) + 1);
   b->info->spirv_version = b->module->version;

   vtn_apply_float_controls(b, w[2]);
   read_globals(b, &globals);
   vtn_seek(b, w);
   vtn_apply_execution_modes(b);
   if (b->info->stage == SHADER_COMPUTE)
      settle_workgroup_size(b, w, globals.workgroup_size);

   vtn_seek(b, w);
   const struct vtn_function *function = vtn_analyze(b, 2);
   vtn_seek(b, w);
   use_initialized(b, entry, &globals);
   if (b->options->check)
      vtn_begin_checks(b);
   declare_variables(b, &globals);

   vtn_seek(b, w);
   vtn_begin_inputs(b);
   vtn_emit_entry_point(b, function);
   vtn_seek(b, w);
   if (b->info->stage != SHADER_GEOMETRY)
      vtn_store_outputs(b);
   if (b->has_feedback)
      vtn_describe_feedback(b);
}

nir_shader *
spirv_to_nir(const struct spirv_module *module,
             const struct spirv_to_nir_options *options, arena *a,
             arena *scratch)
{
   struct vtn_flow flow = {
      .functions =
         arena_zalloc(scratch, struct vtn_function, module->functions.count),
      .usage = arena_zalloc(scratch, struct vtn_usage, module->defs.count),
   };
   struct vtn_builder b = {
      .scratch = scratch,
      .module = module,
      .options = options,
      .values = arena_zalloc(scratch, struct vtn_value, module->defs.count),
      .flow = &flow,
      .work_left = vtn_work_limit(module),
   };

   assert(options->entry_point < module->entry_points.count);
   nir_builder_init_sized(&b.nb, module->defs.count * 3 / 4, a, scratch);
   b.info = &b.nb.shader->info;
   translate(&b, &module->entry_points.data[options->entry_point]);
   return b.nb.shader;
}
