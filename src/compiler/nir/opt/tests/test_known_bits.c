/* Random integer expressions over edge values are interpreted before and after
 * nir_opt_bits(). No value may have a bit that the analysis ruled out.
 */
#include "compiler/nir/opt/nir_known_bits.h"
#include "compiler/nir/opt/tests/harness.h"

#define LANES 48
#define VALUES 12
#define PROGRAMS 4000

struct rows {
   uint32_t lane[LANES][VALUES]; /* The first is the input. */
};

/* Small numbers, runs of ones, and the neighbours of powers of two. */
static uint32_t
edge_value(struct harness *h)
{
   uint32_t shift = harness_random(h) % 32, any = harness_random(h);
   switch (harness_random(h) % 6) {
   case 0: return any % 35;
   case 1: return (1u << shift) + any % 3 - 1;
   case 2: return bit_mask(any % 33) << shift;
   case 3: return bit_mask(any % 9) << shift % 6;
   case 4: return -(any % 35);
   default: return any >> shift;
   }
}

static nir_ref
random_operation(struct harness *h, nir_builder *b, const nir_ref *values,
                 unsigned count)
{
   static const nir_op ops[] = {
      nir_op_iand, nir_op_iand, nir_op_iand, nir_op_iadd,      nir_op_iadd,
      nir_op_iadd, nir_op_ushr, nir_op_ushr, nir_op_ishl,      nir_op_ishr,
      nir_op_ior,  nir_op_ixor, nir_op_imul, nir_op_umul_high, nir_op_udiv,
      nir_op_umod, nir_op_idiv, nir_op_irem, nir_op_imod,      nir_op_umin,
      nir_op_umax, nir_op_imin, nir_op_imax, nir_op_ubfe,      nir_op_ult,
      nir_op_uge,  nir_op_ilt,  nir_op_ige,  nir_op_ieq,       nir_op_ine,
   };
   nir_op op = ops[harness_random(h) % ARRAY_SIZE(ops)];
   nir_ref other = values[harness_random(h) % count];
   nir_ref srcs[] = {
      values[count - 1 - harness_random(h) % 2],
      harness_random(h) % 4 ? nir_imm_int(b, edge_value(h)) : other, other};
   bool compares = nir_op_infos[op].bit_size == 1;
   nir_ref result = nir_build(b, op, 1, compares ? 1 : 32, srcs,
                              nir_op_infos[op].num_srcs, 0);
   return compares ? nir_bcsel(b, result, other, nir_imm_int(b, edge_value(h)))
                   : result;
}

static void
build_program(struct harness *h, nir_builder *b, nir_ref *values)
{
   harness_begin(h, b, LANES);
   nir_ref buffer = nir_resource_index(b, nir_imm_int(b, 0), 0);
   nir_ref lane = nir_load_local_invocation_index(b);
   nir_ref row = nir_with_imm(imul, b, lane, 4 * VALUES);

   values[0] = nir_load_ssbo(b, 1, 32, buffer, row);
   values[1] = nir_extract(b, nir_load_local_invocation_id(b), 0);
   values[2] = nir_with_imm(iand, b, values[0], edge_value(h));
   for (unsigned i = 3; i < VALUES; i++)
      values[i] = random_operation(h, b, values, i);
   for (unsigned i = 1; i < VALUES; i++)
      nir_store_ssbo(b, buffer, nir_with_imm(iadd, b, row, 4 * i), &values[i],
                     1);
}

static void
run(const nir_shader *s, struct rows *rows)
{
   harness_run((struct nir_interp_options){s, .width = 16}, 1, rows,
               sizeof(*rows));
}

static void
test_random_expressions(void **state)
{
   HARNESS(h, state);

   for (unsigned program = 0; program < PROGRAMS; program++) {
      nir_builder b;
      nir_ref values[VALUES];
      struct rows want = {0};

      build_program(h, &b, values);
      for (unsigned lane = 0; lane < LANES; lane++)
         want.lane[lane][0] = edge_value(h);
      struct rows got = want;
      struct nir_known_bits known = {.arena = &h->arena};
      struct nir_pass_runner r = harness_runner(h, b.shader);
      nir_opt_bits(&r);
      run(b.shader, &want);
      run(r.shader, &got);

      assert_memory_equal(&want, &got, sizeof(want));
      for (unsigned i = 0; i < VALUES; i++) {
         uint32_t possible = nir_possible_bits(&known, b.shader, values[i]);
         for (unsigned lane = 0; lane < LANES; lane++)
            assert_int_equal(want.lane[lane][i] & ~possible, 0);
      }
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {harness_test(test_random_expressions)};
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
