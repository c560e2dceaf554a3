/* Follows watched bytes from the cache that holds them to their readers. */
#include "intel/sim/flushes.h"

/* These two have no cache of their own to invalidate. */
#define DIRECT_READERS (1u << READER_STREAMER | 1u << READER_DATA_PORT)

void
flush_merge_writes(struct flush_watch *watch, const struct flush_watch *worker)
{
   for (unsigned cache = 0; cache < CACHE_COUNT; cache++) {
      const struct flush_extremes *written = &worker->written[cache];
      flush_note_write(watch, cache, (const void *)written->lowest);
      flush_note_write(watch, cache, (const void *)written->highest);
   }
}

static void
forget(struct flush_watch *watch, unsigned index)
{
   memmove(&watch->bytes[index], &watch->bytes[index + 1],
           (--watch->count - index) * sizeof(watch->bytes[0]));
}

static void
start_watching(struct flush_watch *watch, enum flush_cache cache,
               uintptr_t host)
{
   unsigned waiting = bit_mask(READER_COUNT);
   if (cache == CACHE_DATA)
      waiting &= ~(1u << READER_DATA_PORT);

   for (unsigned i = watch->count; i-- > 0;) {
      if (watch->bytes[i].host == host)
         forget(watch, i);
   }
   if (watch->count == FLUSH_MAX_WATCHED)
      forget(watch, 0);
   watch->bytes[watch->count++] =
      (struct watched_byte){.host = host, .cache = cache, .waiting = waiting};
}

void
flush_end_packet(struct flush_watch *watch)
{
   for (unsigned cache = 0; cache < CACHE_COUNT; cache++) {
      struct flush_extremes *written = &watch->written[cache];
      if (written->highest) {
         start_watching(watch, cache, written->lowest);
         start_watching(watch, cache, written->highest);
         *written = (struct flush_extremes){0};
      }
   }
}

/* Invalidation happens as the packet is read, and so before its own flush. */
void
flush_apply(struct flush_watch *watch, unsigned flushed, bool stall,
            unsigned invalidated)
{
   for (unsigned i = watch->count; i-- > 0;) {
      struct watched_byte *byte = &watch->bytes[i];

      if (byte->arrived)
         byte->waiting &= ~invalidated;
      byte->flushed |= flushed >> byte->cache & 1;
      byte->arrived |= byte->flushed && stall;
      if (byte->arrived)
         byte->waiting &= ~DIRECT_READERS;
      if (!byte->waiting)
         forget(watch, i);
   }
}

const char *
flush_missing(const struct flush_watch *watch, enum flush_reader reader,
              const void *host, size_t size)
{
   static const char *const flushes[CACHE_COUNT] = {
      [CACHE_RENDER] = "a flush of the render cache",
      [CACHE_DEPTH] = "a flush of the depth cache",
      [CACHE_DATA] = "a flush of the data cache",
   };

   for (unsigned i = 0; i < watch->count; i++) {
      const struct watched_byte *byte = &watch->bytes[i];
      if (byte->host - (uintptr_t)host >= size ||
          !(byte->waiting >> reader & 1))
         continue;

      if (!byte->flushed)
         return flushes[byte->cache];
      if (!byte->arrived)
         return "a stall after the flush";
      return reader == READER_SAMPLER ? "an invalidation of the texture cache"
                                      : "an invalidation of the vertex cache";
   }
   return NULL;
}

void
flush_avoid_watched(const struct flush_watch *watch, const uint8_t *inside,
                    uint8_t **start, size_t *size)
{
   uintptr_t first = (uintptr_t)*start, end = first + *size;

   for (unsigned i = 0; i < watch->count; i++) {
      uintptr_t host = watch->bytes[i].host;
      if (host >= (uintptr_t)inside)
         end = MIN2(end, host);
      else
         first = MAX2(first, host + 1);
   }
   *start += first - (uintptr_t)*start;
   *size = end - first;
}
