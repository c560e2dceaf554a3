/* A debugger's window into running threads. With an observer, the messages that
 * a kernel sends to the null function go to it. The simulator does not know
 * what they mean.
 */
#pragma once

#include "util/macros.h"

/* Its masks have bit 0 for the thread's channel 0. */
struct sim_thread_view {
   /* No two host threads have the same `worker` at once. One runs a workgroup,
    * or a thread that is in none, to its end before it starts another.
    */
   unsigned worker;
   unsigned number; /* Within its workgroup. */
   uint32_t dispatched, active;
};

/* A SIMD32 thread sends two messages of 16 channels. */
struct sim_probe {
   struct sim_thread_view thread;
   uint32_t function; /* The descriptor, without its lengths. */
   uint32_t enable;
   unsigned first_channel, width;
   /* Each has the message's channels side by side, starting with the first. */
   const uint32_t *data, *poison;
   uint32_t *reply; /* NULL if it takes none. It starts as zeros. */
};

struct sim_observer {
   /* Returns the channels whose reply is poison. Any worker may call it. */
   uint32_t (*probe)(void *data, const struct sim_probe *probe);
   /* Before a thread faults for never ending: where its loop ends. */
   void (*endless)(void *data, const struct sim_thread_view *thread,
                   uint32_t offset);
   /* When nothing runs any more, and before the batch's fences signal. */
   void (*batch_ended)(void *data);
   void *data;
};
