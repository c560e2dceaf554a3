/* Instruction selection: one walk from NIR to machine IR of one SIMD width. */
#pragma once

#include "compiler/nir/opt/nir_known_bits.h"
#include "intel/compiler/gen_compile.h"
#include "intel/compiler/gen_messages.h"
#include "intel/compiler/mir/mir_builder.h"
#include "intel/compiler/select/select_plan.h"

/* Fills the parts of the kernel that say what its threads need from the fixed
 * function. They are the same at every width.
 */
void gen_describe_stage(const nir_shader *nir, struct gen_kernel *kernel,
                        arena *a);

/* `s` has its device, arena and width. */
void gen_select(mir_shader *s, const nir_shader *nir,
                const struct value_plan *plan, struct gen_kernel *kernel,
                uint32_t debug);

/* ---- Shared by the files of this folder ---- */

#define SELECT_NUM_FLAGS 3
#define SELECT_CONSTANT_SLOTS 64

struct select_constant {
   uint32_t bits, vreg, last_use;
};

struct select_hoisted {
   uint32_t position;
   mir_inst inst;
};

struct select_copy {
   mir_reg dst, src;
   bool reads_web;
};

struct selector {
   mir_shader *s;
   const nir_shader *nir;
   const struct value_plan *plan;
   struct gen_kernel *kernel;
   uint32_t debug;

   /* Where each value is. For several components, nr indexes `components`. */
   mir_reg *values;
   VEC(mir_reg) components;
   /* NULL until needed. For a value that is zero-extended, where its low bytes
    * were before that.
    */
   mir_reg *unextended;
   struct nir_known_bits known_bits;
   nir_ref last_marker;
   nir_ref *last_writes; /* By web: the value that was last computed into it. */

   /* The condition that each flag register holds. */
   struct {
      nir_ref condition;
      bool is_scalar;
   } flags[SELECT_NUM_FLAGS];
   unsigned next_flag;

   /* Constants in registers. Those that control flow needs are loaded in front
    * of its outermost construct, so that all of it can share them.
    */
   struct select_constant constants[SELECT_CONSTANT_SLOTS];
   VEC(struct select_hoisted) hoisted;
   uint32_t outermost, depth;

   VEC(uint32_t) breaks_seen; /* For each open loop. */
   VEC(bool) else_is_preset;  /* For each open if. */
   VEC(struct select_copy) copies;
   bool has_halt;

   /* The thread payload. */
   unsigned payload_grfs;
   mir_reg r0, r1, pushed, inputs;
   mir_reg barycentrics[6], depth_in, w_in, sample_offsets, coverage;
   mir_reg input_handles, output_handles, primitive_id;
   mir_reg scratch_header, scratch_lanes;

   nir_ref outputs[SLOT_COUNT][4];
};

/* select_values.c */

/* For computing this value: all lanes, or one channel unmasked. */
static inline mir_builder
select_builder(const struct selector *sel, nir_ref ref)
{
   return sel->plan[ref].is_scalar ? mir_unmasked(sel->s, 1)
                                   : mir_lanes(sel->s);
}

/* True is all ones, as a comparison writes it. */
static inline mir_reg
select_constant(const nir_instr *instr)
{
   return mir_ud(instr->bit_size == 1 ? -instr->value : instr->value);
}

static inline bool
select_is_in_web(const struct selector *sel, nir_ref ref)
{
   return sel->plan[select_holder(sel->nir, sel->plan, ref)].web;
}

mir_reg select_web_register(struct selector *sel, nir_ref ref);

/* The register to compute a value into. It may be that of a source, so write
 * it only once the sources have been read.
 */
mir_reg select_dst(struct selector *sel, nir_ref ref, enum gen_type type);

/* A value as an operand of this type, without and with source modifiers. */
mir_reg select_src(struct selector *sel, nir_ref ref, enum gen_type type);
mir_reg select_modified_src(struct selector *sel, nir_ref ref,
                            enum gen_type type);

/* Makes a value of the first `type` in each of a register's words. */
void select_zero_extend(struct selector *sel, nir_ref ref, mir_reg words,
                        enum gen_type type);

/* The index-th narrower piece of a value. If only such pieces are read, the
 * value's extension turns out dead.
 */
mir_reg select_piece(struct selector *sel, nir_ref ref, enum gen_type type,
                     unsigned index);

/* The operand, unless it is an immediate. */
mir_reg select_in_register(struct selector *sel, mir_reg reg);

/* Whether the sources of an earlier instruction are still where they were. */
bool select_can_look_through(const struct selector *sel, nir_ref ref);

void select_set_components(struct selector *sel, nir_ref ref,
                           const mir_reg *components);

/* Null if the shader leaves it undefined. */
mir_reg select_output(const struct selector *sel, unsigned slot,
                      unsigned component);

/* Takes the next registers of the thread payload. */
mir_reg select_payload(struct selector *sel, unsigned num_grfs);
void select_pushed_payload(struct selector *sel);

void select_insert_hoisted(struct selector *sel);

/* select_conditions.c */

void select_compare(struct selector *sel, nir_ref ref);

/* Gets a boolean into some flag, for the channels of `b`. */
struct mir_predicate select_condition(struct selector *sel, mir_builder b,
                                      nir_ref condition);

