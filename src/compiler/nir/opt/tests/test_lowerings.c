/* A lowered operation gives the very bits of the original. Each shader reads
 * its operands from a buffer, and is interpreted before and after.
 */
#include <float.h>
#include <math.h>

#include "compiler/nir/opt/nir_divide.h"
#include "compiler/nir/opt/tests/harness.h"

#define LANES 64
#define SOFT_ROUNDS 6
#define RESULT NIR_MAX_ALU_SRCS

struct rows {
   uint64_t lane[LANES][RESULT + 1]; /* Operands, then the result. */
};

/* Favours the edges: short numbers, powers of two and their neighbours. */
static uint64_t
random_integer(struct harness *h, unsigned bits)
{
   uint64_t value = (uint64_t)harness_random(h) << 32;
   value |= harness_random(h);
   unsigned shift = harness_random(h) % bits;
   switch (harness_random(h) % 5) {
   case 0: value = (value & bit_mask(bits)) >> shift; break;
   case 1: value = (1ull << shift) + value % 3 - 1; break;
   case 2: value %= 35; break;
   case 3: value = (value % (1u << 25) << shift) + (value >> 63); break;
   default: break;
   }
   return (harness_random(h) % 4 ? value : -value) & bit_mask(bits);
}

/* Edges of every size, their neighbours, and numbers of any size or of nearly
 * the same, whose fractions have long runs of equal bits.
 */
static uint64_t
random_float(struct harness *h, unsigned bits)
{
   static const double edges[] = {0,
                                  0.5,
                                  1,
                                  1.5,
                                  2.5,
                                  2049,
                                  2051,
                                  65504,
                                  65520,
                                  0x1p-14,
                                  0x1p-24,
                                  0x1p-25,
                                  0x1p-130,
                                  0x1p-150,
                                  FLT_MIN,
                                  FLT_MAX,
                                  0x1.ffffffp127,
                                  0x1p31,
                                  0x1p32,
                                  0x1p52,
                                  0x1p63,
                                  0x1p64,
                                  DBL_MIN,
                                  DBL_TRUE_MIN,
                                  DBL_MAX,
                                  INFINITY,
                                  NAN};
   unsigned fraction_bits = bits == 16 ? 10 : bits == 32 ? 23 : 52;
   unsigned bias = bit_mask(bits - fraction_bits - 2),
            kind = harness_random(h) % 8;
   uint64_t value =
      nir_float_bits(edges[harness_random(h) % ARRAY_SIZE(edges)], bits);

   if (kind == 2) {
      value += harness_random(h) % 2 ? 1 : -1;
   } else if (kind > 2) {
      uint64_t exponent = harness_random(h);
      exponent = kind == 3   ? exponent
                 : kind == 4 ? exponent % 3
                 : kind == 5 ? bias + exponent % 3
                             : bias - 9 + exponent % 75;
      value = exponent << fraction_bits | (random_integer(h, fraction_bits));
   }
   return (value & bit_mask(bits - 1)) | (uint64_t)(harness_random(h) % 2)
                                            << (bits - 1);
}

static nir_ref
column_offset(nir_builder *b, unsigned column)
{
   nir_ref lane = nir_load_local_invocation_index(b);
   nir_ref row = nir_with_imm(imul, b, lane, (RESULT + 1) * 8);
   return nir_with_imm(iadd, b, row, column * 8);
}

static nir_ref
load_column(nir_builder *b, unsigned column, unsigned bits)
{
   nir_ref buffer = nir_resource_index(b, nir_imm_int(b, 0), 0);
   nir_ref x = nir_load_ssbo(b, 1, bits == 1 ? 32 : bits, buffer,
                             column_offset(b, column));
   return bits == 1 ? nir_with_imm(ult, b, x, 20) : x;
}

static void
store_result(nir_builder *b, nir_ref x)
{
   if (nir_bit_size(b, x) == 1)
      x = nir_convert_to_32(b, nir_op_b2i, x);
   nir_ref buffer = nir_resource_index(b, nir_imm_int(b, 0), 0);
   nir_store_ssbo(b, buffer, column_offset(b, RESULT), &x, 1);
}

