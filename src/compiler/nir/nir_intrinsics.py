"""Every instruction that is not ALU: sources, indices, result and flags.

A result is "COMPONENTSxBITS", where "n" leaves either to the builder's caller
and "s" takes the size of the first source. A last source that ends in "[]" is
a list. Offsets are in bytes, and are multiples of the size of a component, or of
4 if that is larger. A source named "condition" has 1 bit, and the others have 32
unless they are a list or give the result its size.
"""
from dataclasses import dataclass


@dataclass(frozen=True)
class Index:
    bits: int
    values: tuple[str, ...] = ()  # Makes `enum nir_NAME` of NIR_NAME_VALUE.
    rare: bool = False  # The builder's functions leave it 0, and 0 is not printed.


def choice(values: str) -> Index:
    names = tuple(values.split())
    return Index((len(names) - 1).bit_length(), names)


# An index has the same place in every intrinsic that uses it.
INDICES = {
    "component": Index(4),
    "slot": Index(6),
    "span": Index(5),  # The largest value of a run-time offset in slots.
    "patch": Index(1),  # Whether it belongs to the patch, and to no vertex.
    "stream": Index(2),
    "resource": Index(16),
    "variable": Index(16),
    "base": Index(20),
    "stride": Index(20),
    "cluster": Index(7),  # 0 is the whole subgroup.
    "reduction": choice("iadd imul imin imax umin umax iand ior ixor fadd fmul fmin fmax"),
    "atomic": choice("iadd imin imax umin umax iand ior ixor exchange compare_exchange fmin fmax"),
    # If not 0, the access moves one word's low bytes, at any address. A load
    # zero-extends them.
    "bytes": Index(3, rare=True),
    "double_op": choice("fadd fmul ffma fmin fmax flt fge feq fneu f2f f2i f2u i2f u2f"),
    "interp": choice("perspective linear"),
    "at": choice("pixel centroid sample"),
    "dim": choice("1d 2d 3d cube buffer ms"),
    "arrayed": Index(1),
    "texop": choice("sample bias lod grad fetch fetch_ms gather query_lod size levels samples"),
    "texel": choice("float int uint"),
    "format": Index(6),  # SpvImageFormat
    "memory": Index(3),  # A set of 1: buffers, 2: images, 4: shared memory or outputs.
    "workgroup": Index(1),  # Whether the barrier waits for the whole workgroup.
    "interlock": Index(1),  # Whether it waits for earlier fragments at its pixels.
    # Set by a back end once descriptors are numbers: 1 for a handle in place
    # of a table index.
    "bindless": Index(1),
    "bindless_sampler": Index(1),
}

ELIMINATE = "can_eliminate"  # May go if the result is unused.
REORDER = "can_reorder"  # Depends on its sources alone: equal ones are merged.
CONVERGENT = "convergent"  # Depends on which lanes are live.
CONTROL = "control_flow"
UNIFORM = "uniform"  # The same in every active lane, whatever the sources.
DIVERGENT = "divergent"  # May differ between lanes, whatever the sources.
WRITES = "writes_memory"  # Seen by others, so helper invocations must not.
ACCESS = "access"  # Takes the flags NIR_NON_UNIFORM, NIR_VOLATILE and NIR_READ_ONLY.
PURE = (ELIMINATE, REORDER)
FLAGS = (ELIMINATE, REORDER, CONVERGENT, CONTROL, UNIFORM, DIVERGENT, WRITES, ACCESS)


@dataclass(frozen=True)
class Intrinsic:
    name: str
    result: str
    srcs: tuple[str, ...]
    indices: tuple[str, ...]
    flags: tuple[str, ...]
    has_builder: bool


INTRINSICS: list[Intrinsic] = []


def intrinsic(name: str, result: str, srcs: str, indices: str, *flags: str,
              has_builder: bool = True) -> None:
    INTRINSICS.append(Intrinsic(name, result, tuple(srcs.split()), tuple(indices.split()),
                                flags, has_builder))


# The structure of the IR, which nir_builder.h builds by hand.
intrinsic("nop", "", "", "", ELIMINATE, has_builder=False)
intrinsic("const", "1xn", "", "", *PURE, has_builder=False)
intrinsic("undef", "1xn", "", "", *PURE, has_builder=False)
intrinsic("phi", "1xn", "values[]", "", ELIMINATE, has_builder=False)
intrinsic("extract", "1xs", "vector", "component", *PURE, has_builder=False)
for marker in ("if", "break_if"):
    intrinsic(marker, "", "condition", "", CONTROL, has_builder=False)
for marker in ("else", "endif", "loop", "endloop"):
    intrinsic(marker, "", "", "", CONTROL, has_builder=False)
# Only extracts read it, and they fold, so it is always dead.
intrinsic("vec", "nxs", "values[]", "", *PURE)


def system_value(name: str, result: str, *flags: str) -> None:
    intrinsic("load_" + name, result, "", "", *PURE, *flags)


