/* Proves an allocation by following which unit each register holds. It takes
 * nothing from the allocator, not even liveness.
 *
 * The walk is linear, as the hardware's is. What a jump could change is
 * covered by three rules: a fill counts only inside its block; a register that
 * a loop reads from before the loop may not change hands in it; and one that
 * two units share in a loop holds nothing after it, because lanes that left
 * early have lost their part.
 */
#include "intel/compiler/mir/mir_passes.h"

#define NOTHING UINT32_MAX

/* Times are positions in the allocated shader, counted from 1. */
struct grf {
   uint32_t unit;
   uint32_t since; /* When it took this unit, or was filled with it. */
   uint32_t last_write, last_foreign_write;
   uint32_t pinned_by; /* The start of a loop that relies on it, or NOTHING. */
   bool is_filled;
};

struct unit {
   bool is_defined;
   bool is_ever_filled;
   bool awaits_store;
   uint32_t slot; /* Plus one. */
};

struct checker {
   const mir_shader *after;
   uint32_t time;
   struct grf grfs[GEN_GRF_COUNT];
   struct unit *units;
   uint32_t *slot_owner; /* A unit plus one. */
   uint32_t stores_due;
   VEC(uint32_t) blocks;
};

static void
require(const struct checker *c, bool condition, const char *problem)
{
   if (!condition) {
      error_raise(c->after->arena->exit, ERROR_INTERNAL, ERROR_NO_PLACE,
                  "internal error: after allocation, instruction %u %s",
                  c->time - 1, problem);
   }
}

static void
check_read(struct checker *c, unsigned nr, uint32_t unit)
{
   struct grf *grf = &c->grfs[nr];
   if (!c->units[unit].is_defined)
      return;

   require(c, grf->unit == unit, "uses a register that holds something else");
   vec_foreach(&c->blocks, block) {
      bool is_loop = c->after->insts.data[*block - 1].opcode == MIR_OP_DO;
      if (is_loop && *block > grf->since)
         grf->pinned_by = MIN2(grf->pinned_by, *block);
   }
}

static void
replace(struct checker *c, struct grf *grf, uint32_t unit)
{
   require(c, grf->pinned_by == NOTHING,
           "destroys what the next iteration reads");
   grf->unit = unit;
   grf->since = c->time;
   grf->last_foreign_write = grf->last_write;
   grf->is_filled = false;
}

/* Any write may leave lanes or bytes as they were, so it reads them too. */
static void
check_write(struct checker *c, unsigned nr, uint32_t unit, bool has_value)
{
   check_read(c, nr, unit);
   if (c->grfs[nr].unit != unit)
      replace(c, &c->grfs[nr], unit);
   c->grfs[nr].last_write = c->time;

   struct unit *u = &c->units[unit];
   u->is_defined = true;
   if (!u->is_ever_filled || !has_value)
      return;

   u->awaits_store = true;
   c->stores_due++;
   for (unsigned other = 0; other < GEN_GRF_COUNT; other++) {
      if (other != nr && c->grfs[other].unit == unit)
         replace(c, &c->grfs[other], NOTHING);
   }
}

static void
check_slot(struct checker *c, uint32_t slot, uint32_t unit)
{
   require(c, !c->slot_owner[slot] || c->slot_owner[slot] == unit + 1,
           "uses another value's scratch space");
   require(c, !c->units[unit].slot || c->units[unit].slot == slot + 1,
           "looks for a value in the wrong scratch space");
   c->slot_owner[slot] = unit + 1;
   c->units[unit].slot = slot + 1;
}

static void
check_transfer(struct checker *c, const mir_inst *inst)
{
   bool is_fill = inst->opcode == MIR_OP_FILL;
   struct mir_units grfs = is_fill ? mir_dst_units(c->after, inst)
                                   : mir_src_units(c->after, inst, 0);

   for (unsigned i = 0; i < grfs.count; i++) {
      struct grf *grf = &c->grfs[grfs.first + i];
      uint32_t unit = inst->ex_desc + i;
      check_slot(c, inst->desc / GEN_GRF_BYTES + i, unit);

      if (is_fill) {
         if (grf->unit != unit)
            replace(c, grf, unit);
         grf->since = grf->last_write = c->time;
         grf->is_filled = true;
      } else {
         check_read(c, grfs.first + i, unit);
         c->stores_due -= c->units[unit].awaits_store;
         c->units[unit].awaits_store = false;
      }
   }
}

static void
leave_block(struct checker *c, uint32_t start, bool is_loop)
{
   for (unsigned nr = 0; nr < GEN_GRF_COUNT; nr++) {
      struct grf *grf = &c->grfs[nr];
      if (grf->pinned_by == start)
         grf->pinned_by = NOTHING;
      if ((grf->is_filled && grf->since > start) ||
          (is_loop && grf->last_foreign_write > start))
         grf->unit = NOTHING;
   }
}

static void
check_inst(struct checker *c, const mir_shader *before, const mir_inst *was,
           const mir_inst *is)
{
   mir_foreach_src(was, i) {
      struct mir_units units = mir_src_units(before, was, i);
      for (unsigned k = 0; k < units.count; k++)
         check_read(c, mir_src_units(c->after, is, i).first + k,
                    units.first + k);
   }

   struct mir_units units = mir_dst_units(before, was);
   for (unsigned k = 0; k < units.count; k++) {
      check_write(c, mir_dst_units(c->after, is).first + k, units.first + k,
                  is->opcode != MIR_OP_UNDEF);
   }

   unsigned op = is->opcode;
   if (op == GEN_OP_ELSE || op == GEN_OP_ENDIF || op == GEN_OP_WHILE)
      leave_block(c, vec_pop(&c->blocks), op == GEN_OP_WHILE);
   if (op == GEN_OP_IF || op == GEN_OP_ELSE || op == MIR_OP_DO)
      vec_push(c->after->arena, &c->blocks, c->time);
   if (op == MIR_OP_HALT_TARGET)
      leave_block(c, 0, false);
}

static void
start(struct checker *c, const mir_shader *before)
{
   for (unsigned nr = 0; nr < GEN_GRF_COUNT; nr++)
      c->grfs[nr] = (struct grf){.unit = NOTHING, .pinned_by = NOTHING};

   mir_foreach_inst(c->after, inst) {
      for (unsigned i = 0; inst->opcode == MIR_OP_FILL && i < inst->reply_size;
           i++)
         c->units[inst->ex_desc + i].is_ever_filled = true;
   }

   vec_foreach(&before->vregs, vreg) {
      for (unsigned i = 0;
           vreg->fixed_grf != MIR_NOT_FIXED && i < vreg->num_units; i++)
         check_write(c, vreg->fixed_grf + i, vreg->first_unit + i, true);
   }
}

void
mir_check_allocation(const mir_shader *before, const mir_shader *after)
{
   struct checker c = {
      .after = after,
      .units = arena_zalloc(after->arena, struct unit, after->num_units),
      .slot_owner = arena_zalloc(after->arena, uint32_t,
                                 after->scratch_bytes / GEN_GRF_BYTES + 1),
   };
   start(&c, before);

   const mir_inst *was = before->insts.data;
   mir_foreach_inst(after, is) {
      c.time++;
      require(&c, !c.stores_due || is->opcode == MIR_OP_SPILL,
              "follows a write that scratch memory did not get");
      if (is->opcode == MIR_OP_SPILL || is->opcode == MIR_OP_FILL)
         check_transfer(&c, is);
      else
         check_inst(&c, before, was++, is);
   }
}