static const nir_shader *
lower_all(struct harness *h, nir_shader *s, uint32_t subgroup_size)
{
   struct nir_system_value_options options = {subgroup_size};
   struct nir_lowering lowerings[] = {{nir_lower_system_values, &options},
                                      {nir_lower_alu, NULL}};
   struct nir_pass_runner r = harness_runner(h, s);
   nir_lower_sizes(&r, false, false);
   NIR_PASS(&r, nir_lower, lowerings, ARRAY_SIZE(lowerings));

   nir_foreach_ref(r.shader, ref) {
      nir_op op = nir_op_at(r.shader, ref);
      assert_false(nir_instr_at(r.shader, ref)->bit_size & (8 | 16 | 64));
      assert_false(nir_op_infos[op].flags & NIR_OP_LOWERED);
      assert_false(op >= nir_op_load_vertex_index &&
                   op <= nir_op_load_subgroup_lt_mask);
      if (op >= nir_op_udiv && op <= nir_op_irem)
         assert_false(nir_is_const(r.shader, nir_src_at(r.shader, ref, 1)));
   }
   return r.shader;
}

/* With the size of a float, any NaN of that size is as good as another. */
static uint64_t
observe(const uint64_t *row, unsigned float_bits)
{
   bool is_nan = float_bits && (row[RESULT] & bit_mask(float_bits - 1)) >
                                  nir_float_bits(INFINITY, float_bits);
   return is_nan ? UINT64_MAX : row[RESULT];
}

static void
compare(struct harness *h, nir_shader *s, const struct rows *input,
        unsigned float_bits)
{
   struct rows want = *input, got = *input;
   const nir_shader *lowered = lower_all(h, s, 0);
   harness_run((struct nir_interp_options){s, .width = 32}, 1, &want,
               sizeof(want));
   harness_run((struct nir_interp_options){lowered, .width = 32}, 1, &got,
               sizeof(got));

   for (unsigned i = 0; i < LANES; i++) {
      if (observe(want.lane[i], float_bits) !=
          observe(got.lane[i], float_bits)) {
         nir_print(s, stderr, &h->scratch);
         fail_msg("%#jx, %#jx, %#jx gives %#jx, not %#jx", input->lane[i][0],
                  input->lane[i][1], input->lane[i][2], got.lane[i][RESULT],
                  want.lane[i][RESULT]);
      }
   }
}

/* The sources in the set `constants` are literals. */
static void
check_alu(struct harness *h, nir_op op, unsigned bits, unsigned result_bits,
          unsigned constants)
{
   const struct nir_op_info *info = &nir_op_infos[op];
   struct rows rows = {0};
   nir_ref srcs[NIR_MAX_ALU_SRCS];
   nir_builder b;
   harness_begin(h, &b, LANES);
   b.flags = NIR_EXACT;
   if (harness_random(h) % 2)
      b.shader->info.float_mode = harness_random(h) % (2 * FLOAT_FLUSH_64);

   for (unsigned i = 0; i < info->num_srcs; i++) {
      bool is_float = info->src_types[i] == NIR_TYPE_FLOAT;
      unsigned size = info->src_bits[i] ? info->src_bits[i] : bits;
      for (unsigned lane = 0; lane < LANES; lane++) {
         rows.lane[lane][i] = is_float
                                 ? random_float(h, size)
                                 : random_integer(h, size == 1 ? 32 : size);
      }
      srcs[i] = constants >> i & 1 ? nir_imm(&b, size, rows.lane[0][i])
                                   : load_column(&b, i, size);
   }

   /* Equal operands, and equal high halves. */
   rows.lane[1][1] = rows.lane[1][0];
   rows.lane[2][1] = rows.lane[2][0] ^ 1u << 31;

   /* Addends that all but cancel the product. */
   for (unsigned lane = 3; op == nir_op_ffma && lane < LANES / 2; lane++) {
      uint64_t product =
         nir_eval_alu(0, nir_op_fmul, bits, bits, rows.lane[lane]);
      rows.lane[lane][2] = (product ^ 1ull << (bits - 1)) + lane % 3 - 1;
   }

   store_result(&b, nir_build(&b, op, 1, result_bits, srcs, info->num_srcs, 0));
   compare(h, b.shader, &rows,
           info->result_type == NIR_TYPE_FLOAT ? result_bits : 0);
}

static void
check_alu_forms(struct harness *h, nir_op op, unsigned bits,
                unsigned result_bits)
{
   unsigned forms = bit_mask(nir_op_infos[op].num_srcs);
   for (unsigned round = 0; round < 60; round++)
      check_alu(h, op, bits, result_bits, round % forms);
}

static void
test_lowered_opcodes(void **state)
{
   HARNESS(h, state);
   for (nir_op op = 0; op < nir_op_count; op++) {
      if (nir_op_infos[op].flags & NIR_OP_LOWERED)
         check_alu_forms(h, op, 32, 32);
   }
}

