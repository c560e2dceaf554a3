/* The frame of a random program: its stage and size, its functions, and the
 * module around them.
 */
#include "intel/tests/random/generator.h"

#define SPIRV_1_5 0x10500
#define MAX_FUNCTIONS 3

spv_id
load_builtin(struct generator *g, SpvBuiltIn which, spv_id type)
{
   vec_foreach(&g->builtins, builtin) {
      if (builtin->which == which)
         return OP(g, Load, type, builtin->variable);
   }
   spv_id variable = declare_global(g, SpvStorageClassInput, type);
   vec_push(g->w.arena, &g->builtins, {which, variable});
   return OP(g, Load, type, variable);
}

/* This waits until the end, as a dropped statement takes its decorations. */
static void
decorate_builtins(struct generator *g)
{
   vec_foreach(&g->builtins, builtin) {
      spv_emit(
         &g->w, &g->w.decorations, SpvOpDecorate,
         OPERANDS(builtin->variable, SpvDecorationBuiltIn, builtin->which));
      if (g->is_fragment && builtin->which != SpvBuiltInFragCoord)
         spv_emit(&g->w, &g->w.decorations, SpvOpDecorate,
                  OPERANDS(builtin->variable, SpvDecorationFlat));
   }
}

static void
plan_dispatch(struct generator *g, uint32_t size[3])
{
   static const uint32_t whole[] = {8, 16, 32, 32, 40, 64};
   static const uint32_t shapes[][3] = {{1, 1, 1}, {13, 1, 1}, {5, 3, 3},
                                        {8, 4, 1}, {4, 4, 4},  {6, 6, 1}};
   size[0] = ONE_OF(g, whole);
   size[1] = size[2] = 1;
   if (chance(g, 35) && !g->options->portable)
      memcpy(size, ONE_OF(g, shapes), sizeof(shapes[0]));

   uint32_t *groups = g->program.scene.groups;
   groups[0] = 1 + chance(g, 30);
   groups[1] = 1 + chance(g, 15);
   groups[2] = 1;
   g->workgroup_size = size[0] * size[1] * size[2];
   g->invocations = g->workgroup_size * groups[0] * groups[1];
}

/* An odd width or height leaves quads partly covered. */
static void
plan_draw(struct generator *g)
{
   struct scene *scene = &g->program.scene;
   scene->width = chance(g, 60) ? 8 : 3 + below(g, 8);
   scene->height = chance(g, 60) ? 4 : 3 + below(g, 4);
   scene->samples = scene->instances = 1;
   scene->vertices = 3;
   scene_add_target(scene, g->w.arena, RESOURCE_COLOUR, 0,
                    SIM_FORMAT_RGBA32_UINT);

   g->invocations = ALIGN_UP(scene->width, 2) * ALIGN_UP(scene->height, 2);
   g->has_helpers = scene->width % 2 || scene->height % 2;
   g->may_demote = chance(g, 70);
}

static void
declare_types(struct generator *g)
{
   BOOL = spv_declare(&g->w, SpvOpTypeBool, 0, NO_OPERANDS);
   U32 = spv_declare(&g->w, SpvOpTypeInt, 0, OPERANDS(32, 0));
   U64 = spv_declare(&g->w, SpvOpTypeInt, 0, OPERANDS(64, 0));
   FLOAT = spv_declare(&g->w, SpvOpTypeFloat, 0, OPERANDS(32));
   if (g->has_all_sizes) {
      for (enum type t = TYPE_U8; t < TYPE_COUNT; t++) {
         g->types[t] =
            is_float_type(t)
               ? spv_declare(&g->w, SpvOpTypeFloat, 0, OPERANDS(type_bits(t)))
               : spv_declare(&g->w, SpvOpTypeInt, 0, OPERANDS(type_bits(t), 0));
      }
   }
   g->uvec4 = vector_type(g, U32, 4);
   g->glsl = spv_new_id(&g->w);
}

