/* Damages modules, by cutting them short and by changing words, and expects of
 * each result either valid output or an error with a place inside the module.
 *
 *    test_mutations SEED ROUNDS FILE...
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "compiler/spirv/tests/harness.h"

#define HEADER_WORDS 5

struct tally {
   unsigned accepted, refused;
};

static uint32_t
below(unsigned short state[3], uint32_t limit)
{
   return (uint32_t)nrand48(state) % limit;
}

/* Returns whether the module was accepted. It is copied to a block of its own
 * size, so that AddressSanitizer sees any read past its end.
 */
static bool
try_module(const char *path, const uint32_t *words, size_t size)
{
   struct module_file file = {malloc(MAX2(size, 1)), size};
   if (!file.words)
      err(2, "%s", path);
   memcpy(file.words, words, size);

   struct error error = try_damaged_module(file);
   free(file.words);
   if (error.kind == ERROR_NONE)
      return true;

   if (error.kind >= ERROR_MEMORY || error.place > size / 4 ||
       !*error.message) {
      fwrite(words, 1, size, stdout);
      errx(1, "%s, damaged as on stdout: at %u: %s", path, error.place,
           error.message);
   }
   return false;
}

static uint32_t
random_instruction(unsigned short state[3], const uint32_t *words,
                   uint32_t count)
{
   uint32_t target = HEADER_WORDS + below(state, count - HEADER_WORDS);
   uint32_t at = HEADER_WORDS;

   while (at + (words[at] >> 16) <= target)
      at += words[at] >> 16;
   return at;
}

/* Most changes keep the outline, or they would not get past the parser. */
static void
mutate(unsigned short state[3], const uint32_t *original, uint32_t *words,
       uint32_t count)
{
   static const uint32_t extremes[] = {0, 1, 64, 0xffff, INT32_MAX, UINT32_MAX};
   uint32_t at = below(state, count);
   uint32_t first = random_instruction(state, original, count);
   uint32_t other = random_instruction(state, original, count);
   uint32_t word = below(state, original[first] >> 16);

   switch (below(state, 8)) {
   case 0: words[at] ^= 1u << below(state, 32); break;
   case 1: words[at] = extremes[below(state, ARRAY_SIZE(extremes))]; break;
   case 2:
      words[first] = (original[first] & ~0xffffu) | below(state, 404);
      break;
   case 3: words[first + word] = original[MIN2(other + word, count - 1)]; break;
   case 4: words[at] = below(state, original[3]); break;
   default: words[at] += below(state, 17) - 8;
   }
}

static void
damage(const char *path, unsigned short state[3], unsigned long rounds,
       struct tally *tally)
{
   struct module_file file = read_module_file(path);
   uint32_t count = file.size / 4;
   uint32_t *words = malloc(file.size);

   if (!words || count <= HEADER_WORDS)
      errx(2, "%s: cannot be copied", path);
   for (unsigned long round = 0; round < rounds; round++) {
      memcpy(words, file.words, file.size);
      for (uint32_t n = 1 + below(state, 2); n > 0; n--)
         mutate(state, file.words, words, count);

      if (try_module(path, words, file.size))
         tally->accepted++;
      else
         tally->refused++;

      if (round % 8 == 0) {
         try_module(path, file.words, below(state, file.size));
         try_module(path, file.words,
                    4 * (size_t)random_instruction(state, file.words, count));
      }
   }
   free(words);
   free(file.words);
}

int
main(int argc, char **argv)
{
   if (argc < 4)
      errx(2, "usage: test_mutations SEED ROUNDS FILE...");

   unsigned short state[3] = {1, 2, strtoul(argv[1], NULL, 10)};
   struct tally tally = {0};
   for (int i = 3; i < argc; i++)
      damage(argv[i], state, strtoul(argv[2], NULL, 10), &tally);

   fprintf(stderr, "%u accepted, %u refused\n", tally.accepted, tally.refused);
   return tally.accepted && tally.refused ? 0 : 1;
}
