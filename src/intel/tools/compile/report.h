/* What `tarn compile` prints about each shader, as text, JSON or a page. */
#pragma once

#include <jansson.h>

#include "compiler/spirv/spirv_source.h"
#include "intel/tools/cli.h"

struct report {
   const char *platform;
   bool summary, stats, assembly, json;
   bool headings;    /* Listings need telling apart. */
   const char *page; /* The file of --html, or NULL. */

   /* report_begin() sets these. */
   FILE *out, *err;
   bool failed;
   json_t *shaders, *pages;
};

struct compiled_shader {
   const char *file, *entry;
   const tarn_shader *shader;
   const struct spirv_source *source;
   double compile_ms;
};

void report_begin(struct report *report, FILE *out, FILE *err);

/* Whether shaders must come with their source and its map. */
bool report_needs_source(const struct report *report);

void report_shader(struct report *report, const struct compiled_shader *result);

/* `entry` is NULL if the whole file failed. */
void report_failure(struct report *report, const char *file, const char *entry,
                    const struct error *error);

/* A file that is fine, in a pipeline that is not. It gets no message. */
void report_unlinked(struct report *report, const char *file);

/* Takes over what another thread's report, with the same options, has kept. */
void report_merge(struct report *report, struct report *part);

enum exit_status report_end(struct report *report);
