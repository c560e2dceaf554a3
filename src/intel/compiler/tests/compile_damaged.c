/* Has the front end's test_mutations.c test the whole compiler, with every
 * validator on.
 */
#include "compiler/spirv/spirv_source.h"
#include "compiler/spirv/tests/harness.h"
#include "intel/compiler/gen_compile.h"

static void
compile_for_each_device(struct module_file file, arena *a)
{
   const struct gen_device *devices[] = {&gen_device_skl, &gen_device_tgl,
                                         &gen_device_tgl};
   if (setjmp(a->exit->jump))
      return;

   for (size_t i = 0; i < ARRAY_SIZE(devices); i++) {
      struct spirv_supported_capabilities supported;
      gen_supported_capabilities(devices[i], &supported);

      struct gen_compile_request request = {
         .device = devices[i],
         .stages[0].module = spirv_parse(file.words, file.size, &supported, a),
         .num_stages = 1,
         .source_map = i != 1,
         .check = i == 2,
         .check_bounds = true,
         .check_races = true,
         .debug = GEN_DEBUG_VALIDATE,
      };
      spirv_read_source(request.stages[0].module, a);

      struct gen_kernel kernel;
      uint32_t failed_stage;
      if (!gen_compile(&request, a, &kernel, a->exit->error, &failed_stage))
         return;
   }
}

struct error
try_damaged_module(struct module_file file)
{
   struct error error = {0};
   struct error_exit exit = {.error = &error};
   arena a;

   arena_init(&a, &exit);
   compile_for_each_device(file, &a);
   arena_finish(&a);
   return error;
}
