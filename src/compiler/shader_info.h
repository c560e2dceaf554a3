/* What a shader is and needs, apart from its instructions. */
#pragma once

#include "util/macros.h"

enum shader_stage {
   SHADER_VERTEX,
   SHADER_FRAGMENT,
   SHADER_COMPUTE,
};

/* "vert", "frag" or "comp". */
static inline const char *
shader_stage_name(enum shader_stage stage)
{
   static const char *const names[] = {"vert", "frag", "comp"};
   return names[stage];
}

#define SHADER_MAX_LOCATIONS 32
#define SHADER_MAX_COLOR_TARGETS 8
#define SHADER_MAX_SETS 8
#define SHADER_MAX_PUSH_BYTES 256

/* Inputs and outputs are slots of four 32-bit components. Location n of a
 * vertex attribute, a varying or a colour is slot n; built-ins follow.
 */
enum shader_slot {
   SLOT_POSITION = SHADER_MAX_LOCATIONS,
   SLOT_POINT_SIZE,
   SLOT_LAYER,
   SLOT_VIEWPORT,
   SLOT_CLIP_CULL_0, /* Clip distances, then cull distances. */
   SLOT_CLIP_CULL_1,
   SLOT_PRIMITIVE_ID,
   SLOT_POINT_COORD,
   SLOT_DEPTH,
   SLOT_STENCIL,
   SLOT_SAMPLE_MASK,
   SLOT_SECOND_COLOR, /* Location 0, index 1: dual-source blending. */
   SLOT_COUNT,
};

enum shader_depth_layout {
   DEPTH_LAYOUT_ANY,
   DEPTH_LAYOUT_GREATER,
   DEPTH_LAYOUT_LESS,
   DEPTH_LAYOUT_UNCHANGED,
};

/* What the module declares. What the code does is read off the code. */
struct shader_info {
   enum shader_stage stage;
   const char *entry;
   uint32_t spirv_version; /* As in the module's header. */

   uint32_t workgroup_size[3];
   uint32_t shared_bytes;
   uint32_t push_bytes;

   uint8_t clip_distances, cull_distances;
   uint8_t depth_layout; /* enum shader_depth_layout */
   bool early_fragment_tests;
   bool sample_shading; /* It has a Sample input, SampleId or SamplePosition. */
};

#define SPIRV_MAX_CAPABILITY 8192

/* A set of SpvCapability values. */
struct spirv_supported_capabilities {
   uint64_t bits[SPIRV_MAX_CAPABILITY / 64];
};
