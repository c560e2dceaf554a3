/* A kernel's assembly, together with where each instruction came from. */
#pragma once

#include <stdio.h>

#include "compiler/spirv/spirv_source.h"
#include "intel/compiler/gen_compile.h"

struct listing {
   const char *path; /* Of the file that was compiled. */
   const char *assembly;
   const struct gen_source_map *map;
   const struct spirv_source *source;
};

/* A line of the assembly. Start with a zeroed one. */
struct listing_row {
   const char *text;
   int length;
   const struct gen_code_line *code; /* NULL for a label. */
   uint32_t instructions_seen;
};

bool listing_next(const struct listing *listing, struct listing_row *row);

/* The name by which the user knows a file that the module names. */
const char *listing_file_name(const struct listing *listing, const char *file);

/* Source lines are comments, so it still assembles. */
void print_listing(FILE *out, const struct listing *listing);
