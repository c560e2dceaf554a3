/* A parsed module: its words, and an index of what they define. It does not
 * depend on the entry point or on specialisation, and translation only reads
 * it, so threads may share one.
 */
#pragma once

#include "compiler/spirv/spirv_info.h"
#include "compiler/spirv/spirv_to_nir.h"

/* docs/spirv.md lists the limits. */
#define SPIRV_MAX_ID_BOUND (1u << 22)
#define SPIRV_MAX_DECORATIONS (1u << 22)

#define SPIRV_HEADER_WORDS 5
#define SPIRV_FIRST_EXT_OPERAND 5 /* A word of OpExtInst. */
#define SPIRV_NO_MEMBER UINT32_MAX

enum spirv_def_flags {
   SPIRV_DEF_EXACT = 1 << 0,
   SPIRV_DEF_NON_UNIFORM = 1 << 1,
   SPIRV_DEF_GLSL_SET = 1 << 2,
   SPIRV_DEF_DEBUG_INFO_SET = 1 << 3,
};

/* An instruction with a result. Definition 0 stands for an undefined id. */
struct spirv_def {
   uint32_t offset;
   uint32_t decorations; /* The first of a list; 0 if there is none. */
   uint32_t index;       /* Of a label's block, or of a function. */
   uint16_t op;
   uint16_t flags; /* enum spirv_def_flags */
};

struct spirv_decoration {
   uint32_t next;
   uint32_t member;
   uint32_t kind;    /* SpvDecoration */
   uint32_t operand; /* The first, which all that we read are limited to. */
};

/* Word offsets. */
struct spirv_block {
   uint32_t label, terminator;
   uint32_t merge; /* 0 unless it is a header. */
};

struct spirv_function {
   uint32_t offset;
   uint32_t first_block, num_blocks;
};

struct spirv_entry_point {
   uint32_t offset;
   uint32_t interface; /* The word at which its list of variables starts. */
   const char *name;
};

struct spirv_module {
   const uint32_t *words;
   uint32_t num_words;
   uint32_t version, bound;
   uint32_t globals_end; /* Where the first function starts. */
   bool vulkan_memory_model;
   struct spirv_supported_capabilities declared;

   uint32_t *def_of_id;
   VEC(struct spirv_def) defs;
   VEC(struct spirv_decoration) decorations;
   VEC(struct spirv_block) blocks;
   VEC(struct spirv_function) functions;
   VEC(struct spirv_entry_point) entry_points;
   VEC(uint32_t) execution_modes; /* Offsets. */
};

static inline SpvOp
spirv_opcode(const uint32_t *w)
{
   return (SpvOp)(w[0] & SpvOpCodeMask);
}

static inline uint32_t
spirv_length(const uint32_t *w)
{
   return w[0] >> SpvWordCountShift;
}

static inline uint32_t
spirv_def_index(const struct spirv_module *m, uint32_t id)
{
   return id < m->bound ? m->def_of_id[id] : 0;
}

static inline const struct spirv_def *
spirv_def(const struct spirv_module *m, uint32_t id)
{
   return &m->defs.data[spirv_def_index(m, id)];
}

static inline bool
spirv_has_capability(const struct spirv_supported_capabilities *set,
                     uint32_t capability)
{
   return capability < SPIRV_MAX_CAPABILITY &&
          (set->bits[capability / 64] >> capability % 64 & 1);
}

/* Parsing has checked that an extended instruction's set is GLSL.std.450 or a
 * non-semantic one.
 */
static inline bool
spirv_is_non_semantic(const struct spirv_module *m, const uint32_t *w)
{
   return (spirv_opcode(w) == SpvOpExtInst ||
           spirv_opcode(w) == SpvOpExtInstWithForwardRefsKHR) &&
          !(spirv_def(m, w[3])->flags & SPIRV_DEF_GLSL_SET);
}

/* Whether the instruction may stand anywhere, and does nothing there. */
static inline bool
spirv_is_remark(const struct spirv_module *m, const uint32_t *w)
{
   SpvOp op = spirv_opcode(w);
   return op == SpvOpLine || op == SpvOpNoLine || op == SpvOpNop ||
          spirv_is_non_semantic(m, w);
}

/* Whether it is that instruction of NonSemantic.Shader.DebugInfo.100. */
static inline bool
spirv_is_debug_info(const struct spirv_module *m, const uint32_t *w,
                    uint32_t number, uint32_t num_operands)
{
   return spirv_is_non_semantic(m, w) &&
          spirv_def(m, w[3])->flags & SPIRV_DEF_DEBUG_INFO_SET &&
          w[4] == number &&
          spirv_length(w) >= SPIRV_FIRST_EXT_OPERAND + num_operands;
}
