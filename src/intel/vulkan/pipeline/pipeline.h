/* Pipelines, as command buffers see them. */
#pragma once

#include "intel/compiler/gen_compile.h"
#include "intel/vulkan/cmd/graphics_state.h"

/* Graphics stages are in the order of the hardware's packets. */
enum tvk_stage {
   TVK_VERTEX,
   TVK_TESS_CONTROL,
   TVK_TESS_EVALUATION,
   TVK_GEOMETRY,
   TVK_FRAGMENT,
   TVK_COMPUTE,
   TVK_STAGE_COUNT,
};

#define TVK_GRAPHICS_STAGES TVK_COMPUTE

/* A kernel that is ready to run. */
struct tvk_shader {
   struct gen_kernel kernel;
   uint64_t code;          /* From TVK_INSTRUCTION_BASE. */
   uint64_t constant_data; /* Its GPU address. */
   char *nir;              /* As text, if the application asked for it. */
};

struct tvk_pipeline {
   struct tvk_object object;
   VkPipelineBindPoint bind_point;
   const struct tvk_shader *shaders[TVK_STAGE_COUNT]; /* NULL if absent. */
   struct tvk_pipeline_state *graphics;               /* NULL for compute. */
   struct tvk_state memory;         /* Every shader's code and constant data. */
   struct tvk_check_program *check; /* NULL unless its shaders have probes. */
   struct tvk_sweep_pipeline *sweep; /* Or NULL. */
};

VkResult tvk_compiler_init(struct tvk_device *device);
void tvk_compiler_finish(struct tvk_device *device);
