/* Finds the forms of what a module stores where no declaration tells them:
 * through a device address, and in integers that hold the bits of floats.
 *
 * Such bits flow from a cast or a packing to all that is computed from it,
 * until they are a float or a condition again. A variable and all pointers into
 * it are as one. That is coarse for a buffer, whose counters would pass for
 * packed channels, so only the wide forms are followed through one.
 */
#include <spirv/unified1/GLSL.std.450.h>

#include "intel/vulkan/sweep/sweep_private.h"
#include "intel/vulkan/sweep/words.h"

struct search {
   struct sweep_shader *shader;
   const struct spirv_module *module;
   arena *arena;
   /* For each definition: of the scalars in a type, or of the floats whose bits
    * may be in a value, behind a pointer or in a function's result.
    */
   uint16_t *forms;
   bool has_changed;
};

struct store {
   uint32_t pointer; /* 0 if the instruction is no store. */
   uint32_t value;   /* Or what is copied from. */
};

static uint16_t *
forms_of(const struct search *s, uint32_t id)
{
   return &s->forms[spirv_def_index(s->module, id)];
}

static bool
points_into(const uint32_t *type, SpvStorageClass storage)
{
   return spirv_opcode(type) == SpvOpTypePointer && operand(type, 2) == storage;
}

static bool
points_into_descriptor(const uint32_t *type)
{
   return points_into(type, SpvStorageClassStorageBuffer) ||
          points_into(type, SpvStorageClassUniform);
}

static struct store
read_store(const uint32_t *w)
{
   SpvOp op = spirv_opcode(w);

   if (op == SpvOpStore || op == SpvOpCopyMemory)
      return (struct store){operand(w, 1), operand(w, 2)};
   if (op == SpvOpAtomicStore)
      return (struct store){operand(w, 1), operand(w, 4)};
   if (op == SpvOpAtomicCompareExchange)
      return (struct store){operand(w, 3), operand(w, 7)};
   if ((op >= SpvOpAtomicExchange && op <= SpvOpAtomicXor) ||
       op == SpvOpAtomicFAddEXT || op == SpvOpAtomicFMinEXT ||
       op == SpvOpAtomicFMaxEXT)
      return (struct store){operand(w, 3), operand(w, 6)};
   return (struct store){0};
}

static void
note_type(struct search *s, const uint32_t *w)
{
   uint16_t *forms = forms_of(s, operand(w, 1));

   switch (spirv_opcode(w)) {
   case SpvOpTypeFloat: *forms = sweep_float_form(operand(w, 2) / 8); break;
   case SpvOpTypeInt:
   case SpvOpTypePointer:
   case SpvOpTypeForwardPointer: *forms = SWEEP_INTEGER; break;
   case SpvOpTypeVector:
   case SpvOpTypeMatrix:
   case SpvOpTypeArray: *forms = *forms_of(s, operand(w, 2)); break;
   case SpvOpTypeStruct:
      for (uint32_t word = 2; word < spirv_length(w); word++)
         *forms |= *forms_of(s, w[word]);
      break;
   default: break;
   }
}

/* ---- The flow of bits ---- */

static bool
is_access_chain(const uint32_t *w)
{
   return spirv_opcode(w) == SpvOpAccessChain ||
          spirv_opcode(w) == SpvOpInBoundsAccessChain;
}

static bool
is_value(const struct spirv_module *m, uint32_t id)
{
   return spirv_op_info(spirv_def(m, id)->op)->result_word == 2;
}

static uint32_t
bits_in(const struct search *s, uint32_t id)
{
   return is_value(s->module, id) ? *forms_of(s, id) : 0;
}

static void
add_bits(struct search *s, uint32_t id, uint32_t forms)
{
   const struct spirv_module *m = s->module;
   if (points_into_descriptor(type_of(m, id)) ||
       points_into(type_of(m, id), SpvStorageClassPhysicalStorageBuffer))
      forms &= SWEEP_WIDE_FORMS;
   if (!(forms & ~*forms_of(s, id)) || !is_value(m, id))
      return;

   SpvOp scalar = spirv_opcode(innermost(m, type_of(m, id)));
   if (scalar != SpvOpTypeFloat && scalar != SpvOpTypeBool) {
      *forms_of(s, id) |= forms;
      s->has_changed = true;
   }
}

static void
flow(struct search *s, uint32_t from, uint32_t to)
{
   add_bits(s, to, bits_in(s, from));
   if (spirv_opcode(type_of(s->module, from)) == SpvOpTypePointer &&
       spirv_opcode(type_of(s->module, to)) == SpvOpTypePointer)
      add_bits(s, from, bits_in(s, to));
}

static void
flow_into_parameters(struct search *s, const uint32_t *call)
{
   const struct spirv_module *m = s->module;
   const uint32_t *w = definition(m, operand(call, 3));
   if (spirv_opcode(w) != SpvOpFunction)
      return;

   for (uint32_t word = 4;
        w < m->words + m->num_words && spirv_opcode(w) != SpvOpLabel;
        w += spirv_length(w)) {
      if (spirv_opcode(w) == SpvOpFunctionParameter)
         flow(s, operand(call, word++), w[2]);
   }
}

