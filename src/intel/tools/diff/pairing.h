/* Finds each shader's partner in the other input. */
#pragma once

#include "intel/tools/diff/diff_input.h"

/* A failure may be the partner of all the entry points that it stands for.
 * Prints a note for each folder that is paired with one of another name.
 */
void diff_pair(struct diff_input *old, struct diff_input *new);
