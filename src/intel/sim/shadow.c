/* A radix tree that only grows, so that its readers need no lock. */
#include "intel/sim/shadow.h"

#include <stdlib.h>

static void *
follow(struct shadow *shadow, shadow_link *link, size_t size)
{
   void *node = *link;
   if (node || shadow->nodes >= SHADOW_MAX_BYTES / SHADOW_SLOTS)
      return node;

   void *fresh = calloc(1, size);
   if (!atomic_compare_exchange_strong(link, &node, fresh)) {
      free(fresh);
      return node;
   }
   shadow->nodes++;
   return fresh;
}

static struct shadow_page *
add_page(struct shadow *shadow, uintptr_t address)
{
   shadow_link *link = &shadow->root;

   for (unsigned level = SHADOW_LEVELS - 1; level; level--) {
      shadow_link *node = follow(shadow, link, SHADOW_SLOTS * sizeof(*node));
      if (!node)
         return NULL;
      link = &node[shadow_slot(address, level)];
   }
   return follow(shadow, link, sizeof(struct shadow_page));
}

static inline void
set_in_page(struct shadow_page *page, size_t first, size_t count, uint16_t mark)
{
   if (mark > page->highest)
      page->highest = mark;
   for (size_t i = first; i < first + count; i++)
      atomic_store_explicit(&page->marks[i], mark, memory_order_relaxed);
}

void
shadow_set_anywhere(struct shadow *shadow, uintptr_t address, size_t size,
                    uint16_t mark)
{
   while (size) {
      size_t run = shadow_run(address, size);
      struct shadow_page *page = shadow_page(shadow, address);

      if (likely(page) || (page = add_page(shadow, address)))
         set_in_page(page, address % SHADOW_SLOTS, run, mark);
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
