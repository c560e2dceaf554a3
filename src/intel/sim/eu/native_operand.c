/* Host code that moves one row of an operand to or from the registers.
 *
 * Nothing jumps into a run or changes the execution mask within it. So once a
 * register has been seen or made free of poison, it need not be checked again.
 * A row may reach past its operand, but not past the architecture registers.
 */
#include "intel/sim/eu/native.h"

#define WINDOW_BYTES (2 * GEN_GRF_BYTES)

enum {
   DATA = offsetof(struct eu_thread, regs),
   POISON = offsetof(struct eu_thread, poison),
};

static bool
is_scalar(const struct eu_op *op)
{
   return op->inst.exec_size == 1;
}

static unsigned
row_lanes(const struct eu_op *op)
{
   return MIN2(op->inst.exec_size, EU_ROW_LANES);
}

/* A scattered row is picked from the dwords of two registers' length. */
static bool
fits_window(const struct eu_op *op, const struct eu_access *access)
{
   for (unsigned i = 0; i < op->inst.exec_size; i++) {
      unsigned offset = access->offsets[i];
      if (offset % 4 || offset / WINDOW_BYTES !=
                           access->offsets[i & -EU_ROW_LANES] / WINDOW_BYTES)
         return false;
   }
   return true;
}

/* As one half of each 64-bit value is. */
static bool
is_every_other_dword(const struct eu_op *op, const struct eu_access *access)
{
   return !access->unused_bits && op->inst.exec_size >= 2 &&
          access->offsets[1] == 8;
}

bool
native_can_move(const struct eu_op *op)
{
   const struct eu_access *output = &op->output;

   for (unsigned s = 0; s < op->num_srcs; s++) {
      const struct eu_access *input = &op->inputs[s];
      if (input->shape == EU_SHAPE_SCATTERED && !fits_window(op, input))
         return false;
   }
   return output->shape != EU_SHAPE_WORDS &&
          (output->shape != EU_SHAPE_SCATTERED ||
           is_every_other_dword(op, output));
}

static struct x86_operand
in_thread(unsigned array, unsigned offset)
{
   return x86_at(X86_RDI, array + offset);
}

static struct x86_operand
in_op(const struct native_run *run, const void *member)
{
   return x86_at(X86_RDX, (const char *)member - (const char *)run->first);
}

/* Which channels: all, those of one row of the execution mask, or others. */
static unsigned
lanes_of(const struct eu_op *op, unsigned row)
{
   if (op->inst.exec_size < EU_ROW_LANES || native_is_predicated(op))
      return NATIVE_NO_LANES;
   return op->inst.no_mask ? NATIVE_ALL_LANES
                           : 1 + op->inst.channel / EU_ROW_LANES + row;
}

/* Of the flag bits for one row. */
static unsigned
flag_offset(const struct eu_op *op, unsigned row)
{
   return EU_FLAGS + 2 * op->inst.flag + op->inst.channel / EU_ROW_LANES + row;
}

void
native_spread_bits(struct x86_code *code, unsigned to, struct x86_operand byte)
{
   x86_avx(code, X86_BROADCAST_BYTE, to, 0, byte);
   x86_avx(code, X86_AND, to, to, native_constant(NATIVE_LANE_BITS));
}

static void
read_predicate(struct native_run *run, const struct eu_op *op, unsigned row,
               unsigned to)
{
   native_spread_bits(&run->code, to, in_thread(DATA, flag_offset(op, row)));
   x86_avx(&run->code, X86_EQUAL, to, to,
           native_constant(op->inst.predicate_inverse ? NATIVE_ZERO
                                                      : NATIVE_LANE_BITS));
}

/* These return the register that has the mask, which may be `spare`. */
static unsigned
lanes_before_predicate(struct native_run *run, const struct eu_op *op,
                       unsigned row, unsigned spare)
{
   unsigned active = NATIVE_FIRST_MASK + op->inst.channel / EU_ROW_LANES + row;
   struct x86_operand first_lanes =
      native_constant(NATIVE_FIRST_LANES + __builtin_ctz(row_lanes(op)));

   if (op->inst.no_mask)
      x86_avx(&run->code, X86_LOAD, spare, 0, first_lanes);
   else if (op->inst.exec_size < EU_ROW_LANES)
      x86_avx(&run->code, X86_AND, spare, active, first_lanes);
   else
      return active;
   return spare;
}

