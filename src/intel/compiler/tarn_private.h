/* What the tarn command needs beyond tarn.h. It is not installed, and the
 * shared library does not export it.
 */
#pragma once

#include <stdio.h>

#include "intel/compiler/tarn.h"

/* tarn_compile() with gen_debug_flags. Those that print write to `log`. */
tarn_error *tarn_compile_with_debug(tarn_shader *const *shaders, uint32_t count,
                                    uint32_t debug, FILE *log);
