/* Decides at decode time which instructions vector.c can run: those whose
 * result 32-bit lanes give exactly as alu.c's 64-bit ones do.
 */
#include "intel/sim/eu/alu.h"

static bool
has_modifier(const struct eu_operand *src)
{
   return src->reg.negate || src->reg.abs;
}

static bool
lanes_are_apart_by(const struct eu_operand *operand, unsigned count,
                   unsigned lane_bytes, unsigned row_bytes)
{
   for (unsigned i = 0; i < count; i++) {
      if (eu_element_offset(operand, i) !=
          i / EU_ROW_LANES * row_bytes + i % EU_ROW_LANES * lane_bytes)
         return false;
   }
   return true;
}

static bool
plan_region(const struct eu_operand *operand, unsigned count,
            struct eu_access *access)
{
   access->row_bytes = count > EU_ROW_LANES
                          ? eu_element_offset(operand, EU_ROW_LANES)
                          : 4 * EU_ROW_LANES;

   if (lanes_are_apart_by(operand, count, 4, access->row_bytes))
      access->shape = EU_SHAPE_DWORDS;
   else if (operand->size == 2 &&
            lanes_are_apart_by(operand, count, 2, access->row_bytes))
      access->shape = EU_SHAPE_WORDS;
   else
      access->shape = EU_SHAPE_SCATTERED;

   for (unsigned i = 0; i < count; i++) {
      unsigned offset = eu_element_offset(operand, i);
      if (offset > UINT8_MAX)
         return false;
      access->offsets[i] = offset;
   }
   return true;
}

static bool
plan_access(const struct eu_operand *operand, unsigned count, bool is_source,
            struct eu_access *access)
{
   if (operand->size > 4 || operand->base >= EU_CHANNEL_ENABLE)
      return false;

   *access = (struct eu_access){
      .base = operand->base,
      .unused_bits = 32 - 8 * operand->size,
      .is_signed = eu_type_is_signed(operand->reg.type),
      .abs = operand->reg.abs,
      .negate = operand->reg.negate,
   };

   struct eu_lanes lanes = {0};
   switch (operand->kind) {
   case EU_NULL: return !is_source;
   case EU_IMMEDIATE:
      access->shape = EU_SHAPE_CONSTANT;
      eu_fetch_immediate(&operand->reg, EU_ROW_LANES, &lanes);
      for (unsigned i = 0; i < EU_ROW_LANES; i++)
         access->constant[i] = lanes.u[i];
      return true;
   case EU_SCALAR:
      access->shape = is_source ? EU_SHAPE_SCALAR : EU_SHAPE_DWORDS;
      return true;
   case EU_PACKED:
   case EU_REGION: return plan_region(operand, count, access);
   default: return false;
   }
}

/* 32 bits cannot order a mixture of signed and large unsigned values. */
static enum eu_operation
by_signedness(const struct eu_op *op, enum eu_operation if_signed,
              enum eu_operation if_unsigned)
{
   enum gen_type a = op->src[0].reg.type, b = op->src[1].reg.type;

   if (has_modifier(&op->src[0]) || has_modifier(&op->src[1]))
      return EU_GENERAL;
   if (a != GEN_TYPE_UD && b != GEN_TYPE_UD)
      return if_signed;
   return eu_type_is_signed(a) || eu_type_is_signed(b) ? EU_GENERAL
                                                       : if_unsigned;
}

static enum eu_operation
plan_integers(const struct eu_op *op)
{
   const struct gen_inst *inst = &op->inst;
   bool plain = !has_modifier(&op->src[0]);

   if (inst->saturate)
      return EU_GENERAL;
   if (inst->opcode == GEN_OP_CMP)
      return by_signedness(op, EU_COMPARE_SIGNED, EU_COMPARE_UNSIGNED);
   if (gen_type_is_float(op->exec_type))
      return inst->opcode == GEN_OP_MOV && !inst->cmod ? EU_COPY : EU_GENERAL;
   if (gen_type_is_float(inst->dst.type)) {
      return inst->opcode == GEN_OP_MOV && inst->dst.type == GEN_TYPE_F
                ? EU_TO_FLOAT
                : EU_GENERAL;
   }

   switch (inst->opcode) {
   case GEN_OP_MOV: return plain && !inst->cmod ? EU_COPY : EU_MOVE;
   case GEN_OP_NOT: return EU_NOT;
   case GEN_OP_AND: return EU_AND;
   case GEN_OP_OR: return EU_OR;
   case GEN_OP_XOR: return EU_XOR;
   case GEN_OP_ADD: return EU_ADD;
   case GEN_OP_MUL: return EU_MULTIPLY;
   case GEN_OP_MAD: return EU_MULTIPLY_ADD;
   case GEN_OP_SHL: return EU_SHIFT_LEFT;
   case GEN_OP_SHR:
      return gen_type_size(op->exec_type) == 4 ? EU_SHIFT_RIGHT : EU_GENERAL;
   case GEN_OP_ASR:
      return plain && eu_type_is_signed(op->src[0].reg.type) ? EU_SHIFT_SIGNED
                                                             : EU_GENERAL;
   case GEN_OP_SEL:
      return inst->cmod
                ? by_signedness(op, EU_EXTREME_SIGNED, EU_EXTREME_UNSIGNED)
                : EU_SELECT;
   default: return EU_GENERAL;
   }
}

