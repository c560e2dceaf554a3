/* Reads a case, and has glslangValidator and spirv-as compile its shaders. */
#include "intel/tests/harness/case_file.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MARKER "\n--- "

/* Returns NULL, with errno set, on failure. A zero follows the bytes. */
static char *
read_file(const char *path, size_t *size, arena *a)
{
   struct stat about;
   if (stat(path, &about))
      return NULL;
   *size = about.st_size;
   char *data = arena_zalloc(a, char, *size + 1);

   FILE *file = fopen(path, "rb");
   if (!file)
      return NULL;
   bool complete = fread(data, 1, *size, file) == *size;
   fclose(file);
   return complete ? data : NULL;
}

/* A file in memory that child processes can open by name. */
struct temporary {
   int fd;
   char path[32];
};

static struct temporary
make_temporary(void)
{
   struct temporary t = {.fd = memfd_create("shader", 0)};
   snprintf(t.path, sizeof(t.path), "/dev/fd/%d", t.fd);
   return t;
}

static bool
run_tool(const char **arguments)
{
   pid_t child;
   int status;
   return !posix_spawnp(&child, arguments[0], NULL, NULL, (char **)arguments,
                        environ) &&
          waitpid(child, &status, 0) == child && status == 0;
}

static const char **
command_line(const struct test_case *c, enum shader_stage stage, bool is_glsl,
             const char *input, const char *output, arena *a)
{
   const char **words = arena_zalloc(a, const char *, 16 + c->flags.count);
   const char **at = words;
   *at++ = is_glsl ? "glslangValidator" : "spirv-as";
   if (is_glsl) {
      *at++ = "--quiet";
      *at++ = "-V";
      *at++ = "-g";
      *at++ = "-S";
      *at++ = shader_stage_name(stage);
      vec_foreach(&c->flags, flag)
         *at++ = *flag;
   }
   *at++ = "--target-env";
   *at++ = c->target;
   *at++ = "-o";
   *at++ = output;
   *at = input;
   return words;
}

/* `marker` is the end of the line before the section. Empty lines stand in for
 * the text up to there, so that messages have the case's line numbers.
 */
static void
compile_section(struct test_case *c, const char *text, const char *marker,
                arena *a)
{
   uint32_t line = 2;
   for (const char *at = text; at < marker; at++)
      line += *at == '\n';

   char name[8] = "", language[8] = "";
   sscanf(marker + strlen(MARKER), "%7s %7s", name, language);
   enum shader_stage stage = 0;
   while (stage < SCENE_STAGES && strcmp(name, shader_stage_name(stage)) != 0)
      stage++;
   bool is_glsl = !strcmp(language, "glsl");
   if (stage == SCENE_STAGES || (!is_glsl && strcmp(language, "spirv") != 0))
      error_raise(a->exit, ERROR_INVALID, line, "unknown section '%s %s'", name,
                  language);

   const char *source = strchrnul(marker + 1, '\n');
   const char *end = strstr(source, MARKER);
   int length = end ? (int)(end - source) : (int)strlen(source);
   char *padding = arena_zalloc(a, char, line);
   memset(padding, '\n', line - 1);

   struct temporary input = make_temporary(), output = make_temporary();
   const char **command =
      command_line(c, stage, is_glsl, input.path, output.path, a);
   struct module *module = &c->scene.modules[stage];
   if (dprintf(input.fd, "%s%.*s\n", padding, length, source) > 0 &&
       run_tool(command))
      module->words = (uint32_t *)read_file(output.path, &module->size, a);
   close(input.fd);
   close(output.fd);
   if (!module->words)
      error_raise(a->exit, ERROR_INVALID, line, "%s failed", command[0]);
}

struct test_case
read_case(const char *path, arena *a)
{
   size_t size;
   char *text = read_file(path, &size, a);
   if (!text)
      error_raise(a->exit, ERROR_INVALID, ERROR_NO_PLACE, "%s",
                  strerror(errno));

   struct test_case c = {0};
   const char *marker = strstr(text, MARKER);
   char *header = arena_copy(a, text, size + 1);
   if (marker)
      header[marker - text] = '\0';
   parse_case_header(&c, header, a);

   for (; marker; marker = strstr(marker + 1, MARKER))
      compile_section(&c, text, marker, a);

   const struct module *modules = c.scene.modules;
   bool is_draw = scene_is_draw(&c.scene);
   if (!modules[SHADER_FRAGMENT].size == is_draw ||
       !modules[SHADER_COMPUTE].size != is_draw ||
       !modules[SHADER_TESS_CONTROL].size != !c.scene.patch_vertices ||
       !modules[SHADER_TESS_EVALUATION].size != !c.scene.patch_vertices ||
       (modules[SHADER_VERTEX].size && !is_draw))
      error_raise(a->exit, ERROR_INVALID, ERROR_NO_PLACE,
                  "the shaders do not suit a %s",
                  is_draw ? "draw" : "dispatch");
   return c;
}
