/* The public interface. It keeps gen_compile()'s structures, which change with
 * the compiler, out of callers' sight, and turns arenas and error exits into
 * handles and return values.
 */
#include "intel/compiler/tarn_private.h"

#include <stdlib.h>

#include "intel/isa/gen_isa.h"
#include "util/text_stream.h"

struct tarn_error {
   enum tarn_error_kind kind;
   uint32_t shader;
   struct error cause;
};

struct tarn_module {
   const struct gen_device *device;
   const struct spirv_module *spirv;
   arena memory;
   struct error_exit exit;
   struct error error;
};

struct tarn_shader {
   const tarn_module *module;
   uint32_t entry, requested_simd;
   struct spirv_specialization *constants;
   uint32_t num_constants;

   /* The result, if `code` is not NULL. */
   void *code;
   size_t code_size;
   enum shader_stage stage;
   uint32_t simd;
   struct gen_stats stats;
   const struct gen_source_map *map;
};

static_assert(TARN_NO_OFFSET == ERROR_NO_PLACE, "places are handed on as is");

const char *
tarn_version(void)
{
   return TARN_VERSION;
}

/* ---- Errors ---- */

/* Reporting that memory ran out must need none. */
static tarn_error *
out_of_memory(void)
{
   static const tarn_error error = {
      .kind = TARN_ERROR_MEMORY,
      .cause = {ERROR_MEMORY, ERROR_NO_PLACE, "out of memory"},
   };
   return (tarn_error *)&error;
}

static tarn_error *
new_error(enum tarn_error_kind kind, const struct error *cause, uint32_t shader)
{
   tarn_error *error = malloc(sizeof(*error));
   if (!error)
      return out_of_memory();

   *error = (tarn_error){.kind = kind, .shader = shader, .cause = *cause};
   return error;
}

static tarn_error *
input_error(const struct error *cause, uint32_t shader)
{
   static const enum tarn_error_kind kinds[] = {
      [ERROR_NONE] = TARN_ERROR_INTERNAL,
      [ERROR_INVALID] = TARN_ERROR_INVALID,
      [ERROR_UNSUPPORTED] = TARN_ERROR_UNSUPPORTED,
      [ERROR_LIMIT] = TARN_ERROR_LIMIT,
      [ERROR_MEMORY] = TARN_ERROR_MEMORY,
      [ERROR_INTERNAL] = TARN_ERROR_INTERNAL,
   };
   return new_error(kinds[cause->kind], cause, shader);
}

static tarn_error *
argument_error(const char *message)
{
   struct error cause;
   error_set(&cause, ERROR_INVALID, ERROR_NO_PLACE, "%s", message);
   return new_error(TARN_ERROR_ARGUMENT, &cause, 0);
}

enum tarn_error_kind
tarn_error_get_kind(const tarn_error *error)
{
   return error->kind;
}

const char *
tarn_error_get_message(const tarn_error *error)
{
   return error->cause.message;
}

uint32_t
tarn_error_get_offset(const tarn_error *error)
{
   return error->cause.place;
}

uint32_t
tarn_error_get_shader(const tarn_error *error)
{
   return error->shader;
}

void
tarn_error_free(tarn_error *error)
{
   if (error != out_of_memory())
      free(error);
}

/* Checks the arguments that modules and machine code both come with. */
static tarn_error *
find_device(const char *platform, const void *data, size_t size,
            const struct gen_device **device)
{
   *device = platform ? gen_device_by_name(platform) : NULL;
   if (!*device)
      return argument_error("the platform must be skl or tgl");
   return data || !size ? NULL : argument_error("the input is NULL");
}

/* ---- Modules ---- */

static bool
parse(tarn_module *module, const void *spirv, size_t size)
{
   struct spirv_supported_capabilities supported;
   gen_supported_capabilities(module->device, &supported);

   module->exit.error = &module->error;
   arena_init(&module->memory, &module->exit);
   if (setjmp(module->exit.jump))
      return false;

   /* One that is too large is refused unread. */
   const void *copy = arena_copy(
      &module->memory, spirv, size > SPIRV_MAX_BYTES ? sizeof(uint32_t) : size);
   module->spirv = spirv_parse(copy, size, &supported, &module->memory);
   return true;
}

