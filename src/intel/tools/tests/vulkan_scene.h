/* A small draw with random state, which two drivers should agree on. */
#pragma once

#include "intel/tools/tests/vulkan_rig.h"

#define SCENE_WIDTH 32
#define SCENE_HEIGHT 16
#define SCENE_VIEWS 2
#define SCENE_PIXELS (SCENE_WIDTH * SCENE_HEIGHT * SCENE_VIEWS)
#define SCENE_VERTICES 12

struct scene_vertex {
   float position[4];
   uint8_t color[4];
};

/* What a scene reads from its part of a buffer, and what it leaves there. */
struct scene_memory {
   float color[SCENE_PIXELS][4];
   uint32_t depth[SCENE_PIXELS]; /* Packed as its format is. */
   uint8_t stencil[SCENE_PIXELS];
   struct scene_vertex vertices[SCENE_VERTICES];
   uint16_t indices[SCENE_VERTICES];
   _Alignas(16) VkFormat depth_format;
};

/* Fills in the inputs, and records the commands. */
void scene_record(const struct vulkan_rig *rig, unsigned seed, unsigned views,
                  VkBuffer buffer, VkDeviceSize offset,
                  struct scene_memory *memory);
