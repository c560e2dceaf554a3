/* `tarn run`: sets up the environment in which Vulkan programs find the
 * simulated GPU, and then becomes the command.
 */
#include <errno.h>
#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "intel/tools/files.h"
#include "intel/tools/run/check_run.h"

#define PRELOAD_NAME "libtarn-preload.so"
#define DRIVER_NAME "libvulkan_tarn.so"
#define MANIFEST_NAME "tarn_icd.json"
#define ANV_LIBRARY "libvulkan_intel.so"
#define ANV_MANIFESTS                                                          \
   "{/etc,/usr/local/share,/usr/share}/vulkan/icd.d/intel_icd{.x86_64,}.json"

/* The simulator has no compression of colour or depth. */
#define ANV_DEBUG_FLAGS "noccs,nofc,nohiz"

static bool
complain(const char *name, const char *problem)
{
   print_complaint(stderr, name, problem);
   return false;
}

static void
set_variable(const char *name, const char *value)
{
   if (setenv(name, value, true))
      checked_memory(NULL);
}

/* Either part may be NULL or empty. */
static void
set_list(const char *name, const char *first, char separator, const char *last)
{
   bool has_first = first && *first, has_last = last && *last;
   char *list = has_first && has_last
                   ? format_text("%s%c%s", first, separator, last)
                   : format_text("%s", has_first  ? first
                                       : has_last ? last
                                                  : "");
   set_variable(name, list);
   free(list);
}

static void
add_to_list(const char *name, char separator, const char *item)
{
   set_list(name, getenv(name), separator, item);
}

static void
choose_manifest(const char *path)
{
   set_variable("VK_DRIVER_FILES", path);
   set_variable("VK_ICD_FILENAMES", path);
}

/* Children may change their directory, so the path is made absolute. */
static bool
choose_if_anv(const char *manifest)
{
   char *path = realpath(manifest, NULL);
   struct bytes text = {0};
   struct error error;

   bool is_anv =
      path && read_file(path, &text, &error) && strstr(text.data, ANV_LIBRARY);
   if (is_anv)
      choose_manifest(path);
   free(text.data);
   free(path);
   return is_anv;
}

/* The variable often names another driver, left over from other work. */
static bool
choose_named_anv(const char *variable)
{
   const char *value = getenv(variable);
   char *list = checked_memory(strdup(value ? value : "")), *rest = list;
   bool found = false;

   while (rest && !found)
      found = choose_if_anv(strsep(&rest, ":"));
   free(list);
   return found;
}

static bool
choose_anv(void)
{
   if (choose_named_anv("VK_DRIVER_FILES") ||
       choose_named_anv("VK_ICD_FILENAMES"))
      return true;

   glob_t installed = {0};
   bool found = false;
   glob(ANV_MANIFESTS, GLOB_BRACE, NULL, &installed);
   for (size_t i = 0; i < installed.gl_pathc && !found; i++)
      found = choose_if_anv(installed.gl_pathv[i]);
   globfree(&installed);
   return found || complain("Mesa's ANV was not found",
                            "install mesa-vulkan-drivers, or name its manifest "
                            "in VK_DRIVER_FILES");
}

/* The dynamic loader splits LD_PRELOAD at spaces, but not its search path. */
static bool
preload_from(const char *folder)
{
   char *path = format_text("%s/" PRELOAD_NAME, folder);
   bool usable = false;

   if (access(path, R_OK)) {
      complain(path, strerror(errno));
   } else if (strpbrk(folder, ":;")) {
      complain(path, "a library cannot be preloaded from a path with : or ;");
   } else {
      bool has_space = strchr(folder, ' ');
      if (has_space)
         set_list("LD_LIBRARY_PATH", folder, ':', getenv("LD_LIBRARY_PATH"));
      add_to_list("LD_PRELOAD", ':', has_space ? PRELOAD_NAME : path);
      usable = true;
   }
   free(path);
   return usable;
}

/* The full path of `folder`, seen from the command, if `name` is in it. */
static char *
folder_near_command(const char *folder, const char *name)
{
   char *program = realpath("/proc/self/exe", NULL);
   char *path =
      format_text("%s/%s/%s", program ? dirname(program) : "", folder, name);
   char *found = realpath(path, NULL);
   char *result = found ? format_text("%s", dirname(found)) : NULL;

   free(found);
   free(path);
   free(program);
   return result;
}

