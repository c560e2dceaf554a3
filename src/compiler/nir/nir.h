/* The IR: scalar SSA in one flat array, named by index, with no use lists.
 *
 * Control flow is markers that nest:
 *
 *    if %c ... else ... endif     `else` is always there
 *    loop ... endloop             repeats until each lane takes a break_if
 *
 * Phis directly follow a marker. After endif they have the sources (then,
 * else); after loop (entry, back edge); after endloop one source for each of
 * that loop's break_if instructions, in order.
 *
 * A value is visible from its definition to the end of the arm or loop that
 * holds it, and gets out only through a phi, so dominance is nesting. const
 * and undef are the exception: they stay visible to the end of the shader.
 *
 * An arm that ends in `break_if true` gives its if's phis an undef. demote_if
 * and terminate_if are ordinary instructions and end nothing.
 *
 * A result with several components is read only by `extract` (and a
 * barycentric pair by load_interpolated_input). Booleans have 1 bit; values
 * have no other type than their size.
 */
#pragma once

#include "compiler/nir/nir_ops.h"
#include "compiler/shader_info.h"
#include "util/vec.h"

typedef uint32_t nir_ref;

/* An absent source. Instruction 0 is a nop, so tables need no special case. */
#define NIR_NONE 0u

/* Limits that keep every compile quick. */
#define NIR_MAX_INSTRS (1u << 22)
#define NIR_MAX_DEPTH 256

/* What inlining and the large expansions keep to. It leaves room for the rest.
 */
#define NIR_MAX_PLANNED_INSTRS (NIR_MAX_INSTRS / 2)

#define NIR_MAX_COMPONENTS 16

enum nir_instr_flags {
   /* ALU: NoContraction or Invariant. No rewrite may change its value. */
   NIR_EXACT = 1 << 0,
   /* An access: its descriptor may differ between lanes. */
   NIR_NON_UNIFORM = 1 << 1,
   /* An access that is Volatile or Coherent: never merged, reused or moved. */
   NIR_VOLATILE = 1 << 2,
   /* A load of memory that nothing writes during the dispatch. */
   NIR_READ_ONLY = 1 << 3,
   /* if and loop: the module's hint for or against flattening or unrolling. */
   NIR_HINT_FLATTEN = 1 << 4,
   NIR_HINT_KEEP = 1 << 5,
};

#define NIR_INLINE_SRCS 3

typedef struct nir_instr {
   uint16_t op;            /* nir_op */
   uint8_t bit_size;       /* Of the result; 0 if there is none. */
   uint8_t num_components; /* Of the result; 0 if there is none. */
   uint16_t num_srcs;
   uint16_t flags; /* enum nir_instr_flags */
   uint32_t line;  /* Index into nir_shader.lines; 0 if unknown. */
   /* With more than three, src[0] is where they start in extra_srcs. */
   nir_ref src[NIR_INLINE_SRCS];
   /* A const's zero-extended bits, or the indices that nir_intrinsics.py
    * lists, which nir_index_NAME(instr) reads and nir_pack_NAME(value) makes.
    * A marker or phi keeps what nir_marker_link() reads here.
    */
   uint64_t value;
} nir_instr;

static_assert(sizeof(nir_instr) == 32, "two instructions to a cache line");

/* The sources of tex, of which those unused are NIR_NONE. The array layer is
 * the last coordinate, as SPIR-V has it. Projection is already divided out.
 */
enum nir_tex_src {
   NIR_TEX_TEXTURE,
   NIR_TEX_SAMPLER,
   NIR_TEX_COORD,
   NIR_TEX_LOD = NIR_TEX_COORD + 4, /* Or the bias, or the sample's number. */
   NIR_TEX_COMPARATOR,
   NIR_TEX_MIN_LOD,
   NIR_TEX_OFFSET,
   NIR_TEX_DDX = NIR_TEX_OFFSET + 3,
   NIR_TEX_DDY = NIR_TEX_DDX + 3,
   NIR_TEX_SRC_COUNT = NIR_TEX_DDY + 3,
};

enum nir_resource_type {
   NIR_RESOURCE_UNIFORM_BUFFER,
   NIR_RESOURCE_STORAGE_BUFFER,
   NIR_RESOURCE_TEXTURE, /* Also uniform texel buffers and input attachments. */
   NIR_RESOURCE_SAMPLER,
   NIR_RESOURCE_COMBINED,
   NIR_RESOURCE_IMAGE, /* Also storage texel buffers. */
};

/* A binding. Variables with the same set, binding and type share one. */
struct nir_resource {
   uint32_t set, binding;
   uint32_t array_size; /* 1 if it is no array; 0 for a runtime array. */
   enum nir_resource_type type;
};

