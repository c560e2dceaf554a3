/* The geometry of cube maps. */
#include "intel/sim/sampler/cube.h"

#include <math.h>

/* The axes of space along which a face's x and y run. */
static const struct {
   int8_t axis, sign;
} face_axes[6][2] = {
   {{2, -1}, {1, -1}}, {{2, 1}, {1, -1}}, {{0, 1}, {2, 1}},
   {{0, 1}, {2, -1}},  {{0, 1}, {1, -1}}, {{0, -1}, {1, -1}},
};

static float
along(unsigned face, unsigned i, const float vector[3])
{
   return (float)face_axes[face][i].sign * vector[face_axes[face][i].axis];
}

static unsigned
face_of(const float direction[3])
{
   unsigned major = 2;
   for (unsigned axis = 2; axis-- > 0;) {
      if (fabsf(direction[axis]) > fabsf(direction[major]))
         major = axis;
   }
   return 2 * major + (direction[major] < 0);
}

unsigned
cube_project(const float direction[3], float place[2])
{
   unsigned face = face_of(direction);

   for (unsigned i = 0; i < 2; i++)
      place[i] = 0.5f * along(face, i, direction) + 0.5f;
   return face;
}

void
cube_derivative(unsigned face, const float direction[3], float change[3])
{
   float outwards = face % 2 ? -change[face / 2] : change[face / 2];
   float flat[3] = {0};

   for (unsigned i = 0; i < 2; i++) {
      flat[i] =
         0.5f * (along(face, i, change) - along(face, i, direction) * outwards);
   }
   memcpy(change, flat, sizeof(flat));
}

/* In half texels from the cube's centre, everything is a small integer. The
 * texel sticks out further than its face, so that it names the next one.
 */
void
cube_cross_edge(uint32_t size, int32_t *x, int32_t *y, uint32_t *face)
{
   int32_t *place[] = {x, y};
   int32_t side = (int32_t)size;
   float direction[3];

   direction[*face / 2] = (float)(*face % 2 ? -side : side);
   for (unsigned i = 0; i < 2; i++) {
      direction[face_axes[*face][i].axis] =
         (float)(face_axes[*face][i].sign * (2 * *place[i] + 1 - side));
   }

   *face = face_of(direction);
   for (unsigned i = 0; i < 2; i++)
      *place[i] =
         MIN2(((int32_t)along(*face, i, direction) + side) / 2, side - 1);
}
