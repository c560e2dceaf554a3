/* Translates each run of simple arithmetic into one host function.
 *
 * An instruction that computes with poison ends the run early, and is left to
 * the interpreter with all that follows.
 */
#include "intel/sim/eu/native.h"

#include <sys/mman.h>

#define MAX_RUN 1024
#define FIRST_RESULT 8
#define MIN_FLUSHED_ROWS 10

typedef uint32_t host_function(struct eu_thread *t, const uint32_t *active,
                               const struct eu_op *first,
                               const void *constants);

static bool
writes_flags(const struct eu_op *op)
{
   return op->inst.cmod && op->inst.opcode != GEN_OP_SEL;
}

static bool
has_simple_flags(const struct eu_op *op)
{
   const struct gen_inst *inst = &op->inst;

   if (inst->opcode == GEN_OP_SEL && !inst->predicate == !inst->cmod)
      return false;
   if (!inst->predicate && !inst->cmod)
      return true;
   return inst->predicate <= GEN_PRED_NORMAL && op->output.base < EU_FLAGS &&
          16 * (inst->flag % 2) + inst->channel + inst->exec_size <=
             EU_CHANNELS;
}

static bool
can_translate(const struct eu_op *op)
{
   const struct gen_inst *inst = &op->inst;

   if (op->unit == EU_UNIT_SYNC) {
      return !op->illegal && !op->unmodelled && inst->opcode == GEN_OP_SYNC &&
             (inst->function == GEN_SYNC_NOP ||
              inst->function == GEN_SYNC_ALLRD ||
              inst->function == GEN_SYNC_ALLWR);
   }
   return op->operation && has_simple_flags(op) &&
          op->channels == bit_mask(inst->exec_size) &&
          inst->channel % EU_ROW_LANES == 0 && native_can_move(op) &&
          native_can_compute(op);
}

static void
compute_row(struct native_run *run, const struct eu_op *op, unsigned row)
{
   unsigned flushed = 0;

   for (unsigned s = 0; s < op->num_srcs; s++)
      flushed |= native_load_source(run, op, s, row) << s;
   if (op->inst.predicate)
      native_load_predicate(run, op, row);
   native_compute_row(run, op, flushed);
   x86_avx(&run->code, X86_LOAD, FIRST_RESULT + row, 0, x86_ymm(0));
}

/* Nothing is stored until every source has been checked. */
static void
translate_op(struct native_run *run, const struct eu_op *op)
{
   unsigned rows = native_rows(op);
   bool has_poison = rows <= 2 && native_may_copy_poison(run, op);
   bool stores = op->output.shape != EU_SHAPE_NONE;

   x86_set_result(&run->code, op - run->first);
   for (unsigned row = 0; row < rows; row++) {
      if (!has_poison) {
         compute_row(run, op, row);
         continue;
      }
      if (op->inst.predicate)
         native_load_predicate(run, op, row);
      native_load_with_poison(run, op, row, FIRST_RESULT + row,
                              FIRST_RESULT + 2 + row);
   }

   for (unsigned row = 0; row < rows; row++) {
      if (stores) {
         native_store(run, op, row, FIRST_RESULT + row,
                      has_poison ? FIRST_RESULT + 2 + row : 0);
      }
      if (writes_flags(op)) {
         x86_avx(&run->code, X86_LOAD, 0, 0, x86_ymm(FIRST_RESULT + row));
         native_test_row(&run->code, op);
         native_store_flags(run, op, row);
      }
   }
   if (stores)
      native_note_result(run, op, has_poison);
}

/* The rows of the execution mask that a run uses. */
static unsigned
masked_rows(const struct eu_op *first)
{
   unsigned rows = 0;

   for (const struct eu_op *op = first; op < first + first->run_length; op++) {
      if (op->unit == EU_UNIT_ALU && !op->inst.no_mask)
         rows |= bit_mask(native_rows(op)) << op->inst.channel / EU_ROW_LANES;
   }
   return rows;
}

/* It takes time to switch the mode, and `pln` keeps a denormal on its way. */
static bool
should_host_flush(const struct eu_op *first)
{
   unsigned rows = 0;

   for (const struct eu_op *op = first; op < first + first->run_length; op++) {
      if (op->operation == EU_PLANE)
         return false;
      rows += op->operation >= EU_FIRST_FLOAT_OPERATION ? native_rows(op) : 0;
   }
   return rows >= MIN_FLUSHED_ROWS;
}

