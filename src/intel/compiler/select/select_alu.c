/* Arithmetic and logic. Most opcodes are one instruction and a row of a table.
 */
#include "compiler/nir/nir_eval.h"
#include "intel/compiler/select/select.h"

/* Integer division and the high half of a product work on 8 channels at most.
 */
#define NARROW_WIDTH 8

struct simple_op {
   uint8_t opcode, dst_type, src_type;
   uint8_t function; /* Of `math`; of `sel`, the conditional modifier. */
};

#define FLOAT_OP(opcode, function)                                             \
   {                                                                           \
      opcode, GEN_TYPE_F, GEN_TYPE_F, function                                 \
   }
#define INT_OP(opcode, function)                                               \
   {                                                                           \
      opcode, GEN_TYPE_D, GEN_TYPE_D, function                                 \
   }
#define UINT_OP(opcode, function)                                              \
   {                                                                           \
      opcode, GEN_TYPE_UD, GEN_TYPE_UD, function                               \
   }

static const struct simple_op simple_ops[nir_op_count] = {
   [nir_op_fadd] = FLOAT_OP(GEN_OP_ADD, 0),
   [nir_op_fmul] = FLOAT_OP(GEN_OP_MUL, 0),
   [nir_op_fmin] = FLOAT_OP(GEN_OP_SEL, GEN_CMOD_LT),
   [nir_op_fmax] = FLOAT_OP(GEN_OP_SEL, GEN_CMOD_GE),
   [nir_op_ffloor] = FLOAT_OP(GEN_OP_RNDD, 0),
   [nir_op_ftrunc] = FLOAT_OP(GEN_OP_RNDZ, 0),
   [nir_op_fround_even] = FLOAT_OP(GEN_OP_RNDE, 0),
   [nir_op_ffract] = FLOAT_OP(GEN_OP_FRC, 0),
   [nir_op_frcp] = FLOAT_OP(GEN_OP_MATH, GEN_MATH_INV),
   [nir_op_frsq] = FLOAT_OP(GEN_OP_MATH, GEN_MATH_RSQRT),
   [nir_op_fsqrt] = FLOAT_OP(GEN_OP_MATH, GEN_MATH_SQRT),
   [nir_op_fexp2] = FLOAT_OP(GEN_OP_MATH, GEN_MATH_EXP),
   [nir_op_flog2] = FLOAT_OP(GEN_OP_MATH, GEN_MATH_LOG),
   [nir_op_fsin] = FLOAT_OP(GEN_OP_MATH, GEN_MATH_SIN),
   [nir_op_fcos] = FLOAT_OP(GEN_OP_MATH, GEN_MATH_COS),
   [nir_op_fpow] = FLOAT_OP(GEN_OP_MATH, GEN_MATH_POW),
   [nir_op_iadd] = INT_OP(GEN_OP_ADD, 0),
   [nir_op_imin] = INT_OP(GEN_OP_SEL, GEN_CMOD_LT),
   [nir_op_imax] = INT_OP(GEN_OP_SEL, GEN_CMOD_GE),
   [nir_op_umin] = UINT_OP(GEN_OP_SEL, GEN_CMOD_LT),
   [nir_op_umax] = UINT_OP(GEN_OP_SEL, GEN_CMOD_GE),
   [nir_op_idiv] = INT_OP(GEN_OP_MATH, GEN_MATH_INT_QUOTIENT),
   [nir_op_irem] = INT_OP(GEN_OP_MATH, GEN_MATH_INT_REMAINDER),
   [nir_op_udiv] = UINT_OP(GEN_OP_MATH, GEN_MATH_INT_QUOTIENT),
   [nir_op_umod] = UINT_OP(GEN_OP_MATH, GEN_MATH_INT_REMAINDER),
   [nir_op_inot] = INT_OP(GEN_OP_NOT, 0),
   [nir_op_iand] = INT_OP(GEN_OP_AND, 0),
   [nir_op_ior] = INT_OP(GEN_OP_OR, 0),
   [nir_op_ixor] = INT_OP(GEN_OP_XOR, 0),
   [nir_op_ishl] = INT_OP(GEN_OP_SHL, 0),
   [nir_op_ishr] = INT_OP(GEN_OP_ASR, 0),
   [nir_op_ushr] = UINT_OP(GEN_OP_SHR, 0),
   [nir_op_bit_count] = UINT_OP(GEN_OP_CBIT, 0),
   [nir_op_bit_reverse] = UINT_OP(GEN_OP_BFREV, 0),
   [nir_op_find_lsb] = UINT_OP(GEN_OP_FBL, 0),
   [nir_op_uclz] = UINT_OP(GEN_OP_LZD, 0),
   [nir_op_i2i] = UINT_OP(GEN_OP_MOV, 0),
   [nir_op_u2u] = UINT_OP(GEN_OP_MOV, 0),
   [nir_op_i2f] = {GEN_OP_MOV, GEN_TYPE_F, GEN_TYPE_D, 0},
   [nir_op_u2f] = {GEN_OP_MOV, GEN_TYPE_F, GEN_TYPE_UD, 0},
   [nir_op_f2i] = {GEN_OP_MOV, GEN_TYPE_D, GEN_TYPE_F, 0},
   [nir_op_f2u] = {GEN_OP_MOV, GEN_TYPE_UD, GEN_TYPE_F, 0},
};

