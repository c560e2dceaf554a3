/* A vertex thread: eight vertices, whose attributes arrive a component to a
 * register and whose outputs are written to their URB entries.
 */
#include "intel/compiler/select/select.h"

/* The most that one URB write takes. */
#define SLOTS_PER_WRITE 2

enum {
   HEADER_SLOT,
   POSITION_SLOT,
   FIRST_FREE_SLOT
};

struct element {
   int index; /* Or -1 if the instruction reads none. */
   unsigned component;
};

static struct element
element_read_by(const nir_instr *instr)
{
   switch (instr->op) {
   case nir_op_load_input:
      return (struct element){nir_index_slot(instr) < SHADER_MAX_LOCATIONS
                                 ? (int)nir_index_slot(instr)
                                 : -1,
                              nir_index_component(instr)};
   case nir_op_load_first_vertex: return (struct element){GEN_ELEMENT_IDS, 0};
   case nir_op_load_base_instance: return (struct element){GEN_ELEMENT_IDS, 1};
   case nir_op_load_vertex_id_zero_base:
      return (struct element){GEN_ELEMENT_IDS, 2};
   case nir_op_load_instance_id: return (struct element){GEN_ELEMENT_IDS, 3};
   case nir_op_load_draw_id: return (struct element){GEN_ELEMENT_DRAW_ID, 0};
   default: return (struct element){-1, 0};
   }
}

/* The clipper looks for its distances right after the position. */
static void
lay_out_entry(struct gen_vertex_info *info, uint64_t written)
{
   const uint64_t distances = (uint64_t)3 << SLOT_CLIP_CULL_0;

   memset(info->urb_slot, -1, sizeof(info->urb_slot));
   info->urb_slot[SLOT_POINT_SIZE] = info->urb_slot[SLOT_LAYER] =
      info->urb_slot[SLOT_VIEWPORT] = HEADER_SLOT;
   info->urb_slot[SLOT_POSITION] = POSITION_SLOT;
   info->num_urb_slots = FIRST_FREE_SLOT;

   foreach_bit(slot, written & distances ? distances : 0)
      info->urb_slot[slot] = (int8_t)info->num_urb_slots++;
   foreach_bit(slot, written & bit_mask(SHADER_MAX_LOCATIONS))
      info->urb_slot[slot] = (int8_t)info->num_urb_slots++;
}

static void
describe(const nir_shader *nir, struct gen_kernel *kernel, UNUSED arena *a)
{
   uint64_t written = 0;

   nir_foreach_ref(nir, ref) {
      const nir_instr *instr = nir_instr_at(nir, ref);
      struct element element = element_read_by(instr);
      if (element.index >= 0)
         kernel->vertex.element_components[element.index] |=
            1 << element.component;
      else if (instr->op == nir_op_store_output)
         written |= (uint64_t)1 << nir_index_slot(instr);
   }
   lay_out_entry(&kernel->vertex, written);
}

static unsigned
registers_before(const struct selector *sel, struct element element)
{
   const uint8_t *components = sel->kernel->vertex.element_components;
   unsigned count =
      bit_count(components[element.index] & bit_mask(element.component));

   for (int i = 0; i < element.index; i++)
      count += bit_count(components[i]);
   return count;
}

static void
begin(struct selector *sel)
{
   sel->r1 = select_payload(sel, 1);
   select_pushed_payload(sel);
   sel->inputs = select_payload(
      sel, registers_before(sel, (struct element){GEN_ELEMENT_COUNT - 1, 4}));
}

static bool
select_input(struct selector *sel, nir_ref ref)
{
   struct element element = element_read_by(nir_instr_at(sel->nir, ref));
   if (element.index < 0)
      return false;

   sel->values[ref] =
      mir_offset(sel->inputs, registers_before(sel, element) * GEN_GRF_BYTES);
   return true;
}

/* The entry's dwords in order; those that nothing writes are null. */
static void
list_dwords(const struct selector *sel, mir_reg *dwords)
{
   static const uint8_t header[] = {SLOT_LAYER, SLOT_VIEWPORT, SLOT_POINT_SIZE};
   const int8_t *urb_slot = sel->kernel->vertex.urb_slot;

   dwords[0] = mir_ud(0);
   for (unsigned i = 0; i < ARRAY_SIZE(header); i++) {
      nir_ref ref = sel->outputs[header[i]][0];
      dwords[1 + i] = ref ? sel->values[ref] : mir_ud(0);
   }
   for (unsigned slot = 0; slot < SLOT_COUNT; slot++) {
      for (unsigned c = 0; c < 4 && urb_slot[slot] > HEADER_SLOT; c++)
         dwords[4 * urb_slot[slot] + c] = select_output(sel, slot, c);
   }
}

/* One wide move clears two dwords of all eight vertices. */
static struct select_block
gather_dwords(mir_shader *s, mir_reg *dwords, unsigned count, bool ends_thread)
{
   unsigned zero_pairs = 0;
   for (unsigned i = 0; i + 1 < count; i++) {
      if (mir_is_zero(dwords[i]) && mir_is_zero(dwords[i + 1])) {
         zero_pairs |= 1u << i;
         dwords[i] = dwords[i + 1] = mir_null(GEN_TYPE_UD);
      }
   }

   struct select_block data =
      select_gather(mir_lanes(s), dwords, count, ends_thread);
   foreach_bit(i, zero_pairs)
      mir_mov(mir_unmasked(s, 16), mir_offset(data.reg, i * GEN_GRF_BYTES),
              mir_ud(0));
   return data;
}

static void
write_entries(struct selector *sel)
{
   mir_shader *s = sel->s;
   mir_reg dwords[4 * SLOT_COUNT];
   unsigned num_slots = sel->kernel->vertex.num_urb_slots;

   list_dwords(sel, dwords);
   for (unsigned slot = 0; slot < num_slots; slot += SLOTS_PER_WRITE) {
      mir_reg *first = &dwords[(size_t)4 * slot];
      bool is_last = slot + SLOTS_PER_WRITE >= num_slots;
      unsigned count = 4 * MIN2(SLOTS_PER_WRITE, num_slots - slot);
      while (count > 1 && first[count - 1].file == MIR_NULL)
         count--;

      struct select_block data = gather_dwords(s, first, count, is_last);
      struct select_block handles =
         select_gather(mir_unmasked(s, 8), &sel->r1, 1, is_last);
      mir_builder b = mir_kept(mir_lanes(s));
      b.ctl.memory = MIR_MEMORY_WRITE;
      select_raw_send(b, GEN_SFID_URB, gen_urb_write_desc(slot),
                      SELECT_NO_BLOCK, handles, data)
         ->eot = is_last;
   }
}

const struct select_stage select_vertex = {describe, begin, select_input,
                                           write_entries};
