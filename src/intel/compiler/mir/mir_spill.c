#include "intel/compiler/mir/mir_spill.h"

#include <stdlib.h>

#define NO_SLOT UINT32_MAX

/* One message moves one, two or four registers. */
#define MAX_MESSAGE_GRFS 4

struct mir_spill_unit {
   uint32_t next_access, end_access; /* A range of mir_spiller.accesses. */
   uint32_t vreg;
   uint32_t slot; /* Its scratch offset. */
   bool is_evicted;
};

void
mir_spiller_init(struct mir_spiller *sp, mir_shader *s)
{
   *sp = (struct mir_spiller){
      .s = s,
      .written = arena_alloc(s->arena, uint32_t, s->insts.count),
   };
   /* Selection makes the thread payload's registers first. */
   while (sp->num_payload_vregs < s->vregs.count &&
          s->vregs.data[sp->num_payload_vregs].fixed_grf != MIR_NOT_FIXED)
      sp->num_payload_vregs++;
}

/* Counts the accesses, or once there is room for them, lists them. */
static void
note_access(struct mir_spiller *sp, mir_reg reg, struct mir_units units,
            uint32_t position)
{
   if (reg.file != MIR_VREG)
      return;
   for (uint32_t u = units.first; u < units.first + units.count; u++) {
      uint32_t index = sp->units[u].end_access++;
      if (sp->accesses)
         sp->accesses[index] = position;
   }
}

/* What the allocator has passed no longer names virtual registers. */
static void
note_accesses(struct mir_spiller *sp)
{
   const mir_shader *s = sp->s;
   mir_foreach_inst(s, inst) {
      uint32_t position = inst - s->insts.data;
      mir_foreach_src(inst, i)
         note_access(sp, inst->src[i], mir_src_units(s, inst, i), position);
      note_access(sp, inst->dst, mir_dst_units(s, inst), position);
   }
}

static void
find_loop_ends(struct mir_spiller *sp)
{
   const mir_shader *s = sp->s;
   VEC(uint32_t) ends = {0};
   vec_push(s->arena, &ends, s->insts.count);

   sp->loop_end = arena_alloc(s->arena, uint32_t, s->insts.count);
   for (uint32_t position = s->insts.count; position-- > 0;) {
      unsigned opcode = s->insts.data[position].opcode;
      if (opcode == GEN_OP_WHILE)
         vec_push(s->arena, &ends, position);
      ends.count -= opcode == MIR_OP_DO;
      sp->loop_end[position] = *vec_top(&ends);
   }
}

static void
wake_up(struct mir_spiller *sp)
{
   const mir_shader *s = sp->s;
   sp->units = arena_zalloc(s->arena, struct mir_spill_unit, s->num_units);
   for (uint32_t v = 0; v < s->vregs.count; v++) {
      for (unsigned i = 0; i < s->vregs.data[v].num_units; i++) {
         sp->units[s->vregs.data[v].first_unit + i] =
            (struct mir_spill_unit){.vreg = v, .slot = NO_SLOT};
      }
   }

   note_accesses(sp);
   uint32_t total = 0;
   for (uint32_t u = 0; u < s->num_units; u++) {
      uint32_t count = sp->units[u].end_access;
      sp->units[u].next_access = sp->units[u].end_access = total;
      total += count;
   }
   sp->accesses = arena_alloc(s->arena, uint32_t, total);
   note_accesses(sp);
   find_loop_ends(sp);
}

float
mir_spiller_cost(struct mir_spiller *sp, uint32_t unit, uint32_t position)
{
   if (!sp->units)
      wake_up(sp);

   struct mir_spill_unit *u = &sp->units[unit];
   while (u->next_access < u->end_access &&
          sp->accesses[u->next_access] < position)
      u->next_access++;

   /* With no access ahead, it is waiting for the loop to come round. */
   uint32_t next = u->next_access < u->end_access ? sp->accesses[u->next_access]
                                                  : sp->loop_end[position];
   float distance = (float)(next - position + 1);
   if (next > sp->loop_end[position])
      distance *= 4;
   return (u->is_evicted ? 1.0f : 2.0f) / distance;
}

