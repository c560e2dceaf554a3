/* Tarn's public interface: SPIR-V in, Intel GPU machine code out.
 *
 * Handles are opaque and options are set by functions, so that later releases
 * only add to this file. A function that can fail returns NULL on success, and
 * otherwise an error that the caller frees. The library has no global state,
 * and never prints or exits. docs/library.md has an example.
 */
#ifndef TARN_H
#define TARN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TARN_API __attribute__((visibility("default")))
#define TARN_MAY_FAIL TARN_API __attribute__((warn_unused_result))

/* "MAJOR.MINOR.PATCH". */
TARN_API const char *tarn_version(void);

/* ---- Errors ---- */

typedef struct tarn_error tarn_error;

/* Later releases may add kinds. */
enum tarn_error_kind {
   TARN_ERROR_ARGUMENT = 1,    /* The call itself is wrong. */
   TARN_ERROR_INVALID = 2,     /* The input breaks its specification. */
   TARN_ERROR_UNSUPPORTED = 3, /* Valid, but needs a feature Tarn lacks. */
   TARN_ERROR_LIMIT = 4,       /* Valid, but past one of Tarn's limits. */
   TARN_ERROR_MEMORY = 5,
   TARN_ERROR_INTERNAL = 6, /* Tarn caught a mistake of its own. */
};

#define TARN_NO_OFFSET UINT32_MAX

TARN_API enum tarn_error_kind tarn_error_get_kind(const tarn_error *error);

/* The cause, in one line that lasts as long as the error. */
TARN_API const char *tarn_error_get_message(const tarn_error *error);

/* The word of the module at fault, the byte for tarn_disassemble(), or
 * TARN_NO_OFFSET.
 */
TARN_API uint32_t tarn_error_get_offset(const tarn_error *error);

/* Which of the shaders given to tarn_compile() failed; 0 for other calls. */
TARN_API uint32_t tarn_error_get_shader(const tarn_error *error);

/* Like each function that frees, it accepts NULL. */
TARN_API void tarn_error_free(tarn_error *error);

/* ---- Modules ---- */

/* SPIR-V that has been parsed for one platform. It never changes, so threads
 * may share it.
 */
typedef struct tarn_module tarn_module;

/* `platform` is "tgl" or "skl". `spirv` is copied, and may have any alignment
 * and either byte order. On failure *module is NULL.
 */
TARN_MAY_FAIL tarn_error *tarn_module_create(const char *platform,
                                             const void *spirv, size_t size,
                                             tarn_module **module);

TARN_API uint32_t tarn_module_get_entry_count(const tarn_module *module);

/* NULL if there is no such entry point. Names need not be unique. */
TARN_API const char *tarn_module_get_entry_name(const tarn_module *module,
                                                uint32_t entry);

TARN_API void tarn_module_free(tarn_module *module);

/* ---- Shaders ---- */

/* An entry point, its options and the result of its latest compile. */
typedef struct tarn_shader tarn_shader;

/* The module must outlive the shader. On failure *shader is NULL. */
TARN_MAY_FAIL tarn_error *tarn_shader_create(const tarn_module *module,
                                             uint32_t entry,
                                             tarn_shader **shader);

/* 8, 16 or 32; 0, the default, lets the compiler choose. Vertex shaders are
 * always SIMD8.
 */
TARN_MAY_FAIL tarn_error *tarn_shader_set_simd(tarn_shader *shader,
                                               uint32_t simd);

/* Sets a specialization constant. `value` is copied, and tarn_compile() reads
 * it by the constant's type: "true", "-3", "0x10", "0.5". As in Vulkan, an id
 * that the module lacks has no effect.
 */
TARN_MAY_FAIL tarn_error *
tarn_shader_set_constant(tarn_shader *shader, uint32_t id, const char *value);

/* Compiles one shader, or links the stages of a graphics pipeline, given in any
 * order. After a failure none of them has a result.
 */
TARN_MAY_FAIL tarn_error *tarn_compile(tarn_shader *const *shaders,
                                       uint32_t count);

/* The machine code, which lasts until the shader is compiled again or freed.
 * NULL and a size of 0 if there is no result.
 */
TARN_API const void *tarn_shader_get_code(const tarn_shader *shader,
                                          size_t *size);

/* "vert", "tesc", "tese", "geom", "frag" or "comp"; NULL without a result. */
TARN_API const char *tarn_shader_get_stage(const tarn_shader *shader);

enum tarn_stat {
   TARN_STAT_SIMD = 0,
   TARN_STAT_INSTRUCTIONS = 1, /* Without nop and sync.nop. */
   TARN_STAT_SENDS = 2,        /* Without spills and fills. */
   TARN_STAT_LOOPS = 3,
   TARN_STAT_CYCLES = 4, /* A static model's estimate. */
   TARN_STAT_SPILLS = 5,
   TARN_STAT_FILLS = 6,
};

/* -1 if there is no result, or if this release does not know `stat`. */
TARN_API int64_t tarn_shader_get_stat(const tarn_shader *shader,
                                      enum tarn_stat stat);

TARN_API void tarn_shader_free(tarn_shader *shader);

/* ---- Assembly ---- */

/* Sets *text to the code's assembly in iga64's syntax, which the caller
 * releases with free(), or to NULL on failure.
 */
TARN_MAY_FAIL tarn_error *tarn_disassemble(const char *platform,
                                           const void *code, size_t size,
                                           char **text);

#ifdef __cplusplus
}
#endif

#endif
