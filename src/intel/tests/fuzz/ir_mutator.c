/* Changes text by whole words and lines, so that much of it still parses. */
#include <inttypes.h>

#include "intel/tests/fuzz/fuzz.h"

#define WORD_ENDS " \n,.="
#define TRIES 30

/* libFuzzer's own changes to bytes. The replay program lacks them. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size,
                                              size_t room);

struct span {
   size_t start, end;
};

static struct span
choose_span(struct dice *dice, const uint8_t *data, size_t size,
            const char *ends)
{
   size_t start = roll(dice, size), end = start;

   while (start > 0 && !strchr(ends, data[start - 1]))
      start--;
   while (end < size && !strchr(ends, data[end]))
      end++;
   return (struct span){start, end};
}

static size_t
replace(uint8_t *data, size_t size, size_t room, struct span old,
        const void *with, size_t length)
{
   uint8_t copy[256];
   size_t grown = size - (old.end - old.start) + length;

   if (length > sizeof(copy) || grown > room || !grown)
      return size;
   memcpy(copy, with, length);
   memmove(data + old.start + length, data + old.end, size - old.end);
   memcpy(data + old.start, copy, length);
   return grown;
}

size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
   struct dice dice = dice_from(seed);

   if (!size || !roll(&dice, 3))
      return LLVMFuzzerMutate ? LLVMFuzzerMutate(data, size, room) : size;

   const char *ends = roll(&dice, 3) ? WORD_ENDS : "\n";
   struct span old = choose_span(&dice, data, size, ends), other;
   char first = (char)data[old.start], number[16];

   if (first >= '0' && first <= '9' && roll(&dice, 2)) {
      return replace(data, size, room, old, number,
                     snprintf(number, sizeof(number), "%" PRIu32,
                              fuzz_change_word(&dice, 32)));
   }

   /* A value's name stands in for another's. */
   unsigned tries = TRIES;
   do
      other = choose_span(&dice, data, size, ends);
   while (--tries && (data[other.start] == '%') != (first == '%'));
   return replace(data, size, room, old, data + other.start,
                  other.end - other.start);
}
