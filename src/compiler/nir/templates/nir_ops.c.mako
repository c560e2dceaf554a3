#include "compiler/nir/nir.h"
#include "compiler/nir/nir_eval.h"

const struct nir_op_info nir_op_infos[nir_op_count] = {
% for row in rows:
   [nir_op_${row.name}] = {
      .name = "${row.name}",
      .indices = ${hex(sum(1 << list(indices).index(name) for name in row.indices))},
      .flags = ${" | ".join("NIR_OP_" + flag.upper() for flag in row.flags) or 0},
      .instr_flags = ${instr_flags(row)},
      .num_srcs = ${len(row.srcs)},
      .has_src_list = ${"true" if row.src_list else "false"},
      .num_components = ${sizes.get(row.components, row.components)},
      .bit_size = ${sizes.get(row.bits, row.bits)},
      .sized_src = ${row.sized_src},
      .src_bits = {${", ".join(map(str, row.src_bits or [0]))}},
% if row.types:
      .result_type = NIR_TYPE_${base_type(row.types[0]).upper()},
      .src_types = {${", ".join("NIR_TYPE_" + base_type(t).upper() for t in row.types[1:])}},
% endif
   },
% endfor
};

% for name, index in indices.items():
% if index.values:
static const char *const ${name}_names[] = {${", ".join(f'"{v}"' for v in index.values)}};
% endif
% endfor

const struct nir_index_info nir_index_infos[NIR_NUM_INDICES] = {
% for name, index in indices.items():
   {"${name}", ${name + "_names" if index.values else "NULL"},
    ${(len(index.values) or 1 << index.bits) - 1}, ${shifts[name]}, ${index.bits}},
% endfor
};

uint64_t
nir_eval_alu(nir_op op, unsigned result_bits, unsigned src_bits, const uint64_t *srcs)
{
   const unsigned bits = src_bits;

   switch (op) {
% for op in opcodes:
   case nir_op_${op.name}: {
% for src in op.srcs:
<% name, raw = "abcd"[loop.index], f"srcs[{loop.index}]" %>\
% if base_type(src) == "float":
      const float ${name} = ${"bits_to_float" if op.keeps_bits else "float_operand"}(${raw});
% elif base_type(src) == "int":
      const int64_t ${name} = sign_extend(${raw}, ${fixed_size(src) or "bits"});
% else:
      const uint64_t ${name} = ${raw};
% endif
% endfor
% if base_type(op.result) == "float":
      return ${"float_to_bits" if op.keeps_bits else "float_result"}(${op.value});
% else:
      return (uint64_t)(${op.value}) & bit_mask(result_bits);
% endif
   }
% endfor
   default: unreachable("not an ALU operation");
   }
}
