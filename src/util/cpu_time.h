/* The clock that compile times are read from. */
#pragma once

#include <time.h>

/* Milliseconds of this thread's CPU time, since others may be compiling too. */
static inline double
cpu_ms(void)
{
   struct timespec now;
   clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
   return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}
