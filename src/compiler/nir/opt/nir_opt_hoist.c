/* Moves pure values out of ifs and loops. The builder reuses only what is
 * visible, so equal values in sibling arms are computed in each, and a value
 * that a loop never changes is computed on every trip.
 *
 * One walk numbers values without regard to scope. When it meets one again that
 * is out of sight, the first moves to just before the construct that hides it.
 * Its sources have moved at least that far, since they were met again too.
 *
 * What is moved lives longer and may run for nothing, so each move is short and
 * is made only where few values are live.
 */
#include "compiler/nir/nir_liveness.h"
#include "compiler/nir/opt/nir_demand.h"
#include "compiler/nir/opt/nir_opt.h"
#include "compiler/nir/opt/nir_opt_util.h"

/* In instructions. */
#define MAX_DISTANCE 96
#define MAX_LOOP_LENGTH 400

/* An arm or a loop's body, named by the marker that opens it. The whole shader
 * is scope 0.
 */
struct scope {
   nir_ref parent, construct;
   bool is_closed;
};

struct value {
   nir_ref original; /* The earlier one that stands for it, or itself. */
   nir_ref last_seen, scope;
   nir_ref before; /* The if or loop that it moves to, or NIR_NONE. */
   nir_ref next_moved;
};

struct hoister {
   const nir_shader *s;
   struct value *values;
   struct scope *scopes;
   uint32_t *demand; /* By if or loop. */
   nir_ref *table;   /* Open-addressed. */
   uint32_t table_mask;
   nir_ref scope;
   bool saves_work;
};

/* Booleans stay, as a comparison next to its use needs no register. */
static bool
can_move(const nir_shader *s, const nir_instr *instr)
{
   unsigned flags = nir_op_infos[instr->op].flags;

   switch (instr->op) {
   case nir_op_extract:
   case nir_op_load_interpolated_input: return true;
   case nir_op_load_ubo:
      return nir_is_const(s, instr->src[0]) && nir_is_const(s, instr->src[1]);
   default:
      return instr->bit_size == 32 && instr->num_srcs <= NIR_INLINE_SRCS &&
             (flags & NIR_OP_ALU ||
              (flags & NIR_OP_CAN_REORDER && !instr->num_srcs));
   }
}

/* Whether it needs neither an instruction nor a register of its own. */
static bool
is_free(nir_op op)
{
   return op == nir_op_extract || op == nir_op_load_pushed ||
          op == nir_op_load_input || op == nir_op_fneg || op == nir_op_fabs ||
          op == nir_op_ineg || op == nir_op_b2i;
}

/* The instruction over the originals of its sources, with no line. */
static nir_instr
key_of(const struct hoister *h, nir_ref ref)
{
   nir_instr key = *nir_instr_at(h->s, ref);

   key.line = 0;
   for (unsigned i = 0; i < NIR_INLINE_SRCS; i++)
      key.src[i] = h->values[key.src[i]].original;
   if (nir_op_infos[key.op].flags & NIR_OP_COMMUTATIVE &&
       key.src[0] > key.src[1]) {
      nir_ref first = key.src[0];
      key.src[0] = key.src[1];
      key.src[1] = first;
   }
   return key;
}

/* Where an equal value is in the table, or else where this one would go. */
static nir_ref *
look_up(const struct hoister *h, nir_ref ref)
{
   const uint64_t odd = 0x9e3779b97f4a7c15;
   nir_instr key = key_of(h, ref);
   uint64_t hash = (key.value + key.op) * odd;
   for (unsigned i = 0; i < NIR_INLINE_SRCS; i++)
      hash = (hash + key.src[i]) * odd;

   /* The first try is beside the newest source, where the cache is warm. */
   uint32_t next = hash >> 32;
   nir_ref newest = MAX2(MAX2(key.src[0], key.src[1]), key.src[2]);
   for (uint32_t at = 2 * newest + next % 2;; at = next++) {
      nir_ref *entry = &h->table[at & h->table_mask];
      if (!*entry)
         return entry;

      nir_instr other = key_of(h, *entry);
      if (other.op == key.op && other.value == key.value &&
          other.flags == key.flags &&
          other.num_components == key.num_components &&
          !memcmp(other.src, key.src, sizeof(key.src)))
         return entry;
   }
}

