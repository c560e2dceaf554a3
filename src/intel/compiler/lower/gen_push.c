/* Chooses what the hardware loads into registers before the thread starts.
 * Such a word costs no instruction at all, so the registers go to the
 * stretches of constant memory that are read most densely.
 */
#include "intel/compiler/lower/gen_lower.h"

#include <stdlib.h>

#define MAX_PUSHED_GRFS 64

/* Pushed words and inputs together leave the rest for the thread's start. */
#define MAX_PAYLOAD_GRFS 80

/* Bridging a gap costs registers, but saves one of the few ranges. */
#define MAX_GAP_GRFS 8

struct stretch {
   struct gen_push_range range;
   uint32_t words_read;
};

bool
gen_pushable_place(const struct gen_lowering *l, const nir_shader *nir,
                   const nir_instr *load, struct gen_table_entry *source,
                   uint32_t *offset)
{
   nir_ref address = load->src[0];
   *source = (struct gen_table_entry){.kind = GEN_SURFACE_PUSH_BLOCK};

   switch (load->op) {
   case nir_op_load_num_workgroups:
      *offset = offsetof(struct gen_push_block, num_workgroups);
      return true;
   case nir_op_load_base_workgroup:
      *offset = offsetof(struct gen_push_block, base_workgroup);
      return true;
   case nir_op_load_view_index:
      *offset = offsetof(struct gen_push_block, view_index);
      return true;
   case nir_op_load_push_constant: break;
   case nir_op_load_ubo: {
      /* A dispatch's constants are copied while it is recorded, when a buffer's
       * contents are not yet known. Nothing checks the bounds of what is
       * pushed.
       */
      const nir_instr *index = nir_instr_at(nir, load->src[0]);
      if (nir->info.stage == SHADER_COMPUTE || l->request->robust_buffers ||
          index->op != nir_op_resource_index ||
          !nir_is_const(nir, index->src[0]))
         return false;

      const struct gen_binding_layout *layout =
         &l->resources[nir_index_resource(index)].layout;
      *source = (struct gen_table_entry){GEN_SURFACE_DESCRIPTOR, layout->set,
                                         layout->binding,
                                         nir_const_value(nir, index->src[0])};
      if (layout->bindless || source->element >= layout->count)
         return false;
      address = load->src[1];
      break;
   }
   default: return false;
   }

   *offset = nir_const_value(nir, address);
   uint32_t limit = source->kind == GEN_SURFACE_PUSH_BLOCK
                       ? SHADER_MAX_PUSH_BYTES
                       : (UINT16_MAX - MAX_PUSHED_GRFS) * GEN_GRF_BYTES;
   return nir_is_const(nir, address) && *offset < limit;
}

static int
compare_sources(const struct gen_table_entry *a,
                const struct gen_table_entry *b)
{
   if (a->kind != b->kind || a->set != b->set)
      return (a->kind - b->kind) * SHADER_MAX_SETS + a->set - b->set;
   if (a->binding != b->binding)
      return a->binding < b->binding ? -1 : 1;
   return (a->element > b->element) - (a->element < b->element);
}

static int
by_place(const void *left, const void *right)
{
   const struct gen_push_range *a = left, *b = right;
   int order = compare_sources(&a->source, &b->source);
   return order ? order : a->start - b->start;
}

static int
by_worth(const void *left, const void *right)
{
   const struct stretch *a = left, *b = right;
   int64_t worth_a = 2 * (int64_t)a->words_read - a->range.length;
   int64_t worth_b = 2 * (int64_t)b->words_read - b->range.length;
   return worth_a != worth_b ? (worth_a < worth_b ? 1 : -1) : by_place(a, b);
}

typedef VEC(struct stretch) stretch_list;

/* Adds `next` to the last stretch if it starts in or near it. */
static bool
extend(struct stretch *last, const struct stretch *next)
{
   unsigned end = last->range.start + last->range.length;
   unsigned new_end =
      MAX2(end, (unsigned)next->range.start + next->range.length);

   if (compare_sources(&last->range.source, &next->range.source) ||
       next->range.start < last->range.start ||
       next->range.start > end + MAX_GAP_GRFS ||
       new_end - last->range.start > MAX_PUSHED_GRFS)
      return false;

   last->range.length = new_end - last->range.start;
   last->words_read += next->words_read;
   return true;
}

static void
join_neighbours(stretch_list *list)
{
   qsort(list->data, list->count, sizeof(*list->data), by_place);

   struct stretch *last = list->data;
   for (uint32_t i = 1; i < list->count; i++) {
      if (!extend(last, &list->data[i]))
         *++last = list->data[i];
   }
   list->count = last - list->data + 1;
}

static void
add_load(stretch_list *list, struct gen_table_entry source, uint32_t offset,
         unsigned words, arena *scratch)
{
   struct stretch load = {
      .range.source = source,
      .range.start = offset / GEN_GRF_BYTES,
      .range.length =
         DIV_ROUND_UP(offset % GEN_GRF_BYTES + 4 * words, GEN_GRF_BYTES),
      .words_read = words,
   };
   if (!list->count || !extend(vec_top(list), &load))
      vec_push(scratch, list, load);
}

void
gen_choose_push_ranges(struct gen_lowering *l, const nir_shader *nir,
                       arena *scratch)
{
   stretch_list list = {0};
   unsigned input_words = 0;
   uint64_t input_slots = 0;

   nir_foreach_ref(nir, ref) {
      const nir_instr *instr = nir_instr_at(nir, ref);
      struct gen_table_entry source;
      uint32_t offset;

      if (instr->op == nir_op_load_input ||
          instr->op == nir_op_load_interpolated_input) {
         input_slots |= (uint64_t)1 << nir_index_slot(instr);
         input_words++;
      } else if (gen_pushable_place(l, nir, instr, &source, &offset)) {
         add_load(&list, source, offset, instr->num_components, scratch);
      }
   }
   if (!list.count)
      return;

   join_neighbours(&list);
   qsort(list.data, list.count, sizeof(*list.data), by_worth);

   unsigned inputs = nir->info.stage == SHADER_VERTEX
                        ? MIN2(input_words, 4 * bit_count(input_slots))
                        : 2 * bit_count(input_slots);
   if (nir->info.stage == SHADER_TESS_CONTROL)
      inputs = nir->info.input_vertices;
   unsigned budget =
      MIN2(MAX_PUSHED_GRFS, MAX_PAYLOAD_GRFS - MIN2(inputs, MAX_PAYLOAD_GRFS));

   struct gen_kernel *k = l->kernel;
   for (uint32_t i = 0; i < MIN2(list.count, GEN_MAX_PUSH_RANGES) && budget;
        i++) {
      struct gen_push_range range = list.data[i].range;
      range.length = MIN2(range.length, budget);
      budget -= range.length;
      k->push_ranges[k->num_push_ranges++] = range;
   }
}

nir_ref
gen_load_if_pushed(nir_builder *b, const struct gen_lowering *l,
                   struct gen_table_entry source, uint32_t offset)
{
   uint32_t before = 0;

   for (uint32_t i = 0; i < l->kernel->num_push_ranges; i++) {
      const struct gen_push_range *range = &l->kernel->push_ranges[i];
      uint32_t inside = offset - range->start * GEN_GRF_BYTES;
      if (!compare_sources(&range->source, &source) &&
          inside < range->length * GEN_GRF_BYTES)
         return nir_load_pushed(b, (before + inside) & ~3u);
      before += range->length * GEN_GRF_BYTES;
   }
   return NIR_NONE;
}
