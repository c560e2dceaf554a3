/* Reads what `tarn compile --json` printed. */
#pragma once

#include <jansson.h>

#include "util/error.h"

/* In the order in which they decide whether a shader is helped or hurt. */
enum diff_stat {
   DIFF_SIMD,
   DIFF_SPILLS,
   DIFF_FILLS,
   DIFF_CYCLES,
   DIFF_INSTRUCTIONS,
   DIFF_SENDS,
   DIFF_LOOPS,
   DIFF_STAT_COUNT,
};

extern const char *const diff_stat_names[DIFF_STAT_COUNT];

struct diff_shader {
   const char *file;
   const char *entry, *stage, *platform, *error; /* Each may be NULL. */
   int64_t stats[DIFF_STAT_COUNT];
   const struct diff_shader *partner; /* In the other input, or NULL. */
};

struct diff_input {
   json_t *document;
   struct diff_shader *shaders;
   size_t count;
};

/* The input needs freeing even if this fails. An error's place is a line. */
bool diff_read(const char *path, struct diff_input *input, struct error *error);
void diff_free(struct diff_input *input);
