/* Rules for the regions of an ALU instruction: which bytes its channels may
 * read and write. They follow the "Register Region Restrictions" of Intel's
 * programmer's reference manuals.
 */
#include "intel/isa/gen_rules.h"

#define OWORD_BYTES 16

static bool
is_stride(unsigned stride, unsigned limit)
{
   return (stride == 0 || is_power_of_two(stride)) && stride <= limit;
}

/* From the start of the operand's register. */
static unsigned
src_byte(const struct gen_operand *src, unsigned channel)
{
   const unsigned element =
      channel / src->width * src->vstride + channel % src->width * src->hstride;
   return src->subnr + element * gen_type_size(src->type);
}

static unsigned
dst_stride_bytes(const struct gen_operand *dst)
{
   return dst->hstride * gen_type_size(dst->type);
}

static unsigned
dst_byte(const struct gen_operand *dst, unsigned channel)
{
   return dst->subnr + channel * dst_stride_bytes(dst);
}

static const char *
check_extent(const struct gen_operand *reg, unsigned last_byte)
{
   static const uint8_t small_arf_bytes[16] = {
      [GEN_ARF_ADDRESS >> 4] = GEN_GRF_BYTES,
      [GEN_ARF_FLAG >> 4] = 4,
   };

   REQUIRE(reg->subnr % gen_type_size(reg->type) == 0,
           "an operand must be aligned to its type");
   REQUIRE(last_byte < 2 * GEN_GRF_BYTES,
           "an operand may touch at most two registers");

   const unsigned limit = reg->file == GEN_FILE_GRF
                             ? (GEN_GRF_COUNT - reg->nr) * GEN_GRF_BYTES
                             : small_arf_bytes[reg->nr >> 4];
   REQUIRE(!limit || last_byte < limit,
           "an operand runs past the end of its register file");
   return NULL;
}

static const char *
check_src_shape(const struct gen_inst *inst, const struct gen_operand *src)
{
   const unsigned v = src->vstride, w = src->width, h = src->hstride;

   REQUIRE(w <= inst->exec_size, "the width may not exceed the execution size");
   REQUIRE(w > 1 || h == 0, "a width of 1 needs a horizontal stride of 0");
   if (v == GEN_VSTRIDE_PER_ROW)
      return NULL;

   REQUIRE(w < inst->exec_size || h == 0 || v == w * h,
           "a single row needs a vertical stride of width times stride");
   REQUIRE(inst->exec_size > 1 || v == 0,
           "a single channel needs strides of 0");
   REQUIRE(v || h || w == 1, "strides of 0 need a width of 1");
   return NULL;
}

static const char *
check_src_rows(const struct gen_inst *inst, const struct gen_operand *src)
{
   for (unsigned first = 0; first < inst->exec_size; first += src->width) {
      REQUIRE(src_byte(src, first) / GEN_GRF_BYTES ==
                 src_byte(src, first + src->width - 1) / GEN_GRF_BYTES,
              "a row may not straddle two registers");
   }
   return NULL;
}

static const char *
check_indirect_src(const struct gen_inst *inst, unsigned n)
{
   const struct gen_operand *src = &inst->src[n];

   if (src->vstride == GEN_VSTRIDE_PER_ROW) {
      REQUIRE(n == 0, "only the first source may have an address for each row");
      REQUIRE(src->subnr + inst->exec_size / src->width <= 16,
              "the rows need more addresses than a0 holds");
   }
   return NULL;
}

/* Such a source encodes no width, so it can only step evenly. */
static const char *
check_ternary_src(const struct gen_inst *inst, unsigned n)
{
   const struct gen_operand *src = &inst->src[n];
   const unsigned v = src->vstride, w = src->width, h = src->hstride;

   REQUIRE((w == 1 ? h == 0 : h && v == w * h) && gen_linear_stride(src) <= 4,
           "a source of three must step evenly, by at most 4");
   return NULL;
}

static const char *
check_align1_src(const struct gen_inst *inst, unsigned n)
{
   const struct gen_operand *src = &inst->src[n];

   REQUIRE((is_stride(src->vstride, 32) ||
            (src->indirect && src->vstride == GEN_VSTRIDE_PER_ROW)) &&
              is_power_of_two(src->width) && src->width <= 16 &&
              is_stride(src->hstride, 4),
           "no such source region");

   if (gen_num_srcs(inst) == 3)
      CHECK(check_ternary_src(inst, n));
   else
      CHECK(check_src_shape(inst, src));
   if (src->indirect)
      return check_indirect_src(inst, n);

   CHECK(check_extent(src, src_byte(src, inst->exec_size - 1)));
   return gen_num_srcs(inst) == 3 ? NULL : check_src_rows(inst, src);
}

