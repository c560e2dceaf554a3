/* The validator. Nesting is checked first, so that the rest can trust it. */
#include "compiler/nir/nir_validate.h"

#include "compiler/nir/builder/nir_builder_state.h"

/* Names the instruction as the printer would. */
static bool
fail(const nir_shader *s, struct error *error, nir_ref ref, const char *why)
{
   uint32_t name = 0;
   for (nir_ref i = 1; i <= ref; i++)
      name += nir_instr_at(s, i)->bit_size && !nir_is_literal(s, i);

   return error_set(error, ERROR_INVALID, ref, "%s %s%%%u: %s",
                    nir_info_at(s, ref)->name,
                    nir_instr_at(s, ref)->bit_size ? "" : "after ", name, why);
}

struct nesting {
   nir_ref open[NIR_MAX_DEPTH + 1];
   unsigned depth, loops;
};

static const char *
nest(const nir_shader *s, struct nesting *n, nir_ref ref)
{
   nir_op open = nir_op_at(s, n->open[n->depth]);
   nir_op previous = nir_op_at(s, ref - 1);

   switch (nir_op_at(s, ref)) {
   case nir_op_loop: n->loops++; /* fallthrough */
   case nir_op_if:
      if (n->depth == NIR_MAX_DEPTH)
         return "nests too deeply";
      n->open[++n->depth] = ref;
      return NULL;
   case nir_op_else:
      n->open[n->depth] = ref;
      return open == nir_op_if ? NULL : "has no if";
   case nir_op_endif:
      n->depth--;
      return open == nir_op_else ? NULL : "has no else";
   case nir_op_endloop:
      n->depth--;
      n->loops--;
      return open == nir_op_loop ? NULL : "has no loop";
   case nir_op_break_if: return n->loops ? NULL : "is in no loop";
   case nir_op_store_output:
      return n->depth && s->info.stage != SHADER_GEOMETRY ? "is in control flow"
                                                          : NULL;
   case nir_op_phi:
      return previous == nir_op_phi || previous == nir_op_endif ||
                   previous == nir_op_loop || previous == nir_op_endloop
                ? NULL
                : "follows no endif, loop or endloop";
   default: return NULL;
   }
}

bool
nir_validate_nesting(const nir_shader *s, struct error *error)
{
   struct nesting n = {0};
   nir_foreach_ref(s, ref) {
      const char *why = nest(s, &n, ref);
      if (why)
         return fail(s, error, ref, why);
   }
   return !n.depth || fail(s, error, n.open[n.depth], "is never closed");
}

struct validator {
   const nir_shader *s;
   nir_shader linked;       /* A copy, with its links made afresh. */
   nir_ref *scope_end;      /* The last place where each value is visible. */
   nir_ref *previous_break; /* In the same loop; of a loop, its last one. */
};

static void
find_scopes(struct validator *v)
{
   const nir_shader *s = &v->linked;
   nir_ref ends[NIR_MAX_DEPTH + 1] = {s->instrs.count};
   unsigned depth = 0;

   nir_foreach_ref(s, ref) {
      nir_op op = nir_op_at(s, ref);
      nir_ref link = nir_marker_link(s, ref);
      if (op == nir_op_else || op == nir_op_endif || op == nir_op_endloop)
         depth--;
      if (op == nir_op_if || op == nir_op_else || op == nir_op_loop)
         ends[++depth] = link;
      if (op == nir_op_break_if) {
         v->previous_break[ref] = v->previous_break[link];
         v->previous_break[link] = ref;
      }
      v->scope_end[ref] = ends[nir_is_literal(s, ref) ? 0 : depth];
   }
}

static bool
is_visible(const struct validator *v, nir_ref value, nir_ref place)
{
   return value < place && place <= v->scope_end[value];
}

