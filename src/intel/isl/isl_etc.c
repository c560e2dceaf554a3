/* ETC2 and EAC. Their texels count down the columns. */
#include "intel/isl/isl_block.h"

struct rgb {
   int channels[3];
};

static struct isl_rgba8
brighten(struct rgb base, int amount)
{
   struct isl_rgba8 color = {{0, 0, 0, 255}};
   for (unsigned i = 0; i < 3; i++)
      color.channels[i] = isl_clamp(base.channels[i] + amount, 0, 255);
   return color;
}

/* Packs the bits that `mask` selects. Some modes leave gaps in their fields. */
static uint32_t
gather(uint64_t block, uint64_t mask)
{
   uint32_t value = 0, next = 0;
   foreach_bit(bit, mask)
      value |= (uint32_t)(block >> bit & 1) << next++;
   return value;
}

static struct rgb
from_444(uint32_t bits)
{
   return (struct rgb){
      {17 * (bits >> 8), 17 * (bits >> 4 & 15), 17 * (bits & 15)}};
}

static const int distances[] = {3, 6, 11, 16, 23, 32, 41, 64};

static struct isl_rgba8
decode_t(uint64_t block, unsigned code)
{
   int distance = distances[gather(block >> 32, 0xd)];

   if (code == 0)
      return brighten(from_444(gather(block >> 32, 0x1bff0000)), 0);
   return brighten(from_444(isl_field(block, 36, 12)),
                   (2 - (int)code) * distance);
}

static struct isl_rgba8
decode_h(uint64_t block, unsigned code)
{
   uint32_t first = gather(block >> 32, 0x7f1b8000);
   uint32_t second = isl_field(block, 35, 12);
   int distance = distances[2 * gather(block >> 32, 0x5) + (first >= second)];

   return brighten(from_444(code < 2 ? first : second),
                   code % 2 ? -distance : distance);
}

/* Three colours of 6, 7 and 6 bits: at the origin, across and down. */
static struct isl_rgba8
decode_planar(uint64_t block, int x, int y)
{
   const uint32_t corners[] = {gather(block >> 32, 0x7f7f1b80),
                               gather(block, 0x7dfff80000),
                               isl_field(block, 0, 19)};
   static const uint8_t starts[] = {13, 6, 0}, sizes[] = {6, 7, 6};
   struct rgb color;

   for (unsigned i = 0; i < 3; i++) {
      int at[3];
      for (unsigned k = 0; k < 3; k++)
         at[k] = isl_replicate(isl_field(corners[k], starts[i], sizes[i]),
                               sizes[i], 8);
      color.channels[i] =
         (x * (at[1] - at[0]) + y * (at[2] - at[0]) + 4 * at[0] + 2) >> 2;
   }
   return brighten(color, 0);
}

static int
second_base(uint64_t block, unsigned channel)
{
   unsigned start = 56 - 8 * channel;
   return isl_field(block, start + 3, 5) + sign_extend(block >> start, 3);
}

static struct isl_rgba8
decode_half(uint64_t block, bool second, unsigned code, bool differential,
            bool opaque)
{
   static const uint8_t modifiers[8][2] = {{2, 8},    {5, 17},  {9, 29},
                                           {13, 42},  {18, 60}, {24, 80},
                                           {33, 106}, {47, 183}};
   int amount = modifiers[isl_field(block, second ? 34 : 37, 3)][code % 2];
   struct rgb base;

   for (unsigned i = 0; i < 3; i++) {
      unsigned start = 56 - 8 * i;
      base.channels[i] =
         !differential ? 17 * isl_field(block, start + 4 * !second, 4)
                       : isl_replicate(second ? (uint32_t)second_base(block, i)
                                              : isl_field(block, start + 3, 5),
                                       5, 8);
   }
   return brighten(base, !opaque && !code ? 0 : code < 2 ? amount : -amount);
}

/* A difference that overflows picks a mode that ETC1 lacks. */
struct isl_rgba8
isl_decode_etc2(uint64_t block, unsigned x, unsigned y, bool punch_through)
{
   unsigned texel = 4 * x + y, overflowing = 0;
   unsigned code =
      2 * isl_field(block, 16 + texel, 1) + isl_field(block, texel, 1);
   bool flag = isl_field(block, 33, 1), flipped = isl_field(block, 32, 1);
   bool differential = flag || punch_through, opaque = flag || !punch_through;

   while (overflowing < 3 &&
          (!differential || (unsigned)second_base(block, overflowing) < 32))
      overflowing++;

   if (overflowing == 2)
      return decode_planar(block, x, y);
   if (!opaque && code == 2)
      return (struct isl_rgba8){{0}};
   if (overflowing < 2)
      return overflowing ? decode_h(block, code) : decode_t(block, code);
   return decode_half(block, (flipped ? y : x) >= 2, code, differential,
                      opaque);
}

/* The positive modifiers mirror the negative ones, less one. */
static int
eac_modifier(uint64_t block, unsigned x, unsigned y)
{
   static const uint8_t sizes[16][4] = {
      {3, 6, 9, 15}, {3, 7, 10, 13}, {2, 5, 8, 13}, {2, 4, 6, 13},
      {3, 6, 8, 12}, {3, 7, 9, 11},  {4, 7, 8, 11}, {3, 5, 8, 11},
      {2, 6, 8, 10}, {2, 5, 8, 10},  {2, 4, 8, 10}, {2, 5, 7, 10},
      {3, 4, 7, 10}, {1, 2, 3, 10},  {4, 6, 8, 9},  {3, 5, 7, 9},
   };
   unsigned code = isl_field(block, 45 - 3 * (4 * x + y), 3);
   int size = sizes[isl_field(block, 48, 4)][code % 4];

   return code < 4 ? -size : size - 1;
}

uint8_t
isl_decode_eac8(uint64_t block, unsigned x, unsigned y)
{
   int multiplier = isl_field(block, 52, 4);
   return isl_clamp((int)(block >> 56) + multiplier * eac_modifier(block, x, y),
                    0, 255);
}

float
isl_decode_eac11(uint64_t block, unsigned x, unsigned y, bool is_signed)
{
   int multiplier = MAX2(8 * isl_field(block, 52, 4), 1);
   int change = multiplier * eac_modifier(block, x, y);

   if (!is_signed)
      return (float)isl_clamp(8 * (int)(block >> 56) + 4 + change, 0, 2047) /
             2047;

   int base = MAX2((int8_t)(block >> 56), -127);
   return (float)isl_clamp(8 * base + change, -1023, 1023) / 1023;
}
