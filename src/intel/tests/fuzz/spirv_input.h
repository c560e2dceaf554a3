/* An input of the SPIR-V fuzzer is the modules of one pipeline, end to end. The
 * first one's generator word, which means nothing to a compiler, chooses the
 * GPU and the options.
 */
#pragma once

#include "compiler/spirv/spirv_module.h"

#define OPTIONS_WORD 2
#define BOUND_WORD 3

/* Where the module that starts at `at` ends. */
static inline size_t
module_end(const uint32_t *words, size_t at, size_t count)
{
   for (at += SPIRV_HEADER_WORDS; at < count && words[at] != SpvMagicNumber;)
      at += MAX2(spirv_length(words + at), 1);
   return MIN2(at, count);
}
