/* Tells a file's language, and has Khronos's tools translate text to SPIR-V.
 *
 * The tools read the text from standard input. That way they never see a byte
 * order mark, which they reject, nor a file name that looks like an option.
 */
#include "intel/tools/compile/source.h"

#include <ctype.h>
#include <libgen.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <strings.h>

#include "intel/tools/compile/source_text.h"
#include "intel/tools/compile/subprocess.h"

/* Twice the largest module, and little enough to refuse a larger one cheaply.
 */
#define MAX_SHADER_MIB 128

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
   const struct source_options *options;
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

const char *
included_file_name(const char *name)
{
   return after(name, SUBPROCESS_OUR_FOLDER) ?: name;
}

/* `stage` is left as it is unless the name tells it. */
static enum language
language_of(const char *path, const struct bytes *file, const char **stage)
{
   if (has_spirv_magic(file))
      return LANGUAGE_SPIRV;

   size_t length = strlen(path);
   bool hlsl = strip_extension(path, &length, "hlsl");
   bool glsl = !hlsl && strip_extension(path, &length, "glsl");
   const char *named_stage = stage_of(path, length);
   *stage = named_stage ?: *stage;
   if (hlsl)
      return LANGUAGE_HLSL;
   if (glsl || named_stage)
      return LANGUAGE_GLSL;

   /* Assembly has no settled extension, and may come through a pipe. */
   if (strip_extension(path, &length, "spvasm") ||
       strstr(file->data, "OpCapability"))
      return LANGUAGE_ASSEMBLY;
   return *stage || strstr(file->data, "#version") ? LANGUAGE_GLSL
                                                   : LANGUAGE_SPIRV;
}

/* That of UTF-8 or of UTF-16. */
static bool
has_byte_order_mark(const char *name, size_t length)
{
   char *path = checked_memory(strndup(name, length));
   struct bytes file;
   struct error error;
   bool has_mark =
      read_file(path, &file, &error) &&
      (after(file.data, "\xef\xbb\xbf") || after(file.data, "\xff\xfe") ||
       after(file.data, "\xfe\xff"));
   free(file.data);
   free(path);
   return has_mark;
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
   line = in_file ?: included_file_name(line);

   int length = (int)strcspn(line, "\r\n");
   const char *place = memmem(line, length, ":1: ", strlen(":1: "));
   if (!in_file && place && has_byte_order_mark(line, place - line)) {
      return error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                       "%.*s: an included file cannot have a byte order mark; "
                       "save it as UTF-8 without one",
                       (int)(place - line), line);
   }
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

static void
add_include_folder(struct words *command, const char *folder)
{
   add_word(command, "-I%s%s", *folder == '/' ? "" : SUBPROCESS_OUR_FOLDER,
            folder);
}

static struct words
glslang_command(const struct source *source)
{
   const struct source_options *options = source->options;
   const char *common[] = {
      "glslangValidator",
      "--stdin",
      "-S",
      source->stage,
      "--target-env",
      "vulkan1.2",
      "-o",
      SUBPROCESS_OUTPUT,
      "--quiet",
      options->with_lines ? "-g" : "-V",
      "-V",
   };
   const char *hlsl[] = {"-D", "--amb", "--aml", "-e", source->entry};
   struct words command = {0};

   for (size_t i = 0; i < ARRAY_SIZE(common); i++)
      add_word(&command, "%s", common[i]);
   for (size_t i = 0; source->language == LANGUAGE_HLSL && i < ARRAY_SIZE(hlsl);
        i++)
      add_word(&command, "%s", hlsl[i]);
   for (uint32_t i = 0; i < options->macros.count; i++) {
      const char *macro = options->macros.data[i];
      add_word(&command, "-D%s%s", macro, strchr(macro, '=') ? "" : "=1");
   }

   char *path = checked_memory(strdup(source->path));
   add_include_folder(&command, dirname(path));
   free(path);
   for (uint32_t i = 0; i < options->include_folders.count; i++)
      add_include_folder(&command, options->include_folders.data[i]);
   add_include_folder(&command, ".");
   return command;
}

static bool
run_glslang(const struct source *source, struct bytes *spirv,
            struct error *error)
{
   if (!source->stage) {
      return error_set(
         error, ERROR_INVALID, ERROR_NO_PLACE,
         "its name does not tell the stage; give --stage, or call "
         "it NAME.vert.%1$s, NAME.frag.%1$s or NAME.comp.%1$s",
         source->language == LANGUAGE_HLSL ? "hlsl" : "glsl");
   }

   struct words command = glslang_command(source);
   bool ok = run_translator(source, (const char *const *)command.data,
                            "glslang-tools", spirv, error);
   if (ok && source->options->with_lines)
      restore_source_text(spirv, source->text);
   free_words(&command);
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
load_spirv(const char *path, const struct source_options *options,
           struct bytes *spirv, struct error *error)
{
   struct bytes file;
   if (!read_file_within(path, MAX_SHADER_MIB, &file, error))
      return false;

   struct source source = {
      .path = path,
      .stage = options->stage,
      .entry = options->entry ?: "main",
      .options = options,
   };
   source.language = language_of(path, &file, &source.stage);
   if (source.language == LANGUAGE_SPIRV) {
      *spirv = file;
      return true;
   }

   bool ok = translate(&source, &file, spirv, error);
   free(file.data);
   return ok;
}
