/* The back end, from lowered NIR to a kernel's code. */
#pragma once

#include "intel/compiler/gen_compile.h"
#include "intel/compiler/gen_timer.h"

/* Fills the rest of the kernel, with memory from `results`. It resets
 * `scratch`, and adds a little to `work`.
 */
void gen_generate(const struct gen_compile_request *request,
                  const struct gen_stage_request *stage, const nir_shader *nir,
                  arena *work, arena *scratch, arena *results,
                  struct gen_timer *timer, struct gen_kernel *kernel);
