/* What a shader is and needs, apart from its instructions. */
#pragma once

#include "util/macros.h"

enum shader_stage {
   SHADER_VERTEX,
   SHADER_FRAGMENT,
   SHADER_COMPUTE,
   SHADER_TESS_CONTROL,
   SHADER_TESS_EVALUATION,
   SHADER_GEOMETRY,
};

#define SHADER_STAGE_COUNT (SHADER_GEOMETRY + 1)

/* As glslang names it. */
static inline const char *
shader_stage_name(enum shader_stage stage)
{
   static const char *const names[] = {"vert", "frag", "comp",
                                       "tesc", "tese", "geom"};
   return names[stage];
}

/* Whether it reads the outputs of several vertices. */
static inline bool
shader_reads_primitives(enum shader_stage stage)
{
   return stage >= SHADER_TESS_CONTROL;
}

#define SHADER_MAX_LOCATIONS 32
#define SHADER_MAX_COLOR_TARGETS 8
#define SHADER_MAX_SETS 8
#define SHADER_MAX_PUSH_BYTES 256
#define SHADER_MAX_DISTANCES 8
#define SHADER_MAX_PATCH_VERTICES 32
#define SHADER_MAX_EMITTED_VERTICES 1024
#define SHADER_MAX_INVOCATIONS 32
#define SHADER_MAX_STREAMS 4
#define SHADER_MAX_FEEDBACK_BUFFERS 4
#define SHADER_MAX_FEEDBACK_STRIDE 2048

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
   /* Cull distances on their own: between two stages before the rasteriser, and
    * in a geometry shader's outputs.
    */
   SLOT_CULL_0,
   SLOT_CULL_1,
   SLOT_TESS_OUTER,
   SLOT_TESS_INNER,
   SLOT_COUNT,
};

enum shader_depth_layout {
   DEPTH_LAYOUT_ANY,
   DEPTH_LAYOUT_GREATER,
   DEPTH_LAYOUT_LESS,
   DEPTH_LAYOUT_UNCHANGED,
};

/* In each of these, 0 is not declared. */
enum shader_primitive {
   PRIMITIVE_POINTS = 1,
   PRIMITIVE_LINES,
   PRIMITIVE_TRIANGLES,
   PRIMITIVE_QUADS,
};

enum shader_spacing {
   SPACING_EQUAL = 1,
   SPACING_FRACTIONAL_ODD,
   SPACING_FRACTIONAL_EVEN,
};

enum shader_winding {
   WINDING_CLOCKWISE = 1,
   WINDING_COUNTER_CLOCKWISE,
};

/* How a compute shader's invocations form the quads of derivatives. */
enum shader_derivative_group {
   DERIVATIVES_LINEAR = 1,
   DERIVATIVES_QUADS,
};

/* One word that transform feedback writes. */
struct shader_capture {
   uint8_t buffer, slot;
   uint16_t component; /* Wide, so that the caches get no padding. */
   uint16_t offset;    /* In bytes. */
};

struct shader_feedback {
   uint8_t buffers; /* A set, which is empty if nothing is captured. */
   uint8_t streams[SHADER_MAX_FEEDBACK_BUFFERS];
   uint16_t strides[SHADER_MAX_FEEDBACK_BUFFERS];
   uint16_t num_captures;
   const struct shader_capture *captures; /* By buffer, then by offset. */
};

/* Without these, floats round to nearest even, and only 32-bit denormals are
 * flushed to zero.
 */
enum shader_float_mode {
   FLOAT_ROUND_TO_ZERO = 1 << 0, /* At every size. */
   FLOAT_FLUSH_16 = 1 << 1,
   FLOAT_KEEP_DENORMALS_32 = 1 << 2,
   FLOAT_FLUSH_64 = 1 << 3,
};

/* What the module declares. What the code does is read off the code. */
struct shader_info {
   enum shader_stage stage;
   const char *entry;
   uint32_t spirv_version; /* As in the module's header. */
   uint8_t float_mode;     /* enum shader_float_mode */
   bool is_checked; /* It will get probes, which must see its mistakes. */

   uint32_t workgroup_size[3];
   uint32_t shared_bytes;
   uint32_t push_bytes;

   uint8_t clip_distances, cull_distances;
   uint8_t depth_layout; /* enum shader_depth_layout */
   bool early_fragment_tests;
   bool sample_shading; /* It has a Sample input, SampleId or SamplePosition. */
   bool post_depth_coverage;
   uint8_t derivative_group; /* enum shader_derivative_group */

   /* Of a patch or a primitive. Linking completes those of tessellation. */
   uint32_t input_vertices, output_vertices;
   /* A domain, or what a geometry shader emits: enum shader_primitive. */
   uint8_t primitive;
   uint8_t spacing, winding; /* enum shader_spacing, enum shader_winding */
   bool point_mode;
   uint8_t invocations; /* Of a geometry shader, for each primitive. */

   struct shader_feedback feedback;
};

#define SPIRV_MAX_CAPABILITY 8192

/* A set of SpvCapability values. */
struct spirv_supported_capabilities {
   uint64_t bits[SPIRV_MAX_CAPABILITY / 64];
};
