/* A mark for each byte of host memory, zero until it is set. Any number of
 * threads may read and set marks at once. A zeroed struct is an empty map.
 */
#pragma once

#include <stdatomic.h>

#include "util/macros.h"

/* Each level of the tree takes this many bits of a 48-bit address. */
#define SHADOW_BITS 12
#define SHADOW_SLOTS (1u << SHADOW_BITS)
#define SHADOW_LEVELS 4

/* Bytes beyond this many, or beyond the host's memory, stay unmarked. */
#define SHADOW_MAX_BYTES (256u << 20)

typedef _Atomic(void *) shadow_link;

struct shadow_page {
   union {
      _Atomic uint16_t marks[SHADOW_SLOTS];
      _Atomic uint64_t dwords[SHADOW_SLOTS / 4]; /* Four marks each. */
   };
   /* Of all that were set. If threads race to raise it, any of them may win. */
   _Atomic uint16_t highest;
};

struct shadow {
   shadow_link root;
   atomic_uint nodes;
};

static inline unsigned
shadow_slot(uint64_t address, unsigned level)
{
   return (address >> (SHADOW_BITS * level)) % SHADOW_SLOTS;
}

/* The marks of the page around `address`, or NULL if it has none. */
static inline struct shadow_page *
shadow_page(const struct shadow *shadow, uintptr_t address)
{
   void *node = shadow->root;
   for (unsigned level = SHADOW_LEVELS - 1; node && level; level--) {
      unsigned slot = shadow_slot(address, level);
      node = ((shadow_link *)node)[slot];
   }
   return node;
}

/* How many of these bytes are in the page of the first. */
static inline size_t
shadow_run(uintptr_t address, size_t size)
{
   return MIN2(size, SHADOW_SLOTS - address % SHADOW_SLOTS);
}

static inline uint16_t
shadow_read(const struct shadow_page *page, uintptr_t address)
{
   return atomic_load_explicit(&page->marks[address % SHADOW_SLOTS],
                               memory_order_relaxed);
}

void shadow_set_anywhere(struct shadow *shadow, uintptr_t address, size_t size,
                         uint16_t mark);

/* Most writes are a few dwords, beside one that had the same mark. `page` is
 * that of the address, or NULL.
 */
static inline void
shadow_set_in(struct shadow *shadow, struct shadow_page *page,
              uintptr_t address, size_t size, uint16_t mark)
{
   if (unlikely(!page || page->highest < mark || (address | size) % 4 ||
                shadow_run(address, size) < size)) {
      shadow_set_anywhere(shadow, address, size, mark);
      return;
   }
   for (size_t i = 0; i < size / 4; i++) {
      atomic_store_explicit(&page->dwords[address % SHADOW_SLOTS / 4 + i],
                            mark * 0x0001000100010001u, memory_order_relaxed);
   }
}

static inline void
shadow_set(struct shadow *shadow, const void *host, size_t size, uint16_t mark)
{
   uintptr_t address = (uintptr_t)host;
   shadow_set_in(shadow, shadow_page(shadow, address), address, size, mark);
}

/* Frees all marks. No other thread may be using them. */
void shadow_clear(struct shadow *shadow);