static const char *
check_phi(const struct validator *v, nir_ref ref, const nir_instr *phi)
{
   const nir_shader *s = v->s;
   nir_ref marker = nir_marker_link(s, ref), link = nir_marker_link(s, marker);
   bool is_exit = nir_op_at(s, marker) == nir_op_endloop;
   if (phi->num_srcs != (is_exit ? nir_loop_num_breaks(s, link) : 2))
      return "needs one source for each way in";

   /* Where each source is read: at a break, or at the end of an arm or body. */
   nir_ref edges[2] = {marker, link}, exit = link;
   if (nir_op_at(s, marker) == nir_op_endif) {
      edges[0] = nir_marker_link(s, link);
      edges[1] = marker;
   }

   for (unsigned i = phi->num_srcs; i-- > 0;) {
      nir_ref src = nir_srcs(s, phi)[i];
      exit = v->previous_break[exit];
      nir_ref place = is_exit ? exit : edges[i];
      if (nir_is_literal(s, src))
         place = MAX2(place, marker);
      if (!is_visible(v, src, place))
         return "a source is not visible on its edge";
      if (nir_instr_at(s, src)->bit_size != phi->bit_size)
         return "a source has the wrong size";
   }
   return NULL;
}

static bool
may_be_absent(const nir_instr *instr, unsigned src)
{
   enum {
      IMAGE_SAMPLE = 4
   };
   bool is_compare = src + 1 == instr->num_srcs &&
                     nir_index_atomic(instr) != NIR_ATOMIC_COMPARE_EXCHANGE;

   switch (instr->op) {
   case nir_op_tex: return true;
   case nir_op_ssbo_atomic:
   case nir_op_shared_atomic:
   case nir_op_global_atomic: return is_compare;
   case nir_op_image_atomic:
      return is_compare || (src > 0 && src <= IMAGE_SAMPLE);
   case nir_op_image_load:
   case nir_op_image_store: return src > 0 && src <= IMAGE_SAMPLE;
   default: return false;
   }
}

/* The size that a source must have, or 0 if it is free. */
static unsigned
required_src_size(const nir_shader *s, const nir_instr *instr, unsigned i)
{
   const struct nir_op_info *info = &nir_op_infos[instr->op];
   const nir_ref *srcs = nir_srcs(s, instr);

   if (info->flags & NIR_OP_ALU) {
      if (info->src_bits[i])
         return info->src_bits[i];
      unsigned size = nir_instr_at(s, srcs[info->sized_src])->bit_size;
      return info->src_types[i] == NIR_TYPE_FLOAT ? MAX2(size, 16) : size;
   }
   if (i >= info->num_srcs)
      return nir_instr_at(s, srcs[info->num_srcs])->bit_size;
   return info->src_bits[i];
}

static const char *
check_srcs(const struct validator *v, nir_ref ref, const nir_instr *instr)
{
   const nir_shader *s = v->s;
   const nir_ref *srcs = nir_srcs(s, instr);
   bool is_phi = instr->op == nir_op_phi;

   for (unsigned i = 0; i < instr->num_srcs; i++) {
      if (!srcs[i] && may_be_absent(instr, i))
         continue;
      if (srcs[i] >= s->instrs.count || !nir_instr_at(s, srcs[i])->bit_size)
         return "a source is no value";
      if (!is_phi && !is_visible(v, srcs[i], ref))
         return "a source is not visible here";

      unsigned components = nir_instr_at(s, srcs[i])->num_components;
      if (instr->op == nir_op_extract) {
         if (nir_index_component(instr) >= components)
            return "the source has no such component";
      } else if (components !=
                 (instr->op == nir_op_load_interpolated_input ? 2 : 1)) {
         return "a source has the wrong number of components";
      }
   }
   if (is_phi)
      return check_phi(v, ref, instr);

   for (unsigned i = 0; i < instr->num_srcs; i++) {
      unsigned size =
         instr->op == nir_op_tex ? 32 : required_src_size(s, instr, i);
      if (srcs[i] && size && nir_instr_at(s, srcs[i])->bit_size != size)
         return "a source has the wrong size";
   }
   return NULL;
}

