/* The state of one translation ("vtn": SPIR-V to NIR), and what its parts
 * share.
 *
 * A value is its scalars in order, as an array of nir_ref. Handlers read their
 * operands through functions that check them, so the builder only ever sees
 * sources of the right size, whatever the module holds.
 */
#pragma once

#include "compiler/nir/nir_builder.h"
#include "compiler/spirv/spirv_module.h"

/* docs/spirv.md lists the limits. */
#define VTN_MAX_TYPE_DEPTH 64
#define VTN_MAX_VALUE_WORDS (1u << 16)
#define VTN_MAX_CELLS (1u << 20)
#define VTN_MAX_NESTING (NIR_MAX_DEPTH - 16) /* Passes add a few levels. */
#define VTN_BASE_WORK (1u << 23)
#define VTN_MAX_WORK (1u << 24)
#define VTN_MAX_SHARED_BYTES (1u << 20)
#define VTN_MAX_RESOURCES 4096

#define VTN_MAX_COMPONENTS 4
#define VTN_UNSET UINT32_MAX

enum vtn_kind {
   VTN_VOID,
   VTN_BOOL,
   VTN_INT,
   VTN_FLOAT,
   VTN_VECTOR,
   VTN_MATRIX,
   VTN_ARRAY,
   VTN_STRUCT,
   VTN_POINTER,
   VTN_IMAGE,
   VTN_SAMPLER,
   VTN_SAMPLED_IMAGE,
   VTN_FUNCTION,
};

enum vtn_decoration_flags {
   VTN_BUFFER_BLOCK = 1 << 0,
   VTN_ROW_MAJOR = 1 << 1,
   VTN_NON_WRITABLE = 1 << 2,
   VTN_RESTRICT = 1 << 3,
   VTN_VOLATILE = 1 << 4, /* Or Coherent. */
   VTN_FLAT = 1 << 5,
   VTN_NO_PERSPECTIVE = 1 << 6,
   VTN_CENTROID = 1 << 7,
   VTN_SAMPLE = 1 << 8,
   VTN_INVARIANT = 1 << 9,
   VTN_PATCH = 1 << 10,
   VTN_BLOCK = 1 << 11,
   VTN_ACCESS_DECORATIONS = VTN_NON_WRITABLE | VTN_RESTRICT | VTN_VOLATILE,
};

/* The `memory` index of a barrier. */
enum vtn_memory {
   VTN_MEMORY_BUFFERS = 1 << 0,
   VTN_MEMORY_IMAGES = 1 << 1,
   VTN_MEMORY_SHARED = 1 << 2, /* Or a control shader's outputs. */
};

/* Those of one id or one member. An absent number is VTN_UNSET. */
struct vtn_decorations {
   uint32_t flags; /* enum vtn_decoration_flags */
   uint32_t spec_id, built_in, rounding;
   uint32_t location, component, index;
   uint32_t set, binding;
   uint32_t offset, array_stride, matrix_stride;
   uint32_t stream, xfb_buffer, xfb_stride;
};

struct vtn_member {
   const struct vtn_type *type;
   uint32_t first_scalar, first_word, first_byte;
   struct vtn_decorations decorations;
};

struct vtn_type {
   enum vtn_kind kind;
   enum vtn_kind base; /* Of a scalar or a vector; VTN_VOID for the others. */
   uint8_t bit_size;   /* Likewise. */
   bool is_signed;
   bool is_unsized; /* It holds a runtime array. */
   uint8_t depth;
   uint8_t alignment; /* That of its largest scalar, but at most 4 bytes. */

   /* Components (1 for a scalar), columns, elements, members or parameters. */
   uint32_t length;
   /* Its size as a value, in a variable, and in workgroup memory that has no
    * explicit layout. All stop counting at INT32_MAX.
    */
   uint32_t scalars, words, bytes;

   /* A component, column, element, pointee, texel, image or result. */
   const struct vtn_type *element;
   struct vtn_member *members;
   uint32_t stride; /* ArrayStride, or VTN_UNSET. */
   bool is_block, is_buffer_block;
   SpvStorageClass storage;

   struct {
      enum nir_dim dim;
      bool arrayed, is_storage, is_attachment;
      uint8_t format;
   } image;
};

