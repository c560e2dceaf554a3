/* The passes. Each fills a builder that nir_builder_init_from() started. */
#pragma once

#include "compiler/nir/nir_builder.h"

/* Runs passes one after the other over a shader that it owns. */
struct nir_pass_runner {
   nir_shader *shader;
   arena *arena, *scratch;
   bool validate; /* After each pass; a failure names it. */
   void *print;   /* A FILE that gets the IR after each pass, or NULL. */

   /* Start as NULL. The memory of a version that the runner made is reused two
    * passes later. The shader that it was given stays as it is, unless `newest`
    * starts as that shader.
    */
   nir_shader *newest, *spare;
};

/* Resets the scratch arena and starts the next version of the shader. */
void nir_begin_pass(struct nir_pass_runner *r, nir_builder *b);
void nir_end_pass(struct nir_pass_runner *r, nir_builder *b, const char *name);

/* Runs a pass that returns false, having built nothing, if it has no work. */
bool nir_try_pass(struct nir_pass_runner *r, bool (*pass)(nir_builder *),
                  const char *name);

/* Prints and validates the shader, if the runner is to, as made by `name`. */
void nir_inspect(const struct nir_pass_runner *r, const char *name);

#define NIR_PASS(r, pass, ...)                                                 \
   do {                                                                        \
      nir_builder builder_;                                                    \
      nir_begin_pass(r, &builder_);                                            \
      pass(&builder_ __VA_OPT__(, ) __VA_ARGS__);                              \
      nir_end_pass(r, &builder_, #pass);                                       \
   } while (0)

/* Drops dead values, phis, stores to unread variables, empty ifs and loops,
 * and the unread last components of loads.
 */
void nir_opt_dce(nir_builder *b);

/* Unrolls, turns variables into SSA and flattens ifs, skipping each pass that
 * has nothing to do. Variables that are left become selects, constant data or
 * scratch, so that none remains.
 */
void nir_optimize(struct nir_pass_runner *r);

/* The bytes of scratch for each invocation that nir_optimize() would leave, if
 * it learned nothing more about the variables.
 */
uint64_t nir_estimate_scratch(const nir_shader *s, arena *scratch);

/* Drops varyings that are unread, forwards constant ones, merges duplicates
 * and packs the rest into the lowest slots, flat ones apart from the others.
 * Either shader may be left with dead code. Returns whether the fragment shader
 * gained constants, which another nir_optimize() may put to use. `vertex` is
 * whichever stage feeds the rasteriser.
 */
bool nir_link_varyings(struct nir_pass_runner *vertex,
                       struct nir_pass_runner *fragment);

/* Sets of components, for each slot of a vertex and then of the patch. */
struct nir_entry_usage {
   uint8_t components[2][SLOT_COUNT];
};

/* Adds all that the instructions with this opcode may access. */
void nir_add_entry_usage(struct nir_entry_usage *usage, const nir_shader *s,
                         nir_op op);

/* Drops the outputs that are not in `needed`, of a stage that feeds another
 * before the rasteriser. Cull distances move to their own slots.
 */
void nir_link_entries(nir_builder *b, const struct nir_entry_usage *needed);

/* Makes PatchVertices the shader's input_vertices, and optimises for that. */
void nir_settle_patch_vertices(struct nir_pass_runner *r);

/* Joins neighbouring loads and stores into accesses of up to four 32-bit
 * components, and reuses what was loaded or stored before.
 */
void nir_opt_load_store(nir_builder *b);
/* Leaves out buffers with bounds. Past those, a load does not give what was
 * stored, and one half of a joined access would take the other with it.
 */
void nir_opt_robust_load_store(nir_builder *b);
bool nir_may_merge_accesses(const nir_shader *s);

/* Moves values out of ifs and loops, and into arms, so that they run less. */
void nir_move_values(struct nir_pass_runner *r);

/* The last pass: applies the rules that need use counts, such as fusing a
 * multiply into an add, and leaves no dead code.
 */
void nir_opt_late(nir_builder *b);

/* Whether each value may differ between the active lanes of a subgroup; for
 * an if or a break_if, whether its condition may; for a loop, whether lanes
 * may leave it in different iterations. A subgroup shades one primitive, so
 * flat inputs are uniform.
 */
bool *nir_analyze_divergence(const nir_shader *s, arena *a);

/* Lowerings for nir_lower(). */

struct nir_system_value_options {
   /* What the shader reads as SubgroupSize; 0 if it is the SIMD width. */
   uint32_t subgroup_size;
};

/* Leaves only the system values that nir_intrinsics.py marks as native. */
nir_ref nir_lower_system_values(nir_builder *b, const nir_instr *instr,
                                const nir_ref *srcs, void *options);

/* Rewrites the ALU operations that nir_opcodes.py marks as lowered, and
 * division by a constant. It takes no data.
 */
nir_ref nir_lower_alu(nir_builder *b, const nir_instr *instr,
                      const nir_ref *srcs, void *unused);

/* Leaves only 1- and 32-bit values, through those of the three passes below
 * that have something to do. It builds nothing that nir_lower_system_values()
 * would have to lower, and runs before nir_lower().
 */
void nir_lower_sizes(struct nir_pass_runner *r, bool has_native_doubles,
                     bool is_robust);

/* Make one access of 8- or 16-bit accesses to neighbouring addresses. */
bool nir_join_narrow_loads(nir_builder *b);
void nir_join_narrow_stores(nir_builder *b);

/* Puts 8- and 16-bit values in the low bits of words. */
void nir_lower_narrow(nir_builder *b);

/* Turns 64-bit floats into integers, or into the double_* intrinsics where
 * there is one for the operation.
 */
void nir_lower_doubles(nir_builder *b, bool has_native_doubles);

/* Splits 64-bit integers, with their phis, loads, stores and subgroup
 * operations, into halves.
 */
void nir_lower_int64(nir_builder *b);
