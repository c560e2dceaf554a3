/* The sanitizer, as an application hears of it. The stamp reads primes[index].
 */
#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "intel/vulkan/tests/pipelines/stamp.h"
#include "tell_vert.h"

#define PAST_THE_PRIMES 25

struct listener {
   struct rig *rig;
   unsigned count;
   char rule[64], message[2048];
};

static VkBool32
listen_to(UNUSED VkDebugUtilsMessageSeverityFlagBitsEXT severity,
          UNUSED VkDebugUtilsMessageTypeFlagsEXT types,
          const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
   struct listener *l = user;

   l->count++;
   snprintf(l->rule, sizeof(l->rule), "%s", data->pMessageIdName);
   snprintf(l->message, sizeof(l->message), "%s", data->pMessage);
   return false;
}

static void
open_listener(struct listener *l, const char *check)
{
   VkPhysicalDeviceVulkan13Features v13 = {
      TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
      .pipelineCreationCacheControl = true,
      .dynamicRendering = true,
      .maintenance4 = true,
   };
   const VkPhysicalDeviceFeatures2 features = {
      TYPE(PHYSICAL_DEVICE_FEATURES_2), &v13, {.multiDrawIndirect = true}};

   setenv("TARN_CHECK", check, true);
   *l = (struct listener){.rig = rig_open_with(&features, NULL)};
   rig_listen(l->rig,
              VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT |
                 VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT,
              listen_to, l);
}

static void
assert_said(const struct listener *l, const char *text)
{
   if (!strstr(l->message, text))
      fail_msg("no \"%s\" in %s", text, l->message);
}

static void
a_report_names_the_command_and_its_objects(UNUSED void **state)
{
   struct listener l;
   VkPipeline pipeline;

   open_listener(&l, "1");
   const struct rig *rig = l.rig;
   PFN_vkCmdEndDebugUtilsLabelEXT end_label =
      FUNCTION(&rig->f, vkCmdEndDebugUtilsLabelEXT);
   assert_vk(stamp_create(rig, (struct stamp){0}, &pipeline));
   rig_name(rig, VK_OBJECT_TYPE_PIPELINE, pipeline, "two\nlines");
   rig_name(rig, VK_OBJECT_TYPE_COMMAND_BUFFER, rig->commands, "frame");

   rig_begin_label(rig, "outer");
   rig_begin_label(rig, "earlier");
   stamp_dispatch(rig, pipeline, rig->set, 0);
   end_label(rig->commands);
   vkCmdFillBuffer(rig->commands, rig->buffer.buffer, 64, 64, 0);
   rig_begin_label(rig, "inner");
   stamp_dispatch(rig, pipeline, rig->set, PAST_THE_PRIMES);
   rig_run(rig);

   assert_int_equal(l.count, 1);
   assert_string_equal(l.rule, "out-of-bounds");
   assert_said(&l, "= OpLoad %");
   assert_said(&l, "dispatch 2 (2 x 1 x 1 workgroups) of command buffer "
                   "'frame', in 'outer' > 'inner'");
   assert_said(&l, "of pipeline 'two\\x0alines'");
   assert_said(&l, "index 25, length 20");
   assert_said(&l, "count: 16 ");
   vkDestroyPipeline(rig->f.device, pipeline, NULL);
   rig_close(l.rig);
}

static void
a_report_names_the_primary_that_runs_a_secondary(UNUSED void **state)
{
   struct listener l;
   VkPipeline pipeline;

   open_listener(&l, "1");
   assert_vk(stamp_create(l.rig, (struct stamp){0}, &pipeline));
   rig_name(l.rig, VK_OBJECT_TYPE_COMMAND_BUFFER, l.rig->commands, "frame");
   rig_begin_label(l.rig, "shadows");
   rig_begin_secondary(l.rig);
   stamp_dispatch(l.rig, pipeline, l.rig->set, PAST_THE_PRIMES);
   rig_end_secondary(l.rig);
   rig_begin_label(l.rig, "later");
   rig_run(l.rig);
   assert_said(&l, " of its command buffer, run by command buffer 'frame', in "
                   "'shadows'\n");

   stamp_dispatch(l.rig, pipeline, VK_NULL_HANDLE, 0);
   rig_run(l.rig);
   assert_said(&l, "workgroups) of command buffer 'frame'\n");
   vkDestroyPipeline(l.rig->f.device, pipeline, NULL);
   rig_close(l.rig);
}

