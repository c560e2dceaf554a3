#include "intel/compiler/gen_timer.h"

#include "util/cpu_time.h"

static const char *const phase_names[GEN_PHASE_COUNT] = {
   [GEN_PHASE_TRANSLATE] = "translate", [GEN_PHASE_OPTIMIZE] = "optimize",
   [GEN_PHASE_LINK] = "link",           [GEN_PHASE_LOWER] = "lower",
   [GEN_PHASE_SELECT] = "select",       [GEN_PHASE_PRESSURE] = "pressure",
   [GEN_PHASE_ALLOCATE] = "allocate",   [GEN_PHASE_SCHEDULE] = "schedule",
   [GEN_PHASE_FINALIZE] = "finalize",   [GEN_PHASE_ENCODE] = "encode",
};

void
gen_timer_start(struct gen_timer *timer)
{
   *timer = (struct gen_timer){.last_lap = cpu_ms()};
}

void
gen_timer_add_lap(struct gen_timer *timer, enum gen_phase phase)
{
   double now = cpu_ms();
   timer->ms[phase] += now - timer->last_lap;
   timer->last_lap = now;
}

/* In whole nanoseconds, which read the same in every locale. */
void
gen_timer_print(const struct gen_timer *timer, FILE *out)
{
   char line[32 * GEN_PHASE_COUNT] = "";
   size_t length = 0;

   for (unsigned i = 0; i < GEN_PHASE_COUNT && length < sizeof(line); i++) {
      length += snprintf(line + length, sizeof(line) - length, " %s=%.0f",
                         phase_names[i], timer->ms[i] * 1e6);
   }
   fprintf(out, "; nanoseconds%s\n", line);
}
