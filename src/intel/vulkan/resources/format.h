/* What the files that deal with formats share. */
#pragma once

#include "intel/vulkan/resources/image.h"

#define TVK_CORE_FORMATS (VK_FORMAT_ASTC_12x12_SRGB_BLOCK + 1)
#define TVK_MAX_IMAGE_BYTES ((uint64_t)1 << 38)
