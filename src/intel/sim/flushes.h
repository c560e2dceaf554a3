/* Spot checks for missing flushes. The simulator has no caches, so a reader
 * would always see fresh data where the hardware's may not.
 *
 * Of what each draw or dispatch writes through a cache, the lowest and highest
 * byte are watched until that cache is flushed, a stall has waited for it, and
 * the readers' own caches are invalidated. Reading one earlier is a fault. Each
 * watched byte was really written, so the check never accuses a correct batch,
 * and it leaves the paths that read memory as fast as they were.
 */
#pragma once

#include "util/macros.h"

#define FLUSH_MAX_WATCHED 16

enum flush_cache {
   CACHE_RENDER,
   CACHE_DEPTH,
   CACHE_DATA,
   CACHE_COUNT,
};

enum flush_reader {
   READER_STREAMER,
   READER_DATA_PORT,
   READER_SAMPLER,
   READER_VERTEX_FETCH,
   READER_COUNT,
};

/* Host addresses. 0 means that nothing was written. */
struct flush_extremes {
   uintptr_t lowest, highest;
};

struct watched_byte {
   uintptr_t host;
   uint8_t cache; /* enum flush_cache */
   bool flushed, arrived;
   uint8_t waiting; /* A bit for each reader that may not see it yet. */
};

struct flush_watch {
   struct flush_extremes written[CACHE_COUNT];   /* By the current packet. */
   struct watched_byte bytes[FLUSH_MAX_WATCHED]; /* Oldest first. */
   unsigned count;
};

/* `host` may be NULL. */
static inline void
flush_note_write(struct flush_watch *watch, enum flush_cache cache,
                 const void *host)
{
   struct flush_extremes *written = &watch->written[cache];
   uintptr_t address = (uintptr_t)host;

   if (address - 1 < written->lowest - 1)
      written->lowest = address;
   if (address > written->highest)
      written->highest = address;
}

void flush_merge_writes(struct flush_watch *watch,
                        const struct flush_watch *worker);

/* Starts to watch what the packet wrote. */
void flush_end_packet(struct flush_watch *watch);

/* A PIPE_CONTROL, with a bit for each cache and for each reader. */
void flush_apply(struct flush_watch *watch, unsigned flushed, bool stall,
                 unsigned invalidated);

/* What is missing before the reader may see these bytes, or NULL. */
const char *flush_missing(const struct flush_watch *watch,
                          enum flush_reader reader, const void *host,
                          size_t size);

/* Shrinks a range to the part around `inside` that has no watched byte. If
 * `inside` is watched, that part ends just before it.
 */
void flush_avoid_watched(const struct flush_watch *watch, const uint8_t *inside,
                         uint8_t **start, size_t *size);
