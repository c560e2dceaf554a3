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
    ${(len(index.values) or 1 << index.bits) - 1}, ${shifts[name]}, ${index.bits},
    ${str(index.bits > 1 and not index.rare).lower()}},
% endfor
};

<%def name="compute(op, c_type, indent)">\
% for src in op.srcs:
<% name, raw, size = "abcd"[loop.index], f"srcs[{loop.index}]", fixed_size(src) or "bits" %>\
% if base_type(src) == "float" and not op.keeps_bits:
${indent}const ${c_type} ${name} = ${c_type}_operand(${raw}, ${size}, mode);
% elif base_type(src) == "int":
${indent}const int64_t ${name} = sign_extend(${raw}, ${size});
% else:
${indent}const uint64_t ${name} = ${raw};
% endif
% endfor
% if base_type(op.result) == "float" and not op.keeps_bits:
${indent}return ${c_type}_result((${c_type})(${op.value}), result_bits, mode);
% else:
${indent}return (uint64_t)(${op.value}) & bit_mask(result_bits);
% endif
</%def>\
uint64_t
nir_eval_rounding_as_host(unsigned mode, nir_op op, unsigned result_bits, unsigned bits,
                          const uint64_t *srcs)
{
   switch (op) {
% for op in opcodes:
<%
    floats = [name for name, kind in (("result_bits", op.result), ("bits", op.srcs[0]))
             if kind in ("float", "float64") and not op.keeps_bits]
%>\
   case nir_op_${op.name}: {
% if floats:
      if (unlikely(${" || ".join(f"{name} == 64" for name in floats)})) {
${compute(op, "double", "         ")}\
      }
% endif
${compute(op, "float", "      ")}\
   }
% endfor
   default: unreachable("not an ALU operation");
   }
}
