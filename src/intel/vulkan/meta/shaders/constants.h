/* What the C and the GLSL must agree on. */
#ifndef META_CONSTANTS_H
#define META_CONSTANTS_H

#define META_BINDING_TEXTURE 0
#define META_BINDING_SAMPLER 1
#define META_BINDING_FROM 2
#define META_BINDING_TO 3

/* A workgroup of bytes.comp steps along its rows for so many units. Four rows
 * of 16 bytes are a cache line of a Y tile.
 */
#define META_GROUP_WIDTH 4
#define META_GROUP_HEIGHT 4
#define META_GROUP_UNITS 64

/* How bytes lie in memory. */
#define META_LINEAR 0
#define META_TILES_Y 1
#define META_TILES_W 2
#define META_PATTERN 3 /* They are the same 16 everywhere. */

/* These are VkImageAspectFlagBits and VkResolveModeFlagBits. */
#define META_COLOR 1
#define META_DEPTH 2
#define META_STENCIL 4

#define META_SAMPLE_ZERO 1
#define META_AVERAGE 2
#define META_MIN 4
#define META_MAX 8

#endif
