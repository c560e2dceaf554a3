/* A bump allocator that is freed all at once. Allocation never returns NULL:
 * running out of memory leaves through the arena's error exit.
 */
#pragma once

#include "util/error.h"

typedef struct arena {
   char *next, *end;
   struct arena_chunk *chunks; /* In use, newest first. */
   struct arena_chunk *spare;  /* Kept by arena_reset(). */
   size_t next_chunk_size;
   struct error_exit *exit;
} arena;

void arena_init(arena *a, struct error_exit *exit);
void arena_finish(arena *a);

/* Frees every allocation, but keeps the memory for the next ones. */
void arena_reset(arena *a);

/* Likewise, but keeps no more than that many bytes. Unless that is 0, the
 * memory of very large allocations also stays until the next call, or until the
 * kernel needs it.
 */
void arena_trim(arena *a, size_t keep);

void *arena_bytes_slow(arena *a, size_t size);

#define ARENA_ALIGNMENT ((size_t)16)

static inline void *
arena_bytes(arena *a, size_t size)
{
#ifndef __SANITIZE_ADDRESS__
   if (likely(size < (size_t)(a->end - a->next))) {
      void *memory = a->next;
      a->next += ALIGN_UP(size, ARENA_ALIGNMENT);
      return memory;
   }
#endif
   return arena_bytes_slow(a, size);
}

static inline void *
arena_zeroed_bytes(arena *a, size_t size)
{
   return memset(arena_bytes(a, size), 0, size);
}

#define arena_alloc(a, type, count)                                            \
   ((type *)arena_bytes(a, sizeof(type) * (size_t)(count)))
#define arena_zalloc(a, type, count)                                           \
   ((type *)arena_zeroed_bytes(a, sizeof(type) * (size_t)(count)))

void *arena_copy(arena *a, const void *data, size_t size);

/* Doubles *capacity, to at least `needed`, and returns the moved elements. */
void *arena_grow(arena *a, const void *data, size_t element_size,
                 uint32_t count, uint32_t *capacity, uint32_t needed);
