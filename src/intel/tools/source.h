/* Turns a file in any of the languages that `tarn compile` reads into SPIR-V.
 */
#pragma once

#include "intel/tools/files.h"

/* In either byte order. */
bool has_spirv_magic(const struct bytes *file);

/* `entry` is the function to compile if the file is HLSL; NULL means main. */
bool load_spirv(const char *path, const char *entry, struct bytes *spirv,
                struct error *error);
