/* The compiler as the driver, the tools and the tests call it: modules, a
 * pipeline layout and pipeline state go in; kernels come out, each with what
 * its threads expect in their payload and binding table.
 */
#pragma once

#include "compiler/nir/check/nir_probes.h"
#include "compiler/spirv/spirv_to_nir.h"
#include "intel/dev/gen_device.h"

/* ---- Pipeline layout ---- */

/* A descriptor as it lies in its set's memory. Shaders read it for the size of
 * a buffer, and for bindings that get no binding-table entries.
 */
struct gen_descriptor {
   union {
      struct {
         uint64_t address;
         uint32_t size;
      } buffer;
      struct {
         /* Bits 31:12 of a send's extended descriptor, in place. */
         uint32_t surface_handle;
         /* A header's sampler state pointer; the sampler index is 0. */
         uint32_t sampler_handle;
         uint32_t bits_handle; /* See GEN_SURFACE_IMAGE_BITS. */
      } image;
   };
};

static_assert(sizeof(struct gen_descriptor) == 16, "shaders index by 16");

#define GEN_MAX_SET_DESCRIPTORS (1u << 23)

/* A selected descriptor in memory is its set's table index, a mark that tells
 * it from a table index, and its number in the set. One that is only compared
 * has the set's own number.
 */
#define GEN_IDENTITY_SET_SHIFT 24
#define GEN_IDENTITY_IN_MEMORY (1u << 23)

struct gen_binding_layout {
   uint32_t set, binding;
   uint32_t count;
   uint32_t offset; /* Of its first gen_descriptor in the set's memory. */
   /* Keep it out of the binding table and never push it, as update-after-bind
    * requires. Bindings that do not fit the table are treated alike.
    */
   bool bindless;
};

struct gen_pipeline_layout {
   const struct gen_binding_layout *bindings;
   uint32_t num_bindings;
};

/* The least length of a runtime array when there is no layout to give one. */
#define GEN_DEFAULT_RUNTIME_ARRAY 64

/* ---- What a kernel expects ---- */

enum gen_surface_kind {
   GEN_SURFACE_COLOR_TARGET, /* `element` is the location; may be null. */
   GEN_SURFACE_DESCRIPTOR,
   GEN_SURFACE_SET_MEMORY,    /* A raw buffer of gen_descriptors. */
   GEN_SURFACE_PUSH_BLOCK,    /* A raw buffer that holds a gen_push_block. */
   GEN_SURFACE_CONSTANT_DATA, /* A raw buffer that holds constant_data. */
   /* A storage image's texels as unsigned integers, for formats that the data
    * port cannot read: the same channels, or one word for the packed formats.
    */
   GEN_SURFACE_IMAGE_BITS,
};

/* An entry of the binding table or the sampler table. Buffers are raw. */
struct gen_table_entry {
   /* Wide, as padding would put undefined bytes in the caches. */
   uint16_t kind; /* enum gen_surface_kind */
   uint16_t set;
   uint32_t binding, element;
};

/* The application's push constants, and the driver's. */
struct gen_push_block {
   uint8_t constants[SHADER_MAX_PUSH_BYTES];
   uint32_t num_workgroups[3];
   uint32_t view_index;
   uint32_t base_workgroup[3]; /* Read only with dispatch_base. */
   uint32_t padding;
};

/* Part of a buffer that is loaded into registers, in units of a register.
 * The ranges follow the fixed payload in order. Compute kernels push only
 * from the push block, and then have one more register for each thread, whose
 * first word is the thread's number in its workgroup.
 */
struct gen_push_range {
   struct gen_table_entry source; /* PUSH_BLOCK or DESCRIPTOR. */
   uint16_t start, length;
};

#define GEN_MAX_PUSH_RANGES 4

/* Vertex elements that the driver supplies after the application's. */
enum {
   /* First vertex, base instance, zero-based vertex id, instance id. */
   GEN_ELEMENT_IDS = SHADER_MAX_LOCATIONS,
   GEN_ELEMENT_DRAW_ID,
   GEN_ELEMENT_COUNT,
};

struct gen_vertex_info {
   /* Each set bit is one register after the push ranges, in order. */
   uint8_t element_components[GEN_ELEMENT_COUNT];
   /* Where each shader_slot is in the URB entry, or -1. Point size, layer and
    * viewport are in the header, slot 0.
    */
   int8_t urb_slot[SLOT_COUNT];
   uint8_t num_urb_slots;
   bool writes_point_size;
};

