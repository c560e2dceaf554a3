/* Which units take which formats. Nearly all of it follows from the layout. */
#include "intel/isl/isl.h"

/* Equal channels of whole bytes, with red first. */
static bool
is_regular(const struct isl_format_info *format)
{
   const struct isl_channel *red = &format->channels[0];
   return !red->start && (red->bits == 8 || red->bits == 16 || red->bits == 32);
}

static bool
can_sample(const struct isl_format_info *format, unsigned ver)
{
   if (format->type == ISL_USCALED || format->type == ISL_SSCALED ||
       format->type == ISL_PASSTHRU)
      return false;
   if (format->channels[3].bits == 2)
      return format->type == ISL_UNORM ||
             format->format == ISL_FORMAT_R10G10B10A2_UINT;
   return format->format != ISL_FORMAT_A1B5G5R5_UNORM || ver >= 12;
}

/* The hardware writes neither three whole channels nor luminance. */
static bool
can_write(const struct isl_format_info *format)
{
   return format->codec == ISL_CODEC_PLAIN && is_power_of_two(format->bytes) &&
          format->format != ISL_FORMAT_L8_SRGB &&
          format->format != ISL_FORMAT_R24X8_UNORM;
}

static bool
can_fetch_vertices(const struct isl_format_info *format)
{
   return format->codec == ISL_CODEC_PLAIN && format->type != ISL_SRGB &&
          format->channels[0].bits >= 8 &&
          format->format != ISL_FORMAT_R24X8_UNORM;
}

unsigned
isl_format_support(const struct isl_format_info *format, unsigned ver)
{
   unsigned support = can_fetch_vertices(format) ? ISL_CAN_FETCH_VERTICES : 0;
   bool is_integer = isl_is_integer(format);

   if (!can_sample(format, ver))
      return support;
   support |= ISL_CAN_SAMPLE | (is_integer ? 0 : ISL_CAN_FILTER);
   if (!can_write(format))
      return support;

   bool alpha_first = format->channels[3].bits && !format->channels[3].start;
   support |= ISL_CAN_RENDER;
   if (!is_integer && (!alpha_first || ver >= 12))
      support |= ISL_CAN_BLEND;
   if (format->type == ISL_SRGB || alpha_first)
      return support;

   support |= ISL_CAN_STORE;
   if (is_regular(format) && (ver >= 12 || format->type >= ISL_FLOAT))
      support |= ISL_CAN_LOAD;
   return support;
}
