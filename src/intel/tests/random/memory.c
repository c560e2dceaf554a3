/* Statements that use memory. An invocation writes only words of its own,
 * except with atomics whose order cannot show, or between barriers.
 */
#include "intel/tests/random/generator.h"

/* Of sin and cos, and 4096 ULP for their inverses, on each of two devices. */
#define APPROXIMATE_TOLERANCE 0x1p-10f

static void
decorate(struct generator *g, spv_id id, SpvDecoration what, uint32_t value)
{
   spv_emit(&g->w, &g->w.decorations, SpvOpDecorate, OPERANDS(id, what, value));
}

spv_id
declare_global(struct generator *g, SpvStorageClass class, spv_id type)
{
   spv_id id = spv_define(&g->w, &g->w.globals, SpvOpVariable,
                          pointer_type(g, class, type), OPERANDS(class));
   vec_push(g->w.arena, &g->interface, id);
   return id;
}

/* A block that holds one array of elements of `bytes` bytes. `r` is the last
 * resource of its binding.
 */
static spv_id
declare_block(struct generator *g, SpvStorageClass class, spv_id element,
              uint32_t bytes, const struct resource *r)
{
   spv_id array = array_type(g, element, 4 * r->count / bytes);
   spv_id block =
      spv_define(&g->w, &g->w.globals, SpvOpTypeStruct, 0, OPERANDS(array));
   decorate(g, array, SpvDecorationArrayStride, bytes);
   spv_emit(&g->w, &g->w.decorations, SpvOpDecorate,
            OPERANDS(block, SpvDecorationBlock));
   spv_emit(&g->w, &g->w.decorations, SpvOpMemberDecorate,
            OPERANDS(block, 0, SpvDecorationOffset, 0));
   if (r->kind == RESOURCE_STORAGE && r->binding == BINDING_INPUT)
      spv_emit(&g->w, &g->w.decorations, SpvOpMemberDecorate,
               OPERANDS(block, 0, SpvDecorationNonWritable));
   return declare_global(
      g, class, r->element ? array_type(g, block, r->element + 1) : block);
}

static struct resource *
add_resource(struct generator *g, enum resource_kind kind, uint32_t binding,
             uint32_t count)
{
   struct resource *r =
      scene_add(&g->program.scene, g->w.arena, kind, binding, count);
   bool is_read_only = binding <= BINDING_UNIFORM;
   for (uint32_t i = 0; i < count && binding < BINDING_RESULTS; i++)
      r->initial[i] =
         is_read_only && i >= count / 2 ? random_float_bits(g) : random_word(g);
   if (binding == BINDING_APPROXIMATE)
      r->tolerance = APPROXIMATE_TOLERANCE;
   return r;
}

static void
declare_buffer(struct generator *g, enum binding binding, uint32_t count)
{
   bool is_uniform = binding == BINDING_UNIFORM;
   enum type type = binding == BINDING_OWN_WIDE     ? TYPE_U64
                    : binding == BINDING_OWN_NARROW ? g->narrow_type
                                                    : TYPE_U32;
   unsigned length = is_uniform                      ? 4
                     : binding == BINDING_OWN_NARROW ? g->narrow_length
                                                     : 1;
   struct resource *r = NULL;
   for (uint32_t i = 0; i < (binding == BINDING_TABLES ? TABLES : 1); i++) {
      r = add_resource(g, is_uniform ? RESOURCE_UNIFORM : RESOURCE_STORAGE,
                       binding, count);
      r->element = i;
   }

   g->buffers[binding] = declare_block(
      g, is_uniform ? SpvStorageClassUniform : SpvStorageClassStorageBuffer,
      vector_type(g, g->types[type], length), length * type_bits(type) / 8, r);
   decorate(g, g->buffers[binding], SpvDecorationDescriptorSet, 0);
   decorate(g, g->buffers[binding], SpvDecorationBinding, binding);
}

