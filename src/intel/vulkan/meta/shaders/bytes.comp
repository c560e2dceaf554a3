/* Copies or fills a box of bytes. See bytes.c. */
#version 460
#extension GL_GOOGLE_include_directive : require

#include "constants.h"

layout(local_size_x = META_GROUP_WIDTH, local_size_y = META_GROUP_HEIGHT) in;

layout(constant_id = 0) const uint UNIT = META_UNIT_WIDE;
layout(constant_id = 1) const uint FROM = META_LINEAR;
layout(constant_id = 2) const uint TO = META_LINEAR;

layout(binding = META_BINDING_FROM) readonly buffer From { uint source[]; };
layout(binding = META_BINDING_TO) buffer To { uint target[]; };

struct Side {
   uvec2 origin; /* In bytes and rows. */
   uint pitch, slice_rows;
   uvec2 parity;
};

layout(push_constant) uniform Box {
   Side from, to;
   uvec4 pattern;
   uvec2 units;
   uvec2 spread;
   uint width, sample_bytes;
};

/* Linear memory counts as one long row. A word of a W tile holds two bytes from
 * each of two rows, and `shift` picks this row's.
 */
struct Row {
   uint tiling, start, x, shift;
};

/* Each square of 2 by 2 pixels has one such square for each sample. */
uint interleave(uint pixel, uint log2_samples)
{
   return (pixel & ~1u) << log2_samples | pixel & 1;
}

Row find_row(Side side, uint tiling, uint y)
{
   if (UNIT == META_UNIT_SAMPLE)
      y = interleave(y + side.parity.y, spread.y);
   y += side.origin.y + gl_WorkGroupID.z * side.slice_rows;

   Row row = Row(tiling, 0, side.origin.x, (y & 1) << 4);
   if (tiling == META_TILES_Y)
      row.start = (y >> 5) * side.pitch + ((y & 31) << 4);
   else if (tiling == META_TILES_W)
      row.start = (y >> 6) * side.pitch + ((y & 60) << 3 | (y & 2) << 2);
   else
      row.x += y * side.pitch;
   return row;
}

/* The index of the word that holds byte x. */
uint find_word(Row row, uint x)
{
   if (row.tiling == META_TILES_Y)
      x = UNIT == META_UNIT_WIDE ? x << 5 : (x & ~15u) << 5 | x & 15;
   else if (row.tiling == META_TILES_W)
      x = (x & ~7u) << 6 | (x & 4) << 2;
   return row.start + x >> 2;
}

uint load_word(Row row, uint x)
{
   uint i = find_word(row, x);
   if (FROM != META_TILES_W)
      return source[i];
   return source[i] >> row.shift & 0xffff | source[i + 1] >> row.shift << 16;
}

/* Others may be writing the rest of the word at the same time. */
void merge(uint i, uint value, uint mask)
{
   atomicAnd(target[i], ~mask);
   atomicOr(target[i], value & mask);
}

void store_word(Row row, uint x, uint value, uint mask)
{
   uint i = find_word(row, x);

   if (TO == META_TILES_W) {
      merge(i, value << row.shift, (mask & 0xffff) << row.shift);
      merge(i + 1, value >> 16 << row.shift, mask >> 16 << row.shift);
   } else if (mask == ~0u) {
      target[i] = value;
   } else {
      merge(i, value, mask);
   }
}

void move_wide(Row a, Row b, uint x)
{
   uint i = find_word(a, a.x + x), o = find_word(b, b.x + x);
   uvec4 value = pattern;

   if (FROM != META_PATTERN)
      value = uvec4(source[i], source[i + 1], source[i + 2], source[i + 3]);
   target[o] = value.x;
   target[o + 1] = value.y;
   target[o + 2] = value.z;
   target[o + 3] = value.w;
}

/* Patterns longer than 8 bytes are always moved wide. */
void move_word(Row a, Row b, uint x)
{
   uint value = FROM != META_PATTERN ? load_word(a, a.x + x)
                : (x & 4) == 0       ? pattern.x
                                     : pattern.y;
   store_word(b, b.x + x, value, ~0u);
}

/* It reads no word that has none of the box's bytes. */
void move_ragged(Row a, Row b, uint x)
{
   int first = int(x - (b.x & 3));
   int low = max(-first, 0), high = min(int(width) - first, 4) - 1;
   uint value = pattern.x, at = a.x + first, shift = (at & 3) << 3;

   if (high < low)
      return;
   if (FROM != META_PATTERN) {
      value = load_word(a, at + low) >> shift |
              load_word(a, at + high) << 8 << 24 - shift;
   }
   store_word(b, b.x + x, value, ~0u << 8 * low & ~0u >> 24 - 8 * high);
}

void move_sample(Row a, Row b, uint pixel)
{
   a.x += interleave(pixel + from.parity.x, spread.x) * sample_bytes;
   b.x += interleave(pixel + to.parity.x, spread.x) * sample_bytes;

   uint value = load_word(a, a.x) >> 8 * (a.x & 3), shift = 8 * (b.x & 3);
   store_word(b, b.x, value << shift, ~0u >> 32 - 8 * sample_bytes << shift);
}

void main()
{
   const uint STEP = UNIT == META_UNIT_WIDE     ? 16
                     : UNIT == META_UNIT_SAMPLE ? 1
                                                : 4;
   uint y = gl_GlobalInvocationID.y, first = gl_WorkGroupID.x * META_GROUP_UNITS;
   uint x = (first + gl_LocalInvocationID.x) * STEP;
   uint end = min(first + META_GROUP_UNITS, units.x) * STEP;

   if (x >= end || y >= units.y)
      return;

   Row a = find_row(from, FROM, y), b = find_row(to, TO, y);
   do {
      if (UNIT == META_UNIT_WIDE)
         move_wide(a, b, x);
      else if (UNIT == META_UNIT_WORD)
         move_word(a, b, x);
      else if (UNIT == META_UNIT_RAGGED)
         move_ragged(a, b, x);
      else
         move_sample(a, b, x);
      x += META_GROUP_WIDTH * STEP;
   } while (x < end);
}
