/* The tarn command: reads TARN_DEBUG and hands over to a subcommand. */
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
   exit(flush_output(STATUS_DONE));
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

static void
do_nothing(UNUSED int number)
{
}

int
main(int argc, char **argv)
{
   setvbuf(stderr, NULL, _IOLBF, BUFSIZ);

   /* Past a file size limit, a write should fail so that we can clean up. The
    * commands that we start would inherit SIG_IGN, but not a handler.
    */
   const struct sigaction carry_on = {.sa_handler = do_nothing};
   if (signal(SIGXFSZ, SIG_IGN) != SIG_IGN)
      sigaction(SIGXFSZ, &carry_on, NULL);

   return flush_output(run(argc - 1, argv + 1));
}
