/* glslang 12 damages the source text that it puts in a module: after a byte
 * outside ASCII, the rest of the word is 0xff. A line feed that is lost that
 * way would renumber all later lines.
 */
#pragma once

#include "intel/tools/files.h"

/* Restores a module that glslang has just made from `text` and its includes. */
void restore_source_text(struct bytes *spirv, const char *text);
