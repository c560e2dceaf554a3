/* Atomics and barriers. */
#include "compiler/spirv/vtn_private.h"

#define RELEASES                                                               \
   (SpvMemorySemanticsReleaseMask | SpvMemorySemanticsAcquireReleaseMask |     \
    SpvMemorySemanticsSequentiallyConsistentMask)
#define ACQUIRES                                                               \
   (SpvMemorySemanticsAcquireMask | SpvMemorySemanticsAcquireReleaseMask |     \
    SpvMemorySemanticsSequentiallyConsistentMask)

static unsigned
ordered_memory(const struct vtn_builder *b, uint32_t semantics)
{
   unsigned memory = 0;

   if (semantics & SpvMemorySemanticsUniformMemoryMask)
      memory |= VTN_MEMORY_BUFFERS;
   if (semantics & SpvMemorySemanticsImageMemoryMask)
      memory |= VTN_MEMORY_IMAGES;
   if (semantics & SpvMemorySemanticsWorkgroupMemoryMask &&
       b->info->stage == SHADER_COMPUTE)
      memory |= VTN_MEMORY_SHARED;
   if (semantics & SpvMemorySemanticsOutputMemoryMask &&
       b->info->stage == SHADER_TESS_CONTROL)
      memory |= VTN_MEMORY_SHARED;
   return memory;
}

void
vtn_handle_barrier(struct vtn_builder *b)
{
   bool is_control = b->in.op == SpvOpControlBarrier;

   if (!is_control && b->in.op != SpvOpMemoryBarrier)
      vtn_unknown_instruction(b);

   bool waits = is_control && vtn_constant_operand(b, 1) == SpvScopeWorkgroup;
   unsigned memory =
      ordered_memory(b, vtn_constant_operand(b, is_control ? 3 : 2));

   if (waits && b->info->stage != SHADER_TESS_CONTROL)
      vtn_require_stage(b, SHADER_COMPUTE);
   /* GLSL's barrier() orders shared memory, which old glslang left unsaid. */
   if (waits && !b->module->vulkan_memory_model)
      memory |= VTN_MEMORY_SHARED;
   if (waits || memory)
      nir_barrier(&b->nb, memory, waits, false);
}

static enum nir_atomic
atomic_kind(const struct vtn_builder *b)
{
   switch (b->in.op) {
   case SpvOpAtomicLoad: return NIR_ATOMIC_IOR;
   case SpvOpAtomicStore:
   case SpvOpAtomicExchange: return NIR_ATOMIC_EXCHANGE;
   case SpvOpAtomicCompareExchange: return NIR_ATOMIC_COMPARE_EXCHANGE;
   case SpvOpAtomicIIncrement:
   case SpvOpAtomicIDecrement:
   case SpvOpAtomicIAdd:
   case SpvOpAtomicISub: return NIR_ATOMIC_IADD;
   case SpvOpAtomicSMin: return NIR_ATOMIC_IMIN;
   case SpvOpAtomicUMin: return NIR_ATOMIC_UMIN;
   case SpvOpAtomicSMax: return NIR_ATOMIC_IMAX;
   case SpvOpAtomicUMax: return NIR_ATOMIC_UMAX;
   case SpvOpAtomicAnd: return NIR_ATOMIC_IAND;
   case SpvOpAtomicOr: return NIR_ATOMIC_IOR;
   case SpvOpAtomicXor: return NIR_ATOMIC_IXOR;
   default: vtn_unknown_instruction(b);
   }
}

static nir_ref
atomic_value(struct vtn_builder *b, const struct vtn_type *type)
{
   nir_builder *nb = &b->nb;

   switch (b->in.op) {
   case SpvOpAtomicLoad: return nir_imm_int(nb, 0);
   case SpvOpAtomicIIncrement: return nir_imm_int(nb, 1);
   case SpvOpAtomicIDecrement: return nir_imm_int(nb, UINT32_MAX);
   case SpvOpAtomicStore: return *vtn_typed_operand(b, 4, type);
   case SpvOpAtomicCompareExchange: return *vtn_typed_operand(b, 7, type);
   case SpvOpAtomicISub: return nir_ineg(nb, *vtn_typed_operand(b, 6, type));
   default: return *vtn_typed_operand(b, 6, type);
   }
}