/* A register's units get consecutive slots, so that they can move together. */
static uint32_t
slot_of(struct mir_spiller *sp, uint32_t unit)
{
   if (sp->units[unit].slot == NO_SLOT) {
      const struct mir_vreg *vreg = &sp->s->vregs.data[sp->units[unit].vreg];
      for (unsigned i = 0; i < vreg->num_units; i++) {
         sp->units[vreg->first_unit + i].slot = sp->s->scratch_bytes;
         sp->s->scratch_bytes += GEN_GRF_BYTES;
      }
   }
   return sp->units[unit].slot;
}

void
mir_spiller_evict(struct mir_spiller *sp, uint32_t unit)
{
   if (!sp->units)
      wake_up(sp);
   sp->units[unit].is_evicted = true;
}

void
mir_spiller_fill(struct mir_spiller *sp, uint32_t order, unsigned grf,
                 uint32_t unit)
{
   vec_push(sp->s->arena, &sp->fills, (struct mir_fill){order, unit, grf});
}

static void
emit_transfers(struct mir_spiller *sp, unsigned opcode, unsigned grf,
               uint32_t unit, unsigned count)
{
   while (count) {
      unsigned size = count >= MAX_MESSAGE_GRFS ? MAX_MESSAGE_GRFS
                      : count >= 2              ? 2
                                                : 1;
      mir_inst *inst = mir_op0(mir_unmasked(sp->s, size > 1 ? 16 : 8), opcode);
      if (opcode == MIR_OP_FILL) {
         inst->dst = mir_grf(grf);
         inst->reply_size = size;
      } else {
         inst->src[inst->num_srcs++] = mir_grf(grf);
         inst->size = size;
      }
      inst->desc = slot_of(sp, unit);
      inst->ex_desc = unit;

      grf += size;
      unit += size;
      count -= size;
   }
}

static void
store_evicted(struct mir_spiller *sp, struct mir_units grfs, uint32_t unit)
{
   for (unsigned i = 0; i < grfs.count; i++) {
      unsigned run = 0;
      while (i + run < grfs.count && sp->units[unit + i + run].is_evicted)
         run++;
      emit_transfers(sp, MIR_OP_SPILL, grfs.first + i, unit + i, run);
      i += run;
   }
}

static int
compare_fills(const void *left, const void *right)
{
   const struct mir_fill *a = left, *b = right;
   if (a->order != b->order)
      return a->order < b->order ? -1 : 1;
   return (a->unit > b->unit) - (a->unit < b->unit);
}

/* Returns the index of the first fill that belongs to a later place. */
static uint32_t
emit_fills(struct mir_spiller *sp, uint32_t next, uint32_t last_order)
{
   while (next < sp->fills.count && sp->fills.data[next].order <= last_order) {
      const struct mir_fill *first = &sp->fills.data[next];
      unsigned run = 1;
      while (next + run < sp->fills.count && first[run].order == first->order &&
             first[run].unit == first->unit + run &&
             first[run].grf == first->grf + run &&
             sp->units[first[run].unit].vreg == sp->units[first->unit].vreg)
         run++;
      emit_transfers(sp, MIR_OP_FILL, first->grf, first->unit, run);
      next += run;
   }
   return next;
}

void
mir_spiller_finish(struct mir_spiller *sp)
{
   if (!sp->units)
      return;

   mir_shader *s = sp->s;
   if (sp->fills.count) {
      qsort(sp->fills.data, sp->fills.count, sizeof(struct mir_fill),
            compare_fills);
   }
   mir_shader old = mir_restart(s, 2 * sp->fills.count);
   s->has_spills = true;

   for (uint32_t v = 0; v < sp->num_payload_vregs; v++) {
      const struct mir_vreg *vreg = &s->vregs.data[v];
      store_evicted(sp, (struct mir_units){vreg->fixed_grf, vreg->num_units},
                    vreg->first_unit);
   }

   uint32_t next_fill = 0;
   mir_foreach_inst(&old, inst) {
      uint32_t position = inst - old.insts.data;
      s->origin = inst->origin;
      next_fill = emit_fills(sp, next_fill, MIR_FILL_BEFORE(position));
      vec_push(s->arena, &s->insts, *inst);
      if (inst->dst.file == MIR_GRF && inst->opcode != MIR_OP_UNDEF)
         store_evicted(sp, mir_dst_units(s, inst), sp->written[position]);
   }
}