/* No resource_index gives this: the buffer of a null pointer. */
#define NIR_NULL_RESOURCE UINT32_MAX

/* Per-invocation memory that is indexed at run time, in cells of 32 bits. */
struct nir_variable {
   uint32_t num_cells;
};

struct nir_line {
   const char *file; /* NULL if the module names no line here. */
   uint32_t number;
   uint32_t word; /* Of the SPIR-V instruction, if asked for; otherwise 0. */
};

typedef struct nir_shader {
   VEC(nir_instr) instrs;
   VEC(nir_ref) extra_srcs;

   /* A pass hands these on as they are, or adds to them. */
   struct shader_info info;
   VEC(struct nir_resource) resources;
   VEC(struct nir_variable) variables;
   VEC(struct nir_line) lines;  /* Entry 0 is unused. */
   VEC(uint32_t) constant_data; /* What load_constant reads. */
   uint32_t scratch_bytes;      /* Per invocation. */
} nir_shader;

static inline const nir_instr *
nir_instr_at(const nir_shader *s, nir_ref ref)
{
   return &s->instrs.data[ref];
}

static inline const nir_ref *
nir_srcs(const nir_shader *s, const nir_instr *instr)
{
   return instr->num_srcs <= NIR_INLINE_SRCS
             ? instr->src
             : &s->extra_srcs.data[instr->src[0]];
}

static inline nir_op
nir_op_at(const nir_shader *s, nir_ref ref)
{
   return (nir_op)s->instrs.data[ref].op;
}

static inline const struct nir_op_info *
nir_info_at(const nir_shader *s, nir_ref ref)
{
   return &nir_op_infos[s->instrs.data[ref].op];
}

static inline bool
nir_is_const(const nir_shader *s, nir_ref ref)
{
   return nir_op_at(s, ref) == nir_op_const;
}

static inline uint64_t
nir_const_value(const nir_shader *s, nir_ref ref)
{
   return s->instrs.data[ref].value;
}

static inline bool
nir_is_const_value(const nir_shader *s, nir_ref ref, uint64_t value)
{
   return nir_is_const(s, ref) && nir_const_value(s, ref) == value;
}

/* const or undef. */
static inline bool
nir_is_literal(const nir_shader *s, nir_ref ref)
{
   return nir_op_at(s, ref) == nir_op_const ||
          nir_op_at(s, ref) == nir_op_undef;
}

/* An if links to its else, that to the endif, and that back to the if. A loop
 * and its endloop link to each other, a break_if to its loop, and a phi to the
 * marker that it follows.
 */
static inline nir_ref
nir_marker_link(const nir_shader *s, nir_ref marker)
{
   return (nir_ref)s->instrs.data[marker].value;
}

static inline uint32_t
nir_loop_num_breaks(const nir_shader *s, nir_ref loop)
{
   return (uint32_t)(s->instrs.data[loop].value >> 32);
}

/* The bits of the float of a size that is nearest to `value`. */
uint64_t nir_float_bits(double value, unsigned bit_size);

nir_op nir_reduction_op(enum nir_reduction reduction);

/* The source that leaves the other source of a reduction's opcode as it is. */
uint64_t nir_identity(nir_op op, unsigned bit_size);

/* Whether the result depends on which lanes are live. */
static inline bool
nir_is_convergent(const nir_instr *instr)
{
   if (instr->op != nir_op_tex)
      return nir_op_infos[instr->op].flags & NIR_OP_CONVERGENT;

   enum nir_texop texop = nir_index_texop(instr);
   return texop == NIR_TEXOP_SAMPLE || texop == NIR_TEXOP_BIAS ||
          texop == NIR_TEXOP_QUERY_LOD;
}

#define nir_foreach_ref(s, ref)                                                \
   for (nir_ref ref = 1; ref < (s)->instrs.count; ref++)

#define nir_foreach_ref_reverse(s, ref)                                        \
   for (nir_ref ref = (s)->instrs.count - 1; ref > 0; ref--)

/* Absent sources are visited too. */
#define nir_foreach_src(s, ref, src)                                           \
   for (nir_ref src, *src##_at = (nir_ref *)nir_srcs(s, nir_instr_at(s, ref)), \
                     *src##_end = src##_at + nir_instr_at(s, ref)->num_srcs;   \
        src##_at < src##_end && (src = *src##_at, true); src##_at++)

#define nir_foreach_phi(s, marker, phi)                                        \
   for (nir_ref phi = (marker) + 1;                                            \
        phi < (s)->instrs.count && nir_op_at(s, phi) == nir_op_phi; phi++)