static const char *
check_src_count(const nir_instr *instr, const struct nir_op_info *info)
{
   unsigned least = info->num_srcs, most = least;
   if (instr->op == nir_op_tex) {
      least = most = NIR_TEX_SRC_COUNT;
   } else if (instr->op == nir_op_vec) {
      least = most = MAX2(instr->num_components, 1);
   } else if (instr->op == nir_op_phi) {
      most = UINT16_MAX;
   } else if (info->has_src_list) {
      least += 1;
      most += NIR_MAX_COMPONENTS;
   }
   return instr->num_srcs < least || instr->num_srcs > most
             ? "has the wrong number of sources"
             : NULL;
}

static const char *
check_result(const nir_shader *s, const nir_instr *instr,
             const struct nir_op_info *info)
{
   unsigned components = instr->num_components, bits = instr->bit_size;
   if (info->num_components == NIR_SIZE_OPEN
          ? !components || components > NIR_MAX_COMPONENTS
          : components != info->num_components)
      return "has the wrong number of components";

   unsigned expected = info->bit_size;
   if (info->result_type == NIR_TYPE_FLOAT && bits < 16)
      expected = 32;
   else if (expected == NIR_SIZE_OF_SRC)
      expected = nir_instr_at(s, nir_srcs(s, instr)[info->sized_src])->bit_size;
   else if (expected == NIR_SIZE_OPEN)
      expected = is_power_of_two(bits) && (bits == 1 || bits >= 8) && bits <= 64
                    ? bits
                    : 32;
   return bits == expected ? NULL : "has the wrong size";
}

static const char *
check_indices(const nir_shader *s, const nir_instr *instr,
              const struct nir_op_info *info)
{
   if (instr->op == nir_op_const)
      return instr->value > bit_mask(instr->bit_size) ? "is too large" : NULL;

   uint64_t left = instr->value;
   foreach_bit(i, info->indices) {
      const struct nir_index_info *index = &nir_index_infos[i];
      if ((left >> index->shift & bit_mask(index->bits)) > index->max)
         return "an index is out of range";
      left &= ~(bit_mask(index->bits) << index->shift);
   }
   if (left)
      return "has an index that is not its own";

   if ((instr->op == nir_op_load_var || instr->op == nir_op_store_var) &&
       nir_index_variable(instr) >= s->variables.count)
      return "there is no such variable";
   if (instr->op == nir_op_resource_index &&
       nir_index_resource(instr) >= s->resources.count)
      return "there is no such resource";
   return NULL;
}

static const char *
check_instr(const struct validator *v, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(v->s, ref);
   const struct nir_op_info *info = &nir_op_infos[instr->op];
   if (instr->flags & ~info->instr_flags)
      return "has a flag that does not suit it";
   if (instr->line && instr->line >= v->s->lines.count)
      return "there is no such line";

   const char *why = check_src_count(instr, info);
   if (!why)
      why = check_srcs(v, ref, instr);
   if (!why)
      why = check_result(v->s, instr, info);
   if (!why && !(info->flags & NIR_OP_CONTROL_FLOW) && instr->op != nir_op_phi)
      why = check_indices(v->s, instr, info);
   return why;
}

bool
nir_validate(const nir_shader *s, arena *scratch, struct error *error)
{
   if (!nir_validate_nesting(s, error))
      return false;

   struct validator v = {
      .s = s,
      .linked = *s,
      .scope_end = arena_zalloc(scratch, nir_ref, s->instrs.count),
      .previous_break = arena_zalloc(scratch, nir_ref, s->instrs.count),
   };
   v.linked.instrs.data =
      arena_copy(scratch, s->instrs.data, s->instrs.count * sizeof(nir_instr));
   nir_link_markers(&v.linked);
   nir_foreach_ref(s, ref) {
      if (nir_instr_at(s, ref)->value != nir_instr_at(&v.linked, ref)->value)
         return fail(s, error, ref, "has a wrong link");
   }

   find_scopes(&v);
   nir_foreach_ref(s, ref) {
      const char *why = check_instr(&v, ref);
      if (why)
         return fail(s, error, ref, why);
   }
   return true;
}
