/* Calls the shared library as an application does, on two_stages.spvasm. */
#include <locale.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tarn.h>

#include <cmocka.h>

enum {
   VERTEX_ENTRY,
   FRAGMENT_ENTRY,
};

#define LEVEL_ID 7
#define FIRST_INSTRUCTION_WORD 5

struct fixture {
   uint32_t words[256];
   size_t size;
   tarn_module *module;
   tarn_shader *vertex, *fragment;
};

static void
assert_ok(tarn_error *error)
{
   if (error)
      fail_msg("%s", tarn_error_get_message(error));
}

static void
assert_error(tarn_error *error, enum tarn_error_kind kind, const char *words)
{
   assert_non_null(error);
   assert_int_equal(tarn_error_get_kind(error), kind);
   assert_non_null(strstr(tarn_error_get_message(error), words));
   tarn_error_free(error);
}

static int
set_up(void **state)
{
   struct fixture *f = *state;
   assert_ok(tarn_module_create("tgl", f->words, f->size, &f->module));
   assert_ok(tarn_shader_create(f->module, VERTEX_ENTRY, &f->vertex));
   assert_ok(tarn_shader_create(f->module, FRAGMENT_ENTRY, &f->fragment));
   return 0;
}

static int
tear_down(void **state)
{
   struct fixture *f = *state;
   tarn_shader_free(f->vertex);
   tarn_shader_free(f->fragment);
   tarn_module_free(f->module);
   return 0;
}

static bool
same_code(const tarn_shader *a, const tarn_shader *b)
{
   size_t size_a, size_b;
   const void *code_a = tarn_shader_get_code(a, &size_a);
   const void *code_b = tarn_shader_get_code(b, &size_b);
   return size_a > 0 && size_a == size_b && !memcmp(code_a, code_b, size_a);
}

static void
entry_points_are_listed(void **state)
{
   struct fixture *f = *state;
   assert_int_equal(tarn_module_get_entry_count(f->module), 2);
   assert_string_equal(tarn_module_get_entry_name(f->module, 0), "vs");
   assert_string_equal(tarn_module_get_entry_name(f->module, 1), "fs");
   assert_null(tarn_module_get_entry_name(f->module, 2));
}

static void
code_statistics_and_assembly_agree(void **state)
{
   struct fixture *f = *state;
   assert_ok(tarn_shader_set_simd(f->fragment, 8));
   assert_ok(tarn_compile(&f->fragment, 1));
   assert_string_equal(tarn_shader_get_stage(f->fragment), "frag");
   assert_int_equal(tarn_shader_get_stat(f->fragment, TARN_STAT_SIMD), 8);
   assert_int_equal(tarn_shader_get_stat(f->fragment, TARN_STAT_SENDS), 1);
   assert_int_equal(tarn_shader_get_stat(f->fragment, TARN_STAT_LOOPS), 0);
   assert_int_equal(tarn_shader_get_stat(f->fragment, 1000), -1);

   size_t size;
   const void *code = tarn_shader_get_code(f->fragment, &size);
   char *text;
   assert_ok(tarn_disassemble("tgl", code, size, &text));
   assert_non_null(strstr(text, "EOT"));
   free(text);

   assert_error(tarn_disassemble("tgl", code, size - 1, &text),
                TARN_ERROR_INVALID, "");
   assert_null(text);
}

static void
numbers_have_a_point_in_any_locale(void **state)
{
   struct fixture *f = *state;
   size_t size;
   char *text;

   assert_non_null(setlocale(LC_ALL, "de_DE"));
   assert_ok(tarn_shader_set_constant(f->fragment, LEVEL_ID, "0.5"));
   assert_ok(tarn_compile(&f->fragment, 1));
   assert_ok(tarn_compile(&f->vertex, 1));
   const void *code = tarn_shader_get_code(f->vertex, &size);
   assert_ok(tarn_disassemble("tgl", code, size, &text));
   assert_non_null(strstr(text, "0.625:f"));
   assert_string_equal(localeconv()->decimal_point, ",");
   free(text);
   setlocale(LC_ALL, "C");
}

static void
linking_drops_an_unread_output(void **state)
{
   struct fixture *f = *state;
   assert_ok(tarn_compile(&f->vertex, 1));
   int64_t alone = tarn_shader_get_stat(f->vertex, TARN_STAT_INSTRUCTIONS);

   assert_ok(tarn_compile((tarn_shader *[]){f->fragment, f->vertex}, 2));
   assert_string_equal(tarn_shader_get_stage(f->vertex), "vert");
   assert_in_range(tarn_shader_get_stat(f->vertex, TARN_STAT_INSTRUCTIONS), 1,
                   alone - 1);
}

static void
the_last_value_of_a_constant_counts(void **state)
{
   struct fixture *f = *state;
   tarn_shader *other;
   assert_ok(tarn_shader_create(f->module, FRAGMENT_ENTRY, &other));
   assert_ok(tarn_compile(&f->fragment, 1));

   assert_ok(tarn_shader_set_constant(other, LEVEL_ID, "0.7"));
   assert_ok(tarn_compile(&other, 1));
   assert_false(same_code(f->fragment, other));

   assert_ok(tarn_shader_set_constant(other, LEVEL_ID, "0.3"));
   assert_ok(tarn_compile(&other, 1));
   assert_true(same_code(f->fragment, other));
   tarn_shader_free(other);
}