/* It changes the register after `spare` too. */
static unsigned
enabled_lanes(struct native_run *run, const struct eu_op *op, unsigned row,
              unsigned spare)
{
   unsigned mask = lanes_before_predicate(run, op, row, spare);
   if (!native_is_predicated(op))
      return mask;

   read_predicate(run, op, row, spare + 1);
   x86_avx(&run->code, X86_AND, spare, mask, x86_ymm(spare + 1));
   return spare;
}

static void
leave_if_any(struct native_run *run, unsigned bits, unsigned mask)
{
   x86_avx(&run->code, X86_TEST, bits, 0, x86_ymm(mask));
   x86_jump_if_not_zero(&run->code, run->exit);
}

void
native_load_predicate(struct native_run *run, const struct eu_op *op,
                      unsigned row)
{
   unsigned mask = lanes_before_predicate(run, op, row, NATIVE_SPARE);

   native_spread_bits(&run->code, NATIVE_SPARE + 1,
                      in_thread(POISON, flag_offset(op, row)));
   leave_if_any(run, NATIVE_SPARE + 1, mask);
   if (op->operation == EU_SELECT)
      read_predicate(run, op, row, NATIVE_PREDICATE);
}

void
native_extend(struct x86_code *code, const struct eu_access *access,
              unsigned value)
{
   if (!access->unused_bits)
      return;

   struct x86_operand bits =
      native_constant(access->unused_bits == 16 ? NATIVE_16 : NATIVE_24);
   x86_avx(code, X86_SHIFT_LEFT, value, value, bits);
   x86_avx(code, access->is_signed ? X86_SHIFT_SIGNED : X86_SHIFT_RIGHT, value,
           value, bits);
}

static void
pick_from_window(struct native_run *run, const struct eu_access *access,
                 unsigned row, unsigned array, unsigned to)
{
   const uint8_t *offsets = &access->offsets[(size_t)row * EU_ROW_LANES];
   unsigned start = access->base + (*offsets & -WINDOW_BYTES);
   const unsigned indices = NATIVE_SPARE, second = NATIVE_SPARE + 1;
   struct x86_code *code = &run->code;

   x86_avx(code, X86_WIDEN_BYTES, indices, 0, in_op(run, offsets));
   x86_avx(code, X86_SHIFT_RIGHT, indices, indices, native_constant(NATIVE_2));
   x86_avx(code, X86_PERMUTE, to, indices, in_thread(array, start));
   x86_avx(code, X86_PERMUTE, second, indices,
           in_thread(array, start + GEN_GRF_BYTES));
   x86_avx(code, X86_SHIFT_LEFT, indices, indices, native_constant(NATIVE_28));
   x86_blend(code, to, to, x86_ymm(second), indices);
}

static void
read_row(struct native_run *run, const struct eu_access *access, unsigned row,
         unsigned array, unsigned to)
{
   struct x86_operand place =
      in_thread(array, access->base + row * access->row_bytes);
   enum x86_avx broadcast = !access->unused_bits        ? X86_BROADCAST
                            : access->unused_bits == 16 ? X86_BROADCAST_WORD
                                                        : X86_BROADCAST_BYTE;

   if (access->shape == EU_SHAPE_SCATTERED)
      pick_from_window(run, access, row, array, to);
   else if (access->shape == EU_SHAPE_SCALAR)
      x86_avx(&run->code, broadcast, to, 0, place);
   else if (access->shape == EU_SHAPE_WORDS)
      x86_avx(&run->code, X86_WIDEN_WORDS, to, 0, place);
   else
      x86_avx(&run->code, X86_LOAD, to, 0, place);
   native_extend(&run->code, access, to);
}

/* The facts about the register that a row is, lane for lane, or NULL. */
static struct native_facts *
row_facts(struct native_run *run, const struct eu_access *access, unsigned row)
{
   unsigned offset = access->base + row * access->row_bytes;

   return access->shape == EU_SHAPE_DWORDS && !access->unused_bits &&
                offset % GEN_GRF_BYTES == 0
             ? &run->facts[offset / GEN_GRF_BYTES]
             : NULL;
}

static bool
is_defined(const struct native_facts *facts, unsigned lanes)
{
   return facts && (facts->defined_dwords == UINT8_MAX ||
                    (lanes && facts->defined_lanes == lanes));
}

static void
note_defined(struct native_facts *facts, unsigned lanes)
{
   if (facts && lanes == NATIVE_ALL_LANES)
      facts->defined_dwords = UINT8_MAX;
   else if (facts && lanes)
      facts->defined_lanes = lanes;
}

