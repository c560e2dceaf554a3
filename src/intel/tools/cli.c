/* Options and messages that the subcommands of the tarn command share. */
#include "intel/tools/cli.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>

#include "intel/dev/gen_device.h"

void
print_help(void)
{
   puts(
      "Tarn compiles shaders to machine code for Intel GPUs.\n"
      "\n"
      "usage: tarn compile [OPTION]... FILE-OR-FOLDER...\n"
      "       tarn diff [--max LIMIT]... [--max-total LIMIT]... OLD.json "
      "NEW.json\n"
      "       tarn disasm [-p skl|tgl] FILE\n"
      "       tarn disasm [-p skl|tgl] --cycles FILE...\n"
      "       tarn run [-p skl|tgl] [--driver tarn|anv] [--simd N] [--check]\n"
      "                -- COMMAND...\n"
      "       tarn sweep [--skip NAME,...] [--pictures FOLDER] -- COMMAND...\n"
      "       tarn --help | --version\n"
      "\n"
      "compile reads SPIR-V, its assembly (.spvasm), GLSL (.vert, .frag, "
      ".comp,\n"
      "or NAME.frag.glsl) and HLSL (NAME.frag.hlsl). disasm prints raw "
      "machine\n"
      "code as assembly. A FILE of - is standard input. run runs a Vulkan\n"
      "program on a simulated GPU, through Tarn's driver or Mesa's ANV,\n"
      "and passes on its status. diff lists the shaders that are helped\n"
      "and hurt between two outputs of compile --json. sweep runs a program\n"
      "under each behaviour that an Intel GPU may show, and names the first\n"
      "draw or dispatch whose output differs.\n"
      "\n"
      "  -p skl|tgl       Skylake (Gen9) or Tiger Lake (Gen12, the default)\n"
      "  --entry NAME     compile this entry point only\n"
      "  --simd 8|16|32   the SIMD width of fragment and compute shaders\n"
      "  --spec ID=VALUE  set a specialization constant; may be repeated\n"
      "  --link           join the shaders into one graphics pipeline\n"
      "  -o OUT           write one kernel's raw machine code\n"
      "  -S               print assembly, with the source lines\n"
      "  --html OUT       write a page that links source, IR and assembly\n"
      "  -j N             compile on N threads; the default is one for each "
      "core\n"
      "  --stats          print statistics\n"
      "  --json           print statistics and errors as JSON\n"
      "  --cycles         estimate the cycles of machine code, with a model\n"
      "  --max LIMIT      fail if a shader grows by more, as in cycles=5%\n"
      "  --max-total LIMIT  likewise for the sum over all shaders\n"
      "  --check          report what the program's shaders do wrong\n"
      "  --sarif OUT      also write the findings as SARIF\n"
      "  --suppress RULE[:FILE[:LINE]]  leave such findings out\n"
      "  --suppressions FILE            likewise, one on each line\n"
      "  --skip NAME,...  leave these behaviours out of a sweep\n"
      "  --pictures FOLDER  where a sweep puts pictures of differences\n"
      "\n"
      "Exit status: 0 done, 1 bad input or a finding, 2 bad usage.\n"
      "TARN_DEBUG=help lists the debugging flags.");
}

void
usage_error(const char *format, ...)
{
   va_list args;
   va_start(args, format);
   fputs("tarn: ", stderr);
   vfprintf(stderr, format, args);
   fputs("\nTry 'tarn --help'.\n", stderr);
   va_end(args);
   exit(STATUS_BAD_USAGE);
}

int
next_option(int argc, char **argv, const char *letters,
            const struct option *options)
{
   int option = getopt_long(argc, argv, letters, options, NULL);
   if (option == 'h') {
      print_help();
      exit(STATUS_DONE);
   }
   if (option == ':')
      usage_error("%s needs a value", argv[optind - 1]);
   if (option == '?' && optopt > UINT8_MAX)
      usage_error("%s: this option takes no value", argv[optind - 1]);
   if (option == '?' && optopt)
      usage_error("%s has no option -%c", argv[0], optopt);
   if (option == '?')
      usage_error("%s has no option %s", argv[0], argv[optind - 1]);
   return option;
}

const char *
checked_platform(const char *name)
{
   if (!gen_device_by_name(name))
      usage_error("-p takes skl or tgl, not '%s'", name);
   return name;
}

const char *
checked_simd(const char *width)
{
   if (strcmp(width, "8") && strcmp(width, "16") && strcmp(width, "32"))
      usage_error("--simd takes 8, 16 or 32, not '%s'", width);
   return width;
}

void *
checked_memory(void *memory)
{
   if (!memory) {
      fputs("tarn: out of memory\n", stderr);
      exit(STATUS_BAD_INPUT);
   }
   return memory;
}

char *
format_text(const char *format, ...)
{
   va_list arguments;
   char *text;

   va_start(arguments, format);
   int length = vasprintf(&text, format, arguments);
   va_end(arguments);
   return checked_memory(length < 0 ? NULL : text);
}

void
print_escaped(FILE *out, const char *text)
{
   for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
      if (iscntrl(*c))
         fprintf(out, "\\x%02x", *c);
      else
         putc(*c, out);
   }
}

bool
succeeded(tarn_error *failure, struct error *error)
{
   if (!failure)
      return true;

   error_set(error, ERROR_INVALID, tarn_error_get_offset(failure), "%s",
             tarn_error_get_message(failure));
   tarn_error_free(failure);
   return false;
}

void
describe_error(const struct error *error, const char *unit,
               char text[ERROR_TEXT_SIZE])
{
   if (error->place == ERROR_NO_PLACE) {
      snprintf(text, ERROR_TEXT_SIZE, "%s", error->message);
   } else {
      snprintf(text, ERROR_TEXT_SIZE, "%s %u: %s", unit, error->place,
               error->message);
   }
}

void
print_complaint(FILE *out, const char *file, const char *text)
{
   fputs("tarn: ", out);
   print_escaped(out, file);
   fputs(": ", out);
   print_escaped(out, text);
   putc('\n', out);
}

void
print_error(const char *file, const struct error *error, const char *unit)
{
   char text[ERROR_TEXT_SIZE];
   describe_error(error, unit, text);

   fflush(stdout); /* Keeps the order when both streams go to one place. */
   print_complaint(stderr, file, text);
}
