/* Leaves SSA without most of its copies: a phi shares a register with each
 * source that is never live at the same time as the values already there.
 *
 * Liveness here is a single lane's. A value that the else arm reads is dead in
 * the then arm, whose masked writes cannot reach the other lanes, so a range is
 * a list of segments with holes. Scalars are written unmasked and get no such
 * favour: they join only the value that comes round the loop.
 */
#include "intel/compiler/select/select_plan.h"

#include <stdlib.h>

/* Bounds the work for each join. A web with more holes stops growing. */
#define MAX_SEGMENTS 64

/* Live from the definition at `start` up to the read at `end`, where another
 * value may be defined in its place.
 */
struct segment {
   nir_ref start, end;
};

struct member {
   nir_ref parent; /* Towards the web's root; NIR_NONE if it can join none. */
   VEC(struct segment) live; /* Of a root, the whole web's. */
};

struct pair {
   nir_ref phi, source;
};

struct joiner {
   const nir_shader *nir;
   struct value_plan *plan;
   arena *arena;
   struct member *members;
   VEC(nir_ref) open; /* The if, else or loop that starts each open block. */
   VEC(uint32_t) breaks_seen;
};

/* Whether selection can compute the value into a register of our choosing. */
static bool
can_join(const struct joiner *j, nir_ref phi, nir_ref value)
{
   nir_op op = nir_op_at(j->nir, value);

   if (j->plan[value].is_scalar != j->plan[phi].is_scalar)
      return false;
   if (j->plan[phi].is_scalar &&
       (op == nir_op_phi || value < nir_marker_link(j->nir, phi)))
      return false;
   return op == nir_op_phi || op == nir_op_load_interpolated_input ||
          (nir_op_infos[op].flags & NIR_OP_ALU && !select_is_modifier(op));
}

static void
enrol(struct joiner *j, nir_ref value)
{
   struct member *m = &j->members[value];
   if (m->parent)
      return;

   nir_ref start = nir_op_at(j->nir, value) == nir_op_phi
                      ? nir_marker_link(j->nir, value)
                      : value;
   m->parent = value;
   vec_push(j->arena, &m->live, (struct segment){start, start + 1});
}

/* Walks out from the read to the block of the definition. */
static void
note_read(struct joiner *j, nir_ref src, nir_ref end)
{
   struct member *m = &j->members[select_holder(j->nir, j->plan, src)];
   if (!m->parent)
      return;

   nir_ref start = m->live.data[0].start;
   for (uint32_t depth = j->open.count;
        depth-- > 0 && j->open.data[depth] > start;) {
      nir_ref marker = j->open.data[depth];
      nir_ref partner = nir_marker_link(j->nir, marker);

      if (nir_op_at(j->nir, marker) == nir_op_loop) {
         end = partner;
      } else if (nir_op_at(j->nir, marker) == nir_op_else) {
         if (vec_top(&m->live)->start == marker)
            vec_top(&m->live)->end = MAX2(vec_top(&m->live)->end, end);
         else
            vec_push(j->arena, &m->live, (struct segment){marker, end});
         end = nir_marker_link(j->nir, partner) + 1;
      }
   }
   m->live.data[0].end = MAX2(m->live.data[0].end, end);
}

/* Phis read their sources where the lanes leave for them. */
static void
note_edge(struct joiner *j, nir_ref marker, unsigned which, nir_ref position)
{
   nir_foreach_phi(j->nir, marker, phi)
      note_read(j, nir_srcs(j->nir, nir_instr_at(j->nir, phi))[which],
                position);
}

static void
note_instr(struct joiner *j, nir_ref ref)
{
   const nir_shader *nir = j->nir;
   nir_op op = nir_op_at(nir, ref);
   if (op == nir_op_phi)
      return;

   nir_foreach_src(nir, ref, src)
      note_read(j, src, ref);

   nir_ref link = nir_marker_link(nir, ref);
   switch (op) {
   case nir_op_if: vec_push(j->arena, &j->open, ref); break;
   case nir_op_else:
      note_edge(j, link, 0, ref);
      *vec_top(&j->open) = ref;
      break;
   case nir_op_endif:
      note_edge(j, ref, 1, ref);
      j->open.count--;
      break;
   case nir_op_loop:
      note_edge(j, ref, 0, ref);
      vec_push(j->arena, &j->open, ref);
      vec_push(j->arena, &j->breaks_seen, 0);
      break;
   case nir_op_break_if:
      note_edge(j, nir_marker_link(nir, link), (*vec_top(&j->breaks_seen))++,
                ref);
      break;
   case nir_op_endloop:
      note_edge(j, link, 1, ref);
      j->open.count--;
      j->breaks_seen.count--;
      break;
   default: break;
   }
}

