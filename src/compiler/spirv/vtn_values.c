/* Checked access to operands, and the definition of results. */
#include <stdarg.h>
#include <stdio.h>

#include "compiler/spirv/flow/vtn_flow.h"

void
vtn_raise(const struct vtn_builder *b, enum error_kind kind, const char *format,
          ...)
{
   char problem[sizeof(((struct error *)NULL)->message)];
   va_list args;
   va_start(args, format);
   vsnprintf(problem, sizeof(problem), format, args);
   va_end(args);

   error_raise(b->nb.arena->exit, kind, b->in.w - b->module->words, "%s: %s",
               spirv_op_info(b->in.op)->name, problem);
}

void
vtn_unknown_instruction(const struct vtn_builder *b)
{
   vtn_unsupported(b, "this instruction is not supported here");
}

void
vtn_require_stage(const struct vtn_builder *b, enum shader_stage stage)
{
   if (b->info->stage != stage)
      vtn_fail(b, "only for the %s stage", shader_stage_name(stage));
}

void
vtn_require_derivatives(const struct vtn_builder *b)
{
   if (!b->info->derivative_group)
      vtn_require_stage(b, SHADER_FRAGMENT);
}

nir_ref *
vtn_alloc_refs(struct vtn_builder *b, const struct vtn_type *type)
{
   if (!type->base)
      vtn_require_value_type(b, type);
   vtn_spend(b, type->scalars);
   return arena_alloc(b->scratch, nir_ref, type->scalars);
}

nir_ref *
vtn_result(struct vtn_builder *b)
{
   nir_ref *refs = vtn_alloc_refs(b, b->in.type);
   b->in.result = refs;
   return refs;
}

static bool
is_vector_of(const struct vtn_type *type, enum vtn_kind base, unsigned bit_size,
             unsigned length)
{
   return type->base == base && (!bit_size || type->bit_size == bit_size) &&
          (!length || type->length == length);
}

nir_ref *
vtn_vector_result(struct vtn_builder *b, enum vtn_kind base, unsigned bit_size,
                  unsigned length)
{
   vtn_require_result(b, is_vector_of(b->in.type, base, bit_size, length));
   return vtn_result(b);
}

void
vtn_mark_non_uniform(struct vtn_builder *b, nir_ref ref)
{
   if (ref == NIR_NONE || nir_is_const(b->nb.shader, ref))
      return;
   while (b->non_uniform.count <= ref)
      vec_push(b->scratch, &b->non_uniform, false);
   b->non_uniform.data[ref] = true;
}

bool
vtn_is_non_uniform(const struct vtn_builder *b, nir_ref ref)
{
   return ref < b->non_uniform.count && b->non_uniform.data[ref];
}

static uint32_t
num_refs(const struct vtn_value *value)
{
   return value->kind == VTN_VALUE_POINTER ? VTN_POINTER_REFS
                                           : value->type->scalars;
}

/* Constants are visible everywhere, so they need no phi. */
static bool
needs_cell(const struct vtn_builder *b, nir_ref ref)
{
   return ref != NIR_NONE && !nir_is_const(b->nb.shader, ref);
}

static uint32_t
first_cell(const struct vtn_builder *b, uint32_t id)
{
   return b->flow->frame.first_cell + vtn_usage(b, id)->cell;
}

void
vtn_define_result(struct vtn_builder *b)
{
   uint32_t id = b->in.w[2], index = b->module->def_of_id[id];
   struct vtn_value *value = &b->values[index];
   const struct vtn_pointer *pointer = b->in.pointer;

   if (b->in.type->kind == VTN_POINTER && !pointer)
      pointer = vtn_unflatten_pointer(b, b->in.type, b->in.result);

   *value = (struct vtn_value){
      .kind = pointer ? VTN_VALUE_POINTER : VTN_VALUE_SSA,
      .escapes = b->flow->usage[index].escapes,
      .call = b->call,
      .type = b->in.type,
      .refs = pointer ? pointer->refs : b->in.result,
      .pointer = pointer,
   };

   if (unlikely(b->module->defs.data[index].flags & SPIRV_DEF_NON_UNIFORM)) {
      for (uint32_t i = 0; i < (pointer ? 1 : num_refs(value)); i++)
         vtn_mark_non_uniform(b, value->refs[i]);
   }
   if (unlikely(value->escapes)) {
      for (uint32_t i = 0; i < num_refs(value); i++) {
         if (needs_cell(b, value->refs[i]))
            vtn_write_cell(b, first_cell(b, id) + i, value->refs[i]);
      }
   }
}

static void
read_escaped(struct vtn_builder *b, uint32_t id, const struct vtn_value *value,
             nir_ref *refs)
{
   for (uint32_t i = 0; i < num_refs(value); i++) {
      refs[i] = value->refs[i];
      if (needs_cell(b, refs[i])) {
         refs[i] = vtn_read_cell(b, first_cell(b, id) + i,
                                 nir_bit_size(&b->nb, refs[i]));
      }
      if (vtn_is_non_uniform(b, value->refs[i]))
         vtn_mark_non_uniform(b, refs[i]);
   }
}