tarn_error *
tarn_module_create(const char *platform, const void *spirv, size_t size,
                   tarn_module **module)
{
   *module = NULL;
   const struct gen_device *device;
   tarn_error *error = find_device(platform, spirv, size, &device);
   if (error)
      return error;

   tarn_module *created = calloc(1, sizeof(*created));
   if (!created)
      return out_of_memory();

   created->device = device;
   if (!parse(created, spirv, size)) {
      error = input_error(&created->error, 0);
      tarn_module_free(created);
      return error;
   }
   *module = created;
   return NULL;
}

uint32_t
tarn_module_get_entry_count(const tarn_module *module)
{
   return spirv_entry_point_count(module->spirv);
}

const char *
tarn_module_get_entry_name(const tarn_module *module, uint32_t entry)
{
   return entry < tarn_module_get_entry_count(module)
             ? spirv_entry_point_name(module->spirv, entry)
             : NULL;
}

const struct spirv_module *
tarn_module_get_spirv(const tarn_module *module)
{
   return module->spirv;
}

void
tarn_module_free(tarn_module *module)
{
   if (module)
      arena_finish(&module->memory);
   free(module);
}

/* ---- Shaders ---- */

tarn_error *
tarn_shader_create(const tarn_module *module, uint32_t entry,
                   tarn_shader **shader)
{
   *shader = NULL;
   if (!module || entry >= tarn_module_get_entry_count(module))
      return argument_error("the module has no such entry point");

   *shader = malloc(sizeof(**shader));
   if (!*shader)
      return out_of_memory();

   **shader = (tarn_shader){.module = module, .entry = entry};
   return NULL;
}

tarn_error *
tarn_shader_set_simd(tarn_shader *shader, uint32_t simd)
{
   if (simd != 0 && simd != 8 && simd != 16 && simd != 32)
      return argument_error("the SIMD width must be 0, 8, 16 or 32");

   shader->requested_simd = simd;
   return NULL;
}

/* Returns NULL if memory runs out. */
static struct spirv_specialization *
find_or_add_constant(tarn_shader *shader, uint32_t id)
{
   for (uint32_t i = 0; i < shader->num_constants; i++) {
      if (shader->constants[i].id == id)
         return &shader->constants[i];
   }

   struct spirv_specialization *grown = reallocarray(
      shader->constants, shader->num_constants + 1, sizeof(*grown));
   if (!grown)
      return NULL;

   shader->constants = grown;
   grown[shader->num_constants] =
      (struct spirv_specialization){.id = id, .kind = SPIRV_SPEC_TEXT};
   return &grown[shader->num_constants++];
}

tarn_error *
tarn_shader_set_constant(tarn_shader *shader, uint32_t id, const char *value)
{
   if (!value)
      return argument_error("the constant's value is NULL");

   char *copy = strdup(value);
   struct spirv_specialization *constant =
      copy ? find_or_add_constant(shader, id) : NULL;
   if (!constant) {
      free(copy);
      return out_of_memory();
   }
   free((char *)constant->text);
   constant->text = copy;
   return NULL;
}

static void
drop_results(tarn_shader *const *shaders, uint32_t count)
{
   for (uint32_t i = 0; i < count; i++) {
      if (shaders[i]) {
         free(shaders[i]->code);
         shaders[i]->code = NULL;
         shaders[i]->code_size = 0;
      }
   }
}

/* Copies out of the compile's arena, which is far larger than the result. */
static bool
keep_result(tarn_shader *shader, const struct gen_kernel *kernel)
{
   shader->code = malloc(kernel->code_size);
   if (!shader->code)
      return false;

   memcpy(shader->code, kernel->code, kernel->code_size);
   shader->code_size = kernel->code_size;
   shader->stage = kernel->info.stage;
   shader->simd = kernel->simd;
   shader->stats = kernel->stats;
   shader->map = kernel->map;
   return true;
}