/* What a pointer points into, and what its base and offsets are. */
enum vtn_mode {
   /* A vtn_variable. Offsets are in words, the dynamic one times `stride`.
    * In an entry, the base is the vertex, and the dynamic offset counts slots,
    * up to `stride`.
    */
   VTN_MODE_VARIABLE,
   /* A binding, of which the base is the array element so far. If there is a
    * dynamic offset, that is the resource, chosen at run time.
    */
   VTN_MODE_DESCRIPTOR,
   /* The base is a resource_index. */
   VTN_MODE_UBO,
   VTN_MODE_SSBO,
   VTN_MODE_PUSH,
   VTN_MODE_SHARED,
   /* The base and the dynamic offset are the halves of an address. */
   VTN_MODE_GLOBAL,
   /* The base is an image, and its coordinates and sample follow. */
   VTN_MODE_TEXEL,
};

enum vtn_pointer_ref {
   VTN_BASE,
   VTN_OFFSET,
   VTN_COMPONENT, /* A run-time index into a variable's vector. */
   /* Only when checking, and in memory: where the innermost array starts. */
   VTN_ARRAY_START = VTN_COMPONENT,
   /* Only when checking: the first index on the way that is out of range, or
    * else the last, and the length of what it indexes.
    */
   VTN_INDEX,
   VTN_LENGTH,
   VTN_POINTER_REFS,
};

struct vtn_pointer {
   nir_ref refs[VTN_POINTER_REFS]; /* NIR_NONE where there is none. */
   enum vtn_mode mode;
   uint32_t offset; /* The constant part, kept apart so that it adds last. */
   uint32_t stride;
   uint32_t flags; /* enum vtn_decoration_flags, gathered on the way. */
   uint32_t matrix_stride;
   uint32_t array_stride; /* Of the array it is an element of; 0 if unknown. */
   /* One more than the sum of the offsets of its variable and its members, so
    * the same throughout an array. 0 if unknown.
    */
   uint32_t member_path;
   uint32_t resource;
   bool is_enclosed; /* Only when checking: more of its block follows it. */
   const struct vtn_type *type;  /* The pointee. */
   const struct vtn_type *outer; /* VTN_COMPONENT's vector, a texel's image. */
   struct vtn_variable *variable;
};

/* A variable that is an array of storage buffers. */
struct vtn_buffer_array {
   const struct vtn_type *block;
   uint32_t resource;
};

/* A Function, Private, Input or Output variable. */
struct vtn_variable {
   const struct vtn_type *type;
   SpvStorageClass storage;
   bool in_memory;
   bool starts_as_poison; /* See vtn_check.c. */
   /* See vtn_entries.c. If `vertices` is set, that is the declared array, and
    * `type` is its element.
    */
   bool in_entry;
   const struct vtn_type *vertices;
   uint32_t index;         /* Its first cell, or its nir_variable. */
   struct vtn_io_word *io; /* Where each word enters or leaves the shader. */
   uint32_t id;
   bool *written; /* Each word of an output that is in memory. */
};

enum vtn_value_kind {
   VTN_VALUE_NONE,
   VTN_VALUE_TYPE,
   VTN_VALUE_STRING,
   VTN_VALUE_CONSTANT, /* Has no refs until something uses it. */
   VTN_VALUE_SSA,
   VTN_VALUE_POINTER,
};

/* What an id stands for at this point of the translation. */
struct vtn_value {
   uint8_t kind;  /* enum vtn_value_kind */
   bool escapes;  /* It is read from cells; see vtn_cells.c. */
   uint32_t call; /* The call that defined it; 0 for a global. */
   const struct vtn_type *type;
   const nir_ref *refs;
   union {
      uint64_t bits; /* A scalar constant. */
      const struct vtn_pointer *pointer;
      const char *string;
   };
};

struct vtn_ssa {
   const struct vtn_type *type;
   const nir_ref *refs;
};

/* The instruction at hand. */
struct vtn_instruction {
   const uint32_t *w;
   uint32_t length;
   SpvOp op;
   const struct vtn_type *type; /* Of the result. */
   const nir_ref *result;
   const struct vtn_pointer *pointer; /* The result, if it is one. */
};

struct vtn_builder {
   nir_builder nb;
   arena *scratch;
   const struct spirv_module *module;
   const struct spirv_to_nir_options *options;
   struct shader_info *info;

   struct vtn_instruction in;
   struct vtn_value *values; /* One for each of the module's definitions. */
   struct vtn_flow *flow;
   uint32_t call; /* Counts calls, so that each has its own values. */
   uint32_t work_left;

