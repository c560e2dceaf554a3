/* A lowered operation gives the very bits of the original. Each shader reads
 * its operands from a buffer, and is interpreted before and after.
 */
#include <math.h>

#include "compiler/nir/opt/nir_divide.h"
#include "compiler/nir/opt/tests/harness.h"

#define LANES 64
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

static uint32_t
random_float(struct harness *h)
{
   static const float edges[] = {0,       0.5f,    1,       0x1p-130f, 0x1p31f,
                                 0x1p32f, 0x1p63f, 0x1p64f, INFINITY,  NAN};
   uint32_t bits = harness_random(h), sign = bits & 1u << 31;
   if (bits % 3 == 0)
      return sign | float_to_bits(edges[harness_random(h) % ARRAY_SIZE(edges)]);
   return sign | (120 + harness_random(h) % 75) << 23 | (bits & bit_mask(23));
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
   nir_ref x =
      nir_load_ssbo(b, 1, MAX2(bits, 32), buffer, column_offset(b, column));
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
   if (nir_has_int64(s))
      NIR_PASS(&r, nir_lower_int64);
   NIR_PASS(&r, nir_lower, lowerings, ARRAY_SIZE(lowerings));

   assert_false(nir_has_int64(r.shader));
   nir_foreach_ref(r.shader, ref) {
      nir_op op = nir_op_at(r.shader, ref);
      assert_false(nir_op_infos[op].flags & NIR_OP_LOWERED);
      assert_false(op >= nir_op_load_vertex_index &&
                   op <= nir_op_load_subgroup_lt_mask);
      if (op >= nir_op_udiv && op <= nir_op_irem)
         assert_false(nir_is_const(r.shader, nir_src_at(r.shader, ref, 1)));
   }
   return r.shader;
}

static void
compare(struct harness *h, nir_shader *s, const struct rows *input)
{
   struct rows want = *input, got = *input;
   const nir_shader *lowered = lower_all(h, s, 0);
   harness_run((struct nir_interp_options){s, .width = 32}, 1, &want,
               sizeof(want));
   harness_run((struct nir_interp_options){lowered, .width = 32}, 1, &got,
               sizeof(got));

   for (unsigned i = 0; i < LANES; i++) {
      if (want.lane[i][RESULT] != got.lane[i][RESULT]) {
         nir_print(s, stderr, &h->scratch);
         fail_msg("%#jx, %#jx gives %#jx, not %#jx", input->lane[i][0],
                  input->lane[i][1], got.lane[i][RESULT], want.lane[i][RESULT]);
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

   for (unsigned i = 0; i < info->num_srcs; i++) {
      bool is_float = info->src_types[i] == NIR_TYPE_FLOAT;
      unsigned size = info->src_bits[i] ? info->src_bits[i] : bits;
      size = is_float ? 32 : size;
      for (unsigned lane = 0; lane < LANES; lane++) {
         rows.lane[lane][i] =
            is_float ? random_float(h) : random_integer(h, MAX2(size, 32));
      }
      srcs[i] = constants >> i & 1 ? nir_imm(&b, size, rows.lane[0][i])
                                   : load_column(&b, i, size);
   }

   /* Equal operands, and equal high halves. */
   rows.lane[1][1] = rows.lane[1][0];
   rows.lane[2][1] = rows.lane[2][0] ^ 1u << 31;

   store_result(&b, nir_build(&b, op, 1, result_bits, srcs, info->num_srcs, 0));
   compare(h, b.shader, &rows);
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

static void
test_64_bit_opcodes(void **state)
{
   HARNESS(h, state);
   for (nir_op op = 0; op < nir_op_count; op++) {
      const struct nir_op_info *info = &nir_op_infos[op];
      if (!(info->flags & NIR_OP_ALU))
         continue;

      bool float_result = info->result_type == NIR_TYPE_FLOAT;
      bool float_source = info->src_types[0] == NIR_TYPE_FLOAT;
      if (info->bit_size == NIR_SIZE_OPEN) {
         check_alu_forms(h, op, 64, 32);
         if (!float_result)
            check_alu_forms(h, op, 32, 64);
      } else if (!float_result && !float_source) {
         bool sized = info->bit_size != NIR_SIZE_OF_SRC;
         check_alu_forms(h, op, 64, sized ? info->bit_size : 64);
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
   compare(h, b.shader, &rows);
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
check_subgroup_op(struct harness *h, nir_op op, uint64_t indices)
{
   struct rows rows = {0};
   for (unsigned lane = 0; lane < LANES; lane++) {
      rows.lane[lane][0] = random_integer(h, 64) | (lane < 32);
      rows.lane[lane][1] = lane % 32 ? harness_random(h) % 30 : 0;
   }

   nir_builder b;
   harness_begin(h, &b, LANES);
   nir_push_if(&b, load_column(&b, 1, 1));
   nir_ref srcs[] = {load_column(&b, 0, 64), nir_imm_int(&b, 0)};
   store_result(
      &b, nir_build(&b, op, 1, 64, srcs, nir_op_infos[op].num_srcs, indices));
   nir_pop_if(&b);
   compare(h, b.shader, &rows);
}

static void
test_64_bit_subgroup_operations(void **state)
{
   HARNESS(h, state);
   check_subgroup_op(h, nir_op_read_first_invocation, 0);
   check_subgroup_op(h, nir_op_read_invocation, 0);
   check_subgroup_op(h, nir_op_shuffle, 0);

   for (unsigned i = NIR_REDUCTION_IADD; i <= NIR_REDUCTION_IXOR; i++) {
      uint64_t reduction = nir_pack_reduction(i);
      for (unsigned cluster = 0; cluster <= 32;
           cluster = MAX2(2 * cluster, 1)) {
         check_subgroup_op(h, nir_op_inclusive_scan, reduction);
         check_subgroup_op(h, nir_op_exclusive_scan, reduction);
         check_subgroup_op(h, nir_op_reduce,
                           reduction | nir_pack_cluster(cluster));
      }
   }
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
      harness_test(test_64_bit_opcodes),
      harness_test(test_division_by_constants),
      harness_test(test_small_division),
      harness_test(test_64_bit_subgroup_operations),
      harness_test(test_compute_system_values),
   };
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
