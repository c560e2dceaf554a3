/* Binds and pushes descriptors. Earlier draws still read the set that was
 * bound, so whatever differs from it goes into a new one.
 */
#include "intel/vulkan/cmd/cmd.h"
#include "intel/vulkan/resources/descriptor_private.h"

/* Starts with as much of `like` as fits, and with nothing in GPU memory. It
 * needs no reference to its layout, which only recording reads.
 */
static struct tvk_descriptor_set *
new_set(struct tvk_cmd *cmd, struct tvk_set_layout *layout, uint32_t count,
        const struct tvk_descriptor_set *like)
{
   struct tvk_descriptor_set *set =
      tvk_cmd_host_alloc(cmd, sizeof(*set) + count * sizeof(*set->descriptors));
   if (!set)
      return NULL;

   set->layout = layout;
   set->count = count;
   set->descriptors = (struct tvk_descriptor *)(set + 1);
   set->memory =
      tvk_cmd_state(cmd, MAX2(count, 1) * sizeof(struct gen_descriptor));
   if (like) {
      memcpy(set->descriptors, like->descriptors,
             MIN2(count, like->count) * sizeof(*set->descriptors));
   }
   return set->memory.map ? set : NULL;
}

static bool
are_all_zero(const uint32_t *offsets, uint32_t count)
{
   while (count && !offsets[count - 1])
      count--;
   return !count;
}

/* The layout of a set with dynamic buffers allows no update after binding. */
static const struct tvk_descriptor_set *
with_offsets(struct tvk_cmd *cmd, const struct tvk_descriptor_set *original,
             const uint32_t *offsets)
{
   struct tvk_set_layout *layout = original->layout;
   if (are_all_zero(offsets, layout->dynamic_count))
      return original;

   struct tvk_descriptor_set *set =
      new_set(cmd, layout, original->count, original);
   if (!set)
      return NULL;

   for (uint32_t i = 0; i < layout->binding_count; i++) {
      const struct tvk_binding *binding = &layout->bindings[i];
      for (uint32_t j = 0; tvk_is_dynamic(binding->type) && j < binding->count;
           j++, offsets++) {
         struct tvk_descriptor *buffer = &set->descriptors[binding->first + j];
         buffer->address += buffer->address ? *offsets : 0;
      }
   }
   for (uint32_t i = 0; i < set->count; i++)
      tvk_set_publish(set, i);
   return set;
}

void
tvk_CmdBindDescriptorSets(VkCommandBuffer handle, VkPipelineBindPoint where,
                          UNUSED VkPipelineLayout layout, uint32_t first,
                          uint32_t count, const VkDescriptorSet *sets,
                          UNUSED uint32_t offset_count, const uint32_t *offsets)
{
   struct tvk_cmd *cmd = tvk_cmd(handle);
   struct tvk_bind_point *point = tvk_cmd_bind_point(cmd, where);

   for (uint32_t i = 0; i < count; i++) {
      const struct tvk_descriptor_set *set = tvk_descriptor_set(sets[i]);

      point->sets[first + i] = set;
      if (set && set->layout->dynamic_count) {
         point->sets[first + i] = with_offsets(cmd, set, offsets);
         offsets += set->layout->dynamic_count;
      }
   }
}

/* What was pushed before stays until it is overwritten. */
static struct tvk_descriptor_set *
begin_push(struct tvk_cmd *cmd, VkPipelineBindPoint where,
           VkPipelineLayout pipeline_layout, uint32_t index)
{
   struct tvk_bind_point *point = tvk_cmd_bind_point(cmd, where);
   struct tvk_set_layout *layout =
      tvk_pipeline_layout(pipeline_layout)->sets[index];
   struct tvk_descriptor_set *set =
      new_set(cmd, layout, layout->descriptor_count, point->sets[index]);

   point->sets[index] = set;
   if (set)
      tvk_set_init(set);
   return set;
}

void
tvk_CmdPushDescriptorSetKHR(VkCommandBuffer cmd, VkPipelineBindPoint where,
                            VkPipelineLayout layout, uint32_t index,
                            uint32_t count, const VkWriteDescriptorSet *writes)
{
   struct tvk_descriptor_set *set =
      begin_push(tvk_cmd(cmd), where, layout, index);

   for (uint32_t i = 0; set && i < count; i++)
      tvk_set_write(set, &writes[i]);
}

void
tvk_CmdPushDescriptorSetWithTemplateKHR(VkCommandBuffer cmd,
                                        VkDescriptorUpdateTemplate handle,
                                        VkPipelineLayout layout, uint32_t index,
                                        const void *data)
{
   const struct tvk_update_template *template = tvk_update_template(handle);
   struct tvk_descriptor_set *set =
      begin_push(tvk_cmd(cmd), template->bind_point, layout, index);

   if (set)
      tvk_set_apply_template(set, template, data);
}
