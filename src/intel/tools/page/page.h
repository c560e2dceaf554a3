/* The page of `tarn compile --html`. */
#pragma once

#include <jansson.h>

#include "intel/tools/compile/listing.h"

/* Adds the source, the IR and the assembly to a shader's statistics. */
void page_add_listing(json_t *shader, const struct listing *listing);

bool page_write(const char *path, const json_t *shaders, struct error *error);
