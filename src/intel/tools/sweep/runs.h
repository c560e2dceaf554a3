/* Runs the command of `tarn sweep` once, and collects what its devices left. */
#pragma once

#include "intel/vulkan/sweep/protocol.h"

struct device_result {
   char *files;      /* Their path, without a suffix. */
   const char *name; /* The same for its counterpart in each run. */
   struct sweep_result facts;
};

struct outcome {
   const struct sweep_run *run;   /* NULL until it has run. */
   int status;                    /* As waitpid() gives it. */
   char *log;                     /* The file with all that it printed. */
   struct device_result *devices; /* In the order of their first work. */
   size_t count;
};

/* Returns the folder for the runs' files, or NULL after a message. From then
 * on, a signal that would end this process stops the command instead.
 */
char *begin_runs(void);

/* Removes the folder, and then ends the process if there was such a signal. */
void end_runs(char *folder);

/* Returns false after a signal, or after a message. */
bool run_once(char *const *command, const char *folder,
              const struct sweep_run *run, struct outcome *outcome);
void free_outcome(struct outcome *outcome);

/* NULL if that run has no counterpart of the device. */
const struct device_result *find_device(const struct outcome *outcome,
                                        const struct device_result *device);

static inline uint64_t
count_work(const struct device_result *device)
{
   return device ? device->facts.draws + device->facts.dispatches : 0;
}
