/* Tells a file's language, and has Khronos's tools translate text to SPIR-V.
 *
 * The tools read the text from standard input. That way they never see a byte
 * order mark, which they reject, nor a file name that looks like an option.
 */
#include "intel/tools/source.h"

#include <ctype.h>
#include <libgen.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <strings.h>

#include "intel/tools/cli.h"
#include "intel/tools/source_text.h"
#include "intel/tools/subprocess.h"

enum language {
   LANGUAGE_SPIRV,
   LANGUAGE_ASSEMBLY,
   LANGUAGE_GLSL,
   LANGUAGE_HLSL,
};

struct source {
   const char *path;
   enum language language;
   const char *stage; /* As glslang names it, or NULL. */
   const char *entry;
   const char *text;
   bool with_lines;
};

/* Returns what follows `prefix`, or NULL if `text` does not start with it. */
static const char *
after(const char *text, const char *prefix)
{
   return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

/* Shortens *length if the name ends there with a dot and `extension`. */
static bool
strip_extension(const char *name, size_t *length, const char *extension)
{
   size_t size = strlen(extension);
   if (*length <= size || name[*length - size - 1] != '.' ||
       strncasecmp(name + *length - size, extension, size))
      return false;

   *length -= size + 1;
   return true;
}

/* Stages that Tarn lacks are listed too, so that they are refused by name. */
static const char *
stage_of(const char *name, size_t length)
{
   static const char *const stages[] = {
      "vert", "frag", "comp", "tesc",  "tese",  "geom",  "mesh",
      "task", "rgen", "rint", "rahit", "rchit", "rmiss", "rcall",
   };
   for (size_t i = 0; i < ARRAY_SIZE(stages); i++) {
      if (strip_extension(name, &length, stages[i]))
         return stages[i];
   }
   return NULL;
}

bool
has_spirv_magic(const struct bytes *file)
{
   uint32_t word = 0;
   memcpy(&word, file->data, MIN2(file->size, sizeof(word)));
   return word == SpvMagicNumber || word == __builtin_bswap32(SpvMagicNumber);
}

bool
has_shader_name(const char *path)
{
   size_t length = strlen(path);
   if (strip_extension(path, &length, "spv") ||
       strip_extension(path, &length, "spvasm"))
      return true;
   if (!strip_extension(path, &length, "hlsl"))
      strip_extension(path, &length, "glsl");
   return stage_of(path, length);
}

static enum language
language_of(const char *path, const struct bytes *file, const char **stage)
{
   if (has_spirv_magic(file))
      return LANGUAGE_SPIRV;

   size_t length = strlen(path);
   bool hlsl = strip_extension(path, &length, "hlsl");
   bool glsl = !hlsl && strip_extension(path, &length, "glsl");
   *stage = stage_of(path, length);
   if (hlsl)
      return LANGUAGE_HLSL;
   if (glsl || *stage)
      return LANGUAGE_GLSL;

   /* Assembly has no settled extension, and may come through a pipe. */
   if (strip_extension(path, &length, "spvasm") ||
       strstr(file->data, "OpCapability"))
      return LANGUAGE_ASSEMBLY;
   return LANGUAGE_SPIRV;
}

/* Makes one line of a tool's complaint: its first error, which the rest mostly
 * follow from.
 */
static bool
translation_error(const char *tool, const char *log, struct error *error)
{
   const char *line = strcasestr(log, "error: ");
   line = line ? line + strlen("error: ") : log;

   /* glslang calls our file stdin, and spirv-as gives bare numbers. */
   const char *in_file = after(line, TRANSLATED_FILE_NAME ":");
   if (in_file)
      line = in_file;

   int length = (int)strcspn(line, "\r\n");
   while (length > 0 && line[length - 1] == ' ')
      length--;
   return error_set(error, ERROR_INVALID, ERROR_NO_PLACE, "%s: %s%.*s", tool,
                    isdigit((unsigned char)*line) ? "line " : "", length, line);
}

static bool
run_translator(const struct source *source, const char *const *argv,
               const char *package, struct bytes *spirv, struct error *error)
{
   struct subprocess_result result;
   bool ok = subprocess_run(argv, package, source->text, &result, error);

   /* For HLSL this is a mere warning, and may come with an empty shader. */
   if (ok && strstr(result.log.data, "Entry point not found")) {
      ok = error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                     "it has no function '%s'; name one with --entry",
                     source->entry);
   }
   if (ok && !result.succeeded)
      ok = translation_error(argv[0], result.log.data, error);

   free(result.log.data);
   if (ok)
      *spirv = result.output;
   else
      free(result.output.data);
   return ok;
}

/* The version changes what a module means, and spirv-dis leaves it only in a
 * comment.
 */
static bool
assemble(const struct source *source, struct bytes *spirv, struct error *error)
{
   static const char comment[] = "; Version: 1.";
   char version[] = "spv1.6";
   const char *found = strstr(source->text, comment);
   if (found && isdigit((unsigned char)found[strlen(comment)]))
      version[strlen(version) - 1] = found[strlen(comment)];

   const char *argv[] = {"spirv-as", "--target-env",    version,
                         "-o",       SUBPROCESS_OUTPUT, NULL};
   return run_translator(source, argv, "spirv-tools", spirv, error);
}

static bool
run_glslang(const struct source *source, struct bytes *spirv,
            struct error *error)
{
   bool hlsl = source->language == LANGUAGE_HLSL;
   if (!source->stage) {
      return error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                       "its name does not tell the stage; call it "
                       "NAME.vert.%1$s, NAME.frag.%1$s or NAME.comp.%1$s",
                       hlsl ? "hlsl" : "glsl");
   }

   char *path = checked_memory(strdup(source->path));
   char *include = checked_memory(malloc(strlen(path) + sizeof("-I.")));
   sprintf(include, "-I%s", dirname(path));

   /* For GLSL the list ends before HLSL's options. */
   const char *argv[] = {
      "glslangValidator",
      "--stdin",
      "-S",
      source->stage,
      "--target-env",
      "vulkan1.2",
      "-o",
      SUBPROCESS_OUTPUT,
      "--quiet",
      include,
      source->with_lines ? "-g" : "-V",
      "-V",
      hlsl ? "-D" : NULL,
      "--amb",
      "--aml",
      "-e",
      source->entry,
      NULL,
   };
   bool ok = run_translator(source, argv, "glslang-tools", spirv, error);
   if (ok && source->with_lines)
      restore_source_text(spirv, source->text);
   free(include);
   free(path);
   return ok;
}

static bool
translate(struct source *source, struct bytes *file, struct bytes *spirv,
          struct error *error)
{
   source->text = checked_text(file, error);
   if (!source->text)
      return false;

   /* spirv-as ends a comment only at a line feed. */
   for (char *c = file->data; (c = strchr(c, '\r')); c++) {
      if (c[1] != '\n')
         *c = '\n';
   }

   return source->language == LANGUAGE_ASSEMBLY
             ? assemble(source, spirv, error)
             : run_glslang(source, spirv, error);
}

bool
load_spirv(const char *path, const char *entry, bool with_lines,
           struct bytes *spirv, struct error *error)
{
   struct bytes file;
   if (!read_file(path, &file, error))
      return false;

   struct source source = {
      .path = path, .entry = entry ? entry : "main", .with_lines = with_lines};
   source.language = language_of(path, &file, &source.stage);
   if (source.language == LANGUAGE_SPIRV) {
      *spirv = file;
      return true;
   }

   bool ok = translate(&source, &file, spirv, error);
   free(file.data);
   return ok;
}
