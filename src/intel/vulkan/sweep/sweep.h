/* The driver's half of `tarn sweep`. Unless the device has a sweep, all of
 * these return at once.
 */
#pragma once

#include "intel/vulkan/cmd/cmd.h"
#include "intel/vulkan/sweep/protocol.h"

struct tvk_job;

/* Overrides the other settings if SWEEP_VARIABLE is set. */
bool tvk_sweep_read_setting(struct tvk_physical_device *physical,
                            struct error *error);

VkResult tvk_sweep_init(struct tvk_device *device);
void tvk_sweep_finish(struct tvk_device *device);
struct sim_bell tvk_sweep_bell(struct tvk_device *device);

/* What shaders can write to. Descriptors and addresses lead to no object. */
void tvk_sweep_add_buffer(struct tvk_device *device,
                          const struct tvk_buffer *buffer);
void tvk_sweep_add_image_view(struct tvk_device *device,
                              const struct tvk_image_view *view);
void tvk_sweep_add_buffer_view(struct tvk_device *device,
                               const struct tvk_buffer_view *view,
                               const VkBufferViewCreateInfo *info);
void tvk_sweep_forget(struct tvk_device *device, const void *object);
void tvk_sweep_forget_memory(struct tvk_device *device,
                             const struct tvk_bo *bo);

/* Gives a stage's request the run's behaviour. */
void tvk_sweep_adjust_stage(const struct tvk_device *device,
                            struct gen_stage_request *stage, bool is_compute);
VkResult tvk_sweep_add_pipeline(struct tvk_pipeline *pipeline,
                                const struct tvk_job *job);
void tvk_sweep_free_pipeline(struct tvk_pipeline *pipeline);

void tvk_sweep_begin_rendering(struct tvk_cmd *cmd,
                               const VkRenderingInfo *info);
/* Before secondary command buffers. */
void tvk_sweep_execute(struct tvk_cmd *cmd);

/* These go around a draw or dispatch. `counts` are its vertices and instances,
 * or its workgroups; NULL if the GPU reads them.
 */
void tvk_sweep_begin(struct tvk_cmd *cmd, VkPipelineBindPoint where,
                     const uint32_t counts[3]);
void tvk_sweep_end(struct tvk_cmd *cmd);