static void
translate_run(struct native_run *run, struct eu_op *first)
{
   run->first = first;
   memset(run->facts, 0, sizeof(run->facts));
   first->run_offset = run->code.size;

   run->host_flushes = should_host_flush(first);
   run->exit = run->host_flushes ? 0 : run->plain_exit;
   if (run->host_flushes)
      x86_set_float_mode(&run->code, native_constant(NATIVE_FLUSHING_MODE));
   foreach_bit(row, masked_rows(first)) {
      unsigned mask = NATIVE_FIRST_MASK + row;
      native_spread_bits(&run->code, mask, x86_at(X86_RSI, row));
      x86_avx(&run->code, X86_EQUAL, mask, mask,
              native_constant(NATIVE_LANE_BITS));
   }
   for (unsigned i = 0; i < first->run_length; i++) {
      if (first[i].unit == EU_UNIT_ALU)
         translate_op(run, &first[i]);
   }
   x86_set_result(&run->code, first->run_length);
   if (run->host_flushes)
      x86_set_float_mode(&run->code, native_constant(NATIVE_USUAL_MODE));
   x86_return(&run->code);
}

static size_t
translate_all(struct sim_kernel *kernel, uint8_t *bytes, size_t capacity)
{
   struct native_run run = {.code = {bytes, 0, capacity}};

   x86_set_float_mode(&run.code, native_constant(NATIVE_USUAL_MODE));
   run.plain_exit = run.code.size;
   x86_return(&run.code);
   for (uint32_t i = 0; i < kernel->count; i++) {
      if (kernel->ops[i].run_length)
         translate_run(&run, &kernel->ops[i]);
   }
   return run.code.size;
}

/* Channels are parked at a branch's targets, and just after a loop. */
static void
mark_joins(struct sim_kernel *kernel)
{
   for (uint32_t i = 0; i < kernel->count; i++) {
      const struct eu_op *op = &kernel->ops[i];
      const uint32_t targets[] = {op->jip, op->uip, op->uip + 1};
      for (unsigned j = 0; op->unit == EU_UNIT_FLOW && j < 3; j++) {
         if (targets[j] < kernel->count)
            kernel->ops[targets[j]].is_join = true;
      }
   }
}

static bool
find_runs(struct sim_kernel *kernel)
{
   struct eu_op *first = NULL;
   bool found = false;

   mark_joins(kernel);
   for (struct eu_op *op = kernel->ops; op < kernel->ops + kernel->count;
        op++) {
      if (!can_translate(op)) {
         first = NULL;
         continue;
      }
      if (!first || op->is_join || first->run_length == MAX_RUN)
         first = op;
      first->run_length++;
      found = true;
   }
   return found;
}

void
eu_translate_runs(struct sim_kernel *kernel)
{
   if (!eu_host_has_avx2() || !find_runs(kernel))
      return;

   size_t size = translate_all(kernel, NULL, 0);
   void *code = mmap(NULL, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
   if (code == MAP_FAILED)
      return;

   translate_all(kernel, code, size);
   if (size > INT32_MAX || mprotect(code, size, PROT_READ | PROT_EXEC)) {
      munmap(code, size);
      return;
   }
   kernel->runs = code;
   kernel->runs_size = size;
}

void
eu_free_runs(struct sim_kernel *kernel)
{
   if (kernel->runs)
      munmap(kernel->runs, kernel->runs_size);
}

/* Translated code has no type for the sanitizer to check. */
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
uint32_t
eu_run_native(struct eu_thread *t, const struct eu_op *first)
{
#define ROW(x)                                                                 \
   {                                                                           \
      x, x, x, x, x, x, x, x                                                   \
   }
   static const _Alignas(GEN_GRF_BYTES)
      uint32_t constants[NATIVE_CONSTANT_COUNT][EU_ROW_LANES] = {
         [NATIVE_ONE_BIT] = ROW(1),
         [NATIVE_2] = ROW(2),
         [NATIVE_16] = ROW(16),
         [NATIVE_24] = ROW(24),
         [NATIVE_28] = ROW(28),
         [NATIVE_31] = ROW(31),
         [NATIVE_LOW_WORD] = ROW(0xffff),
         [NATIVE_POISON] = ROW(SIM_POISON),
         [NATIVE_ALL_BITS] = ROW(0xffffffff),
         [NATIVE_SIGN] = ROW(0x80000000),
         [NATIVE_MAGNITUDE] = ROW(0x7fffffff),
         [NATIVE_EXPONENT] = ROW(0x7f800000),
         [NATIVE_QUIET] = ROW(0x00400000),
         [NATIVE_NAN] = ROW(0x7fc00000),
         [NATIVE_FLOAT_ONE] = ROW(0x3f800000),
         [NATIVE_FLOAT_2_16] = ROW(0x47800000),
         [NATIVE_FLOAT_2_31] = ROW(0x4f000000),
         [NATIVE_USUAL_MODE] = {0x1f80},
         [NATIVE_FLUSHING_MODE] = {0x1fc0},
         [NATIVE_LANE_BITS] = {1, 2, 4, 8, 16, 32, 64, 128},
         [NATIVE_FIRST_LANES] = {~0u},
         {~0u, ~0u},
         {~0u, ~0u, ~0u, ~0u},
         ROW(~0u),
      };
#undef ROW

   host_function *function =
      (host_function *)(t->kernel->runs + first->run_offset);
   return function(t, &t->active, first, constants);
}
