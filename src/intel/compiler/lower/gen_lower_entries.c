/* Turns accesses to the words of vertices and patches into URB messages, each
 * of one slot. Equal reads of inputs merge by themselves. A control shader's
 * outputs may change, so only neighbouring accesses to them are joined.
 */
#include "intel/compiler/lower/gen_link.h"

/* The start of a patch arrives in an evaluation thread's payload. */
#define MAX_PUSHED_SLOTS 32

struct place {
   nir_ref handle, offset;
   uint32_t slot, component;
};

struct lowering {
   nir_builder *b;
   const struct gen_entry_layouts *layouts;

   struct place write_at, read_at;
   nir_ref unwritten[4]; /* The words that wait to go to write_at. */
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
   return nir_extract(b,
                      nir_read_input_entry(b, 4, at.handle, at.offset, at.slot),
                      at.component);
}

static bool
same_slot(struct place x, struct place y)
{
   return x.offset == y.offset && x.slot == y.slot;
}

static void
flush_write(struct lowering *l)
{
   nir_builder *b = l->b;
   const struct place *at = &l->write_at;
   unsigned mask = 0;

   if (!at->handle)
      return;
   for (unsigned i = 0; i < 4; i++) {
      mask |= (l->unwritten[i] != NIR_NONE) << i;
      l->unwritten[i] = l->unwritten[i] ? l->unwritten[i] : nir_undef(b, 32);
   }
   nir_write_entry(b, at->handle, at->offset,
                   nir_imm_int(b, mask == 0xf ? 0 : mask), l->unwritten,
                   last_bit(mask), at->slot);
   memset(l->unwritten, 0, sizeof(l->unwritten));
   l->write_at.handle = NIR_NONE;
}

static nir_ref
read_output(struct lowering *l, const nir_instr *instr)
{
   nir_builder *b = l->b;
   struct place at = place_in_patch(l, instr, nir_load_output_handle(b));

   flush_write(l);
   if (!l->last_read || !same_slot(at, l->read_at))
      l->last_read = nir_read_output_entry(b, 4, at.handle, at.offset, at.slot);
   l->read_at = at;
   return nir_extract(b, l->last_read, at.component);
}

static void
write_output(struct lowering *l, const nir_instr *instr)
{
   struct place at = place_in_patch(l, instr, nir_load_output_handle(l->b));

   if (!same_slot(at, l->write_at))
      flush_write(l);
   l->write_at = at;
   l->unwritten[at.component] = l->b->map[instr->src[2]];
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
         flush_write(l);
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
   flush_write(&l);
   if (has_spare_lanes)
      nir_pop_if(b);
}