static uint8_t
dword_bit(unsigned offset)
{
   return 1u << offset % GEN_GRF_BYTES / 4;
}

static bool
is_known_defined(struct native_run *run, const struct eu_op *op,
                 const struct eu_access *input, unsigned row)
{
   if (input->shape == EU_SHAPE_CONSTANT)
      return true;
   if (input->shape == EU_SHAPE_SCALAR) {
      return run->facts[input->base / GEN_GRF_BYTES].defined_dwords &
             dword_bit(input->base);
   }
   return is_defined(row_facts(run, input, row), lanes_of(op, row));
}

static void
check_source(struct native_run *run, const struct eu_op *op,
             const struct eu_access *input, unsigned row, unsigned spare)
{
   if (input->shape == EU_SHAPE_SCALAR && !input->unused_bits) {
      x86_compare_with_zero(&run->code, in_thread(POISON, input->base));
      x86_jump_if_not_zero(&run->code, run->exit);
      run->facts[input->base / GEN_GRF_BYTES].defined_dwords |=
         dword_bit(input->base);
      return;
   }
   read_row(run, input, row, POISON, spare);
   leave_if_any(run, spare, enabled_lanes(run, op, row, NATIVE_SPARE));
   note_defined(row_facts(run, input, row), lanes_of(op, row));
}

bool
native_load_source(struct native_run *run, const struct eu_op *op, unsigned s,
                   unsigned row)
{
   const struct eu_access *input = &op->inputs[s];
   const struct native_facts *facts = row_facts(run, input, row);

   if (!is_known_defined(run, op, input, row))
      check_source(run, op, input, row, s);
   if (input->shape == EU_SHAPE_CONSTANT)
      x86_avx(&run->code, X86_LOAD, s, 0, in_op(run, input->constant));
   else
      read_row(run, input, row, DATA, s);
   return facts && facts->flushed_lanes &&
          facts->flushed_lanes == lanes_of(op, row);
}

bool
native_may_copy_poison(struct native_run *run, const struct eu_op *op)
{
   bool defined = true;

   for (unsigned row = 0; row < native_rows(op); row++)
      defined &= is_known_defined(run, op, op->inputs, row);
   return op->operation == EU_COPY && !defined;
}

void
native_load_with_poison(struct native_run *run, const struct eu_op *op,
                        unsigned row, unsigned to, unsigned poison)
{
   read_row(run, op->inputs, row, DATA, to);
   read_row(run, op->inputs, row, POISON, poison);
   x86_avx(&run->code, X86_AND_NOT, to, poison, x86_ymm(to));
   x86_avx(&run->code, X86_AND, NATIVE_SPARE, poison,
           native_constant(NATIVE_POISON));
   x86_avx(&run->code, X86_OR, to, to, x86_ymm(NATIVE_SPARE));
}

/* It writes whole dwords, or the branch that reads them would have to wait. */
void
native_store_flags(struct native_run *run, const struct eu_op *op, unsigned row)
{
   const unsigned set = 8, kept = 9, offset = flag_offset(op, row);
   unsigned mask = enabled_lanes(run, op, row, NATIVE_SPARE);
   struct x86_code *code = &run->code;

   x86_avx(code, X86_AND, 0, 0, x86_ymm(mask));
   x86_avx(code, X86_SIGNS, set, 0, x86_ymm(0));
   x86_avx(code, X86_SIGNS, kept, 0, x86_ymm(mask));
   x86_shift_left(code, set, offset % 4 * 8);
   x86_shift_left(code, kept, offset % 4 * 8);
   x86_invert(code, kept);
   x86_update_dword(code, X86_AND_DWORD, in_thread(DATA, offset & -4), kept);
   x86_update_dword(code, X86_OR_DWORD, in_thread(DATA, offset & -4), set);
   x86_update_dword(code, X86_AND_DWORD, in_thread(POISON, offset & -4), kept);
}

static void
merge(struct x86_code *code, struct x86_operand place, unsigned value,
      unsigned mask)
{
   x86_avx(code, X86_AND_NOT, NATIVE_SPARE, mask, place);
   x86_avx(code, X86_AND, NATIVE_SPARE + 1, mask, x86_ymm(value));
   x86_avx(code, X86_OR, NATIVE_SPARE, NATIVE_SPARE, x86_ymm(NATIVE_SPARE + 1));
   x86_avx(code, X86_STORE, NATIVE_SPARE, 0, place);
}