static void
a_failure_names_the_shader_and_leaves_no_result(void **state)
{
   struct fixture *f = *state;
   tarn_shader *both[] = {f->vertex, f->fragment};
   assert_ok(tarn_compile(both, 2));
   assert_ok(tarn_shader_set_constant(f->fragment, LEVEL_ID, "bright"));

   tarn_error *error = tarn_compile(both, 2);
   assert_non_null(error);
   assert_int_equal(tarn_error_get_shader(error), 1);
   assert_error(error, TARN_ERROR_INVALID, "bright");

   size_t size = 1;
   assert_null(tarn_shader_get_code(f->vertex, &size));
   assert_int_equal(size, 0);
   assert_null(tarn_shader_get_stage(f->vertex));
   assert_int_equal(tarn_shader_get_stat(f->vertex, TARN_STAT_SIMD), -1);
}

static void
an_unsupported_capability_is_named_with_its_word(void **state)
{
   enum {
      CAPABILITY_KERNEL = 6
   };
   struct fixture copy = *(struct fixture *)*state;
   copy.words[FIRST_INSTRUCTION_WORD + 1] = CAPABILITY_KERNEL;

   tarn_error *error =
      tarn_module_create("skl", copy.words, copy.size, &copy.module);
   assert_null(copy.module);
   assert_non_null(error);
   assert_in_range(tarn_error_get_offset(error), FIRST_INSTRUCTION_WORD,
                   FIRST_INSTRUCTION_WORD + 1);
   assert_error(error, TARN_ERROR_UNSUPPORTED, "Kernel");
}

static void
wrong_arguments_are_errors(void **state)
{
   struct fixture *f = *state;
   const enum tarn_error_kind kind = TARN_ERROR_ARGUMENT;
   tarn_module *module;
   tarn_shader *shader;
   assert_error(tarn_module_create("hsw", f->words, f->size, &module), kind,
                "platform");
   assert_error(tarn_module_create("tgl", NULL, 4, &module), kind, "NULL");
   assert_error(tarn_shader_create(f->module, 2, &shader), kind, "entry point");
   assert_error(tarn_shader_set_simd(f->fragment, 12), kind, "SIMD");
   assert_error(tarn_shader_set_constant(f->fragment, 0, NULL), kind, "NULL");
   assert_error(tarn_compile(NULL, 0), kind, "pipeline");
   assert_error(tarn_compile((tarn_shader *[]){NULL}, 1), kind, "NULL");

   assert_ok(tarn_module_create("skl", f->words, f->size, &module));
   assert_ok(tarn_shader_create(module, FRAGMENT_ENTRY, &shader));
   assert_error(tarn_compile((tarn_shader *[]){f->vertex, shader}, 2), kind,
                "platforms");
   tarn_shader_free(shader);
   tarn_module_free(module);
}

static void
the_input_may_be_unaligned_and_freed(void **state)
{
   struct fixture *f = *state;
   char *bytes = malloc(f->size + 1);
   memcpy(bytes + 1, f->words, f->size);
   tarn_module *module;
   assert_ok(tarn_module_create("tgl", bytes + 1, f->size, &module));
   memset(bytes, 0, f->size + 1);
   free(bytes);

   tarn_shader *shader;
   assert_ok(tarn_shader_create(module, VERTEX_ENTRY, &shader));
   assert_ok(tarn_compile(&shader, 1));
   assert_ok(tarn_compile(&f->vertex, 1));
   assert_true(same_code(shader, f->vertex));
   tarn_shader_free(shader);
   tarn_module_free(module);
}

/* Returns the first error. */
static void *
compile_repeatedly(void *shader)
{
   tarn_error *error = NULL;
   for (int i = 0; i < 200 && !error; i++)
      error = tarn_compile((tarn_shader *[]){shader}, 1);
   return error;
}

static void
threads_share_a_module(void **state)
{
   struct fixture *f = *state;
   tarn_shader *other;
   assert_ok(tarn_shader_create(f->module, VERTEX_ENTRY, &other));

   pthread_t thread;
   void *error;
   assert_int_equal(pthread_create(&thread, NULL, compile_repeatedly, other),
                    0);
   assert_ok(compile_repeatedly(f->vertex));
   assert_int_equal(pthread_join(thread, &error), 0);
   assert_ok(error);
   assert_true(same_code(f->vertex, other));
   tarn_shader_free(other);
}

int
main(int argc, char **argv)
{
   struct fixture f = {0};
   FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
   if (!file)
      return EXIT_FAILURE;
   f.size = fread(f.words, 1, sizeof(f.words), file);
   fclose(file);

#define TEST(name)                                                             \
   cmocka_unit_test_prestate_setup_teardown(name, set_up, tear_down, &f)
   const struct CMUnitTest tests[] = {
      TEST(entry_points_are_listed),
      TEST(code_statistics_and_assembly_agree),
      TEST(numbers_have_a_point_in_any_locale),
      TEST(linking_drops_an_unread_output),
      TEST(the_last_value_of_a_constant_counts),
      TEST(a_failure_names_the_shader_and_leaves_no_result),
      TEST(an_unsupported_capability_is_named_with_its_word),
      TEST(wrong_arguments_are_errors),
      TEST(the_input_may_be_unaligned_and_freed),
      TEST(threads_share_a_module),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
