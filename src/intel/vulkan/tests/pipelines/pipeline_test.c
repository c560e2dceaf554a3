/* Shader modules and pipelines: what is refused, widths, and executables. */
#include <stdio.h>
#include <stdlib.h>

#include "intel/vulkan/tests/pipelines/stamp.h"

#define CAPABILITY_WORD 5
#define CAPABILITY_KERNEL 6

/* Takes the message, so that it cannot pass for the next one. */
static void
assert_message(struct rig *rig, const char *part)
{
   if (!strstr(rig->f.message, part))
      fail_msg("\"%s\" is not in \"%s\"", part, rig->f.message);
   rig->f.message[0] = '\0';
}

static void
assert_refused(struct rig *rig, const uint32_t *code, size_t size,
               const char *message)
{
   VkShaderModuleCreateInfo info = stamp_module;
   VkShaderModule module;

   info.pCode = code;
   info.codeSize = size;
   assert_int_equal(vkCreateShaderModule(rig->f.device, &info, NULL, &module),
                    VK_ERROR_INVALID_SHADER_NV);
   assert_null(module);
   assert_message(rig, message);
}

static void
bad_modules_name_the_cause_and_the_word(void **state)
{
   static const struct {
      uint32_t word, value;
      const char *message;
   } faults[] = {
      {0, 0x12345678, "word 0: not a SPIR-V module"},
      {1, 0x20000, "word 1: SPIR-V 2.0 is not supported"},
      {3, UINT32_MAX, "word 3: the id bound"},
      {CAPABILITY_WORD, 0x1fff0, "word 5: unknown opcode 65520"},
      {CAPABILITY_WORD + 1, CAPABILITY_KERNEL, "word 5: capability Kernel"},
   };
   size_t size = stamp_module.codeSize;
   uint32_t *code = malloc(size);

   for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
      memcpy(code, stamp_module.pCode, size);
      code[faults[i].word] = faults[i].value;
      assert_refused(*state, code, size, faults[i].message);
   }
   free(code);
}

static void
every_truncation_is_refused(void **state)
{
   assert_refused(*state, stamp_module.pCode, 0, "not a SPIR-V module");
   for (size_t size = 4; size < stamp_module.codeSize; size++)
      assert_refused(*state, stamp_module.pCode, size, "truncated");
}

static void
bad_pipelines_name_the_cause(void **state)
{
   struct rig *rig = *state;
   VkPipeline pipeline;

   assert_int_equal(stamp_create(rig, (struct stamp){.entry = "x"}, &pipeline),
                    VK_ERROR_INVALID_SHADER_NV);
   assert_message(rig, "no compute shader named \"x\"");

   assert_int_equal(
      stamp_create(rig, (struct stamp){.workgroup_size = 4096}, &pipeline),
      VK_ERROR_INVALID_SHADER_NV);
   assert_null(pipeline);
   assert_message(rig, "a workgroup of 4096 x 1 x 1");

   /* The memory of the compile that failed is used again. */
   assert_vk(stamp_create(rig, (struct stamp){.value = 7}, &pipeline));
   stamp_check(rig, pipeline, 7);
}

static uint32_t
width_of(const struct rig *rig, struct stamp stamp)
{
   VkPipelineInfoKHR info = {TYPE(PIPELINE_INFO_KHR)};
   VkPipelineExecutablePropertiesKHR properties = {
      TYPE(PIPELINE_EXECUTABLE_PROPERTIES_KHR)};
   uint32_t count = 1;

   assert_vk(stamp_create(rig, stamp, &info.pipeline));
   assert_vk(FUNCTION(&rig->f, vkGetPipelineExecutablePropertiesKHR)(
      rig->f.device, &info, &count, &properties));
   assert_int_equal(properties.stages, VK_SHADER_STAGE_COMPUTE_BIT);
   stamp_check(rig, info.pipeline, stamp.value);
   return properties.subgroupSize;
}

