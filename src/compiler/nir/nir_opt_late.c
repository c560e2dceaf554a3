/* The rewrites that pay only if they make a value dead, which takes use counts.
 * Chief among them is fusing a multiply into the adds that use it. They come
 * last because an ffma hides its parts from the other rules.
 */
#include "compiler/nir/builder/nir_rules.h"
#include "compiler/nir/nir_liveness.h"
#include "compiler/nir/nir_passes.h"

/* Stands for the uses of an add that has been fused, which no rule may undo. */
#define FUSED UINT32_MAX

struct late {
   const nir_shader *s;
   uint32_t *uses;
   bool *needed_unfused; /* Something other than an inexact add reads it. */
};

static bool
is_modifier(const nir_instr *instr)
{
   return instr->op == nir_op_fneg || instr->op == nir_op_fabs;
}

static nir_ref
under_modifiers(const nir_shader *s, nir_ref ref)
{
   /* The rules leave no more than fneg(fabs(x)). */
   for (unsigned i = 0; i < 2 && is_modifier(nir_instr_at(s, ref)); i++)
      ref = nir_instr_at(s, ref)->src[0];
   return ref;
}

static bool
can_absorb_multiply(const nir_shader *s, const nir_instr *instr)
{
   return instr->op == nir_op_fadd && !(instr->flags & NIR_EXACT) &&
          under_modifiers(s, instr->src[0]) !=
             under_modifiers(s, instr->src[1]);
}

static void
count_uses(struct late *l, const uint8_t *live)
{
   nir_foreach_ref_reverse(l->s, ref) {
      if (!live[ref])
         continue;

      const nir_instr *instr = nir_instr_at(l->s, ref);
      bool needed = is_modifier(instr) ? l->needed_unfused[ref]
                                       : !can_absorb_multiply(l->s, instr);
      nir_foreach_src(l->s, ref, src) {
         l->uses[src]++;
         l->needed_unfused[src] |= needed;
      }
   }
}

static bool
is_private_constant(const struct late *l, nir_ref ref)
{
   return nir_is_const(l->s, ref) && l->uses[ref] == 1;
}

/* The multiply that one source of an add may give up, or NIR_NONE. */
static nir_ref
fusable_multiply(const struct late *l, const nir_instr *add, unsigned src)
{
   nir_ref ref = under_modifiers(l->s, add->src[src]);
   const nir_instr *multiply = nir_instr_at(l->s, ref);
   if (multiply->op != nir_op_fmul || multiply->flags & NIR_EXACT ||
       l->needed_unfused[ref])
      return NIR_NONE;

   /* mad takes no float immediates, and loading two costs more than it saves.
    */
   if (is_private_constant(l, multiply->src[1]) &&
       is_private_constant(l, add->src[1 - src]))
      return NIR_NONE;
   return ref;
}

/* Moves the modifiers of a product onto its factors. */
static void
map_factors(nir_builder *b, nir_ref product, nir_ref factors[2])
{
   const nir_instr *instr = nir_instr_at(b->from, product);
   if (instr->op == nir_op_fmul) {
      factors[0] = b->map[instr->src[0]];
      factors[1] = b->map[instr->src[1]];
      return;
   }

   map_factors(b, instr->src[0], factors);
   if (instr->op == nir_op_fabs) {
      factors[0] = nir_fabs(b, factors[0]);
      factors[1] = nir_fabs(b, factors[1]);
   } else if (nir_is_const(b->shader, factors[1])) {
      factors[1] = nir_fneg(b, factors[1]);
   } else {
      factors[0] = nir_fneg(b, factors[0]);
   }
}

static nir_ref
fuse(struct late *l, nir_builder *b, nir_ref ref, const nir_instr *add)
{
   nir_ref multiplies[] = {fusable_multiply(l, add, 0),
                           fusable_multiply(l, add, 1)};
   if (!multiplies[0] && !multiplies[1])
      return NIR_NONE;

   /* Of two, one has to stay. Fewer uses make the other surer to go. */
   unsigned src =
      !multiplies[0] ||
      (multiplies[1] && l->uses[multiplies[1]] <= l->uses[multiplies[0]]);
   l->needed_unfused[multiplies[1 - src]] = true;
   l->uses[ref] = FUSED;

   nir_ref factors[2];
   map_factors(b, add->src[src], factors);
   return nir_ffma(b, factors[0], factors[1], b->map[add->src[1 - src]]);
}

static nir_ref
rewrite(nir_builder *b, nir_ref ref, void *data)
{
   struct late *l = data;
   const nir_instr *instr = nir_instr_at(l->s, ref);
   b->line = instr->line;
   b->flags = instr->flags;
   nir_ref result = NIR_NONE;
   if (can_absorb_multiply(l->s, instr))
      result = fuse(l, b, ref, instr);
   if (!result && nir_late_rewrites[instr->op]) {
      result =
         nir_late_rewrites[instr->op](b, instr->bit_size, instr->src[0],
                                      instr->src[1], instr->src[2], l->uses);
   }
   return result;
}

/* Closes the gaps in place: another copy could strand more values. */
static void
remove_dead(nir_shader *s, arena *scratch)
{
   const uint8_t *live = nir_find_live(s, scratch);
   nir_ref *moved = arena_alloc(scratch, nir_ref, s->instrs.count);
   uint32_t count = 1;
   moved[NIR_NONE] = NIR_NONE;
   nir_foreach_ref(s, ref) {
      moved[ref] = count;
      count += live[ref] != 0;
   }

   nir_foreach_ref(s, ref) {
      if (!live[ref])
         continue;

      nir_instr *instr = &s->instrs.data[ref];
      nir_ref *srcs = (nir_ref *)nir_srcs(s, instr);
      for (unsigned i = 0; i < instr->num_srcs; i++)
         srcs[i] = moved[srcs[i]];
      if (instr->op == nir_op_phi ||
          nir_op_infos[instr->op].flags & NIR_OP_CONTROL_FLOW) {
         nir_ref link = nir_marker_link(s, ref);
         instr->value -= link - moved[link];
      }
      s->instrs.data[moved[ref]] = *instr;
   }
   s->instrs.count = count;
}

void
nir_opt_late(nir_builder *b)
{
   const uint8_t *live = nir_find_live(b->from, b->scratch);
   struct late l = {
      .s = b->from,
      .uses = arena_zalloc(b->scratch, uint32_t, b->from->instrs.count),
      .needed_unfused = arena_zalloc(b->scratch, bool, b->from->instrs.count),
   };
   count_uses(&l, live);
   nir_copy_live(b, live, rewrite, &l);
   remove_dead(b->shader, b->scratch);
}
