/* Writes a SPIR-V module section by section. */
#pragma once

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

#include "intel/tests/harness/scene.h"

typedef uint32_t spv_id;

struct section {
   VEC(uint32_t) words;
   uint32_t instructions;
};

struct spirv_writer {
   arena *arena;
   struct section preamble, decorations, globals, code;
   spv_id last_id;
};

struct operands {
   const uint32_t *words;
   unsigned count;
};

#define OPERANDS(...)                                                          \
   ((struct operands){(const uint32_t[]){__VA_ARGS__},                         \
                      sizeof((const uint32_t[]){__VA_ARGS__}) / 4})
#define NO_OPERANDS ((struct operands){0})

static inline spv_id
spv_new_id(struct spirv_writer *w)
{
   return ++w->last_id;
}

void spv_emit(struct spirv_writer *w, struct section *section, SpvOp op,
              struct operands operands);

/* These add to the instruction that starts at word `start`, the last one. */
void spv_append(struct spirv_writer *w, struct section *section, uint32_t start,
                struct operands operands);
void spv_append_string(struct spirv_writer *w, struct section *section,
                       uint32_t start, const char *text);

/* Emits an instruction with a result. A `type` of 0 is left out. */
spv_id spv_define(struct spirv_writer *w, struct section *section, SpvOp op,
                  spv_id type, struct operands operands);

/* A type or a constant, which is emitted only the first time. */
spv_id spv_declare(struct spirv_writer *w, SpvOp op, spv_id type,
                   struct operands operands);

struct module spv_finish(struct spirv_writer *w, uint32_t version);