/* The word of a vertex's entry that a component lies in, or below 0. */
static inline int
gen_vertex_word(const struct gen_vertex_info *layout, unsigned slot,
                unsigned component)
{
   return slot == SLOT_LAYER      ? 1
          : slot == SLOT_VIEWPORT ? 2
          : slot == SLOT_POINT_SIZE
             ? 3
             : 4 * layout->urb_slot[slot] + (int)component;
}

/* Of the stages before the rasteriser. Tessellation control has one patch to a
 * thread on Gen9 and eight on Gen12; evaluation has one, and geometry eight
 * primitives. Control and geometry threads get the handles of their vertices.
 */
struct gen_entry_info {
   uint32_t output_bytes; /* Of the URB entry that it writes. */
   bool uses_primitive_id;
   uint8_t patch_threads;     /* How many control threads share a patch. */
   uint8_t pushed_patch_grfs; /* Of the patch, after the push ranges. */
   /* A geometry entry is a vertex count, this many pairs of slots of cut bits
    * or (for points) stream numbers, and then the vertices.
    */
   uint8_t control_grfs;
};

/* Whether a control thread has a patch in each lane, or else an invocation. */
static inline bool
gen_has_patch_per_lane(const struct gen_device *device)
{
   return device->ver >= 12;
}

/* Setup can move only so many attributes. Others keep the URB's order. */
#define GEN_MOVABLE_ATTRIBUTES 16

struct gen_fragment_info {
   /* Bit 3 * linear + (0 pixel, 1 centroid, 2 sample), as in 3DSTATE_WM. */
   uint8_t barycentric_modes;
   bool uses_depth, uses_w, uses_sample_offsets, uses_input_coverage;

   /* The attribute that carries each shader_slot, or -1. Each attribute is two
    * registers after the push ranges.
    */
   int8_t attribute[SLOT_COUNT];
   uint8_t num_attributes;
   uint32_t flat_attributes;

   bool per_sample, kills_pixels, has_side_effects, uses_pixel_interpolator;
   bool asks_for_helpers, alpha_to_coverage;
   bool writes_depth, writes_stencil, writes_sample_mask, dual_source;
};

/* Instructions are counted without nop and sync.nop. Cycles are a static
 * model's estimate. Spills and fills are not counted as sends.
 */
struct gen_stats {
   uint32_t instructions, sends, loops, cycles, spills, fills;
};

/* An instruction of the IR that the machine code was selected from. */
struct gen_ir_line {
   struct nir_line source;
   const char *text; /* With ir_text, unless it is a literal; or NULL. */
   uint32_t
      registers; /* The most that are live at its code, before spilling. */
};

struct gen_code_line {
   uint32_t offset;
   uint32_t ir;           /* 0 for the code that starts and ends a thread. */
   struct gen_stats cost; /* Its share of the kernel's; `loops` is 0. */
};

/* Where a kernel's code comes from. */
struct gen_source_map {
   const struct gen_ir_line *ir;
   const struct gen_code_line *code; /* One for each instruction, in order. */
   uint32_t num_ir, num_code;
};

/* The place that the instruction over that byte came from. */
struct nir_line gen_source_at(const struct gen_source_map *map,
                              uint32_t offset);

struct gen_kernel {
   struct shader_info info;
   uint32_t simd;
   const uint8_t *code;
   uint32_t code_size;

   uint32_t fixed_payload_grfs; /* Where the push ranges start. */
   struct gen_push_range push_ranges[GEN_MAX_PUSH_RANGES];
   uint32_t num_push_ranges;

   const struct gen_table_entry *surfaces, *samplers;
   uint32_t num_surfaces, num_samplers;
   const uint32_t *constant_data;
   uint32_t constant_data_size;
   uint32_t scratch_bytes; /* Per thread: 0, or 1 KiB times a power of two. */
   bool uses_barrier;

   /* Evaluation and geometry kernels have its urb_slot and num_urb_slots too.
    * A linked fragment kernel has those of the stage before it.
    */
   struct gen_vertex_info vertex;
   struct gen_entry_info entry;
   struct gen_fragment_info fragment;

   struct gen_stats stats;
   const struct gen_source_map *map; /* NULL unless source_map asks for it. */
   const struct nir_probes *probes;  /* NULL unless `check` asks for them. */
};

/* ---- Compiling ---- */

