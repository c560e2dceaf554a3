#pragma once

#define VK_USE_PLATFORM_XCB_KHR
#define VK_USE_PLATFORM_XLIB_KHR
#include <vulkan/vulkan.h>
#include <vulkan/vk_icd.h>

% for function in functions:
${function.result} ${function.name}(${", ".join(function.parameters)});
% endfor
