/* Data races in a dispatch. Each workgroup has a clock that ticks at its
 * barriers and fences, and each access is stamped with it. An earlier access is
 * ordered before a later one if
 *
 *  - one invocation made both;
 *  - a barrier of their workgroup, or of their subgroup, lies between them; or
 *  - the first one's workgroup has since released it, by a fence and then an
 *    atomic, and the second one's has done an earlier atomic too. Atomics on
 *    shared memory count only within a workgroup.
 *
 * The last does not ask which atomics they were. So it can miss a race, but it
 * accuses no lock or message that is right.
 */
#include <inttypes.h>
#include <spirv/unified1/spirv.h>

#include "intel/vulkan/check/checker.h"

#define INVOCATION_BITS 10
#define INVOCATION_MASK ((1u << INVOCATION_BITS) - 1)
#define ATOMIC (1u << INVOCATION_BITS)
#define REPEATED (ATOMIC << 1)
#define SITE_SHIFT (INVOCATION_BITS + 2)

/* Each texel buffer gets made-up addresses above the GPU's, a cell a texel. */
#define TEXEL_SPACE ((uint64_t)1 << 63)
#define TEXEL_BUFFER_BITS 30

/* ---- Dispatches, workgroups and what orders them ---- */

struct tvk_range
race_range_of(const struct tvk_checker *checker,
              const struct tvk_descriptor *buffer)
{
   if (!buffer->surface)
      return (struct tvk_range){buffer->address, buffer->size};
   return (struct tvk_range){
      TEXEL_SPACE | (uint64_t)buffer->surface << TEXEL_BUFFER_BITS,
      (uint64_t)buffer->size << checker->program->buffer_grain};
}

static void
add_written(struct race_state *races, struct tvk_range range)
{
   if (races->num_written == RACE_MAX_WRITTEN)
      races->written[0] = (struct tvk_range){0, UINT64_MAX};
   else
      races->written[races->num_written++] = range;
}

static void
add_written_binding(struct tvk_checker *checker,
                    const struct check_binding *binding)
{
   const struct tvk_descriptor_set *set =
      checker->work->bound.sets[binding->set];

   if (binding->count > RACE_MAX_WRITTEN) {
      add_written(&checker->races, (struct tvk_range){0, UINT64_MAX});
      return;
   }
   for (uint32_t i = binding->first;
        set && i < MIN2(binding->first + binding->count, set->count); i++) {
      struct tvk_range range = race_range_of(checker, &set->descriptors[i]);
      bool is_new = true;

      for (unsigned j = 0; j < checker->races.num_written; j++)
         is_new &=
            memcmp(&checker->races.written[j], &range, sizeof(range)) != 0;
      if (is_new)
         add_written(&checker->races, range);
   }
}

/* Most of what a dispatch reads it cannot write, and that needs no cells. */
void
race_begin_dispatch(struct tvk_checker *checker)
{
   struct race_state *races = &checker->races;

   race_reset_shadow(&races->shadow);
   races->first_group = races->last_group + 1;
   races->num_written = 0;
   for (uint32_t i = 0; checker->finds_races && i < checker->program->num_sites;
        i++) {
      const struct check_site *site = &checker->program->sites[i];
      const struct nir_probe *probe = &site->probe;

      if (probe->access == NIR_ACCESS_READ || !probe->bytes ||
          probe->kind == NIR_PROBE_SHARED)
         continue;
      if (probe->kind == NIR_PROBE_ADDRESS ||
          probe->resources[0] == NIR_PROBE_SELECTED)
         add_written(races, (struct tvk_range){0, UINT64_MAX});
      else
         add_written_binding(checker, &site->bindings[0]);
   }
}

static struct race_known_group *
known_group(struct race_state *races, uint32_t number)
{
   return &races->groups[number % RACE_KNOWN_GROUPS];
}

