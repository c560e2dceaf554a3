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
   /* A fence of this scope serves only lanes that count on running together. */
   if (b->options->check && vtn_constant_operand(b, 1) == SpvScopeSubgroup)
      nir_subgroup_barrier(&b->nb);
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
   case SpvOpAtomicFMinEXT: return NIR_ATOMIC_FMIN;
   case SpvOpAtomicFMaxEXT: return NIR_ATOMIC_FMAX;
   case SpvOpAtomicFAddEXT: return NIR_ATOMIC_COMPARE_EXCHANGE; /* In a loop. */
   default: vtn_unknown_instruction(b);
   }
}

static nir_ref
atomic_value(struct vtn_builder *b, const struct vtn_type *type)
{
   nir_builder *nb = &b->nb;

   switch (b->in.op) {
   case SpvOpAtomicLoad: return nir_imm(nb, type->bit_size, 0);
   case SpvOpAtomicIIncrement: return nir_imm(nb, type->bit_size, 1);
   case SpvOpAtomicIDecrement: return nir_imm(nb, type->bit_size, UINT64_MAX);
   case SpvOpAtomicStore: return *vtn_typed_operand(b, 4, type);
   case SpvOpAtomicCompareExchange: return *vtn_typed_operand(b, 7, type);
   case SpvOpAtomicISub: return nir_ineg(nb, *vtn_typed_operand(b, 6, type));
   default: return *vtn_typed_operand(b, 6, type);
   }
}

/* An atomic's opcode, and its sources up to the data. */
struct site {
   nir_op op;
   nir_ref srcs[VTN_POINTER_REFS + 4];
   unsigned num_srcs;
   uint64_t indices;
   uint16_t flags;
};

static nir_op
atomic_op(const struct vtn_builder *b, const struct vtn_pointer *at)
{
   bool is_wide = at->type->bit_size == 64;

   switch (at->mode) {
   case VTN_MODE_SSBO:
      return is_wide ? nir_op_ssbo_wide_atomic : nir_op_ssbo_atomic;
   case VTN_MODE_GLOBAL:
      return is_wide ? nir_op_global_wide_atomic : nir_op_global_atomic;
   case VTN_MODE_SHARED:
      if (is_wide)
         vtn_unsupported(
            b, "64-bit atomics on workgroup memory are not supported");
      return nir_op_shared_atomic;
   case VTN_MODE_TEXEL: return nir_op_image_atomic;
   default: vtn_fail(b, "its pointer is to memory that has no atomics");
   }
}

static struct site
locate(struct vtn_builder *b, const struct vtn_pointer *at)
{
   struct site site = {.op = atomic_op(b, at), .num_srcs = VTN_POINTER_REFS};

   vtn_check_index(b, at);
   site.flags = vtn_pointer_access_flags(b, at) & ~NIR_READ_ONLY;
   if (at->mode == VTN_MODE_TEXEL) {
      vtn_require(b, at->type->bit_size == 32, "a texel has 32 bits");
      memcpy(site.srcs, at->refs, sizeof(at->refs));
      site.indices = vtn_image_indices(at->outer, 0);
   } else {
      site.num_srcs = vtn_address(b, at, site.srcs);
   }
   return site;
}

static nir_ref
build_atomic(nir_builder *nb, struct site site, enum nir_atomic kind,
             nir_ref value, nir_ref compare)
{
   unsigned words = nir_bit_size(nb, value) / 32;
   const nir_ref data[] = {value,
                           compare || words == 1 ? compare : nir_undef(nb, 64)};

   for (unsigned i = 0; i < 2; i++) {
      site.srcs[site.num_srcs++] =
         words == 1 ? data[i] : nir_unpack_64_low(nb, data[i]);
      if (words == 2)
         site.srcs[site.num_srcs++] = nir_unpack_64_high(nb, data[i]);
   }

   nb->flags = site.flags;
   nir_ref old = nir_build(nb, site.op, words, 32, site.srcs, site.num_srcs,
                           site.indices | nir_pack_atomic(kind));
   nir_ref low = nir_extract(nb, old, 0);
   return words == 1 ? old : nir_pack_64(nb, low, nir_extract(nb, old, 1));
}

static nir_ref
combine_floats(struct vtn_builder *b, nir_ref old, nir_ref value)
{
   b->nb.flags = NIR_EXACT;
   switch (b->in.op) {
   case SpvOpAtomicFAddEXT: return nir_fadd(&b->nb, old, value);
   case SpvOpAtomicFMinEXT: return nir_fmin(&b->nb, old, value);
   case SpvOpAtomicFMaxEXT: return nir_fmax(&b->nb, old, value);
   default: return value;
   }
}

/* Moves a site to the word that holds its half, and returns the half's shift.
 */
