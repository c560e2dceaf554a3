/* Follows written bytes from the cache that holds them to their readers. */
#include "intel/sim/flushes.h"

/* These have no cache of their own to invalidate. */
#define DIRECT_READERS                                                         \
   (1u << READER_STREAMER | 1u << READER_DATA_PORT | 1u << READER_DISPATCH)

void
flush_reset(struct flush_watch *watch)
{
   shadow_clear(&watch->marks);
   memset(watch, 0, sizeof(*watch));
}

static void
find_waiting_readers(struct flush_watch *watch)
{
   watch->waiting = 0;
   for (unsigned reader = 0; reader < READER_COUNT; reader++) {
      uint16_t seen = watch->packets;

      for (unsigned cache = 0; cache < CACHE_COUNT; cache++) {
         const struct flush_progress *p = &watch->caches[cache];
         if (p->visible[reader] < p->written)
            seen = MIN2(seen, p->visible[reader]);
      }
      watch->waiting |= (seen < watch->packets) << reader;
      watch->first_hidden[reader] = (seen + 1) * CACHE_COUNT;
   }
}

void
flush_end_packet(struct flush_watch *watch)
{
   uint16_t packet = watch->packets + 1;

   for (unsigned cache = 0; cache < CACHE_COUNT; cache++) {
      if (watch->wrote[cache]) {
         watch->wrote[cache] = false;
         watch->packets = watch->caches[cache].written = packet;
      }
   }
   if (watch->packets != packet)
      return;

   watch->caches[CACHE_DATA].visible[READER_DATA_PORT] = packet;
   find_waiting_readers(watch);
   if (packet == FLUSH_MAX_PACKETS)
      flush_reset(watch);
}

static void
reach(struct flush_progress *p, unsigned readers, uint16_t packet)
{
   foreach_bit(reader, readers)
      p->visible[reader] = MAX2(p->visible[reader], packet);
}

/* Invalidation happens as the packet is read, and so before its own flush. */
void
flush_apply(struct flush_watch *watch, unsigned flushed, bool stall,
            unsigned invalidated)
{
   for (unsigned cache = 0; cache < CACHE_COUNT; cache++) {
      struct flush_progress *p = &watch->caches[cache];

      reach(p, invalidated, p->arrived);
      if (flushed >> cache & 1)
         p->flushed = p->written;
      if (stall)
         p->arrived = p->flushed;
      reach(p, DIRECT_READERS, p->arrived);
      if (stall && cache == CACHE_DATA)
         reach(p, 1u << READER_DISPATCH, p->written);
   }
   find_waiting_readers(watch);
}

static const char *
missing_step(const struct flush_watch *watch, enum flush_reader reader,
             uint16_t mark)
{
   static const char *const flushes[CACHE_COUNT] = {
      [CACHE_RENDER] = "a flush of the render cache",
      [CACHE_DEPTH] = "a flush of the depth cache",
      [CACHE_DATA] = "a flush of the data cache",
   };
   unsigned cache = mark % CACHE_COUNT, packet = mark / CACHE_COUNT;
   const struct flush_progress *p = &watch->caches[cache];

   if (packet <= p->visible[reader] || packet > watch->packets)
      return NULL;
   if (cache == CACHE_DATA && reader == READER_DISPATCH)
      return "a stall after the dispatch that wrote it";
   if (packet > p->flushed)
      return flushes[cache];
   if (packet > p->arrived)
      return "a stall after the flush";
   return reader == READER_SAMPLER ? "an invalidation of the texture cache"
                                   : "an invalidation of the vertex cache";
}

const char *
flush_missing(const struct flush_watch *watch, enum flush_reader reader,
              const void *host, size_t size)
{
   uint16_t harmless = 0;

   if (!flush_may_miss(watch, reader, host, size))
      return NULL;

   for (uintptr_t address = (uintptr_t)host; size;) {
      size_t run = shadow_run(address, size);
      const struct shadow_page *page = shadow_page(&watch->marks, address);

      for (size_t i = 0; page && i < run; i++) {
         uint16_t mark = shadow_read(page, address + i);
         if (mark == harmless)
            continue;

         const char *missing = missing_step(watch, reader, mark);
         if (missing)
            return missing;
         harmless = mark;
      }
      address += run;
      size -= run;
   }
   return NULL;
}