void
race_begin_group(const struct check_event *e)
{
   struct race_state *races = &e->checker->races;
   uint32_t number = ++races->last_group;
   struct race_known_group *known = known_group(races, number);

   e->worker->group.order.number = number;
   atomic_store_explicit(&known->number, number, memory_order_relaxed);
   atomic_store_explicit(&known->released, 0, memory_order_release);
   for (unsigned i = 0; i < 3; i++)
      known->id[i] = check_value(check_argument(e, i), first_bit(e->lanes));
}

void
race_pass_barrier(struct race_group *group)
{
   group->barrier_clock = ++group->clock;
}

uint32_t
check_subgroup_barrier(const struct check_event *e)
{
   e->thread->barrier_clock = ++e->worker->group.order.clock;
   return 0;
}

uint32_t
check_fence(const struct check_event *e)
{
   e->thread->fence_clock = ++e->worker->group.order.clock;
   return 0;
}

/* A probe comes before its atomic, so this is known before any other workgroup
 * can see the atomic. It orders only what follows, and not the atomic itself.
 */
void
race_synchronize(const struct check_event *e)
{
   struct race_group *group = &e->worker->group.order;
   uint32_t fenced = MAX2(e->thread->fence_clock, group->barrier_clock);
   bool acquires = e->site->opcode != SpvOpAtomicStore;
   bool releases = e->site->probe.access != NIR_ACCESS_READ;

   group->has_acquired |= acquires;
   if (releases)
      group->released = MAX2(group->released, fenced);
   if (e->site->probe.kind == NIR_PROBE_SHARED)
      return;

   _Atomic uint32_t *told =
      &known_group(&e->checker->races, group->number)->released;
   group->has_acquired_others |= acquires;
   if (releases && *told < group->released)
      *told = group->released;
}

/* ---- Accesses ---- */

struct access {
   const struct check_event *e;
   struct race_group group;
   uint32_t first_group; /* Those before it have ended long ago. */
   uint32_t who;         /* That of lane 0. */
   uint32_t simd;
   unsigned num_cells;
   bool is_write;
   struct check_values data;

   /* The first race, if there are any. */
   uint32_t racing, lane;
   struct race_stamp other;
};

static struct access
begin_access(const struct check_event *e, uint32_t first_group, unsigned grain,
             unsigned data_argument)
{
   const struct check_site *site = e->site;
   uint32_t simd = site->shader->kernel.simd;

   return (struct access){
      .e = e,
      .group = e->worker->group.order,
      .first_group = first_group,
      .who = e->message->function << SITE_SHIFT |
             (site->is_atomic ? ATOMIC : 0) | e->message->thread.number * simd,
      .simd = simd,
      .num_cells = site->probe.is_texel ? 1 : site->probe.bytes >> grain,
      .is_write = site->probe.access != NIR_ACCESS_READ,
      .data = check_argument(e, data_argument),
   };
}

static bool
was_released(const struct access *a, const struct race_stamp *stamp)
{
   struct race_known_group *known =
      known_group(&a->e->checker->races, stamp->group);
   return stamp->clock < known->released || known->number != stamp->group;
}

static inline bool
is_ordered(const struct access *a, const struct race_stamp *stamp, uint32_t who)
{
   if (stamp->group != a->group.number)
      return stamp->group < a->first_group ||
             (a->group.has_acquired_others && was_released(a, stamp));

   uint32_t distance = (stamp->who ^ who) & INVOCATION_MASK;
   return stamp->clock < a->group.barrier_clock || !distance ||
          (distance < a->simd && stamp->clock < a->e->thread->barrier_clock) ||
          (a->group.has_acquired && stamp->clock < a->group.released);
}

static inline void
compare(struct access *a, const struct race_stamp *stamp, unsigned lane)
{
   if (likely(is_ordered(a, stamp, a->who + lane)) ||
       stamp->who & a->who & ATOMIC)
      return;

   if (!a->racing) {
      a->lane = lane;
      a->other = *stamp;
   }
   a->racing |= 1u << lane;
}

/* A read replaces one that is ordered before it. But an atomic one races with
 * less, so it leaves a plain one since the last barrier where it is.
 */
static inline bool
supersedes(const struct access *a, const struct race_stamp *read, uint32_t who)
{
   return is_ordered(a, read, who) &&
          !(who & ~read->who & ATOMIC && read->group == a->group.number &&
            read->clock >= a->group.barrier_clock);
}

