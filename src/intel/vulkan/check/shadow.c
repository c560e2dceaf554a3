/* A hash table of pages of cells. Pages are only added while a dispatch runs,
 * so a look-up takes no lock.
 */
#include <stdio.h>
#include <stdlib.h>

#include "intel/vulkan/check/checker.h"

#define MAX_SHADOW_MIB 832
#define MAX_PAGES (MAX_SHADOW_MIB * TVK_MIB / sizeof(struct race_page))

static struct race_page *
search(struct race_page *page, uint64_t number)
{
   while (page && page->number != number)
      page = page->next_in_bucket;
   return page;
}

static struct race_page *
take_page(struct race_shadow *shadow)
{
   struct race_page *page = shadow->spare;

   if (page) {
      shadow->spare = page->next;
   } else if (shadow->num_pages < MAX_PAGES &&
              (page = calloc(1, sizeof(*page)))) {
      pthread_mutex_init(&page->lock, NULL);
      shadow->num_pages++;
   }
   return page;
}

static void
give_up(struct race_shadow *shadow)
{
   shadow->is_full = true;
   if (shadow->num_pages < MAX_PAGES) {
      check_note_loss();
   } else if (!shadow->has_warned) {
      shadow->has_warned = true;
      fprintf(stderr,
              "tarn: note: a dispatch needs more than %u MiB to find races in "
              "buffers, so some of its accesses are not followed\n",
              MAX_SHADOW_MIB);
   }
}

struct race_page *
race_find_page(struct race_shadow *shadow, uint64_t number)
{
   _Atomic(struct race_page *) *bucket =
      &shadow->buckets[number % RACE_BUCKETS];
   struct race_page *page = search(*bucket, number);
   if (likely(page) || shadow->is_full)
      return page;

   pthread_mutex_lock(&shadow->lock);
   page = search(*bucket, number);
   if (!page && (page = take_page(shadow))) {
      page->number = number;
      page->next = shadow->used;
      page->next_in_bucket = *bucket;
      *bucket = shadow->used = page;
   }
   if (!page)
      give_up(shadow);
   pthread_mutex_unlock(&shadow->lock);
   return page;
}

void
race_reset_shadow(struct race_shadow *shadow)
{
   while (shadow->used) {
      struct race_page *page = shadow->used;
      shadow->used = page->next;
      shadow->buckets[page->number % RACE_BUCKETS] = NULL;
      page->next = shadow->spare;
      shadow->spare = page;
   }
   shadow->is_full = false;
}

void
race_free_shadow(struct race_shadow *shadow)
{
   race_reset_shadow(shadow);
   while (shadow->spare) {
      struct race_page *page = shadow->spare;
      shadow->spare = page->next;
      pthread_mutex_destroy(&page->lock);
      free(page);
   }
}
