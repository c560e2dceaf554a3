/* A hardware context, as the kernel interface sees it. */
#pragma once

#include <stdatomic.h>

#include "intel/sim/sim_private.h"

/* The only register that the host may read. */
#define REG_TIMESTAMP 0x2358

#define STREAMER_MESSAGE_SIZE 512

struct streamer;

struct streamer_batch {
   uint64_t address;
   const struct sim_mapping *mappings; /* All that it may touch. */
   unsigned mapping_count;
   /* Another thread may set this to end the batch early, without a fault. */
   const atomic_bool *cancelled;
};

/* `options` may be NULL. Returns NULL when out of memory. */
struct streamer *streamer_create(const struct gen_device *device,
                                 const struct sim_options *options);
void streamer_destroy(struct streamer *s);

/* Returns NULL, or the message of the fault that stopped the batch. The
 * message lasts until the next call.
 */
const char *streamer_run(struct streamer *s,
                         const struct streamer_batch *batch);

const struct sim_stats *streamer_stats(const struct streamer *s);

/* The GPU's clock, which follows the host's. */
uint32_t streamer_timestamp_hz(const struct gen_device *device);
uint64_t streamer_timestamp(const struct gen_device *device);
