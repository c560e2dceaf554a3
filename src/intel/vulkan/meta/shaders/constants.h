/* Values of specialisation constants, for both C and GLSL. */
#ifndef META_CONSTANTS_H
#define META_CONSTANTS_H

/* What one invocation of bytes.comp moves. */
#define META_UNIT_WIDE 0   /* 16 bytes. */
#define META_UNIT_WORD 1   /* 4 bytes. */
#define META_UNIT_RAGGED 2 /* The bytes of the box in one word of the target.  \
                            */
#define META_UNIT_SAMPLE 3 /* One interleaved sample. */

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
