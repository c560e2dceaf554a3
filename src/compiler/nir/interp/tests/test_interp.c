/* The interpreter judges everything else, so its own results are worked out
 * here from the specifications.
 */
#include "compiler/nir/interp/nir_interp.h"
#include "compiler/nir/nir_text.h"

#include <stdarg.h>

#include <cmocka.h>

#define LANES 8
#define UNDEFINED 777u

/* Each lane has %i, and what it leaves in %r goes to its word of the buffer. */
static const char compute_frame[] = "shader comp \"main\"\n"
                                    "workgroup_size 8 1 1\n"
                                    "shared_bytes 32\n"
                                    "variable 4\n"
                                    "resource storage_buffer set=0 binding=0\n"
                                    "%%out = resource_index 0 resource=0\n"
                                    "%%i = load_local_invocation_index\n"
                                    "%%at = imul %%i, 4\n"
                                    "%%bit = iand %%i, 1\n"
                                    "%%odd = ine %%bit, 0\n"
                                    "%s\n"
                                    "store_ssbo %%out, %%at, %%r\n";

/* Likewise for two quads side by side; %x is the pixel's column as a float. */
static const char fragment_frame[] = "shader frag \"main\"\n"
                                     "resource storage_buffer set=0 binding=0\n"
                                     "%%out = resource_index 0 resource=0\n"
                                     "%%i = load_subgroup_invocation\n"
                                     "%%at = imul %%i, 4\n"
                                     "%%xy = load_pixel_coord\n"
                                     "%%x = extract %%xy component=0\n"
                                     "%s\n"
                                     "store_ssbo %%out, %%at, %%r\n";

struct run {
   bool finished;
   struct error error;
   uint32_t words[LANES];
   struct nir_interp_pixel pixels[LANES];
};

static void
interpret(struct run *r, const char *text, unsigned width, arena *a)
{
   if (setjmp(a->exit->jump))
      fail_msg("line %u: %s", r->error.place, r->error.message);

   struct nir_interp_buffer buffer = {.data = r->words,
                                      .size = sizeof(r->words)};
   struct nir_interp_options options = {
      .shader = nir_parse(text, a, a),
      .width = width,
      .buffers = &buffer,
      .num_buffers = 1,
      .undefined = UNDEFINED,
   };
   r->finished =
      options.shader->info.stage == SHADER_COMPUTE
         ? nir_interp_dispatch(&options, (uint32_t[]){1, 1, 1}, &r->error)
         : nir_interp_shade(&options, r->pixels, LANES, &r->error);
}

/* The last pixel is not covered. */
static struct run
run(const char *frame, unsigned width, const char *body)
{
   struct run r = {0};
   for (unsigned i = 0; i < LANES; i++)
      r.pixels[i] = (struct nir_interp_pixel){
         .x = i / 4 * 2 + i % 2, .y = i / 2 % 2, .live = i < LANES - 1};

   char text[2048];
   snprintf(text, sizeof(text), frame, body);
   struct error_exit exit = {.error = &r.error};
   arena a;
   arena_init(&a, &exit);
   interpret(&r, text, width, &a);
   arena_finish(&a);
   return r;
}

static void
check_words(struct run r, const uint32_t *expected)
{
   assert_string_equal(r.error.message, "");
   for (unsigned i = 0; i < LANES; i++)
      assert_int_equal(r.words[i], expected[i]);
}

#define assert_compute(width, body, ...)                                       \
   check_words(run(compute_frame, width, body), (uint32_t[]){__VA_ARGS__})
#define assert_fragment(body, ...)                                             \
   check_words(run(fragment_frame, LANES, body), (uint32_t[]){__VA_ARGS__})

static void
assert_refused(unsigned width, const char *body, const char *message)
{
   struct run r = run(compute_frame, width, body);
   assert_false(r.finished);
   assert_string_equal(r.error.message, message);
}

static void
phis_swap_and_follow_each_lanes_exit(UNUSED void **state)
{
   assert_compute(8,
                  "loop\n"
                  "%n = phi 0, %next\n %a = phi 10, %b\n %b = phi 20, %a\n"
                  "%mine = ieq %n, %i\n break_if %mine\n"
                  "%next = iadd %n, 1\n %far = ieq %next, 5\n break_if %far\n"
                  "endloop\n"
                  "%r = phi %a, %next",
                  10, 20, 10, 20, 10, 5, 5, 5);
}

