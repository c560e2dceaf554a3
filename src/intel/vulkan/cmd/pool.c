/* Command pools, and the life of their command buffers. */
#include "intel/vulkan/cmd/emit.h"

struct tvk_cmd_pool {
   struct tvk_object object;
   VkAllocationCallbacks callbacks;
   struct tvk_cmd *buffers;
};

TVK_HANDLE(cmd_pool, VkCommandPool)

const VkAllocationCallbacks *
tvk_cmd_callbacks(const struct tvk_cmd *cmd)
{
   return &cmd->pool->callbacks;
}

static void
reset(struct tvk_cmd *cmd)
{
   tvk_cmd_free_memory(cmd);
   memset(&cmd->result, 0,
          offsetof(struct tvk_cmd, spare) - offsetof(struct tvk_cmd, result));
}

static void
destroy(struct tvk_cmd *cmd)
{
   *(cmd->previous ? &cmd->previous->next : &cmd->pool->buffers) = cmd->next;
   if (cmd->next)
      cmd->next->previous = cmd->previous;
   tvk_cmd_free_memory(cmd);
   tvk_object_destroy(cmd->device, tvk_cmd_callbacks(cmd), cmd);
}

static struct tvk_cmd *
create(struct tvk_device *device, struct tvk_cmd_pool *pool,
       VkCommandBufferLevel level)
{
   struct tvk_cmd *cmd =
      tvk_object_create(device, &pool->callbacks, sizeof(*cmd));
   if (!cmd)
      return NULL;

   cmd->device = device;
   cmd->pool = pool;
   cmd->level = level;
   cmd->next = pool->buffers;
   if (cmd->next)
      cmd->next->previous = cmd;
   pool->buffers = cmd;
   return cmd;
}

VkResult
tvk_CreateCommandPool(VkDevice handle,
                      UNUSED const VkCommandPoolCreateInfo *info,
                      const VkAllocationCallbacks *callbacks,
                      VkCommandPool *result)
{
   struct tvk_device *device = tvk_device(handle);
   struct tvk_cmd_pool *pool =
      tvk_object_create(device, callbacks, sizeof(*pool));
   if (!pool)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   pool->callbacks = callbacks ? *callbacks : device->callbacks;
   *result = tvk_cmd_pool_handle(pool);
   return VK_SUCCESS;
}

void
tvk_DestroyCommandPool(VkDevice device, VkCommandPool handle,
                       const VkAllocationCallbacks *callbacks)
{
   struct tvk_cmd_pool *pool = tvk_cmd_pool(handle);

   for (struct tvk_cmd *cmd = pool ? pool->buffers : NULL, *next; cmd;
        cmd = next) {
      next = cmd->next;
      destroy(cmd);
   }
   tvk_object_destroy(tvk_device(device), callbacks, pool);
}

VkResult
tvk_ResetCommandPool(UNUSED VkDevice device, VkCommandPool pool,
                     UNUSED VkCommandPoolResetFlags flags)
{
   for (struct tvk_cmd *cmd = tvk_cmd_pool(pool)->buffers; cmd; cmd = cmd->next)
      reset(cmd);
   return VK_SUCCESS;
}

/* A pool keeps no memory that its command buffers do not use. */
void
tvk_TrimCommandPool(UNUSED VkDevice device, UNUSED VkCommandPool pool,
                    UNUSED VkCommandPoolTrimFlags flags)
{
}

void
tvk_FreeCommandBuffers(UNUSED VkDevice device, UNUSED VkCommandPool pool,
                       uint32_t count, const VkCommandBuffer *buffers)
{
   for (uint32_t i = 0; i < count; i++) {
      if (buffers[i])
         destroy(tvk_cmd(buffers[i]));
   }
}

VkResult
tvk_AllocateCommandBuffers(VkDevice device,
                           const VkCommandBufferAllocateInfo *info,
                           VkCommandBuffer *buffers)
{
   for (uint32_t i = 0; i < info->commandBufferCount; i++) {
      buffers[i] = tvk_cmd_handle(create(
         tvk_device(device), tvk_cmd_pool(info->commandPool), info->level));
      if (!buffers[i]) {
         tvk_FreeCommandBuffers(device, info->commandPool, i, buffers);
         memset(buffers, 0, info->commandBufferCount * sizeof(VkCommandBuffer));
         return VK_ERROR_OUT_OF_HOST_MEMORY;
      }
   }
   return VK_SUCCESS;
}

VkResult
tvk_ResetCommandBuffer(VkCommandBuffer cmd,
                       UNUSED VkCommandBufferResetFlags flags)
{
   reset(tvk_cmd(cmd));
   return VK_SUCCESS;
}

VkResult
tvk_BeginCommandBuffer(VkCommandBuffer handle,
                       const VkCommandBufferBeginInfo *info)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);

   reset(cmd);
   tvk_cmd_forget_hardware(cmd);
   cmd->bound.state.color_writes = UINT8_MAX;
   if (cmd->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY)
      tvk_cmd_inherit(cmd, info);
   return cmd->result;
}

VkResult
tvk_EndCommandBuffer(VkCommandBuffer handle)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);

   tvk_cmd_apply_barrier(cmd);
   tvk_emit(cmd, batch_end, 0);
   return cmd->result;
}
