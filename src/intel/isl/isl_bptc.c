/* BC6H and BC7, which split a block into subsets with two end points each. */
#include <fp16.h>

#include "intel/isl/isl_block.h"

/* Each texel's subset, in one bit or in two. */
static const uint16_t halves[64] = {
   0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80,
   0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8, 0xff00, 0xfff0, 0xf000,
   0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce,
   0x088c, 0x3110, 0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c,
   0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696, 0xa55a,
   0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660,
   0x0272, 0x04e4, 0x4e40, 0x2720, 0xc936, 0x936c, 0x39c6, 0x639c,
   0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22,
};
static const uint32_t thirds[64] = {
   0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050,
   0x5555a0a0, 0x5a5a5050, 0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090,
   0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250, 0xa5945040, 0x0a425054,
   0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
   0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414,
   0x50a4a450, 0x6a5a0200, 0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424,
   0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50, 0x500aa550, 0xaaaa4444,
   0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
   0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580,
   0xaa141414, 0x96960000, 0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000,
   0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254,
};

/* Each subset has an anchor, a texel whose index lacks its top bit. The first
 * subset's is texel 0. These are the others, for each partition, with letters
 * from 'a' for texels from 0.
 */
static const char anchors[3][65] = {
   "pppppppppppppppp"
   "pciccii"
   "pciccii"
   "cc"
   "ppgicippcicccppg"
   "gcgippccpppppccp",
   "ddppidppiigggfdd"
   "ddipddgkfiigifpp"
   "ipdfgkippdpfpppp"
   "dpfffifkfkinpmdd",
   "piidppdipppppppi"
   "pipdpipidpgkppki"
   "pdpkkijkgpipdggi"
   "pdppppppppppdppi",
};

struct choice {
   unsigned subset;
   int weight; /* Of the second end point, out of 64. */
};

static int
weight_of(uint32_t index, unsigned bits)
{
   int most = bit_mask(bits);
   return (128 * (int)index + most) / (2 * most);
}

static struct choice
choose(isl_bits indices, unsigned bits, unsigned subsets, unsigned partition,
       unsigned texel)
{
   uint32_t short_texels = 1;
   unsigned subset = 0;

   if (subsets == 2) {
      short_texels |= 1u << (anchors[0][partition] - 'a');
      subset = halves[partition] >> texel & 1;
   } else if (subsets == 3) {
      short_texels |= 1u << (anchors[1][partition] - 'a') |
                      1u << (anchors[2][partition] - 'a');
      subset = thirds[partition] >> 2 * texel & 3;
   }

   uint32_t index = isl_field(
      indices, bits * texel - bit_count(short_texels & bit_mask(texel)),
      bits - (short_texels >> texel & 1));
   return (struct choice){subset, weight_of(index, bits)};
}

static int
interpolate(int first, int second, int weight)
{
   return (first * (64 - weight) + second * weight + 32) >> 6;
}

/* The sizes of a mode's fields, in bits. */
static const struct bc7_mode {
   uint8_t subsets, partition, rotation, selection, color, alpha;
   uint8_t
      low_bits; /* In each subset: shared by its end points, or one each. */
   uint8_t index, second_index;
} bc7_modes[8] = {
   {3, 4, 0, 0, 4, 0, 2, 3, 0}, {2, 6, 0, 0, 6, 0, 1, 3, 0},
   {3, 6, 0, 0, 5, 0, 0, 2, 0}, {2, 6, 0, 0, 7, 0, 2, 2, 0},
   {1, 0, 2, 1, 5, 6, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 2, 2},
   {1, 0, 0, 0, 7, 7, 2, 4, 0}, {2, 6, 0, 0, 5, 5, 2, 2, 0},
};

/* `fields` starts at the end points, and `low` at their lowest bits. */
static int
bc7_end_point(const struct bc7_mode *mode, isl_bits fields, uint32_t low,
              unsigned channel, unsigned point)
{
   unsigned bits = channel < 3 ? mode->color : mode->alpha;
   uint32_t value = isl_field(
      fields, 2 * mode->subsets * mode->color * channel + bits * point, bits);

   if (!bits)
      return 255;
   if (mode->low_bits) {
      value = value << 1 | (low >> (point * mode->low_bits / 2) & 1);
      bits++;
   }
   return isl_replicate(value, bits, 8);
}

struct isl_rgba8
isl_decode_bc7(isl_bits block, unsigned texel)
{
   struct isl_rgba8 color = {{0}};
   if (!(uint8_t)block)
      return color;

   unsigned number = __builtin_ctz((uint8_t)block);
   const struct bc7_mode *mode = &bc7_modes[number];
   block >>= number + 1;
   unsigned partition = isl_take(&block, mode->partition);
   unsigned rotation = isl_take(&block, mode->rotation);
   bool swapped = isl_take(&block, mode->selection);
   isl_bits rest = block >> 2 * mode->subsets * (3 * mode->color + mode->alpha);
   uint32_t low = isl_take(&rest, mode->subsets * mode->low_bits);

   struct choice first =
      choose(rest, mode->index, mode->subsets, partition, texel);
   struct choice second = first;
   if (mode->second_index)
      second = choose(rest >> (16 * mode->index - 1), mode->second_index, 1, 0,
                      texel);

   for (unsigned i = 0; i < 4; i++) {
      unsigned to = !rotation           ? i
                    : i == 3            ? rotation - 1
                    : i == rotation - 1 ? 3
                                        : i;
      color.channels[to] =
         interpolate(bc7_end_point(mode, block, low, i, 2 * first.subset),
                     bc7_end_point(mode, block, low, i, 2 * first.subset + 1),
                     (i == 3) != swapped ? second.weight : first.weight);
   }
   return color;
}

