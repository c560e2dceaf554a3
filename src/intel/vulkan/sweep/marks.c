/* What command buffers record for a sweep. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "intel/vulkan/check/checker.h"
#include "intel/vulkan/cmd/mi.h"
#include "intel/vulkan/resources/descriptor_private.h"
#include "intel/vulkan/sweep/sweep_private.h"

static void
emit_mark(struct tvk_cmd *cmd, const struct sweep_mark *mark)
{
   tvk_cmd_barrier(cmd);
   tvk_cmd_apply_barrier(cmd);
   tvk_mi_write(cmd, SIM_BELL_ADDRESS, (uintptr_t)mark, sizeof(uint64_t));
}

static void
add_attachment(struct sweep_attachment *attachment, const VkRenderingInfo *info,
               const VkRenderingAttachmentInfo *which,
               VkImageAspectFlags aspect)
{
   const struct tvk_image_view *view =
      which ? tvk_image_view(which->imageView) : NULL;
   if (!view || !(view->image->aspects & aspect))
      return;

   struct sweep_region r = sweep_view_region(view, aspect);
   const VkRect2D area = tvk_render_area(info->renderArea, info->pNext);
   uint32_t layers =
      info->viewMask ? last_bit(info->viewMask) : info->layerCount;

   r.x = MIN2((uint32_t)area.offset.x, r.width);
   r.y = MIN2((uint32_t)area.offset.y, r.height);
   r.width = MIN2(area.extent.width, r.width - r.x);
   r.height = MIN2(area.extent.height, r.height - r.y);
   r.layers = MIN2(layers, r.layers);
   *attachment = (struct sweep_attachment){view->image, r};
}

/* A mark of its own, as a secondary command buffer knows no attachments. */
void
tvk_sweep_begin_rendering(struct tvk_cmd *cmd, const VkRenderingInfo *info)
{
   struct sweep_rendering *rendering =
      cmd->device->sweep ? tvk_cmd_host_alloc(cmd, sizeof(*rendering)) : NULL;
   if (!rendering)
      return;

   struct sweep_attachment *list = rendering->attachments;
   for (uint32_t i = 0; i < info->colorAttachmentCount; i++) {
      add_attachment(&list[i], info, &info->pColorAttachments[i],
                     VK_IMAGE_ASPECT_COLOR_BIT);
   }
   add_attachment(&list[SWEEP_DEPTH], info, info->pDepthAttachment,
                  VK_IMAGE_ASPECT_DEPTH_BIT);
   add_attachment(&list[SWEEP_STENCIL], info, info->pStencilAttachment,
                  VK_IMAGE_ASPECT_STENCIL_BIT);
   rendering->mark.kind = SWEEP_RENDERING;
   emit_mark(cmd, &rendering->mark);
}

static const char *
innermost_label(const struct tvk_cmd *cmd)
{
   return cmd->label ? cmd->label->name : "";
}

void
tvk_sweep_execute(struct tvk_cmd *cmd)
{
   struct sweep_caller *caller =
      cmd->device->sweep ? tvk_cmd_host_alloc(cmd, sizeof(*caller)) : NULL;

   if (caller) {
      *caller = (struct sweep_caller){{SWEEP_EXECUTE}, innermost_label(cmd)};
      emit_mark(cmd, &caller->mark);
   }
}

static struct sweep_binding
find_binding(const struct tvk_bind_point *point,
             const struct sweep_shader *shader,
             const struct sweep_variable *variable)
{
   const struct tvk_descriptor_set *set =
      variable->set < SHADER_MAX_SETS ? point->sets[variable->set] : NULL;
   const struct tvk_binding *binding =
      set ? tvk_binding_from(set->layout, variable->binding) : NULL;

   if (!binding || binding->number != variable->binding ||
       binding->first >= set->count)
      return (struct sweep_binding){0};
   return (struct sweep_binding){
      shader, variable, &set->descriptors[binding->first],
      MIN2(binding->count, set->count - binding->first)};
}

static struct sweep_work *
list_bindings(struct tvk_cmd *cmd, const struct tvk_bind_point *point,
              const struct tvk_sweep_pipeline *pipeline)
{
   size_t count = 0;
   for (uint32_t i = 0; i < pipeline->num_shaders; i++)
      count += pipeline->shaders[i].variables.count;

   struct sweep_work *work =
      tvk_cmd_host_alloc(cmd, sizeof(*work) + count * sizeof(*work->bindings));
   for (uint32_t i = 0; work && i < pipeline->num_shaders; i++) {
      const struct sweep_shader *shader = &pipeline->shaders[i];
      vec_foreach(&shader->variables, variable)
         work->bindings[work->num_bindings++] =
            find_binding(point, shader, variable);
   }
   return work;
}

static bool
is_watched(const struct tvk_cmd *cmd)
{
   return cmd->device->sweep && !cmd->bound.internal;
}

void
tvk_sweep_begin(struct tvk_cmd *cmd, VkPipelineBindPoint where,
                const uint32_t counts[3])
{
   if (!is_watched(cmd))
      return;

   bool is_draw = where == VK_PIPELINE_BIND_POINT_GRAPHICS;
   const struct tvk_bind_point *point =
      is_draw ? &cmd->bound.graphics : &cmd->bound.compute;
   const struct tvk_sweep_pipeline *pipeline = point->pipeline->sweep;
   struct sweep_work *work = list_bindings(cmd, point, pipeline);
   if (!work)
      return;

   work->mark.kind = SWEEP_BEGIN;
   work->pipeline = point->pipeline;
   if (cmd->label || cmd->level == VK_COMMAND_BUFFER_LEVEL_PRIMARY)
      work->label = innermost_label(cmd);
   work->identity = pipeline->code_hash ^ pipeline->constants_hash;
   if (counts)
      work->identity ^= XXH3_64bits(counts, 3 * sizeof(*counts));
   if (is_draw && cmd->bound.xfb_active)
      memcpy(work->feedback, cmd->bound.xfb_buffers, sizeof(work->feedback));
   emit_mark(cmd, &work->mark);
}

void
tvk_sweep_end(struct tvk_cmd *cmd)
{
   static const struct sweep_mark end = {SWEEP_END};

   if (is_watched(cmd))
      emit_mark(cmd, &end);
}