void
declare_memory(struct generator *g)
{
   declare_buffer(g, BINDING_INPUT, INPUT_WORDS);
   declare_buffer(g, BINDING_UNIFORM, INPUT_WORDS);
   declare_buffer(g, BINDING_OWN, OWN_WORDS * g->invocations);
   if (g->has_int64)
      declare_buffer(g, BINDING_OWN_WIDE, 2 * OWN_WIDE_WORDS * g->invocations);
   if (g->has_all_sizes) {
      g->narrow_type = TYPE_U8 + below(g, TYPE_HALF - TYPE_U8 + 1);
      g->narrow_length = 1 + below(g, 4);
      declare_buffer(g, BINDING_OWN_NARROW,
                     OWN_NARROW_VECTORS * g->narrow_length *
                        type_bits(g->narrow_type) / 32 * g->invocations);
   }
   declare_buffer(g, BINDING_TOTALS, TOTAL_WORDS);
   declare_buffer(g, BINDING_TABLES, TABLE_WORDS);
   declare_buffer(g, BINDING_RESULTS, RESULT_ROWS * g->invocations);
   if (g->options->portable)
      declare_buffer(g, BINDING_APPROXIMATE, RESULT_ROWS * g->invocations);

   g->push = declare_block(g, SpvStorageClassPushConstant, U32, 4,
                           add_resource(g, RESOURCE_PUSH, 0, PUSH_WORDS));
   g->hash = declare_global(g, SpvStorageClassPrivate, U32);
   g->index = declare_global(g, SpvStorageClassPrivate, U32);
   if (g->is_fragment)
      return;
   g->shared_own =
      declare_global(g, SpvStorageClassWorkgroup,
                     array_type(g, U32, OWN_SHARED_WORDS * g->workgroup_size));
   g->shared_exchange = declare_global(g, SpvStorageClassWorkgroup,
                                       array_type(g, U32, g->workgroup_size));
}

static spv_id
buffer_pointer(struct generator *g, enum binding binding, spv_id index)
{
   spv_id type = binding == BINDING_OWN_WIDE ? U64 : U32;
   return OP(g, AccessChain,
             pointer_type(g, SpvStorageClassStorageBuffer, type),
             g->buffers[binding], u32(g, 0), index);
}

static spv_id
shared_pointer(struct generator *g, spv_id array, spv_id index)
{
   return OP(g, AccessChain, pointer_type(g, SpvStorageClassWorkgroup, U32),
             array, index);
}

static spv_id
local_index(struct generator *g)
{
   return load_builtin(g, SpvBuiltInLocalInvocationIndex, U32);
}

static spv_id
own_buffer_pointer(struct generator *g, enum binding binding, spv_id word)
{
   uint32_t stride = binding == BINDING_OWN ? OWN_WORDS : OWN_WIDE_WORDS;
   spv_id base = OP(g, IMul, U32, OP(g, Load, U32, g->index), u32(g, stride));
   return buffer_pointer(g, binding, OP(g, IAdd, U32, base, word));
}

static spv_id
own_shared_pointer(struct generator *g, spv_id word)
{
   spv_id base = OP(g, IMul, U32, local_index(g), u32(g, OWN_SHARED_WORDS));
   return shared_pointer(g, g->shared_own, OP(g, IAdd, U32, base, word));
}

void
initialize_shared_memory(struct generator *g)
{
   for (unsigned i = 0; i < OWN_SHARED_WORDS; i++) {
      spv_id pointer = own_shared_pointer(g, u32(g, i));
      EMIT(g, Store, pointer, pick(g, TYPE_U32));
   }
}

void
store_result(struct generator *g, enum binding binding, uint32_t row,
             spv_id word)
{
   spv_id index = OP(g, IAdd, U32, OP(g, Load, U32, g->index),
                     u32(g, row % RESULT_ROWS * g->invocations));
   EMIT(g, Store, buffer_pointer(g, binding, index), word);
}

/* Lavapipe 22 goes on loading for lanes that have left a loop, and gives them
 * zeros, which then replace what they computed.
 */
static bool
may_load_storage(const struct generator *g)
{
   return !g->options->portable || !g->flow.loop_depth || !g->flow.divergent;
}

/* Some versions of lavapipe give helper invocations zeros from storage. */
static spv_id
load_storage(struct generator *g, enum type type, spv_id pointer)
{
   spv_id value = OP(g, Load, g->types[type], pointer);
   if (!g->options->portable || !may_be_helper(g))
      return value;
   return zero_in_helpers(g, type, value);
}