static int
by_start(const void *left, const void *right)
{
   const struct segment *a = left, *b = right;
   return (a->start > b->start) - (a->start < b->start);
}

static void
tidy(struct member *m)
{
   if (m->live.count < 2)
      return;
   qsort(m->live.data, m->live.count, sizeof(struct segment), by_start);

   struct segment *last = m->live.data;
   vec_foreach(&m->live, next) {
      if (next->start <= last->end)
         last->end = MAX2(last->end, next->end);
      else
         *++last = *next;
   }
   m->live.count = last - m->live.data + 1;
}

static nir_ref
root_of(struct joiner *j, nir_ref value)
{
   while (j->members[value].parent != value) {
      nir_ref *parent = &j->members[value].parent;
      *parent = j->members[*parent].parent;
      value = *parent;
   }
   return value;
}

static bool
overlap(const struct member *a, const struct member *b)
{
   for (uint32_t i = 0, k = 0; i < a->live.count && k < b->live.count;) {
      if (a->live.data[i].end <= b->live.data[k].start)
         i++;
      else if (b->live.data[k].end <= a->live.data[i].start)
         k++;
      else
         return true;
   }
   return false;
}

static void
try_to_join(struct joiner *j, nir_ref phi, nir_ref value)
{
   nir_ref root = root_of(j, phi), other = root_of(j, value);
   struct member *a = &j->members[root], *b = &j->members[other];

   if (a == b || a->live.count + b->live.count > MAX_SEGMENTS || overlap(a, b))
      return;
   vec_foreach(&b->live, segment)
      vec_push(j->arena, &a->live, *segment);
   tidy(a);
   b->parent = root;
}

static bool
is_free_at(const struct member *web, nir_ref position)
{
   vec_foreach(&web->live, segment) {
      if (segment->start <= position && position < segment->end)
         return false;
   }
   return true;
}

static void
publish(struct joiner *j, nir_ref value)
{
   const nir_shader *nir = j->nir;
   nir_ref root = root_of(j, value);

   if (nir_op_at(nir, root) == nir_op_phi)
      j->plan[value].web = root;
   if (nir_op_at(nir, value) != nir_op_phi)
      return;

   nir_ref marker = nir_marker_link(nir, value);
   j->plan[value].is_preset =
      nir_op_at(nir, marker) == nir_op_endif &&
      is_free_at(&j->members[root], nir_marker_link(nir, marker));
}

void
select_join_webs(const nir_shader *nir, struct value_plan *plan, arena *a)
{
   struct joiner j = {nir, plan, a,
                      .members =
                         arena_zalloc(a, struct member, nir->instrs.count)};
   VEC(struct pair) pairs = {0};

   nir_foreach_ref(nir, ref) {
      if (nir_op_at(nir, ref) != nir_op_phi)
         continue;
      enrol(&j, ref);
      nir_foreach_src(nir, ref, src) {
         nir_ref value = select_producer(nir, plan, src);
         if (can_join(&j, ref, value)) {
            enrol(&j, value);
            vec_push(a, &pairs, (struct pair){ref, value});
         }
      }
   }

   nir_foreach_ref(nir, ref)
      note_instr(&j, ref);
   nir_foreach_ref(nir, ref)
      tidy(&j.members[ref]);

   /* Backwards, so that a back edge has its turn before the loop's entry. */
   for (uint32_t i = pairs.count; i-- > 0;)
      try_to_join(&j, pairs.data[i].phi, pairs.data[i].source);
   nir_foreach_ref(nir, ref) {
      if (j.members[ref].parent)
         publish(&j, ref);
   }
}
