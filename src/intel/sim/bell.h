/* A way for a driver in the same process to look at memory between two packets.
 * It is no part of the hardware, and is there only if sim_options asks for it.
 */
#pragma once

#include "util/macros.h"

struct sim;

/* MI_STORE_DATA_IMM to these eight bytes stores nothing, and rings. */
#define SIM_BELL_ADDRESS 0x1000u

struct sim_bell {
   /* On the streamer's thread, with each dword. */
   void (*ring)(void *data, struct sim *sim, uint32_t value);
   void (*fault)(void *data, const char *message);
   void *data;
};

/* The rest is for ring() to call. */

/* NULL unless the batch has all of it. It lasts until the batch ends. */
void *sim_bell_memory(const struct sim *sim, uint64_t address, size_t size);

/* In which order later workgroups and their threads run, and tiles and a
 * primitive's quads.
 */
enum sim_order {
   SIM_ANY_ORDER, /* On all cores. */
   SIM_FORWARDS,
   SIM_BACKWARDS,
};

void sim_bell_set_order(struct sim *sim, enum sim_order order);
