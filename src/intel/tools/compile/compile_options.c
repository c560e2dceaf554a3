/* The command line of `tarn compile`. */
#include "intel/tools/compile/compile_options.h"

#include <ctype.h>
#include <stdlib.h>

#include "compiler/shader_info.h"
#include "intel/tools/compile/folders.h"
#include "intel/tools/compile/jobs.h"

static void
add_constant(struct compile_options *options, const char *text)
{
   char *end;
   unsigned long long id = strtoull(text, &end, 10);
   if (!isdigit((unsigned char)*text) || id > UINT32_MAX || end[0] != '=' ||
       !end[1])
      usage_error("--spec takes a number and a value, as in 0=64, not '%s'",
                  text);

   options->constants = checked_memory(
      reallocarray(options->constants, options->num_constants + 1,
                   sizeof(*options->constants)));
   options->constants[options->num_constants++] =
      (struct constant_option){.id = id, .value = end + 1};
}

static uint32_t
checked_threads(const char *text)
{
   char *end;
   unsigned long count = strtoul(text, &end, 10);
   if (*end || count < 1 || count > MAX_THREADS)
      usage_error("-j takes a number from 1 to %d, not '%s'", MAX_THREADS,
                  text);
   return count;
}

static void
add_macro(struct compile_options *options, const char *text)
{
   if ((!isalpha((unsigned char)*text) && *text != '_') ||
       strpbrk(text, "\r\n"))
      usage_error("-D takes NAME or NAME=VALUE on one line, not '%s'", text);
   add_word(&options->source.macros, "%s", text);
}

static const char *
checked_stage(const char *name)
{
   for (enum shader_stage stage = 0; stage < SHADER_STAGE_COUNT; stage++) {
      if (!strcmp(name, shader_stage_name(stage)))
         return name;
   }
   usage_error("--stage takes vert, tesc, tese, geom, frag or comp, not '%s'",
               name);
}

/* Leaving out the page's name must not cost the first shader. */
static void
check_page(const struct compile_options *options)
{
   if (has_shader_name(options->page) || is_spirv_file(options->page))
      usage_error(
         "--html takes the name of the page to write, and '%s' is a shader's",
         options->page);
   if (!strcmp(options->page, "-") &&
       (options->assembly || options->stats || options->json))
      usage_error("--html - leaves no room for -S, --stats or --json");
   if (options->output && !strcmp(options->page, options->output))
      usage_error("--html and -o name the same file");
   for (uint32_t i = 0; i < options->num_files; i++) {
      if (is_same_regular_file(options->page, options->files[i]))
         usage_error("--html would overwrite an input file");
   }
}

static void
check_files(const struct compile_options *options)
{
   if (options->num_files == 0)
      usage_error("compile needs a file");
   if (!options->output)
      return;

   if (options->num_files > 1 || is_folder(options->files[0]))
      usage_error("-o writes one kernel, so it takes one file");
   if (is_same_regular_file(options->output, options->files[0]))
      usage_error("-o would overwrite the input file");
}

struct compile_options
parse_compile_options(int argc, char **argv)
{
   struct compile_options options = {.platform = DEFAULT_PLATFORM};
   int option;
   while ((option = next_option(argc, argv, &compile_syntax)) != -1) {
      switch (option) {
      case 'p': options.platform = checked_platform(optarg); break;
      case 'o': options.output = optarg; break;
      case 'S': options.assembly = true; break;
      case 'j': options.threads = checked_threads(optarg); break;
      case OPTION_HTML: options.page = optarg; break;
      case OPTION_ENTRY: options.entry = options.source.entry = optarg; break;
      case OPTION_STAGE: options.source.stage = checked_stage(optarg); break;
      case 'D': add_macro(&options, optarg); break;
      case 'I': add_word(&options.source.include_folders, "%s", optarg); break;
      case OPTION_SIMD:
         options.simd = strtoul(checked_simd(optarg), NULL, 10);
         break;
      case OPTION_SPEC: add_constant(&options, optarg); break;
      case OPTION_LINK: options.link = true; break;
      case OPTION_STATS: options.stats = true; break;
      case OPTION_JSON: options.json = true; break;
      }
   }
   options.files = argv + optind;
   options.num_files = argc - optind;
   if (options.page)
      check_page(&options);
   check_files(&options);
   return options;
}

void
free_compile_options(struct compile_options *options)
{
   free_words(&options->source.macros);
   free_words(&options->source.include_folders);
   free(options->constants);
}
