/* What the tarn command needs beyond tarn.h. It is not installed, and the
 * shared library does not export it.
 */
#pragma once

#include <stdio.h>

#include "intel/compiler/gen_compile.h"
#include "intel/compiler/tarn.h"

struct tarn_extras {
   uint32_t debug; /* enum gen_debug_flags */
   FILE *log;      /* For those that print. */
   arena *maps;    /* Unless NULL, each shader gets a source map in it. */
   bool ir_text;
};

tarn_error *tarn_compile_with_extras(tarn_shader *const *shaders,
                                     uint32_t count,
                                     const struct tarn_extras *extras);

const struct gen_source_map *tarn_shader_get_map(const tarn_shader *shader);
const struct spirv_module *tarn_module_get_spirv(const tarn_module *module);
