/* A command buffer rings the simulator's bell before and after each draw and
 * dispatch, with the address of a mark. Before, the driver copies all that the
 * work may write. After, the reference run stores the words that changed, and
 * any other run compares its own with those.
 */
#pragma once

#include <stdio.h>

#include "compiler/spirv/spirv_module.h"
#include "intel/vulkan/sweep/sweep.h"
#include "util/vec.h"

/* What bytes may hold if their type does not say. A set of these is a mask. */
enum sweep_form {
   SWEEP_HALF = 1 << 0,
   SWEEP_SINGLE = 1 << 1,
   SWEEP_DOUBLE = 1 << 2,
   SWEEP_INTEGER = 1 << 3,
   SWEEP_UNORM_4X8 = 1 << 4,
   SWEEP_SNORM_4X8 = 1 << 5,
   SWEEP_UNORM_2X16 = 1 << 6,
   SWEEP_SNORM_2X16 = 1 << 7,
};

/* Those that no small integer passes for. */
#define SWEEP_WIDE_FORMS (SWEEP_SINGLE | SWEEP_DOUBLE)

static inline uint32_t
sweep_float_form(uint32_t bytes)
{
   return bytes == 2   ? SWEEP_HALF
          : bytes == 4 ? SWEEP_SINGLE
          : bytes == 8 ? SWEEP_DOUBLE
                       : 0;
}

/* ---- reflect.c ---- */

/* A storage buffer or image that a module does not call read-only. */
struct sweep_variable {
   uint32_t id, set, binding;
   uint32_t block; /* A buffer's type, or 0. */
};

#define SWEEP_MAX_INDICES 8
#define SWEEP_ANY_INDEX UINT32_MAX

/* The start of the way from a variable to a part of it. */
struct sweep_indices {
   uint32_t count, at[SWEEP_MAX_INDICES];
};

static inline void
sweep_add_index(struct sweep_indices *indices, uint32_t index)
{
   if (indices->count < SWEEP_MAX_INDICES)
      indices->at[indices->count++] = index;
}

/* A store to a buffer, of integers that may hold the bits of floats. */
struct sweep_cast_store {
   uint32_t forms;
   uint32_t variable; /* Its id, or 0 if it may be any. */
   struct sweep_indices indices;
};

struct sweep_shader {
   const struct spirv_module *module;
   VEC(struct sweep_variable) variables;
   bool writes_addresses;
   uint32_t addressed_forms; /* Of all that it writes so. */
   VEC(struct sweep_cast_store) cast_stores;
   struct sweep_shader_facts facts;
};

struct tvk_sweep_pipeline {
   arena memory;
   uint64_t code_hash, constants_hash;
   struct sweep_shader shaders[GEN_MAX_STAGES];
   uint32_t num_shaders;
   /* Its workgroups are promised the reported subgroup size, and cannot have
    * it. */
   bool is_too_large;
};

struct sweep_scalar {
   enum sweep_number {
      SWEEP_UNKNOWN,
      SWEEP_UNSIGNED,
      SWEEP_SIGNED,
      SWEEP_FLOAT,
   } kind;
   uint32_t bytes;
   uint64_t offset;
   uint32_t stride; /* Of the outermost array around it, or 0. */
};

/* The scalar that has that byte of a block. Unless `path` is NULL, it gets a
 * name such as "particles[3].speed.y".
 */
struct sweep_scalar sweep_find_scalar(const struct spirv_module *module,
                                      uint32_t block, uint64_t offset,
                                      char path[SWEEP_TEXT_SIZE]);

/* Of the floats whose bits the shader may store at that byte of a buffer. */
uint32_t sweep_cast_forms(const struct sweep_shader *shader,
                          const struct sweep_variable *variable,
                          uint64_t offset);

/* ---- forms.c ---- */

/* Fills in what the shader says about its stores. */
void sweep_find_forms(struct sweep_shader *shader, arena *a);

/* ---- Outputs ---- */

/* Memory that can be written: bytes, a texel buffer, or part of an image. */
struct sweep_region {
   uint64_t address, size;
   const struct isl_format_info *format; /* NULL for bytes. */
   bool is_image;
   struct isl_level level;
   uint32_t x, y, layer, width, height, layers, samples;
};

struct sweep_key {
   enum sweep_source {
      SWEEP_ATTACHMENT,
      SWEEP_DESCRIPTOR,
      SWEEP_FEEDBACK,
      SWEEP_ADDRESS,
   } source;
   uint32_t index, element;
};

#define SWEEP_DEPTH SHADER_MAX_COLOR_TARGETS
#define SWEEP_STENCIL (SWEEP_DEPTH + 1)

struct sweep_output {
   struct sweep_key key;
   struct sweep_region region;
   const struct sweep_shader *shader;     /* Or NULL. */
   const struct sweep_variable *variable; /* Or NULL. */
   char name[SWEEP_TEXT_SIZE];            /* Of the buffer or image. */
   uint64_t offset_in_buffer;
   uint32_t forms; /* Of bytes that have neither a format nor a variable. */

   uint8_t *memory;
   /* Copies without tiling, so that they are the same on either generation.
    * `expected` starts as what was there before. They are padded to whole
    * words.
    */
   uint64_t size;
   uint8_t *expected, *found;
};

