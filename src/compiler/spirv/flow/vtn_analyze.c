/* Finds out, before a function is emitted, what a single pass cannot know in
 * time: which values are used outside the arm that defines them, which
 * variables are indexed at run time, what each loop stores, and from where to
 * where each of them matters. It then lays out the function's cells.
 *
 * Operands are not checked here. Emission does that, and trusts this file only
 * for what it has recorded.
 */
#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/spirv/flow/vtn_flow.h"

struct analyzer {
   struct vtn_builder *b;
   struct vtn_function *function;
   const struct vtn_arm *arm;
   vtn_position position;
   uint32_t depth; /* Of that arm. */
   VEC(const uint32_t *) variables, phis;
   VEC(uint32_t) escaping; /* Definitions. */
};

/* The type of a value, from its definition; NULL if it has none. */
static const struct vtn_type *
declared_type(const struct vtn_builder *b, const struct spirv_def *def)
{
   if (spirv_op_info(def->op)->result_word != 2)
      return NULL;

   const struct vtn_value *type =
      vtn_value(b, b->module->words[def->offset + 1]);
   return type->kind == VTN_VALUE_TYPE ? type->type : NULL;
}

static const struct vtn_type *
pointer_type(const struct vtn_builder *b, uint32_t id)
{
   const struct vtn_type *type = declared_type(b, spirv_def(b->module, id));
   return type && type->kind == VTN_POINTER ? type : NULL;
}

static void
use_variable(const struct analyzer *a, struct vtn_usage *variable)
{
   if (variable->arm && !variable->arm->is_open)
      variable->born = 0;
   variable->is_used = true;
   variable->last_use = a->position;
}

static void
use(struct analyzer *a, uint32_t id)
{
   uint32_t def = spirv_def_index(a->b->module, id);
   struct vtn_usage *usage = &a->b->flow->usage[def];

   if (usage->range.root)
      use_variable(a, &a->b->flow->usage[usage->range.root]);
   if (usage->function != a->function || usage->range.root == def)
      return;

   usage->last_use = a->position;
   if (!usage->arm->is_open && !usage->escapes) {
      usage->escapes = true;
      vec_push(a->b->scratch, &a->escaping, def);
   }
}

static struct vtn_usage *
define(const struct analyzer *a, uint32_t id)
{
   struct vtn_usage *usage = vtn_usage(a->b, id);

   usage->function = a->function;
   usage->arm = a->arm;
   usage->born = a->position;
   return usage;
}

void
vtn_define_root(struct vtn_builder *b, uint32_t id)
{
   const struct vtn_type *type = pointer_type(b, id);
   struct vtn_usage *usage = vtn_usage(b, id);

   usage->arm = NULL;
   usage->born = 0;
   usage->range = (struct vtn_range){spirv_def_index(b->module, id), 0,
                                     type->element->words};
}

static void
add_write(struct analyzer *a, struct vtn_range range)
{
   vtn_spend(a->b, 1);
   if (range.root)
      vec_push(a->b->scratch, &a->function->writes, range);
}

static void
read_through(const struct vtn_builder *b, uint32_t pointer)
{
   b->flow->usage[vtn_usage(b, pointer)->range.root].is_loaded = true;
}

static void
write_through(struct analyzer *a, uint32_t pointer)
{
   const struct vtn_type *type = pointer_type(a->b, pointer);

   add_write(a, vtn_usage(a->b, pointer)->range);
   if (type && type->storage != SpvStorageClassFunction &&
       type->storage != SpvStorageClassPrivate &&
       type->storage != SpvStorageClassOutput &&
       type->storage != SpvStorageClassWorkgroup)
      a->b->writes_memory = true;
}

/* A local whose first access overwrites it, and whose others all follow in the
 * same arm, carries nothing into that arm or around the loops that hold it.
 */
static void
note_first_store(const struct analyzer *a, uint32_t pointer)
{
   struct vtn_usage *usage = vtn_usage(a->b, pointer);

   if (!usage->is_used && usage->function == a->function &&
       spirv_def(a->b->module, pointer)->op == SpvOpVariable) {
      usage->born = a->position;
      usage->arm = a->arm;
   }
}

