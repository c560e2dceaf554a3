#pragma once

#include <spirv/unified1/spirv.h>

/* As macros, so that newer headers may declare them too. */
% for name, value in later.items():
#define Spv${name} ${value}
% endfor

#define SPIRV_OPCODE_END ${max(shapes) + 1}
#define SPIRV_GLSL_END ${max(each["opcode"] for each in glsl) + 1}
