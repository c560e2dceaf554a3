/* A radix tree that only grows, so that its readers need no lock. */
#include "intel/sim/shadow.h"

#include <stdlib.h>

static void *
follow(struct shadow *shadow, shadow_link *link, size_t slot_size)
{
   void *node = *link;
   if (node || shadow->nodes >= SHADOW_MAX_BYTES / SHADOW_SLOTS)
      return node;

   void *fresh = calloc(SHADOW_SLOTS, slot_size);
   if (!atomic_compare_exchange_strong(link, &node, fresh)) {
      free(fresh);
      return node;
   }
   shadow->nodes++;
   return fresh;
}

static shadow_mark *
add_page(struct shadow *shadow, uintptr_t address)
{
   shadow_link *link = &shadow->root;

   for (unsigned level = SHADOW_LEVELS - 1; level; level--) {
      shadow_link *node = follow(shadow, link, sizeof(shadow_link));
      if (!node)
         return NULL;
      link = &node[shadow_slot(address, level)];
   }
   return follow(shadow, link, sizeof(shadow_mark));
}

void
shadow_set(struct shadow *shadow, const void *host, size_t size, uint16_t mark)
{
   for (uintptr_t address = (uintptr_t)host; size;) {
      size_t run = shadow_run(address, size);
      shadow_mark *page = shadow_page(shadow, address);

      if (unlikely(!page))
         page = add_page(shadow, address);
      for (size_t i = 0; page && i < run; i++) {
         atomic_store_explicit(&page[address % SHADOW_SLOTS + i], mark,
                               memory_order_relaxed);
      }
      address += run;
      size -= run;
   }
}

static void
free_tree(shadow_link *node, unsigned level)
{
   for (unsigned i = 0; level && i < SHADOW_SLOTS; i++) {
      if (node[i])
         free_tree(node[i], level - 1);
   }
   free(node);
}

void
shadow_clear(struct shadow *shadow)
{
   if (shadow->root)
      free_tree(shadow->root, SHADOW_LEVELS - 1);
   shadow->root = NULL;
   shadow->nodes = 0;
}
