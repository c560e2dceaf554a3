/* Turns accesses to the words of vertices and patches into URB messages of up
 * to two slots. Equal reads of inputs merge by themselves. A control shader's
 * writes wait, and answer its reads, until something else may see them: an
 * access at another offset, control flow or a barrier.
 */
#include "intel/compiler/lower/gen_link.h"

/* The start of a patch arrives in an evaluation thread's payload. */
#define MAX_PUSHED_SLOTS 32

#define WORDS_PER_MESSAGE (4 * GEN_SLOTS_PER_WRITE)

/* Bounds the registers that waiting writes hold. */
#define WINDOW_SLOTS 8u

struct place {
   nir_ref handle, offset;
   uint32_t slot, component;
};

struct lowering {
   nir_builder *b;
   const struct gen_entry_layouts *layouts;

   /* The words that wait to be written, in a window of slots. The last slot's
    * partner is always empty.
    */
   nir_ref write_offset, unwritten[4 * (WINDOW_SLOTS + 1)];
   uint32_t first_slot;
   uint64_t waiting_slots;

   struct place read_at;
   nir_ref last_read;
};

/* The words of the header that the tessellator reads for each domain. The
 * levels that a domain lacks take words that it ignores.
 */
static unsigned
level_word(enum shader_primitive domain, unsigned slot, unsigned level)
{
   static const uint8_t words[][6] = {
      [PRIMITIVE_LINES] = {6, 7, 5, 4, 3, 2},
      [PRIMITIVE_TRIANGLES] = {7, 6, 5, 3, 4, 2},
      [PRIMITIVE_QUADS] = {7, 6, 5, 4, 3, 2},
   };
   return words[domain][level + (slot == SLOT_TESS_INNER ? 4 : 0)];
}

/* The slot that an access names, once a constant offset has gone into it. */
static unsigned
first_slot(nir_builder *b, const nir_instr *instr, nir_ref *offset)
{
   unsigned slot = nir_index_slot(instr);

   *offset = b->map[instr->src[1]];
   if (nir_is_literal(b->from, instr->src[1])) {
      slot +=
         MIN2(nir_const_value(b->from, instr->src[1]), nir_index_span(instr));
      *offset = nir_imm_int(b, 0);
   }
   return slot;
}

static nir_ref
vertex_of(nir_builder *b, const nir_instr *instr, uint32_t count)
{
   const struct shader_info *info = &b->from->info;
   nir_ref vertex = b->map[instr->src[0]];

   if (nir_op_at(b->shader, vertex) == nir_op_load_invocation_id &&
       info->stage == SHADER_TESS_CONTROL && info->output_vertices <= count)
      return vertex;
   return nir_umin(b, vertex, nir_imm_int(b, count - 1));
}

static struct place
place_in_vertex(const struct lowering *l, const nir_instr *instr)
{
   nir_builder *b = l->b;
   nir_ref offset, vertex = vertex_of(b, instr, b->from->info.input_vertices);
   unsigned word =
      gen_vertex_word(&l->layouts->input, first_slot(b, instr, &offset),
                      nir_index_component(instr));

   return (struct place){nir_load_input_handle(b, vertex), offset, word / 4,
                         word % 4};
}

static struct place
place_in_patch(const struct lowering *l, const nir_instr *instr, nir_ref handle)
{
   nir_builder *b = l->b;
   const struct gen_patch_layout *layout = &l->layouts->patch;
   struct place at = {handle, .component = nir_index_component(instr)};
   unsigned slot = first_slot(b, instr, &at.offset);

   if (slot == SLOT_TESS_OUTER || slot == SLOT_TESS_INNER) {
      unsigned word = level_word(b->from->info.primitive, slot, at.component);
      return (struct place){handle, at.offset, word / 4, word % 4};
   }

   at.slot = (uint8_t)layout->urb_slot[nir_index_patch(instr)][slot];
   if (!nir_index_patch(instr)) {
      nir_ref vertex = vertex_of(b, instr, b->from->info.output_vertices);
      at.slot += layout->first_vertex_slot;
      at.offset =
         nir_iadd(b, at.offset,
                  nir_imul(b, vertex, nir_imm_int(b, layout->vertex_slots)));
   }
   if (nir_is_const(b->shader, at.offset)) {
      at.slot += nir_const_value(b->shader, at.offset);
      at.offset = nir_imm_int(b, 0);
   }
   return at;
}