static bool
is_raw_move(const struct gen_inst *inst)
{
   const struct gen_operand *src = &inst->src[0];
   return inst->opcode == GEN_OP_MOV && !inst->saturate && !src->negate &&
          !src->abs &&
          gen_type_size(src->type) == gen_type_size(inst->dst.type);
}

static const char *
check_half_float_dst(const struct gen_inst *inst)
{
   const struct gen_operand *dst = &inst->dst;

   if (gen_mixes_floats(inst)) {
      REQUIRE(dst->hstride == 2 ||
                 (dst->hstride == 1 && dst->subnr % OWORD_BYTES == 0 &&
                  inst->exec_size <= 8),
              "half floats from single ones are strided by 2, or fill one "
              "aligned oword");
   } else if (!gen_type_is_float(inst->src[0].type)) {
      REQUIRE(dst->hstride == 2 && dst->subnr % 4 == 0,
              "half floats from integers are strided and aligned to dwords");
   }
   return NULL;
}

/* Each result leaves the ALU in a lane as wide as the execution type. */
static const char *
check_dst_lanes(const struct gen_inst *inst)
{
   const struct gen_operand *dst = &inst->dst;
   const unsigned size = gen_type_size(dst->type);
   const bool from_half =
      inst->src[0].type == GEN_TYPE_HF && !gen_type_is_float(dst->type);
   const unsigned lane = from_half ? 4 : gen_execution_type_size(inst);

   if (dst->type == GEN_TYPE_HF)
      return check_half_float_dst(inst);
   if (size >= lane || (size == 1 && is_raw_move(inst)))
      return NULL;

   REQUIRE(dst_stride_bytes(dst) == lane ||
              (dst_stride_bytes(dst) == 4 && lane == 2),
           "a narrow destination must be strided to the execution type");
   REQUIRE(dst->indirect || dst->subnr % lane <= (size == 1),
           "a narrow destination must be aligned to the execution type");
   return NULL;
}

static const char *
check_vector_immediate(const struct gen_inst *inst)
{
   const struct gen_operand *src = &inst->src[gen_num_srcs(inst) - 1];

   REQUIRE(src->type < GEN_TYPE_UV ||
              (inst->dst.subnr % OWORD_BYTES == 0 &&
               dst_stride_bytes(&inst->dst) == gen_type_size(src->type)),
           "a vector immediate needs an oword-aligned destination with its own "
           "stride");
   return NULL;
}

/* The hardware runs a two-register write as two instructions. */
static const char *
check_halves(const struct gen_inst *inst, const struct gen_operand *src)
{
   const struct gen_operand *dst = &inst->dst;
   const unsigned half = inst->exec_size / 2;

   if (!gen_is_direct_grf(dst) || !gen_is_direct_grf(src) ||
       inst->exec_size * dst_stride_bytes(dst) <= GEN_GRF_BYTES)
      return NULL;

   uint64_t written = 0;
   for (unsigned channel = 0; channel < half; channel++)
      written |= bit_mask(gen_type_size(dst->type)) << dst_byte(dst, channel);

   for (unsigned channel = half; channel < inst->exec_size; channel++) {
      const unsigned at =
         (src->nr - dst->nr) * GEN_GRF_BYTES + src_byte(src, channel);
      REQUIRE(at >= 2 * GEN_GRF_BYTES ||
                 !(written >> at & bit_mask(gen_type_size(src->type))),
              "the first half overwrites what the second half reads");
   }
   return NULL;
}

const char *
gen_check_halves(const struct gen_inst *inst)
{
   if (!gen_is_alu(inst) || gen_is_math_macro(inst))
      return NULL;

   for (unsigned n = 0; n < gen_num_srcs(inst); n++)
      CHECK(check_halves(inst, &inst->src[n]));
   return NULL;
}

static const char *
check_align1_dst(const struct gen_inst *inst)
{
   const struct gen_operand *dst = &inst->dst;

   REQUIRE(is_stride(dst->hstride, gen_num_srcs(inst) == 3 ? 2 : 4),
           "no such destination stride");
   if (gen_is_null(dst))
      return NULL;

   if (!dst->indirect) {
      const unsigned last = dst_byte(dst, inst->exec_size - 1);
      CHECK(check_extent(dst, last));
      REQUIRE(gen_num_srcs(inst) < 3 || dst->subnr % 8 == 0,
              "three sources need a destination aligned to 8 bytes");
      REQUIRE(inst->opcode != GEN_OP_MATH || last < GEN_GRF_BYTES ||
                 dst_byte(dst, inst->exec_size / 2) / GEN_GRF_BYTES >
                    dst_byte(dst, inst->exec_size / 2 - 1) / GEN_GRF_BYTES,
              "math must split its result evenly between two registers");
   }
   CHECK(check_vector_immediate(inst));
   return inst->exec_size == 1 ? NULL : check_dst_lanes(inst);
}