static tarn_error *
fill_request(struct gen_compile_request *request, tarn_shader *const *shaders,
             uint32_t count)
{
   if (count < 1 || count > GEN_MAX_STAGES) {
      return argument_error("a pipeline has one to five shaders");
   }

   for (uint32_t i = 0; i < count; i++) {
      const tarn_shader *shader = shaders[i];
      if (!shader)
         return argument_error("a shader is NULL");
      if (i > 0 && shader->module->device != request->device)
         return argument_error("the shaders are for different platforms");

      request->device = shader->module->device;
      request->stages[request->num_stages++] = (struct gen_stage_request){
         .module = shader->module->spirv,
         .options.entry_point = shader->entry,
         .options.specializations = shader->constants,
         .options.num_specializations = shader->num_constants,
         .simd = shader->requested_simd,
      };
   }
   return NULL;
}

tarn_error *
tarn_compile_with_extras(tarn_shader *const *shaders, uint32_t count,
                         const struct tarn_extras *extras)
{
   drop_results(shaders, count);
   struct gen_compile_request request = {
      .source_map = extras->maps,
      .ir_text = extras->ir_text,
      .debug = extras->debug,
      .log = extras->log,
   };
   tarn_error *error = fill_request(&request, shaders, count);
   if (error)
      return error;

   arena memory;
   arena_init(&memory, NULL);
   struct gen_kernel kernels[GEN_MAX_STAGES];
   struct error cause;
   uint32_t failed = 0;
   if (!gen_compile(&request, extras->maps ?: &memory, kernels, &cause,
                    &failed))
      error = input_error(&cause, failed);

   for (uint32_t i = 0; i < count && !error; i++) {
      if (!keep_result(shaders[i], &kernels[i])) {
         drop_results(shaders, count);
         error = out_of_memory();
      }
   }
   arena_finish(&memory);
   return error;
}

tarn_error *
tarn_compile(tarn_shader *const *shaders, uint32_t count)
{
   return tarn_compile_with_extras(shaders, count, &(struct tarn_extras){0});
}

const void *
tarn_shader_get_code(const tarn_shader *shader, size_t *size)
{
   *size = shader->code_size;
   return shader->code;
}

const char *
tarn_shader_get_stage(const tarn_shader *shader)
{
   return shader->code ? shader_stage_name(shader->stage) : NULL;
}

const struct gen_source_map *
tarn_shader_get_map(const tarn_shader *shader)
{
   return shader->map;
}

int64_t
tarn_shader_get_stat(const tarn_shader *shader, enum tarn_stat stat)
{
   if (!shader->code)
      return -1;

   switch (stat) {
   case TARN_STAT_SIMD: return shader->simd;
   case TARN_STAT_INSTRUCTIONS: return shader->stats.instructions;
   case TARN_STAT_SENDS: return shader->stats.sends;
   case TARN_STAT_LOOPS: return shader->stats.loops;
   case TARN_STAT_CYCLES: return shader->stats.cycles;
   case TARN_STAT_SPILLS: return shader->stats.spills;
   case TARN_STAT_FILLS: return shader->stats.fills;
   }
   return -1;
}

void
tarn_shader_free(tarn_shader *shader)
{
   if (!shader)
      return;

   for (uint32_t i = 0; i < shader->num_constants; i++)
      free((char *)shader->constants[i].text);
   free(shader->constants);
   free(shader->code);
   free(shader);
}

/* ---- Assembly ---- */

tarn_error *
tarn_disassemble(const char *platform, const void *code, size_t size,
                 char **text)
{
   *text = NULL;
   const struct gen_device *device;
   tarn_error *error = find_device(platform, code, size, &device);
   if (error)
      return error;

   struct text_stream stream;
   if (!text_stream_open(&stream))
      return out_of_memory();

   struct error cause;
   bool decoded = gen_disassemble(device, code, size, stream.file, &cause);
   *text = text_stream_close(&stream);
   if (*text && decoded)
      return NULL;

   free(*text);
   *text = NULL;
   return decoded ? out_of_memory() : input_error(&cause, 0);
}