/* `fixed` is the size that the opcode gives the operand, if any. */
static bool
allows_size(nir_op op, enum nir_alu_type type, unsigned fixed, unsigned bits)
{
   if (fixed && fixed <= 64)
      return bits == fixed;
   if (type == NIR_TYPE_FLOAT && op >= nir_op_fexp2 && op <= nir_op_fpow)
      return bits == 16 || bits == 32;
   return bits >= (type == NIR_TYPE_FLOAT ? 16 : 8);
}

static bool
has_form(nir_op op, unsigned bits, unsigned result_bits)
{
   const struct nir_op_info *info = &nir_op_infos[op];
   unsigned src = info->sized_src;

   if (!(info->flags & NIR_OP_ALU) || !((bits | result_bits) & (8 | 16 | 64)) ||
       (info->bit_size == NIR_SIZE_OF_SRC && bits != result_bits) ||
       (info->src_types[src] == NIR_TYPE_FLOAT &&
        info->bit_size != NIR_SIZE_OF_SRC &&
        info->result_type == NIR_TYPE_FLOAT && op != nir_op_fdiv &&
        bits == result_bits))
      return false;
   return allows_size(op, info->src_types[src], info->src_bits[src], bits) &&
          allows_size(op, info->result_type, info->bit_size, result_bits);
}

/* On doubles, the interpreter's values are those of the host's arithmetic. */
static void
test_opcodes_of_other_sizes(void **state)
{
   HARNESS(h, state);
   static const unsigned sizes[] = {1, 8, 16, 32, 64};

   for (nir_op op = 0; op < nir_op_count; op++) {
      for (unsigned i = 0; i < ARRAY_SIZE(sizes) * ARRAY_SIZE(sizes); i++) {
         unsigned bits = sizes[i % ARRAY_SIZE(sizes)];
         unsigned result_bits = sizes[i / ARRAY_SIZE(sizes)];
         bool is_soft = bits == 64 && op >= nir_op_frcp && op <= nir_op_ffma;
         for (unsigned round = is_soft ? SOFT_ROUNDS : 1;
              round && has_form(op, bits, result_bits); round--)
            check_alu_forms(h, op, bits, result_bits);
      }
   }
}

/* A wrong reciprocal shows first around the largest multiples. */
static void
check_division(struct harness *h, nir_op op, unsigned bits, uint64_t d)
{
   int64_t signed_d = sign_extend(d, bits);
   uint64_t size = signed_d < 0 ? -(uint64_t)signed_d : (uint64_t)signed_d;
   struct rows rows = {0};

   for (unsigned i = 0; i < LANES; i += 8) {
      uint64_t limit =
         i < 24 ? bit_mask(bits - i / 8) : random_integer(h, bits);
      uint64_t step = i == 0 ? d & bit_mask(bits) : size;
      uint64_t multiple = step ? limit / step * step : limit;
      const uint64_t near[] = {multiple - 1, multiple, multiple + 1, limit + 1};
      for (unsigned j = 0; j < 8; j++)
         rows.lane[i + j][0] = j < 4 ? near[j] : -near[j - 4];
   }

   nir_builder b;
   harness_begin(h, &b, LANES);
   nir_ref srcs[] = {load_column(&b, 0, bits), nir_imm(&b, bits, d)};
   store_result(&b, nir_build(&b, op, 1, bits, srcs, 2, 0));
   compare(h, b.shader, &rows, 0);
}

static void
test_division_by_constants(void **state)
{
   HARNESS(h, state);
   for (nir_op op = nir_op_udiv; op <= nir_op_imod; op++) {
      for (unsigned bits = 32; bits <= 64; bits += 32) {
         for (int64_t d = -130; d <= 260; d++)
            check_division(h, op, bits, d);
         for (unsigned i = 0; i < 3 * bits; i++)
            check_division(h, op, bits, (1ull << i / 3) + i % 3 - 1);
         for (unsigned i = 0; i < 400; i++)
            check_division(h, op, bits, random_integer(h, bits));
      }
   }
}

static void
test_small_division(void **state)
{
   HARNESS(h, state);
   for (uint32_t d = 1; d <= 1024; d++) {
      nir_builder b;
      harness_begin(h, &b, 1);
      for (uint32_t n = 0; n < 1024; n++) {
         nir_ref q = nir_udiv_small_by_const(&b, nir_imm_int(&b, n), 1023, d);
         assert_true(nir_is_const_value(b.shader, q, n / d));
      }
   }
}

