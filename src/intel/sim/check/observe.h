/* What the simulator does for an observer. */
#pragma once

#include "intel/sim/check/observer.h"
#include "intel/sim/units/message.h"

/* Faults if there is none. */
void observe_message(const struct message *m);

/* For a thread that has reached the limit of instructions. */
void observe_endless_thread(struct eu_thread *t);

/* Lets threads pass a barrier that the others never reach. The observer knows
 * of it already. Returns whether there were any.
 */
bool observe_deadlock(struct sim_workgroup *group);
