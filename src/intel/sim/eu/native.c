/* Translates each run of simple arithmetic into one host function.
 *
 * Nothing jumps into a run or changes the execution mask within it. So once a
 * register has been seen or made free of poison, it need not be checked again.
 * An instruction that does read poison ends the run early, and is left to the
 * interpreter with all that follows.
 */
#include "intel/sim/eu/native.h"

#include <sys/mman.h>

#define MAX_RUN 1024
#define MAX_ROWS (EU_CHANNELS / EU_ROW_LANES)
#define FIRST_RESULT 8
#define FIRST_MASK 12

/* Which channels: those of one row of the execution mask, or all. */
enum {
   NO_LANES,
   ALL_LANES = 1 + MAX_ROWS,
};

struct register_facts {
   uint8_t defined_dwords;
   uint8_t defined_lanes, flushed_lanes;
};

struct translator {
   struct x86_code code; /* It starts with the exit that all runs share. */
   const struct eu_op *first;
   struct register_facts facts[EU_REGISTER_COUNT];
};

typedef uint32_t native_run(struct eu_thread *t, const void *masks,
                            const struct eu_op *first, const void *constants);

static bool
is_scalar(const struct eu_op *op)
{
   return op->inst.exec_size == 1;
}

/* Flags as operands would escape what is noted about registers. */
static bool
is_simple(const struct eu_op *op, const struct eu_access *access)
{
   if (access->shape == EU_SHAPE_CONSTANT)
      return true;
   if (access->unused_bits || access->base >= EU_FLAGS)
      return false;
   if (access->shape == EU_SHAPE_NONE || access->shape == EU_SHAPE_SCALAR ||
       is_scalar(op))
      return access->base % 4 == 0;
   return access->shape == EU_SHAPE_DWORDS &&
          access->row_bytes == GEN_GRF_BYTES &&
          access->base % GEN_GRF_BYTES == 0;
}

static bool
has_simple_operands(const struct eu_op *op)
{
   if (op->inst.channel % EU_ROW_LANES ||
       (is_scalar(op) ? !op->inst.no_mask : op->inst.exec_size < EU_ROW_LANES))
      return false;

   for (unsigned s = 0; s < op->num_srcs; s++) {
      if (!is_simple(op, &op->inputs[s]))
         return false;
   }
   return is_simple(op, &op->output);
}

static bool
writes_flags(const struct eu_op *op)
{
   return op->inst.cmod && op->inst.opcode != GEN_OP_SEL;
}

/* Of the flag bits for one row. */
static unsigned
flag_offset(const struct eu_op *op, unsigned row)
{
   return EU_FLAGS + 2 * op->inst.flag + op->inst.channel / EU_ROW_LANES + row;
}

static bool
has_simple_flags(const struct eu_op *op)
{
   const struct gen_inst *inst = &op->inst;
   bool selects = op->operation == EU_SELECT;

   if (inst->predicate != (selects ? GEN_PRED_NORMAL : GEN_PRED_NONE))
      return false;
   return (!selects && !writes_flags(op)) ||
          16 * (inst->flag % 2) + inst->channel + inst->exec_size <=
             EU_CHANNELS;
}

static bool
can_translate(const struct eu_op *op)
{
   const struct gen_inst *inst = &op->inst;

   if (op->unit == EU_UNIT_SYNC)
      return !op->illegal && !op->unmodelled && inst->opcode == GEN_OP_SYNC &&
             inst->function == GEN_SYNC_NOP;
   return op->operation && has_simple_flags(op) &&
          op->channels == bit_mask(inst->exec_size) &&
          has_simple_operands(op) && native_can_compute(op);
}

static struct x86_operand
data_at(unsigned offset)
{
   return x86_at(X86_RDI, offsetof(struct eu_thread, regs) + offset);
}

static struct x86_operand
poison_at(unsigned offset)
{
   return x86_at(X86_RDI, offsetof(struct eu_thread, poison) + offset);
}

static unsigned
lanes_of(const struct eu_op *op, unsigned row)
{
   return op->inst.no_mask ? ALL_LANES
                           : 1 + op->inst.channel / EU_ROW_LANES + row;
}

static unsigned
mask_register(unsigned lanes)
{
   return FIRST_MASK + lanes - 1;
}

static bool
is_defined(const struct register_facts *facts, unsigned lanes)
{
   return facts->defined_dwords == UINT8_MAX || facts->defined_lanes == lanes;
}

static void
note_defined(struct register_facts *facts, unsigned lanes)
{
   if (lanes == ALL_LANES)
      facts->defined_dwords = UINT8_MAX;
   else
      facts->defined_lanes = lanes;
}

