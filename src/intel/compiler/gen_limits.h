/* The hardware's limits on what a shader may ask for. Each is tested as soon as
 * it shows, so that a refusal does not cost a whole compile.
 */
#pragma once

#include "compiler/nir/nir.h"
#include "intel/dev/gen_device.h"

#define GEN_NARROWEST_SIMD 8
#define GEN_MAX_SCRATCH_BYTES (2u * 1024 * 1024)

/* For a shader as the front end leaves it. */
void gen_check_declarations(const struct gen_device *device,
                            const nir_shader *nir, arena *scratch);

/* `bytes` are those of one thread. */
void gen_check_scratch(uint64_t bytes, struct error_exit *exit);
