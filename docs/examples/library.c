/* Compiles the first entry point of the SPIR-V on standard input, and prints
 * its assembly.
 */
#include <stdio.h>
#include <stdlib.h>

#include <tarn.h>

static void
check(tarn_error *error)
{
   if (!error)
      return;

   if (tarn_error_get_offset(error) != TARN_NO_OFFSET)
      fprintf(stderr, "word %u: ", tarn_error_get_offset(error));
   fprintf(stderr, "%s\n", tarn_error_get_message(error));
   tarn_error_free(error);
   exit(EXIT_FAILURE);
}

int
main(void)
{
   static char spirv[1 << 24];
   size_t size = fread(spirv, 1, sizeof(spirv), stdin);

   tarn_module *module;
   tarn_shader *shader;
   check(tarn_module_create("tgl", spirv, size, &module));
   check(tarn_shader_create(module, 0, &shader));
   check(tarn_compile(&shader, 1));

   char *assembly;
   const void *code = tarn_shader_get_code(shader, &size);
   check(tarn_disassemble("tgl", code, size, &assembly));
   printf("// SIMD%d\n%s", (int)tarn_shader_get_stat(shader, TARN_STAT_SIMD),
          assembly);

   free(assembly);
   tarn_shader_free(shader);
   tarn_module_free(module);
   return EXIT_SUCCESS;
}
