/* The order of submissions, fences and semaphores. */
#include <limits.h>
#include <pthread.h>

#include "intel/vulkan/tests/fixture.h"

#define MILLISECOND 1000000
#define ROUNDS 200

static VkSemaphore
create_timeline(const struct fixture *f, uint64_t value)
{
   VkSemaphoreTypeCreateInfo type = {
      TYPE(SEMAPHORE_TYPE_CREATE_INFO),
      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE, .initialValue = value};
   VkSemaphoreCreateInfo info = {TYPE(SEMAPHORE_CREATE_INFO), .pNext = &type};
   VkSemaphore semaphore;
   assert_vk(vkCreateSemaphore(f->device, &info, NULL, &semaphore));
   return semaphore;
}

static VkFence
create_fence(const struct fixture *f, VkFenceCreateFlags flags)
{
   VkFenceCreateInfo info = {TYPE(FENCE_CREATE_INFO), .flags = flags};
   VkFence fence;
   assert_vk(vkCreateFence(f->device, &info, NULL, &fence));
   return fence;
}

static VkResult
signal_value(const struct fixture *f, VkSemaphore semaphore, uint64_t value)
{
   VkSemaphoreSignalInfo info = {TYPE(SEMAPHORE_SIGNAL_INFO),
                                 .semaphore = semaphore, .value = value};
   return vkSignalSemaphore(f->device, &info);
}

static VkResult
wait_value(const struct fixture *f, VkSemaphore semaphore, uint64_t value)
{
   VkSemaphoreWaitInfo info = {TYPE(SEMAPHORE_WAIT_INFO), .semaphoreCount = 1,
                               .pSemaphores = &semaphore, .pValues = &value};
   return vkWaitSemaphores(f->device, &info, UINT64_MAX);
}

static uint64_t
value_of(const struct fixture *f, VkSemaphore semaphore)
{
   uint64_t value;
   assert_vk(vkGetSemaphoreCounterValue(f->device, semaphore, &value));
   return value;
}

/* It waits for `value`, runs `cmd` unless that is NULL, and signals the next.
 */
static void
submit_step(const struct fixture *f, VkSemaphore semaphore, uint64_t value,
            VkCommandBuffer cmd)
{
   VkSemaphoreSubmitInfo steps[] = {
      {TYPE(SEMAPHORE_SUBMIT_INFO), .semaphore = semaphore, .value = value},
      {TYPE(SEMAPHORE_SUBMIT_INFO), .semaphore = semaphore, .value = value + 1},
   };
   VkSubmitInfo2 info = {
      TYPE(SUBMIT_INFO_2),
      .waitSemaphoreInfoCount = 1,
      .pWaitSemaphoreInfos = &steps[0],
      .commandBufferInfoCount = cmd != NULL,
      .pCommandBufferInfos =
         &(VkCommandBufferSubmitInfo){TYPE(COMMAND_BUFFER_SUBMIT_INFO),
                                      .commandBuffer = cmd},
      .signalSemaphoreInfoCount = 1,
      .pSignalSemaphoreInfos = &steps[1],
   };
   assert_vk(vkQueueSubmit2(f->queue, 1, &info, NULL));
}