static void
begin_body(struct generator *g)
{
   g->variables.count = 0;
   g->lanes_ended = false;
   start_block(g, spv_new_id(&g->w));
   declare_variables(g);
   g->limit = SPREAD_VARYING;
}

static void
add_inputs(struct generator *g, enum spread limit, unsigned count)
{
   for (; count > 0; count--) {
      g->limit = limit;
      g->spread = SPREAD_UNIFORM;
      write_input_load(g);
   }
}

static void
fold_variables(struct generator *g)
{
   vec_foreach(&g->variables, v) {
      if (!v->length)
         fold_into_hash(
            g, fingerprint(g, v->type, OP(g, Load, g->types[v->type], v->id)));
   }
}

/* It takes two values and a pointer. Its callers may be divergent. */
static void
write_function(struct generator *g)
{
   struct function f = {.type = random_type(g)};
   spv_id t = g->types[f.type];
   spv_id pointer = pointer_type(g, SpvStorageClassFunction, U32);
   f.id = OP(
      g, Function, t, SpvFunctionControlMaskNone,
      spv_declare(&g->w, SpvOpTypeFunction, 0, OPERANDS(t, t, U32, pointer)));
   spv_id first = emit_op(g, SpvOpFunctionParameter, t, NO_OPERANDS);
   spv_id second = emit_op(g, SpvOpFunctionParameter, U32, NO_OPERANDS);
   spv_id third = emit_op(g, SpvOpFunctionParameter, pointer, NO_OPERANDS);

   g->function = &f;
   g->flow = (struct flow){.depth = 2,
                           .loop_depth = 1,
                           .divergent = true,
                           .may_reconverge_late = true};
   begin_body(g);
   vec_push(g->w.arena, &g->variables,
            {third, TYPE_U32, SPREAD_VARYING, 0, 1, false});
   g->spread = SPREAD_VARYING;
   add_value(g, TYPE_U32, second);
   add_value(g, f.type, first);
   add_inputs(g, SPREAD_UNIFORM, 1);

   g->budget = 4 + (int)below(g, 12);
   write_statements(g, g->budget);
   g->limit = SPREAD_VARYING;
   spv_id result = pick(g, f.type);
   close_scope(g, 0);
   fold_variables(g);
   EMIT(g, ReturnValue, result);
   spv_emit(&g->w, &g->w.code, SpvOpFunctionEnd, NO_OPERANDS);

   f.ends_lanes = g->lanes_ended;
   g->function = NULL;
   vec_push(g->w.arena, &g->functions, f);
}

static spv_id
row_major(struct generator *g, spv_id vector, uint32_t width)
{
   spv_id row =
      OP(g, IMul, U32, OP(g, CompositeExtract, U32, vector, 1), u32(g, width));
   return OP(g, IAdd, U32, row, OP(g, CompositeExtract, U32, vector, 0));
}

static spv_id
invocation_number(struct generator *g)
{
   const struct scene *scene = &g->program.scene;
   if (g->is_fragment) {
      spv_id coord =
         load_builtin(g, SpvBuiltInFragCoord, vector_type(g, FLOAT, 4));
      return row_major(g, OP(g, ConvertFToU, g->uvec4, coord),
                       ALIGN_UP(scene->width, 2));
   }
   spv_id group =
      load_builtin(g, SpvBuiltInWorkgroupId, vector_type(g, U32, 3));
   spv_id first = OP(g, IMul, U32, row_major(g, group, scene->groups[0]),
                     u32(g, g->workgroup_size));
   return OP(g, IAdd, U32, first,
             load_builtin(g, SpvBuiltInLocalInvocationIndex, U32));
}

static void
write_prologue(struct generator *g)
{
   spv_id index = invocation_number(g);
   EMIT(g, Store, g->index, index);
   EMIT(g, Store, g->hash, u32(g, 1));
   add_inputs(g, SPREAD_UNIFORM, 3);

   g->spread = SPREAD_VARYING;
   add_value(g, TYPE_U32, index);
   spv_id scattered = OP(g, IMul, U32, index, u32(g, 0x9e3779b1));
   add_value(g, TYPE_U32,
             OP(g, BitwiseXor, U32, scattered,
                OP(g, ShiftRightLogical, U32, scattered, u32(g, 15))));
   add_inputs(g, SPREAD_VARYING, 2);
   if (!g->is_fragment)
      initialize_shared_memory(g);
}

