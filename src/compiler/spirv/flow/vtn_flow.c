/* Emits the tree of a function as the IR's ifs and loops. Conditions that have
 * become constant, through inlining for one, leave only the arm they choose.
 */
#include "compiler/spirv/flow/vtn_flow.h"

/* A phi has 16 bits for its number of sources. */
#define MAX_BREAKS UINT16_MAX

struct vtn_open_loop {
   const struct vtn_node *node;
   struct vtn_mark mark;
   vtn_position outer_start;
   uint32_t line;
   VEC(struct vtn_path) exits;
};

/* What a loop carries from one iteration to the next. */
struct carried {
   VEC(struct vtn_cell_value) values;
};

void
vtn_nest(struct vtn_builder *b)
{
   if (++b->flow->nesting > VTN_MAX_NESTING) {
      vtn_over_limit(b, "control flow and calls nest over %u deep",
                     VTN_MAX_NESTING);
   }
}

static uint32_t
local_cell(const struct vtn_builder *b, uint32_t cell)
{
   return b->flow->frame.first_cell + cell;
}

static void
write_cells(struct vtn_builder *b, uint32_t cell, uint32_t word,
            const struct vtn_type *type)
{
   const nir_ref *refs = vtn_typed_operand(b, word, type);

   vtn_spend(b, type->scalars);
   for (uint32_t i = 0; i < type->scalars; i++)
      vtn_write_cell(b, local_cell(b, cell + i), refs[i]);
}

static void
emit_edge(struct vtn_builder *b, const struct vtn_node *edge)
{
   edge->target->reached_in = b->call;
   for (const uint32_t *w = edge->target->label; (w = vtn_next_phi(b, w));) {
      vtn_seek(b, w);
      write_cells(b, vtn_usage(b, w[2])->phi_cell,
                  vtn_phi_source(b, edge->block), vtn_type_operand(b, 1));
   }
}

static void
emit_return(struct vtn_builder *b, const struct vtn_block *block)
{
   const struct vtn_type *type = b->flow->frame.function->type->element;

   vtn_seek(b, block->terminator);
   if (b->in.op == SpvOpReturnValue)
      write_cells(b, 0, 1, type);
   else
      vtn_require(b, type->kind == VTN_VOID, "the function must give a value");
}

void
vtn_stop_killed_lanes(struct vtn_builder *b)
{
   if (!b->flow->has_killed)
      return;

   nir_ref killed = b->flow->cells.data[VTN_KILLED_CELL].ref;
   if (!nir_is_const_value(b->nb.shader, killed, false)) {
      nir_terminate_if(&b->nb, killed);
      vtn_write_cell(b, VTN_KILLED_CELL, nir_imm_bool(&b->nb, false));
   }
}

/* Demoting keeps the derivatives of the lane's neighbours, and needs no jump.
 * In a loop the lane has to stop, as it might never leave.
 */
static void
emit_kill(struct vtn_builder *b, const struct vtn_block *block,
          nir_ref condition)
{
   nir_builder *nb = &b->nb;

   vtn_seek(b, block->terminator);
   vtn_require_stage(b, SHADER_FRAGMENT);
   if (b->in.op == SpvOpTerminateInvocation || b->flow->loop_depth ||
       b->options->kill_terminates) {
      nir_terminate_if(nb, condition);
      return;
   }

   nir_ref killed = b->flow->cells.data[VTN_KILLED_CELL].ref;
   nir_demote_if(nb, condition);
   vtn_write_cell(b, VTN_KILLED_CELL, nir_ior(nb, killed, condition));
   b->flow->has_killed = true;
}

static void
emit_break(struct vtn_builder *b, nir_ref condition)
{
   struct vtn_open_loop *loop = b->flow->frame.loop;

   if (loop->exits.count == MAX_BREAKS)
      vtn_over_limit(b, "a loop has over %u exits", MAX_BREAKS);
   vec_push(b->scratch, &loop->exits,
            vtn_record_path(b, loop->mark, loop->node, loop->outer_start));
   nir_break_if(&b->nb, condition);
}

static nir_ref
case_condition(struct vtn_builder *b, const struct vtn_node *node)
{
   nir_builder *nb = &b->nb;
   struct vtn_successors next = node->block->next;

   vtn_seek(b, node->block->terminator);
   nir_ref selector = vtn_vector_operand(b, 1, VTN_INT, 0, 1).refs[0];
   nir_ref matches = nir_imm_bool(nb, false);
   bool is_default = node->target == next.otherwise;

   vtn_spend(b, next.num_cases / 64);
   for (uint32_t i = 0; i < next.num_cases; i++) {
      if (is_default || next.cases[i].target == node->target) {
         nir_ref literal =
            nir_imm(nb, nir_bit_size(nb, selector), next.cases[i].literal);
         vtn_spend(b, 1);
         matches = nir_ior(nb, matches, nir_ieq(nb, selector, literal));
      }
   }
   return is_default ? nir_inot(nb, matches) : matches;
}