/* Spreads half of a row's lanes over 64 bits each. */
static void
spread_half(struct x86_code *code, unsigned to, unsigned from, unsigned half)
{
   if (half) {
      x86_avx(code, X86_EXTRACT_HALF, from, 0, x86_ymm(to));
      x86_bytes(code, 1, 1);
   }
   x86_avx(code, X86_WIDEN_DWORDS, to, 0, x86_ymm(half ? to : from));
}

/* The high dwords are moved up, so that no store overlaps two registers. */
static void
write_every_other(struct x86_code *code, const struct eu_op *op, unsigned row,
                  unsigned array, unsigned value, unsigned mask)
{
   const unsigned wide_value = 2, wide_mask = 3, base = op->output.base;

   for (unsigned half = 0; half < DIV_ROUND_UP(row_lanes(op), 4); half++) {
      spread_half(code, wide_value, value, half);
      spread_half(code, wide_mask, mask, half);
      for (unsigned r = wide_value; base % 8 && r <= wide_mask; r++) {
         x86_avx(code, X86_SHUFFLE, r, 0, x86_ymm(r));
         x86_bytes(code, X86_SWAP_PAIRS, 1);
      }
      merge(code,
            in_thread(array, (base & -8) + (2 * row + half) * GEN_GRF_BYTES),
            wide_value, wide_mask);
   }
}

static void
write_row(struct native_run *run, const struct eu_op *op, unsigned row,
          unsigned array, unsigned value)
{
   const struct eu_access *output = &op->output;
   struct x86_operand place =
      in_thread(array, output->base + row * output->row_bytes);
   struct x86_code *code = &run->code;

   if (is_scalar(op) && op->inst.no_mask && !native_is_predicated(op)) {
      x86_store_first(code, place, value, 32 - output->unused_bits);
      return;
   }
   if (lanes_of(op, row) == NATIVE_ALL_LANES && row_facts(run, output, row)) {
      x86_avx(code, X86_STORE, value, 0, place);
      return;
   }

   unsigned mask = enabled_lanes(run, op, row, 1);
   if (output->shape == EU_SHAPE_SCATTERED) {
      write_every_other(code, op, row, array, value, mask);
   } else if (output->unused_bits) {
      x86_avx(
         code, X86_SHIFT_RIGHT, 1, mask,
         native_constant(output->unused_bits == 16 ? NATIVE_16 : NATIVE_24));
      merge(code, place, value, 1);
   } else {
      x86_avx(code, X86_LOAD, NATIVE_SPARE, 0, place);
      x86_blend(code, NATIVE_SPARE, NATIVE_SPARE, x86_ymm(value), mask);
      x86_avx(code, X86_STORE, NATIVE_SPARE, 0, place);
   }
}

void
native_store(struct native_run *run, const struct eu_op *op, unsigned row,
             unsigned value, unsigned poison)
{
   struct native_facts *facts = row_facts(run, &op->output, row);
   unsigned lanes = lanes_of(op, row);

   write_row(run, op, row, DATA, value);
   if (poison) {
      write_row(run, op, row, POISON, poison);
   } else if (!is_defined(facts, lanes)) {
      x86_avx(&run->code, X86_XOR, 0, 0, x86_ymm(0));
      write_row(run, op, row, POISON, 0);
   }
}

void
native_note_result(struct native_run *run, const struct eu_op *op,
                   bool has_poison)
{
   const struct eu_access *output = &op->output;
   unsigned first = output->base / GEN_GRF_BYTES;

   for (unsigned i = 0; i < MAX2(op->dst.footprint.count, 1); i++) {
      run->facts[first + i].flushed_lanes = NATIVE_NO_LANES;
      if (has_poison)
         run->facts[first + i] = (struct native_facts){0};
   }
   if (has_poison)
      return;

   if (is_scalar(op) && op->inst.no_mask && !op->inst.predicate &&
       !output->unused_bits)
      run->facts[first].defined_dwords |= dword_bit(output->base);
   for (unsigned row = 0; row < native_rows(op); row++) {
      struct native_facts *facts = row_facts(run, output, row);

      note_defined(facts, lanes_of(op, row));
      if (facts && op->operation >= EU_FIRST_FLOAT_OPERATION &&
          op->operation < EU_COMPARE_FLOAT)
         facts->flushed_lanes = lanes_of(op, row);
   }
}
