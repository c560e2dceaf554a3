/* The tarn command: reads TARN_DEBUG and hands over to a subcommand. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "intel/compiler/gen_compile.h"
#include "intel/tools/cli.h"

static _Noreturn void
list_debug_flags(void)
{
   puts("TARN_DEBUG takes these flags, separated by commas:");
   for (const struct gen_debug_option *o = gen_debug_options; o->name; o++)
      printf("  %-12s %s\n", o->name, o->help);
   exit(STATUS_DONE);
}

static uint32_t
debug_flags(const char *list)
{
   const char *unknown = NULL;
   uint32_t flags = gen_parse_debug_flags(list, &unknown);
   if (!unknown)
      return flags;

   int length = strcspn(unknown, GEN_DEBUG_SEPARATORS);
   if (length == 4 && !strncmp(unknown, "help", length))
      list_debug_flags();
   usage_error("TARN_DEBUG has no flag '%.*s'; TARN_DEBUG=help lists them",
               length, unknown);
}

static enum exit_status
run(int argc, char **argv)
{
   uint32_t debug = debug_flags(getenv("TARN_DEBUG"));
   if (argc < 1)
      usage_error("name a command: compile, diff, disasm, run or sweep");
   if (!strcmp(argv[0], "run"))
      return run_command(argc, argv);
   if (!strcmp(argv[0], "sweep"))
      return sweep_command(argc, argv);

   /* Past a file size limit, a write should fail so that we can clean up. */
   signal(SIGXFSZ, SIG_IGN);

   if (!strcmp(argv[0], "compile"))
      return compile_command(argc, argv, debug);
   if (!strcmp(argv[0], "diff"))
      return diff_command(argc, argv);
   if (!strcmp(argv[0], "disasm"))
      return disasm_command(argc, argv);

   if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h"))
      print_help();
   else if (!strcmp(argv[0], "--version"))
      printf("tarn %s\n", tarn_version());
   else
      usage_error("there is no command '%s'", argv[0]);
   return STATUS_DONE;
}

int
main(int argc, char **argv)
{
   setvbuf(stderr, NULL, _IOLBF, BUFSIZ);

   enum exit_status status = run(argc - 1, argv + 1);
   if (fflush(stdout) != 0 || ferror(stdout)) {
      fprintf(stderr, "tarn: cannot write to standard output: %s\n",
              strerror(errno));
      return STATUS_BAD_INPUT;
   }
   return status;
}
