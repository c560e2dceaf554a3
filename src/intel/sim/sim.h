/* The simulated GPU. It sees what hardware sees: machine code, memory and
 * state. It is strict: a function that runs code returns false at the first
 * fault, with the kernel offset in error->place and the disassembled
 * instruction in the message. What is not modelled is ERROR_UNSUPPORTED.
 *
 * In every struct, zero is the plain case.
 */
#pragma once

#include "intel/dev/gen_device.h"
#include "intel/sim/bell.h"
#include "util/error.h"

/* What each dword holds whose value nothing has defined. */
#define SIM_POISON 0xdeadbeefu

#define SIM_DEFAULT_INSTRUCTION_LIMIT 20000000u

/* All three give the same results. */
enum sim_interpreter {
   SIM_FASTEST,   /* AVX2, if the host has it. */
   SIM_PORTABLE,  /* What other hosts run. */
   SIM_REFERENCE, /* The general code alone, without the vector routines. */
};

struct sim_options {
   /* On a GPU with fused EUs, enter blocks that no channel wants, as the other
    * thread of the pair can force. Only NoMask instructions have an effect.
    */
   bool fused;
   /* Likewise, run each loop once more after its last channel has left. */
   bool fused_loops;
   /* Likewise, fault if two neighbouring threads of a workgroup or a draw have
    * different descriptors in a send that is not serialised.
    */
   bool fused_descriptors;
   /* Give `math` on floats an error that is within Vulkan's limits. */
   bool perturb_math;
   /* Allow what Intel's code does against the published rules: a taken jump
    * outlasts the in-order instructions before it, and Gen9 reads both halves
    * of a source before it writes.
    */
   bool trust_timing;
   /* Also fault on what Intel's and Mesa's code gets away with on silicon, but
    * the published rules forbid. docs/simulator.md has the list.
    */
   bool cautious;
   /* Shared memory that was never written, or lies past the end, reads as 0. */
   bool zero_shared;
   /* Run the threads of a workgroup from last to first. */
   bool reverse_threads;
   /* Likewise the workgroups of a dispatch, a draw's tiles and their quads. */
   bool reverse_items;
   /* Pack a draw's quads out of order, in the widest threads, not all full. */
   bool scatter_quads;
   /* Have the kernel interface report what each batch has executed. */
   bool count;
   /* A thread that runs more instructions is endless. 0 means the default. */
   uint64_t instruction_limit;
   /* How many share the workgroups or screen tiles. 0 counts as 1. */
   unsigned host_threads;
   enum sim_interpreter interpreter;
   struct sim_bell bell;
   const struct sim_observer *observer; /* See check/observer.h. May be NULL. */
};

/* How many cores this process may use. */
unsigned sim_host_cores(void);

/* Totals since sim_create(). */
struct sim_stats {
   uint64_t threads, instructions, messages, barriers;
   uint64_t scratch_reads, scratch_writes, shared_accesses, atomics;
   uint64_t divergent_branches;
};

struct sim;

/* `options` may be NULL. Returns NULL when out of memory. */
struct sim *sim_create(const struct gen_device *device,
                       const struct sim_options *options);
void sim_destroy(struct sim *sim);
const struct sim_stats *sim_get_stats(const struct sim *sim);

/* Memory. Addresses have 48 bits, and may be sign-extended. The host memory
 * stays the caller's. 32-bit stateless addresses count from 0, and those from
 * SIM_SCRATCH_BASE up are scratch space.
 */
#define SIM_SCRATCH_BASE 0xc0000000u

bool sim_map(struct sim *sim, uint64_t address, void *host, size_t size,
             struct error *error);
void sim_unmap(struct sim *sim, uint64_t address);

/* Surfaces. */
#define SIM_BINDING_TABLE_SIZE 240
#define SIM_MAX_RENDER_TARGETS 8

enum sim_surface_type {
   SIM_SURFACE_UNBOUND, /* Using it faults. */
   SIM_SURFACE_NULL,    /* Reads give zero, and writes are dropped. */
   SIM_SURFACE_BUFFER,
   SIM_SURFACE_1D,
   SIM_SURFACE_2D,
   SIM_SURFACE_3D,
   SIM_SURFACE_RENDER_TARGET, /* Writes come back in struct sim_pixel. */
};

enum sim_format {
   SIM_FORMAT_RAW, /* Buffers only. */
   SIM_FORMAT_R32_UINT,
   SIM_FORMAT_R32_SINT,
   SIM_FORMAT_R32_FLOAT,
   SIM_FORMAT_RGBA32_UINT,
   SIM_FORMAT_RGBA32_SINT,
   SIM_FORMAT_RGBA32_FLOAT,
   SIM_FORMAT_RGBA8_UNORM,
   SIM_FORMAT_RGBA8_UINT,
   SIM_FORMAT_COUNT,
};

