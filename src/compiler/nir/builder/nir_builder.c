/* Folding and value numbering as instructions arrive. Every instruction of
 * every pass comes through here, so ALU operations have a short path of their
 * own, and closing a scope costs nothing: its values just go stale.
 */
#include "compiler/nir/builder/nir_builder_state.h"
#include "compiler/nir/builder/nir_rules.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

#define REF_MASK (NIR_MAX_INSTRS - 1)
#define FIRST_CAPACITY 256u

/* A larger table falls out of the cache, so it has to be needed first. */
#define FIRST_TABLE_LIMIT (1u << 17)

/* Rules only simplify, so they end by themselves. This bounds their cost. */
#define MAX_REWRITE_DEPTH 8

static void
allocate_values(nir_builder *b, uint32_t size)
{
   b->state->values = arena_zalloc(b->scratch, struct nir_numbered_value, size);
   b->state->values_mask = size - 1;
}

static void
start(nir_builder *b, nir_shader *s, uint32_t expected, arena *a,
      arena *scratch)
{
   *b = (nir_builder){.shader = s, .arena = a, .scratch = scratch};
   b->state = arena_alloc(scratch, struct nir_builder_state, 1);
   memset(b->state, 0, offsetof(struct nir_builder_state, stamps));
   b->state->loop = NO_LOOP;
   nir_renew_stamp(b, 0, NIR_NONE);
   nir_renew_stamp(b, LIVE_LANES_STAMP, NIR_NONE);
   allocate_values(b, MIN2(1u << last_bit(expected - 1), FIRST_TABLE_LIMIT));
   b->state->first_users_size = expected;
   b->state->first_users =
      arena_zalloc(scratch, struct nir_numbered_value, expected);

   if (s->instrs.capacity < expected)
      vec_reserve(a, &s->instrs, expected + expected / 2);
   vec_push(a, &s->instrs, (nir_instr){.op = nir_op_nop});
}

void
nir_builder_init_sized(nir_builder *b, uint32_t expected, arena *a,
                       arena *scratch)
{
   nir_shader *s = arena_zalloc(a, nir_shader, 1);
   vec_push(a, &s->lines, (struct nir_line){0});
   start(b, s, MAX2(expected, FIRST_CAPACITY), a, scratch);
}

void
nir_builder_init(nir_builder *b, arena *a, arena *scratch)
{
   nir_builder_init_sized(b, 0, a, scratch);
}

void
nir_builder_init_reusing(nir_builder *b, const nir_shader *from,
                         nir_shader *spare, arena *a, arena *scratch)
{
   nir_shader *s = spare ? spare : arena_zalloc(a, nir_shader, 1);
   nir_shader next = *from;
   next.instrs = s->instrs;
   next.extra_srcs = s->extra_srcs;
   next.instrs.count = next.extra_srcs.count = 0;
   *s = next;

   start(b, s, from->instrs.count, a, scratch);
   b->from = from;
   b->map = arena_zalloc(scratch, nir_ref, from->instrs.count);
}

void
nir_builder_init_from(nir_builder *b, const nir_shader *from, arena *a,
                      arena *scratch)
{
   nir_builder_init_reusing(b, from, NULL, a, scratch);
}

static ALWAYS_INLINE nir_ref
append(nir_builder *b, const nir_instr *instr, const nir_ref *wide_srcs)
{
   nir_shader *s = b->shader;
   nir_ref ref = s->instrs.count;
   if (unlikely(ref >= NIR_MAX_INSTRS)) {
      error_raise(b->arena->exit, ERROR_LIMIT, ERROR_NO_PLACE,
                  "the shader grows past the limit of %u instructions",
                  NIR_MAX_INSTRS);
   }

   nir_instr *added = vec_append(b->arena, &s->instrs);
   *added = *instr;
   if (wide_srcs) {
      added->src[0] = s->extra_srcs.count;
      vec_reserve(b->arena, &s->extra_srcs, instr->num_srcs);
      memcpy(&s->extra_srcs.data[s->extra_srcs.count], wide_srcs,
             instr->num_srcs * sizeof(nir_ref));
      s->extra_srcs.count += instr->num_srcs;
   }
   return ref;
}

/* Returns the sources if they do not fit in the instruction. */
static ALWAYS_INLINE const nir_ref *
place_srcs(nir_instr *instr, const nir_ref *srcs)
{
   bool fits = instr->num_srcs <= NIR_INLINE_SRCS;
   for (unsigned i = 0; i < NIR_INLINE_SRCS; i++)
      instr->src[i] = fits && i < instr->num_srcs ? srcs[i] : NIR_NONE;
   return fits ? NULL : srcs;
}

nir_ref
nir_append(nir_builder *b, nir_instr instr, const nir_ref *srcs)
{
   const nir_ref *wide_srcs = place_srcs(&instr, srcs);
   return append(b, &instr, wide_srcs);
}

