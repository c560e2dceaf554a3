/* Compute dispatch, with the thread spawner and the gateway, whose barriers
 * hull threads use too.
 */
#include "intel/sim/check/observe.h"
#include "intel/sim/pool.h"
#include "intel/sim/stage.h"
#include "intel/sim/units/fences.h"

#define GATEWAY_BARRIER 4

#define BARRIER_ID (SIM_BARRIER_ID << 24)

/* Threads take turns, so that one can spin until another has written. */
#define TIME_SLICE 4096

/* No state says how many hull threads meet, so each message has to. */
static void
check_thread_count(const struct message *m)
{
   const struct eu_thread *t = m->thread;
   unsigned low = t->sim->device->ver >= 12 ? 8 : 9;
   uint32_t field = message_control(m, 0, 2, 0x10000 - (1u << low),
                                    "the barrier's count of threads");

   if (field != (1u << 15 | t->workgroup->thread_count << low)) {
      eu_fault(t, "the barrier's message does not count the %u instances",
               t->workgroup->thread_count);
   }
}

void
gateway_receive(struct message *m)
{
   struct eu_thread *t = m->thread;
   struct sim_workgroup *group = t->workgroup;
   uint32_t id_bits = t->sim->device->ver >= 12 ? 0x7f000000 : 0x8f000000;

   if (sim_field(m->desc, 2, 0) != GATEWAY_BARRIER)
      eu_unmodelled(t, "gateway message %u", sim_field(m->desc, 2, 0));
   if (!group)
      eu_fault(t, "only compute and hull threads have a barrier");
   if (!group->has_barrier)
      eu_fault(t, "the interface descriptor does not enable the barrier");
   if (eu_skips_barriers(t))
      return;
   message_check_lengths(m, 1, 0);
   if (message_control(m, 0, 2, id_bits, "the barrier id") != BARRIER_ID)
      eu_fault(t, "the barrier id is not the one in r0.2");
   if (t->vertices)
      check_thread_count(m);
   if (t->signalled || t->released)
      eu_fault(t, "it signals the barrier again before waiting");

   fences_reach_barrier(t);
   t->signalled = true;
   if (++group->arrivals < group->thread_count)
      return;

   t->sim->stats.barriers++;
   group->arrivals = 0;
   for (unsigned i = 0; i < group->thread_count; i++) {
      struct eu_thread *member = group->threads[i];
      member->signalled = false;
      if (member->status == EU_AT_BARRIER)
         member->status = EU_RUNNING;
      else
         member->released = true;
   }
}

void
thread_spawner_receive(struct message *m)
{
   if (!m->ends_thread || sim_bit(m->desc, 0))
      eu_unmodelled(m->thread, "spawning a thread");
   message_check_lengths(m, 1, 0);

   /* The spawner frees the thread's resources by the ids that r0 gave it. */
   message_control(m, 0, 0, UINT32_MAX, "the copy of r0");
   if (message_control(m, 0, 5, UINT32_MAX, "the copy of r0") !=
       SIM_SCRATCH_BASE)
      eu_fault(m->thread, "the last message is not a copy of r0");
}

static void
start_thread(struct eu_thread *t, const struct sim_dispatch *dispatch,
             const uint32_t group_id[3], unsigned index)
{
   size_t shared_size =
      (size_t)dispatch->cross_thread.registers * GEN_GRF_BYTES;
   size_t own_size = (size_t)dispatch->per_thread.registers * GEN_GRF_BYTES;
   uint32_t channels = bit_mask(dispatch->simd);

   if (index == dispatch->threads - 1 && dispatch->right_mask)
      channels &= dispatch->right_mask;
   eu_thread_start(t, channels, channels, false);

   eu_set_dword(t, 0, 1, group_id[0]);
   eu_set_dword(t, 0, 2, BARRIER_ID);
   eu_set_dword(t, 0, 6, group_id[1]);
   eu_set_dword(t, 0, 7, group_id[2]);

   unsigned grf =
      eu_load_payload(t, 1, dispatch->cross_thread.data, shared_size);
   if (own_size) {
      const uint8_t *blocks = dispatch->per_thread.data;
      eu_load_payload(t, grf, blocks + index * own_size, own_size);
   }
}

