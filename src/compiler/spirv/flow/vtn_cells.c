/* SSA construction for structured control flow, in one pass.
 *
 * A cell holds the current value of one scalar. The first write to a cell in an
 * arm saves the old value on a trail. At the end of the arm, the trail tells
 * which cells need a phi and restores them for the next arm, so a construct
 * costs as much as it writes, however many variables there are.
 */
#include "compiler/spirv/flow/vtn_flow.h"

void
vtn_check_cells(struct vtn_builder *b, uint32_t in_use, uint32_t more)
{
   if (more > VTN_MAX_CELLS - in_use) {
      vtn_over_limit(b, "variables and phis hold over %u words at once",
                     VTN_MAX_CELLS);
   }
   vtn_spend(b, more);
}

uint32_t
vtn_add_cells(struct vtn_builder *b, const struct vtn_cell *cells,
              uint32_t count)
{
   struct vtn_flow *flow = b->flow;
   uint32_t first = flow->cells.count;

   vtn_check_cells(b, first, count);
   vec_reserve(b->scratch, &flow->cells, count);
   for (uint32_t i = 0; i < count; i++) {
      struct vtn_cell *cell = &flow->cells.data[flow->cells.count++];
      *cell = cells ? cells[i] : (struct vtn_cell){0};
      /* They go before this arm ends, so they must stay off its trail. */
      cell->arm = flow->arm;
   }
   return first;
}

nir_ref
vtn_read_cell(struct vtn_builder *b, uint32_t cell, unsigned bit_size)
{
   nir_ref ref = b->flow->cells.data[cell].ref;
   return ref != NIR_NONE ? ref : nir_undef(&b->nb, bit_size);
}

struct vtn_mark
vtn_enter_arm(struct vtn_builder *b)
{
   struct vtn_flow *flow = b->flow;
   struct vtn_mark mark = {flow->trail.count, flow->arm};

   flow->arm = ++flow->num_arms;
   return mark;
}

void
vtn_leave_arm(struct vtn_builder *b, struct vtn_mark mark)
{
   struct vtn_flow *flow = b->flow;

   while (flow->trail.count > mark.trail) {
      struct vtn_saved_cell saved = vec_pop(&flow->trail);
      flow->cells.data[saved.cell].ref = saved.ref;
      flow->cells.data[saved.cell].arm = saved.arm;
   }
   flow->arm = mark.arm;
}

struct vtn_path
vtn_record_path(struct vtn_builder *b, struct vtn_mark mark,
                const struct vtn_node *construct, vtn_position outer_loop_start)
{
   struct vtn_flow *flow = b->flow;
   uint32_t count = flow->trail.count - mark.trail;
   struct vtn_path path = {
      .changes = arena_alloc(b->scratch, struct vtn_cell_value, count)};

   vtn_spend(b, count);
   for (uint32_t i = mark.trail; i < flow->trail.count; i++) {
      uint32_t index = flow->trail.data[i].cell;
      const struct vtn_cell *cell = &flow->cells.data[index];

      /* Positions in the cells of a caller are of another function. */
      if (index < flow->frame.first_cell || cell->last_use > construct->end ||
          cell->born < outer_loop_start)
         path.changes[path.count++] = (struct vtn_cell_value){index, cell->ref};
   }
   return path;
}

/* The cells that any path changes, and a row of phi sources for each. */
struct join {
   uint32_t *cells;
   nir_ref *sources;
   uint32_t num_cells, num_paths;
};

static void
list_cells(struct vtn_builder *b, struct join *join,
           const struct vtn_path *paths)
{
   uint32_t most = 0;
   for (uint32_t p = 0; p < join->num_paths; p++)
      most += paths[p].count;
   join->cells = arena_alloc(b->scratch, uint32_t, most);

   for (uint32_t p = 0; p < join->num_paths; p++) {
      for (uint32_t i = 0; i < paths[p].count; i++) {
         uint32_t index = paths[p].changes[i].cell;
         struct vtn_cell *cell = &b->flow->cells.data[index];

         if (cell->row >= join->num_cells || join->cells[cell->row] != index) {
            cell->row = join->num_cells++;
            join->cells[cell->row] = index;
         }
      }
   }
}

static void
gather_sources(struct vtn_builder *b, struct join *join,
               const struct vtn_path *paths)
{
   const struct vtn_cell *cells = b->flow->cells.data;
   size_t width = join->num_paths, size = join->num_cells * width;

   vtn_spend(b, MIN2(size, UINT32_MAX));
   join->sources = arena_alloc(b->scratch, nir_ref, size);
   for (uint32_t p = 0; p < width; p++) {
      for (uint32_t row = 0; row < join->num_cells; row++) {
         join->sources[row * width + p] =
            paths[p].is_dead ? NIR_NONE : cells[join->cells[row]].ref;
      }
      for (uint32_t i = 0; i < paths[p].count; i++) {
         const struct vtn_cell_value *change = &paths[p].changes[i];
         join->sources[cells[change->cell].row * width + p] = change->ref;
      }
   }
}

/* Fills the gaps in a row of sources, or else puts its only value first. */
static bool
needs_phi(struct vtn_builder *b, nir_ref *row, uint32_t width, nir_ref marker)
{
   nir_ref value = NIR_NONE;
   bool differs = false;

   for (uint32_t p = 0; p < width; p++) {
      differs |= row[p] && value && row[p] != value;
      value = row[p] ? row[p] : value;
   }
   if (!differs && (value < marker || nir_is_const(b->nb.shader, value))) {
      row[0] = value;
      return false;
   }

   /* A killed lane may take a path that sets nothing and still read it. */
   unsigned bit_size = nir_bit_size(&b->nb, value);
   for (uint32_t p = 0; p < width; p++) {
      if (row[p] == NIR_NONE) {
         row[p] = b->flow->has_killed ? nir_imm(&b->nb, bit_size, 0)
                                      : nir_undef(&b->nb, bit_size);
      }
   }
   return true;
}

void
vtn_close_construct(struct vtn_builder *b, nir_ref marker,
                    const struct vtn_path *paths, uint32_t num_paths)
{
   nir_builder *nb = &b->nb;
   struct join join = {.num_paths = num_paths};

   list_cells(b, &join, paths);
   gather_sources(b, &join, paths);

   bool *has_phi = arena_alloc(b->scratch, bool, join.num_cells);
   for (size_t i = 0; i < join.num_cells; i++)
      has_phi[i] =
         needs_phi(b, &join.sources[i * num_paths], num_paths, marker);

   bool is_loop = nir_op_at(nb->shader, marker) == nir_op_loop;
   if (is_loop)
      nir_pop_loop(nb);
   else
      nir_pop_if(nb);

   for (size_t i = 0; i < join.num_cells; i++) {
      const nir_ref *row = &join.sources[i * num_paths];
      nir_ref value = row[0];

      if (has_phi[i]) {
         value = is_loop ? nir_exit_phi(nb, row, num_paths)
                         : nir_if_phi(nb, row[0], row[1]);
      }
      for (uint32_t p = 0; has_phi[i] && p < num_paths; p++) {
         if (vtn_is_non_uniform(b, row[p]))
            vtn_mark_non_uniform(b, value);
      }
      vtn_write_cell(b, join.cells[i], value);
   }
}