/* A few multiplications of whole words: a library's hash of the bytes would
 * cost as much as all the rest of building an instruction.
 */
static ALWAYS_INLINE uint32_t
hash_instr(const nir_instr *instr, const nir_ref *wide_srcs)
{
   const uint64_t odd = 0x9e3779b97f4a7c15;
   uint64_t hash = (instr->value ^ instr->value >> 32) * odd;
   if (wide_srcs) {
      for (unsigned i = 0; i < instr->num_srcs; i++)
         hash = (hash + wide_srcs[i]) * odd;
   } else {
      hash += instr->src[0] + instr->src[1] * 0xc2b2ae3d27d4eb4f +
              instr->src[2] * 0x165667b19e3779f9u;
   }
   hash += (uint64_t)instr->op << 24;
   return (uint32_t)((hash ^ hash >> 29) * odd >> 32);
}

static ALWAYS_INLINE bool
is_same_value(const nir_shader *s, const nir_instr *old, const nir_instr *instr,
              const nir_ref *wide_srcs)
{
   if (old->op != instr->op || old->bit_size != instr->bit_size ||
       old->num_components != instr->num_components ||
       old->num_srcs != instr->num_srcs || old->value != instr->value ||
       (old->flags ^ instr->flags) & ~NIR_EXACT)
      return false;

   if (wide_srcs) {
      return !memcmp(nir_srcs(s, old), wide_srcs,
                     instr->num_srcs * sizeof(nir_ref));
   }
   return old->src[0] == instr->src[0] && old->src[1] == instr->src[1] &&
          old->src[2] == instr->src[2];
}

static ALWAYS_INLINE bool
is_current(const struct nir_builder_state *state, uint32_t stamp)
{
   return state->stamps[stamp & bit_mask(STAMP_NUMBER_BITS)] == stamp;
}

static void
grow_values(nir_builder *b)
{
   struct nir_builder_state *state = b->state;
   const struct nir_numbered_value *old = state->values;
   uint32_t old_size = state->values_mask + 1;

   allocate_values(b, 2 * old_size);
   for (uint32_t i = 0; i < old_size; i++) {
      if (!old[i].tagged_ref)
         continue;

      const nir_instr *instr =
         nir_instr_at(b->shader, old[i].tagged_ref & REF_MASK);
      bool wide = instr->num_srcs > NIR_INLINE_SRCS;
      uint32_t at = hash_instr(instr, wide ? nir_srcs(b->shader, instr) : NULL);
      while (state->values[at & state->values_mask].tagged_ref)
         at++;
      state->values[at & state->values_mask] = old[i];
   }
}

static void
grow_first_users(nir_builder *b)
{
   struct nir_builder_state *state = b->state;
   const struct nir_numbered_value *old = state->first_users;
   uint32_t size = 2 * b->shader->instrs.count;

   state->first_users =
      arena_zalloc(b->scratch, struct nir_numbered_value, size);
   memcpy(state->first_users, old, state->first_users_size * sizeof(*old));
   state->first_users_size = size;
}

/* Whether the entry is free, or holds this value. */
static ALWAYS_INLINE bool
is_place_for(const nir_shader *s, const struct nir_numbered_value *entry,
             uint32_t hash, const nir_instr *instr, const nir_ref *wide_srcs)
{
   return likely(!entry->tagged_ref) ||
          (!((entry->tagged_ref ^ hash) & ~REF_MASK) &&
           is_same_value(s, nir_instr_at(s, entry->tagged_ref & REF_MASK),
                         instr, wide_srcs));
}

static ALWAYS_INLINE struct nir_numbered_value *
find_entry(nir_builder *b, uint32_t hash, const nir_instr *instr,
           const nir_ref *wide_srcs)
{
   struct nir_builder_state *state = b->state;
   nir_ref newest = MAX2(MAX2(instr->src[0], instr->src[1]), instr->src[2]);

   if (newest) {
      if (unlikely(newest >= state->first_users_size))
         grow_first_users(b);
      if (is_place_for(b->shader, &state->first_users[newest], hash, instr,
                       wide_srcs))
         return &state->first_users[newest];
   }

   if (unlikely(2 * state->num_values > state->values_mask))
      grow_values(b);
   for (uint32_t at = hash;; at++) {
      struct nir_numbered_value *entry =
         &state->values[at & state->values_mask];
      if (is_place_for(b->shader, entry, hash, instr, wide_srcs)) {
         state->num_values += !entry->tagged_ref;
         return entry;
      }
   }
}

