/* A thread's life: its first state, the loop that issues its instructions, and
 * its faults.
 */
#include <inttypes.h>
#include <stdarg.h>
#include <time.h>

#include "intel/sim/check/observe.h"
#include "intel/sim/eu/native.h"
#include "intel/sim/eu/scoreboard.h"

#define MIN_SCRATCH_BYTES 1024u
#define MAX_SCRATCH_BYTES (2u << 20)

void
eu_raise(const struct eu_thread *t, enum error_kind kind, const char *format,
         ...)
{
   char cause[160], text[GEN_INST_TEXT_SIZE];
   va_list arguments;

   va_start(arguments, format);
   vsnprintf(cause, sizeof(cause), format, arguments);
   va_end(arguments);

   /* The columns of a listing would crowd the instruction out of a message. */
   gen_format_inst(t->sim->device, &t->op->inst, t->op->offset, text);
   size_t length = 0;
   for (const char *c = text; *c; c++) {
      if (*c != ' ' || (length && c[1] != ' ' && c[1]))
         text[length++] = *c;
   }
   text[length] = '\0';

   error_raise(&t->sim->exit, kind, t->op->offset, "%s, at offset %u: %s",
               cause, t->op->offset, text);
}

bool
eu_host_has_avx2(void)
{
#ifdef __x86_64__
   return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
   return false;
#endif
}

static eu_routine *const *
choose_routines(enum sim_interpreter interpreter)
{
#ifdef __x86_64__
   if (interpreter == SIM_FASTEST && eu_host_has_avx2())
      return eu_avx2_routines;
#endif
   return interpreter == SIM_REFERENCE ? NULL : eu_portable_routines;
}

struct eu_thread *
eu_thread_alloc(struct sim *sim, const struct sim_kernel *kernel,
                uint32_t scratch_bytes)
{
   sim_require(sim, kernel && kernel->device == sim->device,
               "there is no kernel for this device");
   sim_require(sim,
               !scratch_bytes || (is_power_of_two(scratch_bytes) &&
                                  scratch_bytes >= MIN_SCRATCH_BYTES &&
                                  scratch_bytes <= MAX_SCRATCH_BYTES),
               "%u bytes of scratch space is not a power of two from 1 KiB to "
               "2 MiB",
               scratch_bytes);

   size_t alignment = _Alignof(struct eu_thread);
   char *bytes = arena_bytes(&sim->run, sizeof(struct eu_thread) + alignment);
   struct eu_thread *t = (void *)(bytes + -(uintptr_t)bytes % alignment);
   t->routines = choose_routines(sim->options.interpreter);
   t->interlocked =
      !sim->device->has_software_scoreboard ||
      (kernel->is_proven && !sim->options.cautious &&
       !sim->options.fused_loops && sim->options.interpreter == SIM_FASTEST);
   t->runs_natively = kernel->runs && t->interlocked &&
                      !sim->options.perturb_math &&
                      sim->options.interpreter == SIM_FASTEST;
   t->unmatched = NULL;
   t->sim = sim;
   t->kernel = kernel;
   t->workgroup = NULL;
   t->vertices = NULL;
   t->fragments = NULL;
   t->bindings = (struct sim_bindings){0};
   t->scratch = sim_alloc_tracked(sim, scratch_bytes);
   return t;
}

void
eu_set_dword(struct eu_thread *t, unsigned grf, unsigned dword, uint32_t value)
{
   t->regs[grf * EU_GRF_DWORDS + dword] = value;
   t->poison[grf * EU_GRF_DWORDS + dword] = 0;
}

unsigned
eu_load_payload(struct eu_thread *t, unsigned grf, const void *data,
                size_t size)
{
   size_t end = grf + DIV_ROUND_UP(size, GEN_GRF_BYTES);
   sim_require(t->sim, end <= GEN_GRF_COUNT,
               "the thread payload needs %zu registers", end);

   if (size) {
      size_t first = (size_t)grf * EU_GRF_DWORDS;
      memcpy(t->regs + first, data, size);
      memset(t->poison + first, 0, size);
   }
   return end;
}

static inline void
poison_register(struct eu_thread *t, size_t index)
{
   for (unsigned i = 0; i < EU_GRF_DWORDS; i++) {
      t->regs[index * EU_GRF_DWORDS + i] = SIM_POISON;
      t->poison[index * EU_GRF_DWORDS + i] = UINT32_MAX;
   }
}

/* Most kernels are short, and what they cannot read may hold anything. */
static void
poison_registers(struct eu_thread *t)
{
   for (unsigned word = 0; word < ARRAY_SIZE(t->kernel->read); word++) {
      foreach_bit(bit, t->kernel->read[word])
         poison_register(t, 64 * word + bit);
   }
   poison_register(t, EU_ADDRESS / GEN_GRF_BYTES);
   poison_register(t, EU_FLAGS / GEN_GRF_BYTES);
   sim_fill_poison(t->acc, t->acc_poison, sizeof(t->acc));
}