/* Its regions are fixed: four coefficients, and pairs of coordinates. */
static const char *
check_plane(const struct gen_inst *inst)
{
   const struct gen_operand *plane = &inst->src[0], *point = &inst->src[1];

   REQUIRE(
      inst->exec_size >= 8 && gen_is_direct_grf(plane) &&
         plane->subnr % OWORD_BYTES == 0 && gen_is_direct_grf(point) &&
         point->subnr == 0 && point->nr + inst->exec_size / 4 <= GEN_GRF_COUNT,
      "pln reads an aligned oword and whole registers, for 8 or 16 channels");
   return NULL;
}

static const char *
check_align1(const struct gen_inst *inst)
{
   CHECK(check_align1_dst(inst));
   if (inst->opcode == GEN_OP_PLN)
      CHECK(check_plane(inst));

   for (unsigned n = 0; n < gen_num_srcs(inst); n++) {
      if (inst->src[n].file != GEN_FILE_IMM)
         CHECK(check_align1_src(inst, n));
   }
   return NULL;
}

static const char *
check_align16_src(const struct gen_inst *inst, const struct gen_operand *src)
{
   const unsigned size = gen_type_size(src->type);
   const bool is_ternary = gen_num_srcs(inst) == 3;

   if (is_ternary && src->vstride == 0) {
      REQUIRE(size < 8, "a double cannot be replicated; swizzle it");
      REQUIRE(src->width == 1 && src->hstride == 0,
              "a replicated source is <0;1,0>");
      return check_extent(src, src->subnr);
   }

   REQUIRE(
      src->width == 4 && src->hstride == 1 &&
         (src->vstride == 4 ||
          (!is_ternary && is_stride(src->vstride, 2) && src->vstride != 1)),
      "an Align16 source is <4;4,1>, or has a vertical stride of 0 or 2");
   REQUIRE(src->subnr % OWORD_BYTES == 0,
           "an Align16 source must be aligned to 16 bytes");
   return check_extent(src, src_byte(src, inst->exec_size - 1));
}

static const char *
check_align16(const struct gen_inst *inst)
{
   const struct gen_operand *dst = &inst->dst;

   REQUIRE(dst->hstride == 1 && dst->subnr % OWORD_BYTES == 0,
           "an Align16 destination is packed and aligned to 16 bytes");
   REQUIRE(gen_is_math_macro(inst) || gen_is_null(dst) ||
              (dst->swizzle && dst->swizzle <= GEN_WRITE_MASK_XYZW),
           "an Align16 destination needs a write mask");
   CHECK(check_extent(dst, dst_byte(dst, inst->exec_size - 1)));

   for (unsigned n = 0; n < gen_num_srcs(inst); n++) {
      if (inst->src[n].file != GEN_FILE_IMM)
         CHECK(check_align16_src(inst, &inst->src[n]));
   }
   return NULL;
}

static const char *
check_mixed_floats(const struct gen_inst *inst)
{
   REQUIRE(inst->exec_size <= 8 || inst->opcode == GEN_OP_MOV ||
              (inst->dst.type == GEN_TYPE_HF && !inst->align16),
           "mixed floats with a single-float result have at most 8 channels");

   for (unsigned n = 0; n < gen_num_srcs(inst); n++) {
      const struct gen_operand *src = &inst->src[n];
      REQUIRE(!src->indirect, "mixed floats cannot be read indirectly");
      REQUIRE(inst->opcode != GEN_OP_MATH || src->type != GEN_TYPE_HF ||
                 src->file == GEN_FILE_IMM || gen_linear_stride(src) != 1,
              "mixed math needs strided half floats");
   }
   return NULL;
}

const char *
gen_check_regions(const struct gen_device *device, const struct gen_inst *inst)
{
   const bool is_ternary = gen_num_srcs(inst) == 3;
   const bool is_macro = gen_is_math_macro(inst);

   REQUIRE(device->ver == 12 || inst->align16 || !(is_ternary || is_macro),
           "on Gen9 three sources and the math macros need Align16");
   REQUIRE(!inst->align16 || inst->predicate <= GEN_PRED_NORMAL,
           "the Align16 predicate modes are not supported");
   REQUIRE(!(is_ternary || inst->align16) ||
              !(inst->dst.indirect || inst->src[0].indirect ||
                inst->src[1].indirect || inst->src[2].indirect),
           "three-source and Align16 operands must be direct");
   REQUIRE(inst->exec_size * gen_execution_type_size(inst) <= 2 * GEN_GRF_BYTES,
           "the execution type fills more than two registers");
   if (gen_mixes_floats(inst))
      CHECK(check_mixed_floats(inst));

   /* The macros have no regions: those fields name accumulators. */
   if (is_macro)
      return NULL;
   return inst->align16 ? check_align16(inst) : check_align1(inst);
}
