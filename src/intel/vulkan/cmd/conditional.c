/* Conditional rendering. The condition is read once, into a general register
 * that then holds all ones or zero.
 */
#include "intel/vulkan/cmd/emit.h"

void
tvk_CmdBeginConditionalRenderingEXT(
   VkCommandBuffer handle, const VkConditionalRenderingBeginInfoEXT *info)
{
   enum {
      VALUE,
      BOUND
   };
   struct tvk_cmd *cmd = tvk_cmd(handle);
   bool inverted = info->flags & VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT;

   tvk_cmd_apply_barrier(cmd);
   tvk_mi_load_word(cmd, VALUE,
                    tvk_buffer(info->buffer)->address + info->offset);
   tvk_mi_set(cmd, TVK_REG_GENERAL(BOUND), inverted, 8);
   if (inverted)
      tvk_mi_math(cmd, TVK_CONDITION_REGISTER, VALUE, TVK_MATH_BELOW, BOUND);
   else
      tvk_mi_math(cmd, TVK_CONDITION_REGISTER, BOUND, TVK_MATH_BELOW, VALUE);
   cmd->bound.conditional = true;
}

void
tvk_CmdEndConditionalRenderingEXT(VkCommandBuffer cmd)
{
   tvk_cmd(cmd)->bound.conditional = false;
}
