/* Tells the observer which draw or dispatch is running: the batch writes the
 * pointer to a description of each into the mailbox before it starts.
 */
#include "intel/vulkan/check/checker.h"

/* It waits for earlier work, which may not have read its own mail yet. */
static void
post(struct tvk_cmd *cmd, size_t offset, const void *mail)
{
   uint64_t mailbox = cmd->device->checker->mailbox.address;

   tvk_cmd_pipe_control(cmd, (struct gen_pipe_control){
                                .stall = true,
                                .write = TVK_WRITE_VALUE,
                                .address = mailbox + offset,
                                .value = (uintptr_t)mail,
                             });
}

static struct check_work *
announce(struct tvk_cmd *cmd, const struct tvk_bind_point *bound)
{
   struct check_work *work =
      bound->pipeline->check ? tvk_cmd_host_alloc(cmd, sizeof(*work)) : NULL;

   if (work) {
      *work = (struct check_work){cmd, *bound, .label = cmd->label};
      post(cmd, offsetof(struct check_mailbox, work), work);
   }
   return work;
}

void
tvk_check_execute(struct tvk_cmd *cmd)
{
   struct check_caller *caller =
      cmd->device->checker ? tvk_cmd_host_alloc(cmd, sizeof(*caller)) : NULL;

   if (caller) {
      *caller = (struct check_caller){cmd, cmd->label};
      post(cmd, offsetof(struct check_mailbox, caller), caller);
   }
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
tvk_check_draw(struct tvk_cmd *cmd, const uint32_t counts[2], bool indexed,
               uint32_t index)
{
   struct check_work *work = announce(cmd, &cmd->bound.graphics);
   if (!work)
      return;

   cmd->draws += counts || !index;
   work->number = cmd->draws;
   work->index = index;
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
   struct check_work *work = announce(cmd, &cmd->bound.compute);
   if (!work)
      return;

   work->number = ++cmd->dispatches;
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
