/* Where values are, and how they become operands. */
#include "intel/compiler/select/select.h"

#define SIGN_BIT 0x80000000u

/* After this many instructions without a use, a constant is loaded afresh and
 * the old register is let go.
 */
#define CONSTANT_REACH 300

mir_reg
select_web_register(struct selector *sel, nir_ref ref)
{
   mir_reg *reg = &sel->values[sel->plan[ref].web];
   if (reg->file == MIR_NULL)
      *reg = mir_new_temp(select_builder(sel, ref), GEN_TYPE_UD);
   return *reg;
}

mir_reg
select_dst(struct selector *sel, nir_ref ref, enum gen_type type)
{
   if (sel->plan[ref].web) {
      sel->last_writes[sel->plan[ref].web] = ref;
      sel->values[ref] = select_web_register(sel, ref);
   } else {
      sel->values[ref] = mir_new_temp(select_builder(sel, ref), type);
   }
   return mir_retype(sel->values[ref], type);
}

mir_reg
select_src(struct selector *sel, nir_ref ref, enum gen_type type)
{
   mir_reg value = sel->values[ref];

   if (unlikely(value.modifiers)) {
      mir_builder b = select_builder(sel, ref);
      mir_reg plain = mir_new_temp(b, value.type);
      mir_mov(b, plain, value);
      /* Later users may share it if it is visible wherever the value is. */
      if (ref > sel->last_marker)
         sel->values[ref] = plain;
      value = plain;
   }
   return mir_retype(value, type);
}

mir_reg
select_modified_src(struct selector *sel, nir_ref ref, enum gen_type type)
{
   mir_reg value = sel->values[ref];
   return value.type == type ? value : select_src(sel, ref, type);
}

void
select_zero_extend(struct selector *sel, nir_ref ref, mir_reg words,
                   enum gen_type type)
{
   if (!sel->unextended)
      sel->unextended =
         arena_zalloc(sel->s->arena, mir_reg, sel->nir->instrs.count);
   sel->unextended[ref] = mir_retype(words, type);
   mir_mov(select_builder(sel, ref), select_dst(sel, ref, GEN_TYPE_UD),
           mir_piece(words, type, 0));
}

mir_reg
select_piece(struct selector *sel, nir_ref ref, enum gen_type type,
             unsigned index)
{
   mir_reg words = sel->unextended ? sel->unextended[ref] : (mir_reg){0};
   if (words.file == MIR_NULL ||
       (index + 1) * gen_type_size(type) > gen_type_size(words.type))
      words = select_in_register(sel, select_src(sel, ref, GEN_TYPE_UD));
   return mir_piece(words, type, index);
}

static uint32_t
load_constant(struct selector *sel, uint32_t bits)
{
   mir_shader *s = sel->s;
   mir_reg reg = mir_new_scalar(s);

   mir_mov(mir_unmasked(s, 1), reg, mir_ud(bits));
   if (sel->depth) {
      vec_push(s->arena, &sel->hoisted,
               (struct select_hoisted){sel->outermost, *vec_top(&s->insts)});
      s->insts.count--;
   }
   return reg.nr;
}

mir_reg
select_in_register(struct selector *sel, mir_reg reg)
{
   if (reg.file != MIR_IMM)
      return reg;

   /* A float shares the register of its opposite. */
   bool negated = reg.type == GEN_TYPE_F && reg.nr & SIGN_BIT;
   uint32_t bits = negated ? reg.nr ^ SIGN_BIT : reg.nr;
   uint32_t now = sel->depth ? sel->outermost : sel->s->insts.count;

   struct select_constant *oldest = sel->constants, *found = NULL;
   for (unsigned i = 0; i < SELECT_CONSTANT_SLOTS && !found; i++) {
      struct select_constant *slot = &sel->constants[i];
      if (!slot->vreg || slot->bits == bits)
         found = slot;
      else if (slot->last_use < oldest->last_use)
         oldest = slot;
   }

   if (!found || !found->vreg || now > found->last_use + CONSTANT_REACH) {
      found = found ? found : oldest;
      *found = (struct select_constant){bits, load_constant(sel, bits), 0};
   }
   found->last_use = sel->s->insts.count;
   return (mir_reg){.file = MIR_VREG,
                    .nr = found->vreg,
                    .type = reg.type,
                    .modifiers = negated ? MIR_NEGATE : 0};
}

void
select_insert_hoisted(struct selector *sel)
{
   mir_shader *s = sel->s;
   uint32_t end = s->insts.count;

   vec_reserve(s->arena, &s->insts, sel->hoisted.count);
   s->insts.count += sel->hoisted.count;
   for (uint32_t left = sel->hoisted.count; left > 0; left--) {
      const struct select_hoisted *hoisted = &sel->hoisted.data[left - 1];
      mir_inst *from = &s->insts.data[hoisted->position];

      memmove(from + left, from, (end - hoisted->position) * sizeof(*from));
      from[left - 1] = hoisted->inst;
      end = hoisted->position;
   }
}

bool
select_can_look_through(const struct selector *sel, nir_ref ref)
{
   /* Any web may have changed at a marker. */
   nir_foreach_src(sel->nir, ref, src) {
      nir_ref web = sel->plan[select_holder(sel->nir, sel->plan, src)].web;
      if (web && ref <= MAX2(sel->last_marker, sel->last_writes[web]))
         return false;
   }
   return true;
}

void
select_set_components(struct selector *sel, nir_ref ref,
                      const mir_reg *components)
{
   unsigned count = nir_instr_at(sel->nir, ref)->num_components;
   if (count == 1) {
      sel->values[ref] = components[0];
      return;
   }

   sel->values[ref].nr = sel->components.count;
   for (unsigned i = 0; i < count; i++)
      vec_push(sel->s->arena, &sel->components, components[i]);
}

mir_reg
select_payload(struct selector *sel, unsigned num_grfs)
{
   if (sel->payload_grfs + num_grfs > MIR_ALLOCATABLE_GRFS) {
      error_raise(sel->s->arena->exit, ERROR_LIMIT, ERROR_NO_PLACE,
                  "the inputs need more than the limit of %u registers",
                  MIR_ALLOCATABLE_GRFS);
   }

   mir_reg reg = mir_new_block(sel->s, num_grfs);
   sel->s->vregs.data[reg.nr].fixed_grf = sel->payload_grfs;
   sel->payload_grfs += num_grfs;
   return reg;
}

void
select_pushed_payload(struct selector *sel)
{
   unsigned grfs = 0;
   for (uint32_t i = 0; i < sel->kernel->num_push_ranges; i++)
      grfs += sel->kernel->push_ranges[i].length;

   sel->kernel->fixed_payload_grfs = sel->payload_grfs;
   sel->pushed = select_payload(sel, grfs);
}

mir_reg
select_output(const struct selector *sel, unsigned slot, unsigned component)
{
   nir_ref ref = sel->outputs[slot][component];
   return ref && nir_op_at(sel->nir, ref) != nir_op_undef
             ? sel->values[ref]
             : mir_null(GEN_TYPE_UD);
}
