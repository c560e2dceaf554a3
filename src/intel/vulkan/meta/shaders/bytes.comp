/* Copies or fills a box of bytes. See bytes.c. */
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_GOOGLE_include_directive : require

#include "constants.h"

/* Four rows of 16 bytes are a cache line of a Y tile. */
layout(local_size_x = 8, local_size_y = 4) in;

layout(constant_id = 0) const uint UNIT = META_UNIT_WIDE;
layout(constant_id = 1) const uint FROM = META_LINEAR;
layout(constant_id = 2) const uint TO = META_LINEAR;

layout(buffer_reference, buffer_reference_align = 4) buffer Words {
   uint words[4];
};

struct Side {
   uint64_t address;
   uvec2 origin; /* In bytes and rows. */
   uint pitch, slice_rows;
   uvec2 parity;
};

layout(push_constant) uniform Box {
   Side from, to;
   uvec4 pattern;
   uvec2 invocations;
   uvec2 spread;
   uint width, sample_bytes;
};

/* Linear memory counts as one long row. */
uvec2 locate(Side side, uint tiling, uvec2 at)
{
   at += side.origin + uvec2(0, gl_WorkGroupID.z * side.slice_rows);
   return tiling == META_LINEAR ? uvec2(at.x + at.y * side.pitch, 0) : at;
}

/* at.x is a multiple of 4. A word of a W tile holds two bytes of two rows. */
Words find(Side side, uint tiling, uvec2 at)
{
   uint offset = at.x;

   if (tiling == META_TILES_Y) {
      offset = UNIT == META_UNIT_WIDE ? at.x << 5
                                      : (at.x & ~15u) << 5 | at.x & 15;
      offset += (at.y >> 5) * side.pitch + ((at.y & 31) << 4);
   } else if (tiling == META_TILES_W) {
      offset = (at.y >> 6) * side.pitch + ((at.x & ~7u) << 6) +
               ((at.y & 60) << 3) + ((at.x & 4 | at.y & 2) << 2);
   }
   return Words(side.address + offset);
}

uint load_word(uvec2 at)
{
   Words place = find(from, FROM, at);
   if (FROM != META_TILES_W)
      return place.words[0];

   uint shift = (at.y & 1) << 4;
   return place.words[0] >> shift & 0xffff | place.words[1] >> shift << 16;
}

/* Others may be writing the rest of the word at the same time. */
void merge(Words place, uint index, uint value, uint mask)
{
   atomicAnd(place.words[index], ~mask);
   atomicOr(place.words[index], value & mask);
}

void store_word(uvec2 at, uint value, uint mask)
{
   Words place = find(to, TO, at);

   if (TO == META_TILES_W) {
      uint shift = (at.y & 1) << 4;
      merge(place, 0, value << shift, (mask & 0xffff) << shift);
      merge(place, 1, value >> 16 << shift, mask >> 16 << shift);
   } else if (mask == ~0u) {
      place.words[0] = value;
   } else {
      merge(place, 0, value, mask);
   }
}

void move_wide(uvec2 at)
{
   uvec4 value = pattern;

   if (FROM != META_PATTERN) {
      Words source = find(from, FROM, locate(from, FROM, at));
      value = uvec4(source.words[0], source.words[1], source.words[2],
                    source.words[3]);
   }
   Words target = find(to, TO, locate(to, TO, at));
   target.words = uint[4](value.x, value.y, value.z, value.w);
}

/* Patterns longer than 8 bytes are always moved wide. */
void move_word(uvec2 at)
{
   uint value = FROM != META_PATTERN ? load_word(locate(from, FROM, at))
                : (at.x & 4) == 0    ? pattern.x
                                     : pattern.y;
   store_word(locate(to, TO, at), value, ~0u);
}

/* It reads no word that has none of the box's bytes. */
void move_ragged(uvec2 at)
{
   uvec2 target = locate(to, TO, at);
   int lead = int(target.x & 3), first = int(at.x) - lead;
   int low = max(-first, 0), high = min(int(width) - first, 4) - 1;
   uint value = pattern.x;

   if (high < low)
      return;
   if (FROM != META_PATTERN) {
      uvec2 source = locate(from, FROM, at) - uvec2(lead, 0);
      uint shift = (source.x & 3) << 3;
      value = load_word(uvec2(source.x + low & ~3u, source.y)) >> shift |
              load_word(uvec2(source.x + high & ~3u, source.y)) << 8
                 << 24 - shift;
   }
   store_word(uvec2(target.x & ~3u, target.y), value,
              ~0u << 8 * low & ~0u >> 24 - 8 * high);
}

/* Each square of 2 by 2 pixels has one such square for each sample. */
uvec2 locate_sample(Side side, uint tiling, uvec2 pixel)
{
   pixel += side.parity;
   pixel = (pixel & ~1u) << spread | pixel & 1;
   return locate(side, tiling, uvec2(pixel.x * sample_bytes, pixel.y));
}

void move_sample(uvec2 pixel)
{
   uvec2 source = locate_sample(from, FROM, pixel);
   uvec2 target = locate_sample(to, TO, pixel);
   uint value = load_word(uvec2(source.x & ~3u, source.y)) >> 8 * (source.x & 3);
   uint shift = 8 * (target.x & 3);

   store_word(uvec2(target.x & ~3u, target.y), value << shift,
              ~0u >> 32 - 8 * sample_bytes << shift);
}

void main()
{
   uvec2 id = gl_GlobalInvocationID.xy;

   if (!all(lessThan(id, invocations)))
      return;
   if (UNIT == META_UNIT_WIDE)
      move_wide(id << uvec2(4, 0));
   else if (UNIT == META_UNIT_WORD)
      move_word(id << uvec2(2, 0));
   else if (UNIT == META_UNIT_RAGGED)
      move_ragged(id << uvec2(2, 0));
   else
      move_sample(id);
}