static spv_id
load_input_word(struct generator *g, unsigned source, spv_id index)
{
   if (source == 0)
      return load_storage(g, TYPE_U32, buffer_pointer(g, BINDING_INPUT, index));
   if (source == 1)
      return OP(g, Load, U32,
                OP(g, AccessChain,
                   pointer_type(g, SpvStorageClassPushConstant, U32), g->push,
                   u32(g, 0), index));

   spv_id row = OP(g, ShiftRightLogical, U32, index, u32(g, 2));
   return OP(g, Load, U32,
             OP(g, AccessChain, pointer_type(g, SpvStorageClassUniform, U32),
                g->buffers[BINDING_UNIFORM], u32(g, 0), row,
                u32(g, below(g, 4))));
}

/* Push constants may only be indexed uniformly. */
bool
write_input_load(struct generator *g)
{
   unsigned source = may_load_storage(g) ? below(g, 3) : 1 + below(g, 2);
   bool is_float = chance(g, 35);
   uint32_t half = (source == 1 ? PUSH_WORDS : INPUT_WORDS) / 2;
   if (source == 1)
      g->limit = SPREAD_UNIFORM;

   spv_id start = pick_below(g, half / 2);
   for (uint32_t i = chance(g, 30) ? 1 + below(g, 4) : 1; i > 0; i--) {
      spv_id index = OP(g, IAdd, U32, start, u32(g, is_float * half + i));
      spv_id word = load_input_word(g, source, index);
      add_value(g, is_float ? TYPE_FLOAT : TYPE_U32,
                is_float ? OP(g, Bitcast, FLOAT, word) : word);
   }
   return true;
}

static void
load_or_store(struct generator *g, enum type type, spv_id pointer, bool is_load)
{
   if (is_load) {
      g->spread = SPREAD_VARYING;
      add_value(g, type, load_storage(g, type, pointer));
   } else {
      EMIT(g, Store, pointer, pick(g, type));
   }
}

/* Only a conversion that is stored may say how it rounds. It is no NaN, whose
 * bits would show.
 */
static spv_id
rounded_half(struct generator *g)
{
   enum type type = chance(g, 70) ? TYPE_FLOAT : TYPE_DOUBLE;
   spv_id number =
      EXT(g, NMax, g->types[type], pick(g, type), real(g, type, -1e30));
   spv_id half = OP(g, FConvert, g->types[TYPE_HALF], number);

   decorate(g, half, SpvDecorationFPRoundingMode, below(g, 2));
   return half;
}

/* One component, or a copy of a whole vector. */
static void
access_narrow(struct generator *g, bool is_load)
{
   spv_id base =
      OP(g, IMul, U32, OP(g, Load, U32, g->index), u32(g, OWN_NARROW_VECTORS));
   spv_id scalar = g->types[g->narrow_type],
          buffer = g->buffers[BINDING_OWN_NARROW];
   spv_id vector = vector_type(g, scalar, g->narrow_length), pointers[2];

   for (unsigned i = 0; i < 2; i++) {
      spv_id index = OP(g, IAdd, U32, base, pick_below(g, OWN_NARROW_VECTORS));
      pointers[i] = OP(g, AccessChain,
                       pointer_type(g, SpvStorageClassStorageBuffer, vector),
                       buffer, u32(g, 0), index);
   }
   if (chance(g, 40))
      EMIT(g, Store, pointers[1], OP(g, Load, vector, pointers[0]));
   if (g->narrow_length > 1) {
      pointers[0] = OP(g, AccessChain,
                       pointer_type(g, SpvStorageClassStorageBuffer, scalar),
                       pointers[0], pick_below(g, g->narrow_length));
   }
   if (g->narrow_type == TYPE_HALF && !is_load)
      EMIT(g, Store, pointers[0], rounded_half(g));
   else
      load_or_store(g, g->narrow_type, pointers[0], is_load);
}

bool
write_own_access(struct generator *g)
{
   if (!may_load_storage(g))
      return false;

   bool is_load = chance(g, 50);
   if (!g->is_fragment && chance(g, 30)) {
      load_or_store(g, TYPE_U32,
                    own_shared_pointer(g, pick_below(g, OWN_SHARED_WORDS)),
                    is_load);
   } else if (g->has_all_sizes && chance(g, 60)) {
      access_narrow(g, is_load);
   } else if (random_integer_type(g) == TYPE_U64) {
      spv_id word = pick_below(g, OWN_WIDE_WORDS);
      load_or_store(g, TYPE_U64, own_buffer_pointer(g, BINDING_OWN_WIDE, word),
                    is_load);
   } else {
      spv_id start = pick_below(g, OWN_WORDS / 2);
      for (uint32_t i = 0, count = 1 + below(g, 4); i < count; i++) {
         spv_id word = OP(g, IAdd, U32, start, u32(g, i));
         load_or_store(g, TYPE_U32, own_buffer_pointer(g, BINDING_OWN, word),
                       is_load != chance(g, 15));
      }
   }
   return true;
}

