/* What the front end's test programs share. */
#pragma once

#include "compiler/spirv/spirv_to_nir.h"

struct module_file {
   uint32_t *words; /* To be freed. */
   size_t size;     /* In bytes. */
};

/* Exits if the file cannot be read. */
struct module_file read_module_file(const char *path);

typedef void shader_fn(nir_shader *shader, arena *a, arena *scratch,
                       void *data);

/* Translates and validates each entry point, and hands it to `use` unless that
 * is NULL. Invalid NIR gives ERROR_INTERNAL.
 */
struct error translate_all(struct module_file file,
                           struct spirv_to_nir_options options, shader_fn *use,
                           void *data);

/* What test_mutations.c tests: the front end, or a whole compiler. */
struct error try_damaged_module(struct module_file file);
