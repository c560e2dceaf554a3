/* The options that every driver's GPU starts with, so that none of them depends
 * on the driver.
 */
#include "intel/sim/i915/i915_private.h"

#define FLAG(member)                                                           \
   {                                                                           \
#member, offsetof(struct sim_options, member)                            \
   }

static const struct flag {
   const char *name;
   size_t offset;
} flags[] = {
   FLAG(cautious),      FLAG(fused),
   FLAG(fused_loops),   FLAG(fused_descriptors),
   FLAG(perturb_math),  FLAG(reverse_threads),
   FLAG(count),         FLAG(zero_shared),
   FLAG(scatter_quads),
};

static bool
set_flag(struct sim_options *options, const char *name, size_t length)
{
   for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
      if (!strncmp(flags[i].name, name, length) && !flags[i].name[length])
         return *((bool *)options + flags[i].offset) = true;
   }
   return false;
}

bool
i915_read_environment(struct sim_options *options, struct error *error)
{
   const char *text = getenv("TARN_SIM");

   *options = (struct sim_options){.host_threads = sim_host_cores()};
   while (text && *(text += strspn(text, ", "))) {
      size_t length = strcspn(text, ", ");
      if (!set_flag(options, text, length)) {
         return error_set(error, ERROR_INVALID, ERROR_NO_PLACE,
                          "TARN_SIM has no flag '%.*s'", (int)length, text);
      }
      text += length;
   }
   return true;
}