void
eu_thread_start(struct eu_thread *t, uint32_t dispatch_mask,
                uint32_t vector_mask, bool use_vector_mask)
{
   t->sim->stats.threads++;
   t->op = t->kernel->ops;
   t->next = 0;
   t->status = EU_RUNNING;
   t->instructions = 0;
   t->dispatched = t->active = use_vector_mask ? vector_mask : dispatch_mask;
   t->halted = t->park_count = 0;
   t->first_park = t->empty_loop = EU_NOWHERE;
   t->signalled = t->released = false;
   memset(t->unfenced, 0, sizeof(t->unfenced));
   if (!t->interlocked)
      eu_scoreboard_start(t);

   poison_registers(t);
   if (t->scratch.size)
      sim_fill_poison(t->scratch.data, t->scratch.poison, t->scratch.size);

   for (unsigned i = 0; i < EU_GRF_DWORDS; i++) {
      eu_set_dword(t, 0, i, 0);
      for (unsigned r = EU_CHANNEL_ENABLE; r < EU_REGISTER_BYTES;
           r += GEN_GRF_BYTES)
         eu_set_dword(t, r / GEN_GRF_BYTES, i, 0);
   }
   t->regs[EU_STATE / 4 + 2] = dispatch_mask;
   t->regs[EU_STATE / 4 + 3] = vector_mask;

   unsigned scratch_log = last_bit(t->scratch.size / MIN_SCRATCH_BYTES / 2);
   uint32_t samplers =
      t->sim->state_in_memory ? t->bindings.samplers : SIM_SAMPLER_TABLE;
   t->regs[3] = samplers | scratch_log;
   t->regs[4] = t->bindings.binding_table;
   t->regs[5] = SIM_SCRATCH_BASE;

   /* Without packets, nothing says that two threads are of one draw. */
   if (t->sim->options.fused_descriptors && t->sim->state_in_memory &&
       !t->workgroup)
      eu_fuse_with_previous(t);
}

/* A known one decides "any", whatever the other bits are. */
static struct eu_mask
any_in_groups(struct eu_mask flags, unsigned size)
{
   struct eu_mask result = {0};
   for (unsigned first = 0; first < EU_CHANNELS; first += size) {
      uint32_t group = bit_mask(size) << first;
      if (flags.bits & ~flags.poison & group)
         result.bits |= group;
      else if (flags.poison & group)
         result.poison |= group;
   }
   return result;
}

static struct eu_mask
either(struct eu_mask a, struct eu_mask b)
{
   uint32_t ones = (a.bits & ~a.poison) | (b.bits & ~b.poison);
   return (struct eu_mask){ones, (a.poison | b.poison) & ~ones};
}

static struct eu_mask
inverse(struct eu_mask mask)
{
   return (struct eu_mask){~mask.bits, mask.poison};
}

struct eu_mask
eu_combine_flags(const struct eu_thread *t)
{
   const struct gen_inst *inst = &t->op->inst;
   struct eu_mask flags = eu_read_flags(t, inst->flag);

   if (inst->predicate == GEN_PRED_ANYV)
      return either(flags, eu_read_flags(t, inst->flag ^ 2));
   if (inst->predicate == GEN_PRED_ALLV) {
      struct eu_mask other = eu_read_flags(t, inst->flag ^ 2);
      return inverse(either(inverse(flags), inverse(other)));
   }

   unsigned step = inst->predicate - GEN_PRED_ANY2H, size = 2 << step / 2;
   return step % 2 ? inverse(any_in_groups(inverse(flags), size))
                   : any_in_groups(flags, size);
}

static void
wait_for_barrier(struct eu_thread *t)
{
   if (eu_skips_barriers(t))
      return;

   if (t->released)
      t->released = false;
   else if (t->signalled)
      t->status = EU_AT_BARRIER;
   else
      eu_fault(t, "it waits at a barrier that it has not signalled");
}

static void
synchronise(struct eu_thread *t)
{
   const struct gen_inst *inst = &t->op->inst;

   if (inst->opcode == GEN_OP_NOP)
      return;

   switch (inst->opcode == GEN_OP_WAIT ? GEN_SYNC_BAR : inst->function) {
   case GEN_SYNC_NOP: break;
   case GEN_SYNC_ALLRD:
   case GEN_SYNC_ALLWR: eu_scoreboard_sync(t); break;
   case GEN_SYNC_BAR: wait_for_barrier(t); break;
   default: eu_unmodelled(t, "this kind of sync");
   }
}

/* Programs compare readings across threads and dispatches, so all follow the
 * host's nanoseconds. A thread never sees the same one twice.
 */
