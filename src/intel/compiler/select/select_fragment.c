/* A fragment thread's payload, and the inputs that are read from it. */
#include "intel/compiler/select/select.h"

#define MAX_ATTRIBUTES 32

/* An input's component is a plane: p0 * b1 + p1 * b2 + p3. */
#define PLANE_BYTES 16

static unsigned
barycentric_mode(const nir_instr *instr)
{
   return 3 * nir_index_interp(instr) + nir_index_at(instr);
}

static void
describe_output(struct gen_fragment_info *info, unsigned slot)
{
   info->writes_depth |= slot == SLOT_DEPTH;
   info->writes_stencil |= slot == SLOT_STENCIL;
   info->writes_sample_mask |= slot == SLOT_SAMPLE_MASK;
   info->dual_source |= slot == SLOT_SECOND_COLOR;
}

static void
describe_instr(struct gen_fragment_info *info, const nir_instr *instr)
{
   switch (instr->op) {
   case nir_op_load_barycentric:
      info->barycentric_modes |= 1 << barycentric_mode(instr);
      break;
   case nir_op_load_barycentric_at_offset:
   case nir_op_load_barycentric_at_sample:
      info->uses_pixel_interpolator = true;
      break;
   case nir_op_load_frag_depth: info->uses_depth = true; break;
   case nir_op_load_frag_w: info->uses_w = true; break;
   case nir_op_load_sample_position:
      info->uses_sample_offsets = info->per_sample;
      break;
   case nir_op_load_sample_mask_in: info->uses_input_coverage = true; break;
   case nir_op_demote_if:
   case nir_op_terminate_if: info->kills_pixels = true; break;
   case nir_op_is_helper_invocation: info->asks_for_helpers = true; break;
   case nir_op_store_output:
      describe_output(info, nir_index_slot(instr));
      break;
   default:
      info->has_side_effects |=
         !!(nir_op_infos[instr->op].flags & NIR_OP_WRITES_MEMORY);
   }
}

/* Setup reads the entry from the first pair of slots that holds an input. */
static unsigned
follow_entry(struct gen_kernel *kernel, uint64_t inputs)
{
   const int8_t *urb_slot = kernel->vertex.urb_slot;
   int first = INT8_MAX, count = 0;

   foreach_bit(slot, inputs)
      first = urb_slot[slot] < 0 ? first : MIN2(first, urb_slot[slot] & ~1);
   foreach_bit(slot, inputs) {
      if (urb_slot[slot] >= 0) {
         kernel->fragment.attribute[slot] = (int8_t)(urb_slot[slot] - first);
         count = MAX2(count, urb_slot[slot] - first + 1);
      }
   }
   return count;
}

/* Returns how many there are. */
static unsigned
number_attributes(struct gen_kernel *kernel, uint64_t inputs)
{
   int8_t *attribute = kernel->fragment.attribute;
   unsigned count = 0;

   memset(attribute, -1, sizeof(kernel->fragment.attribute));
   if (bit_count(inputs) > GEN_MOVABLE_ATTRIBUTES &&
       kernel->vertex.num_urb_slots)
      count = follow_entry(kernel, inputs);
   foreach_bit(slot, inputs) {
      if (attribute[slot] < 0)
         attribute[slot] = (int8_t)count++;
   }
   return count;
}

static void
describe(const nir_shader *nir, struct gen_kernel *kernel, arena *a)
{
   struct gen_fragment_info *info = &kernel->fragment;
   uint64_t flat = 0, interpolated = 0;

   nir_foreach_ref(nir, ref) {
      const nir_instr *instr = nir_instr_at(nir, ref);
      if (instr->op == nir_op_load_input)
         flat |= (uint64_t)1 << nir_index_slot(instr);
      else if (instr->op == nir_op_load_interpolated_input)
         interpolated |= (uint64_t)1 << nir_index_slot(instr);
      else
         describe_instr(info, instr);
   }

   unsigned count = number_attributes(kernel, flat | interpolated);
   if (count > MAX_ATTRIBUTES) {
      error_raise(a->exit, ERROR_LIMIT, ERROR_NO_PLACE,
                  "the inputs need more than the limit of %u locations",
                  MAX_ATTRIBUTES);
   }
   info->num_attributes = count;
   foreach_bit(slot, flat)
      info->flat_attributes |= 1u << info->attribute[slot];
}