/* A mode's fields, from its lowest bit. Each is a channel, an end point, and
 * the first and last of that value's bits in hexadecimal.
 */
static const struct bc6h_mode {
   uint8_t number, precision, deltas[3];
   const char *fields;
} bc6h_modes[] = {
   {0,
    10,
    {5, 5, 5},
    "g244 b244 b344 r009 g009 b009 r104 g344 g203 g104 b300 g303 b104 b311 "
    "b203 r204 b322 r304 b333 "},
   {1,
    7,
    {6, 6, 6},
    "g255 g345 r006 b301 b244 g006 b255 b322 g244 b006 b333 b354 r105 g203 "
    "g105 g303 b105 b203 r205 r305 "},
   {2,
    11,
    {5, 4, 4},
    "r009 g009 b009 r104 r0aa g203 g103 g0aa b300 g303 b103 b0aa b311 b203 "
    "r204 b322 r304 b333 "},
   {6,
    11,
    {4, 5, 4},
    "r009 g009 b009 r103 r0aa g344 g203 g104 g0aa g303 b103 b0aa b311 b203 "
    "r203 b300 b322 r303 g244 b333 "},
   {10,
    11,
    {4, 4, 5},
    "r009 g009 b009 r103 r0aa b244 g203 g103 g0aa b300 g303 b104 b0aa b203 "
    "r203 b312 r303 b343 "},
   {14,
    9,
    {5, 5, 5},
    "r008 b244 g008 g244 b008 b344 r104 g344 g203 g104 b300 g303 b104 b311 "
    "b203 r204 b322 r304 b333 "},
   {18,
    8,
    {6, 5, 5},
    "r007 g344 b244 g007 b322 g244 b007 b334 r105 g203 g104 b300 g303 b104 "
    "b311 b203 r205 r305 "},
   {22,
    8,
    {5, 6, 5},
    "r007 b300 b244 g007 g254 b007 g355 b344 r104 g344 g203 g105 g303 b104 "
    "b311 b203 r204 b322 r304 b333 "},
   {26,
    8,
    {5, 5, 6},
    "r007 b311 b244 g007 b255 g244 b007 b354 r104 g344 g203 g104 b300 g303 "
    "b105 b203 r204 b322 r304 b333 "},
   {30,
    6,
    {0},
    "r005 g344 b301 b244 g005 g255 b255 b322 g244 b005 g355 b333 b354 r105 "
    "g203 g105 g303 b105 b203 r205 r305 "},
   {3, 10, {0}, "r009 g009 b009 r109 g109 b109 "},
   {7, 11, {9, 9, 9}, "r009 g009 b009 r108 r0aa g108 g0aa b108 b0aa "},
   {11, 12, {8, 8, 8}, "r009 g009 b009 r107 r0ba g107 g0ba b107 b0ba "},
   {15, 16, {4, 4, 4}, "r009 g009 b009 r103 r0fa g103 g0fa b103 b0fa "},
};

static int
hex_digit(char digit)
{
   return digit >= 'a' ? digit - 'a' + 10 : digit - '0';
}

static void
bc6h_read_points(const char *field, isl_bits *block, uint32_t points[3][4])
{
   for (; *field; field += sizeof("r009")) {
      unsigned channel = field[0] == 'r' ? 0 : field[0] == 'g' ? 1 : 2;
      int bit = hex_digit(field[2]), last = hex_digit(field[3]);
      int step = last < bit ? -1 : 1;

      for (; bit != last + step; bit += step)
         points[channel][field[1] - '0'] |= isl_take(block, 1) << bit;
   }
}

/* Scales an end point to 16 bits. */
static int
bc6h_end_point(const struct bc6h_mode *mode, const uint32_t points[4],
               unsigned channel, unsigned point, bool is_signed)
{
   unsigned bits = mode->precision;
   uint32_t code = points[point];

   if (point && mode->deltas[channel])
      code = (points[0] + sign_extend(code, mode->deltas[channel])) &
             bit_mask(bits);

   int value = is_signed ? sign_extend(code, bits) : code;
   int size = value < 0 ? -value : value;
   if (bits == 16 || !size)
      return value;

   size = size >= (int)bit_mask(bits - is_signed)
             ? 0xffff >> is_signed
             : (size << 16 | 0x8000) >> bits;
   return value < 0 ? -size : size;
}

union isl_color
isl_decode_bc6h(isl_bits block, unsigned texel, bool is_signed)
{
   union isl_color color = {.f = {0, 0, 0, 1}};
   unsigned number = isl_take(&block, block & 2 ? 5 : 2);
   const struct bc6h_mode *mode = bc6h_modes;
   uint32_t points[3][4] = {{0}};

   while (mode->number != number) {
      if (++mode == bc6h_modes + ARRAY_SIZE(bc6h_modes))
         return color;
   }
   bc6h_read_points(mode->fields, &block, points);

   bool whole = number % 4 == 3;
   unsigned partition = isl_take(&block, whole ? 0 : 5);
   struct choice choice =
      choose(block, whole ? 4 : 3, whole ? 1 : 2, partition, texel);

   for (unsigned i = 0; i < 3; i++) {
      int value = interpolate(
         bc6h_end_point(mode, points[i], i, 2 * choice.subset, is_signed),
         bc6h_end_point(mode, points[i], i, 2 * choice.subset + 1, is_signed),
         choice.weight);
      int half = (value < 0 ? -value : value) * 31 >> (6 - is_signed);
      color.f[i] = fp16_ieee_to_fp32_value(half | (value < 0 ? 0x8000 : 0));
   }
   return color;
}
