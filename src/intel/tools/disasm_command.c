/* `tarn disasm`: prints a file of raw machine code as assembly. */
#include <stdlib.h>

#include "intel/tools/cli.h"
#include "intel/tools/files.h"
#include "intel/tools/source.h"

static bool
disassemble(const char *platform, const struct bytes *code, struct error *error)
{
   if (code->size == 0)
      return error_set(error, ERROR_INVALID, ERROR_NO_PLACE, "it is empty");
   if (has_spirv_magic(code)) {
      return error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                       "it is SPIR-V, not machine code; use tarn compile -S");
   }

   char *text;
   if (!succeeded(tarn_disassemble(platform, code->data, code->size, &text),
                  error))
      return false;

   fputs(text, stdout);
   free(text);
   return true;
}

enum exit_status
disasm_command(int argc, char **argv)
{
   static const struct option long_options[] = {
      {"help", no_argument, NULL, 'h'},
      {0},
   };

   const char *platform = DEFAULT_PLATFORM;
   while (next_option(argc, argv, ":hp:", long_options) == 'p')
      platform = checked_platform(optarg);
   if (argc - optind != 1)
      usage_error("disasm takes one file");

   const char *file = argv[optind];
   struct bytes code;
   struct error error;
   bool ok =
      read_file(file, &code, &error) && disassemble(platform, &code, &error);
   if (!ok)
      print_error(file, &error, "byte");
   free(code.data);
   return ok ? STATUS_DONE : STATUS_BAD_INPUT;
}