   uint16_t alu_flags;      /* For every ALU instruction of the shader. */
   bool writes_memory;      /* Buffers or images, anywhere in the shader. */
   bool has_feedback;       /* The Xfb execution mode. */
   bool shared_is_laid_out; /* Workgroup variables are blocks, which overlap. */
   bool has_volatile;       /* Whether anything is decorated so. */
   uint8_t flushed_sizes;   /* The set of those that are DenormFlushToZero. */
   VEC(uint32_t) resource_flags; /* Beside nir_shader.resources. */
   VEC(struct vtn_buffer_array) buffer_arrays;
   VEC(bool) non_uniform; /* By nir_ref; may be short. */
   VEC(struct vtn_variable *) interface;
   VEC(struct vtn_product) products; /* Of matrices, in the current block. */
   uint32_t products_block;

   nir_ref poison, poison_bool; /* NIR_NONE unless it is checking. */
   VEC(bool) may_be_poison;     /* By nir_ref; may be short. */
};

/* vtn_values.c */

/* Blames the instruction at hand. */
_Noreturn void vtn_raise(const struct vtn_builder *b, enum error_kind kind,
                         const char *format, ...) PRINTFLIKE(3, 4);
#define vtn_fail(b, ...) vtn_raise(b, ERROR_INVALID, __VA_ARGS__)
#define vtn_unsupported(b, ...) vtn_raise(b, ERROR_UNSUPPORTED, __VA_ARGS__)
#define vtn_over_limit(b, ...) vtn_raise(b, ERROR_LIMIT, __VA_ARGS__)

static inline void
vtn_require(const struct vtn_builder *b, bool condition, const char *problem)
{
   if (unlikely(!condition))
      vtn_fail(b, "%s", problem);
}

static inline void
vtn_require_result(const struct vtn_builder *b, bool condition)
{
   vtn_require(b, condition, "the result has the wrong type");
}

_Noreturn void vtn_unknown_instruction(const struct vtn_builder *b);
void vtn_require_stage(const struct vtn_builder *b, enum shader_stage stage);
void vtn_require_derivatives(const struct vtn_builder *b);

/* A long module needs work for its length. A short one that inlining blows up
 * is stopped sooner.
 */
static inline uint32_t
vtn_work_limit(const struct spirv_module *module)
{
   return MIN2(VTN_BASE_WORK + 2 * module->num_words, VTN_MAX_WORK);
}

/* Whatever inlining or a large type can multiply is paid for here, which
 * bounds the time and the memory of a translation.
 */
static inline void
vtn_spend(struct vtn_builder *b, uint32_t work)
{
   if (unlikely(work > b->work_left)) {
      vtn_over_limit(b, "the inlined shader is over the limit of %u operations",
                     vtn_work_limit(b->module));
   }
   b->work_left -= work;
}

/* Makes the instruction at `w` the one at hand. */
static inline void
vtn_seek(struct vtn_builder *b, const uint32_t *w)
{
   b->in = (struct vtn_instruction){
      .w = w, .length = spirv_length(w), .op = spirv_opcode(w)};
}

static inline uint32_t
vtn_word(const struct vtn_builder *b, uint32_t word)
{
   vtn_require(b, word < b->in.length, "an operand is missing");
   return b->in.w[word];
}

/* That of an undefined id has VTN_VALUE_NONE. */
static inline struct vtn_value *
vtn_value(const struct vtn_builder *b, uint32_t id)
{
   return &b->values[spirv_def_index(b->module, id)];
}

nir_ref *vtn_alloc_refs(struct vtn_builder *b, const struct vtn_type *type);

/* Room for the scalars of the result. */
nir_ref *vtn_result(struct vtn_builder *b);
/* The same for a scalar or vector. A size or a length of 0 allows any. */
nir_ref *vtn_vector_result(struct vtn_builder *b, enum vtn_kind base,
                           unsigned bit_size, unsigned length);
/* Gives the result's id what the handler has computed. */
void vtn_define_result(struct vtn_builder *b);

/* Operands, by the number of their word. */
const struct vtn_type *vtn_type_operand(const struct vtn_builder *b,
                                        uint32_t word);
struct vtn_ssa vtn_operand(struct vtn_builder *b, uint32_t word);
const nir_ref *vtn_typed_operand(struct vtn_builder *b, uint32_t word,
                                 const struct vtn_type *type);
struct vtn_ssa vtn_vector_operand(struct vtn_builder *b, uint32_t word,
                                  enum vtn_kind base, unsigned bit_size,
                                  unsigned length);