/* Some lanes are inactive. A second source names lane 0, which is not. */
static void
check_subgroup_op(struct harness *h, nir_op op, unsigned bits, uint64_t indices)
{
   struct rows rows = {0};
   bool is_float = nir_unpack_reduction(indices) >= NIR_REDUCTION_FADD;
   for (unsigned lane = 0; lane < LANES; lane++) {
      rows.lane[lane][0] = !is_float ? random_integer(h, bits) | (lane < 32)
                           : bits == 64
                              ? random_float(h, bits)
                              : nir_float_bits(lane % 3 ? 1 : -1, bits);
      rows.lane[lane][1] = lane % 32 ? harness_random(h) % 30 : 0;
   }

   nir_builder b;
   harness_begin(h, &b, LANES);
   nir_push_if(&b, load_column(&b, 1, 1));
   nir_ref srcs[] = {load_column(&b, 0, bits), nir_imm_int(&b, 0)};
   store_result(
      &b, nir_build(&b, op, 1, bits, srcs, nir_op_infos[op].num_srcs, indices));
   nir_pop_if(&b);
   compare(h, b.shader, &rows, is_float ? bits : 0);
}

static void
check_subgroup_ops(struct harness *h, unsigned bits)
{
   check_subgroup_op(h, nir_op_read_first_invocation, bits, 0);
   check_subgroup_op(h, nir_op_read_invocation, bits, 0);
   check_subgroup_op(h, nir_op_shuffle, bits, 0);

   unsigned last = bits == 8 ? NIR_REDUCTION_IXOR : NIR_REDUCTION_FMAX;
   for (unsigned i = NIR_REDUCTION_IADD; i <= last; i++) {
      uint64_t reduction = nir_pack_reduction(i);
      for (unsigned cluster = 0; cluster <= 32;
           cluster = MAX2(2 * cluster, 1)) {
         check_subgroup_op(h, nir_op_inclusive_scan, bits, reduction);
         check_subgroup_op(h, nir_op_exclusive_scan, bits, reduction);
         check_subgroup_op(h, nir_op_reduce, bits,
                           reduction | nir_pack_cluster(cluster));
      }
   }
}

static void
test_subgroup_operations_of_other_sizes(void **state)
{
   HARNESS(h, state);
   check_subgroup_ops(h, 8);
   check_subgroup_ops(h, 16);
   check_subgroup_ops(h, 64);
}

static void
check_system_value(struct harness *h, nir_op op, const uint32_t size[3],
                   unsigned width, unsigned told)
{
   nir_builder b;
   harness_begin(h, &b, 1);
   memcpy(b.shader->info.workgroup_size, size, 3 * sizeof(*size));

   unsigned count = nir_op_infos[op].num_components;
   nir_ref value = nir_build(&b, op, count, 32, NULL, 0, 0), words[4];
   for (unsigned i = 0; i < count; i++)
      words[i] = nir_extract(&b, value, i);
   nir_ref at = nir_with_imm(imul, &b, nir_load_local_invocation_index(&b), 16);
   nir_store_ssbo(&b, nir_resource_index(&b, nir_imm_int(&b, 0), 0), at, words,
                  count);

   uint32_t want[1024][4] = {{0}}, got[1024][4] = {{0}};
   struct nir_interp_options options = {b.shader, width, .subgroup_size = told};
   harness_run(options, 2, want, sizeof(want));
   options.shader = lower_all(h, b.shader, told);
   harness_run(options, 2, got, sizeof(got));
   assert_memory_equal(want, got, sizeof(want));
}

static void
test_compute_system_values(void **state)
{
   HARNESS(h, state);
   static const uint32_t sizes[][3] = {{1, 1, 1},  {2, 3, 1},  {64, 1, 1},
                                       {1, 9, 1},  {8, 8, 16}, {3, 5, 7},
                                       {1, 1, 33}, {31, 11, 3}};

   for (nir_op op = nir_op_load_local_invocation_index;
        op <= nir_op_load_subgroup_lt_mask; op++) {
      for (unsigned i = 0; i < ARRAY_SIZE(sizes); i++) {
         for (unsigned width = 8; width <= 32; width *= 2) {
            check_system_value(h, op, sizes[i], width, 0);
            check_system_value(h, op, sizes[i], width, 32);
         }
      }
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      harness_test(test_lowered_opcodes),
      harness_test(test_opcodes_of_other_sizes),
      harness_test(test_division_by_constants),
      harness_test(test_small_division),
      harness_test(test_subgroup_operations_of_other_sizes),
      harness_test(test_compute_system_values),
   };
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