static VkCommandBuffer
record_write(const struct fixture *f, VkCommandPool pool, VkBuffer buffer,
             uint32_t value)
{
   VkCommandBufferAllocateInfo info = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                       .commandPool = pool,
                                       .commandBufferCount = 1};
   VkCommandBuffer cmd;

   assert_vk(vkAllocateCommandBuffers(f->device, &info, &cmd));
   assert_vk(vkBeginCommandBuffer(
      cmd, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
   vkCmdFillBuffer(cmd, buffer, 0, 4, value);
   assert_vk(vkEndCommandBuffer(cmd));
   return cmd;
}

static void
holds_work_until_the_host_signals(void **state)
{
   const struct fixture *f = *state;
   struct mapped_buffer b = fixture_create_buffer(f, 4);
   VkSemaphore timeline = create_timeline(f, 1);
   VkFence behind = create_fence(f, 0);
   VkCommandPool pool;

   assert_vk(vkCreateCommandPool(
      f->device, &(VkCommandPoolCreateInfo){TYPE(COMMAND_POOL_CREATE_INFO)},
      NULL, &pool));
   submit_step(f, timeline, 5, record_write(f, pool, b.buffer, 55));
   submit_step(f, timeline, 9, record_write(f, pool, b.buffer, 99));
   assert_vk(vkQueueSubmit(f->queue, 0, NULL, behind));

   assert_vk(signal_value(f, timeline, 4));
   assert_int_equal(vkWaitForFences(f->device, 1, &behind, true, MILLISECOND),
                    VK_TIMEOUT);
   assert_int_equal(value_of(f, timeline), 4);
   assert_int_equal(b.words[0], 0);

   assert_vk(signal_value(f, timeline, 5));
   assert_vk(wait_value(f, timeline, 6));
   assert_int_equal(b.words[0], 55);
   assert_int_equal(vkGetFenceStatus(f->device, behind), VK_NOT_READY);

   assert_vk(signal_value(f, timeline, 9));
   assert_vk(vkDeviceWaitIdle(f->device));
   assert_int_equal(b.words[0], 99);
   assert_int_equal(value_of(f, timeline), 10);
   assert_vk(vkGetFenceStatus(f->device, behind));

   vkDestroyCommandPool(f->device, pool, NULL);
   vkDestroyFence(f->device, behind, NULL);
   vkDestroySemaphore(f->device, timeline, NULL);
   fixture_destroy_buffer(f, b);
}

static void
a_timeline_has_always_reached_zero(void **state)
{
   const struct fixture *f = *state;
   VkSemaphore timelines[] = {create_timeline(f, 0), create_timeline(f, 0)};
   VkSemaphoreWaitInfo info = {TYPE(SEMAPHORE_WAIT_INFO), .semaphoreCount = 2,
                               .pSemaphores = timelines,
                               .pValues = (uint64_t[]){1, 0}};

   assert_int_equal(vkWaitSemaphores(f->device, &info, 0), VK_TIMEOUT);
   info.flags = VK_SEMAPHORE_WAIT_ANY_BIT;
   assert_vk(vkWaitSemaphores(f->device, &info, 0));

   submit_step(f, timelines[0], 0, NULL);
   info.flags = 0;
   assert_vk(vkWaitSemaphores(f->device, &info, UINT64_MAX));
   for (unsigned i = 0; i < 2; i++)
      vkDestroySemaphore(f->device, timelines[i], NULL);
}

static void
waits_for_any_or_all_fences(void **state)
{
   const struct fixture *f = *state;
   VkFence fences[] = {create_fence(f, 0),
                       create_fence(f, VK_FENCE_CREATE_SIGNALED_BIT)};

   assert_vk(vkWaitForFences(f->device, 2, fences, false, 0));
   assert_int_equal(vkWaitForFences(f->device, 2, fences, true, 0), VK_TIMEOUT);
   assert_vk(vkResetFences(f->device, 2, fences));
   assert_int_equal(vkWaitForFences(f->device, 2, fences, false, 0),
                    VK_TIMEOUT);
   for (unsigned i = 0; i < 2; i++)
      vkDestroyFence(f->device, fences[i], NULL);
}

static void
a_failed_submission_leaves_no_trace(void **state)
{
   struct fixture *f = *state;
   VkSemaphore timeline = create_timeline(f, 0);
   VkTimelineSemaphoreSubmitInfo values = {
      TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO), .signalSemaphoreValueCount = 1,
      .pSignalSemaphoreValues = &(uint64_t){3}};
   VkSubmitInfo infos[] = {
      {TYPE(SUBMIT_INFO), .pNext = &values, .signalSemaphoreCount = 1,
       .pSignalSemaphores = &timeline},
      {TYPE(SUBMIT_INFO)},
   };

   f->blocks_allowed = 1;
   assert_int_equal(vkQueueSubmit(f->queue, 2, infos, NULL),
                    VK_ERROR_OUT_OF_HOST_MEMORY);
   f->blocks_allowed = LONG_MAX;
   assert_vk(vkQueueWaitIdle(f->queue));
   assert_int_equal(value_of(f, timeline), 0);

   assert_vk(vkQueueSubmit(f->queue, 2, infos, NULL));
   assert_vk(vkQueueWaitIdle(f->queue));
   assert_int_equal(value_of(f, timeline), 3);
   vkDestroySemaphore(f->device, timeline, NULL);
}

/* Nothing will ever signal the value, so only the loss can end the wait. */
static void
a_fault_ends_a_wait_for_the_host(void **state)
{
   const struct fixture *f = *state;
   struct mapped_buffer b = fixture_create_buffer(f, 4);
   VkSemaphore timeline = create_timeline(f, 0);
   VkCommandPool pool;

   assert_vk(vkCreateCommandPool(
      f->device, &(VkCommandPoolCreateInfo){TYPE(COMMAND_POOL_CREATE_INFO)},
      NULL, &pool));
   VkCommandBuffer faults = record_write(f, pool, b.buffer, 1);
   fixture_destroy_buffer(f, b);
   submit_step(f, timeline, 0, faults);
   assert_int_equal(wait_value(f, timeline, 2), VK_ERROR_DEVICE_LOST);

   vkDestroyCommandPool(f->device, pool, NULL);
   vkDestroySemaphore(f->device, timeline, NULL);
}

struct partner {
   const struct fixture *f;
   VkSemaphore timeline;
   unsigned failures;
};

/* Takes the timeline from each even value to the next, as memory comes and
 * goes. */
static void *
take_turns(void *argument)
{
   struct partner *p = argument;
   VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO),
                                .allocationSize = 1};

   for (uint64_t i = 0; i < ROUNDS; i++) {
      VkDeviceMemory memory = NULL;
      p->failures += wait_value(p->f, p->timeline, 2 * i) ||
                     signal_value(p->f, p->timeline, 2 * i + 1) ||
                     vkAllocateMemory(p->f->device, &info, NULL, &memory);
      vkFreeMemory(p->f->device, memory, NULL);
   }
   return NULL;
}

static void
takes_turns_with_another_thread(void **state)
{
   const struct fixture *f = *state;
   struct partner partner = {f, create_timeline(f, 0), 0};
   pthread_t thread;

   assert_int_equal(pthread_create(&thread, NULL, take_turns, &partner), 0);
   for (uint64_t i = 0; i < ROUNDS; i++)
      submit_step(f, partner.timeline, 2 * i + 1, NULL);
   assert_vk(vkQueueWaitIdle(f->queue));
   assert_int_equal(value_of(f, partner.timeline), 2 * ROUNDS);

   pthread_join(thread, NULL);
   assert_int_equal(partner.failures, 0);
   vkDestroySemaphore(f->device, partner.timeline, NULL);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      FIXTURE_TEST(holds_work_until_the_host_signals),
      FIXTURE_TEST(a_timeline_has_always_reached_zero),
      FIXTURE_TEST(waits_for_any_or_all_fences),
      FIXTURE_TEST(a_failed_submission_leaves_no_trace),
      FIXTURE_TEST(a_fault_ends_a_wait_for_the_host),
      FIXTURE_TEST(takes_turns_with_another_thread),
   };

   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