static void
follow_access_chain(const struct analyzer *a, const uint32_t *w)
{
   const struct vtn_builder *b = a->b;
   const struct vtn_usage *base = vtn_usage(b, w[3]);
   struct vtn_usage *result = vtn_usage(b, w[2]);
   const struct vtn_type *type = pointer_type(b, w[3]);

   if (!base->range.root || !type)
      return;
   result->range = base->range;
   result->is_inexact = base->is_inexact;

   type = type->element;
   for (uint32_t i = 4; i < spirv_length(w) && vtn_is_composite(type); i++) {
      uint64_t index = 0;
      if (!vtn_constant_bits(b, w[i], &index) || index >= type->length) {
         b->flow->usage[base->range.root].is_indexed |=
            type->kind != VTN_VECTOR;
         result->is_inexact = true;
         index = 0;
      }
      if (type->kind == VTN_STRUCT && type->length == 0)
         return;
      if (!result->is_inexact) {
         result->range.first += vtn_child_word(type, index);
         result->range.count = vtn_child_type(type, index)->words;
      }
      type = vtn_child_type(type, index);
   }
}

static void
analyze_call(struct analyzer *a, const uint32_t *w)
{
   struct vtn_builder *b = a->b;
   const struct vtn_function *callee = vtn_analyze(b, 3);

   a->function->depth = MAX2(a->function->depth, a->depth + callee->depth);
   vtn_require(b, b->in.length - 4 == callee->parameters.count,
               "the number of arguments is wrong");
   for (uint32_t i = 0; i < callee->parameters.count; i++) {
      const struct vtn_usage *parameter =
         vtn_usage(b, callee->parameters.data[i][2]);
      const struct vtn_usage *argument = vtn_usage(b, w[4 + i]);

      if (parameter->is_indexed)
         b->flow->usage[argument->range.root].is_indexed = true;
      if (parameter->is_written)
         add_write(a, argument->range);
   }
   vec_foreach(&callee->summary, range)
      add_write(a, *range);
}

static void
analyze_memory(struct analyzer *a, const uint32_t *w)
{
   struct vtn_builder *b = a->b;

   switch (spirv_opcode(w)) {
   case SpvOpVariable:
      vtn_require(b, pointer_type(b, w[2]), "its type is no pointer");
      vtn_require(b, a->position == 1, "it is not in the first block");
      vtn_define_root(b, w[2]);
      vtn_usage(b, w[2])->is_used = spirv_length(w) > 4;
      vec_push(b->scratch, &a->variables, w);
      break;
   case SpvOpCopyObject:
   case SpvOpAccessChain:
   case SpvOpInBoundsAccessChain: follow_access_chain(a, w); break;
   case SpvOpLoad: read_through(b, w[3]); break;
   case SpvOpCopyMemory:
      read_through(b, w[2]);
      write_through(a, w[1]);
      break;
   case SpvOpStore:
   case SpvOpAtomicStore: write_through(a, w[1]); break;
   case SpvOpExtInst:
      if (w[4] == GLSLstd450Modf || w[4] == GLSLstd450Frexp)
         write_through(a, vtn_word(b, 6));
      break;
   case SpvOpFunctionCall: analyze_call(a, w); break;
   case SpvOpImageWrite: b->writes_memory = true; break;
   case SpvOpAtomicLoad: break;
   default:
      if (spirv_op_info(spirv_opcode(w))->op_class == SPIRV_CLASS_ATOMIC)
         write_through(a, vtn_word(b, 3));
   }
}

/* Whether all that an instruction does is to move values between cells. */
static bool
is_move(const struct analyzer *a, const uint32_t *w)
{
   SpvOp op = spirv_opcode(w);

   if (op != SpvOpLoad && op != SpvOpStore)
      return op == SpvOpPhi;

   uint32_t pointer = w[op == SpvOpLoad ? 3 : 1];
   const struct vtn_type *type = pointer_type(a->b, pointer);
   return spirv_def(a->b->module, pointer)->op == SpvOpVariable && type &&
          type->storage == SpvStorageClassFunction && type->element->base;
}

