/* The shader sanitizer, as the rest of the driver sees it. The compiler puts
 * probes into the application's shaders, the simulator shows them to an
 * observer, and this folder is that observer.
 *
 * Unless a device checks, each of these does nothing.
 */
#pragma once

#include "intel/vulkan/core/device.h"

struct tvk_cmd;
struct tvk_job;
struct tvk_check_program;

/* Reads the environment. */
bool tvk_check_is_wanted(bool *wanted, struct error *error);

/* The first comes before the GPU is opened, and the second when it has memory.
 */
VkResult tvk_checker_init(struct tvk_device *device);
VkResult tvk_checker_connect(struct tvk_device *device);
void tvk_checker_finish(struct tvk_device *device);
void tvk_checker_observe(const struct tvk_device *device,
                         struct sim_options *options);

/* Compiles a job again, with probes. It has its usual kernels, whose widths the
 * new ones keep. The job's `check` then holds their memory.
 */
VkResult tvk_check_compile(struct tvk_job *job);
void tvk_check_program_destroy(struct tvk_check_program *program);

/* Each comes before the packets of a draw or a dispatch. `counts` is NULL if it
 * is indirect, and `index` then counts the draws of that command.
 */
void tvk_check_draw(struct tvk_cmd *cmd, const uint32_t counts[2], bool indexed,
                    uint32_t index);
void tvk_check_dispatch(struct tvk_cmd *cmd, const uint32_t base[3],
                        const uint32_t counts[3]);
/* Before secondary command buffers. */
void tvk_check_execute(struct tvk_cmd *cmd);

VkResult tvk_check_bind_buffer(struct tvk_device *device,
                               const struct tvk_buffer *buffer,
                               const struct tvk_memory *memory);
/* Before a buffer or its memory goes. */
void tvk_check_forget(struct tvk_device *device, const void *object);
