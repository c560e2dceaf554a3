#include "util/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <sys/mman.h>

#define FIRST_CHUNK_SIZE ((size_t)64 * 1024)
#define LARGEST_SHORT_CHUNK_SIZE ((size_t)4 * 1024 * 1024)
#define LONG_CHUNK_SIZE ((size_t)64 * 1024 * 1024)
#define HUGE_PAGE_SIZE ((size_t)2 * 1024 * 1024)

/* Under AddressSanitizer each allocation is a chunk, so overruns show. */
#ifdef __SANITIZE_ADDRESS__
#define SHARE_CHUNKS false
#else
#define SHARE_CHUNKS true
#endif

struct arena_chunk {
   struct arena_chunk *next;
   size_t size;
   bool is_long;
   bool was_used; /* Since the last arena_trim(). */
   alignas(ARENA_ALIGNMENT) char data[];
};

void
arena_init(arena *a, struct error_exit *exit)
{
   *a = (arena){.next_chunk_size = FIRST_CHUNK_SIZE, .exit = exit};
}

void
arena_reset(arena *a)
{
   while (a->chunks) {
      struct arena_chunk *chunk = a->chunks;
      a->chunks = chunk->next;
      if (SHARE_CHUNKS) {
         chunk->next = a->spare;
         a->spare = chunk;
      } else {
         free(chunk);
      }
   }
   a->next = a->end = NULL;
}

/* Clearing fresh pages would be a quarter of the time of the next very large
 * shader. The kernel takes these back whenever it is short of memory.
 */
static bool
lend_to_kernel(struct arena_chunk *chunk)
{
   return !madvise((char *)chunk + HUGE_PAGE_SIZE,
                   sizeof(*chunk) + chunk->size - HUGE_PAGE_SIZE, MADV_FREE);
}

void
arena_trim(arena *a, size_t keep)
{
   bool may_lend = keep > 0;

   arena_reset(a);
   for (struct arena_chunk **link = &a->spare; *link;) {
      struct arena_chunk *chunk = *link;
      bool fits = chunk->size < keep;

      if (fits || (may_lend && chunk->is_long && chunk->was_used &&
                   lend_to_kernel(chunk))) {
         keep -= fits ? chunk->size : 0;
         chunk->was_used = false;
         link = &chunk->next;
      } else {
         *link = chunk->next;
         free(chunk);
      }
   }
}

void
arena_finish(arena *a)
{
   arena_trim(a, 0);
}

static struct arena_chunk *
take_spare(arena *a, size_t size)
{
   for (struct arena_chunk **link = &a->spare; *link; link = &(*link)->next) {
      struct arena_chunk *chunk = *link;
      if (chunk->size >= size) {
         *link = chunk->next;
         return chunk;
      }
   }
   return NULL;
}

/* Page faults and TLB misses would be half the time of a very large shader. In
 * one long chunk each pass finds the pages that the last one touched, and the
 * rest cost nothing. The kernel is free to ignore the advice.
 */
static struct arena_chunk *
new_long_chunk(size_t size)
{
   size_t bytes = ALIGN_UP(
      MAX2(sizeof(struct arena_chunk) + size, LONG_CHUNK_SIZE), HUGE_PAGE_SIZE);
   struct arena_chunk *chunk = aligned_alloc(HUGE_PAGE_SIZE, bytes);

   if (chunk) {
      madvise(chunk, bytes, MADV_HUGEPAGE);
      *chunk =
         (struct arena_chunk){.size = bytes - sizeof(*chunk), .is_long = true};
   }
   return chunk;
}

static struct arena_chunk *
new_chunk(arena *a, size_t size)
{
   if (SHARE_CHUNKS) {
      size = ALIGN_UP(MAX2(size, a->next_chunk_size), ARENA_ALIGNMENT);
      a->next_chunk_size =
         MIN2(8 * a->next_chunk_size, LARGEST_SHORT_CHUNK_SIZE);
      if (size > LARGEST_SHORT_CHUNK_SIZE)
         return new_long_chunk(size);
   }

   struct arena_chunk *chunk = malloc(sizeof(*chunk) + size);
   if (chunk)
      *chunk = (struct arena_chunk){.size = size};
   return chunk;
}

void *
arena_bytes_slow(arena *a, size_t size)
{
   struct arena_chunk *chunk = take_spare(a, size);
   if (!chunk && size < PTRDIFF_MAX / 2)
      chunk = new_chunk(a, size);
   if (!chunk)
      error_raise(a->exit, ERROR_MEMORY, ERROR_NO_PLACE, "out of memory");

   chunk->next = a->chunks;
   chunk->was_used = true;
   a->chunks = chunk;
   if (SHARE_CHUNKS) {
      a->next = chunk->data + ALIGN_UP(size, ARENA_ALIGNMENT);
      a->end = chunk->data + chunk->size;
   }
   return chunk->data;
}

void *
arena_copy(arena *a, const void *data, size_t size)
{
   void *copy = arena_bytes(a, size);
   return size ? memcpy(copy, data, size) : copy;
}

void *
arena_grow(arena *a, const void *data, size_t element_size, uint32_t count,
           uint32_t *capacity, uint32_t needed)
{
   if (needed > UINT32_MAX / 4)
      error_raise(a->exit, ERROR_MEMORY, ERROR_NO_PLACE, "out of memory");

   bool is_newest =
      *capacity &&
      a->next == (const char *)data +
                    ALIGN_UP(element_size * *capacity, ARENA_ALIGNMENT);
   *capacity = MAX2(MAX2(2 * *capacity, needed), 8u);
   if (is_newest &&
       element_size * *capacity < (size_t)(a->end - (const char *)data)) {
      a->next =
         (char *)data + ALIGN_UP(element_size * *capacity, ARENA_ALIGNMENT);
      return (void *)data;
   }

   void *grown = arena_bytes(a, element_size * *capacity);
   return count ? memcpy(grown, data, element_size * count) : grown;
}