enum gen_debug_flags {
   GEN_DEBUG_VALIDATE = 1 << 0,
   GEN_DEBUG_PRINT_NIR = 1 << 1,
   GEN_DEBUG_PRINT_MIR = 1 << 2,
   GEN_DEBUG_SPILL = 1 << 3,
   GEN_DEBUG_NO_SCHEDULE = 1 << 4,
   GEN_DEBUG_NO_COMPACT = 1 << 5,
   GEN_DEBUG_BINDLESS = 1 << 6,
   /* Miscompile on purpose, to show that the tests notice. */
   GEN_DEBUG_BREAK_DEMOTE_AS_TERMINATE = 1 << 7,
   GEN_DEBUG_BREAK_HELPER_STORES = 1 << 8,
   GEN_DEBUG_PRINT_ERRORS = 1 << 9, /* Only the driver reads it. */
   GEN_DEBUG_PRINT_TIME = 1 << 10,
   GEN_DEBUG_PRINT_CODE = 1 << 11,
};

struct gen_debug_option {
   const char *name, *help;
   uint32_t flag;
};

/* The flags that users may set. Ends with a NULL name. */
extern const struct gen_debug_option gen_debug_options[];

#define GEN_DEBUG_SEPARATORS ", "

/* Reads a list of their names, or NULL. If there is a word that is none of
 * them, *unknown is set to the first, unless `unknown` is NULL.
 */
uint32_t gen_parse_debug_flags(const char *list, const char **unknown);

struct gen_stage_request {
   const struct spirv_module *module;
   struct spirv_to_nir_options options;
   /* 0 lets the compiler choose. Stages before the rasteriser are SIMD8. */
   uint32_t simd;
   uint32_t required_subgroup_size; /* Or 0. Fixes the SIMD width too. */
   uint32_t reported_subgroup_size; /* 0 for GEN_DEFAULT_SUBGROUP_SIZE. */
   bool varying_subgroup_size;      /* SPIR-V 1.6 implies it. */
   bool simd_is_wish; /* Take the nearest width if `simd` is not allowed. */
   void *nir_log;     /* A FILE for the NIR that selection reads, or NULL. */
};

/* What SubgroupSize reads as when it is neither required nor varying. */
#define GEN_DEFAULT_SUBGROUP_SIZE 32

/* What it reads as in that stage, or 0 for the SIMD width. */
uint32_t gen_subgroup_size(const struct gen_stage_request *stage,
                           const struct shader_info *info);

/* Block reads check their bounds for 16 bytes at a time. */
#define GEN_UNIFORM_SIZE_ALIGNMENT 16

#define GEN_MAX_STAGES 5

/* Two arenas that one compile after another may work in, to spare the kernel
 * from mapping and zeroing their pages each time.
 */
struct gen_workspace {
   arena work, scratch;
};

struct gen_compile_request {
   struct gen_workspace *workspace; /* Or NULL. */
   const struct gen_device *device;
   /* One shader, or the stages of a graphics pipeline, in any order. */
   struct gen_stage_request stages[GEN_MAX_STAGES];
   uint32_t num_stages;
   /* NULL stands for what the shaders declare, each set's bindings packed in
    * the order of their numbers.
    */
   const struct gen_pipeline_layout *layout;
   uint32_t samples;              /* Of the render targets; 0 means 1. */
   uint32_t patch_control_points; /* 0 means as many as come out. */

   /* Accesses through descriptors read zeros and write nothing out of bounds,
    * as robustBufferAccess2 asks. The size of a uniform buffer's surface must
    * be a multiple of GEN_UNIFORM_SIZE_ALIGNMENT.
    */
   bool robust_buffers;
   /* If the kernel then has writes_sample_mask, it has applied the alpha. */
   bool alpha_to_coverage;
   bool sample_shading; /* Whatever the shader reads. */
   bool multiview;      /* Layer view_index is drawn to, and read from. */
   bool dispatch_base;

   /* Add probes, as messages to the null function. Only the simulator's
    * observer can answer them. Their places are known only with source_map.
    */
   bool check, check_bounds, check_races;

   /* Neither changes the code. */
   bool source_map; /* Give each kernel its map. */
   bool ir_text;    /* And put the IR's text in it. */

   uint32_t debug; /* enum gen_debug_flags */
   void *log;      /* The FILE that the printing flags write to. */
};

/* The capabilities to give spirv_parse(). */
void gen_supported_capabilities(const struct gen_device *device,
                                struct spirv_supported_capabilities *supported);

/* Fills one kernel for each stage, in the request's order. They point into
 * `a`, whose error exit is not used. On failure, *failed_stage says whose
 * module the error's place refers to.
 */
bool gen_compile(const struct gen_compile_request *request, arena *a,
                 struct gen_kernel *kernels, struct error *error,
                 uint32_t *failed_stage);