# Native system values, which the hardware or the driver provides.
system_value("vertex_id_zero_base", "1x32", DIVERGENT)
system_value("instance_id", "1x32", DIVERGENT)
system_value("first_vertex", "1x32", DIVERGENT)
system_value("base_instance", "1x32", DIVERGENT)
system_value("draw_id", "1x32", DIVERGENT)
system_value("view_index", "1x32")
system_value("primitive_id", "1x32", DIVERGENT)
system_value("invocation_id", "1x32", DIVERGENT)
system_value("tess_coord", "3x32", DIVERGENT)
system_value("patch_vertices", "1x32")  # Linking makes it a constant.
system_value("pixel_coord", "2x32", DIVERGENT)  # Whole pixels, as floats.
system_value("frag_depth", "1x32", DIVERGENT)
system_value("frag_w", "1x32", DIVERGENT)  # Clip w, not its reciprocal.
system_value("front_face", "1x1")
system_value("layer", "1x32")
system_value("viewport", "1x32")
system_value("sample_id", "1x32", DIVERGENT)
system_value("sample_position", "2x32", DIVERGENT)
system_value("sample_mask_in", "1x32", DIVERGENT)
system_value("workgroup_id", "3x32")
system_value("base_workgroup", "3x32")
system_value("num_workgroups", "3x32")
system_value("subgroup_id", "1x32")
system_value("subgroup_invocation", "1x32", DIVERGENT)
system_value("simd_width", "1x32")

# System values that nir_lower_system_values derives from those.
system_value("vertex_index", "1x32", DIVERGENT)
system_value("instance_index", "1x32", DIVERGENT)
system_value("frag_coord", "4x32", DIVERGENT)
system_value("local_invocation_index", "1x32", DIVERGENT)
system_value("local_invocation_id", "3x32", DIVERGENT)
system_value("global_invocation_id", "3x32", DIVERGENT)
system_value("num_subgroups", "1x32")
system_value("subgroup_size", "1x32")
for relation in ("eq", "ge", "gt", "le", "lt"):
    system_value(f"subgroup_{relation}_mask", "4x32", DIVERGENT)

# A vertex attribute, or a flat input of a fragment shader.
intrinsic("load_input", "1x32", "", "slot component", *PURE)
intrinsic("load_barycentric", "2x32", "", "interp at", *PURE, DIVERGENT)
intrinsic("load_barycentric_at_offset", "2x32", "x y", "interp", *PURE, DIVERGENT)
intrinsic("load_barycentric_at_sample", "2x32", "sample", "interp", *PURE, DIVERGENT)
intrinsic("load_interpolated_input", "1x32", "barycentric", "slot component", *PURE, DIVERGENT)
# Outputs are stored once each, outside all control flow, at the shader's end.
# A geometry shader stores them directly before each emit_vertex instead.
intrinsic("store_output", "", "value", "slot component")
intrinsic("emit_vertex", "", "", "stream")
intrinsic("end_primitive", "", "", "stream")

# What several invocations see: the inputs of tessellation and geometry, and the
# outputs of tessellation control. The slot is `slot` + `offset`.
ENTRY = "slot component span patch"
intrinsic("load_entry_input", "1x32", "vertex offset", ENTRY, *PURE)
intrinsic("load_entry_output", "1x32", "vertex offset", ENTRY, ELIMINATE, DIVERGENT)
intrinsic("store_entry_output", "", "vertex offset value", ENTRY)

# Those, once a back end has laid the entries out. The slot is `base` + `offset`,
# and `mask` is the set of words to write, or 0 for all.
intrinsic("load_input_handle", "1x32", "vertex", "", *PURE, DIVERGENT)
system_value("output_handle", "1x32", DIVERGENT)
intrinsic("read_input_entry", "nx32", "handle offset", "base", *PURE)
intrinsic("read_output_entry", "nx32", "handle offset", "base", ELIMINATE)
intrinsic("write_entry", "", "handle offset mask values[]", "base")
intrinsic("set_vertex_count", "", "count", "")

intrinsic("demote_if", "", "condition", "", CONVERGENT)
intrinsic("terminate_if", "", "condition", "", CONVERGENT)
intrinsic("is_helper_invocation", "1x1", "", "", ELIMINATE, CONVERGENT, DIVERGENT)
for derivative in ("ddx_coarse", "ddx_fine", "ddy_coarse", "ddy_fine"):
    intrinsic(derivative, "1x32", "value", "", ELIMINATE, CONVERGENT)

# The cell is base + index * stride. The index is never negative in bounds.
intrinsic("load_var", "1x32", "index", "variable base stride", ELIMINATE, DIVERGENT)
intrinsic("store_var", "", "index value", "variable base stride")
intrinsic("load_scratch", "1x32", "offset", "", ELIMINATE, DIVERGENT)
intrinsic("store_scratch", "", "offset value", "")

