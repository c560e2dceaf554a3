/* What the sanitizer finds reaches the log of `tarn run --check`, or else the
 * log is marked as incomplete. The driver goes with each instance, and so finds
 * everything anew.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "intel/vulkan/check/rules.h"
#include "intel/vulkan/tests/faults/retry.h"
#include "intel/vulkan/tests/pipelines/stamp.h"
#include "mistakes_comp.h"

#define MESSAGES 4 /* A line from each workgroup, and two findings. */

/* Changed in place, since what setenv() allocates would count as a leak. */
static char setting[64] = CHECK_LOG_VARIABLE "=";

struct trial {
   struct rig *rig;
   VkPipeline pipeline;
   unsigned messages;
   bool heard_of_loss;
   char path[32];
   int log;
};

static VkBool32
listen_to(UNUSED VkDebugUtilsMessageSeverityFlagBitsEXT severity,
          UNUSED VkDebugUtilsMessageTypeFlagsEXT types,
          const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
   struct trial *t = user;

   t->messages++;
   t->heard_of_loss |= strstr(data->pMessage, "out of memory") != NULL;
   return false;
}

static void
create_pipeline(struct trial *t)
{
   VkDevice device = t->rig->f.device;
   const VkShaderModuleCreateInfo module = {TYPE(SHADER_MODULE_CREATE_INFO),
                                            .codeSize = sizeof(mistakes_comp),
                                            .pCode = mistakes_comp};
   VkComputePipelineCreateInfo info = {
      TYPE(COMPUTE_PIPELINE_CREATE_INFO),
      .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
      .layout = t->rig->layout,
   };

   assert_vk(vkCreateShaderModule(device, &module, NULL, &info.stage.module));
   assert_vk(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL,
                                      &t->pipeline));
   vkDestroyShaderModule(device, info.stage.module, NULL);
}

/* It records the dispatch. A program may change its environment at any time. */
static void
begin_trial(struct trial *t)
{
   *t = (struct trial){.path = P_tmpdir "/tarn-log-XXXXXX"};
   t->log = mkstemp(t->path);
   assert_true(t->log >= 0);
   snprintf(setting, sizeof(setting), CHECK_LOG_VARIABLE "=%s", t->path);
   t->rig = rig_open();
   snprintf(setting, sizeof(setting), CHECK_LOG_VARIABLE "=");

   rig_listen(t->rig,
              VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT |
                 VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT,
              listen_to, t);
   create_pipeline(t);
   stamp_dispatch(t->rig, t->pipeline, t->rig->set, 0);
}

static void
end_trial(const struct trial *t)
{
   vkDestroyPipeline(t->rig->f.device, t->pipeline, NULL);
   rig_close(t->rig);
   close(t->log);
   unlink(t->path);
}

static VkResult
submit(const struct rig *rig)
{
   const VkSubmitInfo info = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                              .pCommandBuffers = &rig->commands};
   return vkQueueSubmit(rig->f.queue, 1, &info, VK_NULL_HANDLE);
}

static bool
has_logged(const struct trial *t, const char *rule)
{
   char text[8192];
   ssize_t size = pread(t->log, text, sizeof(text), 0);

   return size > 0 && memmem(text, size, rule, strlen(rule) + 1);
}

static void
run_without_memory(void *data)
{
   unsigned *losses = data;
   struct trial t;
   struct stat log;

   begin_trial(&t);
   assert_vk(vkEndCommandBuffer(t.rig->commands));
   heap_begin_faults();
   VkResult result = submit(t.rig);
   if (ran_out_of_memory(result))
      result = submit(t.rig);
   if (result == VK_SUCCESS)
      result = vkQueueWaitIdle(t.rig->f.queue);
   if (ran_out_of_memory(result))
      result = vkQueueWaitIdle(t.rig->f.queue);
   heap_end_faults();

   assert_int_equal(fstat(t.log, &log), 0);
   assert_int_equal(t.heard_of_loss, !!(log.st_mode & CHECK_LOG_INCOMPLETE));
   if (result != VK_ERROR_DEVICE_LOST && !t.heard_of_loss) {
      assert_vk(result);
      assert_int_equal(t.messages, MESSAGES);
      assert_true(has_logged(&t, "out-of-bounds"));
      assert_true(has_logged(&t, "data-race"));
   }
   *losses += t.heard_of_loss;
   end_trial(&t);
}

static void
nothing_is_lost_in_silence(UNUSED void **state)
{
   unsigned losses = 0;

   heap_fail_in_turn(run_without_memory, &losses);
   assert_true(losses > 0);
}

/* The process could be killed or exit there, or a callback could abort it. */
static void
the_log_does_not_wait_for_the_batch(UNUSED void **state)
{
   const VkEventCreateInfo info = {TYPE(EVENT_CREATE_INFO)};
   const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
   VkEvent dispatched, released;
   struct trial t;

   begin_trial(&t);
   VkDevice device = t.rig->f.device;
   assert_vk(vkCreateEvent(device, &info, NULL, &dispatched));
   assert_vk(vkCreateEvent(device, &info, NULL, &released));
   vkCmdSetEvent(t.rig->commands, dispatched, all);
   vkCmdWaitEvents(t.rig->commands, 1, &released, VK_PIPELINE_STAGE_HOST_BIT,
                   all, 0, NULL, 0, NULL, 0, NULL);
   assert_vk(vkEndCommandBuffer(t.rig->commands));
   assert_vk(submit(t.rig));
   while (vkGetEventStatus(device, dispatched) == VK_EVENT_RESET)
      usleep(1000);

   bool is_logged = has_logged(&t, "data-race");
   assert_vk(vkSetEvent(device, released));
   assert_vk(vkQueueWaitIdle(t.rig->f.queue));
   vkDestroyEvent(device, dispatched, NULL);
   vkDestroyEvent(device, released, NULL);
   end_trial(&t);
   assert_true(is_logged);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_log_does_not_wait_for_the_batch),
      cmocka_unit_test(nothing_is_lost_in_silence),
   };

   setenv(CHECK_VARIABLE, "1", true);
   putenv(setting);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