/* Negating the source of a logic instruction inverts its bits. */
static mir_reg
logic_src(struct selector *sel, nir_ref src)
{
   const nir_instr *instr = nir_instr_at(sel->nir, src);
   if (instr->op != nir_op_inot || nir_is_literal(sel->nir, instr->src[0]) ||
       !select_can_look_through(sel, src))
      return select_src(sel, src, GEN_TYPE_D);

   mir_reg reg = select_src(sel, instr->src[0], GEN_TYPE_D);
   return reg.file == MIR_IMM ? mir_imm(GEN_TYPE_D, ~reg.nr) : mir_negate(reg);
}

/* Where a bit field lies if it is one byte or half of its word; else null. */
static mir_reg
whole_bytes(struct selector *sel, nir_ref field)
{
   const nir_instr *instr = nir_instr_at(sel->nir, field);
   mir_reg offset = sel->values[instr->src[1]],
           count = sel->values[instr->src[2]];
   bool is_signed = instr->op == nir_op_ibfe;

   if (offset.file != MIR_IMM || count.file != MIR_IMM || offset.nr >= 32 ||
       (count.nr != 8 && count.nr != 16) || offset.nr % count.nr)
      return mir_null(GEN_TYPE_UD);

   enum gen_type type = count.nr == 8 ? (is_signed ? GEN_TYPE_B : GEN_TYPE_UB)
                                      : (is_signed ? GEN_TYPE_W : GEN_TYPE_UW);
   return select_piece(sel, instr->src[0], type, offset.nr / count.nr);
}

/* A conversion to float extends a narrow integer by itself. */
static mir_reg
converted_src(struct selector *sel, nir_ref src, enum gen_type type)
{
   nir_op op = nir_op_at(sel->nir, src);
   bool is_field =
      op == nir_op_ubfe || (op == nir_op_ibfe && type == GEN_TYPE_D);
   mir_reg piece = is_field && select_can_look_through(sel, src)
                      ? whole_bytes(sel, src)
                      : mir_null(type);
   return piece.file != MIR_NULL ? piece : select_src(sel, src, type);
}

static mir_reg
simple_src(struct selector *sel, const struct simple_op *op, nir_ref src)
{
   if (op->src_type == GEN_TYPE_F || op->opcode == GEN_OP_ADD)
      return select_modified_src(sel, src, op->src_type);
   if (op->opcode == GEN_OP_AND || op->opcode == GEN_OP_OR ||
       op->opcode == GEN_OP_XOR)
      return logic_src(sel, src);
   if (op->dst_type == GEN_TYPE_F)
      return converted_src(sel, src, op->src_type);
   return select_src(sel, src, op->src_type);
}

static void
select_simple(struct selector *sel, mir_builder b, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   const struct simple_op *op = &simple_ops[instr->op];
   mir_reg srcs[2] = {{0}, {0}};

   for (unsigned i = 0; i < instr->num_srcs; i++)
      srcs[i] = simple_src(sel, op, instr->src[i]);

   /* Only the last source may be an immediate. */
   if (srcs[0].file == MIR_IMM &&
       nir_op_infos[instr->op].flags & NIR_OP_COMMUTATIVE) {
      mir_reg constant = srcs[0];
      srcs[0] = srcs[1];
      srcs[1] = constant;
   }
   if (srcs[0].file == MIR_IMM)
      srcs[0] = select_in_register(sel, srcs[0]);

   bool is_math = op->opcode == GEN_OP_MATH;
   *(is_math ? &b.ctl.function : &b.ctl.cmod) = op->function;
   mir_emit_split(
      b, is_math && op->src_type != GEN_TYPE_F ? NARROW_WIDTH : MIR_MAX_WIDTH,
      op->opcode, select_dst(sel, ref, op->dst_type), srcs, instr->num_srcs);
}