static spv_id
constant_element(struct generator *g, const struct variable *v)
{
   uint32_t ids[4];
   for (uint32_t i = 0; i < v->components; i++)
      ids[i] = random_constant(g, v->type);
   if (v->components == 1)
      return ids[0];
   return spv_declare(&g->w, SpvOpConstantComposite,
                      vector_type(g, g->types[v->type], v->components),
                      (struct operands){ids, v->components});
}

static void
declare_variable(struct generator *g, struct variable v)
{
   spv_id type = vector_type(g, g->types[v.type], v.components);
   spv_id initial = constant_element(g, &v);
   if (v.length) {
      uint32_t *ids = arena_alloc(g->w.arena, uint32_t, v.length);
      for (uint32_t i = 0; i < v.length; i++)
         ids[i] = constant_element(g, &v);
      type = array_type(g, type, v.length);
      initial = spv_declare(&g->w, SpvOpConstantComposite, type,
                            (struct operands){ids, v.length});
   }
   v.id = OP(g, Variable, pointer_type(g, SpvStorageClassFunction, type),
             SpvStorageClassFunction, initial);
   vec_push(g->w.arena, &g->variables, v);
}

/* The first is a plain integer, for calls to pass by pointer. */
void
declare_variables(struct generator *g)
{
   static const uint32_t lengths[] = {2, 3, 4, 4, 5, 8, 13, 16, 40};
   declare_variable(g, (struct variable){.type = TYPE_U32,
                                         .spread = SPREAD_VARYING,
                                         .components = 1});

   for (unsigned i = 2 + below(g, 4); i > 0; i--) {
      struct variable v = {.type = random_type(g), .components = 1};
      v.spread = chance(g, 30) ? SPREAD_SCALAR : SPREAD_VARYING;
      if (chance(g, 35)) {
         v.length = ONE_OF(g, lengths);
         v.is_constant = chance(g, 25);
         v.components = v.length <= 8 && chance(g, 30) ? 2 + below(g, 3) : 1;
      }
      declare_variable(g, v);
   }
}

static spv_id
element_pointer(struct generator *g, const struct variable *v)
{
   if (!v->length)
      return v->id;
   uint32_t ids[] = {v->id, pick_below(g, v->length), 0};
   if (v->components > 1)
      ids[2] = pick_below(g, v->components);
   return emit_op(g, SpvOpAccessChain,
                  pointer_type(g, SpvStorageClassFunction, g->types[v->type]),
                  (struct operands){ids, v->components > 1 ? 3 : 2});
}

bool
write_variable_access(struct generator *g)
{
   const struct variable *v = &g->variables.data[below(g, g->variables.count)];
   g->limit = MIN2(g->limit, v->spread);
   spv_id pointer = element_pointer(g, v), t = g->types[v->type];

   if (v->is_constant || chance(g, 45)) {
      g->spread = MAX2(g->spread, v->spread);
      add_value(g, v->type, OP(g, Load, t, pointer));
      return true;
   }
   spv_id value = pick(g, v->type);
   if (!is_float_type(v->type) && chance(g, 50))
      value = emit_op(g, v->type == TYPE_BOOL ? SpvOpLogicalOr : SpvOpIAdd, t,
                      OPERANDS(OP(g, Load, t, pointer), value));
   EMIT(g, Store, pointer, value);
   return true;
}

/* Any number of one of these gives the same total in any order. */
static const SpvOp commuting_atomics[] = {
   SpvOpAtomicIAdd, SpvOpAtomicSMin, SpvOpAtomicSMax, SpvOpAtomicUMin,
   SpvOpAtomicUMax, SpvOpAtomicAnd,  SpvOpAtomicOr,   SpvOpAtomicXor,
};

