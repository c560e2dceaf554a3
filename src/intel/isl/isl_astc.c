/* ASTC's two-dimensional blocks of low dynamic range. A block that is illegal,
 * or needs high dynamic range, is magenta.
 */
#include "intel/isl/isl_block.h"

#define MAX_WEIGHTS 64
#define MAX_COLOR_VALUES 18
#define CONSTANT_BLOCK 0x1fc

/* A number is some bits, and above them a digit in base 1, 3 or 5. The ranges
 * grow from 2 to 256 values.
 */
static const struct range {
   uint8_t base, bits;
} ranges[] = {
   {1, 1}, {3, 0}, {1, 2}, {5, 0}, {3, 1}, {1, 3}, {5, 1},
   {3, 2}, {1, 4}, {5, 2}, {3, 3}, {1, 5}, {5, 3}, {3, 4},
   {1, 6}, {5, 4}, {3, 5}, {1, 7}, {5, 5}, {3, 6}, {1, 8},
};
#define SMALLEST_COLOR_RANGE 4

struct number {
   uint32_t digit, low;
};

struct sequence {
   isl_bits bits; /* Zero past its end. */
   struct range range;
};

struct header {
   unsigned width, height, planes; /* Of the grid of weights. */
   unsigned partitions, modes[4];
   unsigned second_plane; /* The channel that has weights of its own. */
   struct sequence weights, colors;
};

static unsigned
sequence_size(struct range range, unsigned count)
{
   unsigned digits = range.base == 3   ? DIV_ROUND_UP(8 * count, 5)
                     : range.base == 5 ? DIV_ROUND_UP(7 * count, 3)
                                       : 0;
   return count * range.bits + digits;
}

static struct sequence
make_sequence(isl_bits bits, struct range range, unsigned count)
{
   return (struct sequence){
      bits & (((isl_bits)1 << sequence_size(range, count)) - 1), range};
}

/* One of the five digits in base 3 that eight bits hold. */
static unsigned
trit(uint32_t t, unsigned which)
{
   bool escape = (t >> 2 & 7) == 7, full = (t >> 5 & 3) == 3;
   uint32_t c = escape ? (t >> 5) << 2 | (t & 3) : t & 31;
   unsigned digits[5] = {c & 3, c >> 2 & 3, c >> 4,
                         escape ? 2
                         : full ? t >> 7
                                : t >> 5 & 3,
                         escape || full ? 2 : t >> 7};

   if (digits[0] == 3) {
      digits[0] = MIN2(digits[1], 2);
      digits[1] = digits[2];
      digits[2] = 2;
   } else if (digits[1] == 3) {
      digits[1] = digits[2] = 2;
   }
   return digits[which];
}

/* One of the three digits in base 5 that seven bits hold. */
static unsigned
quint(uint32_t q, unsigned which)
{
   bool escape = (q >> 1 & 3) == 3;

   if (escape && q >> 5 == 0)
      return which < 2 || q & 1 ? 4 : q >> 3;
   if (which == 2)
      return escape ? 4 : q >> 5;

   uint32_t c = escape ? (q & 0x19) | (~q >> 5 & 3) << 1 : q & 31;
   if ((c & 7) == 5)
      return which ? 4 : c >> 3;
   return which ? c >> 3 : c & 7;
}

/* The bits of a group's digits lie between the low bits of its numbers. */
static struct number
number_at(const struct sequence *sequence, unsigned index)
{
   static const uint8_t trit_shares[] = {2, 2, 1, 2, 1},
                        quint_shares[] = {3, 2, 2};
   struct range range = sequence->range;

   if (range.base == 1)
      return (struct number){
         0, isl_field(sequence->bits, index * range.bits, range.bits)};

   const uint8_t *shares = range.base == 3 ? trit_shares : quint_shares;
   unsigned group = range.base == 3 ? 5 : 3, filled = 0;
   isl_bits bits =
      sequence->bits >> index / group * sequence_size(range, group);
   uint32_t low = 0, digits = 0;

   for (unsigned i = 0; i < group; filled += shares[i++]) {
      uint32_t own = isl_take(&bits, range.bits);
      low = i == index % group ? own : low;
      digits |= isl_take(&bits, shares[i]) << filled;
   }
   return (struct number){range.base == 3 ? trit(digits, index % group)
                                          : quint(digits, index % group),
                          low};
}

