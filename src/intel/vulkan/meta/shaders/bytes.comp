/* Copies or fills a box of bytes. See bytes.c. */
#version 460
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_GOOGLE_include_directive : require

#include "constants.h"

layout(local_size_x = META_GROUP_WIDTH, local_size_y = META_GROUP_HEIGHT) in;

layout(constant_id = 0) const uint UNIT = 16; /* The bytes of one step. */
layout(constant_id = 1) const uint FROM = META_LINEAR;
layout(constant_id = 2) const uint TO = META_LINEAR;
layout(constant_id = 3) const bool INTERLEAVED = false; /* A unit is a sample. */

#define MEMORY(type, bits)                                                     \
   layout(binding = META_BINDING_FROM) readonly buffer From##bits {            \
      type source##bits[];                                                     \
   };                                                                          \
   layout(binding = META_BINDING_TO) writeonly buffer To##bits {               \
      type target##bits[];                                                     \
   }

MEMORY(uint8_t, 8);
MEMORY(uint16_t, 16);
MEMORY(uint, 32);

struct Side {
   uvec2 origin; /* In bytes and rows. */
   uint pitch, slice_rows;
   uvec2 parity;
};

layout(push_constant) uniform Box {
   Side from, to;
   uvec4 pattern;
   uvec2 size; /* In bytes and rows. */
   uvec2 spread;
};

/* Each square of 2 by 2 pixels has one such square for each sample. */
uint interleave(uint pixel, uint log2_samples)
{
   return (pixel & ~1u) << log2_samples | pixel & 1;
}

/* In every tiling, an offset is the sum of a row's and a column's. */
uint row_offset(Side side, uint tiling, uint y)
{
   if (INTERLEAVED)
      y = interleave(y + side.parity.y, spread.y);
   y += side.origin.y + gl_WorkGroupID.z * side.slice_rows;

   if (tiling == META_TILES_Y)
      return (y >> 5) * side.pitch + ((y & 31) << 4);
   if (tiling == META_TILES_W)
      return (y >> 6) * side.pitch + ((y & 60) << 3 | (y & 2) << 2 | (y & 1) << 1);
   return y * side.pitch + side.origin.x;
}

uint column_offset(Side side, uint tiling, uint x)
{
   if (INTERLEAVED)
      x = interleave(x / UNIT + side.parity.x, spread.x) * UNIT;
   if (tiling == META_LINEAR)
      return x;

   x += side.origin.x;
   if (tiling == META_TILES_Y)
      return UNIT == 16 ? x << 5 : (x & ~15u) << 5 | x & 15;
   return (x & ~7u) << 6 | (x & 4) << 2 | (x & 2) << 1 | (UNIT == 1 ? x & 1 : 0);
}

uvec4 load(uint offset)
{
   uint i = offset / min(UNIT, 4);

   if (UNIT == 16)
      return uvec4(source32[i], source32[i + 1], source32[i + 2], source32[i + 3]);
   return uvec4(UNIT == 4 ? source32[i] : UNIT == 2 ? uint(source16[i]) : uint(source8[i]));
}

void store(uint offset, uvec4 value)
{
   uint i = offset / min(UNIT, 4);

   if (UNIT == 1)
      target8[i] = uint8_t(value.x);
   else if (UNIT == 2)
      target16[i] = uint16_t(value.x);
   else
      target32[i] = value.x;
   if (UNIT == 16) {
      target32[i + 1] = value.y;
      target32[i + 2] = value.z;
      target32[i + 3] = value.w;
   }
}

/* Only a pattern of 8 bytes is ever longer than the unit. */
uvec4 pattern_at(uint x)
{
   return UNIT == 4 && (x & 4) != 0 ? pattern.yyyy : pattern;
}

void main()
{
   uint first = gl_WorkGroupID.x * META_GROUP_UNITS;
   uint x = (first + gl_LocalInvocationID.x) * UNIT, y = gl_GlobalInvocationID.y;
   uint end = min((first + META_GROUP_UNITS) * UNIT, size.x);

   if (x >= end || y >= size.y)
      return;

   uint source_row = row_offset(from, FROM, y), target_row = row_offset(to, TO, y);
   do {
      store(target_row + column_offset(to, TO, x),
            FROM == META_PATTERN ? pattern_at(x)
                                 : load(source_row + column_offset(from, FROM, x)));
      x += META_GROUP_WIDTH * UNIT;
   } while (x < end);
}