# The identity of one descriptor: a number that may be selected and compared.
intrinsic("resource_index", "1x32", "element", "resource", *PURE, ACCESS)

intrinsic("load_push_constant", "nxn", "offset", "", *PURE)
intrinsic("load_constant", "nxn", "offset", "", *PURE)
intrinsic("load_ubo", "nxn", "buffer offset", "", *PURE, ACCESS)
# One word of the thread's payload, once a back end has chosen what to push.
intrinsic("load_pushed", "1x32", "", "base", *PURE)

# An atomic's `compare` is NIR_NONE except for compare_exchange.
for space, address in (("ssbo", "buffer offset"), ("shared", "offset"), ("global", "low high")):
    intrinsic(f"load_{space}", "nxn", address, "bytes", ELIMINATE, ACCESS)
    intrinsic(f"store_{space}", "", f"{address} values[]", "bytes", WRITES, ACCESS)
    intrinsic(f"{space}_atomic", "1x32", f"{address} value compare", "atomic",
              WRITES, DIVERGENT, ACCESS)
    # On 64 bits, as halves. Only compare_exchange looks at `compare`.
    if space != "shared":
        intrinsic(f"{space}_wide_atomic", "2x32",
                  f"{address} value_low value_high compare_low compare_high", "atomic",
                  WRITES, DIVERGENT, ACCESS)
intrinsic("ssbo_size", "1x32", "buffer", "", *PURE, ACCESS)

# What nir_lower_doubles leaves to hardware that has doubles. A 64-bit source is
# two of these, its low half first.
for name, result in (("alu", "2x32"), ("to_word", "1x32"), ("compare", "1x1")):
    intrinsic(f"double_{name}", result, "words[]", "double_op", *PURE)

intrinsic("barrier", "", "", "memory workgroup interlock", CONVERGENT)
intrinsic("load_clock", "2x32", "", "")

# Sources are as `enum nir_tex_src` says. With implicit level of detail (sample,
# bias, query_lod) it is convergent. `component` is the one that a gather reads.
# A depth comparison that is no gather has one component; size as many as the
# image has dimensions and layers; query_lod two; levels and samples one.
intrinsic("tex", "nx32", "srcs[]", "texop dim arrayed texel component bindless bindless_sampler",
          *PURE, ACCESS)

# Unused coordinates are NIR_NONE. A cube's z counts faces.
IMAGE = "dim arrayed texel format bindless"
intrinsic("image_load", "nx32", "image x y z sample", IMAGE, ELIMINATE, ACCESS)
intrinsic("image_store", "", "image x y z sample values[]", IMAGE, WRITES, ACCESS)
intrinsic("image_atomic", "1x32", "image x y z sample value compare", IMAGE + " atomic",
          WRITES, DIVERGENT, ACCESS)


def subgroup(name: str, result: str, srcs: str, indices: str, *flags: str) -> None:
    intrinsic(name, result, srcs, indices, ELIMINATE, CONVERGENT, *flags)


# No subgroup is wider than 32, so a ballot is one word. Only votes and ballots
# take booleans: the others get them as integers.
subgroup("elect", "1x1", "", "", DIVERGENT)
subgroup("ballot", "1x32", "condition", "", UNIFORM)
subgroup("vote_any", "1x1", "condition", "", UNIFORM)
subgroup("vote_all", "1x1", "condition", "", UNIFORM)
subgroup("read_first_invocation", "1xs", "value", "", UNIFORM)
subgroup("read_invocation", "1xs", "value lane", "", UNIFORM)
subgroup("shuffle", "1xs", "value lane", "")
subgroup("reduce", "1xs", "value", "reduction cluster")
subgroup("inclusive_scan", "1xs", "value", "reduction", DIVERGENT)
subgroup("exclusive_scan", "1xs", "value", "reduction", DIVERGENT)
# `component` is the lane of the quad, or what its number is xored with.
subgroup("quad_broadcast", "1xs", "value", "component")
subgroup("quad_swap", "1xs", "value", "component")

# What the front end adds to a shader that is to be checked as it runs.
# nir_insert_probes() replaces them all.
intrinsic("load_poison", "1x32", "", "", *PURE, DIVERGENT)
intrinsic("read_variable", "1xs", "value", "base", *PURE)  # `base` tells places apart.
# These two are mistakes where the condition holds.
intrinsic("stray_index", "", "condition index length", "")
intrinsic("unrelated_pointers", "", "condition first second", "")
intrinsic("subgroup_barrier", "", "", "")
intrinsic("print_argument", "", "low high", "base")  # `base` is its size in bits.
intrinsic("print_format", "", "", "")

# Shows the first `component` values to whoever watches the shader run. `base`
# numbers its nir_probe.
intrinsic("probe", "", "condition values[]", "base component")
intrinsic("probe_with_reply", "1x32", "values[]", "base component", DIVERGENT)
intrinsic("probe_thread", "", "", "base")
