/* Turns variables into SSA values, one for each cell.
 *
 * The copy keeps each cell's current value, and gives an if or a loop a phi for
 * every cell stored inside it. An access with a run-time index selects among
 * the cells that it may touch, which pays only for small variables.
 */
#include "compiler/nir/opt/nir_opt.h"
#include "compiler/nir/opt/nir_walk.h"
#include "compiler/nir/opt/vars/nir_vars.h"

#define MAX_SELECTED_TABLE_CELLS 4 /* Beyond it, one load is cheaper. */

struct promotion {
   struct nir_walk walk;
   struct nir_var_survey survey;
   bool *chosen;        /* By variable. */
   nir_ref *values;     /* By cell. */
   nir_ref *listed_for; /* By cell: the last if or loop that got its slot. */
   nir_ref *next_store; /* By instruction: the next to a chosen variable. */
};

static uint32_t
cell_number(const struct promotion *p, const nir_instr *access,
            struct nir_cell_range range, unsigned i)
{
   return p->survey.uses[nir_index_variable(access)].first_cell + range.first +
          i * range.stride;
}

static nir_slots
stored_cells(struct nir_walk *w, nir_ref start)
{
   struct promotion *p = (struct promotion *)w;
   const nir_shader *from = w->b->from;
   nir_ref end = nir_flow_end(&w->flow, start);
   nir_slots slots = {0};

   for (nir_ref ref = p->next_store[start]; ref < end;
        ref = p->next_store[ref]) {
      const nir_instr *store = nir_instr_at(from, ref);
      struct nir_cell_range range = nir_cell_range(from, store, store->src[0]);
      for (unsigned i = 0; i < range.count; i++) {
         uint32_t cell = cell_number(p, store, range, i);
         if (p->listed_for[cell] != start)
            vec_push(w->b->scratch, &slots, &p->values[cell]);
         p->listed_for[cell] = start;
      }
   }
   return slots;
}

/* A tree over the index's bits needs fewer comparisons than a chain. */
static nir_ref
select_by_index(nir_builder *b, nir_ref index, nir_ref *values, unsigned count)
{
   for (unsigned bit = 1; bit < count; bit *= 2) {
      nir_ref set = nir_with_imm(ine, b, nir_with_imm(iand, b, index, bit), 0);
      for (unsigned i = 0; i + bit < count; i += 2 * bit)
         values[i] = nir_bcsel(b, set, values[i + bit], values[i]);
   }
   return values[0];
}

static nir_ref
load(struct promotion *p, const nir_instr *access, nir_ref index)
{
   nir_builder *b = p->walk.b;
   struct nir_cell_range range = nir_cell_range(b->shader, access, index);
   if (range.count == 0)
      return nir_imm_int(b, 0);

   nir_ref values[NIR_MAX_SELECTED_CELLS];
   for (unsigned i = 0; i < range.count; i++)
      values[i] = p->values[cell_number(p, access, range, i)];
   return select_by_index(b, index, values, range.count);
}

static void
store(struct promotion *p, const nir_instr *access, nir_ref index,
      nir_ref value)
{
   nir_builder *b = p->walk.b;
   struct nir_cell_range range = nir_cell_range(b->shader, access, index);
   for (unsigned i = 0; i < range.count; i++) {
      nir_ref *cell = &p->values[cell_number(p, access, range, i)];
      *cell = range.count == 1
                 ? value
                 : nir_bcsel(b, nir_with_imm(ieq, b, index, i), value, *cell);
   }
}

static void
visit(struct nir_walk *w, nir_ref ref)
{
   struct promotion *p = (struct promotion *)w;
   nir_builder *b = w->b;
   const nir_instr *instr = nir_instr_at(b->from, ref);
   if (!nir_is_var_access(instr->op) || !p->chosen[nir_index_variable(instr)]) {
      nir_walk_copy(w, ref);
      return;
   }

   nir_stand_in_for(b, ref);
   if (instr->op == nir_op_load_var)
      b->map[ref] = load(p, instr, b->map[instr->src[0]]);
   else
      store(p, instr, b->map[instr->src[0]], b->map[instr->src[1]]);
}

static bool
suits_selects(const struct nir_var_use *use, uint32_t num_cells)
{
   if (use->is_table)
      return use->widest_access <= MAX_SELECTED_TABLE_CELLS;
   return nir_fits_selects(use->widest_access, num_cells);
}

static bool
choose_variables(struct promotion *p, const nir_shader *s, bool with_selects)
{
   /* A cell costs a comparison and a select. Memory has no such growth. */
   int64_t room = (int64_t)NIR_MAX_PLANNED_INSTRS / 2 - s->instrs.count / 2;
   bool any = false;

   for (uint32_t i = 0; i < s->variables.count; i++) {
      const struct nir_var_use *use = &p->survey.uses[i];
      p->chosen[i] = use->accessed &&
                     (use->widest_access <= 1 ||
                      (with_selects && (int64_t)use->cells_reached <= room &&
                       suits_selects(use, s->variables.data[i].num_cells)));
      room -= p->chosen[i] ? (int64_t)use->cells_reached : 0;
      any |= p->chosen[i];
   }
   return any;
}

static void
link_stores(struct promotion *p, const nir_shader *s)
{
   nir_ref next = s->instrs.count;
   nir_foreach_ref_reverse(s, ref) {
      const nir_instr *instr = nir_instr_at(s, ref);
      p->next_store[ref] = next;
      if (instr->op == nir_op_store_var && p->chosen[nir_index_variable(instr)])
         next = ref;
   }
}

static bool
promote(nir_builder *b, bool with_selects)
{
   const nir_shader *from = b->from;
   struct promotion p = {
      .walk = {.b = b, .visit = visit, .changed_slots = stored_cells},
      .survey = nir_survey_vars(from, b->scratch),
      .chosen = arena_alloc(b->scratch, bool, from->variables.count),
   };
   if (!choose_variables(&p, from, with_selects))
      return false;

   p.walk.flow = nir_analyze_flow(from, b->scratch);
   p.listed_for = arena_zalloc(b->scratch, nir_ref, p.survey.num_cells);
   p.next_store = arena_alloc(b->scratch, nir_ref, from->instrs.count);
   link_stores(&p, from);

   p.values = arena_alloc(b->scratch, nir_ref, p.survey.num_cells);
   nir_ref undef =
      from->info.is_checked ? nir_load_poison(b) : nir_undef(b, 32);
   for (uint32_t cell = 0; cell < p.survey.num_cells; cell++)
      p.values[cell] = undef;

   nir_walk_shader(&p.walk);
   return true;
}

bool
nir_opt_direct_vars(nir_builder *b)
{
   return promote(b, false);
}

bool
nir_opt_small_vars(nir_builder *b)
{
   return promote(b, true);
}
