/* The caches' key and contents. Both are made of the compiler's structures as
 * they lie in memory, which is sound because the key covers the build. So a new
 * plain member needs nothing here, and a new pointer does.
 */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "intel/vulkan/pipeline/compiler.h"

#define ALIGNMENT 8

static void
hash_array(XXH3_state_t *hash, const void *data, size_t size)
{
   XXH3_128bits_update(hash, &size, sizeof(size));
   if (size)
      XXH3_128bits_update(hash, data, size);
}

struct tvk_key
tvk_job_key(const struct tvk_job *job)
{
   const struct tvk_compiler *compiler = job->device->compiler;
   struct gen_compile_request plain;
   XXH3_state_t hash;

   memcpy(&plain, &job->request, sizeof(plain));
   XXH3_128bits_reset(&hash);
   hash_array(&hash, &compiler->identity, sizeof(compiler->identity));
   hash_array(&hash, plain.layout->bindings,
              plain.layout->num_bindings * sizeof(*plain.layout->bindings));
   plain.layout = NULL;

   for (uint32_t i = 0; i < plain.num_stages; i++) {
      const struct tvk_shader_module *module =
         tvk_shader_module(job->stages[i]->module);
      struct spirv_to_nir_options *options = &plain.stages[i].options;

      hash_array(&hash, module->code, module->size);
      hash_array(&hash, options->specializations,
                 options->num_specializations *
                    sizeof(*options->specializations));
      plain.stages[i].module = NULL;
      options->specializations = NULL;
   }
   hash_array(&hash, &plain, sizeof(plain));

   XXH128_hash_t digest = XXH3_128bits_digest(&hash);
   return (struct tvk_key){digest.low64, digest.high64};
}

/* What a kernel points to: X(member, bytes). Empty arrays become NULL. */
#define KERNEL_ARRAYS(k, X)                                                    \
   X(code, (size_t)(k)->code_size)                                             \
   X(constant_data, (size_t)(k)->constant_data_size)                           \
   X(info.feedback.captures,                                                   \
     (k)->info.feedback.num_captures * sizeof(struct shader_capture))          \
   X(surfaces, (k)->num_surfaces * sizeof(struct gen_table_entry))             \
   X(samplers, (k)->num_samplers * sizeof(struct gen_table_entry))

size_t
tvk_kernel_array_bytes(const struct gen_kernel *kernel)
{
   size_t total = 0;
#define ADD(member, bytes) total += ALIGN_UP(bytes, ALIGNMENT);
   KERNEL_ARRAYS(kernel, ADD)
   return total;
}

static const void *
append(char **end, const void *data, size_t size)
{
   char *copy = *end;
   *end += ALIGN_UP(size, ALIGNMENT);
   return size ? memcpy(copy, data, size) : NULL;
}

char *
tvk_kernel_move_arrays(struct gen_kernel *kernel, char *to)
{
#define MOVE(member, bytes) kernel->member = append(&to, kernel->member, bytes);
   KERNEL_ARRAYS(kernel, MOVE)

   /* The driver has no use for these. */
   kernel->info.entry = NULL;
   kernel->map = NULL;
   kernel->probes = NULL;
   return to;
}

static uint64_t
checksum(const void *binary, size_t size)
{
   size_t start = offsetof(struct tvk_binary, size);
   return XXH3_64bits((const char *)binary + start, size - start);
}

const struct tvk_binary *
tvk_binary_pack(struct tvk_key key, const struct gen_kernel *kernels,
                uint32_t count, arena *a)
{
   size_t size = sizeof(struct tvk_binary);
   for (uint32_t i = 0; i < count; i++)
      size += sizeof(kernels[i]) + tvk_kernel_array_bytes(&kernels[i]);

   struct tvk_binary *binary = arena_zeroed_bytes(a, size);
   char *end = (char *)(binary + 1);
   for (uint32_t i = 0; i < count; i++) {
      struct gen_kernel *kernel = memcpy(end, &kernels[i], sizeof(*kernel));
      end = tvk_kernel_move_arrays(kernel, end + sizeof(*kernel));
#define CLEAR(member, bytes) kernel->member = NULL;
      KERNEL_ARRAYS(kernel, CLEAR)
   }

   *binary = (struct tvk_binary){.size = size, .key = key};
   binary->checksum = checksum(binary, size);
   return binary;
}

bool
tvk_binary_check(const void *data, size_t size, struct tvk_binary *header)
{
   if (size < sizeof(*header))
      return false;

   memcpy(header, data, sizeof(*header));
   return header->size >= sizeof(*header) && header->size <= size &&
          header->checksum == checksum(data, header->size);
}

bool
tvk_binary_unpack(const struct tvk_binary *binary, struct gen_kernel *kernels,
                  uint32_t count)
{
   const char *at = (const char *)(binary + 1);
   const char *end = (const char *)binary + binary->size;

   for (struct gen_kernel *k = kernels; k < kernels + count; k++) {
      if ((size_t)(end - at) < sizeof(*k))
         return false;
      memcpy(k, at, sizeof(*k));
      at += sizeof(*k);
      if (!k->code_size || (size_t)(end - at) < tvk_kernel_array_bytes(k))
         return false;
#define POINT(member, bytes)                                                   \
   k->member = (bytes) > 0 ? (const void *)at : NULL;                          \
   at += ALIGN_UP(bytes, ALIGNMENT);
      KERNEL_ARRAYS(k, POINT)
   }
   return at == end;
}
