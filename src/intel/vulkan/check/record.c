/* Tells the observer which draw or dispatch is running: the batch writes the
 * pointer to a description of each into the mailbox before it starts.
 */
#include "intel/vulkan/check/checker.h"

static struct check_work *
announce(struct tvk_cmd *cmd, const struct tvk_bind_point *bound,
         uint32_t *count)
{
   if (!bound->pipeline->check)
      return NULL;

   struct check_work *work = tvk_cmd_host_alloc(cmd, sizeof(*work));
   if (!work)
      return NULL;

   *work = (struct check_work){cmd, *bound, cmd->label, .number = ++*count};
   tvk_cmd_pipe_control(cmd,
                        (struct gen_pipe_control){
                           .stall = true,
                           .write = TVK_WRITE_VALUE,
                           .address = cmd->device->checker->mailbox.address,
                           .value = (uintptr_t)work,
                        });
   return work;
}

/* Blending and coverage read an alpha that the attachment need not have. */
static uint8_t
color_mask(const struct tvk_cmd *cmd, unsigned target)
{
   const struct tvk_graphics_state *state = &cmd->bound.state;
   const struct tvk_attachment_formats *formats = &cmd->rendering.formats;
   uint8_t mask = 0;

   if (target < formats->color_count && state->color_writes >> target & 1)
      mask = state->write_masks[target] &
             tvk_format_components(formats->colors[target]);
   if ((mask && state->blends[target]) || (!target && state->alpha_to_coverage))
      mask |= VK_COLOR_COMPONENT_A_BIT;
   return mask;
}

void
tvk_check_draw(struct tvk_cmd *cmd, const uint32_t counts[2], bool indexed)
{
   struct check_work *work = announce(cmd, &cmd->bound.graphics, &cmd->draws);
   if (!work)
      return;

   work->is_indirect = !counts;
   work->is_indexed = indexed;
   if (counts)
      memcpy(work->counts, counts, 2 * sizeof(*counts));
   for (unsigned i = 0; i < SHADER_MAX_COLOR_TARGETS; i++)
      work->color_masks[i] = color_mask(cmd, i);
}

void
tvk_check_dispatch(struct tvk_cmd *cmd, const uint32_t base[3],
                   const uint32_t counts[3])
{
   struct check_work *work =
      announce(cmd, &cmd->bound.compute, &cmd->dispatches);
   if (!work)
      return;

   work->is_indirect = !counts;
   memcpy(work->base, base, sizeof(work->base));
   if (counts)
      memcpy(work->counts, counts, sizeof(work->counts));
}

void
tvk_CmdBeginDebugUtilsLabelEXT(VkCommandBuffer handle,
                               const VkDebugUtilsLabelEXT *info)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   if (!cmd->device->checker && !cmd->device->sweep)
      return;

   size_t size = strlen(info->pLabelName) + 1;
   struct check_label *label = tvk_cmd_host_alloc(cmd, sizeof(*label) + size);
   if (label) {
      label->outer = cmd->label;
      memcpy(label->name, info->pLabelName, size);
      cmd->label = label;
   }
}

/* It may end one that an earlier command buffer began. */
void
tvk_CmdEndDebugUtilsLabelEXT(VkCommandBuffer handle)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);

   if (cmd->label)
      cmd->label = cmd->label->outer;
}
