/* The command line of `tarn compile`. */
#pragma once

#include "intel/tools/compile/source.h"

struct constant_option {
   uint32_t id;
   const char *value;
};

struct compile_options {
   const char *platform;
   const char *entry;  /* NULL for every entry point. */
   const char *output; /* Or NULL. */
   const char *page;   /* Or NULL. */
   uint32_t simd;
   uint32_t threads; /* 0 for one on each core. */
   bool link, assembly, stats, json;
   struct source_options source;
   struct constant_option *constants;
   uint32_t num_constants;
   char **files;
   uint32_t num_files;
};

/* Exits on bad usage. */
struct compile_options parse_compile_options(int argc, char **argv);
void free_compile_options(struct compile_options *options);
