#include "compiler/spirv/spirv_info.h"

const struct spirv_op_info spirv_op_infos[] = {
   {0},
% for s in shapes.values():
   {"${s.name}", ${hex(s.id_words)}, ${s.min_words}, ${s.max_words}, ${s.result_word}, SPIRV_CLASS_${s.op_class}},
% endfor
};

const uint16_t spirv_op_rows[SPIRV_OPCODE_END] = {
% for row, opcode in enumerate(shapes, 1):
   [${opcode}] = ${row},
% endfor
};

const struct spirv_glsl_info spirv_glsl_infos[SPIRV_GLSL_END] = {
% for each in glsl:
   [${each["opcode"]}] = {"${each["opname"]}", ${len(each["operands"])}},
% endfor
};
% for kind, names in kinds.items():

const char *
spirv_${kind}_name(uint32_t value)
{
   switch (value) {
% for value, name in names.items():
   case ${value}: return "${name}";
% endfor
   default: return "unknown";
   }
}
% endfor
