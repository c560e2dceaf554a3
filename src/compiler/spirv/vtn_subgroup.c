/* Subgroup operations, of core SPIR-V and of the KHR ballot and vote
 * extensions. No subgroup is wider than 32, so a ballot is its first word.
 */
#include "compiler/spirv/vtn_private.h"

#define MAX_SUBGROUP_SIZE 32

/* Runs an intrinsic on each component, with booleans as integers. */
static void
for_each_component(struct vtn_builder *b, uint32_t word, nir_op op,
                   nir_ref lane, uint64_t indices)
{
   nir_builder *nb = &b->nb;
   const struct vtn_type *type = b->in.type;

   vtn_require_result(b, type->base);
   const nir_ref *values = vtn_typed_operand(b, word, type);
   nir_ref *result = vtn_result(b);
   bool is_boolean = type->base == VTN_BOOL;

   for (uint32_t i = 0; i < type->length; i++) {
      const nir_ref srcs[] = {
         is_boolean ? nir_b2i(nb, 32, values[i]) : values[i], lane};
      result[i] = nir_build(nb, op, 1, is_boolean ? 32 : type->bit_size, srcs,
                            lane ? 2 : 1, indices);
      if (is_boolean)
         result[i] = nir_ine(nb, result[i], nir_imm_int(nb, 0));
   }
}

static nir_ref
all_equal(struct vtn_builder *b, uint32_t word)
{
   nir_builder *nb = &b->nb;
   struct vtn_ssa x = vtn_operand(b, word);
   nir_ref same = nir_imm_bool(nb, true);

   vtn_require(b, x.type->base, "it needs a scalar or a vector");
   nb->flags |= NIR_EXACT;
   for (uint32_t i = 0; i < x.type->length; i++) {
      nir_ref own =
         x.type->base == VTN_BOOL ? nir_b2i(nb, 32, x.refs[i]) : x.refs[i];
      nir_ref first = nir_read_first_invocation(nb, own);
      same = nir_iand(nb, same,
                      x.type->base == VTN_FLOAT ? nir_feq(nb, own, first)
                                                : nir_ieq(nb, own, first));
   }
   return nir_vote_all(nb, same);
}

static void
ballot(struct vtn_builder *b, uint32_t word)
{
   nir_ref *result = vtn_vector_result(b, VTN_INT, 32, 4);

   result[0] = nir_ballot(&b->nb, vtn_scalar_operand(b, word, VTN_BOOL));
   result[1] = result[2] = result[3] = nir_imm_int(&b->nb, 0);
}

static nir_ref
ballot_operand(struct vtn_builder *b, uint32_t word)
{
   return vtn_vector_operand(b, word, VTN_INT, 32, 4).refs[0];
}

static nir_ref
test_bit(nir_builder *nb, nir_ref bits, nir_ref index)
{
   nir_ref shifted = nir_ushr(nb, bits, index);
   nir_ref bit = nir_iand(nb, shifted, nir_imm_int(nb, 1));
   return nir_ine(nb, bit, nir_imm_int(nb, 0));
}

/* The bits of a ballot operand that the given kind of scan takes in. */
static nir_ref
counted_bits(struct vtn_builder *b, uint32_t word, uint32_t operation)
{
   nir_builder *nb = &b->nb;
   nir_ref mask;

   if (operation == SpvGroupOperationInclusiveScan) {
      mask = nir_extract(nb, nir_load_subgroup_le_mask(nb), 0);
   } else if (operation == SpvGroupOperationExclusiveScan) {
      mask = nir_extract(nb, nir_load_subgroup_lt_mask(nb), 0);
   } else {
      vtn_require(b, operation == SpvGroupOperationReduce,
                  "its group operation is invalid");
      nir_ref size = nir_load_subgroup_size(nb);
      nir_ref spare = vtn_isub(nb, nir_imm_int(nb, MAX_SUBGROUP_SIZE), size);
      mask = nir_ushr(nb, nir_imm_int(nb, UINT32_MAX), spare);
   }
   return nir_iand(nb, ballot_operand(b, word), mask);
}

static uint32_t
cluster_operand(const struct vtn_builder *b, uint32_t word)
{
   uint32_t size = vtn_constant_operand(b, word);
   vtn_require(b, is_power_of_two(size), "its cluster is no power of two");
   return MIN2(size, MAX_SUBGROUP_SIZE);
}