static void
a_forced_width_yields_to_what_the_shader_needs(UNUSED void **state)
{
   const VkPipelineShaderStageCreateFlags
      full = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT,
      varying = VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT;
   struct stamp wide = {.workgroup_size = 64};

   setenv("TARN_SIMD", "8", true);
   struct rig *rig = rig_open();
   unsetenv("TARN_SIMD");

   assert_int_equal(width_of(rig, wide), 8);
   assert_true(width_of(rig, (struct stamp){.workgroup_size = 1024}) > 8);
   assert_int_equal(width_of(rig, (struct stamp){.required_subgroup_size = 16}),
                    16);
   wide.stage_flags = full;
   assert_int_equal(width_of(rig, wide), 32);
   wide.stage_flags = full | varying;
   assert_int_equal(width_of(rig, wide), 8);
   rig_close(rig);
}

static uint64_t
statistic(const struct rig *rig, const VkPipelineExecutableInfoKHR *info,
          const char *name)
{
   VkPipelineExecutableStatisticKHR values[16];
   uint32_t count = ARRAY_SIZE(values);

   for (uint32_t i = 0; i < count; i++) {
      values[i] = (VkPipelineExecutableStatisticKHR){
         TYPE(PIPELINE_EXECUTABLE_STATISTIC_KHR)};
   }
   assert_vk(FUNCTION(&rig->f, vkGetPipelineExecutableStatisticsKHR)(
      rig->f.device, info, &count, values));
   while (count && strcmp(values[count - 1].name, name) != 0)
      count--;
   assert_true(count > 0);
   return values[count - 1].value.u64;
}

static unsigned
occurrences(const char *text, const char *word)
{
   unsigned count = 0;
   for (; (text = strstr(text, word)); text++)
      count++;
   return count;
}

static void
executables_give_statistics_the_ir_and_the_assembly(void **state)
{
   const struct rig *rig = *state;
   PFN_vkGetPipelineExecutableInternalRepresentationsKHR get =
      FUNCTION(&rig->f, vkGetPipelineExecutableInternalRepresentationsKHR);
   struct stamp stamp = {
      .value = 0x7654321,
      .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
               VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR,
   };
   VkPipelineExecutableInfoKHR info = {TYPE(PIPELINE_EXECUTABLE_INFO_KHR)};
   static char nir[8192], assembly[8192];
   VkPipelineExecutableInternalRepresentationKHR texts[] = {
      {.pData = nir, .dataSize = sizeof(nir)},
      {.pData = assembly, .dataSize = sizeof(assembly)},
   };
   uint32_t count = ARRAY_SIZE(texts);

   texts[0].sType = texts[1].sType =
      VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR;
   assert_vk(stamp_create(rig, stamp, &info.pipeline));
   assert_vk(get(rig->f.device, &info, &count, texts));
   assert_string_equal(texts[0].name, "NIR");
   assert_non_null(strstr(nir, "iadd"));
   assert_int_equal(texts[1].dataSize, strlen(assembly) + 1);
   assert_int_equal(occurrences(assembly, " send"),
                    statistic(rig, &info, "Send count"));
   assert_int_equal(statistic(rig, &info, "Loop count"), 0);

   texts[1].dataSize = 10;
   assert_int_equal(get(rig->f.device, &info, &count, texts), VK_INCOMPLETE);
   assert_int_equal(strlen(assembly), 9);
   stamp_check(rig, info.pipeline, stamp.value);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(bad_modules_name_the_cause_and_the_word),
      cmocka_unit_test(every_truncation_is_refused),
      cmocka_unit_test(bad_pipelines_name_the_cause),
      cmocka_unit_test(a_forced_width_yields_to_what_the_shader_needs),
      cmocka_unit_test(executables_give_statistics_the_ir_and_the_assembly),
   };
   return cmocka_run_group_tests(tests, rig_setup, rig_teardown);
}