static void
analyze_block(struct analyzer *a, struct vtn_block *block)
{
   const uint32_t *next_phi = vtn_next_phi(a->b, block->label);

   block->is_empty = true;
   vtn_foreach_instruction(block, w)
   {
      if (spirv_is_remark(a->b->module, w) && !vtn_is_printf(a->b, w))
         continue;

      const struct spirv_op_info *info = spirv_op_info(spirv_opcode(w));
      vtn_seek(a->b, w);
      if (spirv_opcode(w) == SpvOpPhi) {
         vtn_require(a->b, w == next_phi && a->position > 1,
                     "it is not at the start of a block that is branched to");
         next_phi = vtn_next_phi(a->b, w);
         vec_push(a->b->scratch, &a->phis, w);
      }
      if (spirv_opcode(w) == SpvOpStore)
         note_first_store(a, w[1]);

      for (uint32_t i = 1; i < spirv_length(w); i++) {
         if (spirv_word_is_id(info, i))
            use(a, w[i]);
      }
      if (info->result_word == 2)
         define(a, w[2]);
      analyze_memory(a, w);
      block->is_empty = block->is_empty && is_move(a, w);
   }
}

static void
analyze_edge(struct analyzer *a, const struct vtn_node *edge)
{
   for (const uint32_t *w = edge->target->label; (w = vtn_next_phi(a->b, w));) {
      struct vtn_usage *phi = vtn_usage(a->b, w[2]);

      vtn_seek(a->b, w);
      use(a, w[vtn_phi_source(a->b, edge->block)]);
      if (!phi->first_edge)
         phi->first_edge = a->position;
   }
}

static void analyze_arm(struct analyzer *a, struct vtn_arm *arm);

static void
analyze_node(struct analyzer *a, struct vtn_node *node)
{
   switch (node->kind) {
   case VTN_NODE_BLOCK: analyze_block(a, node->block); break;
   case VTN_NODE_EDGE: analyze_edge(a, node); break;
   case VTN_NODE_RETURN:
      if (spirv_opcode(node->block->terminator) == SpvOpReturnValue)
         use(a, node->block->terminator[1]);
      break;
   case VTN_NODE_JUMP:
      if (!node->label->first_jump)
         node->label->first_jump = a->position;
      break;
   case VTN_NODE_IF:
      if (node->test == VTN_TEST_ARRIVED)
         node->label->last_test = a->position;
      else
         use(a, node->block->terminator[1]);
      analyze_arm(a, &node->arms[0]);
      analyze_arm(a, &node->arms[1]);
      break;
   case VTN_NODE_LOOP:
      node->first_write = a->function->writes.count;
      analyze_arm(a, &node->arms[0]);
      node->end_write = a->function->writes.count;
      break;
   default: break;
   }
}

static void
analyze_arm(struct analyzer *a, struct vtn_arm *arm)
{
   const struct vtn_arm *outer = a->arm;

   vtn_nest(a->b);
   a->arm = arm;
   a->depth++;
   a->function->depth = MAX2(a->function->depth, a->depth);
   arm->is_open = true;
   for (struct vtn_node *node = arm->first; node; node = node->next) {
      node->start = ++a->position;
      analyze_node(a, node);
      node->end = a->position;
   }
   arm->is_open = false;
   a->arm = outer;
   a->depth--;
   a->b->flow->nesting--;
}

/* Returns the first. Only variables need the size of their cells. */
static uint32_t
add_cells(const struct analyzer *a, uint32_t count, const uint8_t *bit_sizes,
          vtn_position born, vtn_position last_use)
{
   struct vtn_function *function = a->function;
   uint32_t first = function->cells.count;

   vtn_check_cells(a->b, first, count);
   vec_reserve(a->b->scratch, &function->cells, count);
   for (uint32_t i = 0; i < count; i++) {
      function->cells.data[function->cells.count++] = (struct vtn_cell){
         .born = born,
         .last_use = last_use,
         .bit_size = bit_sizes ? bit_sizes[i] : 0,
      };
   }
   return first;
}

static const struct vtn_type *
seek_value(struct vtn_builder *b, const uint32_t *w)
{
   vtn_seek(b, w);
   const struct vtn_type *type = vtn_type_operand(b, 1);
   vtn_require_value_type(b, type);
   return type;
}