/* Spreads a number with a digit over `size` bits. Its lowest bit mirrors it,
 * and the others are copied to the places that `repeat` has, in sixty-fourths.
 */
static int
spread(struct number number, struct range range, unsigned size)
{
   static const struct {
      uint16_t step, repeat;
   } scales[2][2][7] = {
      {
         {{0}, {50, 0}, {23, 0x1140}, {11, 0x840}},
         {{0}, {28, 0}, {13, 0x1080}},
      },
      {
         {{0},
          {204, 0},
          {93, 0x4580},
          {44, 0x2140},
          {22, 0x1040},
          {11, 0x810},
          {5, 0x404}},
         {{0}, {113, 0}, {54, 0x4300}, {26, 0x20a0}, {13, 0x1020}, {6, 0x808}},
      },
   };
   uint32_t step = scales[size == 8][range.base == 5][range.bits].step;
   uint32_t repeat = scales[size == 8][range.base == 5][range.bits].repeat;
   uint32_t mirror = number.low & 1 ? bit_mask(size + 1) : 0;
   uint32_t value = number.digit * step + (number.low >> 1) * repeat / 64;

   return (mirror & 1u << (size - 1)) | (value ^ mirror) >> 2;
}

static int
color_at(const struct sequence *colors, unsigned index)
{
   struct number number = number_at(colors, index);

   return colors->range.base == 1
             ? (int)isl_replicate(number.low, colors->range.bits, 8)
             : spread(number, colors->range, 8);
}

/* Out of 64. */
static int
weight_at(const struct sequence *weights, unsigned index)
{
   struct number number = number_at(weights, index);
   struct range range = weights->range;

   if (!range.bits)
      return number.digit * (range.base == 3 ? 32 : 16);

   int weight = range.base == 1 ? (int)isl_replicate(number.low, range.bits, 6)
                                : spread(number, range, 6);
   return weight + (weight > 32);
}

/* Returns the index of the weights' range, or a negative number. */
static int
read_grid(uint32_t mode, struct header *h)
{
   unsigned a = mode >> 5 & 3, b = mode >> 7 & 3, c = mode >> 9 & 3;
   bool short_form = mode & 3;
   unsigned layout = short_form ? mode >> 2 & 3 : 4 + b;
   unsigned range = (mode >> 4 & 1) | (mode >> (short_form ? 0 : 2) & 3) << 1;
   const uint8_t sizes[8][2] = {
      {b + 4, a + 2}, {b + 8, a + 2},
      {a + 2, b + 8}, {b & 2 ? b : a + 2, b & 2 ? a + 2 : b + 6},
      {12, a + 2},    {a + 2, 12},
      {a + 6, c + 6}, {a ? 10 : 6, a ? 6 : 10},
   };

   if (range < 2 || (layout == 7 && a > 1))
      return -1;
   c = layout == 6 ? 0 : c;
   h->width = sizes[layout][0];
   h->height = sizes[layout][1];
   h->planes = 1 + (c >> 1);
   return range - 2 + 6 * (c & 1);
}

/* Partitions with different modes keep some of their bits under the weights.
 * Returns where those start.
 */
static unsigned
read_color_modes(isl_bits block, unsigned end, struct header *h)
{
   unsigned first_class = h->partitions > 1 ? isl_field(block, 23, 2) : 0;
   uint32_t bits = isl_field(block, h->partitions > 1 ? 25 : 13, 4);

   if (first_class) {
      end -= 3 * h->partitions - 4;
      bits |= isl_field(block, end, 3 * h->partitions - 4) << 4;
   }
   for (unsigned i = 0; i < h->partitions; i++) {
      h->modes[i] = !first_class ? bits
                                 : 4 * (first_class - 1 + (bits >> i & 1)) +
                                      (bits >> (h->partitions + 2 * i) & 3);
   }
   return end;
}

