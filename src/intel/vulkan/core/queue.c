/* Submission. The kernel refuses a batch that waits for a timeline point which
 * nothing has promised to signal. Such work, and all behind it, is held here.
 * With one queue and no shared semaphores, only vkSignalSemaphore can free it,
 * so that call hands it on, and the driver needs no thread.
 */
#include "intel/vulkan/core/queue.h"

#include <errno.h>

#include "intel/vulkan/cmd/cmd.h"
#include "intel/vulkan/core/space.h"
#include "intel/vulkan/core/sync.h"

struct submission {
   struct submission *next;
   uint32_t batch_count, fence_count, wait_count;
   uint64_t *batches;
   /* The waits, and then the signals. */
   struct drm_i915_gem_exec_fence *fences;
   uint64_t *points;
};

struct tvk_queue {
   struct tvk_object object;
   struct tvk_device *device;
   struct tvk_state empty_batch;
   struct tvk_sync progress; /* A timeline that counts submissions. */
   uint64_t submitted;

   pthread_mutex_t lock;
   struct submission *held, **end_of_held;
   atomic_uint_fast64_t handed_on;
};

VkResult
tvk_queue_init(struct tvk_device *device)
{
   struct tvk_queue *queue = tvk_alloc(device, NULL, sizeof(*queue),
                                       VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
   if (!queue)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   VkResult result = tvk_state_alloc(device, TVK_ZONE_GENERAL, sizeof(uint64_t),
                                     &queue->empty_batch);
   if (result == VK_SUCCESS)
      result = tvk_sync_init(device, &queue->progress);
   if (result != VK_SUCCESS) {
      tvk_free(device, NULL, queue);
      return result;
   }

   gen_pack_batch_end(device->ver, queue->empty_batch.map,
                      &(struct gen_batch_end){0});
   set_loader_magic_value(queue);
   pthread_mutex_init(&queue->lock, NULL);
   queue->device = device;
   queue->progress.is_timeline = true;
   queue->end_of_held = &queue->held;
   device->queue = queue;
   return VK_SUCCESS;
}

static void
drop_first(struct tvk_queue *queue)
{
   struct submission *first = queue->held;

   queue->held = first->next;
   if (!queue->held)
      queue->end_of_held = &queue->held;
   tvk_free(queue->device, NULL, first);
}

void
tvk_queue_finish(struct tvk_device *device)
{
   struct tvk_queue *queue = device->queue;

   while (queue->held)
      drop_first(queue);
   tvk_sync_finish(device, &queue->progress);
   pthread_mutex_destroy(&queue->lock);
   tvk_object_destroy(device, NULL, queue);
}

static bool
is_ready(struct tvk_device *device, const struct submission *s)
{
   for (uint32_t i = 0; i < s->wait_count; i++) {
      if (s->points[i] &&
          !tvk_sync_is_promised(device, s->fences[i].handle, s->points[i]))
         return false;
   }
   return true;
}

/* The first batch takes the waits, and the last the signals. */
static int
execute(struct tvk_device *device, const struct submission *s, uint32_t batch)
{
   uint32_t first = batch == 0 ? 0 : s->wait_count;
   uint32_t end = batch + 1 == s->batch_count ? s->fence_count : s->wait_count;
   struct drm_i915_gem_execbuffer_ext_timeline_fences fences = {
      .base.name = DRM_I915_GEM_EXECBUFFER_EXT_TIMELINE_FENCES,
      .fence_count = end - first,
      .handles_ptr = (uintptr_t)(s->fences + first),
      .values_ptr = (uintptr_t)(s->points + first),
   };
   struct drm_i915_gem_execbuffer2 request = {
      .flags = I915_EXEC_RENDER | I915_EXEC_NO_RELOC | I915_EXEC_USE_EXTENSIONS,
      .cliprects_ptr = (uintptr_t)&fences,
   };

   i915_execbuffer2_set_context_id(request, device->context);
   return tvk_space_execute(device, s->batches[batch], &request);
}

static void
hand_on(struct tvk_device *device, const struct submission *s)
{
   int error = atomic_load(&device->lost) ? -EIO : 0;

   for (uint32_t i = 0; i < s->batch_count && !error; i++)
      error = execute(device, s, i);
   if (!error)
      return;

   /* Another thread may be waiting for these already. */
   tvk_device_lose(device, "a submission", error);
   for (uint32_t i = s->wait_count; i < s->fence_count; i++)
      tvk_sync_signal(device, s->fences[i].handle, s->points[i]);
}

void
tvk_queue_resume(struct tvk_queue *queue)
{
   pthread_mutex_lock(&queue->lock);
   while (queue->held && is_ready(queue->device, queue->held)) {
      hand_on(queue->device, queue->held);
      queue->handed_on++;
      drop_first(queue);
   }
   pthread_mutex_unlock(&queue->lock);
}

/* Leaves room for an empty batch, a fence and the queue's own signal. */
static struct submission *
new_submission(struct tvk_queue *queue, size_t batches, size_t semaphores)
{
   size_t fences = semaphores + 2;
   batches++;

   struct submission *s =
      tvk_alloc(queue->device, NULL,
                sizeof(*s) + batches * sizeof(*s->batches) +
                   fences * (sizeof(*s->points) + sizeof(*s->fences)),
                VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
   if (s) {
      s->batches = (uint64_t *)(s + 1);
      s->points = s->batches + batches;
      s->fences = (void *)(s->points + fences);
   }
   return s;
}

static void
add_fence(struct submission *s, const void *object, uint64_t value,
          uint32_t flags)
{
   const struct tvk_sync *sync = object;

   /* A timeline has always reached 0. */
   if (!sync || (sync->is_timeline && !value))
      return;
   s->points[s->fence_count] = sync->is_timeline ? value : 0;
   s->fences[s->fence_count++] =
      (struct drm_i915_gem_exec_fence){sync->handle, flags};
   s->wait_count += flags == I915_EXEC_FENCE_WAIT;
}

static void
add_batch(struct submission *s, VkCommandBuffer cmd)
{
   s->batches[s->batch_count++] = tvk_cmd(cmd)->batch_address;
}

static struct submission *
read_info(struct tvk_queue *queue, const void *infos, uint32_t index)
{
   const VkSubmitInfo *info = (const VkSubmitInfo *)infos + index;
   const VkTimelineSemaphoreSubmitInfo *found =
      tvk_find(info->pNext, TIMELINE_SEMAPHORE_SUBMIT_INFO);
   VkTimelineSemaphoreSubmitInfo values =
      found ? *found : (VkTimelineSemaphoreSubmitInfo){0};
   struct submission *s =
      new_submission(queue, info->commandBufferCount,
                     info->waitSemaphoreCount + info->signalSemaphoreCount);
   if (!s)
      return NULL;

   for (uint32_t i = 0; i < info->waitSemaphoreCount; i++) {
      bool has_value =
         values.pWaitSemaphoreValues && i < values.waitSemaphoreValueCount;
      add_fence(s, info->pWaitSemaphores[i],
                has_value ? values.pWaitSemaphoreValues[i] : 0,
                I915_EXEC_FENCE_WAIT);
   }
   for (uint32_t i = 0; i < info->commandBufferCount; i++)
      add_batch(s, info->pCommandBuffers[i]);
   for (uint32_t i = 0; i < info->signalSemaphoreCount; i++) {
      bool has_value =
         values.pSignalSemaphoreValues && i < values.signalSemaphoreValueCount;
      add_fence(s, info->pSignalSemaphores[i],
                has_value ? values.pSignalSemaphoreValues[i] : 0,
                I915_EXEC_FENCE_SIGNAL);
   }
   return s;
}

static struct submission *
read_info2(struct tvk_queue *queue, const void *infos, uint32_t index)
{
   const VkSubmitInfo2 *info = (const VkSubmitInfo2 *)infos + index;
   const VkSemaphoreSubmitInfo *waits = info->pWaitSemaphoreInfos,
                               *signals = info->pSignalSemaphoreInfos;
   struct submission *s = new_submission(queue, info->commandBufferInfoCount,
                                         info->waitSemaphoreInfoCount +
                                            info->signalSemaphoreInfoCount);
   if (!s)
      return NULL;

   for (uint32_t i = 0; i < info->waitSemaphoreInfoCount; i++)
      add_fence(s, waits[i].semaphore, waits[i].value, I915_EXEC_FENCE_WAIT);
   for (uint32_t i = 0; i < info->commandBufferInfoCount; i++)
      add_batch(s, info->pCommandBufferInfos[i].commandBuffer);
   for (uint32_t i = 0; i < info->signalSemaphoreInfoCount; i++)
      add_fence(s, signals[i].semaphore, signals[i].value,
                I915_EXEC_FENCE_SIGNAL);
   return s;
}

static void
enqueue(struct tvk_queue *queue, struct submission *list, VkFence fence)
{
   pthread_mutex_lock(&queue->lock);
   *queue->end_of_held = list;
   for (struct submission *s = list; s; s = s->next) {
      if (!s->batch_count)
         s->batches[s->batch_count++] = queue->empty_batch.address;
      if (!s->next)
         add_fence(s, fence, 0, I915_EXEC_FENCE_SIGNAL);
      add_fence(s, &queue->progress, ++queue->submitted,
                I915_EXEC_FENCE_SIGNAL);
      queue->end_of_held = &s->next;
   }
   pthread_mutex_unlock(&queue->lock);
}

/* All is read first, because a call that fails must leave no trace. */
static VkResult
submit(struct tvk_queue *queue, uint32_t count, const void *infos,
       __typeof__(read_info) *read, VkFence fence)
{
   struct submission *list = NULL, **end = &list;

   for (uint32_t i = 0; i < MAX2(count, 1); i++) {
      *end = count ? read(queue, infos, i) : new_submission(queue, 0, 0);
      if (!*end) {
         for (struct submission *next; list; list = next) {
            next = list->next;
            tvk_free(queue->device, NULL, list);
         }
         return VK_ERROR_OUT_OF_HOST_MEMORY;
      }
      end = &(*end)->next;
   }

   enqueue(queue, list, fence);
   tvk_queue_resume(queue);
   return atomic_load(&queue->device->lost) ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

VkResult
tvk_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos,
                VkFence fence)
{
   return submit(tvk_queue(queue), count, infos, read_info, fence);
}

VkResult
tvk_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos,
                 VkFence fence)
{
   return submit(tvk_queue(queue), count, infos, read_info2, fence);
}

VkResult
tvk_QueueBindSparse(VkQueue queue, UNUSED uint32_t count,
                    UNUSED const VkBindSparseInfo *infos, UNUSED VkFence fence)
{
   return tvk_error(tvk_queue(queue)->device, VK_ERROR_FEATURE_NOT_PRESENT,
                    "sparse binding is not supported");
}

static VkResult
wait_for_first(const struct tvk_queue *queue, uint64_t submissions)
{
   return submissions
             ? tvk_sync_wait(queue->device, queue->progress.handle, submissions)
             : VK_SUCCESS;
}

VkResult
tvk_queue_wait_for_running(const struct tvk_queue *queue)
{
   return wait_for_first(queue, queue->handed_on);
}

VkResult
tvk_QueueWaitIdle(VkQueue queue)
{
   return wait_for_first(tvk_queue(queue), tvk_queue(queue)->submitted);
}

VkResult
tvk_DeviceWaitIdle(VkDevice device)
{
   return tvk_QueueWaitIdle(tvk_queue_handle(tvk_device(device)->queue));
}

void
tvk_GetDeviceQueue(VkDevice device, UNUSED uint32_t family,
                   UNUSED uint32_t index, VkQueue *queue)
{
   *queue = tvk_queue_handle(tvk_device(device)->queue);
}

void
tvk_GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2 *info,
                    VkQueue *queue)
{
   *queue = info->flags ? NULL : tvk_queue_handle(tvk_device(device)->queue);
}

struct tvk_device *
tvk_queue_device(VkQueue queue)
{
   return tvk_queue(queue)->device;
}