static void
select_modifier(struct selector *sel, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   bool is_float = instr->op == nir_op_fneg || instr->op == nir_op_fabs;
   mir_reg value = select_modified_src(sel, instr->src[0],
                                       is_float ? GEN_TYPE_F : GEN_TYPE_D);

   if (instr->op != nir_op_fabs)
      value = mir_negate(value);
   else if (value.file == MIR_IMM)
      value.nr &= INT32_MAX;
   else
      value.modifiers = MIR_ABS;
   sel->values[ref] = value;
}

static void
select_choice(struct selector *sel, mir_builder b, nir_ref ref)
{
   const nir_ref *srcs = nir_instr_at(sel->nir, ref)->src;
   enum gen_type type = GEN_TYPE_UD;
   for (unsigned i = 1; i < 3; i++) {
      if (sel->values[srcs[i]].modifiers &&
          sel->values[srcs[i]].type == GEN_TYPE_F)
         type = GEN_TYPE_F;
   }

   bool swap = sel->values[srcs[1]].file == MIR_IMM;
   mir_reg x = select_modified_src(sel, srcs[swap ? 2 : 1], type);
   mir_reg y = select_modified_src(sel, srcs[swap ? 1 : 2], type);
   x = select_in_register(sel, x);

   struct mir_predicate predicate = select_condition(sel, b, srcs[0]);
   predicate.inverse ^= swap;
   mir_op2(mir_predicated(b, predicate), GEN_OP_SEL, select_dst(sel, ref, type),
           x, y);
}

/* A constant that fits 16 bits, as the narrow operand of a multiply. */
static bool
narrow_constant(mir_reg *reg)
{
   bool is_negative = (int32_t)reg->nr < 0;
   if (reg->file != MIR_IMM ||
       (is_negative ? (int32_t)reg->nr < INT16_MIN : reg->nr > UINT16_MAX))
      return false;

   *reg = mir_imm(is_negative ? GEN_TYPE_W : GEN_TYPE_UW, reg->nr & UINT16_MAX);
   return true;
}

void
select_multiply(struct selector *sel, mir_builder b, mir_reg dst, mir_reg x,
                mir_reg y)
{
   if (x.file == MIR_IMM) {
      mir_reg constant = x;
      x = select_in_register(sel, y);
      y = constant;
   }
   if (narrow_constant(&y) || gen_type_size(y.type) == 2 ||
       sel->s->device->has_32x32_multiply) {
      mir_op2(b, GEN_OP_MUL, dst, x, y);
      return;
   }

   /* The product with y's high word matters only in its own low word. */
   mir_reg upper = mir_compute(b, GEN_OP_MUL, x, mir_piece(y, GEN_TYPE_UW, 1));
   mir_op2(b, GEN_OP_MUL, dst, x, mir_piece(y, GEN_TYPE_UW, 0));
   mir_reg high_word = mir_piece(dst, GEN_TYPE_UW, 1);
   mir_op2(b, GEN_OP_ADD, high_word, high_word,
           mir_piece(upper, GEN_TYPE_UW, 0));
}

static bool
fits_16_bits(struct selector *sel, nir_ref ref)
{
   return nir_possible_bits(&sel->known_bits, sel->nir, ref) <= UINT16_MAX;
}

static void
select_product(struct selector *sel, mir_builder b, nir_ref ref)
{
   const nir_ref *srcs = nir_instr_at(sel->nir, ref)->src;
   bool swap =
      fits_16_bits(sel, srcs[0]) && sel->values[srcs[1]].file != MIR_IMM;
   mir_reg x = select_src(sel, srcs[swap], GEN_TYPE_D);
   mir_reg y = select_src(sel, srcs[!swap], GEN_TYPE_D);

   if (x.file != MIR_IMM && fits_16_bits(sel, srcs[!swap]))
      y = mir_piece(y, GEN_TYPE_UW, 0);
   select_multiply(sel, b, select_dst(sel, ref, GEN_TYPE_D), x, y);
}