static uint8_t
dword_bit(unsigned offset)
{
   return 1u << offset % GEN_GRF_BYTES / 4;
}

static void
load_scalar(struct translator *t, unsigned to, unsigned offset)
{
   struct register_facts *facts = &t->facts[offset / GEN_GRF_BYTES];

   if (!(facts->defined_dwords & dword_bit(offset))) {
      x86_compare_with_zero(&t->code, poison_at(offset));
      x86_jump_if_not_zero(&t->code, 0);
      facts->defined_dwords |= dword_bit(offset);
   }
   x86_avx(&t->code, X86_BROADCAST, to, 0, data_at(offset));
}

/* Returns whether it is known to hold no denormal. */
static bool
load_row(struct translator *t, unsigned to, unsigned offset, unsigned lanes)
{
   struct register_facts *facts = &t->facts[offset / GEN_GRF_BYTES];

   if (!is_defined(facts, lanes)) {
      x86_avx(&t->code, X86_LOAD, to, 0, poison_at(offset));
      x86_avx(&t->code, X86_TEST, to, 0,
              x86_ymm(lanes == ALL_LANES ? to : mask_register(lanes)));
      x86_jump_if_not_zero(&t->code, 0);
      note_defined(facts, lanes);
   }
   x86_avx(&t->code, X86_LOAD, to, 0, data_at(offset));
   return facts->flushed_lanes == lanes;
}

/* The lanes of a row that the instruction runs. */
static struct x86_operand
enabled_lanes(const struct eu_op *op, unsigned row)
{
   if (op->inst.no_mask)
      return native_constant(is_scalar(op) ? NATIVE_FIRST_LANE
                                           : NATIVE_ALL_BITS);
   return x86_ymm(mask_register(lanes_of(op, row)));
}

static void
spread_bits(struct translator *t, struct x86_operand byte)
{
   x86_avx(&t->code, X86_BROADCAST_BYTE, NATIVE_PREDICATE, 0, byte);
   x86_avx(&t->code, X86_AND, NATIVE_PREDICATE, NATIVE_PREDICATE,
           native_constant(NATIVE_LANE_BITS));
}

static void
load_predicate(struct translator *t, const struct eu_op *op, unsigned row)
{
   spread_bits(t, poison_at(flag_offset(op, row)));
   x86_avx(&t->code, X86_TEST, NATIVE_PREDICATE, 0, enabled_lanes(op, row));
   x86_jump_if_not_zero(&t->code, 0);

   spread_bits(t, data_at(flag_offset(op, row)));
   x86_avx(&t->code, X86_EQUAL, NATIVE_PREDICATE, NATIVE_PREDICATE,
           native_constant(op->inst.predicate_inverse ? NATIVE_ZERO
                                                      : NATIVE_LANE_BITS));
}

static void
store_flags(struct translator *t, const struct eu_op *op, unsigned row)
{
   const unsigned set = 8, kept = 9, offset = flag_offset(op, row);

   x86_avx(&t->code, X86_LOAD, 0, 0, x86_ymm(FIRST_RESULT + row));
   native_test_row(&t->code, op);
   x86_avx(&t->code, X86_LOAD, 1, 0, enabled_lanes(op, row));
   x86_avx(&t->code, X86_AND, 0, 0, x86_ymm(1));
   x86_avx(&t->code, X86_XOR, 1, 1, native_constant(NATIVE_ALL_BITS));
   x86_avx(&t->code, X86_SIGNS, set, 0, x86_ymm(0));
   x86_avx(&t->code, X86_SIGNS, kept, 0, x86_ymm(1));
   x86_update_byte(&t->code, X86_AND_BYTE, data_at(offset), kept);
   x86_update_byte(&t->code, X86_OR_BYTE, data_at(offset), set);
   x86_update_byte(&t->code, X86_AND_BYTE, poison_at(offset), kept);
}

static void
compute_row(struct translator *t, const struct eu_op *op, unsigned row)
{
   unsigned flushed = 0;

   for (unsigned s = 0; s < op->num_srcs; s++) {
      const struct eu_access *input = &op->inputs[s];
      if (input->shape == EU_SHAPE_CONSTANT) {
         size_t offset = (const char *)input->constant - (const char *)t->first;
         x86_avx(&t->code, X86_LOAD, s, 0, x86_at(X86_RDX, offset));
      } else if (input->shape == EU_SHAPE_SCALAR || is_scalar(op)) {
         load_scalar(t, s, input->base);
      } else {
         flushed |=
            load_row(t, s, input->base + row * GEN_GRF_BYTES, lanes_of(op, row))
            << s;
      }
   }
   if (op->inst.predicate)
      load_predicate(t, op, row);
   native_compute_row(&t->code, op, flushed);
   x86_avx(&t->code, X86_LOAD, FIRST_RESULT + row, 0, x86_ymm(0));
}