static const struct {
   uint8_t base, reduction;
} reductions[] = {
#define ROW(name, base, reduction)                                             \
   [SpvOpGroupNonUniform##name -                                               \
      SpvOpGroupNonUniformIAdd] = {VTN_##base, NIR_REDUCTION_##reduction}
   ROW(IAdd, INT, IADD),       ROW(FAdd, FLOAT, FADD),
   ROW(IMul, INT, IMUL),       ROW(FMul, FLOAT, FMUL),
   ROW(SMin, INT, IMIN),       ROW(SMax, INT, IMAX),
   ROW(UMin, INT, UMIN),       ROW(UMax, INT, UMAX),
   ROW(FMin, FLOAT, FMIN),     ROW(FMax, FLOAT, FMAX),
   ROW(BitwiseAnd, INT, IAND), ROW(LogicalAnd, BOOL, IAND),
   ROW(BitwiseOr, INT, IOR),   ROW(LogicalOr, BOOL, IOR),
   ROW(BitwiseXor, INT, IXOR), ROW(LogicalXor, BOOL, IXOR),
#undef ROW
};

static void
reduce(struct vtn_builder *b, unsigned row)
{
   uint64_t indices = nir_pack_reduction(reductions[row].reduction);
   nir_op op = nir_op_reduce;

   vtn_require_result(b, b->in.type->base == reductions[row].base);
   switch (b->in.w[4]) {
   case SpvGroupOperationReduce: break;
   case SpvGroupOperationInclusiveScan: op = nir_op_inclusive_scan; break;
   case SpvGroupOperationExclusiveScan: op = nir_op_exclusive_scan; break;
   case SpvGroupOperationClusteredReduce:
      if (cluster_operand(b, 6) == 1) {
         vtn_forward_operand(b, 5);
         return;
      }
      indices |= nir_pack_cluster(cluster_operand(b, 6) % MAX_SUBGROUP_SIZE);
      break;
   default: vtn_fail(b, "its group operation is invalid");
   }
   for_each_component(b, 5, op, NIR_NONE, indices);
}

/* The lane that `moved` names within the lane's own cluster. */
static nir_ref
within_cluster(nir_builder *nb, nir_ref moved, nir_ref size)
{
   nir_ref low = nir_iadd(nb, size, nir_imm_int(nb, UINT32_MAX));
   nir_ref own = nir_load_subgroup_invocation(nb);
   nir_ref first = nir_iand(nb, own, nir_inot(nb, low));
   return nir_ior(nb, first, nir_iand(nb, moved, low));
}

static void
shuffle(struct vtn_builder *b)
{
   nir_builder *nb = &b->nb;
   nir_ref own = nir_load_subgroup_invocation(nb);
   nir_ref lane = vtn_index_operand(b, 5);

   switch (b->in.op) {
   case SpvOpGroupNonUniformShuffleXor: lane = nir_ixor(nb, own, lane); break;
   case SpvOpGroupNonUniformShuffleUp: lane = vtn_isub(nb, own, lane); break;
   case SpvOpGroupNonUniformShuffleDown: lane = nir_iadd(nb, own, lane); break;
   case SpvOpGroupNonUniformQuadBroadcast:
      lane = within_cluster(nb, lane, nir_imm_int(nb, 4));
      break;
   case SpvOpGroupNonUniformRotateKHR:
      lane = nir_iadd(nb, own, lane);
      lane = within_cluster(nb, lane,
                            b->in.length > 6
                               ? nir_imm_int(nb, cluster_operand(b, 6))
                               : nir_load_subgroup_size(nb));
      break;
   default: break;
   }
   for_each_component(b, 4, nir_op_shuffle, lane, 0);
}

static void
quad_broadcast(struct vtn_builder *b)
{
   nir_ref lane = vtn_index_operand(b, 5);

   if (nir_is_const(b->nb.shader, lane)) {
      for_each_component(
         b, 4, nir_op_quad_broadcast, NIR_NONE,
         nir_pack_component(nir_const_value(b->nb.shader, lane) % 4));
   } else {
      shuffle(b);
   }
}

static void
quad_swap(struct vtn_builder *b)
{
   uint32_t direction = vtn_constant_operand(b, 5);

   vtn_require(b, direction < 3, "its direction is out of range");
   for_each_component(b, 4, nir_op_quad_swap, NIR_NONE,
                      nir_pack_component(direction + 1));
}

/* NIR_NONE if the instruction is none of those that give one boolean. */
static nir_ref
boolean_of(struct vtn_builder *b, uint32_t word)
{
   nir_builder *nb = &b->nb;
   nir_ref bits;

   switch (b->in.op) {
   case SpvOpGroupNonUniformElect: return nir_elect(nb);
   case SpvOpSubgroupAllKHR:
   case SpvOpGroupNonUniformAll:
      return nir_vote_all(nb, vtn_scalar_operand(b, word, VTN_BOOL));
   case SpvOpSubgroupAnyKHR:
   case SpvOpGroupNonUniformAny:
      return nir_vote_any(nb, vtn_scalar_operand(b, word, VTN_BOOL));
   case SpvOpSubgroupAllEqualKHR:
   case SpvOpGroupNonUniformAllEqual: return all_equal(b, word);
   case SpvOpGroupNonUniformInverseBallot:
      bits = ballot_operand(b, word);
      return test_bit(nb, bits, nir_load_subgroup_invocation(nb));
   case SpvOpGroupNonUniformBallotBitExtract:
      bits = ballot_operand(b, word);
      return test_bit(nb, bits, vtn_index_operand(b, word + 1));
   default: return NIR_NONE;
   }
}

/* Likewise for one integer. */
static nir_ref
integer_of(struct vtn_builder *b)
{
   nir_builder *nb = &b->nb;

   switch (b->in.op) {
   case SpvOpGroupNonUniformBallotBitCount:
      return nir_bit_count(nb, counted_bits(b, 5, b->in.w[4]));
   case SpvOpGroupNonUniformBallotFindLSB:
      return nir_find_lsb(nb, ballot_operand(b, 4));
   case SpvOpGroupNonUniformBallotFindMSB:
      return nir_ufind_msb(nb, counted_bits(b, 4, SpvGroupOperationReduce));
   default: return NIR_NONE;
   }
}

static void
handle_vector(struct vtn_builder *b, uint32_t word)
{
   switch (b->in.op) {
   case SpvOpSubgroupBallotKHR:
   case SpvOpGroupNonUniformBallot: ballot(b, word); break;
   case SpvOpSubgroupFirstInvocationKHR:
   case SpvOpGroupNonUniformBroadcastFirst:
      for_each_component(b, word, nir_op_read_first_invocation, NIR_NONE, 0);
      break;
   case SpvOpSubgroupReadInvocationKHR:
   case SpvOpGroupNonUniformBroadcast:
      for_each_component(b, word, nir_op_read_invocation,
                         vtn_index_operand(b, word + 1), 0);
      break;
   case SpvOpGroupNonUniformShuffle:
   case SpvOpGroupNonUniformShuffleXor:
   case SpvOpGroupNonUniformShuffleUp:
   case SpvOpGroupNonUniformShuffleDown:
   case SpvOpGroupNonUniformRotateKHR: shuffle(b); break;
   case SpvOpGroupNonUniformQuadBroadcast: quad_broadcast(b); break;
   case SpvOpGroupNonUniformQuadSwap: quad_swap(b); break;
   default: vtn_unknown_instruction(b);
   }
}

void
vtn_handle_subgroup(struct vtn_builder *b)
{
   SpvOp op = b->in.op;
   bool has_scope =
      op == SpvOpGroupNonUniformRotateKHR ||
      (op >= SpvOpGroupNonUniformElect && op <= SpvOpGroupNonUniformQuadSwap);
   uint32_t word = has_scope ? 4 : 3, row = op - SpvOpGroupNonUniformIAdd;

   vtn_require(b, !has_scope || vtn_constant_operand(b, 3) == SpvScopeSubgroup,
               "its scope must be Subgroup");

   nir_ref boolean = boolean_of(b, word), integer = integer_of(b);
   if (boolean) {
      *vtn_vector_result(b, VTN_BOOL, 1, 1) = boolean;
   } else if (integer) {
      nir_ref *result = vtn_vector_result(b, VTN_INT, 0, 1);
      *result = vtn_resize(&b->nb, integer, b->in.type->bit_size, false);
   } else if (row < ARRAY_SIZE(reductions)) {
      reduce(b, row);
   } else {
      handle_vector(b, word);
   }
}