static nir_ref
condition_of(struct vtn_builder *b, const struct vtn_node *node)
{
   nir_ref condition;

   if (node->test == VTN_TEST_ARRIVED) {
      condition = b->flow->cells.data[local_cell(b, node->label->flag)].ref;
      if (node->label->block && node->label->block->reached_in != b->call)
         condition = nir_imm_bool(&b->nb, false);
   } else if (node->test == VTN_TEST_CASE) {
      condition = case_condition(b, node);
   } else {
      vtn_seek(b, node->block->terminator);
      condition = vtn_scalar_operand(b, 1, VTN_BOOL);
   }
   return node->is_negated ? nir_inot(&b->nb, condition) : condition;
}

/* The break or kill that ends an arm, if nothing before it needs a branch. */
static const struct vtn_node *
bare_exit(const struct vtn_node *node)
{
   while (node && (node->kind == VTN_NODE_EDGE || node->kind == VTN_NODE_JUMP ||
                   node->kind == VTN_NODE_RETURN ||
                   (node->kind == VTN_NODE_BLOCK && node->block->is_empty)))
      node = node->next;

   bool leaves =
      node && (node->kind == VTN_NODE_BREAK || node->kind == VTN_NODE_KILL);
   return leaves ? node : NULL;
}

static bool emit_nodes(struct vtn_builder *b, const struct vtn_node *node,
                       const struct vtn_node *end);

static void
emit_bare_exit(struct vtn_builder *b, const struct vtn_node *first,
               const struct vtn_node *exit, nir_ref condition)
{
   struct vtn_mark mark = vtn_enter_arm(b);

   emit_nodes(b, first, exit);
   if (exit->kind == VTN_NODE_BREAK)
      emit_break(b, condition);
   vtn_leave_arm(b, mark);
   if (exit->kind == VTN_NODE_KILL)
      emit_kill(b, exit->block, condition);
}

static struct vtn_path
emit_if_arm(struct vtn_builder *b, const struct vtn_node *node, unsigned arm)
{
   struct vtn_mark mark = vtn_enter_arm(b);
   struct vtn_path path = {.is_dead = !vtn_emit_arm(b, &node->arms[arm])};

   if (!path.is_dead)
      path = vtn_record_path(b, mark, node, b->flow->frame.loop_start);
   vtn_leave_arm(b, mark);

   /* Only killed lanes come out of a dead end, and need not be exact. */
   if (node->is_dead_end && arm == 0) {
      uint32_t kept = 0;
      for (uint32_t i = 0; i < path.count; i++) {
         if (path.changes[i].cell == VTN_KILLED_CELL)
            path.changes[kept++] = path.changes[i];
      }
      path.count = kept;
   }
   return path;
}

static uint16_t
hint_flags(const struct vtn_block *header, SpvOp merge_op)
{
   if (!header || !header->merge || spirv_opcode(header->merge) != merge_op)
      return 0;

   /* Flatten is Unroll's bit, and DontFlatten is DontUnroll's. */
   uint32_t control = header->merge[merge_op == SpvOpLoopMerge ? 3 : 2];
   if (control & SpvSelectionControlDontFlattenMask)
      return NIR_HINT_KEEP;
   return control & SpvSelectionControlFlattenMask ? NIR_HINT_FLATTEN : 0;
}

static bool
emit_if(struct vtn_builder *b, const struct vtn_node *node)
{
   nir_builder *nb = &b->nb;
   nir_ref condition = condition_of(b, node);

   if (nir_is_const(nb->shader, condition)) {
      bool is_true = nir_const_value(nb->shader, condition);
      return vtn_emit_arm(b, &node->arms[!is_true]);
   }

   const struct vtn_node *exit =
      node->is_dead_end ? bare_exit(node->arms[0].first) : NULL;
   if (exit) {
      emit_bare_exit(b, node->arms[0].first, exit, condition);
      return true;
   }

   nb->flags = hint_flags(node->block, SpvOpSelectionMerge);
   nir_push_if(nb, condition);
   nb->flags = 0;

   nir_ref marker = nb->shader->instrs.count - 1;
   struct vtn_path paths[2];
   paths[0] = emit_if_arm(b, node, 0);
   nir_push_else(nb);
   paths[1] = emit_if_arm(b, node, 1);
   vtn_close_construct(b, marker, paths, 2);
   return !paths[0].is_dead || !paths[1].is_dead;
}

static void
carry(struct vtn_builder *b, struct carried *carried, uint32_t index,
      unsigned bit_size)
{
   struct vtn_cell *cell = &b->flow->cells.data[index];

   if (cell->row < carried->values.count &&
       carried->values.data[cell->row].cell == index)
      return;
   cell->row = carried->values.count;
   vec_push(b->scratch, &carried->values,
            {index, vtn_read_cell(b, index, bit_size)});
}