static void
advance_clock(struct eu_thread *t)
{
   uint32_t *words = &t->regs[EU_TIMESTAMP / 4];
   uint64_t last = words[0] | (uint64_t)words[1] << 32;
   struct timespec now;

   clock_gettime(CLOCK_MONOTONIC_RAW, &now);
   uint64_t ticks = MAX2(now.tv_sec * 1000000000ull + now.tv_nsec, last + 1);
   words[0] = (uint32_t)ticks;
   words[1] = ticks >> 32;
}

static void
execute(struct eu_thread *t)
{
   const struct eu_op *op = t->op;
   const struct gen_inst *inst = &op->inst;

   if (op->unit == EU_UNIT_FLOW || op->unit == EU_UNIT_SYNC) {
      eu_scoreboard_wait(t, true);
      eu_scoreboard_issue(t);
      if (op->unit == EU_UNIT_FLOW)
         eu_branch(t);
      else
         synchronise(t);
      return;
   }

   uint32_t enable = op->channels;
   if (!inst->no_mask)
      enable &= t->active >> inst->channel;

   struct eu_mask predicate = eu_predicate(t);
   bool has_channels = inst->opcode == GEN_OP_SEL
                          ? enable
                          : enable & (predicate.bits | predicate.poison);
   has_channels |= op->unit == EU_UNIT_SEND && inst->send.eot;

   /* ce0 ignores dispatch, so a kernel that forgets sr0 sees extra channels. */
   if (unlikely(op->touches_control)) {
      t->regs[EU_CHANNEL_ENABLE / 4] =
         (t->active | ~t->dispatched) >> inst->channel;
   }
   if (unlikely(op->touches_clock))
      advance_clock(t);

   eu_scoreboard_wait(t, has_channels);
   if (has_channels && op->unit == EU_UNIT_ALU)
      eu_compute(t, enable, predicate);
   else if (has_channels)
      eu_send(t, enable, predicate);
   eu_scoreboard_issue(t);
}

/* The short way through execute(), for an instruction that has a routine. */
static inline bool
execute_planned(struct eu_thread *t)
{
   const struct eu_op *op = t->op;
   const struct gen_inst *inst = &op->inst;
   uint32_t rare_modes = 1u << CR0_ALTERNATE_FLOATS | 3u << CR0_ROUNDING;
   uint32_t enable = op->channels, chosen = UINT32_MAX;

   if (unlikely(t->poison[EU_CONTROL / 4] |
                (t->regs[EU_CONTROL / 4] & rare_modes)))
      return false;
   if (!inst->no_mask)
      enable &= t->active >> inst->channel;
   if (inst->predicate) {
      struct eu_mask predicate = eu_predicate(t);
      if (predicate.poison & enable)
         return false;
      chosen = predicate.bits;
      if (inst->opcode != GEN_OP_SEL)
         enable &= chosen;
   }

   /* If the routine declines, waiting a second time changes nothing. */
   eu_scoreboard_wait(t, enable);
   if (enable && !t->routines[op->operation](t, enable, chosen))
      return false;
   eu_scoreboard_issue(t);
   return true;
}

static bool
has_default_floats(const struct eu_thread *t)
{
   uint32_t modes = 1u << CR0_ALTERNATE_FLOATS | 3u << CR0_ROUNDING |
                    1u << CR0_FLOAT_DENORMALS;
   return !(t->poison[EU_CONTROL / 4] | (t->regs[EU_CONTROL / 4] & modes));
}

/* Returns how many instructions it ran, from 1 to `most`. */
static uint32_t
step(struct eu_thread *t, uint64_t most)
{
   if (unlikely(t->next >= t->kernel->count))
      eu_fault(t, "the thread runs past the end of the kernel");
   if (unlikely(t->next >= t->first_park))
      eu_wake_channels(t, t->next);

   const struct eu_op *op = t->op = &t->kernel->ops[t->next];
   uint32_t ran = 0;
   if (op->run_length && op->run_length <= most && t->runs_natively &&
       has_default_floats(t))
      ran = eu_run_native(t, op);
   t->next += MAX2(ran, 1);
   if (ran) {
      t->op += ran - 1;
      return ran;
   }

   if (likely(op->operation && t->routines) && execute_planned(t))
      return 1;
   if (unlikely(op->illegal))
      eu_fault(t, "illegal instruction: %s", op->illegal);
   if (unlikely(op->unmodelled))
      eu_unmodelled(t, "%s", op->unmodelled);
   execute(t);
   return 1;
}

void
eu_run(struct eu_thread *t, uint64_t slice)
{
   uint64_t limit = t->sim->options.instruction_limit;
   uint64_t budget = MIN2(slice, limit - t->instructions), done = 0;

   while (done < budget && t->status == EU_RUNNING)
      done += step(t, budget - done);

   t->instructions += done;
   t->sim->stats.instructions += done;
   if (t->status != EU_ENDED && t->instructions == limit) {
      if (t->sim->options.observer)
         observe_endless_thread(t);
      eu_raise(t, ERROR_LIMIT,
               "endless thread: still running after %" PRIu64 " instructions",
               limit);
   }
}
