/* The geometry of cube maps. Faces run +x, -x, +y, -y, +z, -z. */
#pragma once

#include "util/macros.h"

/* Returns the face, and the place on it from 0 to 1. Like the hardware, this
 * does not divide: the shader must scale the direction's largest part to 1.
 */
unsigned cube_project(const float direction[3], float place[2]);

/* Turns a change of the direction into that of the place on `face`. */
void cube_derivative(unsigned face, const float direction[3], float change[3]);

/* Moves a texel that is just over one edge to the face that it is on. */
void cube_cross_edge(uint32_t size, int32_t *x, int32_t *y, uint32_t *face);