static bool
move_out_of(struct hoister *h, nir_ref ref, nir_ref scope)
{
   nir_ref construct = h->scopes[scope].construct;

   if (!is_free(nir_op_at(h->s, ref))) {
      if (h->demand[construct] >= NIR_ROOMY_DEMAND)
         return false;
      h->demand[construct]++;
      h->saves_work = true;
   }
   h->values[ref].before = construct;
   h->values[ref].scope = h->scopes[scope].parent;
   return true;
}

/* Returns whether the earlier value is now visible at `ref`. */
static bool
bring_into_sight(struct hoister *h, nir_ref earlier, nir_ref ref)
{
   nir_ref scope = h->values[earlier].scope;
   if (!h->scopes[scope].is_closed)
      return true;
   if (ref - h->values[earlier].last_seen > MAX_DISTANCE &&
       !is_free(nir_op_at(h->s, ref)))
      return false;

   while (h->scopes[h->scopes[scope].parent].is_closed)
      scope = h->scopes[scope].parent;
   return move_out_of(h, earlier, scope);
}

static bool
is_invariant(const struct hoister *h, nir_ref ref, nir_ref scope)
{
   if (nir_op_at(h->s, scope) != nir_op_loop ||
       nir_marker_link(h->s, scope) - scope > MAX_LOOP_LENGTH)
      return false;

   nir_foreach_src(h->s, ref, src) {
      if (h->values[h->values[src].original].scope == scope)
         return false;
   }
   return true;
}

static void
number(struct hoister *h, nir_ref ref)
{
   nir_ref *entry = look_up(h, ref);
   struct value *value = &h->values[ref];

   if (*entry && bring_into_sight(h, *entry, ref)) {
      value->original = *entry;
      h->values[*entry].last_seen = ref;
      return;
   }

   *entry = ref;
   while (is_invariant(h, ref, value->scope) &&
          move_out_of(h, ref, value->scope))
      continue;
}

static void
track_scopes(struct hoister *h, nir_ref ref)
{
   nir_op op = nir_op_at(h->s, ref);
   nir_ref construct = ref;

   if (op == nir_op_else || op == nir_op_endif || op == nir_op_endloop) {
      h->scopes[h->scope].is_closed = true;
      construct = h->scopes[h->scope].construct;
      h->scope = h->scopes[h->scope].parent;
   }
   if (op == nir_op_if || op == nir_op_else || op == nir_op_loop) {
      h->scopes[ref] = (struct scope){h->scope, construct, false};
      h->scope = ref;
   }
}

static void
plan(struct hoister *h, const uint8_t *live)
{
   h->scopes[0] = (struct scope){0};
   nir_foreach_ref(h->s, ref) {
      bool is_literal = nir_is_literal(h->s, ref);

      track_scopes(h, ref);
      h->values[ref] = (struct value){
         .original = ref, .last_seen = ref, .scope = is_literal ? 0 : h->scope};
      if (live[ref] && !is_literal && can_move(h->s, nir_instr_at(h->s, ref)))
         number(h, ref);
   }

   /* Each construct heads a list, in order, of what goes before it. */
   nir_foreach_ref_reverse(h->s, ref) {
      struct value *value = &h->values[ref];
      if (value->before) {
         value->next_moved = h->values[value->before].next_moved;
         h->values[value->before].next_moved = ref;
      }
   }
}

static void
copy_early(nir_builder *b, const struct value *values, nir_ref ref)
{
   nir_foreach_src(b->from, ref, src) {
      if (nir_is_literal(b->from, src))
         nir_copy(b, src);
      else
         b->map[src] = b->map[values[src].original];
   }
   nir_copy(b, ref);
}

bool
nir_opt_hoist(nir_builder *b)
{
   uint32_t count = b->from->instrs.count, size = 2u << last_bit(count);
   const uint8_t *live = nir_find_live(b->from, b->scratch);
   struct hoister h = {
      .s = b->from,
      .values = arena_zalloc(b->scratch, struct value, count),
      .scopes = arena_alloc(b->scratch, struct scope, count),
      .demand = nir_estimate_demand(b->from, live, b->scratch),
      .table = arena_zalloc(b->scratch, nir_ref, size),
      .table_mask = size - 1,
   };
   plan(&h, live);
   if (!h.saves_work)
      return false;

   nir_foreach_ref(b->from, ref) {
      const struct value *value = &h.values[ref];
      if (value->original != ref) {
         b->map[ref] = b->map[value->original];
      } else if (!value->before) {
         for (nir_ref moved = value->next_moved; moved;
              moved = h.values[moved].next_moved)
            copy_early(b, h.values, moved);
         nir_copy(b, ref);
      }
   }
   return true;
}
