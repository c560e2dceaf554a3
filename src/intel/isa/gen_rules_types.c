/* Rules for the types, files and modifiers of an ALU instruction's operands. */
#include "intel/isa/gen_rules.h"

#define TYPE(name) (1u << GEN_TYPE_##name)
#define BYTE_TYPES (TYPE(UB) | TYPE(B))
#define DWORD_TYPES (TYPE(UD) | TYPE(D))
#define WORD_TYPES (TYPE(UW) | TYPE(W))
#define WIDE_TYPES (TYPE(UQ) | TYPE(Q) | TYPE(DF))
#define FLOAT_TYPES (TYPE(HF) | TYPE(F) | TYPE(DF) | TYPE(VF))

static unsigned
type_of(const struct gen_operand *operand)
{
   return 1u << operand->type;
}

static unsigned
source_types(const struct gen_inst *inst)
{
   unsigned types = 0;
   for (unsigned n = 0; n < gen_num_srcs(inst); n++)
      types |= type_of(&inst->src[n]);
   return types;
}

static unsigned
all_types(const struct gen_inst *inst)
{
   return source_types(inst) | type_of(&inst->dst);
}

static bool
only(unsigned types, unsigned allowed)
{
   return !(types & ~allowed);
}

static bool
has_modifier(const struct gen_operand *src)
{
   return src->negate || src->abs;
}

static const char *
check_immediate(const struct gen_device *device, const struct gen_inst *inst,
                unsigned n)
{
   const struct gen_operand *src = &inst->src[n];
   const unsigned size = gen_type_size(src->type);
   const bool is_vector = src->type >= GEN_TYPE_UV;

   REQUIRE(size > 1, "an immediate cannot be a byte");
   REQUIRE(!has_modifier(src), "an immediate takes no modifier");
   REQUIRE(src->imm <= bit_mask(is_vector ? 32 : 8 * size),
           "the immediate has more bits than its type");

   if (gen_num_srcs(inst) == 3) {
      REQUIRE(device->ver == 12 && n != 1 && size == 2 && !is_vector &&
                 inst->src[2 - n].file != GEN_FILE_IMM,
              "of three sources, only Gen12's first or last may be a 16-bit "
              "immediate");
   } else {
      REQUIRE(n + 1 == gen_opcode_infos[inst->opcode].num_srcs,
              "only the last source may be an immediate");
      REQUIRE(size < 8 || n == 0, "a 64-bit immediate must be the only source");
   }
   return NULL;
}

static const char *
check_source(const struct gen_device *device, const struct gen_inst *inst,
             unsigned n)
{
   const struct gen_operand *src = &inst->src[n];

   REQUIRE(!gen_is_null(src), "a source is null");
   REQUIRE(device->ver == 9 || n == 0 || !(type_of(src) & BYTE_TYPES),
           "on Gen12 only the first source may be a byte");
   if (src->file == GEN_FILE_IMM)
      return check_immediate(device, inst, n);

   REQUIRE(!has_modifier(src) || !gen_has_flag(inst, GEN_OPF_NO_MODIFIERS),
           "this opcode takes no source modifier");
   REQUIRE(!src->abs || !gen_has_flag(inst, GEN_OPF_LOGIC),
           "a logic instruction cannot take an absolute value");
   REQUIRE(
      src->file == GEN_FILE_GRF || n == 0 ||
         (device->ver == 12 && n == 1 && gen_is_arf(src, GEN_ARF_ACCUMULATOR)),
      "only the first source, or Gen12's accumulator, may be outside the GRF");
   return NULL;
}

static const char *
check_conversion(const struct gen_device *device, const struct gen_inst *inst)
{
   const unsigned sources = source_types(inst), types = all_types(inst);

   REQUIRE(device->has_64bit_types || !(types & WIDE_TYPES),
           "this device has no 64-bit types");
   REQUIRE(!(types & WIDE_TYPES) || !(types & (BYTE_TYPES | TYPE(HF))),
           "64-bit types do not convert to or from bytes and half floats");
   REQUIRE(only(sources, FLOAT_TYPES) || only(sources, ~FLOAT_TYPES),
           "float and integer sources cannot be mixed");
   REQUIRE(!(sources & TYPE(DF)) || sources == TYPE(DF),
           "a double source cannot be mixed with other floats");
   REQUIRE(!gen_has_flag(inst, GEN_OPF_INTEGER) || !(types & FLOAT_TYPES),
           "this opcode takes integers");
   REQUIRE(!gen_has_flag(inst, GEN_OPF_FLOAT) || only(sources, FLOAT_TYPES),
           "this opcode takes floats");
   return NULL;
}

static const char *
check_ternary(const struct gen_device *device, const struct gen_inst *inst)
{
   const unsigned types = all_types(inst);

   REQUIRE(
      only(types, FLOAT_TYPES) || only(types, ~FLOAT_TYPES),
      "a three-source instruction cannot convert between float and integer");
   if (device->ver == 12) {
      REQUIRE(inst->dst.file == GEN_FILE_GRF || gen_is_null(&inst->dst) ||
                 gen_is_arf(&inst->dst, GEN_ARF_ACCUMULATOR),
              "three sources write a general register or the accumulator");
      return NULL;
   }

   const unsigned sources = source_types(inst);
   REQUIRE(inst->dst.file == GEN_FILE_GRF && inst->src[0].file == GEN_FILE_GRF,
           "on Gen9 three-source operands are general registers");
   REQUIRE(only(types, DWORD_TYPES | FLOAT_TYPES) &&
              (is_power_of_two(sources) || only(sources, TYPE(F) | TYPE(HF))),
           "on Gen9 three sources share one dword or float type");
   return NULL;
}

