/* URB messages. Each lane names an entry by its handle, and may add an offset
 * in slots and a mask of the words to write.
 */
#include "intel/compiler/lower/gen_link.h"
#include "intel/compiler/select/select.h"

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

static struct select_block
gather_address(struct selector *sel, struct select_entry_access at,
               uint32_t *desc, bool ends_thread)
{
   mir_builder b = mir_lanes(sel->s);
   mir_reg parts[3] = {at.handle};
   unsigned count = 1;

   if (at.offset.file == MIR_VREG) {
      parts[count++] = at.offset;
      *desc |= GEN_URB_HAS_OFFSETS;
   } else {
      at.slot = MIN2(at.slot + at.offset.nr, GEN_URB_MAX_SLOT);
   }
   if (at.mask.file == MIR_VREG || at.mask.nr) {
      parts[count++] = at.mask.file == MIR_IMM
                          ? mir_ud(at.mask.nr << 16)
                          : mir_compute(b, GEN_OP_SHL, at.mask, mir_ud(16));
      *desc |= GEN_URB_HAS_MASKS;
   }
   *desc |= gen_urb_desc(0, at.slot);
   return select_gather(b, parts, count, ends_thread);
}

void
select_write_entry(struct selector *sel, struct select_entry_access at,
                   mir_reg *dwords, unsigned count, bool ends_thread)
{
   uint32_t desc = GEN_URB_WRITE;
   struct select_block data = gather_dwords(sel->s, dwords, count, ends_thread);
   struct select_block address = gather_address(sel, at, &desc, ends_thread);
   mir_builder b = mir_kept(mir_lanes(sel->s));

   b.ctl.memory = MIR_MEMORY_WRITE;
   select_raw_send(b, GEN_SFID_URB, desc, SELECT_NO_BLOCK, address, data)->eot =
      ends_thread;
}

static struct select_entry_access
access_of(struct selector *sel, const nir_instr *instr)
{
   const nir_ref *srcs = nir_srcs(sel->nir, instr);

   return (struct select_entry_access){
      .handle = select_src(sel, srcs[0], GEN_TYPE_UD),
      .offset = select_src(sel, srcs[1], GEN_TYPE_UD),
      .slot = nir_index_base(instr),
   };
}

static void
select_read(struct selector *sel, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   uint32_t desc = GEN_URB_READ;
   struct select_block address =
      gather_address(sel, access_of(sel, instr), &desc, false);
   struct select_block reply = {mir_new_block(sel->s, instr->num_components),
                                instr->num_components};
   mir_builder b = mir_lanes(sel->s);
   mir_reg words[4 * GEN_SLOTS_PER_WRITE];

   b.ctl.memory =
      instr->op == nir_op_read_output_entry ? MIR_MEMORY_READ : MIR_MEMORY_NONE;
   select_raw_send(b, GEN_SFID_URB, desc, reply, address, SELECT_NO_BLOCK);
   for (unsigned i = 0; i < ARRAY_SIZE(words); i++)
      words[i] = mir_offset(reply.reg, i * GEN_GRF_BYTES);
   select_set_components(sel, ref, words);
}

static void
select_write(struct selector *sel, nir_ref ref)
{
   enum {
      MASK_SRC = 2,
      DATA_SRC
   };
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   const nir_ref *srcs = nir_srcs(sel->nir, instr);
   struct select_entry_access at = access_of(sel, instr);
   mir_reg dwords[4 * GEN_SLOTS_PER_WRITE];

   at.mask = select_src(sel, srcs[MASK_SRC], GEN_TYPE_UD);
   for (unsigned i = DATA_SRC; i < instr->num_srcs; i++) {
      dwords[i - DATA_SRC] = nir_op_at(sel->nir, srcs[i]) == nir_op_undef
                                ? mir_null(GEN_TYPE_UD)
                                : sel->values[srcs[i]];
   }
   select_write_entry(sel, at, dwords, instr->num_srcs - DATA_SRC,
                      ref + 1 == sel->nir->instrs.count);
}

bool
select_entry_message(struct selector *sel, nir_ref ref)
{
   switch (nir_op_at(sel->nir, ref)) {
   case nir_op_read_input_entry:
   case nir_op_read_output_entry: select_read(sel, ref); return true;
   case nir_op_write_entry: select_write(sel, ref); return true;
   default: return false;
   }
}

/* The entry's dwords in order; those that nothing writes are null. */
static void
list_dwords(const struct selector *sel, mir_reg *dwords)
{
   for (unsigned i = 0; i < 4; i++)
      dwords[i] = mir_ud(0);

   for (unsigned slot = 0; slot < SLOT_COUNT; slot++) {
      for (unsigned c = 0; c < 4 && sel->kernel->vertex.urb_slot[slot] >= 0;
           c++) {
         mir_reg value = select_output(sel, slot, c);
         if (value.file != MIR_NULL)
            dwords[gen_vertex_word(&sel->kernel->vertex, slot, c)] = value;
      }
   }
}

void
select_write_vertices(struct selector *sel)
{
   mir_reg dwords[4 * SLOT_COUNT] = {0};
   unsigned num_slots = sel->kernel->vertex.num_urb_slots;

   list_dwords(sel, dwords);
   for (unsigned slot = 0; slot < num_slots; slot += GEN_SLOTS_PER_WRITE) {
      mir_reg *first = &dwords[(size_t)4 * slot];
      unsigned count = 4 * MIN2(GEN_SLOTS_PER_WRITE, num_slots - slot);
      while (count > 1 && first[count - 1].file == MIR_NULL)
         count--;

      struct select_entry_access at = {sel->output_handles, .slot = slot};
      select_write_entry(sel, at, first, count,
                         slot + GEN_SLOTS_PER_WRITE >= num_slots);
   }
}