/* The payload repeats a block for each 16 pixels. */
static mir_reg
payload_per_half(struct selector *sel, unsigned num_grfs)
{
   mir_reg reg = select_payload(sel, num_grfs);
   if (sel->s->simd == 32) {
      sel->s->vregs.data[reg.nr].is_paired = true;
      select_payload(sel, num_grfs);
   }
   return reg;
}

static void
begin(struct selector *sel)
{
   struct gen_fragment_info *info = &sel->kernel->fragment;
   unsigned value = mir_component_grfs(sel->s), grfs = 0;
   struct {
      mir_reg *reg;
      unsigned grfs;
   } fields[10] = {
      [6] = {&sel->depth_in, info->uses_depth * value},
      {&sel->w_in, info->uses_w * value},
      {&sel->sample_offsets, info->uses_sample_offsets},
      {&sel->coverage, info->uses_input_coverage * value},
   };
   for (unsigned mode = 0; mode < 6; mode++) {
      fields[mode].reg = &sel->barycentrics[mode];
      fields[mode].grfs = (info->barycentric_modes >> mode & 1) * 2 * value;
   }
   for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
      grfs += fields[i].grfs;

   sel->r1 = payload_per_half(sel, 1);
   mir_reg next = payload_per_half(sel, grfs);
   for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
      *fields[i].reg = next;
      next.offset += fields[i].grfs * GEN_GRF_BYTES;
   }
   select_pushed_payload(sel);
   if (sel->s->device->errata.pixels_need_an_input &&
       !sel->kernel->num_push_ranges)
      info->num_attributes = MAX2(info->num_attributes, 1);
   sel->inputs = select_payload(sel, 2 * info->num_attributes);

   if (info->kills_pixels || info->has_side_effects || info->asks_for_helpers)
      select_load_live_mask(sel);
}

/* The hardware gives b1 and b2 for eight pixels at a time. `pln` reads them so;
 * without it, they are sorted into two values.
 */
static void
set_barycentrics(struct selector *sel, nir_ref ref, mir_reg interleaved)
{
   mir_shader *s = sel->s;
   mir_reg pair[2] = {interleaved, mir_offset(interleaved, GEN_GRF_BYTES)};

   for (unsigned i = 0;
        i < 2 && s->simd > 8 && !s->device->has_plane_instruction; i++) {
      pair[i] = mir_new_temp(mir_lanes(s), GEN_TYPE_F);
      for (unsigned first = 0; first < s->simd; first += 8) {
         mir_reg half = mir_slice(s, interleaved, first & 16);
         mir_copy(mir_unmasked(s, 8), mir_slice(s, pair[i], first),
                  mir_offset(half, (first % 16 / 4 + i) * GEN_GRF_BYTES));
      }
   }
   select_set_components(sel, ref, pair);
}

static mir_reg
plane_of(const struct selector *sel, const nir_instr *instr)
{
   unsigned attribute = sel->kernel->fragment.attribute[nir_index_slot(instr)];
   return mir_retype(
      mir_offset(sel->inputs,
                 (4 * attribute + nir_index_component(instr)) * PLANE_BYTES),
      GEN_TYPE_F);
}

static void
select_interpolation(struct selector *sel, nir_ref ref)
{
   mir_shader *s = sel->s;
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   const mir_reg *pair = &sel->components.data[sel->values[instr->src[0]].nr];
   mir_reg plane = plane_of(sel, instr), b1 = mir_retype(pair[0], GEN_TYPE_F);
   mir_builder b = mir_lanes(s), last = b;
   mir_reg dst = select_dst(sel, ref, GEN_TYPE_F);

   last.ctl.saturate = sel->plan[ref].saturates;
   if (s->device->has_plane_instruction) {
      mir_op2(last, GEN_OP_PLN, dst, mir_element(plane, 0), b1);
      for (unsigned i = 1; i <= DIV_ROUND_UP(s->simd, 16u); i++)
         s->insts.data[s->insts.count - i].extra_size =
            2 * mir_component_grfs(s);
   } else {
      mir_reg partial = mir_new_temp(b, GEN_TYPE_F);
      mir_op3(b, GEN_OP_MAD, partial, mir_element(plane, 3),
              mir_element(plane, 1), mir_retype(pair[1], GEN_TYPE_F));
      mir_op3(last, GEN_OP_MAD, dst, partial, mir_element(plane, 0), b1);
   }
}