/* Binds tell.vert, and begins to render to nothing. */
static VkPipeline
begin_telling(const struct rig *rig)
{
   const VkShaderModuleCreateInfo module = {TYPE(SHADER_MODULE_CREATE_INFO),
                                            .codeSize = sizeof(tell_vert),
                                            .pCode = tell_vert};
   VkPipelineShaderStageCreateInfo stage = {
      TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
      .stage = VK_SHADER_STAGE_VERTEX_BIT, .pName = "main"};
   const VkGraphicsPipelineCreateInfo info = {
      TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
      .stageCount = 1,
      .pStages = &stage,
      .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){TYPE(
         PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)},
      .pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){TYPE(
         PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO)},
      .pRasterizationState =
         &(VkPipelineRasterizationStateCreateInfo){
            TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
            .rasterizerDiscardEnable = true, .lineWidth = 1},
      .layout = rig->layout,
   };
   const VkRenderingInfo rendering = {
      TYPE(RENDERING_INFO), .renderArea.extent = {1, 1}, .layerCount = 1};
   VkDevice device = rig->f.device;
   VkPipeline pipeline;

   assert_vk(vkCreateShaderModule(device, &module, NULL, &stage.module));
   assert_vk(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL,
                                       &pipeline));
   vkDestroyShaderModule(device, stage.module, NULL);
   vkCmdBeginRendering(rig->commands, &rendering);
   vkCmdBindPipeline(rig->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
   return pipeline;
}

static void
end_telling(const struct rig *rig, VkPipeline pipeline)
{
   vkCmdEndRendering(rig->commands);
   rig_run(rig);
   vkDestroyPipeline(rig->f.device, pipeline, NULL);
}

static void
an_indirect_command_is_one_draw(UNUSED void **state)
{
   const VkDrawIndirectCommand draws[] = {
      {1, 1, 0, 0}, {1, 1, 1, 0}, {1, 1, 7, 0}};
   struct listener l;

   open_listener(&l, "1");
   memcpy(l.rig->buffer.words, draws, sizeof(draws));
   VkPipeline pipeline = begin_telling(l.rig);
   for (uint32_t count = 2; count <= 3; count++)
      vkCmdDrawIndirect(l.rig->commands, l.rig->buffer.buffer, 0, count,
                        sizeof(*draws));
   end_telling(l.rig, pipeline);
   assert_said(&l, "draw 2 (indirect, DrawIndex 2) of");
   rig_close(l.rig);
}

static void
printing_ignores_the_locale(UNUSED void **state)
{
   struct listener l;

   assert_non_null(setlocale(LC_ALL, "de_DE"));
   open_listener(&l, "1");
   VkPipeline pipeline = begin_telling(l.rig);
   vkCmdDraw(l.rig->commands, 1, 1, 1, 0);
   end_telling(l.rig, pipeline);
   assert_said(&l, "printf: 1.50");
   rig_close(l.rig);
   setlocale(LC_ALL, "C");
}

static void
a_descriptor_needs_a_set_and_room(UNUSED void **state)
{
   struct listener l;
   VkPipeline pipeline;

   open_listener(&l, "1");
   const struct rig *rig = l.rig;
   assert_vk(stamp_create(rig, (struct stamp){0}, &pipeline));
   stamp_dispatch(rig, pipeline, VK_NULL_HANDLE, 0);
   rig_run(rig);
   assert_string_equal(l.rule, "unwritten-descriptor");
   assert_said(&l, "no set is bound");

   VkWriteDescriptorSet write = {
      TYPE(WRITE_DESCRIPTOR_SET), .dstSet = rig->set, .descriptorCount = 1,
      .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
      .pBufferInfo = &(VkDescriptorBufferInfo){rig->buffer.buffer, 64, 2}};
   vkUpdateDescriptorSets(rig->f.device, 1, &write, 0, NULL);
   rig_name(rig, VK_OBJECT_TYPE_DESCRIPTOR_SET, rig->set, "outputs");
   rig_name(rig, VK_OBJECT_TYPE_BUFFER, rig->buffer.buffer, "stamps");
   stamp_dispatch(rig, pipeline, rig->set, 0);
   rig_run(rig);
   assert_said(&l, "set 0 'outputs', binding 0, buffer 'stamps'");
   assert_said(&l, "4 bytes at offset 0, size 2");
   vkDestroyPipeline(rig->f.device, pipeline, NULL);
   rig_close(l.rig);
}

