/* Derives the system values that the hardware does not deliver from those that
 * it does. A workgroup's invocations fill its subgroups in order.
 */
#include "compiler/nir/opt/nir_divide.h"

static nir_ref
subgroup_size(nir_builder *b, const struct nir_system_value_options *options)
{
   return options->subgroup_size ? nir_imm_int(b, options->subgroup_size)
                                 : nir_load_simd_width(b);
}

static nir_ref
shifted_by_lane(nir_builder *b, uint32_t bits)
{
   nir_ref lane = nir_load_subgroup_invocation(b);
   return nir_ishl(b, nir_imm_int(b, bits), lane);
}

/* Ge and Gt end with the subgroup, so they are no complements of Lt and Le. */
static nir_ref
trimmed_to_size(nir_builder *b, nir_ref mask, nir_ref size)
{
   nir_ref spare = nir_with_imm(iadd, b, nir_ineg(b, size), 32);
   return nir_iand(b, mask, nir_ushr(b, nir_imm_int(b, ~0u), spare));
}

/* Gt and Le shift ~1 by the lane, for ~0 shifted by lane + 1 wraps at 32. */
static nir_ref
subgroup_mask(nir_builder *b, nir_op op,
              const struct nir_system_value_options *options)
{
   nir_ref mask;
   switch (op) {
   case nir_op_load_subgroup_eq_mask: mask = shifted_by_lane(b, 1); break;
   case nir_op_load_subgroup_lt_mask:
      mask = nir_inot(b, shifted_by_lane(b, ~0u));
      break;
   case nir_op_load_subgroup_le_mask:
      mask = nir_inot(b, shifted_by_lane(b, ~1u));
      break;
   default:
      mask = shifted_by_lane(b, op == nir_op_load_subgroup_ge_mask ? ~0u : ~1u);
      mask = trimmed_to_size(b, mask, subgroup_size(b, options));
      break;
   }

   /* No subgroup is wider than the first word. */
   nir_ref zero = nir_imm_int(b, 0);
   return nir_vec_of(b, (nir_ref[]){mask, zero, zero, zero}, 4);
}

static uint32_t
workgroup_invocations(const nir_builder *b)
{
   const uint32_t *size = b->shader->info.workgroup_size;
   return MAX2(size[0] * size[1] * size[2], 1);
}

/* No SIMD width is less than this. */
#define MIN_SIMD_WIDTH 8

static nir_ref
place_in_workgroup(nir_builder *b)
{
   if (workgroup_invocations(b) == 1)
      return nir_imm_int(b, 0);

   nir_ref lane = nir_load_subgroup_invocation(b);
   if (workgroup_invocations(b) <= MIN_SIMD_WIDTH)
      return lane;

   nir_ref subgroup = nir_load_subgroup_id(b);
   return nir_iadd(b, nir_imul(b, subgroup, nir_load_simd_width(b)), lane);
}

/* Each four lanes are a square of two by two invocations. */
static nir_ref
local_index(nir_builder *b)
{
   nir_ref place = place_in_workgroup(b);
   uint32_t width = b->shader->info.workgroup_size[0];
   if (b->shader->info.derivative_group != DERIVATIVES_QUADS)
      return place;

   nir_ref row_pair = nir_udiv_small_by_const(
      b, place, workgroup_invocations(b) - 1, 2 * width);
   nir_ref inside = nir_remainder_from(b, place, row_pair, 2 * width);
   nir_ref quad_x =
      nir_with_imm(iand, b, nir_with_imm(ushr, b, inside, 1), ~1u);
   nir_ref x = nir_ior(b, quad_x, nir_with_imm(iand, b, place, 1));
   nir_ref is_lower = nir_with_imm(iand, b, nir_with_imm(ushr, b, place, 1), 1);
   nir_ref y = nir_ior(b, nir_with_imm(ishl, b, row_pair, 1), is_lower);
   return nir_iadd(b, nir_with_imm(imul, b, y, width), x);
}

static void
local_id(nir_builder *b, nir_ref id[3])
{
   nir_ref rest = local_index(b);
   uint32_t max = workgroup_invocations(b) - 1;

   for (unsigned i = 0; i < 3; i++) {
      uint32_t size = MAX2(b->shader->info.workgroup_size[i], 1);
      nir_ref next = nir_udiv_small_by_const(b, rest, max, size);
      id[i] = max >= size && is_power_of_two(size)
                 ? nir_with_imm(iand, b, rest, size - 1)
                 : nir_remainder_from(b, rest, next, size);
      rest = next;
      max /= size;
   }
}

static nir_ref
invocation_id(nir_builder *b, bool global)
{
   nir_ref id[3];
   local_id(b, id);

   for (unsigned i = 0; global && i < 3; i++) {
      nir_ref group = nir_extract(b, nir_load_workgroup_id(b), i);
      uint32_t size = b->shader->info.workgroup_size[i];
      id[i] = nir_iadd(b, nir_with_imm(imul, b, group, size), id[i]);
   }
   return nir_vec_of(b, id, 3);
}

static nir_ref
num_subgroups(nir_builder *b)
{
   if (workgroup_invocations(b) <= MIN_SIMD_WIDTH)
      return nir_imm_int(b, 1);

   nir_ref shift = nir_find_lsb(b, nir_load_simd_width(b));
   nir_ref last = nir_imm_int(b, workgroup_invocations(b) - 1);
   return nir_with_imm(iadd, b, nir_ushr(b, last, shift), 1);
}

static nir_ref
frag_coord(nir_builder *b)
{
   nir_ref coord[4];
   for (unsigned i = 0; i < 2; i++) {
      nir_ref pixel = nir_extract(b, nir_load_pixel_coord(b), i);
      nir_ref within = b->shader->info.sample_shading
                          ? nir_extract(b, nir_load_sample_position(b), i)
                          : nir_imm_float(b, 0.5f);
      coord[i] = nir_fadd(b, pixel, within);
   }
   coord[2] = nir_load_frag_depth(b);
   coord[3] = nir_frcp(b, nir_load_frag_w(b));
   return nir_vec_of(b, coord, 4);
}

static nir_ref
vertex_index(nir_builder *b)
{
   nir_ref id = nir_load_vertex_id_zero_base(b);
   return nir_iadd(b, id, nir_load_first_vertex(b));
}

static nir_ref
instance_index(nir_builder *b)
{
   nir_ref id = nir_load_instance_id(b);
   return nir_iadd(b, id, nir_load_base_instance(b));
}

nir_ref
nir_lower_system_values(nir_builder *b, const nir_instr *instr,
                        UNUSED const nir_ref *srcs, void *options)
{
   switch (instr->op) {
   case nir_op_load_vertex_index: return vertex_index(b);
   case nir_op_load_instance_index: return instance_index(b);
   case nir_op_load_frag_coord: return frag_coord(b);
   case nir_op_load_local_invocation_index: return local_index(b);
   case nir_op_load_local_invocation_id: return invocation_id(b, false);
   case nir_op_load_global_invocation_id: return invocation_id(b, true);
   case nir_op_load_num_subgroups: return num_subgroups(b);
   case nir_op_load_subgroup_size: return subgroup_size(b, options);
   case nir_op_load_subgroup_eq_mask:
   case nir_op_load_subgroup_ge_mask:
   case nir_op_load_subgroup_gt_mask:
   case nir_op_load_subgroup_le_mask:
   case nir_op_load_subgroup_lt_mask:
      return subgroup_mask(b, instr->op, options);
   default: return NIR_UNCHANGED;
   }
}