static spv_id
emit_atomic(struct generator *g, SpvOp op, spv_id pointer, SpvScope scope)
{
   spv_id relaxed = u32(g, SpvMemorySemanticsMaskNone);
   uint32_t ids[6] = {pointer, u32(g, scope), relaxed};
   struct operands operands = {ids, 3};

   if (op == SpvOpAtomicCompareExchange)
      ids[operands.count++] = relaxed;
   if (op != SpvOpAtomicIIncrement && op != SpvOpAtomicIDecrement &&
       op != SpvOpAtomicLoad)
      ids[operands.count++] = pick(g, TYPE_U32);
   if (op == SpvOpAtomicCompareExchange)
      ids[operands.count++] =
         chance(g, 60) ? OP(g, Load, U32, pointer) : pick(g, TYPE_U32);
   return emit_op(g, op, U32, operands);
}

bool
write_atomic(struct generator *g)
{
   static const SpvOp ordered_atomics[] = {
      SpvOpAtomicExchange,   SpvOpAtomicCompareExchange, SpvOpAtomicISub,
      SpvOpAtomicIIncrement, SpvOpAtomicIDecrement,      SpvOpAtomicLoad,
   };
   const uint32_t words = TOTAL_WORDS / ARRAY_SIZE(commuting_atomics);
   uint32_t kind = below(g, ARRAY_SIZE(commuting_atomics));
   SpvOp op = commuting_atomics[kind];

   if (chance(g, 40) || !may_load_storage(g)) {
      spv_id word =
         OP(g, IAdd, U32, pick_below(g, words), u32(g, kind * words));
      emit_atomic(g, op, buffer_pointer(g, BINDING_TOTALS, word),
                  SpvScopeDevice);
      return true;
   }

   if (chance(g, 50))
      op = ONE_OF(g, ordered_atomics);
   spv_id old =
      !g->is_fragment && chance(g, 40)
         ? emit_atomic(g, op,
                       own_shared_pointer(g, pick_below(g, OWN_SHARED_WORDS)),
                       SpvScopeWorkgroup)
         : emit_atomic(
              g, op,
              own_buffer_pointer(g, BINDING_OWN, pick_below(g, OWN_WORDS)),
              SpvScopeDevice);
   g->spread = SPREAD_VARYING;
   add_value(g, TYPE_U32,
             may_be_helper(g) ? zero_in_helpers(g, TYPE_U32, old) : old);
   return true;
}

/* Lavapipe 22 has no non-uniform indexing. */
bool
write_non_uniform(struct generator *g)
{
   if (g->options->portable)
      return false;

   bool is_load = chance(g, 60);
   spv_id table = pick_below(g, TABLES);
   spv_id word = OP(g, IAdd, U32, pick_below(g, TABLE_WORDS / 2),
                    u32(g, is_load ? 0 : TABLE_WORDS / 2));
   spv_id pointer =
      OP(g, AccessChain, pointer_type(g, SpvStorageClassStorageBuffer, U32),
         g->buffers[BINDING_TABLES], table, u32(g, 0), word);
   spv_emit(&g->w, &g->w.decorations, SpvOpDecorate,
            OPERANDS(pointer, SpvDecorationNonUniform));
   if (is_load)
      add_value(g, TYPE_U32, OP(g, Load, U32, pointer));
   else
      emit_atomic(g, SpvOpAtomicIAdd, pointer, SpvScopeDevice);
   return true;
}

static void
emit_barrier(struct generator *g)
{
   EMIT(g, ControlBarrier, u32(g, SpvScopeWorkgroup), u32(g, SpvScopeWorkgroup),
        u32(g, SpvMemorySemanticsAcquireReleaseMask |
                  SpvMemorySemanticsWorkgroupMemoryMask));
}

static spv_id
any_exchange_pointer(struct generator *g)
{
   return shared_pointer(g, g->shared_exchange,
                         pick_below(g, g->workgroup_size));
}

bool
write_exchange(struct generator *g)
{
   if (g->is_fragment || !is_converged(g))
      return false;

   spv_id mine = shared_pointer(g, g->shared_exchange, local_index(g));
   EMIT(g, Store, mine, pick(g, TYPE_U32));
   emit_barrier(g);
   if (chance(g, 40)) {
      SpvOp op = ONE_OF(g, commuting_atomics);
      emit_atomic(g, op, any_exchange_pointer(g), SpvScopeWorkgroup);
      emit_barrier(g);
   }
   spv_id theirs = OP(g, Load, U32, any_exchange_pointer(g));
   emit_barrier(g);
   g->spread = MAX2(g->spread, SPREAD_SCALAR);
   add_value(g, TYPE_U32, theirs);
   return true;
}