static void
write_colour(struct generator *g, spv_id colour)
{
   uint32_t ids[4];
   g->limit = SPREAD_VARYING;
   for (unsigned i = 0; i < ARRAY_SIZE(ids); i++)
      ids[i] = pick(g, TYPE_U32);
   EMIT(
      g, Store, colour,
      emit_op(g, SpvOpCompositeConstruct, g->uvec4, (struct operands){ids, 4}));
}

static spv_id
write_main(struct generator *g)
{
   spv_id nothing = spv_declare(&g->w, SpvOpTypeVoid, 0, NO_OPERANDS);
   spv_id entry =
      OP(g, Function, nothing, SpvFunctionControlMaskNone,
         spv_declare(&g->w, SpvOpTypeFunction, 0, OPERANDS(nothing)));
   spv_id colour = 0;
   g->flow = (struct flow){0};
   begin_body(g);
   write_prologue(g);
   if (g->is_fragment) {
      colour = declare_global(g, SpvStorageClassOutput, g->uvec4);
      spv_emit(&g->w, &g->w.decorations, SpvOpDecorate,
               OPERANDS(colour, SpvDecorationLocation, 0));
      write_colour(g, colour);
   }

   g->budget = (10 + (int)below(g, 90)) / (g->options->small ? 4 : 1);
   write_statements(g, g->budget);

   if (colour)
      write_colour(g, colour);
   close_scope(g, 0);
   fold_variables(g);
   store_result(g, BINDING_RESULTS, 0, OP(g, Load, U32, g->hash));
   spv_emit(&g->w, &g->w.code, SpvOpReturn, NO_OPERANDS);
   spv_emit(&g->w, &g->w.code, SpvOpFunctionEnd, NO_OPERANDS);
   return entry;
}

/* Returns where the instruction starts, for more operands. */
static uint32_t
write_named(struct generator *g, SpvOp op, struct operands operands,
            const char *name)
{
   uint32_t start = g->w.preamble.words.count;
   spv_emit(&g->w, &g->w.preamble, op, operands);
   spv_append_string(&g->w, &g->w.preamble, start, name);
   return start;
}

static void
write_capabilities(struct generator *g)
{
   static const SpvCapability always[] = {
      SpvCapabilityShader,
      SpvCapabilityInt64,
      SpvCapabilityDerivativeControl,
      SpvCapabilityDemoteToHelperInvocation,
      SpvCapabilityGroupNonUniform,
      SpvCapabilityGroupNonUniformVote,
      SpvCapabilityGroupNonUniformArithmetic,
      SpvCapabilityGroupNonUniformBallot,
      SpvCapabilityGroupNonUniformShuffle,
      SpvCapabilityGroupNonUniformShuffleRelative,
      SpvCapabilityGroupNonUniformQuad,
   };
   static const SpvCapability ours[] = {
      SpvCapabilityGroupNonUniformClustered,
      SpvCapabilityShaderNonUniform,
      SpvCapabilityStorageBufferArrayNonUniformIndexing,
   };
   static const SpvCapability sizes[] = {
      SpvCapabilityInt8,
      SpvCapabilityInt16,
      SpvCapabilityFloat16,
      SpvCapabilityFloat64,
      SpvCapabilityStorageBuffer8BitAccess,
      SpvCapabilityStorageBuffer16BitAccess,
      SpvCapabilityDotProduct,
      SpvCapabilityDotProductInputAll,
      SpvCapabilityDotProductInput4x8Bit,
      SpvCapabilityDotProductInput4x8BitPacked,
      SpvCapabilityDenormPreserve,
      SpvCapabilityDenormFlushToZero,
      SpvCapabilityRoundingModeRTZ,
   };
   for (unsigned i = 0; i < ARRAY_SIZE(always); i++)
      spv_emit(&g->w, &g->w.preamble, SpvOpCapability, OPERANDS(always[i]));
   for (unsigned i = 0; !g->options->portable && i < ARRAY_SIZE(ours); i++)
      spv_emit(&g->w, &g->w.preamble, SpvOpCapability, OPERANDS(ours[i]));
   for (unsigned i = 0; g->has_all_sizes && i < ARRAY_SIZE(sizes); i++)
      spv_emit(&g->w, &g->w.preamble, SpvOpCapability, OPERANDS(sizes[i]));

   if (g->has_all_sizes)
      write_named(g, SpvOpExtension, NO_OPERANDS,
                  "SPV_KHR_integer_dot_product");
   write_named(g, SpvOpExtension, NO_OPERANDS,
               "SPV_EXT_demote_to_helper_invocation");
   write_named(g, SpvOpExtension, NO_OPERANDS, "SPV_KHR_terminate_invocation");
}

