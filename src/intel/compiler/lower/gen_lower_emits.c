/* Turns what a geometry shader emits into writes to its URB entry.
 *
 * The entry has a bit for each vertex of a strip, set if the strip ends there,
 * or two for each point, which name its stream. They gather in a variable and
 * go out a word at a time. Where the code is straight, the count of vertices
 * and those bits fold to constants.
 */
#include "intel/compiler/lower/gen_link.h"

#define COUNT_SLOTS 2
#define CONTROL_BITS_PER_GRF 256

enum cell {
   COUNT,
   CONTROL,
   NUM_CELLS,
};

struct emitter {
   const struct gen_vertex_info *layout;
   uint32_t variable;
   uint32_t control_bits; /* For each vertex. */
   uint32_t first_vertex_slot, vertex_slots;
   nir_ref words[4 * SLOT_COUNT]; /* Of the vertex to come. */
};

/* Only points that are captured may be in another stream than the first. */
static bool
is_kept(const struct shader_info *info, const nir_instr *instr)
{
   return !nir_index_stream(instr) ||
          (info->feedback.buffers && info->primitive == PRIMITIVE_POINTS);
}

/* The last strip ends with the thread. */
static unsigned
count_control_bits(const nir_shader *s)
{
   unsigned loops = 0;
   bool has_cut = false;

   nir_foreach_ref(s, ref) {
      const nir_instr *instr = nir_instr_at(s, ref);
      loops += (instr->op == nir_op_loop) - (instr->op == nir_op_endloop);
      if (instr->op == nir_op_emit_vertex && nir_index_stream(instr) &&
          is_kept(&s->info, instr))
         return 2;

      has_cut |= instr->op == nir_op_end_primitive &&
                 s->info.primitive != PRIMITIVE_POINTS;
      if (has_cut && (loops || instr->op == nir_op_emit_vertex))
         return 1;
   }
   return 0;
}

static nir_ref
get(nir_builder *b, const struct emitter *e, enum cell cell)
{
   return nir_load_var(b, nir_imm_int(b, 0), e->variable, cell, 1);
}

static void
set(nir_builder *b, const struct emitter *e, enum cell cell, nir_ref value)
{
   nir_store_var(b, nir_imm_int(b, 0), value, e->variable, cell, 1);
}

static bool
has_several_control_words(const nir_builder *b, const struct emitter *e)
{
   return e->control_bits * b->from->info.output_vertices > 32;
}

/* Writes the word that has the bits of the last of `count` vertices. */
static void
write_control(nir_builder *b, const struct emitter *e, nir_ref count)
{
   nir_ref zero = nir_imm_int(b, 0), bits = get(b, e, CONTROL);
   nir_ref handle = nir_load_output_handle(b);

   if (!has_several_control_words(b, e)) {
      nir_write_entry(b, handle, zero, zero, &bits, 1, COUNT_SLOTS);
      return;
   }

   nir_push_if(b, nir_ine(b, count, zero));
   nir_ref last = nir_iadd(b, count, nir_imm_int(b, UINT32_MAX));
   nir_ref word =
      nir_ushr(b, last, nir_imm_int(b, e->control_bits == 1 ? 5 : 4));
   nir_ref mask =
      nir_ishl(b, nir_imm_int(b, 1), nir_iand(b, word, nir_imm_int(b, 3)));
   nir_write_entry(b, handle, nir_ushr(b, word, nir_imm_int(b, 2)), mask,
                   (nir_ref[]){bits, bits, bits, bits}, 4, COUNT_SLOTS);
   nir_pop_if(b);
}

static void
write_vertex(nir_builder *b, struct emitter *e, nir_ref count)
{
   nir_ref zero = nir_imm_int(b, 0);
   nir_ref offset = nir_imul(b, count, nir_imm_int(b, e->vertex_slots));

   for (unsigned slot = 0; slot < e->vertex_slots;
        slot += GEN_SLOTS_PER_WRITE) {
      nir_ref *words = &e->words[(size_t)4 * slot];
      unsigned length = 0;

      for (unsigned i = 0; i < 4 * GEN_SLOTS_PER_WRITE; i++) {
         if (!words[i])
            words[i] =
               slot == GEN_HEADER_SLOT && i < 4 ? zero : nir_undef(b, 32);
         if (nir_op_at(b->shader, words[i]) != nir_op_undef)
            length = i + 1;
      }
      if (length)
         nir_write_entry(b, nir_load_output_handle(b), offset, zero, words,
                         length, e->first_vertex_slot + slot);
   }
}

