/* The probes of accesses to descriptors, shared memory and addresses. */
#include "compiler/nir/check/nir_probe_builder.h"

#define MOST_SRCS (NIR_TEX_SRC_COUNT + NIR_MAX_COMPONENTS)

enum space {
   NO_SPACE,
   BUFFER,
   SHARED,
   GLOBAL,
   TEXELS,
};

static enum space
space_of(nir_op op)
{
   switch (op) {
   case nir_op_load_ubo:
   case nir_op_load_ssbo:
   case nir_op_store_ssbo:
   case nir_op_ssbo_atomic:
   case nir_op_ssbo_wide_atomic:
   case nir_op_ssbo_size: return BUFFER;
   case nir_op_load_shared:
   case nir_op_store_shared:
   case nir_op_shared_atomic: return SHARED;
   case nir_op_load_global:
   case nir_op_store_global:
   case nir_op_global_atomic:
   case nir_op_global_wide_atomic: return GLOBAL;
   case nir_op_tex:
   case nir_op_image_load:
   case nir_op_image_store:
   case nir_op_image_atomic: return TEXELS;
   default: return NO_SPACE;
   }
}

static enum nir_access
access_of(const nir_instr *instr)
{
   if (!(nir_op_infos[instr->op].flags & NIR_OP_WRITES_MEMORY))
      return NIR_ACCESS_READ;
   return instr->bit_size ? NIR_ACCESS_ATOMIC : NIR_ACCESS_WRITE;
}

static unsigned
scalar_bytes(const nir_shader *s, const nir_instr *instr)
{
   if (!instr->bit_size)
      instr = nir_instr_at(s, nir_srcs(s, instr)[instr->num_srcs - 1]);
   return instr->bit_size / 8;
}

static unsigned
bytes_moved(const nir_shader *s, const nir_instr *instr)
{
   unsigned count = instr->bit_size
                       ? instr->num_components
                       : instr->num_srcs - nir_count_address_srcs(instr->op);
   return count * scalar_bytes(s, instr);
}

/* The source that is an offset into the descriptor's buffer, or 0 if there is
 * none or nothing depends on it.
 */
static unsigned
offset_src(const struct nir_prober *p, const nir_instr *instr)
{
   if (instr->op == nir_op_ssbo_size)
      return 0;
   if (space_of(instr->op) == BUFFER)
      return p->options->bounds ||
             (p->tracks_buffers && instr->op != nir_op_load_ubo);
   if (nir_index_dim(instr) != NIR_DIM_BUFFER)
      return 0;
   if (instr->op != nir_op_tex)
      return p->options->bounds || p->tracks_buffers;
   return p->options->bounds && nir_index_texop(instr) == NIR_TEXOP_FETCH
             ? NIR_TEX_COORD
             : 0;
}

/* ---- Accesses that need no probe ---- */

#define NOT_FIXED UINT64_MAX

static bool
is_fixed_descriptor(const nir_shader *s, nir_ref descriptor)
{
   return nir_op_at(s, descriptor) == nir_op_resource_index &&
          nir_is_const(s, nir_src_at(s, descriptor, 0));
}

/* How much of its descriptor an access needs, if that is all there is to check.
 */
static uint64_t
fixed_reach(const struct nir_prober *p, nir_ref ref)
{
   const nir_shader *s = p->b->from;
   const nir_instr *instr = nir_instr_at(s, ref);
   const nir_ref *srcs = nir_srcs(s, instr);
   enum space space = space_of(instr->op);

   if ((space != BUFFER && space != TEXELS) || !is_fixed_descriptor(s, srcs[0]))
      return NOT_FIXED;
   /* An atomic on an image may order accesses to buffers. */
   if (p->tracks_buffers &&
       (instr->op == nir_op_image_atomic || instr->flags & NIR_VOLATILE))
      return NOT_FIXED;
   if (!offset_src(p, instr))
      return 0;
   if (instr->op != nir_op_load_ubo || !nir_is_const(s, srcs[1]))
      return NOT_FIXED;
   return nir_const_value(s, srcs[1]) + bytes_moved(s, instr);
}

