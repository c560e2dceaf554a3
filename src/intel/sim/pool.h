/* Spreads independent items of work, such as workgroups or screen tiles, over
 * the host's cores.
 */
#pragma once

#include "intel/sim/sim_private.h"

/* Runs one item. `worker` is this host thread's own view of the GPU: the same
 * memory and state, which it may not change, with its own error exit, `run`
 * arena and counters. worker->worker is below SIM_MAX_WORKERS, and can index
 * the caller's own totals. It may fault, or return false with `error` set.
 */
typedef bool sim_task(struct sim *worker, uint64_t item, void *data,
                      struct error *error);

/* Runs items 0 to count - 1, and returns when all have ended. Of several
 * faults it reports that of the lowest item, whatever the timing was. Starting
 * a host thread costs some tens of microseconds, so small jobs are best passed
 * as one item.
 */
bool sim_run_parallel(struct sim *sim, uint64_t count, sim_task *task,
                      void *data, struct error *error);