static const char *
check_multiply(const struct gen_device *device, const struct gen_inst *inst)
{
   const struct gen_operand *a = &inst->src[inst->opcode == GEN_OP_MAD];
   const struct gen_operand *b = a + 1;
   if (gen_type_is_float(a->type))
      return NULL;

   const unsigned a_size = gen_type_size(a->type),
                  b_size = gen_type_size(b->type);
   REQUIRE(a_size < 8 && b_size < 8, "there is no 64-bit integer multiply");
   REQUIRE(device->has_32x32_multiply || a_size < 4 || b_size < 4,
           "this device multiplies at most 32 by 16 bits");
   REQUIRE(inst->opcode == GEN_OP_MAD || b_size < 4 || a_size == 4,
           "the dword of a mixed multiply must come first");
   REQUIRE(device->ver == 9 || MAX2(a_size, b_size) < 4 ||
              !has_modifier(a_size < 4 ? a : b),
           "the narrow source of a 32 by 16 bit multiply takes no modifier");
   REQUIRE(inst->opcode == GEN_OP_MAD || a_size < 4 ||
              !(inst->saturate || inst->cmod) ||
              gen_type_size(inst->dst.type) == 8,
           "a dword multiply has no saturation or condition");
   REQUIRE(
      device->ver == 12 || !gen_is_arf(&inst->dst, GEN_ARF_ACCUMULATOR) ||
         !has_modifier(b),
      "on Gen9 the second source of the mul before mach takes no modifier");
   return NULL;
}

static const char *
check_mach(const struct gen_device *device, const struct gen_inst *inst)
{
   REQUIRE(inst->exec_size <= 8, "mach has at most 8 channels");
   REQUIRE(device->ver == 12 || !has_modifier(&inst->src[1]),
           "on Gen9 the second source of mach takes no modifier");
   return NULL;
}

static const char *
check_math(const struct gen_device *device, const struct gen_inst *inst)
{
   const unsigned types = all_types(inst);

   REQUIRE(gen_is_direct_grf(&inst->dst) && gen_is_direct_grf(&inst->src[0]) &&
              !inst->src[1].indirect &&
              !gen_is_arf(&inst->src[1], GEN_ARF_ACCUMULATOR),
           "math works on directly named general registers");
   if (inst->function >= GEN_MATH_INT_DIV_BOTH &&
       inst->function <= GEN_MATH_INT_REMAINDER) {
      REQUIRE(only(types, DWORD_TYPES), "integer division takes dwords");
      REQUIRE(inst->exec_size <= 8, "integer division has at most 8 channels");
      REQUIRE(!has_modifier(&inst->src[0]) && !has_modifier(&inst->src[1]),
              "integer division takes no source modifier");
      return NULL;
   }

   REQUIRE(
      only(types, gen_is_math_macro(inst) ? FLOAT_TYPES : TYPE(F) | TYPE(HF)),
      "this math function takes half or single floats");
   REQUIRE(device->ver == 9 || (inst->function != GEN_MATH_POW &&
                                inst->function != GEN_MATH_FDIV),
           "Gen12 has no pow or fdiv");
   return NULL;
}

static const char *
check_opcode(const struct gen_device *device, const struct gen_inst *inst)
{
   const unsigned types = all_types(inst);

   switch (inst->opcode) {
   case GEN_OP_MUL:
   case GEN_OP_MAD: return check_multiply(device, inst);
   case GEN_OP_MACH: return check_mach(device, inst);
   case GEN_OP_MATH: return check_math(device, inst);
   case GEN_OP_MOVI:
      REQUIRE(inst->src[0].indirect &&
                 (device->ver == 12 || gen_num_srcs(inst) == 1),
              "movi reads an indirect source, and on Gen9 no other");
      return NULL;
   case GEN_OP_CSEL:
      REQUIRE(is_power_of_two(types) || only(types, DWORD_TYPES) ||
                 only(types, WORD_TYPES),
              "the operands of csel have one size and kind");
      REQUIRE(device->ver == 12 || types == TYPE(F),
              "on Gen9 csel takes single floats");
      return NULL;
   case GEN_OP_BFREV:
   case GEN_OP_BFE:
   case GEN_OP_BFI1:
   case GEN_OP_BFI2:
   case GEN_OP_FBH:
   case GEN_OP_FBL:
   case GEN_OP_LZD:
   case GEN_OP_DP4A:
      REQUIRE(only(types, DWORD_TYPES), "this opcode takes dwords");
      return NULL;
   default: return NULL;
   }
}

const char *
gen_check_types(const struct gen_device *device, const struct gen_inst *inst)
{
   for (unsigned n = 0; n < gen_num_srcs(inst); n++)
      CHECK(check_source(device, inst, n));
   REQUIRE(inst->opcode != GEN_OP_MATH || gen_num_srcs(inst) == 2 ||
              gen_is_null(&inst->src[1]),
           "this math function has one source");

   CHECK(check_conversion(device, inst));
   if (gen_num_srcs(inst) == 3)
      CHECK(check_ternary(device, inst));
   return check_opcode(device, inst);
}