/* ---- marks.c ---- */

struct sweep_mark {
   enum {
      SWEEP_RENDERING,
      SWEEP_EXECUTE,
      SWEEP_BEGIN,
      SWEEP_END,
   } kind;
};

struct sweep_rendering {
   struct sweep_mark mark;
   struct sweep_attachment {
      const struct tvk_image *image; /* NULL if there is none. */
      struct sweep_region region;
   } attachments[SWEEP_STENCIL + 1];
};

struct sweep_caller {
   struct sweep_mark mark;
   const char *label;
};

struct sweep_work {
   struct sweep_mark mark;
   const struct tvk_pipeline *pipeline;
   const char *label; /* The innermost, or NULL for that of the caller. */
   uint64_t identity; /* A hash of its shaders, constants and counts. */
   struct tvk_range feedback[TVK_MAX_XFB_BUFFERS];
   uint32_t num_bindings;
   /* They are read when the work runs, as they may be updated until then. */
   struct sweep_binding {
      const struct sweep_shader *shader;
      const struct sweep_variable *variable;
      const struct tvk_descriptor *descriptors;
      uint32_t count;
   } bindings[];
};

/* ---- The device's state ---- */

struct sweep_resource {
   const struct tvk_object *object, *named;
   uint32_t surface; /* As in a descriptor; 0 for a buffer. */
   uint32_t number;  /* Among the buffers with a device address, or 0. */
   struct sweep_region region;
};

struct tvk_sweep {
   const struct sweep_run *run;
   bool is_reference;
   const char *folder;

   pthread_mutex_t
      lock; /* For these, which the application's threads change. */
   struct sweep_resource *resources;
   uint32_t num_resources, num_addressed;
   bool ran_out_of_memory;

   /* The rest belongs to the streamer's thread. */
   uint64_t rung;
   unsigned rings;
   bool has_stopped;
   struct error error;
   struct error_exit exit;
   arena memory; /* For one draw or dispatch. */
   const struct sweep_rendering *rendering;
   const struct sweep_caller *caller;
   const struct sweep_work *work;
   VEC(struct sweep_output) outputs;

   char name[32]; /* Of its files. */
   struct sweep_result *result;
   FILE *trace;
};

#define sweep_text(array, ...) snprintf(array, sizeof(array), __VA_ARGS__)

/* Functions that take the sweep leave through its exit when they fail. */

/* ---- registry.c ---- */

struct sweep_region sweep_view_region(const struct tvk_image_view *view,
                                      VkImageAspectFlags aspect);

/* These take the lock, and copy what they find into the output. */
bool sweep_find_surface(struct tvk_sweep *sweep, uint32_t surface,
                        struct sweep_output *output);
bool sweep_find_buffer(struct tvk_sweep *sweep, struct sweep_output *output);
/* The first buffer with a device address whose number is above the key's. */
bool sweep_next_addressed(struct tvk_sweep *sweep, struct sweep_output *output);

/* ---- outputs.c ---- */

/* Lists the work's outputs, and fills their `expected`. */
void sweep_list_outputs(struct tvk_sweep *sweep, const struct sim *sim);
void sweep_read_output(const struct sweep_output *output, uint8_t *copy);
/* Writes `found` back. */
void sweep_write_output(const struct sweep_output *output, uint64_t offset,
                        uint32_t size);

struct sweep_texel {
   uint32_t x, y, layer, sample;
};

struct sweep_texel sweep_texel_at(const struct sweep_region *region,
                                  uint64_t offset);

/* ---- trace.c ---- */

/* Returns false if the reference run has no such device. */
bool sweep_open_files(struct tvk_sweep *sweep);
void sweep_mark_incomplete(const struct tvk_sweep *sweep);
void sweep_close_files(struct tvk_sweep *sweep);
void sweep_save_picture(struct tvk_sweep *sweep, const void *data, size_t size);

void sweep_record(struct tvk_sweep *sweep);

/* Applies what the reference wrote to each `expected`. Returns false if that
 * does not fit this work's outputs.
 */
bool sweep_replay(struct tvk_sweep *sweep, uint64_t *identity);

/* ---- precision.c ---- */

/* The scalar, or the whole texel, that has that byte. */
struct sweep_scalar sweep_value_at(const struct sweep_output *output,
                                   uint64_t offset);
double sweep_float(const uint8_t *bytes, uint32_t size);
uint64_t sweep_bits(const uint8_t *bytes, uint32_t size);
bool sweep_is_within_precision(const struct sweep_output *output,
                               struct sweep_scalar value);

/* ---- compare.c ---- */

/* Returns the first output that differs, or NULL. What is within precision
 * becomes the reference's value, so that later work starts from equal inputs.
 */
const struct sweep_output *sweep_compare(struct tvk_sweep *sweep);
/* Makes every output the reference's. */
void sweep_adopt_all(struct tvk_sweep *sweep);
void sweep_describe_output(struct tvk_sweep *sweep,
                           const struct sweep_output *differing);

/* ---- picture.c ---- */

void sweep_draw_picture(struct tvk_sweep *sweep,
                        const struct sweep_output *output, uint64_t offset);
