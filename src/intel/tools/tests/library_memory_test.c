/* Each allocation of the library fails in turn, on two_stages.spvasm. */
#include <stdio.h>
#include <stdlib.h>
#include <tarn.h>

#include "intel/sim/tests/check.h"
#include "util/tests/heap.h"

#define LEVEL_ID 7

/* Enough that the assembly outgrows the buffers that gather it. */
#define COPIES 32

struct job {
   const char *platform;
   uint32_t words[256];
   size_t size;
   char assembly[1 << 18]; /* From the first run, which has no fault. */
};

static bool
ran_out_of_memory(tarn_error *error)
{
   if (!error)
      return false;

   assert_true(heap_recover());
   assert_int_equal(tarn_error_get_kind(error), TARN_ERROR_MEMORY);
   assert_string_equal(tarn_error_get_message(error), "out of memory");
   tarn_error_free(error);
   return true;
}

/* A call that fails gives no result, and works when it is made again. */
#define RETRY(call, result)                                                    \
   while (ran_out_of_memory(call))                                             \
   assert_null(result)

static void
check_assembly(struct job *job, const tarn_shader *shader)
{
   static char copies[1 << 16];
   size_t size;
   const void *code = tarn_shader_get_code(shader, &size);
   char *text;

   assert_in_range(size, 1, sizeof(copies) / COPIES);
   for (unsigned i = 0; i < COPIES; i++)
      memcpy(copies + i * size, code, size);
   RETRY(tarn_disassemble(job->platform, copies, COPIES * size, &text), text);

   if (!job->assembly[0])
      snprintf(job->assembly, sizeof(job->assembly), "%s", text);
   assert_true(strlen(text) > BUFSIZ && !strcmp(text, job->assembly));
   free(text);
}

static void
compile(void *data)
{
   struct job *job = data;
   tarn_module *module;
   tarn_shader *shaders[2];

   heap_begin_faults();
   RETRY(tarn_module_create(job->platform, job->words, job->size, &module),
         module);
   for (unsigned i = 0; i < 2; i++) {
      RETRY(tarn_shader_create(module, i, &shaders[i]), shaders[i]);
      RETRY(tarn_shader_set_constant(shaders[i], LEVEL_ID, "3"),
            tarn_shader_get_stage(shaders[i]));
   }
   RETRY(tarn_compile(shaders, 2), tarn_shader_get_stage(shaders[0])
                                      ?: tarn_shader_get_stage(shaders[1]));
   check_assembly(job, shaders[1]);

   tarn_shader_free(shaders[0]);
   tarn_shader_free(shaders[1]);
   tarn_module_free(module);
}

static void
refuse(void *data)
{
   const struct job *job = data;
   tarn_module *module;

   heap_begin_faults();
   tarn_error *error =
      tarn_module_create("tgl", job->words, job->size - 4, &module);
   assert_null(module);
   assert_int_equal(tarn_error_get_kind(error),
                    heap_recover() ? TARN_ERROR_MEMORY : TARN_ERROR_INVALID);
   tarn_error_free(error);
}

static void
compiling_and_disassembling(void **state)
{
   static const char *const platforms[] = {"skl", "tgl"};
   struct job *job = *state;

   for (size_t i = 0; i < ARRAY_SIZE(platforms); i++) {
      job->platform = platforms[i];
      job->assembly[0] = '\0';
      assert_true(heap_fail_in_turn(compile, job) > 15);
   }
}

static void
refusing_a_module(void **state)
{
   assert_true(heap_fail_in_turn(refuse, *state) > 2);
}

int
main(int argc, char **argv)
{
   static struct job job;
   FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
   if (!file)
      return EXIT_FAILURE;
   job.size = fread(job.words, 1, sizeof(job.words), file);
   fclose(file);

   const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(compiling_and_disassembling, &job),
      cmocka_unit_test_prestate(refusing_a_module, &job),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
