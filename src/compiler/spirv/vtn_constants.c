/* Constants and their specialisation. A constant reaches the IR only when code
 * uses it, so that those of debug information leave no trace.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "compiler/spirv/vtn_private.h"
#include "util/c_locale.h"

static bool
parse_bool(const char *text, uint64_t *bits)
{
   *bits = strcmp(text, "true") == 0 || strcmp(text, "1") == 0;
   return *bits || strcmp(text, "false") == 0 || strcmp(text, "0") == 0;
}

static bool
parse_float(const char *text, unsigned bit_size, uint64_t *bits)
{
   locale_t host = use_c_locale();
   char *end;
   errno = 0;
   double value = bit_size == 32 ? strtof(text, &end) : strtod(text, &end);
   bool says_infinity = isinf(value) && errno != ERANGE;
   uselocale(host);

   *bits = nir_float_bits(value, bit_size);
   bool is_infinite =
      (*bits & bit_mask(bit_size - 1)) == nir_float_bits(INFINITY, bit_size);
   return end != text && !*end && is_infinite == says_infinity;
}

/* Hexadecimal gives the bits themselves, so it may set the sign. */
static bool
parse_integer(const char *text, const struct vtn_type *type, uint64_t *bits)
{
   bool is_negative = text[0] == '-';
   const char *digits = text + (is_negative || text[0] == '+');
   bool is_hex = digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X');

   char *end;
   errno = 0;
   uint64_t magnitude = strtoull(digits, &end, is_hex ? 16 : 10);
   uint64_t largest = bit_mask(type->bit_size - (type->is_signed && !is_hex));
   if (is_negative)
      largest = type->is_signed ? bit_mask(type->bit_size - 1) + 1 : 0;

   *bits = is_negative ? -magnitude : magnitude;
   return digits[0] >= '0' && digits[0] <= '9' && !*end && errno == 0 &&
          magnitude <= largest;
}

static uint64_t
specialized_bits(const struct vtn_builder *b,
                 const struct spirv_specialization *given)
{
   const struct vtn_type *type = b->in.type;
   uint64_t bits = given->bits;
   const char *wanted = NULL;

   if (given->kind == SPIRV_SPEC_BITS)
      return type->kind == VTN_BOOL ? bits != 0 : bits;

   if (type->kind == VTN_BOOL && !parse_bool(given->text, &bits))
      wanted = "true or false";
   else if (type->kind == VTN_FLOAT &&
            !parse_float(given->text, type->bit_size, &bits))
      wanted = "a float";
   else if (type->kind == VTN_INT && !parse_integer(given->text, type, &bits))
      wanted = type->is_signed ? "a signed integer" : "an unsigned integer";

   if (wanted) {
      vtn_fail(b, "specialisation constant %u takes %s, which \"%.60s\" is not",
               given->id, wanted, given->text);
   }
   return bits;
}

static uint64_t
specialize(struct vtn_builder *b, uint64_t bits)
{
   uint32_t spec_id = vtn_decorations(b, b->in.w[2]).spec_id;

   for (unsigned i = 0; i < b->options->num_specializations; i++) {
      const struct spirv_specialization *given =
         &b->options->specializations[i];
      if (spec_id != VTN_UNSET && given->id == spec_id)
         bits = specialized_bits(b, given);
   }
   return bits & bit_mask(b->in.type->bit_size);
}

static uint64_t
literal_bits(const struct vtn_builder *b)
{
   const struct vtn_type *type = b->in.type;

   vtn_require_result(b, type->kind == VTN_INT || type->kind == VTN_FLOAT);
   vtn_require(b, b->in.length == 3 + type->words,
               "the literal has the wrong size");
   uint64_t high = type->words > 1 ? b->in.w[4] : 0;
   return (b->in.w[3] | high << 32) & bit_mask(type->bit_size);
}

static uint64_t
boolean_bits(const struct vtn_builder *b)
{
   vtn_require_result(b, b->in.type->kind == VTN_BOOL);
   return b->in.op == SpvOpConstantTrue || b->in.op == SpvOpSpecConstantTrue;
}

static void
check_constituents(struct vtn_builder *b)
{
   const struct vtn_type *type = b->in.type;

   vtn_require_result(b, vtn_is_composite(type));
   vtn_require(b, b->in.length - 3 == type->length,
               "the number of constituents is wrong");
   for (uint32_t i = 0; i < type->length; i++) {
      const struct vtn_value *part = vtn_value(b, b->in.w[3 + i]);
      if (part->kind != VTN_VALUE_CONSTANT ||
          !vtn_types_match(b, part->type, vtn_child_type(type, i)))
         vtn_fail(b, "%%%u is no constant of the right type", b->in.w[3 + i]);
   }
}

