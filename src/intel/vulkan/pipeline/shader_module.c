/* Shader modules. They are parsed at once, so that a bad one is refused by the
 * call that brought it.
 */
#include "intel/vulkan/core/instance.h"
#include "intel/vulkan/pipeline/compiler.h"

static bool
parse(struct tvk_shader_module *module,
      const struct spirv_supported_capabilities *capabilities,
      struct error *error)
{
   struct error_exit exit = {.error = error};

   /* An application may hold thousands, and an index is about this long. */
   arena_init(&module->memory, &exit);
   module->memory.next_chunk_size = 3 * module->size + 2048;
   if (setjmp(exit.jump))
      return false;

   module->spirv =
      spirv_parse(module->code, module->size, capabilities, &module->memory);
   module->memory.exit = NULL;
   return true;
}

VkResult
tvk_CreateShaderModule(VkDevice _device, const VkShaderModuleCreateInfo *info,
                       const VkAllocationCallbacks *callbacks,
                       VkShaderModule *handle)
{
   struct tvk_device *device = tvk_device(_device);
   struct tvk_shader_module *module =
      tvk_object_create(device, callbacks, sizeof(*module) + info->codeSize);

   *handle = VK_NULL_HANDLE;
   if (!module)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   module->size = info->codeSize;
   if (module->size)
      memcpy(module->code, info->pCode, module->size);

   struct error error;
   if (!parse(module, &device->physical->capabilities, &error)) {
      tvk_DestroyShaderModule(_device, tvk_shader_module_handle(module),
                              callbacks);
      return tvk_compiler_error(device, "shader module", &error);
   }
   *handle = tvk_shader_module_handle(module);
   return VK_SUCCESS;
}

void
tvk_DestroyShaderModule(VkDevice device, VkShaderModule handle,
                        const VkAllocationCallbacks *callbacks)
{
   struct tvk_shader_module *module = tvk_shader_module(handle);

   if (module)
      arena_finish(&module->memory);
   tvk_object_destroy(tvk_device(device), callbacks, module);
}