static void
write_float_controls(struct generator *g, spv_id entry)
{
   /* Gen12's pow has a multiplication, which truncates; Gen9's has none. */
   bool truncates = chance(g, 25) && !g->has_pow;
   for (uint32_t bits = 16; bits <= 64; bits *= 2) {
      SpvExecutionMode other = bits == 32 ? SpvExecutionModeDenormPreserve
                                          : SpvExecutionModeDenormFlushToZero;
      if (chance(g, 20))
         spv_emit(&g->w, &g->w.preamble, SpvOpExecutionMode,
                  OPERANDS(entry, other, bits));
      if (truncates)
         spv_emit(&g->w, &g->w.preamble, SpvOpExecutionMode,
                  OPERANDS(entry, SpvExecutionModeRoundingModeRTZ, bits));
   }
}

static void
write_preamble(struct generator *g, spv_id entry, const uint32_t size[3])
{
   struct section *preamble = &g->w.preamble;
   write_capabilities(g);
   write_named(g, SpvOpExtInstImport, OPERANDS(g->glsl), "GLSL.std.450");
   spv_emit(&g->w, preamble, SpvOpMemoryModel,
            OPERANDS(SpvAddressingModelLogical, SpvMemoryModelGLSL450));

   SpvExecutionModel model =
      g->is_fragment ? SpvExecutionModelFragment : SpvExecutionModelGLCompute;
   uint32_t start =
      write_named(g, SpvOpEntryPoint, OPERANDS(model, entry), "main");
   spv_append(&g->w, preamble, start,
              (struct operands){g->interface.data, g->interface.count});
   spv_emit(&g->w, preamble, SpvOpExecutionMode,
            g->is_fragment ? OPERANDS(entry, SpvExecutionModeOriginUpperLeft)
                           : OPERANDS(entry, SpvExecutionModeLocalSize, size[0],
                                      size[1], size[2]));
   if (g->has_all_sizes)
      write_float_controls(g, entry);
}

struct program
generate_program(const struct program_options *options, arena *a)
{
   struct generator generator = {
      .w.arena = a,
      .options = options,
      .random = options->seed << 20,
      .result_rows = 1, /* The hash has the first. */
   };
   struct generator *g = &generator;
   uint32_t size[3] = {0};

   g->is_fragment = chance(g, 45);
   g->has_all_sizes = !options->portable && chance(g, 35);
   g->has_int64 = g->has_all_sizes || chance(g, 40);
   g->may_end_lanes = chance(g, 40);
   if (g->is_fragment)
      plan_draw(g);
   else
      plan_dispatch(g, size);
   choose_weights(g);
   declare_types(g);
   declare_memory(g);

   for (unsigned i = below(g, MAX_FUNCTIONS); i > 0; i--)
      write_function(g);
   write_preamble(g, write_main(g), size);
   decorate_builtins(g);

   g->program.instructions = g->w.code.instructions;
   g->program.scene.modules[g->is_fragment ? SHADER_FRAGMENT : SHADER_COMPUTE] =
      spv_finish(&g->w, SPIRV_1_5);
   return g->program;
}