void
sim_run_together(struct sim *sim, struct sim_workgroup *group)
{
   unsigned count = group->thread_count;

   shadow_clear(&sim->own.unfenced);
   for (unsigned i = 0; i < count; i++) {
      group->threads[i]->number = i;
      if (i % 2 && sim->options.fused_descriptors)
         eu_fuse(group->threads[i - 1], group->threads[i]);
   }

   for (bool progress = true; progress;) {
      progress = false;
      for (unsigned i = 0; i < count; i++) {
         struct eu_thread *t =
            group->threads[sim->options.reverse_threads ? count - 1 - i : i];
         if (t->status == EU_RUNNING) {
            eu_run(t, TIME_SLICE);
            progress = true;
         }
      }
      if (!progress && sim->options.observer && !group->threads[0]->vertices)
         progress = observe_deadlock(group);
   }

   for (unsigned i = 0; i < count; i++) {
      if (group->threads[i]->status == EU_AT_BARRIER) {
         eu_fault(group->threads[i],
                  "deadlock: only %u of %u threads reach the barrier",
                  group->arrivals, count);
      }
   }
}

static void
reset_shared(const struct sim *sim, const struct sim_tracked *shared)
{
   if (!sim->options.zero_shared) {
      sim_fill_poison(shared->data, shared->poison, shared->size);
   } else if (shared->size) {
      memset(shared->data, 0, shared->size);
      memset(shared->poison, 0, shared->size);
   }
}

static void
run_workgroup(struct sim *sim, struct sim_workgroup *group,
              const struct sim_dispatch *dispatch, const uint32_t id[3])
{
   unsigned count = group->thread_count;

   reset_shared(sim, &group->shared);
   for (unsigned i = 0; i < count; i++)
      start_thread(group->threads[i], dispatch, id, i);
   sim_run_together(sim, group);
}

static void
check_dispatch(struct sim *sim, const struct sim_dispatch *dispatch)
{
   unsigned simd = dispatch->simd;

   sim_require(sim, simd == 8 || simd == 16 || simd == 32,
               "there is no SIMD%u dispatch", simd);
   sim_require(sim,
               dispatch->threads >= 1 &&
                  dispatch->threads <= sim->device->max_workgroup_threads,
               "a workgroup cannot have %u threads", dispatch->threads);
   sim_require(sim, dispatch->shared_bytes <= sim->device->max_shared_bytes,
               "a workgroup cannot have %u bytes of shared memory",
               dispatch->shared_bytes);
   sim_require(sim,
               !dispatch->right_mask || (dispatch->right_mask & bit_mask(simd)),
               "the right mask leaves no channel");
}

static bool
run_nth_workgroup(struct sim *sim, uint64_t n, void *data,
                  UNUSED struct error *error)
{
   const struct sim_dispatch *dispatch = data;
   arena_reset(&sim->run);

   struct sim_workgroup group = {
      .threads = arena_alloc(&sim->run, struct eu_thread *, dispatch->threads),
      .thread_count = dispatch->threads,
      .has_barrier = !dispatch->without_barrier,
      .shared = sim_alloc_tracked(sim, dispatch->shared_bytes),
   };
   for (unsigned i = 0; i < group.thread_count; i++) {
      group.threads[i] =
         eu_thread_alloc(sim, dispatch->kernel, dispatch->scratch_bytes);
      group.threads[i]->workgroup = &group;
      group.threads[i]->bindings = dispatch->bindings;
   }

   uint32_t id[3];
   for (unsigned axis = 0; axis < 3; axis++) {
      id[axis] = dispatch->first_group[axis] + n % dispatch->group_count[axis];
      n /= dispatch->group_count[axis];
   }
   run_workgroup(sim, &group, dispatch, id);
   return true;
}

bool
sim_dispatch(struct sim *sim, const struct sim_dispatch *dispatch,
             struct error *error)
{
   SIM_CATCH(sim, error);
   check_dispatch(sim, dispatch);

   const uint32_t *count = dispatch->group_count;
   uint64_t groups;
   sim_require(
      sim,
      !__builtin_mul_overflow((uint64_t)count[0] * count[1], count[2], &groups),
      "the dispatch has 2^64 workgroups or more");
   return sim_run_parallel(sim, groups, run_nth_workgroup, (void *)dispatch,
                           error);
}