/* `mach` finishes the product that `mul` left in the accumulator. */
static void
select_high_product(struct selector *sel, mir_builder b, nir_ref ref,
                    enum gen_type type)
{
   const nir_ref *srcs = nir_instr_at(sel->nir, ref)->src;
   mir_reg x = select_in_register(sel, select_src(sel, srcs[0], type));
   mir_reg y = select_src(sel, srcs[1], type);
   mir_reg dst = select_dst(sel, ref, type);
   mir_reg accumulator = mir_strided(mir_arf(GEN_ARF_ACCUMULATOR, 0, type), 1);
   unsigned width = MIN2(b.ctl.exec_size, NARROW_WIDTH);

   for (unsigned first = 0; first < b.ctl.exec_size; first += width) {
      mir_builder group = mir_group(b, width, first);
      mir_reg xs = mir_slice(sel->s, x, first),
              ys = mir_slice(sel->s, y, first);

      mir_op2(group, GEN_OP_MUL, accumulator, xs,
              mir_piece(ys, GEN_TYPE_UW, 0));
      group.ctl.acc_write = true;
      mir_op2(group, GEN_OP_MACH, mir_slice(sel->s, dst, first), xs, ys);
   }
}

static void
select_bit_field(struct selector *sel, mir_builder b, nir_ref ref,
                 enum gen_type type)
{
   mir_reg piece = whole_bytes(sel, ref);
   if (piece.file != MIR_NULL) {
      mir_mov(b, select_dst(sel, ref, type), piece);
      return;
   }

   const nir_ref *srcs = nir_instr_at(sel->nir, ref)->src;
   mir_reg value = select_in_register(sel, select_src(sel, srcs[0], type));
   mir_reg count = select_in_register(sel, select_src(sel, srcs[2], type));
   mir_reg offset = select_in_register(sel, select_src(sel, srcs[1], type));
   mir_op3(b, GEN_OP_BFE, select_dst(sel, ref, type), count, offset, value);
}

static mir_reg
float_register(struct selector *sel, nir_ref src)
{
   return select_in_register(sel, select_modified_src(sel, src, GEN_TYPE_F));
}

/* Gen12's mad takes a half-float immediate as its addend. That makes it a mixed
 * instruction, which may not be wider than 8.
 */
static mir_reg
addend_of(struct selector *sel, mir_builder b, nir_ref src)
{
   const uint16_t exponent = 0x7c00;
   mir_reg addend = select_modified_src(sel, src, GEN_TYPE_F);

   if (addend.file == MIR_IMM && sel->s->device->ver >= 12 &&
       b.ctl.exec_size == NARROW_WIDTH) {
      uint16_t half = nir_to_half(bits_to_float(addend.nr), 0);
      if (float_to_bits(nir_from_half(half)) == addend.nr && half & exponent &&
          ~half & exponent)
         return mir_imm(GEN_TYPE_HF, half);
   }
   return select_in_register(sel, addend);
}

/* A conversion to half may write only the low word of each dword. */
static void
select_pack_half(struct selector *sel, mir_builder b, nir_ref ref)
{
   const nir_ref *srcs = nir_instr_at(sel->nir, ref)->src;
   if (nir_is_const_value(sel->nir, srcs[1], 0)) {
      mir_reg x = float_register(sel, srcs[0]);
      mir_reg temp = mir_new_temp(b, GEN_TYPE_UD);
      mir_mov(b, mir_strided(mir_retype(temp, GEN_TYPE_HF), 2), x);
      select_zero_extend(sel, ref, temp, GEN_TYPE_UW);
      return;
   }

   mir_reg low = float_register(sel, srcs[0]),
           high = float_register(sel, srcs[1]);
   mir_reg temp = mir_new_temp(b, GEN_TYPE_UD);
   mir_reg dst = select_dst(sel, ref, GEN_TYPE_UD);

   mir_mov(b, mir_strided(mir_retype(temp, GEN_TYPE_HF), 2), high);
   mir_mov(b, mir_strided(mir_retype(dst, GEN_TYPE_HF), 2), low);
   mir_mov(b, mir_piece(dst, GEN_TYPE_UW, 1), mir_piece(temp, GEN_TYPE_UW, 0));
}

static mir_reg
byte_of(mir_reg word, unsigned index)
{
   return mir_piece(word, word.type == GEN_TYPE_D ? GEN_TYPE_B : GEN_TYPE_UB,
                    index);
}

/* The type of each factor says whether its bytes are signed. Without dp4a they
 * are multiplied where they lie, since extracted they would take four times the
 * registers.
 */
