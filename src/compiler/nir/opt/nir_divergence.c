/* Divergence analysis: which values may differ between the active lanes.
 *
 * One forward walk settles everything outside loops. Inside one, a value that
 * looks uniform may yet turn out not to be, through a back edge or a later
 * break, so its users are recorded and told if it does. Each value changes at
 * most once, which keeps the analysis linear at any depth of nesting.
 */
#include "compiler/nir/opt/nir_opt_util.h"

struct edge {
   nir_ref user;
   uint32_t next;
};

struct frame {
   nir_ref marker;
   nir_ref loop;     /* The innermost one, which may be the marker. */
   bool has_a_break; /* The loop already depends on this if. */
};

struct analysis {
   const nir_shader *s;
   arena *arena;
   bool *divergent;
   nir_ref outer_loop; /* Values before it are settled. */
   uint32_t *first_edge;
   VEC(struct edge) edges;
   VEC(nir_ref) changed;
};

static bool
shuffle_is_divergent(const struct analysis *d, nir_ref ref)
{
   return d->divergent[nir_src_at(d->s, ref, 0)] &&
          d->divergent[nir_src_at(d->s, ref, 1)];
}

static void
mark(struct analysis *d, nir_ref ref)
{
   if (d->divergent[ref] || (nir_op_at(d->s, ref) == nir_op_shuffle &&
                             !shuffle_is_divergent(d, ref)))
      return;

   d->divergent[ref] = true;
   if (d->first_edge && d->first_edge[ref])
      vec_push(d->arena, &d->changed, ref);
}

static void
tell_users(struct analysis *d)
{
   while (d->changed.count > 0) {
      nir_ref ref = vec_pop(&d->changed);
      for (uint32_t e = d->first_edge[ref]; e; e = d->edges.data[e - 1].next)
         mark(d, d->edges.data[e - 1].user);
   }
}

static void
depend(struct analysis *d, nir_ref user, nir_ref on)
{
   if (d->divergent[on]) {
      mark(d, user);
   } else if (on >= d->outer_loop && !d->divergent[user]) {
      vec_push(d->arena, &d->edges, (struct edge){user, d->first_edge[on]});
      d->first_edge[on] = d->edges.count;
   }
}

static void
depend_on_sources(struct analysis *d, nir_ref ref)
{
   nir_foreach_src(d->s, ref, src)
      depend(d, ref, src);
}

/* The one source of a phi that is not undef, or NIR_NONE if there are more. */
static nir_ref
only_source(const nir_shader *s, nir_ref phi)
{
   nir_ref only = NIR_NONE;
   nir_foreach_src(s, phi, src) {
      if (nir_op_at(s, src) == nir_op_undef)
         continue;
      if (only && only != src)
         return NIR_NONE;
      only = src;
   }
   return only;
}

static void
visit_phis(struct analysis *d, nir_ref end, nir_ref start)
{
   bool is_loop = nir_op_at(d->s, start) == nir_op_loop;
   nir_foreach_phi(d->s, end, phi) {
      /* Lanes that leave a loop apart see one value at different times. */
      nir_ref only = only_source(d->s, phi);
      if (!only || (is_loop && only > start && !nir_is_const(d->s, only)))
         depend(d, phi, start);
   }
}

/* Whether the result changes with the number of lanes that take part. */
static bool
counts_lanes(enum nir_reduction reduction)
{
   return reduction == NIR_REDUCTION_IADD || reduction == NIR_REDUCTION_IMUL ||
          reduction == NIR_REDUCTION_IXOR || reduction == NIR_REDUCTION_FADD ||
          reduction == NIR_REDUCTION_FMUL;
}

static void
visit_value(struct analysis *d, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(d->s, ref);
   unsigned flags = nir_op_infos[instr->op].flags;
   if (!instr->num_components || (flags & NIR_OP_UNIFORM))
      return;

   bool always = (flags & NIR_OP_DIVERGENT) || (instr->flags & NIR_VOLATILE);
   if (instr->op == nir_op_load_input) {
      always = d->s->info.stage == SHADER_VERTEX;
   } else if (instr->op == nir_op_load_entry_input) {
      always = true;
   } else if (instr->op == nir_op_reduce) {
      unsigned cluster = nir_index_cluster(instr);
      if (cluster == 0 || cluster >= 32)
         return;
      always = cluster > 1 && counts_lanes(nir_index_reduction(instr));
   }

   if (always)
      mark(d, ref);
   else
      depend_on_sources(d, ref);
}

static void
enter_loop(struct analysis *d, nir_ref loop)
{
   if (!d->first_edge)
      d->first_edge = arena_zalloc(d->arena, uint32_t, d->s->instrs.count);
   d->outer_loop = MIN2(d->outer_loop, loop);
}

/* Lanes part at a break if its condition or that of an if around it differs. */
static void
visit_break(struct analysis *d, nir_ref ref, struct frame *top)
{
   depend_on_sources(d, ref);
   depend(d, top->loop, ref);
   for (struct frame *f = top; f->marker != f->loop && !f->has_a_break; f--) {
      f->has_a_break = true;
      depend(d, f->loop, f->marker);
   }
}

bool *
nir_analyze_divergence(const nir_shader *s, arena *a)
{
   struct analysis d = {
      .s = s,
      .arena = a,
      .divergent = arena_zalloc(a, bool, s->instrs.count),
      .outer_loop = UINT32_MAX,
   };
   struct frame frames[NIR_MAX_DEPTH + 1], *top = frames;
   *top = (struct frame){0};

   nir_foreach_ref(s, ref) {
      switch (nir_op_at(s, ref)) {
      case nir_op_if:
         depend_on_sources(&d, ref);
         top[1] = (struct frame){.marker = ref, .loop = top->loop};
         top++;
         break;
      case nir_op_loop:
         enter_loop(&d, ref);
         *++top = (struct frame){.marker = ref, .loop = ref};
         break;
      case nir_op_break_if: visit_break(&d, ref, top); break;
      case nir_op_endif:
      case nir_op_endloop:
         tell_users(&d);
         if (top->marker == d.outer_loop)
            d.outer_loop = UINT32_MAX;
         visit_phis(&d, ref, top->marker);
         top--;
         break;
      default: visit_value(&d, ref); break;
      }
   }
   return d.divergent;
}