static unsigned
values_before(const struct header *h, unsigned partition)
{
   unsigned count = 0;
   for (unsigned i = 0; i < partition; i++)
      count += h->modes[i] / 4 * 2 + 2;
   return count;
}

static uint64_t
reverse_half(uint64_t bits)
{
   bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
   bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
   bits = (bits & 0x0f0f0f0f0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0f);
   return __builtin_bswap64(bits);
}

static isl_bits
reverse(isl_bits bits)
{
   return (isl_bits)reverse_half(bits) << 64 | reverse_half(bits >> 64);
}

static bool
read_header(const struct isl_format_info *format, isl_bits block,
            struct header *h)
{
   int range = read_grid(isl_field(block, 0, 11), h);
   if (range < 0)
      return false;

   unsigned weights = h->width * h->height * h->planes;
   unsigned size = sequence_size(ranges[range], weights);
   h->partitions = isl_field(block, 11, 2) + 1;
   if (weights > MAX_WEIGHTS || size < 24 || size > 96 ||
       h->width > format->block_width || h->height > format->block_height ||
       h->partitions + h->planes > 5)
      return false;
   h->weights = make_sequence(reverse(block), ranges[range], weights);

   unsigned start = h->partitions > 1 ? 29 : 17;
   unsigned end = read_color_modes(block, 128 - size, h) - 2 * (h->planes - 1);
   unsigned values = values_before(h, h->partitions);
   h->second_plane = h->planes > 1 ? isl_field(block, end, 2) : 4;

   for (range = ARRAY_SIZE(ranges) - 1;
        values <= MAX_COLOR_VALUES && range >= SMALLEST_COLOR_RANGE; range--) {
      if (start + sequence_size(ranges[range], values) <= end) {
         h->colors = make_sequence(block >> start, ranges[range], values);
         return true;
      }
   }
   return false;
}

static uint32_t
hash(uint32_t p)
{
   p = (p ^ p >> 15) * 0xeede0891;
   p ^= p >> 5;
   p += p << 16;
   p ^= p >> 7;
   p ^= p >> 3;
   p ^= p << 6;
   return p ^ p >> 17;
}

/* Each partition is a sawtooth over the block, and the highest wins. */
static unsigned
find_partition(uint32_t seed, unsigned count, unsigned x, unsigned y)
{
   uint32_t random = hash(seed + 1024 * (count - 1));
   const unsigned shifts[] = {count == 3 ? 6 : 5, seed & 2 ? 4 : 5};
   unsigned best = 0, highest = 0;

   for (unsigned i = 0; i < count; i++) {
      uint32_t across = random >> 8 * i & 15, down = random >> (8 * i + 4) & 15;
      unsigned height =
         ((across * across >> shifts[seed & 1]) * x +
          (down * down >> shifts[~seed & 1]) * y + (random >> (14 - 4 * i))) &
         63;
      if (height > highest) {
         highest = height;
         best = i;
      }
   }
   return best;
}

/* An offset lends its top bit to its base, and is signed. */
static void
add_offset(int *base, int *offset)
{
   *base = *base >> 1 | (*offset & 0x80);
   *offset = *base + sign_extend(*offset >> 1, 6);
}

/* Ends in falling order are swapped, and have red and green pulled to blue. */
static void
direct_ends(const int v[8], int ends[2][4])
{
   bool falling = v[1] + v[3] + v[5] < v[0] + v[2] + v[4];

   for (unsigned end = 0; end < 2; end++) {
      const int *own = v + (end ^ falling);
      for (size_t i = 0; i < 4; i++)
         ends[end][i] =
            falling && i < 2 ? (own[2 * i] + own[4]) >> 1 : own[2 * i];
   }
}