struct cover {
   nir_ref access, scope_end;
   uint64_t reach;
};

/* Uniforms cost a shader nothing to read, so a probe for each would cost many
 * times the shader. In each block, only the one that reaches furthest gets one,
 * and only if no earlier probe has covered it.
 */
static void
find_covered(struct nir_prober *p)
{
   const nir_shader *s = p->b->from;
   struct cover *covers =
      arena_zalloc(p->b->scratch, struct cover, s->instrs.count);
   nir_ref ends[NIR_MAX_DEPTH + 1] = {s->instrs.count}, block = NIR_NONE;
   unsigned depth = 0;

   nir_foreach_ref(s, ref) {
      nir_op op = nir_op_at(s, ref);
      depth -= op == nir_op_else || op == nir_op_endif || op == nir_op_endloop;
      if (op == nir_op_if || op == nir_op_else || op == nir_op_loop)
         ends[++depth] = nir_marker_link(s, ref);
      if (nir_op_infos[op].flags & NIR_OP_CONTROL_FLOW ||
          op == nir_op_demote_if || op == nir_op_terminate_if)
         block = ref;

      uint64_t reach = fixed_reach(p, ref);
      if (reach == NOT_FIXED)
         continue;

      struct cover *cover = &covers[nir_src_at(s, ref, 0)];
      if (ref < cover->scope_end && reach <= cover->reach) {
         p->is_covered[ref] = true;
         continue;
      }
      p->is_covered[cover->access] |= cover->access > block;
      *cover = (struct cover){ref, ends[depth], reach};
   }
}

void
nir_survey_accesses(struct nir_prober *p)
{
   const nir_shader *s = p->b->from;

   p->tracks_buffers = p->options->races && s->info.stage == SHADER_COMPUTE;
   p->is_covered = arena_zalloc(p->b->scratch, bool, s->instrs.count);
   find_covered(p);
}

/* ---- Probes ---- */

/* Invocations that write the same value do not race. */
static nir_ref
hash_data(const struct nir_prober *p, const nir_instr *instr,
          const nir_ref *srcs)
{
   nir_builder *b = p->b;
   nir_ref hash = NIR_NONE, words[2];

   if (!p->tracks_buffers || access_of(instr) != NIR_ACCESS_WRITE ||
       (space_of(instr->op) == TEXELS && !offset_src(p, instr)))
      return NIR_NONE;

   for (unsigned i = nir_count_address_srcs(instr->op); i < instr->num_srcs;
        i++) {
      unsigned count = nir_split_into_words(b, srcs[i], words);
      for (unsigned j = 0; j < count; j++) {
         hash = hash ? nir_iadd(b, nir_with_imm(imul, b, hash, 31337), words[j])
                     : words[j];
      }
   }
   return hash;
}

/* Returns whether a buffer that was selected exists, and else NIR_NONE. */
static nir_ref
probe_descriptors(struct nir_prober *p, nir_ref ref, struct nir_probe probe,
                  const nir_ref *srcs)
{
   const nir_instr *instr = nir_instr_at(p->b->from, ref);
   unsigned offset = offset_src(p, instr);

   probe.kind = NIR_PROBE_DESCRIPTOR;
   probe.is_texel = space_of(instr->op) == TEXELS;
   probe.is_non_uniform = instr->flags & NIR_NON_UNIFORM;
   if (offset)
      probe.bytes = probe.is_texel ? 1 : bytes_moved(p->b->from, instr);

   nir_ref element = nir_descriptor_argument(p->b, srcs[0], probe.resources);
   struct nir_arguments arguments = NIR_ARGUMENTS(
      element, offset ? srcs[offset] : NIR_NONE, hash_data(p, instr, srcs));
   if (!probe.is_texel && probe.resources[0] == NIR_PROBE_SELECTED)
      return nir_with_imm(ine, p->b, nir_ask(p, probe, arguments), 0);
   if (!p->is_covered[ref])
      nir_send(p, probe, arguments);

   nir_ref sampler = instr->op == nir_op_tex ? srcs[NIR_TEX_SAMPLER] : NIR_NONE;
   if (sampler && sampler != srcs[0]) {
      probe.is_sampler = true;
      element = nir_descriptor_argument(p->b, sampler, probe.resources);
      nir_send(p, probe, NIR_ARGUMENTS(element));
   }
   return NIR_NONE;
}

