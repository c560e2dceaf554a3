/* Texel formats and the layout of images. */
#pragma once

#include "intel/sim/sim_private.h"

/* A texel as a shader sees it: four floats or integers. */
struct texel {
   uint32_t channels[4];
};

/* In texels. The last axis that an array uses counts its layers. */
struct extent {
   uint32_t size[3];
};

/* Why the hardware could not be given this surface, or NULL. */
const char *surface_problem(const struct sim_surface *surface);

unsigned surface_texel_bytes(const struct sim_surface *surface);
bool surface_is_integer(const struct sim_surface *surface);

/* How many axes are filtered, and how many a texel's position has. */
unsigned surface_dimensions(const struct sim_surface *surface);
unsigned surface_coordinates(const struct sim_surface *surface);

struct extent surface_extent(const struct sim_surface *surface, unsigned level);

/* Returns false for a position outside the surface. */
bool surface_locate(const struct sim_surface *surface, uint32_t level,
                    const uint32_t position[3], uint64_t *address);

struct texel surface_unpack(const struct sim_surface *surface,
                            const uint8_t *bytes);
void surface_pack(const struct sim_surface *surface, struct texel texel,
                  uint8_t *bytes);