/* Offsets are in sixteenths of a pixel, from -8 to 7. */
static mir_reg
subpixel_offset(struct selector *sel, nir_ref offset)
{
   mir_builder b = mir_lanes(sel->s);
   mir_reg pixels =
      select_in_register(sel, select_modified_src(sel, offset, GEN_TYPE_F));
   mir_reg steps = mir_new_temp(b, GEN_TYPE_D);

   mir_mov(b, steps,
           mir_compute(b, GEN_OP_MUL, pixels,
                       mir_imm(GEN_TYPE_F, float_to_bits(16))));
   return mir_compute(mir_with_cmod(b, GEN_CMOD_LT, 0), GEN_OP_SEL, steps,
                      mir_imm(GEN_TYPE_D, 7));
}

/* A sample's number goes where other messages have their surface. */
static void
select_interpolator_message(struct selector *sel, nir_ref ref, bool at_sample)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   struct select_message m = {
      .b = mir_lanes(sel->s),
      .sfid = GEN_SFID_PIXEL_INTERPOLATOR,
      .width = MIN2(sel->s->simd, MIR_MAX_WIDTH),
      .odd_group_desc = GEN_DESC_UPPER_PIXELS,
      .reply_components = 2,
   };
   m.desc = gen_interpolator_desc(
      at_sample ? GEN_INTERPOLATE_AT_SAMPLE : GEN_INTERPOLATE_AT_OFFSETS,
      nir_index_interp(instr) == NIR_INTERP_LINEAR, m.width);

   if (at_sample) {
      mir_reg sample = select_src(sel, instr->src[0], GEN_TYPE_UD);
      m.surface.value = sample.file == MIR_IMM
                           ? mir_ud(sample.nr << 4)
                           : mir_compute(select_builder(sel, instr->src[0]),
                                         GEN_OP_SHL, sample, mir_ud(4));
      m.surface.varies = sel->plan[instr->src[0]].is_divergent;
      m.filler = sel->r0;
   } else {
      select_add_param(&m, subpixel_offset(sel, instr->src[0]));
      select_add_param(&m, subpixel_offset(sel, instr->src[1]));
   }

   mir_reg reply[2];
   select_send_message(sel, &m, reply);
   set_barycentrics(sel, ref, reply[0]);
}

/* Each quad has its x and y as words; the vector adds 0 or 1 for each pixel,
 * and leaves four x and then four y.
 */
static void
select_pixel_coord(struct selector *sel, nir_ref ref)
{
   mir_shader *s = sel->s;
   unsigned width = MIN2(s->simd, MIR_MAX_WIDTH);
   mir_reg words = mir_retype(mir_new_per_half(s, width / 8), GEN_TYPE_UW),
           coord[2];

   for (unsigned first = 0; first < s->simd; first += width) {
      mir_reg origins =
         mir_element(mir_retype(mir_slice(s, sel->r1, first), GEN_TYPE_UW), 4);
      mir_reg srcs[] = {mir_region(origins, 1, 4, 0),
                        mir_imm(GEN_TYPE_V, 0x11001010)};
      mir_append(mir_unmasked(s, 2 * width), GEN_OP_ADD,
                 mir_slice(s, words, first), srcs, 2);
   }
   for (unsigned i = 0; i < 2; i++) {
      coord[i] = mir_new_temp(mir_lanes(s), GEN_TYPE_F);
      mir_mov(mir_lanes(s), coord[i],
              mir_region(mir_offset(words, 8 * i), 8, 4, 1));
   }
   select_set_components(sel, ref, coord);
}

