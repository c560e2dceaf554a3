/* Stands in for malloc(), mmap() and pthread_create() in a whole test program,
 * libraries included, to count what is held and to fail on demand.
 *
 * It affects the thread that calls heap_watch(), and those that it then starts.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Of what was allocated since heap_watch(), and of all open files. */
struct heap_usage {
   size_t blocks, bytes, files;
};

void heap_watch(void);
struct heap_usage heap_usage(void);

/* Runs `attempt` with its first allocation failing, then its second, and so on,
 * both alone and with all later ones. Fails the cmocka test if a run
 * leaks. Returns how many allocations there were to fail.
 */
unsigned heap_fail_in_turn(void (*attempt)(void *data), void *data);

/* Within an attempt, only allocations between these two fail. */
void heap_begin_faults(void);
void heap_end_faults(void);

/* Whether an allocation has failed in this attempt since the last call. If so,
 * no other will.
 */
bool heap_recover(void);
