/* Splits 64-bit integers into halves, since Gen12 has no 64-bit ALU. b->map
 * holds the low half of each value, and a second table the high one.
 *
 * A phi becomes two, which nir_copy() cannot do, so control flow is copied
 * here, just as it stands.
 */
#include "compiler/nir/opt/sizes/nir_int64.h"

#define ACCESS_WORDS 4

struct splitter {
   nir_builder *b;
   /* For a load of several components: where its pairs start in `loaded`. */
   nir_ref *high;
   VEC(nir_ref) loaded;
   VEC(nir_ref) loops; /* The open ones. */
};

static bool
is_wide(const nir_shader *s, nir_ref ref)
{
   return nir_instr_at(s, ref)->bit_size == 64;
}

static bool
touches_wide(const nir_shader *s, nir_ref ref)
{
   nir_foreach_src(s, ref, src) {
      if (is_wide(s, src))
         return true;
   }
   return is_wide(s, ref);
}

static nir_pair
pair_of(const struct splitter *p, nir_ref ref)
{
   return (nir_pair){p->b->map[ref], p->high[ref]};
}

/* The sources that address the words of an access from `first` on. */
static unsigned
address_of_word(nir_builder *b, nir_ref ref, unsigned first, nir_ref *srcs)
{
   nir_op op = nir_op_at(b->from, ref);
   unsigned count = nir_op_infos[op].num_srcs;
   for (unsigned i = 0; i < count; i++)
      srcs[i] = nir_mapped_src(b, ref, i);
   nir_advance_address(b, op, srcs, first * 4);
   return count;
}

static nir_pair
loaded_pair(const struct splitter *p, uint32_t at)
{
   return (nir_pair){p->loaded.data[at], p->loaded.data[at + 1]};
}

static nir_pair
split_load(struct splitter *p, nir_ref ref)
{
   nir_builder *b = p->b;
   const nir_instr *instr = nir_instr_at(b->from, ref);
   unsigned words = instr->num_components * 2;
   uint32_t start = p->loaded.count;

   for (unsigned first = 0; first < words; first += ACCESS_WORDS) {
      nir_ref srcs[2];
      unsigned count = address_of_word(b, ref, first, srcs);
      unsigned size = MIN2(words - first, ACCESS_WORDS);
      nir_ref load = nir_build(b, instr->op, size, 32, srcs, count, 0);
      for (unsigned i = 0; i < size; i++)
         vec_push(b->scratch, &p->loaded, nir_extract(b, load, i));
   }
   return words == 2 ? loaded_pair(p, start) : (nir_pair){NIR_NONE, start};
}

static void
split_store(struct splitter *p, nir_ref ref)
{
   nir_builder *b = p->b;
   const nir_instr *instr = nir_instr_at(b->from, ref);
   unsigned address_srcs = nir_op_infos[instr->op].num_srcs;
   const nir_ref *values = nir_srcs(b->from, instr) + address_srcs;
   unsigned words = (instr->num_srcs - address_srcs) * 2;

   for (unsigned first = 0; first < words; first += ACCESS_WORDS) {
      nir_ref srcs[2 + ACCESS_WORDS];
      unsigned count = address_of_word(b, ref, first, srcs);
      for (unsigned i = first; i < MIN2(words, first + ACCESS_WORDS); i++)
         srcs[count++] = (i % 2 ? p->high : b->map)[values[i / 2]];
      nir_build(b, instr->op, 0, 0, srcs, count, 0);
   }
}

/* An operation that only moves its first source between lanes. */
static nir_pair
split_move(nir_builder *b, const nir_instr *instr, const nir_pair *srcs)
{
   nir_ref low[] = {srcs[0].low, srcs[1].low};
   nir_ref high[] = {srcs[0].high, srcs[1].low};
   nir_pair result;
   result.low =
      nir_build(b, instr->op, 1, 32, low, instr->num_srcs, instr->value);
   result.high =
      nir_build(b, instr->op, 1, 32, high, instr->num_srcs, instr->value);
   return result;
}

static nir_pair
split_operation(struct splitter *p, const nir_instr *instr)
{
   nir_pair srcs[NIR_INLINE_SRCS] = {{0}};
   for (unsigned i = 0; i < instr->num_srcs; i++)
      srcs[i] = pair_of(p, instr->src[i]);

   if (nir_op_infos[instr->op].flags & NIR_OP_ALU)
      return nir_pair_alu(p->b, instr->op, instr->bit_size, srcs);
   if (nir_is_scan(instr->op))
      return nir_pair_scan(p->b, instr, srcs[0]);
   return split_move(p->b, instr, srcs);
}