static enum eu_operation
plan_floats(const struct eu_op *op)
{
   const struct gen_inst *inst = &op->inst;
   bool raw = !inst->saturate && !has_modifier(&op->src[0]) &&
              !has_modifier(&op->src[1]);

   for (unsigned s = 0; s < op->num_srcs; s++) {
      if (op->src[s].size != 4)
         return EU_GENERAL;
      raw &= op->src[s].reg.type == GEN_TYPE_F;
   }
   if (inst->opcode == GEN_OP_CMP)
      return EU_COMPARE_FLOAT;
   if (op->dst.size != 4)
      return EU_GENERAL;
   if (inst->dst.type != GEN_TYPE_F)
      return inst->opcode == GEN_OP_MOV ? EU_TO_INTEGER : EU_GENERAL;

   switch (inst->opcode) {
   case GEN_OP_MOV: return EU_FLOAT_MOVE;
   case GEN_OP_ADD: return EU_FLOAT_ADD;
   case GEN_OP_MUL: return EU_FLOAT_MULTIPLY;
   case GEN_OP_MAD:
   case GEN_OP_LINE: return EU_FLOAT_MULTIPLY_ADD;
   case GEN_OP_LRP: return EU_BLEND;
   case GEN_OP_PLN: return EU_PLANE;
   case GEN_OP_FRC: return EU_FRACTION;
   case GEN_OP_RNDD: return EU_FLOOR;
   case GEN_OP_RNDZ: return EU_TRUNCATE;
   case GEN_OP_RNDE: return EU_ROUND;
   case GEN_OP_MATH:
      if (inst->function > GEN_MATH_POW)
         return EU_GENERAL;
      return op->num_srcs == 1 ? EU_MATH_UNARY : EU_MATH_BINARY;
   case GEN_OP_CSEL: return raw ? EU_SELECT_BY_FLOAT : EU_GENERAL;
   case GEN_OP_SEL:
      return inst->cmod ? EU_EXTREME_FLOAT : raw ? EU_SELECT : EU_GENERAL;
   default: return EU_GENERAL;
   }
}

static bool
has_ordinary_condition(const struct gen_inst *inst)
{
   if (inst->opcode == GEN_OP_SEL)
      return !inst->cmod || inst->cmod == GEN_CMOD_GE ||
             inst->cmod == GEN_CMOD_LT;
   if (!inst->cmod)
      return inst->opcode != GEN_OP_CMP && inst->opcode != GEN_OP_CSEL;
   return inst->cmod <= GEN_CMOD_LE;
}

static bool
is_packed_dwords(const struct eu_access *access)
{
   return access->shape == EU_SHAPE_DWORDS && !access->unused_bits &&
          access->row_bytes == 4 * EU_ROW_LANES;
}

static bool
is_plain(const struct eu_op *op)
{
   for (unsigned s = 0; s < op->num_srcs; s++) {
      const struct eu_access *input = &op->inputs[s];
      if (!is_packed_dwords(input) && input->shape != EU_SHAPE_CONSTANT &&
          (input->shape != EU_SHAPE_SCALAR || input->unused_bits))
         return false;
   }
   return op->inst.exec_size >= EU_ROW_LANES && is_packed_dwords(&op->output);
}

enum eu_operation
eu_plan(struct eu_op *op)
{
   const struct gen_inst *inst = &op->inst;

   if (op->illegal || op->unmodelled || op->halves_collide || inst->acc_write ||
       !has_ordinary_condition(inst) ||
       !plan_access(&op->dst, inst->exec_size, false, &op->output))
      return EU_GENERAL;

   for (unsigned s = 0; s < op->num_srcs; s++) {
      if (!plan_access(&op->src[s], inst->exec_size, true, &op->inputs[s]))
         return EU_GENERAL;
   }
   op->is_plain = is_plain(op);
   return op->is_float ? plan_floats(op) : plan_integers(op);
}
