/* The stage of an entry point, and its execution modes. */
#include "compiler/spirv/vtn_private.h"

enum shader_stage
vtn_read_stage(const struct vtn_builder *b)
{
   uint32_t model = b->in.w[1];

   switch (model) {
   case SpvExecutionModelVertex: return SHADER_VERTEX;
   case SpvExecutionModelTessellationControl: return SHADER_TESS_CONTROL;
   case SpvExecutionModelTessellationEvaluation: return SHADER_TESS_EVALUATION;
   case SpvExecutionModelGeometry: return SHADER_GEOMETRY;
   case SpvExecutionModelFragment: return SHADER_FRAGMENT;
   case SpvExecutionModelGLCompute: return SHADER_COMPUTE;
   default:
      vtn_unsupported(b, "the %s stage (%u) is not supported",
                      spirv_execution_model_name(model), model);
   }
}

static uint32_t
limited_operand(const struct vtn_builder *b, uint32_t limit)
{
   uint32_t value = vtn_word(b, 3);

   if (value > limit) {
      vtn_over_limit(b, "%s %u is past the limit of %u",
                     spirv_execution_mode_name(b->in.w[2]), value, limit);
   }
   return value;
}

/* Each of these returns whether the mode is one of its stage's. */

static bool
apply_compute_mode(struct vtn_builder *b, uint32_t mode)
{
   struct shader_info *info = b->info;

   switch (mode) {
   case SpvExecutionModeLocalSize:
   case SpvExecutionModeLocalSizeId:
      for (uint32_t i = 0; i < 3; i++) {
         info->workgroup_size[i] = mode == SpvExecutionModeLocalSize
                                      ? vtn_word(b, 3 + i)
                                      : vtn_constant_operand(b, 3 + i);
      }
      break;
   case SpvExecutionModeDerivativeGroupLinearNV:
      info->derivative_group = DERIVATIVES_LINEAR;
      break;
   case SpvExecutionModeDerivativeGroupQuadsNV:
      info->derivative_group = DERIVATIVES_QUADS;
      break;
   default: return false;
   }
   return true;
}

static bool
apply_tessellation_mode(struct vtn_builder *b, uint32_t mode)
{
   struct shader_info *info = b->info;

   switch (mode) {
   case SpvExecutionModeOutputVertices:
      info->output_vertices = limited_operand(b, SHADER_MAX_PATCH_VERTICES);
      break;
   case SpvExecutionModeIsolines: info->primitive = PRIMITIVE_LINES; break;
   case SpvExecutionModeTriangles: info->primitive = PRIMITIVE_TRIANGLES; break;
   case SpvExecutionModeQuads: info->primitive = PRIMITIVE_QUADS; break;
   case SpvExecutionModeSpacingEqual: info->spacing = SPACING_EQUAL; break;
   case SpvExecutionModeSpacingFractionalOdd:
      info->spacing = SPACING_FRACTIONAL_ODD;
      break;
   case SpvExecutionModeSpacingFractionalEven:
      info->spacing = SPACING_FRACTIONAL_EVEN;
      break;
   case SpvExecutionModeVertexOrderCw: info->winding = WINDING_CLOCKWISE; break;
   case SpvExecutionModeVertexOrderCcw:
      info->winding = WINDING_COUNTER_CLOCKWISE;
      break;
   case SpvExecutionModePointMode: info->point_mode = true; break;
   default: return false;
   }
   return true;
}

static bool
apply_geometry_mode(struct vtn_builder *b, uint32_t mode)
{
   struct shader_info *info = b->info;

   switch (mode) {
   case SpvExecutionModeInvocations:
      info->invocations = limited_operand(b, SHADER_MAX_INVOCATIONS);
      break;
   case SpvExecutionModeOutputVertices:
      info->output_vertices = limited_operand(b, SHADER_MAX_EMITTED_VERTICES);
      break;
   case SpvExecutionModeInputPoints: info->input_vertices = 1; break;
   case SpvExecutionModeInputLines: info->input_vertices = 2; break;
   case SpvExecutionModeTriangles: info->input_vertices = 3; break;
   case SpvExecutionModeInputLinesAdjacency: info->input_vertices = 4; break;
   case SpvExecutionModeInputTrianglesAdjacency:
      info->input_vertices = 6;
      break;
   case SpvExecutionModeOutputPoints: info->primitive = PRIMITIVE_POINTS; break;
   case SpvExecutionModeOutputLineStrip:
      info->primitive = PRIMITIVE_LINES;
      break;
   case SpvExecutionModeOutputTriangleStrip:
      info->primitive = PRIMITIVE_TRIANGLES;
      break;
   default: return false;
   }
   return true;
}

static bool
apply_common_mode(struct vtn_builder *b, uint32_t mode)
{
   struct shader_info *info = b->info;

   switch (mode) {
   case SpvExecutionModeEarlyFragmentTests:
      info->early_fragment_tests = true;
      break;
   case SpvExecutionModePostDepthCoverage:
      info->post_depth_coverage = true;
      break;
   case SpvExecutionModeDepthGreater:
      info->depth_layout = DEPTH_LAYOUT_GREATER;
      break;
   case SpvExecutionModeDepthLess:
      info->depth_layout = DEPTH_LAYOUT_LESS;
      break;
   case SpvExecutionModeDepthUnchanged:
      info->depth_layout = DEPTH_LAYOUT_UNCHANGED;
      break;
   case SpvExecutionModeXfb:
      b->has_feedback = info->stage == SHADER_VERTEX ||
                        info->stage == SHADER_TESS_EVALUATION ||
                        info->stage == SHADER_GEOMETRY;
      break;
   /* These hold anyway, or show in the code. */
   case SpvExecutionModeOriginUpperLeft:
   case SpvExecutionModeDepthReplacing:
   case SpvExecutionModeStencilRefReplacingEXT:
   case SpvExecutionModePixelInterlockOrderedEXT:
   case SpvExecutionModePixelInterlockUnorderedEXT:
   case SpvExecutionModeSampleInterlockOrderedEXT:
   case SpvExecutionModeSampleInterlockUnorderedEXT:
   case SpvExecutionModeSubgroupUniformControlFlowKHR:
   case SpvExecutionModeMaximallyReconvergesKHR: break;
   default: return false;
   }
   return true;
}

static bool
apply_stage_mode(struct vtn_builder *b, uint32_t mode)
{
   switch (b->info->stage) {
   case SHADER_COMPUTE: return apply_compute_mode(b, mode);
   case SHADER_TESS_CONTROL:
   case SHADER_TESS_EVALUATION: return apply_tessellation_mode(b, mode);
   case SHADER_GEOMETRY: return apply_geometry_mode(b, mode);
   default: return false;
   }
}

void
vtn_apply_execution_modes(struct vtn_builder *b)
{
   const uint32_t *entry = b->in.w;
   struct shader_info *info = b->info;

   vec_foreach(&b->module->execution_modes, offset) {
      vtn_seek(b, &b->module->words[*offset]);
      uint32_t mode = b->in.w[2];
      if (b->in.w[1] == entry[2] && !vtn_is_float_control(mode) &&
          !apply_stage_mode(b, mode) && !apply_common_mode(b, mode)) {
         vtn_unsupported(
            b, "execution mode %s (%u) is not supported in a %s shader",
            spirv_execution_mode_name(mode), mode,
            shader_stage_name(info->stage));
      }
   }

   vtn_seek(b, entry);
   if (info->stage == SHADER_GEOMETRY) {
      vtn_require(b, info->input_vertices && info->primitive,
                  "it must declare its input and output primitives");
      info->invocations = MAX2(info->invocations, 1);
   }
}