/* Two bytes for each pixel, in sixteenths. */
static void
select_sample_position(struct selector *sel, nir_ref ref)
{
   mir_builder b = mir_lanes(sel->s);
   mir_reg position[2];

   for (unsigned i = 0; i < 2; i++) {
      position[i] = mir_imm(GEN_TYPE_F, float_to_bits(0.5f));
      if (!sel->kernel->fragment.per_sample)
         continue;

      mir_reg steps = mir_new_temp(b, GEN_TYPE_F);
      mir_mov(
         b, steps,
         mir_strided(
            mir_offset(mir_retype(sel->sample_offsets, GEN_TYPE_UB), i), 2));
      position[i] = mir_compute(b, GEN_OP_MUL, steps,
                                mir_imm(GEN_TYPE_F, float_to_bits(1.0f / 16)));
   }
   select_set_components(sel, ref, position);
}

/* Four bits for each quad. */
static void
select_sample_id(struct selector *sel, nir_ref ref)
{
   mir_builder b = mir_lanes(sel->s);
   mir_reg shifted = mir_retype(mir_new_per_half(sel->s, 1), GEN_TYPE_UW);

   mir_op2(b, GEN_OP_SHR, shifted,
           mir_region(mir_retype(sel->r1, GEN_TYPE_UB), 1, 8, 0),
           mir_imm(GEN_TYPE_V, 0x44440000));
   mir_op2(b, GEN_OP_AND, select_dst(sel, ref, GEN_TYPE_UD), shifted,
           mir_imm(GEN_TYPE_UW, 0xf));
}

/* Bit 15 says back-facing, bits 26:16 are the layer and 30:27 the viewport. */
static void
select_primitive_field(struct selector *sel, nir_ref ref, nir_op op)
{
   mir_builder one = mir_unmasked(sel->s, 1);
   mir_reg word = sel->s->device->ver < 12 ? mir_element(sel->r0, 0)
                                           : mir_element(sel->r1, 1);
   mir_reg dst = select_dst(sel, ref, GEN_TYPE_D);

   if (op == nir_op_load_viewport) {
      mir_reg top = mir_new_temp(one, GEN_TYPE_UD);
      mir_op2(one, GEN_OP_SHR, top, mir_retype(word, GEN_TYPE_UD), mir_ud(27));
      mir_op2(one, GEN_OP_AND, dst, top, mir_ud(0xf));
   } else if (op == nir_op_load_layer) {
      mir_op2(one, GEN_OP_AND, dst, mir_piece(word, GEN_TYPE_UW, 1),
              mir_imm(GEN_TYPE_UW, 0x7ff));
   } else {
      mir_reg back = mir_new_temp(one, GEN_TYPE_D);
      mir_op2(one, GEN_OP_ASR, back, mir_piece(word, GEN_TYPE_W, 0),
              mir_imm(GEN_TYPE_D, 15));
      mir_op1(one, GEN_OP_NOT, dst, back);
   }
}

static bool
select_input(struct selector *sel, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);

   switch (instr->op) {
   case nir_op_load_interpolated_input: select_interpolation(sel, ref); break;
   case nir_op_load_input:
      sel->values[ref] = mir_element(plane_of(sel, instr), 3);
      break;
   case nir_op_load_barycentric:
      set_barycentrics(sel, ref, sel->barycentrics[barycentric_mode(instr)]);
      break;
   case nir_op_load_barycentric_at_offset:
      select_interpolator_message(sel, ref, false);
      break;
   case nir_op_load_barycentric_at_sample:
      select_interpolator_message(sel, ref, true);
      break;
   case nir_op_load_pixel_coord: select_pixel_coord(sel, ref); break;
   case nir_op_load_frag_depth: sel->values[ref] = sel->depth_in; break;
   case nir_op_load_frag_w: sel->values[ref] = sel->w_in; break;
   case nir_op_load_sample_mask_in: sel->values[ref] = sel->coverage; break;
   case nir_op_load_sample_position: select_sample_position(sel, ref); break;
   case nir_op_load_sample_id: select_sample_id(sel, ref); break;
   case nir_op_load_front_face:
   case nir_op_load_layer:
   case nir_op_load_viewport:
      select_primitive_field(sel, ref, instr->op);
      break;
   default: return select_demote(sel, ref);
   }
   return true;
}

const struct select_stage select_fragment = {describe, begin, select_input,
                                             select_write_targets};