/* Vertices past the declared number would overwrite another's entry. */
static void
emit_vertex(nir_builder *b, struct emitter *e, unsigned stream)
{
   nir_ref count = get(b, e, COUNT), zero = nir_imm_int(b, 0);

   nir_push_if(
      b, nir_ult(b, count, nir_imm_int(b, b->from->info.output_vertices)));
   if (has_several_control_words(b, e)) {
      nir_ref in_word =
         nir_iand(b, count, nir_imm_int(b, 32 / e->control_bits - 1));
      nir_push_if(b, nir_ieq(b, in_word, zero));
      write_control(b, e, count);
      set(b, e, CONTROL, zero);
      nir_pop_if(b);
   }

   write_vertex(b, e, count);
   if (stream) {
      nir_ref bits =
         nir_ishl(b, nir_imm_int(b, stream), nir_iadd(b, count, count));
      set(b, e, CONTROL, nir_ior(b, get(b, e, CONTROL), bits));
   }
   set(b, e, COUNT, nir_iadd(b, count, nir_imm_int(b, 1)));
   nir_pop_if(b);
}

static void
end_strip(nir_builder *b, const struct emitter *e)
{
   nir_ref count = get(b, e, COUNT);
   nir_ref cut = nir_ishl(b, nir_umin(b, count, nir_imm_int(b, 1)),
                          nir_iadd(b, count, nir_imm_int(b, UINT32_MAX)));

   set(b, e, CONTROL, nir_ior(b, get(b, e, CONTROL), cut));
}

static void
note_output(const nir_builder *b, struct emitter *e, const nir_instr *store,
            nir_ref value)
{
   unsigned position = 4 * nir_index_slot(store) + nir_index_component(store);

   if (position >= 4 * SLOT_CULL_0)
      position +=
         4 * SLOT_CLIP_CULL_0 + b->from->info.clip_distances - 4 * SLOT_CULL_0;
   e->words[gen_vertex_word(e->layout, position / 4, position % 4)] = value;
}

static nir_ref
lower_instr(nir_builder *b, const nir_instr *instr, const nir_ref *srcs,
            void *data)
{
   struct emitter *e = data;

   switch (instr->op) {
   case nir_op_store_output: note_output(b, e, instr, srcs[0]); break;
   case nir_op_emit_vertex:
      if (is_kept(&b->from->info, instr))
         emit_vertex(b, e, nir_index_stream(instr));
      memset(e->words, 0, sizeof(e->words));
      break;
   case nir_op_end_primitive:
      if (e->control_bits == 1 && !nir_index_stream(instr))
         end_strip(b, e);
      break;
   default: return NIR_UNCHANGED;
   }
   return NIR_NONE;
}

void
gen_lower_emits(nir_builder *b, struct gen_kernel *kernel)
{
   uint32_t vertices = b->from->info.output_vertices;
   struct emitter e = {
      .layout = &kernel->vertex,
      .variable = b->shader->variables.count,
      .control_bits = count_control_bits(b->from),
      .vertex_slots = ALIGN_UP(kernel->vertex.num_urb_slots, 2),
   };

   kernel->entry.control_grfs =
      DIV_ROUND_UP(e.control_bits * vertices, CONTROL_BITS_PER_GRF);
   e.first_vertex_slot = COUNT_SLOTS + 2 * kernel->entry.control_grfs;
   kernel->entry.output_bytes =
      (e.first_vertex_slot + vertices * e.vertex_slots) * GEN_SLOT_BYTES;

   vec_push(b->arena, &b->shader->variables, {NUM_CELLS});
   set(b, &e, COUNT, nir_imm_int(b, 0));
   set(b, &e, CONTROL, nir_imm_int(b, 0));
   nir_lower(b, &(struct nir_lowering){lower_instr, &e}, 1);

   nir_ref count = get(b, &e, COUNT);
   if (kernel->entry.control_grfs)
      write_control(b, &e, count);
   nir_set_vertex_count(b, count);
}
