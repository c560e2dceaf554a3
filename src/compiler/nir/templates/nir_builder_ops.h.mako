#pragma once
% for row in rows:
% if row.has_builder:
<%
    given = [name for name in row.indices if not indices[name].rare]
    parameters = ["nir_builder *b"]
    parameters += ["unsigned num_components"] * (row.components == "n")
    parameters += ["unsigned bit_size"] * (row.bits == "n")
    parameters += [f"nir_ref {src}" for src in row.srcs]
    parameters += [f"const nir_ref *{row.src_list}, unsigned count"] * bool(row.src_list)
    parameters += [f"{index_type(name)} {name}" for name in given]

    sized = row.srcs[row.sized_src] if row.srcs else f"{row.src_list}[0]"
    bits = {"n": "bit_size", "s": f"nir_bit_size(b, {sized})"}.get(row.bits, row.bits)
    components = "num_components" if row.components == "n" else row.components
    value = " | ".join(f"nir_pack_{name}({name})" for name in given) or "0"
    if row.src_list:
        srcs = f"all, {len(row.srcs)} + count" if row.srcs else f"{row.src_list}, count"
    else:
        srcs = f"all, {len(row.srcs)}" if row.srcs else "NULL, 0"
%>
static inline nir_ref
nir_${row.name}(${", ".join(parameters)})
{
% if row.srcs and row.src_list:
   nir_ref all[${len(row.srcs)} + NIR_MAX_COMPONENTS] = {${", ".join(row.srcs)}};
   assert(count <= NIR_MAX_COMPONENTS);
   memcpy(all + ${len(row.srcs)}, ${row.src_list}, count * sizeof(nir_ref));
% elif row.srcs:
   const nir_ref all[] = {${", ".join(row.srcs)}};
% endif
   return nir_build(b, nir_op_${row.name}, ${components}, ${bits}, ${srcs}, ${value});
}
% endif
% endfor