static void
store_scalar(struct translator *t, unsigned offset)
{
   struct register_facts *facts = &t->facts[offset / GEN_GRF_BYTES];

   x86_avx(&t->code, X86_STORE_DWORD, FIRST_RESULT, 0, data_at(offset));
   x86_store_zero(&t->code, poison_at(offset));
   facts->defined_dwords |= dword_bit(offset);
   facts->flushed_lanes = NO_LANES;
}

static void
store_row(struct translator *t, const struct eu_op *op, unsigned row)
{
   unsigned offset = op->output.base + row * GEN_GRF_BYTES;
   unsigned lanes = lanes_of(op, row), result = FIRST_RESULT + row;
   struct register_facts *facts = &t->facts[offset / GEN_GRF_BYTES];

   if (lanes != ALL_LANES) {
      x86_avx(&t->code, X86_LOAD, 0, 0, data_at(offset));
      x86_avx(&t->code, X86_BLEND, result, 0, x86_ymm(result));
      x86_bytes(&t->code, mask_register(lanes) << 4, 1);
   }
   x86_avx(&t->code, X86_STORE, result, 0, data_at(offset));

   if (!is_defined(facts, lanes)) {
      if (lanes == ALL_LANES)
         x86_avx(&t->code, X86_XOR, 0, 0, x86_ymm(0));
      else
         x86_avx(&t->code, X86_AND_NOT, 0, mask_register(lanes),
                 poison_at(offset));
      x86_avx(&t->code, X86_STORE, 0, 0, poison_at(offset));
      note_defined(facts, lanes);
   }
   facts->flushed_lanes =
      op->operation >= EU_FIRST_FLOAT_OPERATION ? lanes : NO_LANES;
}

/* Nothing is stored until every source has been checked. */
static void
translate_op(struct translator *t, const struct eu_op *op)
{
   unsigned rows = DIV_ROUND_UP(op->inst.exec_size, EU_ROW_LANES);

   x86_set_result(&t->code, op - t->first);
   for (unsigned row = 0; row < rows; row++)
      compute_row(t, op, row);
   for (unsigned row = 0; row < rows; row++) {
      if (writes_flags(op))
         store_flags(t, op, row);
      if (op->output.shape == EU_SHAPE_NONE)
         continue;
      if (is_scalar(op))
         store_scalar(t, op->output.base);
      else
         store_row(t, op, row);
   }
}

static void
translate_run(struct translator *t, struct eu_op *first)
{
   t->first = first;
   memset(t->facts, 0, sizeof(t->facts));
   first->run_offset = t->code.size;

   for (unsigned row = 0; row < MAX_ROWS; row++) {
      x86_avx(&t->code, X86_LOAD, FIRST_MASK + row, 0,
              x86_at(X86_RSI, (size_t)row * GEN_GRF_BYTES));
   }
   for (unsigned i = 0; i < first->run_length; i++) {
      if (first[i].unit == EU_UNIT_ALU)
         translate_op(t, &first[i]);
   }
   x86_set_result(&t->code, first->run_length);
   x86_return(&t->code);
}

static size_t
translate_all(struct sim_kernel *kernel, uint8_t *bytes, size_t capacity)
{
   struct translator t = {.code = {bytes, 0, capacity}};

   x86_return(&t.code);
   for (uint32_t i = 0; i < kernel->count; i++) {
      if (kernel->ops[i].run_length)
         translate_run(&t, &kernel->ops[i]);
   }
   return t.code.size;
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
         [NATIVE_31] = ROW(31),
         [NATIVE_ALL_BITS] = ROW(0xffffffff),
         [NATIVE_SIGN] = ROW(0x80000000),
         [NATIVE_MAGNITUDE] = ROW(0x7fffffff),
         [NATIVE_EXPONENT] = ROW(0x7f800000),
         [NATIVE_QUIET] = ROW(0x00400000),
         [NATIVE_NAN] = ROW(0x7fc00000),
         [NATIVE_FLOAT_ONE] = ROW(0x3f800000),
         [NATIVE_LANE_BITS] = {1, 2, 4, 8, 16, 32, 64, 128},
         [NATIVE_FIRST_LANE] = {0xffffffff},
      };
#undef ROW

   if (t->expanded_active != t->active) {
      for (unsigned i = 0; i < EU_CHANNELS; i++)
         t->active_lanes[i] = -(t->active >> i & 1);
      t->expanded_active = t->active;
   }
   native_run *run = (native_run *)(t->kernel->runs + first->run_offset);
   return run(t, t->active_lanes, first, constants);
}