/* Images are linear and packed: level follows level, each with all its layers
 * or slices, each of those row by row.
 */
struct sim_surface {
   enum sim_surface_type type;
   enum sim_format format;
   uint64_t address;
   uint32_t width;  /* In texels; for a raw buffer, in bytes. */
   uint32_t height; /* 0 counts as 1, also in the next two. */
   uint32_t depth;  /* Slices of a 3D image, or layers of an array. */
   uint32_t levels;
   bool array;
   uint8_t target; /* Which colour of struct sim_pixel a render target is. */
};

/* Where a level starts, in bytes. `levels` gives the size of the surface. */
size_t sim_level_offset(const struct sim_surface *surface, unsigned level);

bool sim_bind_surface(struct sim *sim, unsigned index,
                      const struct sim_surface *surface, struct error *error);

/* `handle` is as in an extended descriptor: bits 11:0 are zero. */
bool sim_bind_bindless_surface(struct sim *sim, uint32_t handle,
                               const struct sim_surface *surface,
                               struct error *error);

/* Samplers. A message uses the state at pointer + 16 * index. The pointer is
 * dword 3 of its header, or else SIM_SAMPLER_TABLE, which r0.3 also holds.
 */
#define SIM_SAMPLER_STATE_BYTES 16u
#define SIM_SAMPLER_TABLE 0x1000u
#define SIM_SAMPLER_AT(index)                                                  \
   (SIM_SAMPLER_TABLE + SIM_SAMPLER_STATE_BYTES * (index))

enum sim_filter {
   SIM_FILTER_NEAREST,
   SIM_FILTER_LINEAR
};
enum sim_wrap {
   SIM_WRAP_REPEAT,
   SIM_WRAP_CLAMP
};

/* As VkCompareOp: reference OP texel. */
enum sim_compare {
   SIM_COMPARE_NEVER,
   SIM_COMPARE_LESS,
   SIM_COMPARE_EQUAL,
   SIM_COMPARE_LESS_EQUAL,
   SIM_COMPARE_GREATER,
   SIM_COMPARE_NOT_EQUAL,
   SIM_COMPARE_GREATER_EQUAL,
   SIM_COMPARE_ALWAYS,
};

struct sim_sampler {
   enum sim_filter mag_filter, min_filter, mip_filter;
   enum sim_wrap wrap[3];
   enum sim_compare compare;
   float lod_bias, min_lod, max_lod; /* A max_lod of 0 keeps to level 0. */
};

bool sim_bind_sampler(struct sim *sim, uint32_t pointer,
                      const struct sim_sampler *sampler, struct error *error);

/* Kernels are decoded once, and do not refer to `code` afterwards. */
struct sim_kernel;

struct sim_kernel *sim_kernel_create(const struct gen_device *device,
                                     const void *code, size_t size,
                                     struct error *error);
void sim_kernel_destroy(struct sim_kernel *kernel);

/* Whole registers of 32 bytes for a thread's payload. */
struct sim_constants {
   const void *data;
   unsigned registers;
};

/* Where a stage's tables are, for the threads that a command streamer starts:
 * offsets from the binding-table base and from the dynamic state base.
 */
struct sim_bindings {
   uint32_t binding_table, samplers;
};

/* Compute. r0 is followed by the cross-thread constants, then the thread's. */
struct sim_dispatch {
   const struct sim_kernel *kernel;
   unsigned simd;
   uint32_t first_group[3], group_count[3];
   unsigned threads;    /* In each workgroup. */
   uint32_t right_mask; /* The channels of its last thread; 0 means all. */
   struct sim_constants cross_thread;
   struct sim_constants per_thread; /* `data` has a block for each thread. */
   bool without_barrier;
   uint32_t shared_bytes;
   uint32_t scratch_bytes; /* For each thread; 1 KiB times a power of two. */
   struct sim_bindings bindings;
};

bool sim_dispatch(struct sim *sim, const struct sim_dispatch *dispatch,
                  struct error *error);

/* Vertex. r1 holds the handles of the entries; the push constants start at
 * grf_start, and the inputs follow them.
 */
#define SIM_VERTEX_SIMD 8
#define SIM_MAX_URB_SLOTS 64

struct sim_urb_entry {
   uint32_t data[SIM_MAX_URB_SLOTS][4];
   uint32_t poison[SIM_MAX_URB_SLOTS][4]; /* The undefined bits of `data`. */
};

