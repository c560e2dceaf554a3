/* Moves arithmetic and interpolation that only one arm needs into that arm. It
 * is then skipped with the arm, and holds no register until it is wanted.
 *
 * A backward walk meets each value after its users have found their places.
 * Nothing moves into a loop, nor towards an operation that reads other lanes.
 */
#include "compiler/nir/nir_liveness.h"
#include "compiler/nir/opt/nir_demand.h"
#include "compiler/nir/opt/nir_opt.h"
#include "compiler/nir/opt/nir_opt_util.h"

#define UNUSED_SO_FAR UINT32_MAX

/* A scope is named by the marker that opens it, and the whole shader by 0. */
struct place {
   nir_ref scope;
   nir_ref wanted_in; /* The innermost scope that holds all its uses. */
   nir_ref next_sunk; /* A marker heads the list of what sinks into its arm. */
   bool is_sunk;
};

struct sinker {
   const nir_shader *s;
   struct place *places;
   uint32_t *demand;
   bool any;
};

/* A marker lies in the scope around its construct. */
static void
find_scopes(struct sinker *k)
{
   nir_ref scope = NIR_NONE;

   nir_foreach_ref(k->s, ref) {
      nir_op op = nir_op_at(k->s, ref);
      if (op == nir_op_else || op == nir_op_endif || op == nir_op_endloop)
         scope = k->places[scope].scope;
      k->places[ref] = (struct place){scope, .wanted_in = UNUSED_SO_FAR};
      if (op == nir_op_if || op == nir_op_else || op == nir_op_loop)
         scope = ref;
   }
}

/* A scope opens after those around it. */
static nir_ref
common_scope(const struct sinker *k, nir_ref x, nir_ref y)
{
   while (x != y) {
      if (x > y)
         x = k->places[x].scope;
      else
         y = k->places[y].scope;
   }
   return x;
}

static bool
can_sink(const nir_instr *instr)
{
   return nir_op_infos[instr->op].flags & NIR_OP_ALU ||
          instr->op == nir_op_load_interpolated_input;
}

/* How many more values are live above it than below. */
static unsigned
added_demand(const nir_shader *s, nir_ref ref)
{
   unsigned count = 0;
   nir_foreach_src(s, ref, src)
      count +=
         !nir_is_literal(s, src) && nir_op_at(s, src) != nir_op_load_pushed;
   return MAX2(count, 1) - 1;
}

static nir_ref
choose_scope(struct sinker *k, nir_ref ref)
{
   nir_ref home = k->places[ref].scope, best = k->places[ref].wanted_in;
   nir_ref outermost = best;

   for (nir_ref scope = best; scope > home; scope = k->places[scope].scope) {
      if (nir_op_at(k->s, scope) == nir_op_loop)
         best = k->places[scope].scope;
      outermost = scope;
   }
   if (best <= home)
      return home;

   /* An else links to its endif, and that to the if. */
   while (nir_op_at(k->s, outermost) != nir_op_if)
      outermost = nir_marker_link(k->s, outermost);
   unsigned added = added_demand(k->s, ref);
   if (added && k->demand[outermost] + added > NIR_ROOMY_DEMAND)
      return home;
   k->demand[outermost] += added;
   return best;
}

static void
note_reads(struct sinker *k, nir_ref ref, nir_ref scope)
{
   nir_foreach_src(k->s, ref, src) {
      nir_ref *wanted_in = &k->places[src].wanted_in;
      if (can_sink(nir_instr_at(k->s, src))) {
         *wanted_in = *wanted_in == UNUSED_SO_FAR
                         ? scope
                         : common_scope(k, *wanted_in, scope);
      }
   }
}

static void
plan(struct sinker *k, const uint8_t *live)
{
   /* What a phi reads stays. A back edge would be seen too late. */
   nir_foreach_ref(k->s, ref) {
      const nir_instr *instr = nir_instr_at(k->s, ref);
      if (live[ref] && (instr->op == nir_op_phi || nir_is_convergent(instr)))
         note_reads(k, ref, NIR_NONE);
   }

   nir_foreach_ref_reverse(k->s, ref) {
      struct place *place = &k->places[ref];
      if (!live[ref])
         continue;

      nir_ref scope = place->wanted_in == UNUSED_SO_FAR ? place->scope
                                                        : choose_scope(k, ref);
      if (scope != place->scope) {
         place->is_sunk = k->any = true;
         place->next_sunk = k->places[scope].next_sunk;
         k->places[scope].next_sunk = ref;
      }
      note_reads(k, ref, scope);
   }
}

bool
nir_opt_sink(nir_builder *b)
{
   const uint8_t *live = nir_find_live(b->from, b->scratch);
   struct sinker k = {
      .s = b->from,
      .places = arena_zalloc(b->scratch, struct place, b->from->instrs.count),
      .demand = nir_estimate_demand(b->from, live, b->scratch),
   };
   find_scopes(&k);
   plan(&k, live);
   if (!k.any)
      return false;

   nir_foreach_ref(b->from, ref) {
      if (!live[ref] || k.places[ref].is_sunk)
         continue;
      for (nir_ref next = ref; next; next = k.places[next].next_sunk)
         nir_copy(b, next);
   }
   return true;
}
