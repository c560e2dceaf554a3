/* The CPU time of each phase of one compile, for TARN_DEBUG=time. */
#pragma once

#include <stdio.h>

enum gen_phase {
   GEN_PHASE_TRANSLATE,
   GEN_PHASE_OPTIMIZE,
   GEN_PHASE_LINK,
   GEN_PHASE_LOWER,
   GEN_PHASE_SELECT,
   GEN_PHASE_PRESSURE,
   GEN_PHASE_ALLOCATE,
   GEN_PHASE_SCHEDULE,
   GEN_PHASE_FINALIZE,
   GEN_PHASE_ENCODE,
   GEN_PHASE_COUNT,
};

struct gen_timer {
   double last_lap, ms[GEN_PHASE_COUNT];
};

void gen_timer_start(struct gen_timer *timer);
void gen_timer_add_lap(struct gen_timer *timer, enum gen_phase phase);
void gen_timer_print(const struct gen_timer *timer, FILE *out);

/* Gives the time since the last lap to `phase`. `timer` may be NULL. */
static inline void
gen_lap(struct gen_timer *timer, enum gen_phase phase)
{
   if (timer)
      gen_timer_add_lap(timer, phase);
}
