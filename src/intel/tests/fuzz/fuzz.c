#include "intel/tests/fuzz/fuzz.h"

#include <stdarg.h>

unsigned long fuzz_accepted;

void
fuzz_fail(const char *format, ...)
{
   va_list arguments;

   fputs("finding: ", stderr);
   va_start(arguments, format);
   vfprintf(stderr, format, arguments);
   va_end(arguments);
   fputc('\n', stderr);
   abort();
}

void
fuzz_check_refusal(const struct error *error)
{
   fuzz_require(error->kind != ERROR_NONE && error->kind < ERROR_MEMORY &&
                   error->message[0],
                "an error of kind %u: %s", error->kind, error->message);
}

uint32_t
fuzz_change_word(struct dice *dice, uint32_t word)
{
   static const uint32_t floats[] = {0x3f800000, 0xbf800000, 0x7f800000,
                                     0xff800000, 0x7fc00000, 0x7f7fffff};

   switch (roll(dice, 9)) {
   case 0: return word + roll(dice, 9) - 4;
   case 1: return roll(dice, 5);
   case 2: return roll(dice, 70);
   case 3: return (uint32_t)bit_mask(roll(dice, 33)) + roll(dice, 2);
   case 4: return floats[roll(dice, ARRAY_SIZE(floats))];
   case 5: return word ^ (uint32_t)bit_mask(roll(dice, 12)) << roll(dice, 32);
   case 6: return roll(dice, 2) ? word * 2 : word / 2;
   default: return word ^ 1u << roll(dice, 32);
   }
}