static nir_ref
rebuild(nir_builder *b, const nir_instr *instr, const nir_ref *srcs)
{
   b->flags = instr->flags;
   return nir_build(b, instr->op, instr->num_components, instr->bit_size, srcs,
                    instr->num_srcs, instr->value);
}

static void
probe_shared(struct nir_prober *p, nir_ref ref, struct nir_probe probe,
             const nir_ref *srcs)
{
   const nir_instr *instr = nir_instr_at(p->b->from, ref);

   probe.kind = NIR_PROBE_SHARED;
   probe.bytes = bytes_moved(p->b->from, instr);
   probe.origins = p->taint.own[ref];
   nir_send(p, probe, NIR_ARGUMENTS(srcs[0], hash_data(p, instr, srcs)));
}

/* Returns whether the address is good. */
static nir_ref
probe_address(struct nir_prober *p, const nir_instr *instr,
              struct nir_probe probe, const nir_ref *srcs)
{
   probe.kind = NIR_PROBE_ADDRESS;
   probe.bytes = bytes_moved(p->b->from, instr);

   nir_ref reply = nir_ask(
      p, probe, NIR_ARGUMENTS(srcs[0], srcs[1], hash_data(p, instr, srcs)));
   return nir_with_imm(ine, p->b, reply, 0);
}

static nir_ref
rebuild_if(nir_builder *b, nir_ref condition, const nir_instr *instr,
           const nir_ref *srcs)
{
   unsigned count = instr->num_components;
   nir_ref values[NIR_MAX_COMPONENTS];
   nir_ref zero = nir_imm(b, count ? instr->bit_size : 32, 0);

   b->flags = 0;
   nir_push_if(b, condition);
   nir_ref result = rebuild(b, instr, srcs);
   for (unsigned i = 0; i < count; i++)
      values[i] = nir_extract(b, result, i);
   nir_pop_if(b);

   for (unsigned i = 0; i < count; i++)
      values[i] = nir_if_phi(b, values[i], zero);
   return count ? nir_vec_of(b, values, count) : NIR_NONE;
}

bool
nir_probe_access(struct nir_prober *p, nir_ref ref)
{
   nir_builder *b = p->b;
   const nir_instr *instr = nir_instr_at(b->from, ref);
   struct nir_probe probe = {.access = access_of(instr)};
   enum space space = space_of(instr->op);
   nir_ref srcs[MOST_SRCS] = {NIR_NONE};

   if (space == NO_SPACE)
      return false;
   probe.scalar_bytes = scalar_bytes(b->from, instr);
   for (unsigned i = 0; i < instr->num_srcs; i++)
      srcs[i] = nir_mapped_src(b, ref, i);

   /* A stray address or pointer would fault the GPU, so it is skipped. */
   nir_ref is_safe = NIR_NONE;
   if (space == SHARED)
      probe_shared(p, ref, probe, srcs);
   else if (space == GLOBAL)
      is_safe = probe_address(p, instr, probe, srcs);
   else
      is_safe = probe_descriptors(p, ref, probe, srcs);

   b->map[ref] =
      is_safe ? rebuild_if(b, is_safe, instr, srcs) : rebuild(b, instr, srcs);
   return true;
}
