/* An event is a word of GPU memory, which the command streamer can poll. */
#include "intel/vulkan/cmd/emit.h"

struct tvk_event {
   struct tvk_object object;
   struct tvk_state word;
};

TVK_HANDLE(event, VkEvent)

static VkResult
set_on_host(VkEvent event, bool value)
{
   __atomic_store_n((uint32_t *)tvk_event(event)->word.map, value,
                    __ATOMIC_RELEASE);
   return VK_SUCCESS;
}

VkResult
tvk_CreateEvent(VkDevice handle, UNUSED const VkEventCreateInfo *info,
                const VkAllocationCallbacks *callbacks, VkEvent *created)
{
   struct tvk_device *device = tvk_device(handle);
   struct tvk_event *event =
      tvk_object_create(device, callbacks, sizeof(*event));
   if (!event)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   VkResult result =
      tvk_state_alloc(device, TVK_ZONE_STREAM, sizeof(uint64_t), &event->word);
   if (result != VK_SUCCESS) {
      tvk_object_destroy(device, callbacks, event);
      return result;
   }
   *created = tvk_event_handle(event);
   return set_on_host(*created, false);
}

void
tvk_DestroyEvent(VkDevice device, VkEvent handle,
                 const VkAllocationCallbacks *callbacks)
{
   struct tvk_event *event = tvk_event(handle);

   if (event)
      tvk_state_free(tvk_device(device), TVK_ZONE_STREAM, &event->word);
   tvk_object_destroy(tvk_device(device), callbacks, event);
}

VkResult
tvk_GetEventStatus(VkDevice device, VkEvent event)
{
   if (__atomic_load_n((uint32_t *)tvk_event(event)->word.map,
                       __ATOMIC_ACQUIRE))
      return VK_EVENT_SET;

   /* The application may be polling for a batch that has faulted. */
   return tvk_device_status(tvk_device(device)) ?: VK_EVENT_RESET;
}

VkResult
tvk_SetEvent(UNUSED VkDevice device, VkEvent event)
{
   return set_on_host(event, true);
}

VkResult
tvk_ResetEvent(UNUSED VkDevice device, VkEvent event)
{
   return set_on_host(event, false);
}

static void
set_after_work(VkCommandBuffer handle, VkEvent event, bool value)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);

   tvk_cmd_barrier(cmd);
   tvk_cmd_apply_barrier(cmd);
   tvk_mi_write(cmd, tvk_event(event)->word.address, value, sizeof(uint32_t));
}

void
tvk_CmdSetEvent(VkCommandBuffer cmd, VkEvent event,
                UNUSED VkPipelineStageFlags stages)
{
   set_after_work(cmd, event, true);
}

void
tvk_CmdSetEvent2(VkCommandBuffer cmd, VkEvent event,
                 UNUSED const VkDependencyInfo *info)
{
   set_after_work(cmd, event, true);
}

void
tvk_CmdResetEvent(VkCommandBuffer cmd, VkEvent event,
                  UNUSED VkPipelineStageFlags stages)
{
   set_after_work(cmd, event, false);
}

void
tvk_CmdResetEvent2(VkCommandBuffer cmd, VkEvent event,
                   UNUSED VkPipelineStageFlags2 stages)
{
   set_after_work(cmd, event, false);
}

void
tvk_CmdWaitEvents2(VkCommandBuffer handle, uint32_t count,
                   const VkEvent *events, UNUSED const VkDependencyInfo *infos)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);

   for (uint32_t i = 0; i < count; i++)
      tvk_mi_wait(cmd, tvk_event(events[i])->word.address, true);
   tvk_cmd_barrier(cmd);
}

void
tvk_CmdWaitEvents(VkCommandBuffer cmd, uint32_t count, const VkEvent *events,
                  UNUSED VkPipelineStageFlags from,
                  UNUSED VkPipelineStageFlags to, UNUSED uint32_t memory_count,
                  UNUSED const VkMemoryBarrier *memory,
                  UNUSED uint32_t buffer_count,
                  UNUSED const VkBufferMemoryBarrier *buffers,
                  UNUSED uint32_t image_count,
                  UNUSED const VkImageMemoryBarrier *images)
{
   tvk_CmdWaitEvents2(cmd, count, events, NULL);
}
