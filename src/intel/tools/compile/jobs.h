/* Runs jobs on all cores, with the output that one core would give. */
#pragma once

#include <stdio.h>

#include "util/macros.h"

#define MAX_THREADS 256

struct jobs {
   uint32_t count;
   uint32_t threads; /* 0 for one on each core that the process may use. */
   /* On any thread. What it writes reaches standard output and standard error
    * after that of all earlier jobs.
    */
   void *(*run)(void *data, uint32_t index, FILE *out, FILE *err);
   /* Gets what each job returned, one at a time and in order. */
   void (*finish)(void *data, void *result);
   void *data;
};

/* Meanwhile it counts the jobs on standard error, if that is a terminal. */
void run_jobs(const struct jobs *jobs);
