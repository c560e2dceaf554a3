/* Secondary command buffers run as second-level batches. One that continues
 * rendering leaves room for the surface state of its targets, which the primary
 * fills in as it runs.
 */
#include "intel/vulkan/check/check.h"
#include "intel/vulkan/cmd/emit.h"
#include "intel/vulkan/pipeline/render_pass.h"
#include "intel/vulkan/sweep/sweep.h"

static void
inherit_formats(struct tvk_rendering *rendering,
                const VkCommandBufferInheritanceInfo *info)
{
   const VkCommandBufferInheritanceRenderingInfo *dynamic =
      tvk_find(info->pNext, COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);

   if (info->renderPass) {
      const struct tvk_render_pass *pass = tvk_render_pass(info->renderPass);
      rendering->formats = tvk_subpass_formats(pass, info->subpass);
      rendering->samples = tvk_subpass_samples(pass, info->subpass);
   } else if (dynamic) {
      rendering->formats = (struct tvk_attachment_formats){
         .view_mask = dynamic->viewMask,
         .color_count = dynamic->colorAttachmentCount,
         .depth = dynamic->depthAttachmentFormat,
         .stencil = dynamic->stencilAttachmentFormat,
      };
      for (uint32_t i = 0; i < dynamic->colorAttachmentCount; i++)
         rendering->formats.colors[i] = dynamic->pColorAttachmentFormats[i];
      rendering->samples = dynamic->rasterizationSamples;
   }
}

void
tvk_cmd_inherit(struct tvk_cmd *cmd, const VkCommandBufferBeginInfo *info)
{
   const VkCommandBufferInheritanceConditionalRenderingInfoEXT *conditional =
      tvk_find(info->pInheritanceInfo->pNext,
               COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT);
   struct tvk_rendering *rendering = &cmd->rendering;

   cmd->bound.conditional =
      conditional && conditional->conditionalRenderingEnable;
   if (!(info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT))
      return;

   inherit_formats(rendering, info->pInheritanceInfo);
   rendering->active = true;
   rendering->targets = tvk_cmd_state(
      cmd, (1 + rendering->formats.color_count) * TVK_SURFACE_BYTES);
}

static void
execute(struct tvk_cmd *cmd, const struct tvk_cmd *secondary)
{
   if (secondary->rendering.active && cmd->rendering.active) {
      /* An earlier run of the same buffer may still be reading them. */
      tvk_cmd_barrier(cmd);
      tvk_cmd_apply_barrier(cmd);
      tvk_mi_copy(
         cmd, secondary->rendering.targets.address,
         cmd->rendering.targets.address,
         MIN2(cmd->rendering.targets.size, secondary->rendering.targets.size));
      tvk_cmd_barrier(cmd);
   }
   /* The secondary before it may have left a condition of its own. */
   if (!cmd->bound.conditional)
      tvk_mi_set(cmd, TVK_REG_GENERAL(TVK_CONDITION_REGISTER), UINT64_MAX, 8);
   tvk_cmd_apply_barrier(cmd);
   tvk_emit(cmd, batch_start, .per_process = true, .second_level = true,
            .address = secondary->batch_address);
   tvk_cmd_forget_hardware(cmd);
}

void
tvk_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count,
                       const VkCommandBuffer *secondaries)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);

   tvk_check_execute(cmd);
   tvk_sweep_execute(cmd);
   for (uint32_t i = 0; i < count; i++)
      execute(cmd, tvk_cmd(secondaries[i]));
}