/* A name is cut off after 100 bytes, and a module may hold any. */
static void
a_message_is_utf8(UNUSED void **state)
{
   struct listener l;
   VkPipeline pipeline;
   char name[128];

   open_listener(&l, "1");
   const struct rig *rig = l.rig;
   assert_vk(stamp_create(rig, (struct stamp){0}, &pipeline));
   snprintf(name, sizeof(name), "%098u€", 0);
   rig_name(rig, VK_OBJECT_TYPE_PIPELINE, pipeline, name);
   rig_begin_label(rig, "é€\U0010ffff \xff \xc0\x80 \xe0\x80\x80 \xed\xa0\x80 "
                        "\xf4\x90\x80\x80");
   stamp_dispatch(rig, pipeline, rig->set, PAST_THE_PRIMES);
   rig_run(rig);

   assert_said(&l, "00?\?', SIMD");
   assert_said(&l, "'é€\U0010ffff ? ?? ??? ??? ???\?'");
   vkDestroyPipeline(rig->f.device, pipeline, NULL);
   rig_close(l.rig);
}

struct renamer {
   const struct rig *rig;
   VkPipeline pipeline;
   atomic_bool is_done;
};

static void *
rename_often(void *data)
{
   struct renamer *r = data;

   for (unsigned i = 1; !r->is_done; i++) {
      rig_name(r->rig, VK_OBJECT_TYPE_PIPELINE, r->pipeline,
               i % 2 ? "take 1" : "take 2");
   }
   return NULL;
}

/* The sanitizers tell if the report reads a name that was freed. */
static void
an_object_may_be_renamed_as_it_runs(UNUSED void **state)
{
   struct listener l;
   struct renamer renamer = {0};
   pthread_t thread;

   open_listener(&l, "1");
   renamer.rig = l.rig;
   assert_vk(stamp_create(l.rig, (struct stamp){0}, &renamer.pipeline));
   rig_name(l.rig, VK_OBJECT_TYPE_PIPELINE, renamer.pipeline, "take 0");
   stamp_dispatch(l.rig, renamer.pipeline, l.rig->set, PAST_THE_PRIMES);
   assert_int_equal(pthread_create(&thread, NULL, rename_often, &renamer), 0);
   rig_run(l.rig);
   renamer.is_done = true;
   pthread_join(thread, NULL);

   assert_said(&l, "of pipeline 'take ");
   vkDestroyPipeline(l.rig->f.device, renamer.pipeline, NULL);
   rig_close(l.rig);
}

/* A probe would fault a GPU that has no observer. */
static void
a_cache_holds_no_probes(UNUSED void **state)
{
   static char data[65536];
   size_t size = sizeof(data);
   VkPipelineCacheCreateInfo info = {TYPE(PIPELINE_CACHE_CREATE_INFO)};
   struct stamp stamp = {.value = 5};
   struct listener l;

   open_listener(&l, "1");
   assert_vk(vkCreatePipelineCache(l.rig->f.device, &info, NULL, &stamp.cache));
   stamp_compile(l.rig, stamp);
   assert_vk(vkGetPipelineCacheData(l.rig->f.device, stamp.cache, &size, data));
   vkDestroyPipelineCache(l.rig->f.device, stamp.cache, NULL);
   rig_close(l.rig);

   open_listener(&l, "0");
   info.initialDataSize = size;
   info.pInitialData = data;
   assert_vk(vkCreatePipelineCache(l.rig->f.device, &info, NULL, &stamp.cache));
   assert_true(stamp_is_cached(l.rig, stamp));
   vkDestroyPipelineCache(l.rig->f.device, stamp.cache, NULL);
   rig_close(l.rig);
}

static void
a_wrong_setting_leaves_no_gpu(UNUSED void **state)
{
   static const char *const settings[][2] = {{"yes", ""},
                                             {"1", "no-such-rule"}};

   for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
      struct fixture f;
      setenv("TARN_CHECK", settings[i][0], true);
      setenv("TARN_SUPPRESS", settings[i][1], true);
      fixture_open_instance(&f, VK_API_VERSION_1_3);
      assert_null(f.gpu);
      fixture_close_instance(&f);
   }
   unsetenv("TARN_SUPPRESS");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_report_names_the_command_and_its_objects),
      cmocka_unit_test(a_report_names_the_primary_that_runs_a_secondary),
      cmocka_unit_test(an_indirect_command_is_one_draw),
      cmocka_unit_test(printing_ignores_the_locale),
      cmocka_unit_test(a_descriptor_needs_a_set_and_room),
      cmocka_unit_test(a_message_is_utf8),
      cmocka_unit_test(an_object_may_be_renamed_as_it_runs),
      cmocka_unit_test(a_cache_holds_no_probes),
      cmocka_unit_test(a_wrong_setting_leaves_no_gpu),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
