/* Self-checking cases, in the format that docs/testing.md describes. Errors
 * leave through the arena's exit, with the line as their place.
 */
#pragma once

#include "intel/tests/harness/scene.h"

struct test_case {
   struct scene scene;
   struct contents expected;
   char target[16];   /* For --target-env. */
   VEC(char *) flags; /* More arguments for glslangValidator. */
   /* The platforms whose hardware cannot run it 32 wide, or NULL. */
   const char *too_wide;
   /* Why lavapipe cannot check the expectations, or NULL. */
   const char *not_on_lavapipe;
};

struct test_case read_case(const char *path, arena *a);

/* Cuts the header into words where it lies. */
void parse_case_header(struct test_case *c, char *header, arena *a);
