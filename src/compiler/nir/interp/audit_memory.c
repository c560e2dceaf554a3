/* Stops at accesses that stray or race, and keeps open values out of memory
 * that others see.
 */
#include "compiler/nir/interp/audit.h"

/* Accesses by different invocations agree if they are of one kind, and that is
 * not WRITE. Each atomic that commutes is a further kind.
 */
enum access_kind {
   READ = 1 << 0,
   WRITE = 1 << 1,
   FIRST_COMMUTING = 1 << 2,
};

/* The last access to a byte, and the kinds of all so far. */
struct history {
   uint32_t invocation, group, barriers;
   uint16_t own;     /* By that invocation, since the last barrier. */
   uint16_t rivals;  /* By the rest of its group, likewise. */
   uint16_t ordered; /* By its group, before that barrier. */
   uint16_t foreign; /* By other groups. */
   bool is_read_only;
};

struct nir_interp_audit *
nir_interp_audit_create(const struct nir_interp_options *options, arena *a)
{
   struct nir_interp_audit *audit = arena_zalloc(a, struct nir_interp_audit, 1);

   audit->buffers = arena_alloc(a, struct history *, options->num_buffers);
   for (unsigned i = 0; i < options->num_buffers; i++)
      audit->buffers[i] =
         arena_zalloc(a, struct history, options->buffers[i].size);
   return audit;
}

void
audit_begin_group(const struct interp *interp, arena *a)
{
   struct nir_interp_audit *audit = interp->options->audit;

   audit->groups++;
   audit->shared =
      arena_zalloc(a, struct history, interp->shader->info.shared_bytes);
}

static bool
is_used(const nir_shader *shader, nir_ref value)
{
   nir_foreach_ref(shader, ref) {
      nir_foreach_src(shader, ref, src) {
         if (src == value &&
             (nir_op_at(shader, ref) != nir_op_extract || is_used(shader, ref)))
            return true;
      }
   }
   return false;
}

/* The order of atomics shows in their results. */
static unsigned
kind_of(const struct subgroup *s, const nir_instr *instr)
{
   if (!(nir_op_infos[instr->op].flags & NIR_OP_WRITES_MEMORY))
      return READ;
   if (!instr->num_components ||
       nir_index_atomic(instr) >= NIR_ATOMIC_EXCHANGE ||
       is_used(s->interp->shader, s->next))
      return WRITE;
   return FIRST_COMMUTING << nir_index_atomic(instr);
}

static void
catch_up(struct history *h, const struct history *now)
{
   if (h->invocation != now->invocation) {
      h->rivals |= h->own;
      h->own = 0;
   }
   if (h->barriers != now->barriers || h->group != now->group) {
      h->ordered |= h->rivals | h->own;
      h->rivals = h->own = 0;
   }
   if (h->group != now->group) {
      h->foreign |= h->ordered;
      h->ordered = 0;
   }
   h->invocation = now->invocation;
   h->barriers = now->barriers;
   h->group = now->group;
}

/* Returns whether the byte had been written. */
static bool
record(const struct subgroup *s, struct history *h, const struct history *now)
{
   catch_up(h, now);
   unsigned unordered = h->rivals | h->foreign;
   bool was_written = (unordered | h->ordered | h->own) & ~READ;

   audit_require(s, !(now->own == WRITE ? unordered : unordered & ~now->own),
                 "invocations race");
   h->own |= now->own;
   h->is_read_only |= now->is_read_only;
   audit_require(s, !h->is_read_only || (!was_written && now->own == READ),
                 "read-only memory is written");
   return was_written;
}

static struct history *
history_at(const struct subgroup *s, enum space space, struct place place)
{
   const struct nir_interp_options *options = s->interp->options;
   unsigned i = 0;

   if (space == SPACE_SHARED)
      return options->audit->shared + place.offset;
   while (options->buffers[i].data != place.data)
      i++;
   return options->audit->buffers[i] + place.offset;
}

static void
set_results(const struct subgroup *s, const nir_instr *instr, unsigned lane,
            enum certainty certainty)
{
   for (unsigned c = 0; c < instr->num_components; c++)
      audit_row(s, s->next, c)[lane] = certainty;
}

static void
access_common_memory(const struct subgroup *s, const nir_instr *instr,
                     enum space space, unsigned lane, struct place place,
                     unsigned size)
{
   struct history *h = history_at(s, space, place);
   const struct history now = {
      .invocation = s->audit->number * NIR_INTERP_MAX_WIDTH + lane,
      .group = s->interp->options->audit->groups,
      .barriers = space == SPACE_SHARED ? s->audit->shared_barriers
                                        : s->audit->buffer_barriers,
      .own = kind_of(s, instr),
      .is_read_only = instr->flags & NIR_READ_ONLY,
   };
   bool was_written = true;

   for (unsigned i = 0; i < size; i++)
      was_written &= record(s, &h[i], &now);
   audit_require(s,
                 was_written || space != SPACE_SHARED || !instr->num_components,
                 "shared memory is read before it is written");
   set_results(s, instr, lane, CERTAIN);
}

static void
access_variable(const struct subgroup *s, const nir_instr *instr, unsigned lane,
                struct place place)
{
   size_t number = (uint32_t *)(place.data + place.offset) - s->cells;

   if (instr->op == nir_op_store_var)
      s->audit->cells[number] = audit_src(s, instr, 1)[lane];
   else
      set_results(s, instr, lane, s->audit->cells[number]);
}

void
audit_access(const struct subgroup *s, const nir_instr *instr, enum space space,
             unsigned lane, struct place place, unsigned unit, unsigned count)
{
   unsigned size = unit * count;
   bool must_be_uniform =
      space == SPACE_PUSH ||
      (space == SPACE_BUFFER && !(instr->flags & NIR_NON_UNIFORM));
   bool writes = nir_op_infos[instr->op].flags & NIR_OP_WRITES_MEMORY;

   if (writes && s->helpers >> lane & 1) {
      set_results(s, instr, lane, UNDEFINED);
      return;
   }
   for (unsigned i = 0; i < (space == SPACE_VARIABLE ? 1 : instr->num_srcs);
        i++)
      audit_require(s, audit_src(s, instr, i)[lane] == CERTAIN,
                    "an open value is an address, or is stored");
   audit_require(s, place.offset + size <= place.size,
                 "an access is out of bounds");
   audit_require(s, place.offset % MIN2(unit, 4) == 0,
                 "an access is misaligned");
   audit_require(s,
                 !must_be_uniform ||
                    interp_is_uniform(interp_src(s, instr, 0), s->active),
                 "an index that must be uniform is not");

   if (space == SPACE_VARIABLE)
      access_variable(s, instr, lane, place);
   else if (space == SPACE_SCRATCH)
      interp_fail(s, ERROR_UNSUPPORTED, "scratch memory cannot be audited");
   else if (space != SPACE_PUSH && space != SPACE_CONSTANT)
      access_common_memory(s, instr, space, lane, place, size);
}