/* Returns an equal value that is current, or else appends this one. */
static ALWAYS_INLINE nir_ref
number_value(nir_builder *b, const nir_instr *instr, const nir_ref *wide_srcs,
             unsigned stamp_number)
{
   uint32_t hash = hash_instr(instr, wide_srcs);
   struct nir_numbered_value *entry = find_entry(b, hash, instr, wide_srcs);
   nir_ref ref = entry->tagged_ref & REF_MASK;

   if (ref && is_current(b->state, entry->stamp)) {
      /* A value that anyone needs exact is exact for everyone. */
      b->shader->instrs.data[ref].flags |= instr->flags;
      return ref;
   }

   ref = append(b, instr, wide_srcs);
   entry->tagged_ref = (hash & ~REF_MASK) | ref;
   entry->stamp = b->state->stamps[stamp_number];
   return ref;
}

static nir_ref
build_literal(nir_builder *b, nir_op op, unsigned bit_size, uint64_t bits)
{
   nir_instr instr = {
      .op = op,
      .bit_size = bit_size,
      .num_components = 1,
      .value = bits,
   };
   return number_value(b, &instr, NULL, 0);
}

nir_ref
nir_imm(nir_builder *b, unsigned bit_size, uint64_t bits)
{
   return build_literal(b, nir_op_const, bit_size, bits & bit_mask(bit_size));
}

void
nir_prefetch_constant(const nir_builder *b, const nir_instr *constant)
{
   uint32_t at = hash_instr(constant, NULL) & b->state->values_mask;
   __builtin_prefetch(&b->state->values[at], 1);
}

nir_ref
nir_undef(nir_builder *b, unsigned bit_size)
{
   return build_literal(b, nir_op_undef, bit_size, 0);
}

/* NIR_NONE unless all sources are literals, of which undef counts as 0. */
static nir_ref
fold_alu(nir_builder *b, nir_op op, unsigned bit_size, const nir_ref *srcs)
{
   const struct nir_op_info *info = &nir_op_infos[op];
   uint64_t values[NIR_MAX_ALU_SRCS];
   for (unsigned i = 0; i < info->num_srcs; i++) {
      if (!nir_is_literal(b->shader, srcs[i]))
         return NIR_NONE;
      values[i] = nir_const_value(b->shader, srcs[i]);
   }

   unsigned src_bits = nir_bit_size(b, srcs[info->sized_src]);
   unsigned mode = b->shader->info.float_mode;
   return nir_imm(b, bit_size,
                  nir_eval_alu(mode, op, bit_size, src_bits, values));
}

nir_ref
nir_build_alu(nir_builder *b, nir_op op, unsigned bit_size, nir_ref x,
              nir_ref y, nir_ref z)
{
   const struct nir_op_info *info = &nir_op_infos[op];
   struct nir_builder_state *state = b->state;

   bool swap;
   if (unlikely(nir_is_literal(b->shader, x))) {
      nir_ref folded = fold_alu(b, op, bit_size, (nir_ref[]){x, y, z});
      if (folded)
         return folded;
      swap = !nir_is_literal(b->shader, y);
   } else {
      swap = (x > y) & !nir_is_literal(b->shader, y);
   }

   /* One order for commutative sources: by age, but literals last. */
   swap &= (info->flags & NIR_OP_COMMUTATIVE) != 0;
   nir_ref first = swap ? y : x, second = swap ? x : y;

   if (nir_rewrites[op] && likely(state->rewrite_depth < MAX_REWRITE_DEPTH)) {
      nir_ref replacement = nir_rewrites[op](b, bit_size, first, second, z);
      if (replacement)
         return replacement;
   }

   nir_instr instr = {
      .op = op,
      .bit_size = bit_size,
      .num_components = 1,
      .num_srcs = info->num_srcs,
      .flags = b->flags & info->instr_flags,
      .line = b->line,
      .src = {first, second, z},
   };
   return number_value(b, &instr, NULL, state->depth);
}

nir_ref
nir_extract(nir_builder *b, nir_ref vector, unsigned component)
{
   const nir_instr *whole = nir_instr_at(b->shader, vector);
   if (whole->num_components == 1)
      return vector;

   assert(component < whole->num_components);
   if (whole->op == nir_op_vec)
      return nir_srcs(b->shader, whole)[component];
   if (unlikely(b->state->unreachable))
      return nir_undef(b, whole->bit_size);

   nir_instr instr = {
      .op = nir_op_extract,
      .bit_size = whole->bit_size,
      .num_components = 1,
      .num_srcs = 1,
      .line = b->line,
      .src = {vector},
      .value = nir_pack_component(component),
   };
   return number_value(b, &instr, NULL, b->state->depth);
}

uint32_t
nir_block_stamp(const nir_builder *b)
{
   return b->state->stamps[LIVE_LANES_STAMP];
}