static const struct vtn_value *
value_operand(const struct vtn_builder *b, uint32_t word)
{
   uint32_t id = vtn_word(b, word);
   const struct vtn_value *value = vtn_value(b, id);

   if (unlikely(value->kind < VTN_VALUE_CONSTANT ||
                (value->call && value->call != b->call)))
      vtn_fail(b, "%%%u is no value that is defined here", id);
   return value;
}

const struct vtn_type *
vtn_type_operand(const struct vtn_builder *b, uint32_t word)
{
   const struct vtn_value *value = vtn_value(b, vtn_word(b, word));
   if (unlikely(value->kind != VTN_VALUE_TYPE))
      vtn_fail(b, "%%%u is no type that is defined here", b->in.w[word]);
   return value->type;
}

const struct vtn_pointer *
vtn_pointer_operand(struct vtn_builder *b, uint32_t word)
{
   const struct vtn_value *value = value_operand(b, word);
   uint32_t id = b->in.w[word];

   if (value->type->kind != VTN_POINTER)
      vtn_fail(b, "%%%u is no pointer", id);
   if (value->kind == VTN_VALUE_CONSTANT)
      return vtn_unflatten_pointer(b, value->type, vtn_build_constant(b, id));
   if (!value->escapes)
      return value->pointer;

   struct vtn_pointer *copy =
      arena_copy(b->scratch, value->pointer, sizeof(*copy));
   read_escaped(b, id, value, copy->refs);
   return copy;
}

struct vtn_ssa
vtn_operand(struct vtn_builder *b, uint32_t word)
{
   const struct vtn_value *value = value_operand(b, word);
   uint32_t id = b->in.w[word];

   if (likely(value->kind == VTN_VALUE_SSA && !value->escapes))
      return (struct vtn_ssa){value->type, value->refs};
   if (value->kind == VTN_VALUE_CONSTANT) {
      struct vtn_ssa constant = {value->type, vtn_build_constant(b, id)};
      if (unlikely(b->options->check) && b->call)
         constant.refs = vtn_poison_undefs(b, constant);
      return constant;
   }

   nir_ref *refs = vtn_alloc_refs(b, value->type);
   if (value->kind == VTN_VALUE_POINTER)
      vtn_flatten_pointer(b, vtn_pointer_operand(b, word), refs);
   else
      read_escaped(b, id, value, refs);
   return (struct vtn_ssa){value->type, refs};
}

static void
require_operand(const struct vtn_builder *b, uint32_t word, bool condition)
{
   if (unlikely(!condition))
      vtn_fail(b, "%%%u has the wrong type", b->in.w[word]);
}

const nir_ref *
vtn_typed_operand(struct vtn_builder *b, uint32_t word,
                  const struct vtn_type *type)
{
   struct vtn_ssa value = vtn_operand(b, word);
   require_operand(b, word,
                   value.type == type || vtn_types_match(b, value.type, type));
   return value.refs;
}

struct vtn_ssa
vtn_vector_operand(struct vtn_builder *b, uint32_t word, enum vtn_kind base,
                   unsigned bit_size, unsigned length)
{
   struct vtn_ssa value = vtn_operand(b, word);
   require_operand(b, word, is_vector_of(value.type, base, bit_size, length));
   return value;
}

nir_ref
vtn_scalar_operand(struct vtn_builder *b, uint32_t word, enum vtn_kind base)
{
   unsigned bit_size = base == VTN_BOOL ? 1 : 32;
   return vtn_vector_operand(b, word, base, bit_size, 1).refs[0];
}

nir_ref
vtn_index_operand(struct vtn_builder *b, uint32_t word)
{
   struct vtn_ssa value = vtn_vector_operand(b, word, VTN_INT, 0, 1);
   nir_ref index = value.refs[0];
   /* Compilers index with unsigned bytes, and mean them so. A pointer's element
    * is the one place where a negative index is of use.
    */
   bool is_element = word == 4 && (b->in.op == SpvOpPtrAccessChain ||
                                   b->in.op == SpvOpInBoundsPtrAccessChain);
   nir_ref resized =
      vtn_resize(&b->nb, index, 32, value.type->is_signed || is_element);

   if (unlikely(vtn_is_non_uniform(b, index)))
      vtn_mark_non_uniform(b, resized);
   return resized;
}

void
vtn_forward_operand(struct vtn_builder *b, uint32_t word)
{
   const struct vtn_type *type = b->in.type;

   if (type->kind != VTN_POINTER) {
      b->in.result = vtn_typed_operand(b, word, type);
      return;
   }
   b->in.pointer = vtn_pointer_operand(b, word);
   require_operand(b, word,
                   vtn_types_match(b, value_operand(b, word)->type, type) &&
                      vtn_types_match(b, b->in.pointer->type, type->element));
}
