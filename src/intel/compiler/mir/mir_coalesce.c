/* A message reads consecutive registers, so selection copies its parameters
 * into a new payload. This pass removes most of those copies, in two ways:
 *
 *  - a payload whose parameters already lie in order is replaced by that place;
 *  - otherwise a parameter moves house, and is computed into the payload.
 *
 * Each payload has one send, and a copy is the only write of its part.
 */
#include "intel/compiler/mir/mir_passes.h"

/* No payload is longer than 15 registers. */
#define MAX_COPIES 15

struct vreg_state {
   uint32_t first_write, last_write; /* So far, as positions from 1. */
   uint32_t last_copy; /* Of a payload: starts a list, through next_copy. */
   uint32_t home;      /* The register that it has become part of. */
   uint16_t home_offset;
   bool has_moved, is_home;
   bool may_not_move; /* It is the payload that ends the thread. */
};

struct coalescer {
   mir_shader *s;
   struct vreg_state *vregs;
   uint32_t *next_copy;
   uint32_t reach;
};

static void
resolve(const struct coalescer *c, mir_reg *reg)
{
   while (reg->file == MIR_VREG && c->vregs[reg->nr].has_moved) {
      reg->offset += c->vregs[reg->nr].home_offset;
      reg->nr = c->vregs[reg->nr].home;
   }
}

static void
move_into(struct coalescer *c, uint32_t vreg, mir_reg home)
{
   c->vregs[vreg].has_moved = true;
   c->vregs[vreg].home = home.nr;
   c->vregs[vreg].home_offset = home.offset;
   c->vregs[home.nr].is_home = true;
}

/* The two payloads of one send may not overlap. */
static bool
is_partner(const struct coalescer *c, const mir_inst *send, unsigned which,
           uint32_t vreg)
{
   mir_reg partner = send->src[1 - which];
   resolve(c, &partner);
   return partner.file == MIR_VREG && partner.nr == vreg;
}

static bool
reuse_place(struct coalescer *c, const mir_inst *send, unsigned which,
            mir_inst **copies, unsigned count)
{
   mir_reg place = copies[0]->src[0];
   unsigned bytes = 0;
   resolve(c, &place);
   if (place.offset < copies[0]->dst.offset)
      return false;
   place.offset -= copies[0]->dst.offset;

   for (unsigned i = 0; i < count; i++) {
      mir_reg src = copies[i]->src[0];
      resolve(c, &src);
      if (!mir_is_packed(src) ||
          !mir_same_place(src, mir_offset(place, copies[i]->dst.offset)))
         return false;
      bytes += copies[i]->ctl.exec_size * 4;
   }

   uint32_t payload = send->src[which].nr;
   if (send->eot || is_partner(c, send, which, place.nr) ||
       bytes != c->s->vregs.data[payload].num_units * GEN_GRF_BYTES)
      return false;

   move_into(c, payload, place);
   for (unsigned i = 0; i < count; i++)
      copies[i]->opcode = GEN_OP_ILLEGAL;
   return true;
}

static void
adopt_source(struct coalescer *c, const mir_inst *send, unsigned which,
             mir_inst *copy)
{
   mir_reg src = copy->src[0];
   if (!mir_is_packed(src))
      return;

   const struct mir_vreg *vreg = &c->s->vregs.data[src.nr];
   const struct vreg_state *state = &c->vregs[src.nr];
   uint32_t position = copy - c->s->insts.data;
   if (state->has_moved || state->is_home || state->may_not_move ||
       vreg->fixed_grf != MIR_NOT_FIXED ||
       vreg->num_units * 8 != copy->ctl.exec_size ||
       position + 1 - state->first_write > c->reach ||
       is_partner(c, send, which, src.nr))
      return;

   move_into(c, src.nr, copy->dst);
   copy->opcode = GEN_OP_ILLEGAL;
}

static void
coalesce_payload(struct coalescer *c, mir_inst *send, unsigned which)
{
   mir_reg payload = send->src[which];
   if (payload.file != MIR_VREG)
      return;

   mir_inst *copies[MAX_COPIES];
   unsigned count = 0;
   for (uint32_t at = c->vregs[payload.nr].last_copy; at && count < MAX_COPIES;
        at = c->next_copy[at - 1]) {
      mir_inst *copy = &c->s->insts.data[at - 1];
      bool source_changed = copy->src[0].file == MIR_VREG &&
                            c->vregs[copy->src[0].nr].last_write > at;
      if (!source_changed)
         copies[count++] = copy;
   }

   if (!count || reuse_place(c, send, which, copies, count))
      return;
   for (unsigned i = 0; i < count; i++)
      adopt_source(c, send, which, copies[i]);
}

static void
note_write(struct coalescer *c, const mir_inst *inst)
{
   struct vreg_state *state = &c->vregs[inst->dst.nr];

   state->last_write = inst - c->s->insts.data + 1;
   if (!state->first_write)
      state->first_write = state->last_write;
   if (inst->ctl.is_copy) {
      c->next_copy[state->last_write - 1] = state->last_copy;
      state->last_copy = state->last_write;
   }
}

void
mir_coalesce_payloads(mir_shader *s, uint32_t reach)
{
   struct coalescer c = {
      .s = s,
      .vregs = arena_zalloc(s->arena, struct vreg_state, s->vregs.count),
      .next_copy = arena_alloc(s->arena, uint32_t, s->insts.count),
      .reach = reach,
   };

   /* What ends the thread is placed as a whole in the top registers. */
   const mir_inst *last = vec_top(&s->insts);
   mir_foreach_src(last, i) {
      if (last->src[i].file == MIR_VREG)
         c.vregs[last->src[i].nr].may_not_move = true;
   }

   mir_foreach_inst(s, inst) {
      if (mir_is_send(inst)) {
         coalesce_payload(&c, inst, 0);
         coalesce_payload(&c, inst, 1);
      }
      if (inst->dst.file == MIR_VREG)
         note_write(&c, inst);
   }

   mir_foreach_inst(s, inst) {
      resolve(&c, &inst->dst);
      mir_foreach_src(inst, i)
         resolve(&c, &inst->src[i]);
   }
   mir_sweep(s);
}
