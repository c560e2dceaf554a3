#include "intel/compiler/gen_limits.h"

#include "compiler/nir/nir_passes.h"

#define MAX_WORKGROUP_INVOCATIONS 1024

/* Optimising a longer shader takes too much to learn that its arrays stay. */
#define LONG_SHADER_INSTRS (1u << 19)

static void
check_workgroup(const struct gen_device *device, const struct shader_info *info,
                struct error_exit *exit)
{
   const uint32_t *size = info->workgroup_size;
   double invocations = (double)size[0] * size[1] * size[2];

   if (invocations < 1 || invocations > MAX_WORKGROUP_INVOCATIONS) {
      error_raise(exit, ERROR_LIMIT, ERROR_NO_PLACE,
                  "a workgroup of %u x %u x %u is outside the limit of 1 to %u "
                  "invocations",
                  size[0], size[1], size[2], MAX_WORKGROUP_INVOCATIONS);
   }
   if (info->shared_bytes > device->max_shared_bytes) {
      error_raise(exit, ERROR_LIMIT, ERROR_NO_PLACE,
                  "%u bytes of workgroup memory are past the limit of %u",
                  info->shared_bytes, device->max_shared_bytes);
   }
}

void
gen_check_declarations(const struct gen_device *device, const nir_shader *nir,
                       arena *scratch)
{
   if (nir->info.stage == SHADER_COMPUTE)
      check_workgroup(device, &nir->info, scratch->exit);
   if (nir->instrs.count > LONG_SHADER_INSTRS) {
      gen_check_scratch(nir_estimate_scratch(nir, scratch) * GEN_NARROWEST_SIMD,
                        scratch->exit);
   }
}

void
gen_check_scratch(uint64_t bytes, struct error_exit *exit)
{
   if (bytes > GEN_MAX_SCRATCH_BYTES) {
      error_raise(exit, ERROR_LIMIT, ERROR_NO_PLACE,
                  "local variables and spills are past the limit of %u bytes "
                  "for a thread",
                  GEN_MAX_SCRATCH_BYTES);
   }
}
