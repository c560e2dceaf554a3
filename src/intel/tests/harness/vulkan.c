/* Runs a scene on a Vulkan driver. */
#include "intel/tests/harness/vulkan.h"

void
vulkan_check(const struct vulkan_job *job, VkResult result, const char *call)
{
   if (result < 0)
      error_raise(job->arena->exit, ERROR_INTERNAL, ERROR_NO_PLACE,
                  "%.*s returned %d", (int)strcspn(call, "("), call, result);
}

static void
wait_for_everything(VkCommandBuffer commands)
{
   VkMemoryBarrier barrier = {
      TYPE(MEMORY_BARRIER),
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT |
                       VK_ACCESS_HOST_READ_BIT,
   };
   vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT |
                           VK_PIPELINE_STAGE_HOST_BIT,
                        0, 1, &barrier, 0, NULL, 0, NULL);
}

static void
upload_image(VkCommandBuffer commands, const struct vulkan_resource *v)
{
   VkImageMemoryBarrier barrier = {
      TYPE(IMAGE_MEMORY_BARRIER),
      .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
      .newLayout = VK_IMAGE_LAYOUT_GENERAL,
      .image = v->image,
      .subresourceRange = v->range,
   };
   vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1,
                        &barrier);
   if (v->regions)
      vkCmdCopyBufferToImage(commands, v->buffer, v->image, barrier.newLayout,
                             v->range.levelCount, v->regions);
   else if (v->range.aspectMask == VK_IMAGE_ASPECT_DEPTH_BIT)
      vkCmdClearDepthStencilImage(commands, v->image, barrier.newLayout,
                                  &(VkClearDepthStencilValue){.depth = 1}, 1,
                                  &v->range);
}

static void
record_inputs(const struct vulkan_job *job, VkCommandBuffer commands)
{
   vec_foreach(&job->scene->resources, r) {
      unsigned number = resource_number(job->scene, r);
      const struct vulkan_resource *v = &job->resources[number];
      if (v->image)
         upload_image(commands, v);
      else if (r->kind == RESOURCE_ATTRIBUTE)
         vkCmdBindVertexBuffers(commands, r->binding, 1, &v->buffer,
                                &(VkDeviceSize){0});
      else if (r->kind == RESOURCE_PUSH)
         vkCmdPushConstants(commands, job->layout, VK_SHADER_STAGE_ALL, 0,
                            4 * r->count, job->mapped.words[number]);
   }
   wait_for_everything(commands);
}

