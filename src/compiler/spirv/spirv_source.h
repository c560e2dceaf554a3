/* The source text that a module carries, by the names and numbers that its
 * OpLine and DebugLine instructions use.
 */
#pragma once

#include "compiler/spirv/spirv_to_nir.h"

/* Lines past these have no text. */
#define SPIRV_MAX_SOURCE_LINES (1u << 20)

struct spirv_source_line {
   const char *file;
   uint32_t number;
   const char *text; /* Any bytes but NUL, and no line ending. */
};

struct spirv_source {
   const struct spirv_source_line *lines; /* Sorted by file, then number. */
   uint32_t count;
};

/* The result is all in `a`. Text that makes no sense is passed over, so the
 * error exit is taken only if memory runs out.
 */
struct spirv_source spirv_read_source(const struct spirv_module *module,
                                      arena *a);

/* NULL if the module does not have the line's text, or `file` is NULL. */
const char *spirv_source_text(const struct spirv_source *source,
                              const char *file, uint32_t number);
