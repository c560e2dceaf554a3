/* Turns a file in any of the languages that `tarn compile` reads into SPIR-V.
 */
#pragma once

#include "intel/tools/files.h"

/* In either byte order. */
bool has_spirv_magic(const struct bytes *file);

/* Whether the name alone says that it is a whole shader, and no include. */
bool has_shader_name(const char *path);

/* What a translated file is called in its module's line information. */
#define TRANSLATED_FILE_NAME "stdin"

/* `entry` is the function to compile if the file is HLSL; NULL means main. GLSL
 * and HLSL keep their text and line numbers if `with_lines` is set.
 */
bool load_spirv(const char *path, const char *entry, bool with_lines,
                struct bytes *spirv, struct error *error);
