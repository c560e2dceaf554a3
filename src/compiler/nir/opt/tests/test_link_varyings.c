/* Linking takes two shaders, and so cannot be run from tarn-opt. */
#include "compiler/nir/opt/tests/harness.h"

#define VERTEX                                                                 \
   "shader vert\n"                                                             \
   "%a = load_input slot=0\n"                                                  \
   "%b = load_input slot=1\n"

#define FRAGMENT                                                               \
   "shader frag\n"                                                             \
   "%at = load_barycentric\n"

static const char *
to_text(struct harness *h, const nir_shader *s)
{
   char *text;
   size_t size;
   FILE *file = open_memstream(&text, &size);
   nir_print(s, file, &h->scratch);
   fclose(file);

   const char *copy = arena_copy(&h->arena, text, size + 1);
   free(text);
   return copy;
}

/* The vertex and the fragment shader before, then both after. */
static bool
check_link(struct harness *h, const char *const texts[4])
{
   struct nir_pass_runner r[4];
   for (unsigned i = 0; i < 4; i++)
      r[i] = harness_runner(h, nir_parse(texts[i], &h->arena, &h->scratch));

   bool gained_constants = nir_link_varyings(&r[0], &r[1]);
   for (unsigned i = 0; i < 2; i++)
      assert_string_equal(to_text(h, r[i].shader), to_text(h, r[i + 2].shader));
   return gained_constants;
}

static void
test_packs_with_flat_inputs_apart(void **state)
{
   HARNESS(h, state);
   const char *const texts[] = {
      VERTEX "store_output %a slot=2\n"
             "store_output %b slot=5 component=3\n"
             "store_output %a slot=9\n"
             "store_output %b slot=10\n"
             "store_output %a slot=11\n"
             "store_output %a slot=32\n",
      FRAGMENT "%flat = load_input slot=2\n"
               "%x = load_interpolated_input %at slot=5 component=3\n"
               "%y = load_interpolated_input %at slot=9\n"
               "%again = load_interpolated_input %at slot=10\n"
               "store_shared 0, %flat, %x, %y, %again\n",
      VERTEX "store_output %a slot=32\n"
             "store_output %b slot=0\n"
             "store_output %a slot=0 component=1\n"
             "store_output %a slot=1\n",
      FRAGMENT "%flat = load_input slot=1\n"
               "%x = load_interpolated_input %at slot=0\n"
               "%y = load_interpolated_input %at slot=0 component=1\n"
               "store_shared 0, %flat, %x, %y, %x\n",
   };
   assert_false(check_link(h, texts));
}

static void
test_forwards_constants(void **state)
{
   HARNESS(h, state);
   const char *const texts[] = {
      VERTEX "store_output 1.5 slot=0\n",
      FRAGMENT "%x = load_interpolated_input %at slot=0\n"
               "%unwritten = load_input slot=1\n"
               "store_shared 0, %x, %unwritten\n",
      VERTEX,
      FRAGMENT "store_shared 0, 1.5, 0\n",
   };
   assert_true(check_link(h, texts));
}

static void
test_leaves_packed_varyings_and_built_ins(void **state)
{
   HARNESS(h, state);
   const char *vertex = VERTEX "store_output %a slot=0\n"
                               "store_output 2 slot=34\n";
   const char *fragment = FRAGMENT "%x = load_interpolated_input %at slot=0\n"
                                   "%layer = load_input slot=34\n"
                                   "store_shared 0, %x, %layer\n";
   assert_false(
      check_link(h, (const char *[]){vertex, fragment, vertex, fragment}));
}

static void
test_finds_cull_distances_behind_clip_distances(void **state)
{
   HARNESS(h, state);
   const char *vertex = "shader vert\nclip_distances 3\ncull_distances 2\n";
   const char *const texts[] = {
      vertex,
      "shader frag\ncull_distances 2\n"
      "%at = load_barycentric\n"
      "%x = load_interpolated_input %at slot=36 component=1\n"
      "store_shared 0, %x\n",
      vertex,
      "shader frag\nclip_distances 3\ncull_distances 2\n"
      "%at = load_barycentric\n"
      "%x = load_interpolated_input %at slot=37\n"
      "store_shared 0, %x\n",
   };
   assert_false(check_link(h, texts));
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      harness_test(test_packs_with_flat_inputs_apart),
      harness_test(test_forwards_constants),
      harness_test(test_leaves_packed_varyings_and_built_ins),
      harness_test(test_finds_cull_distances_behind_clip_distances),
   };
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