static nir_pair
split(struct splitter *p, nir_ref ref)
{
   nir_builder *b = p->b;
   const nir_instr *instr = nir_instr_at(b->from, ref);

   switch (instr->op) {
   case nir_op_const: return nir_pair_imm(b, instr->value);
   case nir_op_undef: return (nir_pair){nir_undef(b, 32), nir_undef(b, 32)};
   case nir_op_vec: return (nir_pair){0}; /* Nothing reads it. */
   case nir_op_extract:
      return loaded_pair(p, p->high[instr->src[0]] +
                               2 * nir_index_component(instr));
   case nir_op_load_push_constant:
   case nir_op_load_constant:
   case nir_op_load_ubo:
   case nir_op_load_ssbo:
   case nir_op_load_shared:
   case nir_op_load_global: return split_load(p, ref);
   case nir_op_store_ssbo:
   case nir_op_store_shared:
   case nir_op_store_global: split_store(p, ref); return (nir_pair){0};
   default: return split_operation(p, instr);
   }
}

/* Builds one half of a phi. `half` is the table for that half. */
static void
copy_phi(nir_builder *b, nir_op marker, nir_ref phi, nir_ref *half)
{
   const nir_instr *instr = nir_instr_at(b->from, phi);
   const nir_ref *srcs = nir_srcs(b->from, instr);

   if (marker == nir_op_loop) {
      half[phi] = nir_loop_phi(b, half[srcs[0]]);
   } else if (marker == nir_op_endif) {
      half[phi] = nir_if_phi(b, half[srcs[0]], half[srcs[1]]);
   } else {
      nir_ref *values = arena_alloc(b->scratch, nir_ref, instr->num_srcs);
      for (unsigned i = 0; i < instr->num_srcs; i++)
         values[i] = half[srcs[i]];
      half[phi] = nir_exit_phi(b, values, instr->num_srcs);
   }
}

static void
close_loop(struct splitter *p, nir_ref loop)
{
   nir_builder *b = p->b;
   nir_foreach_phi(b->from, loop, phi) {
      nir_ref next = nir_src_at(b->from, phi, 1);
      nir_set_back_edge(b, b->map[phi], b->map[next]);
      if (is_wide(b->from, phi))
         nir_set_back_edge(b, p->high[phi], p->high[next]);
   }
   nir_pop_loop(b);
}

static void
copy_marker(struct splitter *p, nir_ref ref)
{
   nir_builder *b = p->b;
   nir_op op = nir_op_at(b->from, ref);

   switch (op) {
   case nir_op_if: nir_push_if(b, nir_mapped_src(b, ref, 0)); break;
   case nir_op_else: nir_push_else(b); break;
   case nir_op_endif: nir_pop_if(b); break;
   case nir_op_break_if: nir_break_if(b, nir_mapped_src(b, ref, 0)); break;
   case nir_op_loop:
      vec_push(b->scratch, &p->loops, ref);
      nir_push_loop(b);
      break;
   default: close_loop(p, vec_pop(&p->loops)); break;
   }

   nir_foreach_phi(b->from, ref, phi) {
      copy_phi(b, op, phi, b->map);
      if (is_wide(b->from, phi))
         copy_phi(b, op, phi, p->high);
   }
}

void
nir_lower_int64(nir_builder *b)
{
   const nir_shader *from = b->from;
   struct splitter p = {
      .b = b,
      .high = arena_zalloc(b->scratch, nir_ref, from->instrs.count),
   };
   vec_reserve(b->scratch, &p.loops, NIR_MAX_DEPTH);

   nir_foreach_ref(from, ref) {
      if (nir_op_at(from, ref) == nir_op_phi)
         continue;

      nir_stand_in_for(b, ref);
      if (nir_info_at(from, ref)->flags & NIR_OP_CONTROL_FLOW) {
         copy_marker(&p, ref);
      } else if (touches_wide(from, ref)) {
         nir_pair halves = split(&p, ref);
         b->map[ref] = halves.low;
         p.high[ref] = halves.high;
      } else {
         nir_copy(b, ref);
      }
   }
}