static nir_ref
widen_site(nir_builder *nb, struct site *site)
{
   nir_ref *offset =
      &site->srcs[site->op == nir_op_global_atomic ? 0 : site->num_srcs - 1];
   nir_ref inside = nir_iand(nb, *offset, nir_imm_int(nb, 2));

   *offset = nir_iand(nb, *offset, nir_imm_int(nb, ~3u));
   return nir_ishl(nb, inside, nir_imm_int(nb, 3));
}

static nir_ref
half_at(nir_builder *nb, nir_ref word, nir_ref shift)
{
   return nir_u2u(nb, 16, nir_ushr(nb, word, shift));
}

static nir_ref
combine_half(struct vtn_builder *b, nir_ref word, nir_ref shift, nir_ref value)
{
   nir_builder *nb = &b->nb;
   nir_ref old = half_at(nb, word, shift);
   nir_ref change = nir_ixor(nb, old, combine_floats(b, old, value));
   return nir_ixor(nb, word, nir_ishl(nb, nir_u2u(nb, 32, change), shift));
}

/* Compares and exchanges until nothing has come in between. The first guess is
 * zero, which costs no more than a load would.
 */
static nir_ref
update_in_loop(struct vtn_builder *b, struct site site, nir_ref value)
{
   nir_builder *nb = &b->nb;
   bool is_half = nir_bit_size(nb, value) == 16;
   nir_ref shift = is_half ? widen_site(nb, &site) : NIR_NONE;
   nir_ref zero = is_half ? nir_imm_int(nb, 0) : nir_imm_like(nb, value, 0);

   /* A helper invocation's atomics do nothing, so it would never finish. */
   nir_ref is_helper = b->info->stage == SHADER_FRAGMENT
                          ? nir_is_helper_invocation(nb)
                          : nir_imm_bool(nb, false);
   nb->flags = 0;
   nir_push_loop(nb);
   nir_ref guess = nir_loop_phi(nb, zero);
   nir_break_if(nb, is_helper);
   nir_ref wanted = is_half ? combine_half(b, guess, shift, value)
                            : combine_floats(b, guess, value);
   nir_ref found =
      build_atomic(nb, site, NIR_ATOMIC_COMPARE_EXCHANGE, wanted, guess);
   nir_break_if(nb, nir_ieq(nb, found, guess));
   nir_set_back_edge(nb, guess, found);
   nir_pop_loop(nb);

   nir_ref old = nir_exit_phi(nb, (nir_ref[]){guess, guess}, 2);
   return is_half ? half_at(nb, old, shift) : old;
}

static bool
computes_with_floats(SpvOp op)
{
   return op == SpvOpAtomicFAddEXT || op == SpvOpAtomicFMinEXT ||
          op == SpvOpAtomicFMaxEXT;
}

/* The IR's only atomics on floats are the minimum and maximum of a word that is
 * no texel, and it has none on halves.
 */
static nir_ref
read_modify_write(struct vtn_builder *b, const struct vtn_pointer *at,
                  enum nir_atomic kind, nir_ref value)
{
   struct site site = locate(b, at);
   unsigned bit_size = at->type->bit_size;

   if (bit_size == 16 || b->in.op == SpvOpAtomicFAddEXT ||
       (computes_with_floats(b->in.op) &&
        (bit_size == 64 || at->mode == VTN_MODE_TEXEL)))
      return update_in_loop(b, site, value);

   nir_ref compare = kind == NIR_ATOMIC_COMPARE_EXCHANGE
                        ? *vtn_typed_operand(b, 8, at->type)
                        : NIR_NONE;
   return build_atomic(&b->nb, site, kind, value, compare);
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
   bool needs_float = computes_with_floats(b->in.op);

   if (type->kind == VTN_FLOAT && (needs_float || only_moves))
      return;

   /* SPIR-V wants a float here, but Zink 22.3 declares all memory as integers
    * and gives a float's bits in one. The opcode leaves no doubt.
    */
   vtn_require(b,
               !needs_float || (type->kind == VTN_INT && type->bit_size == 32),
               "its pointer must be to a float");
   vtn_require(b, type->kind == VTN_INT && type->bit_size >= 32,
               "its pointer must be to a 32- or 64-bit integer");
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

   /* An ordinary access to 64 bits is two. */
   bool is_whole = at->type->bit_size < 64;
   if (b->in.op == SpvOpAtomicLoad && is_whole)
      result = load_atomically(b, at);
   else if (is_store && is_whole && at->mode != VTN_MODE_TEXEL)
      vtn_store(b, at, VTN_VOLATILE, &value);
   else
      result = read_modify_write(b, at, kind, value);

   if (memory && semantics & ACQUIRES)
      nir_barrier(&b->nb, memory, false, false);
   enum vtn_kind base =
      computes_with_floats(b->in.op) ? VTN_FLOAT : at->type->base;
   if (!is_store)
      *vtn_vector_result(b, base, at->type->bit_size, 1) = result;
}
