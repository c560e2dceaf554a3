/* Makes sums of products into chains of multiply-adds, none of it `exact`:
 *
 *    a * b + c                    one ffma, if only adds use the product
 *    a * b + c * d + e            starts from e, so that no multiply is bare
 *    (a * s) * b + (c * s) * d    (a * b + c * d) * s
 *
 * The last is the dot product with a vector that was normalised just for it.
 */
#include "compiler/nir/nir_fuse.h"

/* Stands for the uses of an add that has been fused, which no rule may undo. */
#define FUSED UINT32_MAX

#define MAX_CHAIN 8

struct nir_factored_sum {
   nir_ref common[2];  /* Old values; the second may be NIR_NONE. */
   nir_ref sum, scale; /* New values, whose product it is. */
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
count_uses(struct nir_fuser *f, const uint8_t *live)
{
   nir_foreach_ref_reverse(f->s, ref) {
      if (!live[ref])
         continue;

      const nir_instr *instr = nir_instr_at(f->s, ref);
      bool needed = is_modifier(instr) ? f->needed_unfused[ref]
                                       : !can_absorb_multiply(f->s, instr);
      nir_foreach_src(f->s, ref, src) {
         f->uses[src]++;
         f->needed_unfused[src] |= needed;
      }
   }
}

static bool
is_private_constant(const struct nir_fuser *f, nir_ref ref)
{
   return nir_is_const(f->s, ref) && f->uses[ref] == 1;
}

/* The multiply that one source of an add may give up, or NIR_NONE. */
static nir_ref
fusable_multiply(const struct nir_fuser *f, const nir_instr *add, unsigned src)
{
   nir_ref ref = under_modifiers(f->s, add->src[src]);
   const nir_instr *multiply = nir_instr_at(f->s, ref);
   if (multiply->op != nir_op_fmul || multiply->flags & NIR_EXACT ||
       f->needed_unfused[ref])
      return NIR_NONE;

   /* mad takes no float immediates, and loading two costs more than it saves.
    */
   if (is_private_constant(f, multiply->src[1]) &&
       is_private_constant(f, add->src[1 - src]))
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

static unsigned
open_chain(const struct nir_fuser *f, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(f->s, ref);
   if (instr->op == nir_op_fneg && f->uses[ref] == 1)
      ref = instr->src[0];
   return f->open_chain[ref];
}

/* Builds a sum of products again, with `start` where its bare multiply had
 * nothing to add. Both are in the new shader.
 */
static nir_ref
restart_chain(nir_builder *b, nir_ref chain, bool negated, nir_ref start,
              unsigned length)
{
   nir_instr link = *nir_instr_at(b->shader, chain);

   if (link.op == nir_op_fneg)
      return restart_chain(b, link.src[0], !negated, start, length);
   if (!length || link.flags & NIR_EXACT ||
       (link.op != nir_op_ffma && link.op != nir_op_fmul))
      return nir_fadd(b, negated ? nir_fneg(b, chain) : chain, start);

   if (link.op == nir_op_ffma)
      start = restart_chain(b, link.src[2], negated, start, length - 1);
   return nir_ffma(b, negated ? nir_fneg(b, link.src[0]) : link.src[0],
                   link.src[1], start);
}

/* a * b + c * d + e is two instructions if it starts from e. */
static nir_ref
add_to_chain(struct nir_fuser *f, nir_builder *b, nir_ref ref,
             const nir_instr *add)
{
   unsigned src = open_chain(f, add->src[1]) > 0;
   unsigned length = open_chain(f, add->src[src]);
   nir_ref start = add->src[1 - src];
   if (!length || is_private_constant(f, start))
      return NIR_NONE;

   if (f->uses[ref] == 1 && open_chain(f, start) &&
       length + open_chain(f, start) <= MAX_CHAIN)
      f->open_chain[ref] = length + open_chain(f, start);
   f->uses[ref] = FUSED;
   return restart_chain(b, b->map[add->src[src]], false, b->map[start], length);
}

static nir_ref
fuse(struct nir_fuser *f, nir_builder *b, nir_ref ref, const nir_instr *add)
{
   nir_ref multiplies[] = {fusable_multiply(f, add, 0),
                           fusable_multiply(f, add, 1)};
   if (!multiplies[0] && !multiplies[1])
      return add_to_chain(f, b, ref, add);

   /* Of two, one has to stay. Fewer uses make the other surer to go. */
   unsigned src =
      !multiplies[0] ||
      (multiplies[1] && f->uses[multiplies[1]] <= f->uses[multiplies[0]]);
   f->needed_unfused[multiplies[1 - src]] = true;

   unsigned before = multiplies[1 - src] && f->uses[multiplies[1 - src]] == 1
                        ? 1
                        : open_chain(f, add->src[1 - src]);
   if (f->uses[ref] == 1 && before && before < MAX_CHAIN)
      f->open_chain[ref] = before + 1;
   f->uses[ref] = FUSED;

   nir_ref factors[2];
   map_factors(b, add->src[src], factors);
   return nir_ffma(b, factors[0], factors[1], b->map[add->src[1 - src]]);
}

static const nir_instr *
private_multiply(const struct nir_fuser *f, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(f->s, ref);
   return instr->op == nir_op_fmul && !(instr->flags & NIR_EXACT) &&
                f->uses[ref] == 1
             ? instr
             : NULL;
}

/* `ref` without a factor, or NIR_NONE if that would not save its multiply. */
static nir_ref
without(const struct nir_fuser *f, nir_ref ref, nir_ref factor)
{
   const nir_instr *multiply = private_multiply(f, ref);
   if (!factor)
      return ref;
   for (unsigned i = 0; multiply && i < 2; i++) {
      if (multiply->src[i] == factor)
         return multiply->src[1 - i];
   }
   return NIR_NONE;
}

/* Takes one common factor from each source of a product, and leaves `rest`. */
static bool
take_factors(const struct nir_fuser *f, nir_ref term, const nir_ref common[2],
             nir_ref rest[2])
{
   const nir_instr *product = private_multiply(f, term);
   for (unsigned i = 0; product && i < 2; i++) {
      rest[0] = without(f, product->src[i], common[0]);
      rest[1] = without(f, product->src[1 - i], common[1]);
      if (rest[0] && rest[1])
         return true;
   }
   return false;
}

/* A factor of a source of one product that a source of the other has too. */
static nir_ref
common_factor(const struct nir_fuser *f, nir_ref source, nir_ref other)
{
   const nir_instr *multiply = private_multiply(f, source);
   nir_ref rest[2];
   for (unsigned i = 0; multiply && i < 2; i++) {
      if (take_factors(f, other, (nir_ref[]){multiply->src[i], NIR_NONE}, rest))
         return multiply->src[i];
   }
   return NIR_NONE;
}

/* Starts a factored sum with the add's first term, if the second can follow. */
static bool
start_factoring(const struct nir_fuser *f, nir_builder *b, const nir_instr *add,
                struct nir_factored_sum *out)
{
   const nir_instr *first = private_multiply(f, add->src[0]);
   if (!first)
      return false;

   nir_ref x = common_factor(f, first->src[0], add->src[1]);
   nir_ref y = common_factor(f, first->src[1], add->src[1]), rest[2];
   *out = (struct nir_factored_sum){.common = {x ? x : y, x ? y : NIR_NONE}};
   if (!out->common[0] || !take_factors(f, add->src[1], out->common, rest) ||
       !take_factors(f, add->src[0], out->common, rest))
      return false;

   out->sum = nir_fmul(b, b->map[rest[0]], b->map[rest[1]]);
   out->scale =
      x && y ? nir_fmul(b, b->map[x], b->map[y]) : b->map[out->common[0]];
   return true;
}

static nir_ref
factor(struct nir_fuser *f, nir_builder *b, nir_ref ref, const nir_instr *add)
{
   unsigned src = !f->factored[add->src[0]] && f->factored[add->src[1]];
   nir_ref term = add->src[1 - src], rest[2];
   struct nir_factored_sum so_far;

   if (f->factored[add->src[src]])
      so_far = *f->factored[add->src[src]];
   else if (!start_factoring(f, b, add, &so_far))
      return NIR_NONE;

   if (!take_factors(f, term, so_far.common, rest)) {
      if (fusable_multiply(f, add, 1 - src))
         return NIR_NONE;
      f->uses[ref] = FUSED;
      return nir_ffma(b, so_far.sum, so_far.scale, b->map[term]);
   }

   so_far.sum = nir_ffma(b, b->map[rest[0]], b->map[rest[1]], so_far.sum);
   if (f->uses[ref] == 1)
      f->factored[ref] = arena_copy(b->scratch, &so_far, sizeof(so_far));
   f->uses[ref] = FUSED;
   return nir_fmul(b, so_far.sum, so_far.scale);
}

struct nir_fuser
nir_fuser_for(nir_builder *b, const uint8_t *live)
{
   uint32_t count = b->from->instrs.count;
   struct nir_fuser f = {
      .s = b->from,
      .uses = arena_zalloc(b->scratch, uint32_t, count),
      .needed_unfused = arena_zalloc(b->scratch, bool, count),
      .open_chain = arena_zalloc(b->scratch, uint8_t, count),
      .factored = arena_zalloc(b->scratch, struct nir_factored_sum *, count),
   };
   count_uses(&f, live);
   return f;
}

nir_ref
nir_fuse(struct nir_fuser *f, nir_builder *b, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(f->s, ref);
   if (!can_absorb_multiply(f->s, instr))
      return NIR_NONE;

   nir_ref factored = factor(f, b, ref, instr);
   return factored ? factored : fuse(f, b, ref, instr);
}