/* Runs the operation as an instruction, which the builder folds. */
static void
evaluate_operation(struct vtn_builder *b, struct vtn_value *value)
{
   const struct spirv_op_info *info = spirv_op_info(b->in.w[3]);
   uint32_t length = b->in.length - 1;

   vtn_require(b,
               (info->op_class == SPIRV_CLASS_ALU ||
                info->op_class == SPIRV_CLASS_COMPOSITE) &&
                  b->in.type->kind != VTN_POINTER,
               "this operation cannot give a constant");
   vtn_require(b, length >= info->min_words, "an operand is missing");

   /* Seen from one word later, the operands are where handlers expect them. */
   struct vtn_instruction whole = b->in;
   b->in.op = (SpvOp)whole.w[3];
   b->in.w++;
   b->in.length = length;
   if (info->op_class == SPIRV_CLASS_ALU)
      vtn_handle_alu(b);
   else
      vtn_handle_composite(b);
   const nir_ref *computed = b->in.result;
   b->in = whole;

   /* What has not folded came from an OpUndef, which may as well be 0. */
   nir_ref *refs = vtn_result(b);
   for (uint32_t i = 0; i < whole.type->scalars; i++) {
      refs[i] = computed[i];
      if (!nir_is_const(b->nb.shader, refs[i]))
         refs[i] = nir_imm(&b->nb, nir_bit_size(&b->nb, refs[i]), 0);
   }
   value->refs = refs;
   if (whole.type->scalars == 1)
      value->bits = nir_const_value(b->nb.shader, refs[0]);
}

void
vtn_declare_constant(struct vtn_builder *b)
{
   b->in.type = vtn_type_operand(b, 1);
   struct vtn_value value = {.kind = VTN_VALUE_CONSTANT, .type = b->in.type};

   switch (b->in.op) {
   case SpvOpConstantTrue:
   case SpvOpConstantFalse: value.bits = boolean_bits(b); break;
   case SpvOpConstant: value.bits = literal_bits(b); break;
   case SpvOpSpecConstantTrue:
   case SpvOpSpecConstantFalse:
      value.bits = specialize(b, boolean_bits(b));
      break;
   case SpvOpSpecConstant: value.bits = specialize(b, literal_bits(b)); break;
   case SpvOpConstantComposite:
   case SpvOpSpecConstantComposite: check_constituents(b); break;
   case SpvOpSpecConstantOp: evaluate_operation(b, &value); break;
   case SpvOpConstantNull:
   case SpvOpUndef: break;
   default: vtn_unknown_instruction(b);
   }
   *vtn_value(b, b->in.w[2]) = value;
}

static nir_ref *
fill_null(struct vtn_builder *b, const struct vtn_type *type, nir_ref *refs)
{
   if (vtn_is_composite(type)) {
      vtn_spend(b, type->length);
      for (uint32_t i = 0; i < type->length; i++)
         refs = fill_null(b, vtn_child_type(type, i), refs);
      return refs;
   }

   if (type->kind == VTN_POINTER) {
      vtn_null_pointer(b, type, refs);
   } else {
      vtn_require(b, type->base, "its null constant has a type without one");
      refs[0] = nir_imm(&b->nb, type->bit_size, 0);
   }
   return refs + type->scalars;
}

const nir_ref *
vtn_undefined_value(struct vtn_builder *b, const struct vtn_type *type)
{
   nir_ref *refs = vtn_alloc_refs(b, type);
   const uint8_t *sizes = vtn_bit_sizes(b, type);

   for (uint32_t i = 0; i < type->scalars; i++)
      refs[i] = nir_undef(&b->nb, sizes[i]);
   return refs;
}

static void
fill_composite(struct vtn_builder *b, const uint32_t *w, nir_ref *refs)
{
   for (uint32_t word = 3; word < spirv_length(w); word++) {
      uint32_t count = vtn_value(b, w[word])->type->scalars;
      memcpy(refs, vtn_build_constant(b, w[word]), count * sizeof(*refs));
      refs += count;
   }
}

const nir_ref *
vtn_build_constant(struct vtn_builder *b, uint32_t id)
{
   struct vtn_value *value = vtn_value(b, id);
   if (likely(value->refs))
      return value->refs;

   const struct spirv_def *def = spirv_def(b->module, id);
   if (def->op == SpvOpUndef)
      return value->refs = vtn_undefined_value(b, value->type);

   nir_ref *refs = vtn_alloc_refs(b, value->type);
   if (def->op == SpvOpConstantNull)
      fill_null(b, value->type, refs);
   else if (vtn_is_composite(value->type))
      fill_composite(b, &b->module->words[def->offset], refs);
   else
      refs[0] = nir_imm(&b->nb, value->type->bit_size, value->bits);
   return value->refs = refs;
}

bool
vtn_constant_bits(const struct vtn_builder *b, uint32_t id, uint64_t *bits)
{
   const struct vtn_value *value = vtn_value(b, id);

   if (value->kind != VTN_VALUE_CONSTANT ||
       (value->type->kind != VTN_INT && value->type->kind != VTN_BOOL) ||
       spirv_def(b->module, id)->op == SpvOpUndef)
      return false;
   *bits = value->bits;
   return true;
}

uint32_t
vtn_constant_operand(const struct vtn_builder *b, uint32_t word)
{
   uint32_t id = vtn_word(b, word);
   uint64_t bits;

   if (!vtn_constant_bits(b, id, &bits) ||
       vtn_value(b, id)->type->kind != VTN_INT)
      vtn_fail(b, "%%%u is no integer constant", id);
   return MIN2(bits, UINT32_MAX);
}