static void
a_break_in_an_arm_keeps_its_lanes_out(UNUSED void **state)
{
   assert_compute(8,
                  "loop\n"
                  "if %odd\n break_if true\n else\n endif\n"
                  "%rest = ballot true\n break_if true\n"
                  "endloop\n"
                  "%inside = phi 0, %rest\n %all = ballot true\n"
                  "%r = iadd %inside, %all",
                  0x154, 0xff, 0x154, 0xff, 0x154, 0xff, 0x154, 0xff);
}

static void
scans_skip_inactive_lanes(UNUSED void **state)
{
   assert_compute(8,
                  "if %odd\n %s = exclusive_scan %i reduction=iadd\n"
                  "else\n %t = reduce %i reduction=umax cluster=4\n endif\n"
                  "%r = phi %s, %t",
                  2, 0, 2, 1, 6, 4, 6, 9);
   assert_compute(4, "%r = inclusive_scan %i reduction=iadd", 0, 1, 3, 6, 4, 9,
                  15, 22);
   assert_compute(4, "%r = exclusive_scan %i reduction=imin", INT32_MAX, 0, 0,
                  0, INT32_MAX, 4, 4, 4);
}

static void
inactive_lanes_are_undefined(UNUSED void **state)
{
   assert_compute(8,
                  "if %odd\n %from = ushr %i, 1\n %s = shuffle %at, %from\n"
                  "else\n %t = read_first_invocation %at\n endif\n"
                  "%r = phi %s, %t",
                  0, UNDEFINED, 0, 4, 0, UNDEFINED, 0, 12);
}

static void
a_barrier_waits_for_every_subgroup(UNUSED void **state)
{
   assert_compute(4,
                  "store_shared %at, %i\n barrier memory=4 workgroup=1\n"
                  "%other = ixor %at, 28\n %r = load_shared.1x32 %other",
                  7, 6, 5, 4, 3, 2, 1, 0);
}

static void
variables_belong_to_one_lane(UNUSED void **state)
{
   assert_compute(8,
                  "store_var %bit, %i variable=0 base=1 stride=2\n"
                  "%r = load_var 0 variable=0 base=3 stride=1",
                  UNDEFINED, 1, UNDEFINED, 3, UNDEFINED, 5, UNDEFINED, 7);
}

static void
helpers_give_derivatives_but_do_not_store(UNUSED void **state)
{
   assert_fragment("%first = ieq %i, 1\n demote_if %first\n"
                   "%square = fmul %x, %x\n %d = ddx_fine %square\n"
                   "%r = f2u.32 %d",
                   1, 0, 1, 1, 5, 5, 5, 0);
}

static void
terminated_lanes_do_not_vote(UNUSED void **state)
{
   const char *body = "%first = ieq %i, 1\n demote_if %first\n"
                      "%second = ieq %i, 2\n terminate_if %second\n"
                      "%h = is_helper_invocation\n %some = ballot %h\n"
                      "%all = ballot true\n %r = ixor %all, %some";
   assert_fragment(body, 0x79, 0, 0, 0x79, 0x79, 0x79, 0x79, 0);

   struct run r = run(fragment_frame, LANES, body);
   for (unsigned i = 0; i < LANES; i++)
      assert_int_equal(r.pixels[i].live, 0x79 >> i & 1);
}

static void
misuse_is_an_error(UNUSED void **state)
{
   const char *barrier_in_branch = "%low = ult %i, 4\n if %low\n"
                                   "barrier memory=4 workgroup=1\n"
                                   "else\n endif\n %r = iadd %i, 1";
   assert_refused(8, barrier_in_branch, "only some lanes reach a barrier");
   assert_refused(4, barrier_in_branch, "only some subgroups reach a barrier");
   assert_refused(8, "%r = iadd %at, 4\n store_shared %r, 0",
                  "a write is out of bounds");
   assert_refused(8, "loop\n break_if %odd\n endloop\n %r = iadd %i, 1",
                  "the shader does not end");
   assert_refused(8, "%r = load_pushed base=0",
                  "the interpreter cannot run load_pushed");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(phis_swap_and_follow_each_lanes_exit),
      cmocka_unit_test(a_break_in_an_arm_keeps_its_lanes_out),
      cmocka_unit_test(scans_skip_inactive_lanes),
      cmocka_unit_test(inactive_lanes_are_undefined),
      cmocka_unit_test(a_barrier_waits_for_every_subgroup),
      cmocka_unit_test(variables_belong_to_one_lane),
      cmocka_unit_test(helpers_give_derivatives_but_do_not_store),
      cmocka_unit_test(terminated_lanes_do_not_vote),
      cmocka_unit_test(misuse_is_an_error),
   };
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