nir_ref vtn_scalar_operand(struct vtn_builder *b, uint32_t word,
                           enum vtn_kind base);
/* An integer of any size, as 32 bits. */
nir_ref vtn_index_operand(struct vtn_builder *b, uint32_t word);
const struct vtn_pointer *vtn_pointer_operand(struct vtn_builder *b,
                                              uint32_t word);
/* Makes an operand of the given type the result, without flattening it. */
void vtn_forward_operand(struct vtn_builder *b, uint32_t word);

void vtn_mark_non_uniform(struct vtn_builder *b, nir_ref ref);
bool vtn_is_non_uniform(const struct vtn_builder *b, nir_ref ref);

/* vtn_check.c, whose functions are for when b->options->check is set. */

void vtn_begin_checks(struct vtn_builder *b);
void vtn_poison_variable(struct vtn_builder *b, struct vtn_variable *variable);
nir_ref vtn_note_read(struct vtn_builder *b, nir_ref word);
/* Replaces the undefs of a constant or an OpUndef. */
const nir_ref *vtn_poison_undefs(struct vtn_builder *b, struct vtn_ssa value);
/* Before the pointer follows the index at that word. */
void vtn_note_index(struct vtn_builder *b, struct vtn_pointer *pointer,
                    uint32_t word);
void vtn_check_same_array(struct vtn_builder *b, nir_ref x, nir_ref y);
void vtn_print(struct vtn_builder *b);

/* These three may be called in any case. */
void vtn_check_component(struct vtn_builder *b, uint32_t word, uint32_t length);
void vtn_check_index(struct vtn_builder *b, const struct vtn_pointer *pointer);
bool vtn_is_printf(const struct vtn_builder *b, const uint32_t *w);

/* vtn_types.c */

struct vtn_decorations vtn_decorations(struct vtn_builder *b, uint32_t id);
void vtn_declare_type(struct vtn_builder *b);
/* Whether values of the two have the same scalars in the same structure. */
bool vtn_types_match(struct vtn_builder *b, const struct vtn_type *x,
                     const struct vtn_type *y);
void vtn_require_value_type(const struct vtn_builder *b,
                            const struct vtn_type *type);
/* That of each scalar. */
const uint8_t *vtn_bit_sizes(struct vtn_builder *b,
                             const struct vtn_type *type);

static inline bool
vtn_is_composite(const struct vtn_type *type)
{
   return type->kind >= VTN_VECTOR && type->kind <= VTN_STRUCT;
}

static inline const struct vtn_type *
vtn_child_type(const struct vtn_type *type, uint32_t index)
{
   return type->kind == VTN_STRUCT ? type->members[index].type : type->element;
}

static inline uint32_t
vtn_child_word(const struct vtn_type *type, uint32_t index)
{
   return type->kind == VTN_STRUCT ? type->members[index].first_word
                                   : index * type->element->words;
}

/* vtn_constants.c */

void vtn_declare_constant(struct vtn_builder *b);
const nir_ref *vtn_build_constant(struct vtn_builder *b, uint32_t id);
const nir_ref *vtn_undefined_value(struct vtn_builder *b,
                                   const struct vtn_type *type);
/* False unless the id is a constant of a boolean or integer type. */
bool vtn_constant_bits(const struct vtn_builder *b, uint32_t id,
                       uint64_t *bits);
/* Saturates at UINT32_MAX. */
uint32_t vtn_constant_operand(const struct vtn_builder *b, uint32_t word);

/* vtn_variables.c */

void vtn_declare_global(struct vtn_builder *b, bool is_indexed);
void vtn_declare_local(struct vtn_builder *b, bool is_indexed, uint32_t cell);
void vtn_load_variable(struct vtn_builder *b, const struct vtn_pointer *from,
                       nir_ref *refs);
void vtn_store_variable(struct vtn_builder *b, const struct vtn_pointer *to,
                        const nir_ref *refs);
nir_ref vtn_select_component(struct vtn_builder *b, const nir_ref *components,
                             unsigned count, nir_ref index);
void vtn_replace_component(struct vtn_builder *b, nir_ref *components,
                           unsigned count, nir_ref index, nir_ref value);
/* The bit size of each word of a variable: 1 or 32. */
const uint8_t *vtn_word_sizes(struct vtn_builder *b,
                              const struct vtn_type *type);

/* vtn_resources.c */

