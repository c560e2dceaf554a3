/* Turns a file in any of the languages that `tarn compile` reads into SPIR-V.
 */
#pragma once

#include "intel/tools/cli.h"
#include "intel/tools/files.h"

/* In either byte order. */
bool has_spirv_magic(const struct bytes *file);

/* Whether the name alone says that it is a whole shader, and no include. */
bool has_shader_name(const char *path);

/* What a translated file is called in its module's line information. */
#define TRANSLATED_FILE_NAME "stdin"

/* The user's name for a file that a translated one includes. */
const char *included_file_name(const char *name);

/* How to read GLSL and HLSL. */
struct source_options {
   const char *stage; /* For a file whose name tells none; or NULL. */
   const char *entry; /* Of HLSL; NULL means main. */
   struct words macros, include_folders;
   bool with_lines; /* Keep the text and the line numbers. */
};

bool load_spirv(const char *path, const struct source_options *options,
                struct bytes *spirv, struct error *error);