#define EXTENSION(job, name)                                                   \
   ((PFN_##name)vkGetDeviceProcAddr((job)->device, #name))

static void
draw(const struct vulkan_job *job, VkCommandBuffer commands)
{
   const struct scene *scene = job->scene;

   for (uint32_t i = 0; i < scene->num_feedback; i++) {
      EXTENSION(job, vkCmdBindTransformFeedbackBuffersEXT)
      (commands, i, 1, &job->resources[scene->feedback[i]].buffer,
       &(VkDeviceSize){0}, NULL);
   }
   if (scene->num_feedback)
      EXTENSION(job, vkCmdBeginTransformFeedbackEXT)
   (commands, 0, 0, NULL, NULL);
   vkCmdDraw(commands, scene->vertices, scene->instances, scene->first_vertex,
             scene->first_instance);
   if (scene->num_feedback)
      EXTENSION(job, vkCmdEndTransformFeedbackEXT)(commands, 0, 0, NULL, NULL);
}

static void
record_draw(struct vulkan_job *job, VkCommandBuffer commands)
{
   const struct scene *scene = job->scene;
   VkQueryPoolCreateInfo queries = {TYPE(QUERY_POOL_CREATE_INFO),
                                    .queryType = VK_QUERY_TYPE_OCCLUSION,
                                    .queryCount = 1};
   CHECK(job, vkCreateQueryPool(job->device, &queries, NULL, &job->queries));
   VkRenderPassBeginInfo pass = {
      TYPE(RENDER_PASS_BEGIN_INFO), .renderPass = job->pass,
      .framebuffer = job->framebuffer,
      .renderArea.extent = {scene->width, scene->height}};

   vkCmdResetQueryPool(commands, job->queries, 0, 1);
   vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
   vkCmdBeginQuery(commands, job->queries, 0, VK_QUERY_CONTROL_PRECISE_BIT);
   draw(job, commands);
   vkCmdEndQuery(commands, job->queries, 0);
   vkCmdEndRenderPass(commands);
}

static void
record_outputs(const struct vulkan_job *job, VkCommandBuffer commands)
{
   wait_for_everything(commands);
   vec_foreach(&job->scene->resources, r) {
      const struct vulkan_resource *v =
         &job->resources[resource_number(job->scene, r)];
      if (v->regions)
         vkCmdCopyImageToBuffer(commands, v->image, VK_IMAGE_LAYOUT_GENERAL,
                                v->buffer, v->range.levelCount, v->regions);
      else if (r->kind == RESOURCE_SAMPLES)
         vkCmdCopyQueryPoolResults(commands, job->queries, 0, 1, v->buffer, 0,
                                   4, VK_QUERY_RESULT_WAIT_BIT);
   }
   wait_for_everything(commands);
}

static VkCommandBuffer
record(struct vulkan_job *job)
{
   const struct scene *scene = job->scene;
   VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO)};
   CHECK(job,
         vkCreateCommandPool(job->device, &pool, NULL, &job->command_pool));
   VkCommandBufferAllocateInfo allocation = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                             .commandPool = job->command_pool,
                                             .commandBufferCount = 1};
   VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO)};
   VkCommandBuffer commands;
   CHECK(job, vkAllocateCommandBuffers(job->device, &allocation, &commands));
   CHECK(job, vkBeginCommandBuffer(commands, &begin));

   VkPipelineBindPoint point = scene_is_draw(scene)
                                  ? VK_PIPELINE_BIND_POINT_GRAPHICS
                                  : VK_PIPELINE_BIND_POINT_COMPUTE;
   vkCmdBindPipeline(commands, point, job->pipeline);
   vkCmdBindDescriptorSets(commands, point, job->layout, 0, job->num_sets,
                           job->sets, 0, NULL);
   record_inputs(job, commands);
   if (scene_is_draw(scene))
      record_draw(job, commands);
   else
      vkCmdDispatch(commands, scene->groups[0], scene->groups[1],
                    scene->groups[2]);
   record_outputs(job, commands);
   CHECK(job, vkEndCommandBuffer(commands));
   return commands;
}

static bool
run(struct vulkan_job *job, struct contents *contents)
{
   if (setjmp(job->arena->exit->jump))
      return false;

   vulkan_create_resources(job);
   vulkan_create_pipeline(job);
   VkCommandBuffer commands = record(job);
   VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
   VkQueue queue;
   vkGetDeviceQueue(job->device, 0, 0, &queue);
   CHECK(job, vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
   CHECK(job, vkQueueWaitIdle(queue));

   *contents = scene_initial_contents(job->scene, job->arena);
   vec_foreach(&job->scene->resources, r) {
      unsigned number = resource_number(job->scene, r);
      if (r->count)
         memcpy(contents->words[number], job->mapped.words[number],
                r->count * sizeof(uint32_t));
   }
   return true;
}

bool
run_on_vulkan(struct vulkan *vulkan, const struct scene *scene, arena *a,
              struct contents *contents, struct error *error)
{
   struct vulkan_job job = {
      .gpu = vulkan->gpu, .device = vulkan->device, .scene = scene, .arena = a};
   struct error_exit exit = {.error = error}, *outer = a->exit;
   a->exit = &exit;
   vulkan->complaint.kind = ERROR_NONE;
   bool ran = run(&job, contents);
   a->exit = outer;

   vkDestroyCommandPool(job.device, job.command_pool, NULL);
   vkDestroyQueryPool(job.device, job.queries, NULL);
   vulkan_destroy_pipeline(&job);
   vulkan_destroy_resources(&job);
   if (vulkan->complaint.kind != ERROR_NONE)
      *error = vulkan->complaint;
   return ran && vulkan->complaint.kind == ERROR_NONE;
}