static nir_ref
read_input(const struct lowering *l, const nir_instr *instr)
{
   nir_builder *b = l->b;
   bool is_patch = b->from->info.stage == SHADER_TESS_EVALUATION;
   struct place at =
      is_patch
         ? place_in_patch(l, instr, nir_load_input_handle(b, nir_imm_int(b, 0)))
         : place_in_vertex(l, instr);

   if (is_patch && nir_is_const(b->shader, at.offset) &&
       at.slot < MAX_PUSHED_SLOTS)
      return nir_load_input(b, at.slot, at.component);

   /* The position's partner is the header, which is seldom wanted. Unread last
    * words are dropped later.
    */
   bool is_paired = at.slot > 1;
   unsigned skipped = is_paired ? at.slot % 2 : 0;
   nir_ref words =
      nir_read_input_entry(b, is_paired ? WORDS_PER_MESSAGE : 4, at.handle,
                           at.offset, at.slot - skipped);
   return nir_extract(b, words, 4 * skipped + at.component);
}

static bool
same_slot(struct place x, struct place y)
{
   return x.offset == y.offset && x.slot == y.slot;
}

/* Writes the words that wait for `slot` and the slot after it. */
static void
write_pair(struct lowering *l, unsigned slot)
{
   nir_builder *b = l->b;
   nir_ref *words = &l->unwritten[(size_t)4 * slot];
   unsigned mask = 0;

   for (unsigned i = 0; i < WORDS_PER_MESSAGE; i++)
      mask |= (words[i] != NIR_NONE) << i;
   unsigned count = last_bit(mask);
   for (unsigned i = 0; i < count; i++)
      words[i] = words[i] ? words[i] : nir_undef(b, 32);

   bool is_whole = mask == 0xf || mask == 0xff;
   nir_write_entry(b, nir_load_output_handle(b), l->write_offset,
                   nir_imm_int(b, is_whole ? 0 : mask), words, count,
                   l->first_slot + slot);
   memset(words, 0, count * sizeof(*words));
}

static void
flush_writes(struct lowering *l)
{
   while (l->waiting_slots) {
      unsigned slot = __builtin_ctzll(l->waiting_slots);
      write_pair(l, slot);
      l->waiting_slots &= ~((uint64_t)3 << slot);
   }
   l->write_offset = NIR_NONE;
}

/* Where the word waits, if it does. NULL if it is outside the window. */
static nir_ref *
waiting_place(struct lowering *l, struct place at)
{
   uint32_t slot = at.slot - l->first_slot;
   return at.offset == l->write_offset && slot < WINDOW_SLOTS
             ? &l->unwritten[4 * slot + at.component]
             : NULL;
}

static nir_ref
read_output(struct lowering *l, const nir_instr *instr)
{
   nir_builder *b = l->b;
   struct place at = place_in_patch(l, instr, nir_load_output_handle(b));
   const nir_ref *waiting = waiting_place(l, at);

   if (waiting && *waiting)
      return *waiting;
   if (!waiting)
      flush_writes(l);
   if (!l->last_read || !same_slot(at, l->read_at))
      l->last_read = nir_read_output_entry(b, 4, at.handle, at.offset, at.slot);
   l->read_at = at;
   return nir_extract(b, l->last_read, at.component);
}

static void
write_output(struct lowering *l, const nir_instr *instr)
{
   struct place at = place_in_patch(l, instr, nir_load_output_handle(l->b));

   if (!waiting_place(l, at)) {
      flush_writes(l);
      l->write_offset = at.offset;
      l->first_slot = at.slot - MIN2(at.slot, WINDOW_SLOTS / 2);
   }
   *waiting_place(l, at) = l->b->map[instr->src[2]];
   l->waiting_slots |= (uint64_t)1 << (at.slot - l->first_slot);
   l->last_read = NIR_NONE;
}

static void
lower_instr(struct lowering *l, nir_ref ref)
{
   nir_builder *b = l->b;
   const nir_instr *instr = nir_instr_at(b->from, ref);

   b->line = instr->line;
   if (instr->op == nir_op_load_entry_input) {
      b->map[ref] = read_input(l, instr);
   } else if (instr->op == nir_op_load_entry_output) {
      b->map[ref] = read_output(l, instr);
   } else if (instr->op == nir_op_store_entry_output) {
      write_output(l, instr);
   } else {
      if (!(nir_op_infos[instr->op].flags & NIR_OP_CAN_ELIMINATE)) {
         flush_writes(l);
         l->last_read = NIR_NONE;
      }
      nir_copy(b, ref);
   }
}

void
gen_lower_entries(nir_builder *b, const struct gen_entry_layouts *layouts)
{
   const struct shader_info *info = &b->from->info;
   struct lowering l = {b, .layouts = layouts};
   /* A thread of one patch starts with all eight lanes. */
   bool has_spare_lanes = info->stage == SHADER_TESS_CONTROL &&
                          info->output_vertices % 8 &&
                          !gen_has_patch_per_lane(layouts->device);

   if (has_spare_lanes)
      nir_push_if(b, nir_ult(b, nir_load_invocation_id(b),
                             nir_imm_int(b, info->output_vertices)));
   nir_foreach_ref(b->from, ref)
      lower_instr(&l, ref);
   flush_writes(&l);
   if (has_spare_lanes)
      nir_pop_if(b);
}