struct sim_vertex_thread {
   const struct sim_kernel *kernel;
   unsigned vertices;  /* 1 to 8. */
   unsigned grf_start; /* 0 means 2. */
   struct sim_constants push;
   struct sim_constants inputs; /* A register for each component. */
   unsigned entry_slots;        /* Writing past them faults; 0 means all. */
   uint32_t scratch_bytes;
   struct sim_bindings bindings;
};

/* Fills one entry for each vertex. */
bool sim_run_vertex(struct sim *sim, const struct sim_vertex_thread *thread,
                    struct sim_urb_entry *entries, struct error *error);

/* Fragment. Barycentric modes are in the order of the payload. */
enum sim_barycentric {
   SIM_PERSPECTIVE_PIXEL,
   SIM_PERSPECTIVE_CENTROID,
   SIM_PERSPECTIVE_SAMPLE,
   SIM_LINEAR_PIXEL,
   SIM_LINEAR_CENTROID,
   SIM_LINEAR_SAMPLE,
   SIM_BARYCENTRIC_COUNT,
};

/* What 3DSTATE_PS, PS_EXTRA, WM and MULTISAMPLE say. */
struct sim_fragment_state {
   const struct sim_kernel *kernel;
   unsigned simd;
   unsigned grf_start;    /* Of the push constants; 0: after the payload. */
   unsigned barycentrics; /* A bit for each enum sim_barycentric. */
   bool uses_depth, uses_w, uses_sample_offsets, uses_input_coverage;
   bool vector_mask; /* Enable the whole of each quad. */
   bool per_sample;
   bool coverage_after_tests; /* The input coverage omits hidden samples. */
   unsigned samples;          /* 0 counts as 1. */
   /* A byte each: x then y, in sixteenths. NULL means Vulkan's standard. */
   const uint8_t *sample_places;
   bool writes_depth, writes_stencil, writes_sample_mask;
   struct sim_constants push;
   uint32_t scratch_bytes;
   struct sim_bindings bindings;
};

/* An input component is b1 * d1 + b2 * d2 + origin: `origin` is its value at
 * vertex 0, and d1 and d2 are what vertices 1 and 2 add to that.
 */
struct sim_plane {
   float d1, d2, unused, origin;
};

struct sim_primitive {
   struct {
      float x, y, z; /* In window coordinates. */
      float w;       /* In clip coordinates. */
   } vertices[3];
   bool back_facing;
   unsigned layer, viewport;
   unsigned topology; /* The hardware's number; 0 means a triangle list. */
   const struct sim_plane *planes; /* They follow the push constants. */
   unsigned plane_count;

   /* Clipping leaves parts, whose barycentrics are those of the whole. */
   bool is_part;
   struct {
      float weights[3][2]; /* Perspective b1 and b2 at each vertex above. */
      float w[2];          /* Of its own vertices 1 and 2. */
   } whole;
};

/* Pixels run top left, top right, bottom left, bottom right. */
struct sim_quad {
   uint16_t x, y;        /* Of the top left pixel. */
   uint16_t coverage[4]; /* A bit for each sample. */
   uint8_t sample;       /* The one to shade, with per_sample. */
   uint16_t hidden[4];   /* Samples in the primitive that failed early tests. */
};

struct sim_color {
   uint32_t value[4], poison[4];
};

/* What the render-target writes of one thread did to one pixel. A colour that
 * was not written is left as it was.
 */
struct sim_pixel {
   bool written;      /* Some write covered it, if only to a null target. */
   uint16_t coverage; /* Its samples, less those that oMask removed. */
   uint8_t targets;   /* A bit for each colour that was written. */
   /* As the messages gave them. */
   uint8_t blend_index[SIM_MAX_RENDER_TARGETS];
   uint8_t table_index[SIM_MAX_RENDER_TARGETS];
   bool has_second_color, has_source0_alpha;
   uint32_t source0_alpha;
   float coverage_alpha; /* What alpha to coverage uses. */
   float depth;          /* With writes_depth. */
   uint8_t stencil;      /* With writes_stencil. */
   struct sim_color color[SIM_MAX_RENDER_TARGETS], second_color;
};

/* Runs 1 to simd / 4 quads, and fills four pixels for each. */
bool sim_run_fragment(struct sim *sim, const struct sim_fragment_state *state,
                      const struct sim_primitive *primitive,
                      const struct sim_quad *quads, unsigned quad_count,
                      struct sim_pixel *pixels, struct error *error);

/* The values that the payload holds for a point of the window. The centre of
 * a pixel is at (x + 0.5, y + 0.5).
 */
struct sim_point {
   float perspective[2], linear[2]; /* b1 and b2. */
   float depth, w;
};

struct sim_point sim_interpolate(const struct sim_primitive *primitive, float x,
                                 float y);
