/* Render passes, which are played as dynamic rendering. */
#pragma once

#include "intel/vulkan/cmd/graphics_state.h"

struct tvk_attachment_formats
tvk_subpass_formats(const struct tvk_render_pass *pass, uint32_t subpass);
