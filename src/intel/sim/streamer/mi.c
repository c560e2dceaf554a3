/* The memory-interface commands: jumps, moves between memory and registers,
 * the predicate and semaphores.
 */
#include <time.h>

#include "intel/sim/streamer/streamer_private.h"

/* A batch that jumps more often is endless. */
#define MAX_JUMPS (1u << 22)

#define POLL_NANOSECONDS 100000

static void
do_nothing(UNUSED struct streamer *s, UNUSED const uint32_t *dw,
           UNUSED unsigned length)
{
}

/* There are two levels, so a jump from the second only chains. */
static void
batch_start(struct streamer *s, const uint32_t *dw, UNUSED unsigned length)
{
   struct gen_batch_start p = gen_unpack_batch_start(s->ver, dw);

   if (!p.per_process)
      streamer_fault(s, "a user's batch cannot be in the global address space");
   if (p.predicated && !(streamer_register(s, REG_BATCH_PREDICATE) & 1))
      return;
   if (++s->jumps == MAX_JUMPS) {
      streamer_raise(s, ERROR_LIMIT,
                     "endless batch: still running after %u jumps", MAX_JUMPS);
   }
   streamer_memory(s, p.address, 4, "the target");

   if (p.second_level && !s->in_second_level) {
      s->caller = s->position;
      s->in_second_level = true;
   }
   s->position = (struct batch_position){p.address, p.address};
}

static void
batch_end(struct streamer *s, UNUSED const uint32_t *dw, UNUSED unsigned length)
{
   if (s->in_second_level)
      s->position = s->caller;
   s->ended = !s->in_second_level;
   s->in_second_level = false;
}

static void
store_data(struct streamer *s, const uint32_t *dw, unsigned length)
{
   struct gen_store_data p = gen_unpack_store_data(s->ver, dw);
   unsigned step = p.qword ? 2 : 1, first = GEN_STORE_DATA_DWORDS - 1;

   const struct sim_bell *bell = &s->sim->options.bell;
   if (bell->ring && p.address / 8 == SIM_BELL_ADDRESS / 8) {
      bell->ring(bell->data, s->sim, dw[first]);
      return;
   }
   if ((length - first) % step)
      streamer_fault(s, "its data is not a whole number of qwords");
   for (unsigned i = first; i < length; i += step) {
      uint64_t high = p.qword ? dw[i + 1] : 0;
      streamer_store(s, p.address + 4 * (i - first), high << 32 | dw[i],
                     4 * step);
   }
}

static uint32_t
absolute(uint32_t offset, bool relative)
{
   return relative ? REG_ENGINE_BASE + offset : offset;
}

static void
load_register(struct streamer *s, const uint32_t *dw, unsigned length)
{
   if (length % 2 == 0)
      streamer_fault(s, "its last register has no value");

   for (unsigned i = 1; i < length; i += 2) {
      const uint32_t single[] = {dw[0], dw[i], dw[i + 1]};
      struct gen_load_register p = gen_unpack_load_register(s->ver, single);
      streamer_set_register(s, absolute(p.offset, p.relative), p.value);
   }
}

static void
fetch_register(struct streamer *s, const uint32_t *dw, UNUSED unsigned length)
{
   struct gen_fetch_register p = gen_unpack_fetch_register(s->ver, dw);
   streamer_set_register(s, absolute(p.offset, p.relative),
                         streamer_load(s, p.address));
}

static void
store_register(struct streamer *s, const uint32_t *dw, UNUSED unsigned length)
{
   struct gen_store_register p = gen_unpack_store_register(s->ver, dw);
   uint32_t value = streamer_register(s, absolute(p.offset, p.relative));

   if (!p.predicated || streamer_predicate(s))
      streamer_store(s, p.address, value, 4);
}

static void
copy_register(struct streamer *s, const uint32_t *dw, UNUSED unsigned length)
{
   struct gen_copy_register p = gen_unpack_copy_register(s->ver, dw);
   uint32_t value = streamer_register(s, absolute(p.from, p.from_relative));
   streamer_set_register(s, absolute(p.to, p.to_relative), value);
}

static void
copy_memory(struct streamer *s, const uint32_t *dw, UNUSED unsigned length)
{
   struct gen_copy_memory p = gen_unpack_copy_memory(s->ver, dw);
   streamer_store(s, p.to, streamer_load(s, p.from), 4);
}

/* A comparison is combined with the old predicate, and then may be inverted. */
static void
predicate(struct streamer *s, const uint32_t *dw, UNUSED unsigned length)
{
   enum {
      KEEP,
      RESERVED,
      LOAD,
      LOAD_INVERSE
   };
   struct gen_set_predicate p = gen_unpack_set_predicate(s->ver, dw);
   const bool comparisons[] = {
      true,
      false,
      streamer_register_64(s, REG_PREDICATE_SOURCE_0) ==
         streamer_register_64(s, REG_PREDICATE_SOURCE_1),
   };

   if (p.compare >= ARRAY_SIZE(comparisons))
      streamer_unmodelled(s, "comparing differences");
   if (p.load == RESERVED)
      streamer_fault(s, "its load operation is reserved");
   if (p.load == KEEP)
      return;

   bool before = streamer_predicate(s), now = comparisons[p.compare];
   const bool combined[] = {now, before && now, before || now, before != now};
   streamer_set_register(s, REG_PREDICATE,
                         combined[p.combine] != (p.load == LOAD_INVERSE));
}

static bool
is_signalled(struct streamer *s, const struct gen_semaphore_wait *p)
{
   uint32_t seen = p->in_register ? streamer_register(s, p->address)
                                  : streamer_load(s, p->address);
   uint32_t value = p->value;
   const bool results[] = {(seen > value),  (seen >= value), (seen < value),
                           (seen <= value), (seen == value), (seen != value)};

   if (p->compare >= ARRAY_SIZE(results))
      streamer_fault(s, "there is no comparison %u", p->compare);
   return results[p->compare];
}

/* The host may take any time to write the memory, so there is no limit. */
static void
semaphore_wait(struct streamer *s, const uint32_t *dw, unsigned length)
{
   struct gen_semaphore_wait p = gen_unpack_semaphore_wait(s->ver, dw);

   if (length > GEN_SEMAPHORE_WAIT_DWORDS + (s->ver >= 12))
      streamer_fault(s, "it cannot have %u dwords", length);
   if (!p.polls)
      streamer_unmodelled(s, "waiting for a signal from another engine");

   while (!is_signalled(s, &p)) {
      streamer_check_cancelled(s);
      if (p.in_register)
         streamer_fault(s, "it waits for a register that nothing will change");
      nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
   }
}

static const struct packet_handler handlers[] = {
   {GEN_CMD_NOOP, do_nothing},
   {GEN_CMD_ARB_CHECK, do_nothing},
   {GEN_CMD_SYSTEM_ROUTINE, do_nothing},
   {GEN_CMD_BATCH_START, batch_start},
   {GEN_CMD_BATCH_END, batch_end},
   {GEN_CMD_STORE_DATA, store_data},
   {GEN_CMD_LOAD_REGISTER, load_register},
   {GEN_CMD_FETCH_REGISTER, fetch_register},
   {GEN_CMD_STORE_REGISTER, store_register},
   {GEN_CMD_COPY_REGISTER, copy_register},
   {GEN_CMD_COPY_MEMORY, copy_memory},
   {GEN_CMD_MATH_PROGRAM, streamer_math},
   {GEN_CMD_SET_PREDICATE, predicate},
   {GEN_CMD_SEMAPHORE_WAIT, semaphore_wait},
};

const struct streamer_client mi_client = STREAMER_CLIENT(handlers);