static void
select_dot(struct selector *sel, mir_builder b, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   enum gen_type type = instr->op == nir_op_udot_4x8 ? GEN_TYPE_UD : GEN_TYPE_D;
   enum gen_type y_type =
      instr->op == nir_op_sdot_4x8 ? GEN_TYPE_D : GEN_TYPE_UD;
   mir_reg x = select_in_register(sel, select_src(sel, instr->src[0], type));
   mir_reg y = select_in_register(sel, select_src(sel, instr->src[1], y_type));
   mir_reg sum = select_src(sel, instr->src[2], type);

   if (sel->s->device->has_dp4a) {
      sum = select_in_register(sel, sum);
      mir_op3(b, GEN_OP_DP4A, select_dst(sel, ref, type), sum, x, y);
      return;
   }

   for (unsigned i = 0; i < 4; i++) {
      mir_reg product = mir_new_temp(b, type), next = product;
      mir_op2(b, GEN_OP_MUL, product, byte_of(x, i), byte_of(y, i));
      if (!mir_is_zero(sum)) {
         next = i < 3 ? mir_new_temp(b, type) : select_dst(sel, ref, type);
         mir_op2(b, GEN_OP_ADD, next, product, sum);
      }
      sum = next;
   }
}

static void
select_unary(struct selector *sel, mir_builder b, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   mir_reg x;

   switch (instr->op) {
   case nir_op_fsat:
      if (sel->plan[instr->src[0]].saturates) {
         sel->values[ref] = sel->values[instr->src[0]];
         return;
      }
      b.ctl.saturate = true;
      x = float_register(sel, instr->src[0]);
      mir_mov(b, select_dst(sel, ref, GEN_TYPE_F), x);
      return;
   case nir_op_b2f:
      x = select_in_register(sel, logic_src(sel, instr->src[0]));
      mir_op2(b, GEN_OP_AND, select_dst(sel, ref, GEN_TYPE_D), x,
              mir_imm(GEN_TYPE_D, float_to_bits(1)));
      return;
   case nir_op_iabs:
      x = select_in_register(sel, select_src(sel, instr->src[0], GEN_TYPE_D));
      x.modifiers = MIR_ABS;
      mir_mov(b, select_dst(sel, ref, GEN_TYPE_D), x);
      return;
   case nir_op_unpack_half_low:
   case nir_op_unpack_half_high:
      x = select_piece(sel, instr->src[0], GEN_TYPE_HF,
                       instr->op == nir_op_unpack_half_high);
      mir_mov(b, select_dst(sel, ref, GEN_TYPE_F), x);
      return;
   default:
      error_raise(sel->s->arena->exit, ERROR_INTERNAL, ERROR_NO_PLACE,
                  "internal error: %s was not lowered",
                  nir_op_infos[instr->op].name);
   }
}

void
select_alu(struct selector *sel, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   mir_builder b = select_builder(sel, ref);
   b.ctl.saturate = sel->plan[ref].saturates;

   if (simple_ops[instr->op].opcode) {
      select_simple(sel, b, ref);
      return;
   }

   switch (instr->op) {
   case nir_op_ffma: {
      mir_reg x = float_register(sel, instr->src[0]);
      mir_reg y = float_register(sel, instr->src[1]);
      mir_reg addend = addend_of(sel, b, instr->src[2]);
      mir_op3(b, GEN_OP_MAD, select_dst(sel, ref, GEN_TYPE_F), addend, x, y);
      break;
   }
   case nir_op_bcsel: select_choice(sel, b, ref); break;
   case nir_op_imul: select_product(sel, b, ref); break;
   case nir_op_imul_high: select_high_product(sel, b, ref, GEN_TYPE_D); break;
   case nir_op_umul_high: select_high_product(sel, b, ref, GEN_TYPE_UD); break;
   case nir_op_ibfe: select_bit_field(sel, b, ref, GEN_TYPE_D); break;
   case nir_op_ubfe: select_bit_field(sel, b, ref, GEN_TYPE_UD); break;
   case nir_op_pack_half: select_pack_half(sel, b, ref); break;
   case nir_op_sdot_4x8:
   case nir_op_udot_4x8:
   case nir_op_sudot_4x8: select_dot(sel, b, ref); break;
   default:
      if (select_is_modifier(instr->op))
         select_modifier(sel, ref);
      else if (instr->num_srcs == 2 && instr->bit_size == 1)
         select_compare(sel, ref);
      else
         select_unary(sel, b, ref);
   }
}