/* How wide a barrier it would take to order the two. */
static inline unsigned
remoteness(const struct access *a, const struct race_stamp *stamp, uint32_t who)
{
   if (stamp->group != a->group.number)
      return 2;
   return ((stamp->who ^ who) & INVOCATION_MASK) >= a->simd;
}

/* Of the writes that a value had before, the remotest stands for all. */
static inline void
keep_repeated(const struct access *a, struct race_stamp *kept,
              const struct race_stamp *write, uint32_t who)
{
   if (kept->who & REPEATED && !is_ordered(a, kept, who) &&
       remoteness(a, kept, who) > remoteness(a, write, who))
      return;
   *kept = *write;
   kept->who |= REPEATED;
}

static inline void
visit_cell(struct access *a, struct race_cell *cell, unsigned lane)
{
   const struct race_stamp now = {a->group.number, a->group.clock,
                                  a->who + lane};
   bool is_atomic = now.who & ATOMIC;
   const struct race_stamp *write =
      is_atomic ? &cell->plain_write : &cell->write;

   if (!a->is_write) {
      compare(a, write, lane);
      cell->reads[!supersedes(a, &cell->reads[0], now.who)] = now;
      return;
   }

   uint32_t data = check_value(a->data, lane);
   bool repeats = data == cell->data && !is_atomic && !(write->who & ATOMIC);
   if (!repeats)
      compare(a, write, lane);
   compare(a, &cell->reads[0], lane);
   if (!repeats || !(cell->reads[1].who & REPEATED))
      compare(a, &cell->reads[1], lane);
   if (repeats && !is_ordered(a, write, now.who))
      keep_repeated(a, &cell->reads[1], write, now.who);
   cell->write = now;
   cell->data = data;
   if (!is_atomic)
      cell->plain_write = now;
}

/* Of lanes that all read one place, two stand for the rest. */
static uint32_t
lanes_to_visit(const struct access *a, struct check_values offsets,
               uint32_t lanes)
{
   uint32_t first = check_value(offsets, first_bit(lanes));

   if (a->is_write)
      return lanes;
   foreach_bit(lane, offsets.lane_mask ? lanes : 0) {
      if (check_value(offsets, lane) != first)
         return lanes;
   }
   return 1u << first_bit(lanes) | 0x80000000u >> __builtin_clz(lanes);
}

/* ---- Reports ---- */

static struct text
name_other(const struct access *a)
{
   const struct race_known_group *known =
      known_group(&a->e->checker->races, a->other.group);

   return name_compute_invocation(
      a->e, known->number == a->other.group ? known->id : NULL,
      a->other.who & INVOCATION_MASK);
}

/* A race is told at its read, or else at its later line, so that the order in
 * which the two ran makes no difference.
 */
static bool
comes_first(const struct check_site *site, const struct check_site *other)
{
   bool reads = site->probe.access == NIR_ACCESS_READ;

   if (reads != (other->probe.access == NIR_ACCESS_READ))
      return reads;
   return site->probe.place.word >= other->probe.place.word;
}

static struct text
name_memory(const struct check_event *e, unsigned lane)
{
   uint32_t first = check_value(check_argument(e, 0), lane);
   uint32_t second = check_value(check_argument(e, 1), lane);
   uint64_t address = (uint64_t)second << 32 | first;

   switch (e->site->probe.kind) {
   case NIR_PROBE_SHARED: return text("offset %u of shared memory", first);
   case NIR_PROBE_ADDRESS:
      return text("address 0x%" PRIx64 ", %s", address,
                  name_buffer(e->checker, address, false).s);
   default:
      return text("%s %u of %s", e->site->probe.is_texel ? "texel" : "offset",
                  second, name_descriptor(e, first).s);
   }
}

