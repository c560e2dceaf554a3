/* Finds missing fences. A barrier does not wait for a thread's writes, so what
 * a thread takes into one unfenced is not there for the rest of its workgroup.
 */
#pragma once

#include "intel/sim/units/message.h"

/* Call for each access of a compute thread. An atomic counts as a write. */
void fences_check(const struct message *m, enum eu_memory memory,
                  const uint8_t *host, unsigned size, bool write);

void fences_send(struct eu_thread *t, enum eu_memory memory);
void fences_reach_barrier(struct eu_thread *t);
