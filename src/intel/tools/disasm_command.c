/* `tarn disasm`: prints a file of raw machine code as assembly, or an
 * estimate of its cycles.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "intel/isa/gen_cycles.h"
#include "intel/tools/cli.h"
#include "intel/tools/compile/source.h"
#include "intel/tools/files.h"

typedef bool printer(const char *platform, const struct bytes *code,
                     struct error *error);

static bool
is_machine_code(const struct bytes *code, struct error *error)
{
   if (code->size == 0)
      return error_set(error, ERROR_INVALID, ERROR_NO_PLACE, "it is empty");
   if (has_spirv_magic(code)) {
      return error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                       "it is SPIR-V, not machine code; use tarn compile -S");
   }
   return true;
}

static bool
print_assembly(const char *platform, const struct bytes *code,
               struct error *error)
{
   char *text;
   if (!succeeded(tarn_disassemble(platform, code->data, code->size, &text),
                  error))
      return false;

   fputs(text, stdout);
   free(text);
   return true;
}

static bool
print_cycles(const char *platform, const struct bytes *code,
             struct error *error)
{
   struct gen_estimate estimate;
   if (!gen_estimate_cycles(gen_device_by_name(platform),
                            (const uint8_t *)code->data, code->size, &estimate,
                            error))
      return false;

   printf("%" PRIu64 " cycles, %" PRIu64 " stalled\n", estimate.cycles,
          estimate.stalls);
   return true;
}

static bool
print_file(printer *print, const char *platform, const char *file)
{
   struct bytes code;
   struct error error;
   bool ok = read_file(file, &code, &error) && is_machine_code(&code, &error) &&
             print(platform, &code, &error);
   if (!ok)
      print_error(file, &error, "byte");
   free(code.data);
   return ok;
}

enum exit_status
disasm_command(int argc, char **argv)
{
   const char *platform = DEFAULT_PLATFORM;
   printer *print = print_assembly;
   int option;
   while ((option = next_option(argc, argv, &disasm_syntax)) != -1) {
      if (option == 'p')
         platform = checked_platform(optarg);
      else
         print = print_cycles;
   }
   if (optind == argc || (argc - optind > 1 && print == print_assembly))
      usage_error("disasm takes one file, or several with --cycles");

   /* Going on after a failure would put the lines out of step with the files.
    */
   for (int i = optind; i < argc; i++) {
      if (!print_file(print, platform, argv[i]))
         return STATUS_BAD_INPUT;
   }
   return STATUS_DONE;
}
