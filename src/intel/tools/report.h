/* What `tarn compile` prints about each shader, as text or as JSON. */
#pragma once

#include <jansson.h>

#include "intel/tools/cli.h"

struct report {
   const char *platform;
   bool summary, stats, assembly, json;
   bool headings; /* Listings need telling apart. */
   bool failed;
   json_t *shaders;
};

struct compiled_shader {
   const char *file, *entry;
   const tarn_shader *shader;
   double compile_ms;
};

void report_begin(struct report *report);
void report_shader(struct report *report, const struct compiled_shader *result);

/* `entry` is NULL if the whole file failed. */
void report_failure(struct report *report, const char *file, const char *entry,
                    const struct error *error);

/* A file that is fine, in a pipeline that is not. It gets no message. */
void report_unlinked(struct report *report, const char *file);

enum exit_status report_end(struct report *report);
