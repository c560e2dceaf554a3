/* Finds missing flushes. The simulator has no caches, so a reader would always
 * see fresh data where the hardware's may not.
 *
 * Each byte that a batch writes through a cache is marked with that cache and
 * with the number of the packet. A later packet may use it once the cache was
 * flushed, a stall has waited for that, and the reader's own cache was
 * invalidated. Each step covers all earlier packets, so it is one number too.
 */
#pragma once

#include "intel/sim/shadow.h"

/* After this many packets that write, the watch starts afresh. */
#define FLUSH_MAX_PACKETS (UINT16_MAX / CACHE_COUNT - 1)

enum flush_cache {
   CACHE_RENDER,
   CACHE_DEPTH, /* Stencil too. */
   CACHE_DATA,
   CACHE_COUNT,
};

enum flush_reader {
   READER_STREAMER,
   READER_DATA_PORT,
   /* A compute thread's plain load. Dispatches overlap unless a stall parts
    * them, so even what the data port wrote is not there for it yet.
    */
   READER_DISPATCH,
   READER_SAMPLER,
   READER_VERTEX_FETCH,
   READER_COUNT,
};

/* For each step, the last packet whose writes have been through it. */
struct flush_progress {
   uint16_t written, flushed, arrived;
   uint16_t visible[READER_COUNT];
};

/* A zeroed one is ready. */
struct flush_watch {
   struct shadow marks;
   uint16_t packets; /* Those before the current one that wrote. */
   uint8_t waiting;  /* A bit for each reader that cannot see all of that. */
   /* Then the lowest mark that it might not see. */
   uint16_t first_hidden[READER_COUNT];
   atomic_bool wrote[CACHE_COUNT]; /* In the current packet. */
   struct flush_progress caches[CACHE_COUNT];
};

/* Forgets all writes, and frees their marks. */
void flush_reset(struct flush_watch *watch);

static inline uint16_t
flush_mark(struct flush_watch *watch, enum flush_cache cache)
{
   if (!watch->wrote[cache])
      watch->wrote[cache] = true;
   return (watch->packets + 1) * CACHE_COUNT + cache;
}

/* Any of a packet's threads may call this. */
static inline void
flush_note_write(struct flush_watch *watch, enum flush_cache cache,
                 const void *host, size_t size)
{
   shadow_set(&watch->marks, host, size, flush_mark(watch, cache));
}

/* Starts to watch what the packet wrote. */
void flush_end_packet(struct flush_watch *watch);

/* A PIPE_CONTROL, with a bit for each cache and for each reader. */
void flush_apply(struct flush_watch *watch, unsigned flushed, bool stall,
                 unsigned invalidated);

/* What is missing before the reader may see these bytes, or NULL. */
const char *flush_missing(const struct flush_watch *watch,
                          enum flush_reader reader, const void *host,
                          size_t size);

/* The quick test. If it is false, flush_missing() would find nothing. */
static inline bool
flush_may_miss(const struct flush_watch *watch, enum flush_reader reader,
               const void *host, size_t size)
{
   if (!(watch->waiting >> reader & 1))
      return false;

   const struct shadow_page *page = shadow_page(&watch->marks, (uintptr_t)host);
   return shadow_run((uintptr_t)host, size) < size ||
          (page && page->highest >= watch->first_hidden[reader]);
}
