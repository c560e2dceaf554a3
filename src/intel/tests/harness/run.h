/* The three ways to run a scene. Each fills `contents` from the arena, or
 * returns false with the reason.
 */
#pragma once

#include "compiler/nir/nir.h"
#include "intel/tests/harness/scene.h"

/* What SubgroupSize reads as. */
enum size_mode {
   SIZE_DEFAULT,
   SIZE_VARYING,
   SIZE_REQUIRED,
   SIZE_MODE_COUNT,
};

extern const char *const size_mode_names[SIZE_MODE_COUNT];

/* One way to compile a scene and to simulate it. */
struct configuration {
   const struct gen_device *device;
   uint32_t simd; /* 0 lets the compiler choose. */
   enum size_mode size_mode;
   uint32_t debug; /* enum gen_debug_flags; validation is always on. */
   bool unlinked;  /* Compile the stages one by one. */
   bool print_assembly;
   bool compile_only;
   struct sim_options sim;
};

/* The debug flag that "terminate" or "stores" names; 0 for another word. */
uint32_t sabotage_flag(const char *name);

/* Prints it as the options of run-case, without a line end. */
void print_configuration(const struct configuration *config, FILE *out);

/* Adds the simulator's counts to `totals`, unless that is NULL. */
bool run_on_simulator(const struct scene *scene,
                      const struct configuration *config, arena *a,
                      struct contents *contents, struct sim_stats *totals,
                      struct error *error);

struct interpretation {
   uint32_t simd;
   enum size_mode size_mode;
   /* Optimise and lower first. The run then also takes the subgroups in the
    * opposite order and gives undefined results another value, so a program
    * that depends on either does not agree with its plain run.
    */
   bool optimize;
   bool print;
   bool audit;         /* See nir_interp_audit_create(). */
   uint64_t *executed; /* A count for each nir_op to add to, or NULL. */
};

/* Scenes with a vertex shader or with images are ERROR_UNSUPPORTED. */
bool run_in_interpreter(const struct scene *scene,
                        const struct interpretation *how, arena *a,
                        struct contents *contents, struct error *error);

/* Lavapipe or the GPU of `tarn run`, with every core feature that it has. */
struct vulkan;

enum vulkan_choice {
   VULKAN_OFFERED,    /* The driver of `tarn run`. */
   VULKAN_NOT_ROBUST, /* Any driver, without robust buffer access. */
   VULKAN_LAVAPIPE,
};

/* ERROR_UNSUPPORTED means that lavapipe is not installed. */
struct vulkan *vulkan_open(enum vulkan_choice choice, struct error *error);

/* Tarn's driver under the validation layer, for that platform and width. */
struct vulkan *vulkan_open_tarn(const struct gen_device *device, uint32_t simd,
                                struct error *error);

void vulkan_close(struct vulkan *vulkan);
uint32_t vulkan_subgroup_size(const struct vulkan *vulkan);

bool run_on_vulkan(struct vulkan *vulkan, const struct scene *scene, arena *a,
                   struct contents *contents, struct error *error);