bool vtn_is_buffer_array(struct vtn_builder *b, const struct vtn_type *type);
void vtn_bind_resource(struct vtn_builder *b, struct vtn_pointer *pointer,
                       SpvStorageClass storage,
                       const struct vtn_decorations *decorations);
/* The end of the last byte that a type with explicit layout covers. */
uint64_t vtn_explicit_size(struct vtn_builder *b,
                           const struct vtn_pointer *pointer);
void vtn_bind_push_constants(struct vtn_builder *b,
                             struct vtn_pointer *pointer);
/* Turns a pointer to one block of a binding into a pointer into the buffer. */
void vtn_enter_buffer(struct vtn_builder *b, struct vtn_pointer *pointer);
void vtn_step_descriptor(struct vtn_builder *b, struct vtn_pointer *pointer,
                         nir_ref index);
nir_ref *vtn_load_descriptors(struct vtn_builder *b,
                              const struct vtn_pointer *from, nir_ref *refs);
/* The nir_instr_flags of an access, given decorations beyond the binding's. */
uint16_t vtn_access_flags(const struct vtn_builder *b, nir_ref descriptor,
                          uint32_t decorations);
bool vtn_descriptor_varies(const struct vtn_builder *b, nir_ref descriptor);

/* vtn_io.c */

void vtn_place_interface(struct vtn_builder *b, struct vtn_variable *variable,
                         const struct vtn_decorations *decorations);
void vtn_begin_inputs(struct vtn_builder *b);
nir_ref vtn_load_input(struct vtn_builder *b,
                       const struct vtn_variable *variable, uint32_t word);
void vtn_interpolate(struct vtn_builder *b, uint32_t glsl_op);
/* With a stride, any later element may be meant too. */
void vtn_note_written(const struct vtn_variable *variable, uint32_t word,
                      uint32_t stride);
void vtn_store_outputs(struct vtn_builder *b);

/* vtn_entries.c */

/* Decides whether an input or output is in an entry. */
void vtn_classify_interface(struct vtn_builder *b,
                            struct vtn_variable *variable,
                            const struct vtn_decorations *decorations);
/* Returns false if the index is a constant step like any variable's. */
bool vtn_index_entry(struct vtn_builder *b, struct vtn_pointer *pointer,
                     nir_ref index);
nir_ref vtn_load_entry_word(struct vtn_builder *b,
                            const struct vtn_pointer *from, uint32_t word);
void vtn_store_entry_word(struct vtn_builder *b, const struct vtn_pointer *to,
                          uint32_t word, nir_ref value);
/* These return false unless the access is one that needs taking apart. */
bool vtn_split_entry_load(struct vtn_builder *b, const struct vtn_pointer *from,
                          nir_ref *refs);
bool vtn_split_entry_store(struct vtn_builder *b, const struct vtn_pointer *to,
                           const nir_ref *refs);
void vtn_handle_primitive(struct vtn_builder *b);

/* vtn_feedback.c */

void vtn_describe_feedback(struct vtn_builder *b);

/* vtn_modes.c */

/* With the OpEntryPoint at hand. */
enum shader_stage vtn_read_stage(const struct vtn_builder *b);
void vtn_apply_execution_modes(struct vtn_builder *b);

/* vtn_pointers.c */

void vtn_access_chain(struct vtn_builder *b);
void vtn_compare_pointers(struct vtn_builder *b);
void vtn_array_length(struct vtn_builder *b);
/* Moves a pointer to the member or element with a constant index. */
void vtn_step(struct vtn_builder *b, struct vtn_pointer *pointer,
              uint32_t index);
/* Between a pointer and the two scalars that it is as a variable pointer. */
void vtn_flatten_pointer(struct vtn_builder *b,
                         const struct vtn_pointer *pointer, nir_ref refs[2]);
const struct vtn_pointer *vtn_unflatten_pointer(struct vtn_builder *b,
                                                const struct vtn_type *type,
                                                const nir_ref refs[2]);
void vtn_null_pointer(struct vtn_builder *b, const struct vtn_type *type,
                      nir_ref refs[2]);
/* The sources of an access to memory; returns how many there are. */
unsigned vtn_address(struct vtn_builder *b, const struct vtn_pointer *pointer,
                     nir_ref *srcs);

/* vtn_memory.c */

void vtn_handle_memory(struct vtn_builder *b);
/* `flags` adds to the pointer's vtn_decoration_flags. */
void vtn_load(struct vtn_builder *b, const struct vtn_pointer *from,
              uint32_t flags, nir_ref *refs);
