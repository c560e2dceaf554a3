/* What the fuzzers share. docs/testing.md says how to run them. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "util/error.h"

/* libFuzzer's interface. It finds the optional ones only if they are exported.
 */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
__attribute__((visibility("default"))) size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
__attribute__((visibility("default"))) size_t
LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size,
                          const uint8_t *second, size_t second_size,
                          uint8_t *out, size_t room, unsigned seed);

/* How many inputs went all the way, without being refused. */
extern unsigned long fuzz_accepted;

/* Ends the process, as a finding, unless the condition holds. */
#define fuzz_require(condition, ...)                                           \
   ((condition) ? (void)0 : fuzz_fail(__VA_ARGS__))

_Noreturn void fuzz_fail(const char *format, ...) PRINTFLIKE(1, 2);

/* A refusal must blame the input, and say why. */
void fuzz_check_refusal(const struct error *error);

/* For the mutators. The state is nrand48()'s. */
struct dice {
   unsigned short state[3];
};

static inline struct dice
dice_from(unsigned seed)
{
   return (struct dice){{0x330e, seed, seed >> 16}};
}

static inline uint32_t
roll(struct dice *dice, uint32_t limit)
{
   return limit ? (uint32_t)nrand48(dice->state) % limit : 0;
}

/* A neighbour of the word, a small number, or one at the edge of some range. */
uint32_t fuzz_change_word(struct dice *dice, uint32_t word);