static void
carry_variable(struct vtn_builder *b, struct carried *carried,
               const struct vtn_node *loop, const struct vtn_range *write)
{
   const struct vtn_value *root = &b->values[write->root];

   if (root->kind != VTN_VALUE_POINTER ||
       (root->call && root->call != b->call) ||
       root->pointer->mode != VTN_MODE_VARIABLE ||
       b->flow->usage[write->root].born > loop->start)
      return;

   const struct vtn_pointer *pointer = root->pointer;
   const struct vtn_variable *variable = pointer->variable;
   if (variable->in_memory || variable->storage == SpvStorageClassInput)
      return;

   uint64_t first = (uint64_t)pointer->offset + write->first;
   uint32_t count =
      pointer->refs[VTN_COMPONENT] ? pointer->outer->words : write->count;
   for (uint64_t i = first; i < MIN2(first + count, variable->type->words);
        i++) {
      uint32_t cell = variable->index + i;
      vtn_spend(b, 1);
      carry(b, carried, cell, b->flow->cells.data[cell].bit_size);
   }
}

static struct carried
find_carried(struct vtn_builder *b, const struct vtn_node *loop)
{
   const struct vtn_function *function = b->flow->frame.function;
   struct carried carried = {0};

   for (const uint32_t *w = loop->block->label; (w = vtn_next_phi(b, w));) {
      uint32_t first = local_cell(b, vtn_usage(b, w[2])->phi_cell);
      vtn_seek(b, w);

      const struct vtn_type *type = vtn_type_operand(b, 1);
      const uint8_t *sizes = vtn_bit_sizes(b, type);
      for (uint32_t i = 0; i < type->scalars; i++)
         carry(b, &carried, first + i, sizes[i]);
   }

   vtn_spend(b, loop->end_write - loop->first_write);
   for (uint32_t i = loop->first_write; i < loop->end_write; i++)
      carry_variable(b, &carried, loop, &function->writes.data[i]);
   return carried;
}

void
vtn_note_loop_line(struct vtn_builder *b)
{
   struct vtn_open_loop *loop = b->flow->frame.loop;

   if (loop && loop->node->block->merge == b->in.w)
      loop->line = b->nb.line;
}

static void
emit_loop(struct vtn_builder *b, const struct vtn_node *node)
{
   nir_builder *nb = &b->nb;
   struct vtn_flow *flow = b->flow;
   const struct vtn_frame outer = flow->frame;

   vtn_stop_killed_lanes(b);
   struct carried carried = find_carried(b, node);
   nb->flags = hint_flags(node->block, SpvOpLoopMerge);
   nir_push_loop(nb);
   nb->flags = 0;

   nir_ref marker = nb->shader->instrs.count - 1;
   struct vtn_open_loop loop = {
      .node = node, .mark = vtn_enter_arm(b), .outer_start = outer.loop_start};
   vec_foreach(&carried.values, each) {
      each->ref = nir_loop_phi(nb, each->ref);
      vtn_write_cell(b, each->cell, each->ref);
   }

   flow->frame.loop = &loop;
   flow->frame.loop_start = node->start;
   flow->loop_depth++;
   vtn_emit_arm(b, &node->arms[0]);
   flow->loop_depth--;
   flow->frame = outer;

   vec_foreach(&carried.values, each) {
      nir_ref last = flow->cells.data[each->cell].ref;
      nir_set_back_edge(nb, each->ref, last ? last : each->ref);
   }
   vtn_leave_arm(b, loop.mark);

   uint32_t last_line = nb->line;
   nb->line = loop.line;
   vtn_close_construct(b, marker, loop.exits.data, loop.exits.count);
   nb->line = last_line;
}

/* Returns false if every lane has broken out of the loop before `end`. */
static bool
emit_nodes(struct vtn_builder *b, const struct vtn_node *node,
           const struct vtn_node *end)
{
   for (; node != end; node = node->next) {
      vtn_spend(b, 1);
      if ((node->kind == VTN_NODE_BLOCK || node->kind == VTN_NODE_LOOP) &&
          node->block->reached_in != b->call)
         return true;

      switch (node->kind) {
      case VTN_NODE_BLOCK: vtn_emit_block(b, node->block); break;
      case VTN_NODE_EDGE: emit_edge(b, node); break;
      case VTN_NODE_RETURN: emit_return(b, node->block); break;
      case VTN_NODE_LOOP: emit_loop(b, node); break;
      case VTN_NODE_KILL:
         emit_kill(b, node->block, nir_imm_bool(&b->nb, true));
         break;
      case VTN_NODE_JUMP:
         if (node->label->has_flag) {
            vtn_write_cell(b, local_cell(b, node->label->flag),
                           nir_imm_bool(&b->nb, true));
         }
         break;
      case VTN_NODE_BREAK:
         emit_break(b, nir_imm_bool(&b->nb, true));
         return false;
      case VTN_NODE_IF:
         if (!emit_if(b, node))
            return false;
         break;
      }
   }
   return true;
}

bool
vtn_emit_arm(struct vtn_builder *b, const struct vtn_arm *arm)
{
   vtn_nest(b);
   bool goes_on = emit_nodes(b, arm->first, NULL);
   b->flow->nesting--;
   return goes_on;
}
