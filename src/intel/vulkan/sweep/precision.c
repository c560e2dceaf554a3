/* Which differences Vulkan's precision rules allow.
 *
 * The rules bound single operations, and a shader chains many in an order that
 * may depend on the subgroup. So a result gets the loosest bound that any one
 * operation has: that of atan, 4,096 units in the last place of a float and 5
 * of a half. Doubles need be no better than floats.
 */
#include <float.h>
#include <fp16.h>
#include <math.h>
#include <stdlib.h>

#include "intel/vulkan/sweep/sweep_private.h"

#define FLOAT_BOUND 0x1p-11
#define HALF_BOUND (5 * 0x1p-10)
#define SMALL_FLOAT_BOUND 0x1p-5 /* One unit of B10G11R11's blue. */
#define LEAST_NORMAL_HALF 0x1p-14

/* A sum that cancels keeps the error of its terms, which are gone. The values
 * around it show their size, and it counts as no smaller than a share of that.
 */
#define NEIGHBOURS 8
#define SHARE_OF_NEIGHBOURS 0x1p-5

uint64_t
sweep_bits(const uint8_t *bytes, uint32_t size)
{
   uint64_t bits = 0;
   memcpy(&bits, bytes, MIN2(size, sizeof(bits)));
   return bits;
}

double
sweep_float(const uint8_t *bytes, uint32_t size)
{
   union {
      uint64_t bits;
      float single;
      double full;
   } value = {sweep_bits(bytes, size)};

   return size == 2   ? fp16_ieee_to_fp32_value(value.bits)
          : size == 4 ? value.single
                      : value.full;
}

struct sweep_scalar
sweep_value_at(const struct sweep_output *output, uint64_t offset)
{
   const struct isl_format_info *format = output->region.format;
   struct sweep_scalar value = {0};

   if (output->variable && output->variable->block) {
      value = sweep_find_scalar(output->shader->module, output->variable->block,
                                offset, NULL);
   }
   if (value.kind == SWEEP_UNKNOWN) {
      uint32_t bytes = format                         ? format->bytes
                       : output->forms & SWEEP_DOUBLE ? sizeof(double)
                       : output->forms == SWEEP_HALF  ? sizeof(uint16_t)
                                                      : sizeof(float);
      value = (struct sweep_scalar){SWEEP_UNKNOWN, bytes,
                                    offset - offset % bytes, bytes};
   }
   /* A buffer may end within it. */
   if (value.offset + value.bytes > output->size)
      return (struct sweep_scalar){SWEEP_UNSIGNED, 1, offset, 0};
   return value;
}

static double
read_float(const struct sweep_output *output, const uint8_t *copy,
           struct sweep_scalar value, unsigned channel)
{
   const struct isl_format_info *format = output->region.format;
   return format ? isl_unpack(format, copy + value.offset).f[channel]
                 : sweep_float(copy + value.offset, value.bytes);
}

static int
compare_doubles(const void *left, const void *right)
{
   double a = *(const double *)left, b = *(const double *)right;
   return (a > b) - (a < b);
}

/* The median size of the same member in the nearest elements of its array. */
static double
typical_size(const struct sweep_output *output, struct sweep_scalar value,
             unsigned channel)
{
   double sizes[2 * NEIGHBOURS + 1];
   size_t count = 0;

   for (int64_t step = -NEIGHBOURS; step <= NEIGHBOURS; step++) {
      uint64_t offset = value.offset + step * value.stride;
      if (offset >= output->size || output->size - offset < value.bytes)
         continue;

      /* The value may be a part of what is found there. */
      struct sweep_scalar other = sweep_value_at(output, offset);
      if (other.kind == value.kind && other.stride == value.stride &&
          (other.kind != SWEEP_FLOAT || other.bytes == value.bytes)) {
         other.offset = offset;
         other.bytes = value.bytes;
         sizes[count] =
            fabs(read_float(output, output->expected, other, channel));
         count += isfinite(sizes[count]) != 0;
      }
   }
   qsort(sizes, count, sizeof(*sizes), compare_doubles);
   return count ? sizes[(count - 1) / 2] : 0;
}

static double
least_normal(unsigned bits)
{
   return bits > 32 ? DBL_MIN : bits > 16 ? FLT_MIN : LEAST_NORMAL_HALF;
}

static bool
is_denormal(double x, unsigned bits)
{
   return x != 0 && fabs(x) < least_normal(bits);
}