static nir_ref
build_lane_exit(nir_builder *b, nir_instr instr, nir_ref condition)
{
   condition = nir_guard_exit(b, condition);
   if (!nir_is_const_value(b->shader, condition, false))
      nir_renew_stamp(b, LIVE_LANES_STAMP, nir_append(b, instr, &condition));
   return NIR_NONE;
}

static nir_ref
fold_constant_load(nir_builder *b, const nir_instr *load, nir_ref offset)
{
   const nir_shader *s = b->shader;
   uint64_t first = nir_const_value(s, offset) / sizeof(uint32_t);
   if (!nir_is_const(s, offset) || load->bit_size != 32 ||
       first + load->num_components > s->constant_data.count)
      return NIR_NONE;

   nir_ref words[NIR_MAX_COMPONENTS] = {NIR_NONE};
   for (unsigned i = 0; i < load->num_components; i++)
      words[i] = nir_imm_int(b, s->constant_data.data[first + i]);
   return nir_vec(b, load->num_components, words, load->num_components);
}

/* NIR_NONE if the instruction is needed. */
static nir_ref
fold_intrinsic(nir_builder *b, const nir_instr *instr, const nir_ref *srcs)
{
   switch (instr->op) {
   case nir_op_vec: return instr->num_srcs == 1 ? srcs[0] : NIR_NONE;
   case nir_op_load_constant: return fold_constant_load(b, instr, srcs[0]);
   case nir_op_bitfield_insert:
      return fold_alu(b, instr->op, instr->bit_size, srcs);
   case nir_op_ballot:
      return nir_is_const_value(b->shader, srcs[0], false) ? nir_imm_int(b, 0)
                                                           : NIR_NONE;
   case nir_op_vote_any:
   case nir_op_vote_all:
   case nir_op_read_first_invocation:
      return nir_is_literal(b->shader, srcs[0]) ? srcs[0] : NIR_NONE;
   case nir_op_read_invocation:
   case nir_op_shuffle:
   case nir_op_quad_broadcast:
   case nir_op_quad_swap:
      return nir_is_literal(b->shader, srcs[0]) && !b->shader->info.is_checked
                ? srcs[0]
                : NIR_NONE;
   default: return NIR_NONE;
   }
}

static nir_ref
build_intrinsic(nir_builder *b, nir_instr instr, const nir_ref *srcs)
{
   nir_ref folded = fold_intrinsic(b, &instr, srcs);
   if (folded)
      return folded;

   const nir_ref *wide_srcs = place_srcs(&instr, srcs);
   unsigned traits = nir_op_infos[instr.op].flags;
   bool convergent = nir_is_convergent(&instr);
   bool repeatable =
      convergent || traits & NIR_OP_CAN_REORDER || instr.flags & NIR_READ_ONLY;
   if (!repeatable || !(traits & NIR_OP_CAN_ELIMINATE) ||
       instr.flags & NIR_VOLATILE)
      return append(b, &instr, wide_srcs);

   return number_value(b, &instr, wide_srcs,
                       convergent ? LIVE_LANES_STAMP : b->state->depth);
}

nir_ref
nir_build(nir_builder *b, nir_op op, unsigned num_components, unsigned bit_size,
          const nir_ref *srcs, unsigned num_srcs, uint64_t value)
{
   const struct nir_op_info *info = &nir_op_infos[op];
   if (unlikely(b->state->unreachable) && op != nir_op_const)
      return bit_size ? nir_undef(b, bit_size) : NIR_NONE;

   if (likely(info->flags & NIR_OP_ALU && num_srcs <= NIR_INLINE_SRCS)) {
      return nir_build_alu(b, op, bit_size, srcs[0],
                           num_srcs > 1 ? srcs[1] : NIR_NONE,
                           num_srcs > 2 ? srcs[2] : NIR_NONE);
   }

   nir_instr instr = {
      .op = op,
      .bit_size = bit_size,
      .num_components = num_components,
      .num_srcs = num_srcs,
      .flags = b->flags & info->instr_flags,
      .line = b->line,
      .value = value,
   };
   assert(!(info->flags & NIR_OP_CONTROL_FLOW) && op != nir_op_phi);

   switch (op) {
   case nir_op_nop: return NIR_NONE;
   case nir_op_const: return nir_imm(b, bit_size, value);
   case nir_op_undef: return nir_undef(b, bit_size);
   case nir_op_extract:
      return nir_extract(b, srcs[0], nir_unpack_component(value));
   case nir_op_demote_if:
   case nir_op_terminate_if: return build_lane_exit(b, instr, srcs[0]);
   case nir_op_stray_index:
   case nir_op_unrelated_pointers:
      return nir_is_const_value(b->shader, srcs[0], false)
                ? NIR_NONE
                : build_intrinsic(b, instr, srcs);
   default: return build_intrinsic(b, instr, srcs);
   }
}