static nir_op
atomic_op(const struct vtn_builder *b, enum vtn_mode mode)
{
   switch (mode) {
   case VTN_MODE_SSBO: return nir_op_ssbo_atomic;
   case VTN_MODE_SHARED: return nir_op_shared_atomic;
   case VTN_MODE_GLOBAL: return nir_op_global_atomic;
   case VTN_MODE_TEXEL: return nir_op_image_atomic;
   default: vtn_fail(b, "its pointer is to memory that has no atomics");
   }
}

static nir_ref
read_modify_write(struct vtn_builder *b, const struct vtn_pointer *at,
                  enum nir_atomic kind, nir_ref value)
{
   nir_builder *nb = &b->nb;
   nir_op op = atomic_op(b, at->mode);
   uint64_t indices = nir_pack_atomic(kind);
   nir_ref srcs[VTN_POINTER_REFS + 2];
   unsigned count = VTN_POINTER_REFS;

   if (at->mode == VTN_MODE_TEXEL) {
      memcpy(srcs, at->refs, sizeof(at->refs));
      indices |= vtn_image_indices(at->outer, 0);
   } else {
      count = vtn_address(b, at, srcs);
   }
   srcs[count++] = value;
   srcs[count++] = kind == NIR_ATOMIC_COMPARE_EXCHANGE
                      ? *vtn_typed_operand(b, 8, at->type)
                      : NIR_NONE;

   nb->flags = vtn_pointer_access_flags(b, at) & ~NIR_READ_ONLY;
   return nir_build(nb, op, 1, 32, srcs, count, indices);
}

/* A helper invocation's load works, so an atomic load must be a real one. */
static nir_ref
load_atomically(struct vtn_builder *b, const struct vtn_pointer *at)
{
   nir_ref value;

   if (at->mode != VTN_MODE_TEXEL) {
      vtn_load(b, at, VTN_VOLATILE, &value);
      return value;
   }
   b->nb.flags = vtn_access_flags(b, at->refs[VTN_BASE], VTN_VOLATILE);
   return nir_build(&b->nb, nir_op_image_load, 1, 32, at->refs,
                    VTN_POINTER_REFS, vtn_image_indices(at->outer, 0));
}

static void
check_atomic_type(const struct vtn_builder *b, const struct vtn_type *type,
                  enum nir_atomic kind)
{
   bool only_moves = kind == NIR_ATOMIC_EXCHANGE || b->in.op == SpvOpAtomicLoad;

   vtn_require(
      b,
      type->bit_size == 32 &&
         (type->kind == VTN_INT || (type->kind == VTN_FLOAT && only_moves)),
      "its pointer must be to a 32-bit integer");
}

void
vtn_handle_atomic(struct vtn_builder *b)
{
   enum nir_atomic kind = atomic_kind(b);
   bool is_store = b->in.op == SpvOpAtomicStore;
   const struct vtn_pointer *at = vtn_pointer_operand(b, is_store ? 1 : 3);
   uint32_t semantics = vtn_constant_operand(b, is_store ? 3 : 5);
   unsigned memory = ordered_memory(b, semantics);
   nir_ref result = NIR_NONE;

   check_atomic_type(b, at->type, kind);
   nir_ref value = atomic_value(b, at->type);
   if (memory && semantics & RELEASES)
      nir_barrier(&b->nb, memory, false, false);

   if (b->in.op == SpvOpAtomicLoad)
      result = load_atomically(b, at);
   else if (is_store && at->mode != VTN_MODE_TEXEL)
      vtn_store(b, at, VTN_VOLATILE, &value);
   else
      result = read_modify_write(b, at, kind, value);

   if (memory && semantics & ACQUIRES)
      nir_barrier(&b->nb, memory, false, false);
   if (!is_store)
      *vtn_vector_result(b, at->type->base, 32, 1) = result;
}