/* The folder that holds one of Tarn's files: `built` in a build folder, and
 * otherwise the installed one, which may have moved along with the command.
 */
static char *
find_folder(const char *built, const char *name)
{
   char *folder = folder_near_command(built, name);
   if (!folder)
      folder = folder_near_command(TARN_LIBRARY_FOLDER_FROM_COMMAND, name);
   return folder ? folder : format_text("%s", TARN_LIBRARY_FOLDER);
}

static bool
set_up_anv(void)
{
   char *folder = find_folder(".", PRELOAD_NAME);
   bool usable = choose_anv() && preload_from(folder);

   free(folder);
   add_to_list("INTEL_DEBUG", ',', ANV_DEBUG_FLAGS);
   add_to_list("MESA_VK_WSI_DEBUG", ',', "sw");
   return usable;
}

static bool
set_up_tarn(const char *simd)
{
   char *folder = find_folder("../vulkan", DRIVER_NAME);
   char *manifest = format_text("%s/" MANIFEST_NAME, folder);
   bool usable = false;

   if (access(manifest, R_OK))
      complain(manifest, strerror(errno));
   else if (strchr(manifest, ':'))
      complain(manifest, "the Vulkan loader cannot take a path with :");
   else
      usable = true;

   choose_manifest(manifest);
   if (simd)
      set_variable("TARN_SIMD", simd);
   free(manifest);
   free(folder);
   return usable;
}

static bool
names_zink(const char *variable)
{
   const char *value = getenv(variable);
   return value && !strcmp(value, "zink");
}

/* For those who ask for OpenGL over Vulkan. Unless Mesa's loader knows of Zink,
 * windows stay black; and if it is told to use software, Zink takes no GPU.
 */
static void
set_up_zink(void)
{
   if (names_zink("GALLIUM_DRIVER") ||
       names_zink("MESA_LOADER_DRIVER_OVERRIDE")) {
      set_variable("MESA_LOADER_DRIVER_OVERRIDE", "zink");
      unsetenv("LIBGL_ALWAYS_SOFTWARE");
   }
}

bool
set_up_driver(void)
{
   set_up_zink();
   return set_up_tarn(NULL);
}

enum exit_status
run_command(int argc, char **argv)
{
   const char *platform = getenv("TARN_PLATFORM");
   if (!platform || !*platform)
      platform = DEFAULT_PLATFORM;

   const char *driver = "tarn", *simd = NULL, *sarif = NULL;
   bool checks = false, needs_check = false;
   for (int option; (option = next_option(argc, argv, &run_syntax)) != -1;) {
      needs_check |= option == OPTION_SARIF || option == OPTION_SUPPRESS ||
                     option == OPTION_SUPPRESSIONS;
      switch (option) {
      case OPTION_DRIVER: driver = optarg; break;
      case OPTION_SIMD: simd = checked_simd(optarg); break;
      case OPTION_CHECK: checks = true; break;
      case OPTION_SARIF: sarif = optarg; break;
      case OPTION_SUPPRESS: check_suppress(optarg); break;
      case OPTION_SUPPRESSIONS: check_suppress_from(optarg); break;
      default: platform = checked_platform(optarg);
      }
   }

   bool is_anv = !strcmp(driver, "anv");
   if (optind == argc)
      usage_error("run needs a command to run");
   if (!is_anv && strcmp(driver, "tarn"))
      usage_error("--driver takes tarn or anv, not '%s'", driver);
   if (is_anv && (simd || checks))
      usage_error("%s is for Tarn's driver, not for anv",
                  simd ? "--simd" : "--check");
   if (needs_check && !checks)
      usage_error("--sarif, --suppress and --suppressions need --check");

   if (!(is_anv ? set_up_anv() : set_up_tarn(simd)))
      return STATUS_BAD_INPUT;
   set_variable("TARN_PLATFORM", platform);
   set_up_zink();

   if (checks)
      exit(check_run(argv + optind, sarif));
   execvp(argv[optind], argv + optind);
   complain(argv[optind], strerror(errno));
   return STATUS_BAD_INPUT;
}
