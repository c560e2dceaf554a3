/* Prints the assembly of the first entry point of the SPIR-V on stdin. */
#include <stdio.h>
#include <stdlib.h>
#include <tarn.h>

int
main(void)
{
   static char spirv[1 << 24];
   size_t size = fread(spirv, 1, sizeof(spirv), stdin);
   tarn_module *module = NULL;
   tarn_shader *shader = NULL;
   char *text = NULL;

   tarn_error *error = tarn_module_create("tgl", spirv, size, &module);
   error = error ? error : tarn_shader_create(module, 0, &shader);
   error = error ? error : tarn_compile(&shader, 1);
   const void *code = error ? NULL : tarn_shader_get_code(shader, &size);
   error = error ? error : tarn_disassemble("tgl", code, size, &text);
   int status = error ? EXIT_FAILURE : EXIT_SUCCESS;
   if (error)
      fprintf(stderr, "%s\n", tarn_error_get_message(error));
   else
      fputs(text, stdout);
   free(text);
   tarn_shader_free(shader);
   tarn_module_free(module);
   tarn_error_free(error);
   return status;
}