static void
flow_into_result(struct search *s, const uint32_t *w)
{
   const struct spirv_op_info *info = spirv_op_info(spirv_opcode(w));
   /* An index is not among the bits that it leads to. */
   uint32_t end = is_access_chain(w) ? 4 : spirv_length(w);

   for (uint32_t word = 3; info->result_word == 2 && word < end; word++) {
      if (spirv_word_is_id(info, word) || spirv_opcode(w) == SpvOpPhi)
         flow(s, w[word], w[2]);
   }
}

static void
spread_bits(struct search *s)
{
   uint32_t function = 0;

   foreach_word(s->module, w, s->module->num_words) {
      struct store store = read_store(w);

      if (store.pointer)
         flow(s, store.value, store.pointer);
      if (spirv_opcode(w) == SpvOpFunction)
         function = w[2];
      else if (spirv_opcode(w) == SpvOpReturnValue)
         flow(s, w[1], function);
      else if (spirv_opcode(w) == SpvOpFunctionCall)
         flow_into_parameters(s, w);
      flow_into_result(s, w);
   }
}

static uint32_t
packed_form(uint32_t glsl_instruction)
{
   switch (glsl_instruction) {
   case GLSLstd450PackHalf2x16: return SWEEP_HALF;
   case GLSLstd450PackUnorm4x8: return SWEEP_UNORM_4X8;
   case GLSLstd450PackSnorm4x8: return SWEEP_SNORM_4X8;
   case GLSLstd450PackUnorm2x16: return SWEEP_UNORM_2X16;
   case GLSLstd450PackSnorm2x16: return SWEEP_SNORM_2X16;
   default: return 0;
   }
}

static void
note_cast(struct search *s, const uint32_t *w)
{
   if (spirv_opcode(w) == SpvOpBitcast) {
      uint32_t type = operand(definition(s->module, w[3]), 1);
      add_bits(s, w[2], *forms_of(s, type) & ~SWEEP_INTEGER);
   } else if (spirv_opcode(w) == SpvOpExtInst &&
              !spirv_is_non_semantic(s->module, w)) {
      add_bits(s, w[2], packed_form(w[4]));
   }
}

/* ---- Stores ---- */

/* Returns the variable that the pointer is into, or 0 if that is not plain. */
static uint32_t
trace_pointer(const struct spirv_module *m, uint32_t pointer, unsigned depth,
              struct sweep_indices *indices)
{
   const uint32_t *w = definition(m, pointer);
   if (spirv_opcode(w) == SpvOpVariable)
      return pointer;
   if (!is_access_chain(w) || depth == MAX_TYPE_DEPTH)
      return 0;

   uint32_t variable = trace_pointer(m, w[3], depth + 1, indices);
   for (uint32_t word = 4; variable && word < spirv_length(w); word++) {
      const uint32_t *index = definition(m, w[word]);
      sweep_add_index(indices, spirv_opcode(index) == SpvOpConstant
                                  ? operand(index, 3)
                                  : SWEEP_ANY_INDEX);
   }
   return variable;
}

static void
note_store(struct search *s, const uint32_t *w)
{
   const struct spirv_module *m = s->module;
   struct store store = read_store(w);
   const uint32_t *type = type_of(m, store.pointer);
   uint32_t bits = bits_in(s, store.value);

   if (points_into(type, SpvStorageClassPhysicalStorageBuffer)) {
      /* A constant is never rounded in another way. */
      bool is_constant =
         spirv_opcode(w) == SpvOpStore &&
         spirv_op_info(spirv_def(m, store.value)->op)->op_class ==
            SPIRV_CLASS_CONSTANT;
      uint32_t forms =
         *forms_of(s, operand(type, 3)) | (bits & SWEEP_WIDE_FORMS);

      s->shader->writes_addresses = true;
      s->shader->addressed_forms |= is_constant ? forms & SWEEP_INTEGER : forms;
   } else if (bits && points_into_descriptor(type)) {
      struct sweep_cast_store cast = {.forms = bits};
      cast.variable = trace_pointer(m, store.pointer, 0, &cast.indices);
      vec_push(s->arena, &s->shader->cast_stores, cast);
   }
}

void
sweep_find_forms(struct sweep_shader *shader, arena *a)
{
   const struct spirv_module *m = shader->module;
   struct search s = {shader, m, a, arena_zalloc(a, uint16_t, m->defs.count),
                      false};

   foreach_word(m, w, m->globals_end)
      note_type(&s, w);
   foreach_word(m, w, m->num_words)
      note_cast(&s, w);
   while (s.has_changed) {
      s.has_changed = false;
      spread_bits(&s);
   }
   foreach_word(m, w, m->num_words)
      note_store(&s, w);
}
