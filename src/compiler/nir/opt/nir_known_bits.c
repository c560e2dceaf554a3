/* The rewrites that rules cannot state, because they depend on the range of a
 * whole expression: masks that clear nothing, comparisons that cannot fail, and
 * constants that carry into no other bit.
 *
 * The last matter most. An unrolled loop over packed data computes (i + 2) & 7
 * and (i + 2) >> 4 for each trip. With the constant moved outwards the trips
 * share their arithmetic, and their addresses are seen to be neighbours.
 */
#include "compiler/nir/opt/nir_known_bits.h"

#include "compiler/nir/opt/nir_opt_util.h"

#define ANY UINT32_MAX
#define SIGN_BIT 0x80000000u
#define LAST_LANE 31

/* ---- The analysis ---- */

static uint32_t
up_to(uint64_t max)
{
   return bit_mask(last_bit(MIN2(max, ANY)));
}

static unsigned
low_zeros(uint32_t bits)
{
   return __builtin_ctzll(bits | 1ull << 32);
}

static uint32_t
of_sum(uint32_t x, uint32_t y)
{
   return x & y ? up_to((uint64_t)x + y) & ~bit_mask(low_zeros(x | y)) : x | y;
}

static uint32_t
of_product(uint32_t x, uint32_t y)
{
   return up_to((uint64_t)x * y) & ~bit_mask(low_zeros(x) + low_zeros(y));
}

/* An operation of two 32-bit sources, of which the second may be a constant. */
static uint32_t
of_binary(nir_op op, uint32_t x, uint32_t y, bool y_is_const)
{
   switch (op) {
   case nir_op_iand: return x & y;
   case nir_op_ior:
   case nir_op_ixor:
   case nir_op_imin:
   case nir_op_imax:
   case nir_op_umax: return x | y;
   case nir_op_umin: return up_to(MIN2(x, y)) & (x | y);
   case nir_op_iadd: return of_sum(x, y);
   case nir_op_imul: return of_product(x, y);
   case nir_op_umul_high: return up_to((uint64_t)x * y >> 32);
   case nir_op_ishl: return y_is_const ? x << y % 32 : ~bit_mask(low_zeros(x));
   case nir_op_ushr: return y_is_const ? x >> y % 32 : up_to(x);
   /* Dividing by zero gives all ones. */
   case nir_op_udiv: return y_is_const && y ? up_to(x / y) : ANY;
   case nir_op_umod: return y_is_const && y ? up_to(MIN2(x, y - 1)) : ANY;
   default: return ANY;
   }
}

static uint32_t
of_instr(const nir_shader *s, const uint32_t *possible, const nir_instr *instr)
{
   const uint32_t *size = s->info.workgroup_size;
   const nir_ref *src = instr->src;

   switch (instr->op) {
   case nir_op_const: return instr->value;
   case nir_op_b2i: return 1;
   case nir_op_bcsel: return possible[src[1]] | possible[src[2]];
   case nir_op_ubfe: return bit_mask(MIN2(possible[src[2]], 31));
   case nir_op_pack_half:
      return nir_is_const_value(s, src[1], 0) ? UINT16_MAX : ANY;
   case nir_op_load_ssbo:
   case nir_op_load_shared:
   case nir_op_load_global:
      return nir_index_bytes(instr) ? bit_mask(8 * nir_index_bytes(instr))
                                    : ANY;
   case nir_op_load_subgroup_invocation: return LAST_LANE;
   case nir_op_load_simd_width: return 4 | 8 | 16 | 32;
   case nir_op_load_subgroup_id:
   case nir_op_load_local_invocation_index:
      return up_to(size[0] * size[1] * size[2] - 1);
   case nir_op_extract:
      return nir_op_at(s, src[0]) == nir_op_load_local_invocation_id
                ? up_to(size[nir_index_component(instr)] - 1)
                : ANY;
   default:
      return instr->num_srcs == 2
                ? of_binary(instr->op, possible[src[0]], possible[src[1]],
                            nir_is_const(s, src[1]))
                : ANY;
   }
}

uint32_t
nir_possible_bits(struct nir_known_bits *known, const nir_shader *s,
                  nir_ref ref)
{
   while (known->possible.count <= ref) {
      const nir_instr *instr = nir_instr_at(s, known->possible.count);
      /* A loop's phi reads what comes later. */
      uint32_t bits = instr->bit_size == 32 && instr->op != nir_op_phi
                         ? of_instr(s, known->possible.data, instr)
                         : ANY;
      vec_push(known->arena, &known->possible, bits);
   }
   return known->possible.data[ref];
}

/* ---- The rewrites ---- */

/* A value as rest + constant. */
struct sum {
   nir_ref rest; /* NIR_NONE if it is no such sum. */
   uint32_t rest_bits, constant;
};

