/* A reply that reaches a phi is copied into the phi's registers at the end of
 * its arm, which also waits for it there. This pass has it arrive in place: a
 * message writes only the enabled channels, just as the copies would.
 *
 * If the phis' registers already lie in order, the reply moves there. If they
 * are still free to move, they move into the reply's place.
 */
#include "intel/compiler/mir/mir_passes.h"

/* How far the copies may be from the send, in instructions. */
#define REACH 24
#define MAX_COMPONENTS 4

struct vreg_state {
   uint32_t accesses;
   mir_reg home; /* Where it has moved, or null. */
   bool is_home;
};

struct coalescer {
   mir_shader *s;
   struct vreg_state *vregs;
};

/* A send, and the copies of its reply that follow in its block. */
struct tail {
   mir_inst *send;
   mir_inst *copies[MAX_COMPONENTS];
   unsigned count, component_bytes;
};

static mir_reg
resolved(const struct coalescer *c, mir_reg reg)
{
   if (reg.file == MIR_VREG && c->vregs[reg.nr].home.file != MIR_NULL) {
      reg.offset += c->vregs[reg.nr].home.offset;
      reg.nr = c->vregs[reg.nr].home.nr;
   }
   return reg;
}

static bool
is_plain_copy(const mir_inst *inst, const mir_inst *send)
{
   return inst->opcode == GEN_OP_MOV && !inst->ctl.predicate &&
          !inst->ctl.cmod && !inst->ctl.saturate && !inst->ctl.no_mask &&
          inst->ctl.exec_size == send->ctl.exec_size &&
          inst->ctl.channel == send->ctl.channel &&
          inst->dst.type == inst->src[0].type && mir_is_packed(inst->dst) &&
          mir_is_packed(inst->src[0]) && inst->src[0].nr == send->dst.nr;
}

/* Whether each component is copied, and nothing else ever reads the reply. */
static bool
find_copies(const struct coalescer *c, struct tail *t)
{
   const mir_inst *last =
      t->send + MIN2(REACH, vec_top(&c->s->insts) - t->send);

   for (mir_inst *inst = t->send + 1; inst < last && !mir_is_control_flow(inst);
        inst++) {
      unsigned offset = inst->src[0].offset;
      if (is_plain_copy(inst, t->send) && offset % t->component_bytes == 0)
         t->copies[offset / t->component_bytes] = inst;
   }
   for (unsigned i = 0; i < t->count; i++) {
      if (!t->copies[i])
         return false;
   }
   return c->vregs[t->send->dst.nr].accesses == t->count + 1;
}

static bool
overlap(struct mir_units a, struct mir_units b)
{
   return a.first < b.first + b.count && b.first < a.first + a.count;
}

static bool
touches(const struct coalescer *c, mir_inst inst, struct mir_units units)
{
   inst.dst = resolved(c, inst.dst);
   mir_foreach_src(&inst, i) {
      inst.src[i] = resolved(c, inst.src[i]);
      if (overlap(mir_src_units(c->s, &inst, i), units))
         return true;
   }
   return overlap(mir_dst_units(c->s, &inst), units);
}

/* Whether the copies' destinations may be written as early as the send. */
static bool
are_idle(const struct coalescer *c, const struct tail *t)
{
   for (unsigned i = 0; i < t->count; i++) {
      mir_reg dst = resolved(c, t->copies[i]->dst);
      struct mir_units units = mir_units_of(c->s, &dst, t->component_bytes);
      for (const mir_inst *inst = t->send; inst < t->copies[i]; inst++) {
         if (inst->opcode != GEN_OP_ILLEGAL && touches(c, *inst, units))
            return false;
      }
   }
   return true;
}

static bool
lie_in_order(const struct coalescer *c, const struct tail *t)
{
   mir_reg first = resolved(c, t->copies[0]->dst);
   for (unsigned i = 1; i < t->count; i++) {
      if (!mir_same_place(resolved(c, t->copies[i]->dst),
                          mir_offset(first, i * t->component_bytes)))
         return false;
   }
   return first.offset % GEN_GRF_BYTES == 0;
}

static bool
are_free_to_move(const struct coalescer *c, const struct tail *t)
{
   for (unsigned i = 0; i < t->count; i++) {
      uint32_t nr = t->copies[i]->dst.nr;
      const struct mir_vreg *vreg = &c->s->vregs.data[nr];
      if (c->vregs[nr].home.file != MIR_NULL || c->vregs[nr].is_home ||
          vreg->fixed_grf != MIR_NOT_FIXED ||
          vreg->num_units * GEN_GRF_BYTES != t->component_bytes)
         return false;
   }
   return true;
}

static void
coalesce_reply(struct coalescer *c, mir_inst *send)
{
   struct tail t = {send, .component_bytes = send->ctl.exec_size * 4};
   t.count = send->reply_size * GEN_GRF_BYTES / t.component_bytes;
   if (!t.count || t.count > MAX_COMPONENTS ||
       send->reply_size != c->s->vregs.data[send->dst.nr].num_units ||
       !find_copies(c, &t) || !are_idle(c, &t))
      return;

   if (lie_in_order(c, &t)) {
      send->dst = mir_retype(t.copies[0]->dst, send->dst.type);
   } else if (are_free_to_move(c, &t)) {
      for (unsigned i = 0; i < t.count; i++)
         c->vregs[t.copies[i]->dst.nr].home = t.copies[i]->src[0];
      c->vregs[send->dst.nr].is_home = true;
   } else {
      return;
   }
   for (unsigned i = 0; i < t.count; i++)
      t.copies[i]->opcode = GEN_OP_ILLEGAL;
}

static bool
may_coalesce(const mir_inst *inst)
{
   return mir_is_send(inst) && inst->dst.file == MIR_VREG &&
          inst->ctl.exec_size >= 8 && !inst->ctl.no_mask &&
          !inst->ctl.predicate &&
          (inst->sfid == GEN_SFID_SAMPLER ||
           inst->sfid == GEN_SFID_DATA_PORT_1);
}

void
mir_coalesce_replies(mir_shader *s)
{
   struct coalescer c = {
      s, arena_zalloc(s->arena, struct vreg_state, s->vregs.count)};

   mir_foreach_inst(s, inst) {
      if (inst->dst.file == MIR_VREG)
         c.vregs[inst->dst.nr].accesses++;
      mir_foreach_src(inst, i) {
         if (inst->src[i].file != MIR_VREG)
            continue;
         c.vregs[inst->src[i].nr].accesses++;
         /* What ends the thread is placed as a whole in the top registers. */
         c.vregs[inst->src[i].nr].is_home |= inst->eot;
      }
   }

   mir_foreach_inst(s, inst) {
      if (may_coalesce(inst))
         coalesce_reply(&c, inst);
   }

   mir_foreach_inst(s, inst) {
      inst->dst = resolved(&c, inst->dst);
      mir_foreach_src(inst, i)
         inst->src[i] = resolved(&c, inst->src[i]);
   }
   mir_sweep(s);
}