/* Writes a boolean, or its opposite, to the flag that `b` names. */
void select_test(struct selector *sel, mir_builder b, nir_ref condition,
                 bool negated);

void select_forget_flags(struct selector *sel);

/* One function for each family of instructions. Those that return a bool say
 * whether the instruction was theirs.
 */
void select_alu(struct selector *sel, nir_ref ref);
void select_control_flow(struct selector *sel, nir_ref ref);
void select_texture(struct selector *sel, nir_ref ref);
void select_probe(struct selector *sel, nir_ref ref);
void select_scan(struct selector *sel, nir_ref ref);
void select_double(struct selector *sel, nir_ref ref);
bool select_memory(struct selector *sel, nir_ref ref);
bool select_subgroup(struct selector *sel, nir_ref ref);
bool select_demote(struct selector *sel, nir_ref ref);

void select_multiply(struct selector *sel, mir_builder b, mir_reg dst,
                     mir_reg x, mir_reg y);
mir_reg select_lane_numbers(struct selector *sel);
mir_reg select_first_lane(struct selector *sel);
mir_reg select_read_lane(struct selector *sel, mir_reg value, mir_reg lane);

/* Emits a branch or label, across which no flag keeps its condition. */
void select_branch(struct selector *sel, unsigned opcode,
                   struct mir_predicate predicate);

#define SELECT_ALWAYS ((struct mir_predicate){0})
#define SELECT_IF_LIVE                                                         \
   ((struct mir_predicate){GEN_PRED_NORMAL, MIR_FLAG_LIVE, false})

void select_load_live_mask(struct selector *sel);

struct select_stage {
   void (*describe)(const nir_shader *nir, struct gen_kernel *kernel, arena *a);
   void (*begin)(struct selector *sel);
   bool (*select)(struct selector *sel, nir_ref ref);
   void (*end)(struct selector *sel);
};

extern const struct select_stage select_vertex, select_fragment, select_compute,
   select_tess_control, select_tess_evaluation, select_geometry;

/* The message names its barrier by `opcode` of `id` and `bits`. */
void select_wait_at_barrier(struct selector *sel, unsigned opcode, mir_reg id,
                            uint32_t bits);
void select_workgroup_barrier(struct selector *sel);
void select_patch_barrier(struct selector *sel);
void select_write_targets(struct selector *sel);

/* select_entries.c */

struct select_entry_access {
   mir_reg handle;
   mir_reg offset, mask; /* Null or 0 if there is none. */
   unsigned slot;
};

/* Null dwords are undefined. It may overwrite the array. */
void select_write_entry(struct selector *sel, struct select_entry_access at,
                        mir_reg *dwords, unsigned count, bool ends_thread);
bool select_entry_message(struct selector *sel, nir_ref ref);
/* Ends the thread with the outputs of a vertex in each lane. */
void select_write_vertices(struct selector *sel);

/* select_send.c */

struct select_descriptor {
   mir_reg value; /* Null if there is none. */
   bool is_handle;
   bool varies; /* Between lanes, each of which must get its own. */
};

#define SELECT_MAX_PARAMS 12

struct select_message {
   mir_builder b; /* The channels that it is for. */
   uint8_t sfid;
   uint8_t width; /* Of one send. */
   uint32_t desc;
   uint32_t odd_group_desc; /* Xored in for every second send. */
   struct select_descriptor surface, sampler;

   mir_reg header; /* One register, or null. */
   mir_reg filler; /* A register to send if there is nothing else. */
   /* A dword for each channel; a null one is left unwritten. */
   mir_reg params[SELECT_MAX_PARAMS];
   uint8_t num_params;
   uint8_t num_address_params; /* If not 0, these are the first payload. */
   /* The first two parameters are the halves of a 64-bit address. */
   bool has_wide_address;
   bool has_wide_data; /* So are the others in pairs, and the reply. */

   uint8_t reply_components;
   bool only_if_live;              /* Helper invocations must not send it. */
   struct mir_predicate predicate; /* Otherwise, if it has no descriptors. */
};

static inline void
select_add_param(struct select_message *m, mir_reg param)
{
   m->params[m->num_params++] = param;
}

struct select_descriptor select_descriptor(struct selector *sel, nir_ref access,
                                           nir_ref descriptor, bool is_handle);

/* Sends the message, and says where the components of the reply are. */
void select_send_message(struct selector *sel, const struct select_message *m,
                         mir_reg *reply);

/* Consecutive registers for one send. */
struct select_block {
   mir_reg reg;
   unsigned grfs;
};

/* How many parameters lie in order from the first, as those from one reply do.
 * `count` if not even two.
 */
unsigned select_leading_reply(mir_builder b, const mir_reg *params,
                              unsigned count);

struct select_block select_copy_params(mir_builder b, const mir_reg *params,
                                       unsigned count);

/* The parameters for b's channels, where they are or else copied together. */
struct select_block select_gather(mir_builder b, const mir_reg *params,
                                  unsigned count, bool ends_thread);

/* One send, with the lengths added to its descriptors. */
mir_inst *select_raw_send(mir_builder b, unsigned sfid, uint32_t desc,
                          struct select_block reply, struct select_block first,
                          struct select_block second);

#define SELECT_NO_BLOCK ((struct select_block){{0}, 0})