static struct sum
as_sum(struct nir_known_bits *known, const nir_shader *s, nir_ref ref)
{
   const nir_instr *add = nir_instr_at(s, ref);
   if (add->op != nir_op_iadd || !nir_is_const(s, add->src[1]))
      return (struct sum){NIR_NONE};
   return (struct sum){add->src[0], nir_possible_bits(known, s, add->src[0]),
                       nir_const_value(s, add->src[1])};
}

static nir_ref
mask_sum(nir_builder *b, struct sum sum, uint32_t mask)
{
   /* What is added above the mask cannot reach it. */
   if (!sum.rest || sum.rest_bits & sum.constant & up_to(mask))
      return NIR_UNCHANGED;
   return nir_with_imm(iadd, b, nir_with_imm(iand, b, sum.rest, mask),
                       sum.constant & mask);
}

static nir_ref
shift_sum(nir_builder *b, struct sum sum, unsigned shift)
{
   uint32_t lost = bit_mask(shift);
   if (!sum.rest || (uint64_t)sum.rest_bits + sum.constant > ANY ||
       (sum.rest_bits & lost) + (sum.constant & lost) > lost)
      return NIR_UNCHANGED;
   return nir_with_imm(iadd, b, nir_with_imm(ushr, b, sum.rest, shift),
                       sum.constant >> shift);
}

/* The unsigned operation that does the same if no source is negative. */
static nir_op
unsigned_form(nir_op op)
{
   switch (op) {
   case nir_op_ishr: return nir_op_ushr;
   case nir_op_idiv: return nir_op_udiv;
   case nir_op_irem:
   case nir_op_imod: return nir_op_umod;
   case nir_op_imin: return nir_op_umin;
   case nir_op_ilt: return nir_op_ult;
   case nir_op_ige: return nir_op_uge;
   default: return op;
   }
}

static nir_ref
simplify(nir_builder *b, struct nir_known_bits *known, nir_op op, nir_ref x,
         uint32_t k)
{
   uint32_t bits = nir_possible_bits(known, b->shader, x);
   if (!((bits | k) & SIGN_BIT))
      op = unsigned_form(op);

   if (is_power_of_two(k) && (op == nir_op_udiv || op == nir_op_umod)) {
      k = op == nir_op_udiv ? low_zeros(k) : k - 1;
      op = op == nir_op_udiv ? nir_op_ushr : nir_op_iand;
   }
   if (!of_binary(op, bits, k, true))
      return nir_imm_int(b, 0);

   nir_ref result;
   switch (op) {
   case nir_op_iand:
      result = bits & ~k ? mask_sum(b, as_sum(known, b->shader, x), k) : x;
      return result != NIR_UNCHANGED ? result : nir_with_imm(iand, b, x, k);
   case nir_op_ushr:
      result = shift_sum(b, as_sum(known, b->shader, x), k % 32);
      return result != NIR_UNCHANGED ? result : nir_with_imm(ushr, b, x, k);
   case nir_op_ior:
      return bits & k ? NIR_UNCHANGED : nir_with_imm(iadd, b, x, k);
   case nir_op_umin: return bits <= k ? x : NIR_UNCHANGED;
   case nir_op_umod: return bits < k ? x : NIR_UNCHANGED;
   case nir_op_ult:
   case nir_op_uge:
      return bits < k || !k ? nir_imm_bool(b, (op == nir_op_ult) == (k > 0))
                            : NIR_UNCHANGED;
   case nir_op_ieq:
   case nir_op_ine:
      return k & ~bits ? nir_imm_bool(b, op == nir_op_ine) : NIR_UNCHANGED;
   default: return NIR_UNCHANGED;
   }
}

static bool
may_simplify(nir_op op)
{
   switch (unsigned_form(op)) {
   case nir_op_iand:
   case nir_op_ior:
   case nir_op_ushr:
   case nir_op_udiv:
   case nir_op_umod:
   case nir_op_umin:
   case nir_op_ult:
   case nir_op_uge:
   case nir_op_ieq:
   case nir_op_ine: return true;
   default: return false;
   }
}

nir_ref
nir_simplify_bits(nir_builder *b, const nir_instr *instr, const nir_ref *srcs,
                  void *known)
{
   if (!may_simplify(instr->op) || nir_bit_size(b, srcs[0]) != 32 ||
       !nir_is_const(b->shader, srcs[1]))
      return NIR_UNCHANGED;
   return simplify(b, known, instr->op, srcs[0],
                   nir_const_value(b->shader, srcs[1]));
}

static void
simplify_all_bits(nir_builder *b)
{
   struct nir_known_bits known = {.arena = b->scratch};
   nir_lower(b, &(struct nir_lowering){nir_simplify_bits, &known}, 1);
}

void
nir_opt_bits(struct nir_pass_runner *r)
{
   vec_foreach(&r->shader->instrs, instr) {
      if ((instr->op == nir_op_iand || instr->op == nir_op_ushr) &&
          instr->bit_size == 32) {
         NIR_PASS(r, simplify_all_bits);
         return;
      }
   }
}