static void
lay_out_cells(const struct analyzer *a)
{
   struct vtn_builder *b = a->b;
   const struct spirv_module *m = b->module;

   /* No loop repeats once the result is set, so it counts as born last. */
   add_cells(a, seek_value(b, a->function->declaration)->scalars, NULL,
             UINT32_MAX, UINT32_MAX);

   vec_foreach(&a->variables, w) {
      const struct vtn_type *type = seek_value(b, *w)->element;
      struct vtn_usage *usage = vtn_usage(b, (*w)[2]);
      if (usage->is_used && !usage->is_indexed) {
         usage->cell = add_cells(a, type->words, vtn_word_sizes(b, type),
                                 usage->born, usage->last_use);
      }
   }
   vec_foreach(&a->phis, w) {
      struct vtn_usage *usage = vtn_usage(b, (*w)[2]);
      usage->phi_cell = add_cells(a, seek_value(b, *w)->scalars, NULL,
                                  usage->first_edge, usage->born);
   }
   vec_foreach(&a->escaping, def) {
      const struct vtn_type *type =
         seek_value(b, &m->words[m->defs.data[*def].offset]);
      struct vtn_usage *usage = &b->flow->usage[*def];
      usage->cell = add_cells(
         a, type->kind == VTN_POINTER ? VTN_POINTER_REFS : type->scalars, NULL,
         usage->born, usage->last_use);
   }
   vec_foreach(&a->function->flags, each) {
      struct vtn_label *label = *each;
      label->flag = add_cells(a, 1, NULL, label->first_jump, label->last_test);
   }
}

/* Notes which parameters are written, and one range for each global. */
static void
summarize_writes(struct vtn_builder *b, struct vtn_function *function)
{
   vec_foreach(&function->writes, write) {
      struct vtn_usage *root = &b->flow->usage[write->root];

      root->is_written = true;
      if (root->function)
         continue;
      if (root->summary >= function->summary.count ||
          function->summary.data[root->summary].root != write->root) {
         root->summary = function->summary.count;
         vec_push(b->scratch, &function->summary, *write);
      }

      struct vtn_range *hull = &function->summary.data[root->summary];
      uint32_t end =
         MAX2(hull->first + hull->count, write->first + write->count);
      hull->first = MIN2(hull->first, write->first);
      hull->count = end - hull->first;
   }
}

static void
read_signature(struct analyzer *a)
{
   struct vtn_builder *b = a->b;
   struct vtn_function *function = a->function;
   const uint32_t *w = function->declaration;

   vtn_seek(b, w);
   function->type = vtn_type_operand(b, 4);
   vtn_require(b,
               function->type->kind == VTN_FUNCTION &&
                  function->type->element == vtn_type_operand(b, 1),
               "its function type does not fit");

   for (; spirv_opcode(w) != SpvOpLabel; w += spirv_length(w)) {
      if (spirv_opcode(w) != SpvOpFunctionParameter)
         continue;
      vec_push(b->scratch, &function->parameters, w);
      define(a, w[2]);
      if (pointer_type(b, w[2]))
         vtn_define_root(b, w[2]);
   }
   vtn_require(b, function->parameters.count == function->type->length,
               "the number of parameters is wrong");
}

/* Returns the depth of the deepest. */
static uint32_t
analyze_callees(struct vtn_builder *b, const struct vtn_function *function)
{
   uint32_t depth = 0;

   vtn_nest(b);
   for (uint32_t i = 0; i < function->num_blocks; i++) {
      if (!function->blocks[i].is_reachable)
         continue;
      vtn_foreach_instruction(&function->blocks[i], w)
      {
         if (spirv_opcode(w) != SpvOpFunctionCall)
            continue;
         vtn_seek(b, w);
         const struct vtn_function *callee = vtn_analyze(b, 3);
         depth = MAX2(depth, callee->depth);
      }
   }
   b->flow->nesting--;
   return depth;
}

const struct vtn_function *
vtn_analyze(struct vtn_builder *b, uint32_t word)
{
   const struct spirv_def *def = spirv_def(b->module, b->in.w[word]);
   if (def->op != SpvOpFunction)
      vtn_fail(b, "%%%u is no function", b->in.w[word]);

   struct vtn_function *function = &b->flow->functions[def->index];
   if (function->is_analyzed)
      return function;
   vtn_require(b, !function->declaration, "recursion is not allowed");

   const struct spirv_function *parsed = &b->module->functions.data[def->index];
   struct analyzer a = {.b = b, .function = function, .arm = &function->body};
   function->declaration = &b->module->words[parsed->offset];
   function->first_block = parsed->first_block;
   function->num_blocks = parsed->num_blocks;

   read_signature(&a);
   vtn_find_blocks(b, function);
   vtn_structurize(b, function, analyze_callees(b, function));
   analyze_arm(&a, &function->body);
   lay_out_cells(&a);
   summarize_writes(b, function);
   function->is_analyzed = true;
   return function;
}