static void
report(const struct access *a, uint32_t racing)
{
   const struct check_event *e = a->e;
   struct check_site *sites[] = {
      e->site, &e->checker->program->sites[a->other.who >> SITE_SHIFT]};
   bool swap = !comes_first(sites[0], sites[1]);
   struct check_site *site = sites[swap], *other = sites[!swap];
   struct finding *finding = check_count(e, site, RULE_DATA_RACE, racing);
   if (!finding)
      return;

   const struct text invocations[] = {name_invocation(e, e->thread, a->lane),
                                      name_other(a)};
   check_report(
      e, site, finding,
      (struct check_account){
         .what = text("%s of %s races with the %s at %s", name_access(site),
                      name_accessed(site, "memory").s, name_access(other),
                      name_place(other).s)
                    .s,
         .object = name_memory(e, a->lane).s,
         .invocation = invocations[swap].s,
         .related = other,
         .relation =
            text("the %s is by %s", name_access(other), invocations[!swap].s).s,
      });
}

/* ---- The two kinds of memory ---- */

uint32_t
race_access_shared(const struct check_event *e, uint32_t lanes)
{
   unsigned grain = e->checker->program->shared_grain;
   struct check_values offsets = check_argument(e, 0);
   uint32_t unwritten = 0;

   struct access a = begin_access(e, e->worker->group.order.number, grain, 1);
   uint32_t visited = lanes_to_visit(&a, offsets, lanes);
   bool finds_races = e->checker->finds_races;
   foreach_bit(lane, visited) {
      struct race_cell *cell =
         &e->worker->shared[check_value(offsets, lane) >> grain];

      for (unsigned i = 0; i < a.num_cells; i++, cell++) {
         unwritten |= (uint32_t)(cell->write.group != a.group.number) << lane;
         if (finds_races)
            visit_cell(&a, cell, lane);
         else if (a.is_write)
            cell->write.group = a.group.number;
      }
   }

   if (unlikely(a.racing))
      report(&a, visited == lanes ? a.racing : lanes);
   return unwritten && visited != lanes ? lanes : unwritten;
}

static bool
may_be_written(const struct race_state *races, struct tvk_range buffer)
{
   for (unsigned i = 0; i < races->num_written; i++) {
      const struct tvk_range *written = &races->written[i];
      if (buffer.address - written->address < written->size ||
          written->address - buffer.address < buffer.size)
         return true;
   }
   return false;
}

/* Returns the page with that number, locked in place of the one before. */
static struct race_page *
turn_page(struct race_shadow *shadow, struct race_page *page, uint64_t number)
{
   if (likely(page && page->number == number))
      return page;

   if (page)
      pthread_mutex_unlock(&page->lock);
   page = race_find_page(shadow, number);
   if (page)
      pthread_mutex_lock(&page->lock);
   return page;
}

void
race_access_buffer(const struct check_event *e, uint32_t lanes,
                   struct tvk_range buffer)
{
   struct race_state *races = &e->checker->races;
   unsigned grain = e->checker->program->buffer_grain;

   if (!lanes || !may_be_written(races, buffer))
      return;

   /* No buffer is so large that the low half of an address is not enough. */
   bool has_addresses = e->site->probe.kind == NIR_PROBE_ADDRESS;
   uint32_t start = has_addresses ? buffer.address : 0;
   struct check_values offsets = check_argument(e, !has_addresses);
   struct access a = begin_access(e, races->first_group, grain, 2);
   uint32_t visited = lanes_to_visit(&a, offsets, lanes);
   unsigned scale = e->site->probe.is_texel ? grain : 0;
   struct race_page *page = NULL;

   foreach_bit(lane, visited) {
      uint64_t offset = (uint64_t)(check_value(offsets, lane) - start) << scale;
      uint64_t at = (buffer.address + offset) >> grain;

      for (unsigned i = 0; i < a.num_cells; i++, at++) {
         page = turn_page(&races->shadow, page, at / RACE_PAGE_CELLS);
         if (page)
            visit_cell(&a, &page->cells[at % RACE_PAGE_CELLS], lane);
      }
   }
   if (page)
      pthread_mutex_unlock(&page->lock);
   if (unlikely(a.racing))
      report(&a, visited == lanes ? a.racing : lanes);
}