void vtn_store(struct vtn_builder *b, const struct vtn_pointer *to,
               uint32_t flags, const nir_ref *refs);
uint16_t vtn_pointer_access_flags(const struct vtn_builder *b,
                                  const struct vtn_pointer *pointer);
void vtn_zero_shared(struct vtn_builder *b, uint32_t offset, uint32_t size);

/* vtn_alu.c and vtn_matrix.c */

void vtn_handle_alu(struct vtn_builder *b);
void vtn_handle_product(struct vtn_builder *b);
void vtn_transpose(struct vtn_builder *b);
void vtn_determinant(struct vtn_builder *b);
void vtn_matrix_inverse(struct vtn_builder *b);
nir_ref vtn_dot(nir_builder *nb, const nir_ref *x, const nir_ref *y,
                unsigned count);

static inline nir_ref
vtn_fsub(nir_builder *nb, nir_ref x, nir_ref y)
{
   return nir_fadd(nb, x, nir_fneg(nb, y));
}

static inline nir_ref
vtn_resize_float(nir_builder *nb, nir_ref x, unsigned bit_size)
{
   return nir_bit_size(nb, x) == bit_size ? x : nir_f2f(nb, bit_size, x);
}

/* What takes several operations is done on halves in 32 bits, where the steps
 * on the way cannot overflow.
 */
static inline nir_ref
vtn_widen_half(nir_builder *nb, nir_ref x)
{
   return vtn_resize_float(nb, x, MAX2(nir_bit_size(nb, x), 32));
}

static inline nir_ref
vtn_fdiv(nir_builder *nb, nir_ref x, nir_ref y)
{
   if (nir_bit_size(nb, x) == 64)
      return nir_fdiv(nb, x, y);
   return nir_fmul(nb, x, nir_frcp(nb, y));
}

static inline nir_ref
vtn_isub(nir_builder *nb, nir_ref x, nir_ref y)
{
   return nir_iadd(nb, x, nir_ineg(nb, y));
}

static inline nir_ref
vtn_resize(nir_builder *nb, nir_ref x, unsigned bit_size, bool is_signed)
{
   if (nir_bit_size(nb, x) == bit_size)
      return x;
   return is_signed ? nir_i2i(nb, bit_size, x) : nir_u2u(nb, bit_size, x);
}

/* vtn_convert.c */

void vtn_convert_float(struct vtn_builder *b);
void vtn_bitcast(struct vtn_builder *b);
void vtn_address_to_integer(struct vtn_builder *b);
void vtn_integer_to_address(struct vtn_builder *b);

/* vtn_float_controls.c */

/* They come before the other modes, because constants are folded under them. */
void vtn_apply_float_controls(struct vtn_builder *b, uint32_t function_id);
bool vtn_is_float_control(uint32_t execution_mode);
/* For the result of an operation that by itself keeps denormals. */
nir_ref vtn_flush_if_asked(struct vtn_builder *b, nir_ref x);

/* The other handlers, each in the file of its name. */

void vtn_handle_atomic(struct vtn_builder *b);
void vtn_handle_barrier(struct vtn_builder *b);
void vtn_handle_bit_field(struct vtn_builder *b);
void vtn_handle_composite(struct vtn_builder *b);
void vtn_handle_glsl450(struct vtn_builder *b);
void vtn_handle_image(struct vtn_builder *b);
void vtn_handle_integer_dot(struct vtn_builder *b);
void vtn_handle_subgroup(struct vtn_builder *b);
void vtn_handle_remark(struct vtn_builder *b);
void vtn_begin_block_lines(struct vtn_builder *b);
/* What is built next comes from the instruction at `w`. */
void vtn_locate(struct vtn_builder *b, const uint32_t *w);
void vtn_texel_pointer(struct vtn_builder *b);
/* The packed indices of an access to a storage image. */
uint64_t vtn_image_indices(const struct vtn_type *image, uint32_t operands);

/* vtn_flow.c */

/* OpKill lets a lane run on as a helper, with values that the program never
 * meant it to have. Call this before whatever they could hang or fault: a
 * loop, or an access that nothing checks.
 */
void vtn_stop_killed_lanes(struct vtn_builder *b);

/* With an OpLoopMerge at hand, whose line the loop's end then gets. */
void vtn_note_loop_line(struct vtn_builder *b);
