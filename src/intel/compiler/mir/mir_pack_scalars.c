/* Gathers scalars eight to a register, so that allocation sees whole registers
 * only. Neighbours are chosen by when they are born, and those that live long
 * are kept apart from the rest, since one survivor holds the whole register.
 */
#include "intel/compiler/mir/mir_passes.h"

#define ALL_SLOTS 0xffu
#define EVEN_SLOTS 0x55u

/* In instructions. */
#define SHORT_LIFE 48

struct scalar {
   uint32_t last_use;
   uint32_t pack; /* A virtual register, or 0 before it has one. */
   uint8_t slot;
   bool needs_even_slot;
};

struct open_pack {
   uint32_t vreg, last_birth;
   unsigned free_slots;
};

struct packer {
   mir_shader *s;
   struct scalar *scalars;
   struct open_pack open[2];
};

static bool
is_scalar(const mir_shader *s, mir_reg reg)
{
   return reg.file == MIR_VREG && s->vregs.data[reg.nr].is_scalar;
}

static void
assign(struct packer *p, struct scalar *scalar, uint32_t position)
{
   bool lives_long = scalar->last_use > position + SHORT_LIFE;
   struct open_pack *pack = &p->open[lives_long];
   unsigned allowed = scalar->needs_even_slot ? EVEN_SLOTS : ALL_SLOTS;

   if (!(pack->free_slots & allowed) ||
       (!lives_long && position > pack->last_birth + SHORT_LIFE)) {
      pack->vreg = mir_new_block(p->s, 1).nr;
      pack->free_slots = ALL_SLOTS;
   }

   scalar->pack = pack->vreg;
   scalar->slot = __builtin_ctz(pack->free_slots & allowed);
   pack->free_slots &= ~(1u << scalar->slot);
   pack->last_birth = position;
}

static void
rewrite(struct packer *p, mir_reg *reg, uint32_t position)
{
   if (!is_scalar(p->s, *reg))
      return;

   struct scalar *scalar = &p->scalars[reg->nr];
   if (!scalar->pack)
      assign(p, scalar, position);
   reg->nr = scalar->pack;
   reg->offset += 4 * scalar->slot;
}

void
mir_pack_scalars(mir_shader *s)
{
   struct packer p = {
      .s = s,
      .scalars = arena_zalloc(s->arena, struct scalar, s->vregs.count),
   };

   mir_foreach_inst(s, inst) {
      mir_foreach_src(inst, i) {
         if (inst->src[i].file == MIR_VREG)
            p.scalars[inst->src[i].nr].last_use = inst - s->insts.data;
      }
      /* Gen12 names a three-source destination in steps of 8 bytes. */
      if (inst->num_srcs == 3 && s->device->ver >= 12 &&
          is_scalar(s, inst->dst))
         p.scalars[inst->dst.nr].needs_even_slot = true;
   }

   mir_foreach_inst(s, inst) {
      mir_foreach_src(inst, i)
         rewrite(&p, &inst->src[i], inst - s->insts.data);
      rewrite(&p, &inst->dst, inst - s->insts.data);
   }
}
