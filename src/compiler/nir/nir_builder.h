/* Appends instructions to a shader. As each one arrives the builder folds
 * constants, applies the rewrite rules and reuses an equal value that is
 * visible, so the reference it returns may be to any instruction.
 *
 * nir_builder_ops.h adds a function for each row of the tables:
 *
 *    nir_fadd(b, x, y)          nir_f2i(b, bit_size, x)
 *    nir_NAME(b, [num_components], [bit_size], srcs..., indices...)
 *
 * An intrinsic takes num_components and bit_size only where its row leaves
 * them open, and a source list ("name[]") as a pointer and a count.
 */
#pragma once

#include "compiler/nir/nir.h"

typedef struct nir_builder {
   nir_shader *shader;
   arena *arena;   /* Holds the shader. */
   arena *scratch; /* Holds what lasts only as long as the builder. */

   /* Given to each new instruction, of the flags those that suit its kind. */
   uint32_t line;
   uint16_t flags;

   /* While copying: what each instruction of `from` has become. */
   const nir_shader *from;
   nir_ref *map;

   struct nir_builder_state *state;
} nir_builder;

/* Starts an empty shader. */
void nir_builder_init(nir_builder *b, arena *a, arena *scratch);

/* Likewise, with room for about that many instructions. */
void nir_builder_init_sized(nir_builder *b, uint32_t expected, arena *a,
                            arena *scratch);

/* Starts the next version of a shader, with all but its instructions. */
void nir_builder_init_from(nir_builder *b, const nir_shader *from, arena *a,
                           arena *scratch);

/* The general form; `value` holds the packed indices. */
nir_ref nir_build(nir_builder *b, nir_op op, unsigned num_components,
                  unsigned bit_size, const nir_ref *srcs, unsigned num_srcs,
                  uint64_t value);

nir_ref nir_imm(nir_builder *b, unsigned bit_size, uint64_t bits);
nir_ref nir_undef(nir_builder *b, unsigned bit_size);

/* Of a value with one component, that value itself. */
nir_ref nir_extract(nir_builder *b, nir_ref vector, unsigned component);

static inline nir_ref
nir_imm_int(nir_builder *b, uint32_t value)
{
   return nir_imm(b, 32, value);
}

static inline nir_ref
nir_imm_float(nir_builder *b, float value)
{
   return nir_imm(b, 32, float_to_bits(value));
}

static inline nir_ref
nir_imm_bool(nir_builder *b, bool value)
{
   return nir_imm(b, 1, value);
}

static inline unsigned
nir_bit_size(const nir_builder *b, nir_ref ref)
{
   return nir_instr_at(b->shader, ref)->bit_size;
}

/* Constants of the size of `like`. */
static inline nir_ref
nir_imm_like(nir_builder *b, nir_ref like, uint64_t bits)
{
   return nir_imm(b, nir_bit_size(b, like), bits);
}

static inline nir_ref
nir_imm_float_like(nir_builder *b, nir_ref like, double value)
{
   return nir_imm_like(b, like, nir_float_bits(value, nir_bit_size(b, like)));
}

/* Control flow is emitted just as asked, even for a constant condition. Make
 * a phi's sources, constants too, before the marker that the phi follows. A
 * phi that chooses nothing gives back the one value instead.
 */
void nir_push_if(nir_builder *b, nir_ref condition);
void nir_push_else(nir_builder *b);
void nir_pop_if(nir_builder *b); /* Adds the else if there was none. */
nir_ref nir_if_phi(nir_builder *b, nir_ref then_value, nir_ref else_value);

void nir_push_loop(nir_builder *b);
nir_ref nir_loop_phi(nir_builder *b, nir_ref entry_value);
void nir_set_back_edge(nir_builder *b, nir_ref phi, nir_ref value);
void nir_break_if(nir_builder *b, nir_ref condition);
void nir_pop_loop(nir_builder *b);
nir_ref nir_exit_phi(nir_builder *b, const nir_ref *values, unsigned count);

/* Rebuilds one instruction of b->from over mapped sources and records the
 * result in b->map. Call it for a whole shader in order, leaving out what is
 * dead or replaced. It also removes dead control flow: the arm that a
 * constant condition skips, `break_if false`, what follows `break_if true`,
 * and the phi sources that went with them. A whole loop or if may be copied
 * several times.
 *
 * A pass may add phis of its own after it has copied a marker, as if nothing
 * had been removed: nir_exit_phi() then takes a value for every break_if that
 * was handed to nir_copy(), reachable or not, and nir_set_back_edge() must
 * come before the endloop is copied.
 */
void nir_copy(nir_builder *b, nir_ref ref);

/* Stays the same until the next marker or exit is built, and never returns. */
uint32_t nir_block_stamp(const nir_builder *b);

/* Whether nir_copy() is passing over code that cannot run. Whatever is
 * built meanwhile is dropped, and its result is undef.
 */
bool nir_is_unreachable(const nir_builder *b);

/* Returned by a lowering for an instruction that is not its business. */
#define NIR_UNCHANGED UINT32_MAX

/* Builds a replacement for `instr`, whose sources are already mapped in
 * `srcs`, and returns it (NIR_NONE if there is no result). b->line and
 * b->flags are the instruction's. Several components are returned as a
 * nir_vec(), which extracts see through.
 */
typedef nir_ref (*nir_lowering_fn)(nir_builder *b, const nir_instr *instr,
                                   const nir_ref *srcs, void *data);

struct nir_lowering {
   nir_lowering_fn run;
   void *data;
};

/* Copies b->from, offering each instruction but markers, phis and constants
 * to the lowerings in turn. What a lowering builds is not offered again.
 */
void nir_lower(nir_builder *b, const struct nir_lowering *lowerings,
               unsigned count);

#include "compiler/nir/nir_builder_ops.h"