static bool
find_ends(const struct header *h, unsigned partition, int ends[2][4])
{
   unsigned mode = h->modes[partition], count = mode / 4 * 2 + 2;
   unsigned first = values_before(h, partition);
   int v[8] = {0, 0, 255, 255, 255, 255, 255, 255};

   for (unsigned i = 0; i < count; i++)
      v[i] = color_at(&h->colors, first + i);
   for (unsigned i = 0; mode > 1 && mode % 4 == 1 && i < count; i += 2)
      add_offset(&v[i], &v[i + 1]);
   if (mode == 1) {
      v[0] = v[0] >> 2 | (v[1] & 0xc0);
      v[1] = v[0] + (v[1] & 0x3f);
   }

   if (mode % 4 < 2 && mode >= 8) {
      direct_ends(v, ends);
      return true;
   }
   for (unsigned end = 0; end < 2; end++) {
      for (unsigned i = 0; i < 3; i++)
         ends[end][i] = mode % 4 < 2 ? v[end] : end ? v[i] : v[i] * v[3] >> 8;
      ends[end][3] = v[(mode % 4 < 2 ? 2 : 4) + end];
   }
   return mode % 4 < 2 || mode == 6 || mode == 10;
}

/* A texel's place in the grid, in sixteenths. */
static unsigned
grid_place(unsigned texel, unsigned texels, unsigned points)
{
   return ((1024 + texels / 2) / (texels - 1) * texel * (points - 1) + 32) >> 6;
}

static int
infill(const struct header *h, unsigned s, unsigned t, unsigned plane)
{
   int across = s % 16, down = t % 16, both = (across * down + 8) >> 4;
   const int shares[] = {16 - across - down + both, across - both, down - both,
                         both};
   int sum = 8;

   for (unsigned i = 0; i < 4; i++) {
      unsigned point = (t / 16 + i / 2) * h->width + s / 16 + i % 2;
      if (shares[i])
         sum += shares[i] * weight_at(&h->weights, point * h->planes + plane);
   }
   return sum >> 4;
}

static bool
decode_constant(isl_bits block, uint16_t color[4])
{
   bool unbounded = isl_field(block, 12, 26) == bit_mask(26) &&
                    isl_field(block, 38, 26) == bit_mask(26);

   for (unsigned i = 0; i < 4; i++)
      color[i] = isl_field(block, 64 + 16 * i, 16);
   return !isl_field(block, 9, 1) &&
          (unbounded || (isl_field(block, 12, 13) < isl_field(block, 25, 13) &&
                         isl_field(block, 38, 13) < isl_field(block, 51, 13)));
}

static bool
decode(const struct isl_format_info *format, isl_bits block, unsigned x,
       unsigned y, uint16_t color[4])
{
   unsigned scale = format->block_width * format->block_height < 31 ? 2 : 1;
   struct header h = {0};
   int ends[2][4];

   if (isl_field(block, 0, 9) == CONSTANT_BLOCK)
      return decode_constant(block, color);
   if (!read_header(format, block, &h) ||
       !find_ends(&h,
                  find_partition(isl_field(block, 13, 10), h.partitions,
                                 scale * x, scale * y),
                  ends))
      return false;

   unsigned s = grid_place(x, format->block_width, h.width);
   unsigned t = grid_place(y, format->block_height, h.height);
   const int weights[] = {infill(&h, s, t, 0),
                          h.planes > 1 ? infill(&h, s, t, 1) : 0};

   for (unsigned i = 0; i < 4; i++) {
      int weight = weights[i == h.second_plane], sum = 32;

      for (unsigned end = 0; end < 2; end++) {
         int value = isl_clamp(ends[end][i], 0, 255);
         value = value << 8 | (format->type == ISL_SRGB ? 0x80 : value);
         sum += value * (end ? weight : 64 - weight);
      }
      color[i] = sum >> 6;
   }
   return true;
}

void
isl_decode_astc(const struct isl_format_info *format, isl_bits block,
                unsigned x, unsigned y, uint16_t color[4])
{
   static const uint16_t magenta[] = {UINT16_MAX, 0, UINT16_MAX, UINT16_MAX};

   if (!decode(format, block, x, y, color))
      memcpy(color, magenta, sizeof(magenta));
}