static bool
floats_agree(const struct sweep_output *output, struct sweep_scalar value,
             unsigned channel, unsigned bits)
{
   double a = read_float(output, output->expected, value, channel);
   double b = read_float(output, output->found, value, channel);
   bool is_certain = value.kind == SWEEP_FLOAT || output->region.format;
   unsigned denormals = is_denormal(a, bits) + is_denormal(b, bits);

   /* Small negative integers look like NaNs, and their least like -0. */
   if (a == b || (isnan(a) && isnan(b)))
      return is_certain;
   if (!isfinite(a) || !isfinite(b))
      return false;
   /* Any operation may flush a denormal. */
   if (is_certain && denormals && (a == 0 || b == 0))
      return true;
   /* Otherwise they are more likely integers under another name, unless all is
    * halves, whose denormals are common.
    */
   if (denormals > is_certain &&
       (bits > 16 || (!is_certain && output->forms != SWEEP_HALF)))
      return false;

   double bound = bits > 16    ? FLOAT_BOUND
                  : bits == 16 ? HALF_BOUND
                               : SMALL_FLOAT_BOUND;
   double size =
      fmax(fmax(fabs(a), fabs(b)), bits > 16 ? 0 : LEAST_NORMAL_HALF);
   double error = fabs(a - b);
   return error <= bound * size ||
          error <=
             bound * SHARE_OF_NEIGHBOURS * typical_size(output, value, channel);
}

static int64_t
read_channel(const uint8_t *texel, struct isl_channel channel)
{
   uint64_t bits =
      sweep_bits(texel + channel.start / 8,
                 DIV_ROUND_UP(channel.start % 8 + channel.bits, 8)) >>
      channel.start % 8;
   unsigned unused = 64 - channel.bits;

   return channel.type == ISL_SNORM ? (int64_t)(bits << unused) >> unused
                                    : (int64_t)(bits << unused >> unused);
}

/* A float may be converted to either of the two nearest normalised values. */
static bool
channels_agree(const struct sweep_output *output, struct sweep_scalar texel,
               unsigned index)
{
   struct isl_channel channel = output->region.format->channels[index];
   if (channel.type == ISL_ABSENT)
      return true;
   if (channel.type == ISL_FLOAT)
      return floats_agree(output, texel, index, channel.bits);

   int64_t a = read_channel(output->expected + texel.offset, channel);
   int64_t b = read_channel(output->found + texel.offset, channel);
   if (channel.type > ISL_FLOAT)
      return a == b;
   return (double)llabs(a - b) <= 1 + FLOAT_BOUND * (double)llabs(a);
}

static bool
texels_agree(const struct sweep_output *output, struct sweep_scalar texel)
{
   for (unsigned channel = 0; channel < 4; channel++) {
      if (!channels_agree(output, texel, channel))
         return false;
   }
   return true;
}

static bool
packings_agree(const struct sweep_output *output, struct sweep_scalar word,
               uint32_t forms)
{
   static const struct {
      enum sweep_form form;
      unsigned format;
   } packings[] = {
      {SWEEP_UNORM_4X8, ISL_FORMAT_R8G8B8A8_UNORM},
      {SWEEP_SNORM_4X8, ISL_FORMAT_R8G8B8A8_SNORM},
      {SWEEP_UNORM_2X16, ISL_FORMAT_R16G16_UNORM},
      {SWEEP_SNORM_2X16, ISL_FORMAT_R16G16_SNORM},
   };

   for (size_t i = 0; i < ARRAY_SIZE(packings); i++) {
      if (!(forms & packings[i].form))
         continue;

      struct sweep_output view = *output;
      view.region.format = isl_format_info(packings[i].format);
      if (texels_agree(&view, word))
         return true;
   }
   return false;
}

/* Whether the value, or else each of its halves, agrees in one of the forms. */
static bool
forms_agree(const struct sweep_output *output, struct sweep_scalar value,
            uint32_t forms)
{
   if (!memcmp(output->expected + value.offset, output->found + value.offset,
               value.bytes) ||
       (forms & sweep_float_form(value.bytes) &&
        floats_agree(output, value, 0, 8 * value.bytes)))
      return true;
   if (value.bytes < sizeof(uint32_t))
      return false;
   if (value.bytes == sizeof(uint32_t) && packings_agree(output, value, forms))
      return true;

   value.bytes /= 2;
   struct sweep_scalar upper = value;
   upper.offset += value.bytes;
   return forms_agree(output, value, forms) &&
          forms_agree(output, upper, forms);
}

static uint32_t
possible_forms(const struct sweep_output *output, struct sweep_scalar value)
{
   if (value.kind == SWEEP_FLOAT)
      return sweep_float_form(value.bytes);
   if (value.kind == SWEEP_UNKNOWN)
      return output->forms;
   return output->shader
             ? sweep_cast_forms(output->shader, output->variable, value.offset)
             : 0;
}

bool
sweep_is_within_precision(const struct sweep_output *output,
                          struct sweep_scalar value)
{
   return output->region.format
             ? texels_agree(output, value)
             : forms_agree(output, value, possible_forms(output, value));
}
