/* Reads the state of the pixel stage, and decides as the hardware does whether
 * a shader runs and when the tests do.
 */
#include "intel/sim/raster/pixel.h"

enum {
   EARLY_IF_POSSIBLE,
   EARLY_NEVER, /* The shader has side effects. */
   EARLY_ALWAYS,
};

enum {
   COVERAGE_NONE,
   COVERAGE_RASTERISED,
   COVERAGE_INNER,
   COVERAGE_AFTER_TESTS,
};

static struct sample_pattern
read_pattern(struct streamer *s, unsigned log2_samples)
{
   struct gen_sample_pattern all = LATEST(s, sample_pattern, SAMPLE_PATTERN);
   const uint32_t *const lists[] = {&all.of_1, all.of_2, all.of_4, all.of_8_low,
                                    all.of_16};
   struct sample_pattern pattern = {.count = 1u << log2_samples};

   for (unsigned i = 0; i < pattern.count; i++) {
      pattern.places[i] = pattern.count == 8 && i >= 4 ? all.of_8_high[i - 4]
                                                       : lists[log2_samples][i];
   }
   return pattern;
}

static void
refuse_features(struct streamer *s, const struct gen_ps *ps,
                const struct gen_ps_extra *extra)
{
   refuse_if(s, ps->resolve, "resolving a compressed render target");
   refuse_if(s, ps->alternate_float, "the alternate floating-point mode");
   refuse_if(s, ps->rounding || ps->keep_denormals,
             "a floating-point mode that 3DSTATE_PS sets");
   refuse_if(s, extra->coarse, "coarse pixel shading");
   refuse_if(s, extra->extra_payload, "a payload with plane coefficients");
   refuse_if(s, extra->input_coverage == COVERAGE_INNER, "inner coverage");
   refuse_if(s, LATEST(s, wm, WM).depth_location,
             "depth and W at the centroid or the sample");
   refuse_if(s, LATEST(s, wm_chromakey, WM_CHROMAKEY).kills, "a chroma key");
}

static void
add_width(struct pixel_stage *stage, struct streamer *s,
          struct sim_fragment_state shader, unsigned simd, uint64_t kernel,
          unsigned grf_start)
{
   shader.simd = simd;
   shader.kernel = streamer_kernel(s, kernel);
   shader.grf_start = grf_start;
   stage->shaders[stage->shader_count++] = shader;
}

/* Kernel 0 is the one for SIMD8, or else the only one. */
static void
add_widths(struct pixel_stage *stage, struct streamer *s,
           const struct gen_ps *ps, struct sim_fragment_state shader)
{
   bool several = ps->simd8 + ps->dual_simd8 + ps->simd16 + ps->simd32 > 1;

   if (ps->simd32 && stage->pattern.count == 16 && !shader.per_sample)
      streamer_fault(s, "16 samples cannot be shaded per pixel at SIMD32");
   if (ps->simd32 && streamer_ver(s) == 12 && stage->pattern.count > 1 &&
       shader.per_sample)
      streamer_fault(s, "Gen12 cannot shade per sample at SIMD32");

   if (ps->simd8)
      add_width(stage, s, shader, 8, ps->kernel_0, ps->grf_start_0);
   if (ps->simd16) {
      add_width(stage, s, shader, 16, several ? ps->kernel_2 : ps->kernel_0,
                several ? ps->grf_start_2 : ps->grf_start_0);
   }
   if (ps->simd32) {
      add_width(stage, s, shader, 32, several ? ps->kernel_1 : ps->kernel_0,
                several ? ps->grf_start_1 : ps->grf_start_0);
   }

   refuse_if(s, !stage->shader_count && ps->dual_simd8,
             "shading two polygons in a thread");
   if (!stage->shader_count)
      streamer_fault(s, "the pixel shader has no dispatch width");
}

/* Gen9 can hang on such threads (erratum 0877). */
static bool
is_header_only(struct streamer *s, const struct sim_fragment_state *shader)
{
   return !shader->barycentrics && !shader->uses_depth && !shader->uses_w &&
          !shader->uses_sample_offsets && !shader->uses_input_coverage &&
          !shader->push.registers && !LATEST(s, sbe, SBE).attributes;
}

static void
describe_shader(struct pixel_stage *stage, struct streamer *s,
                const struct gen_ps_extra *extra)
{
   struct gen_ps ps = LATEST(s, ps, PS);
   struct sim_fragment_state shader = {
      .barycentrics = LATEST(s, wm, WM).barycentrics,
      .uses_depth = extra->uses_depth,
      .uses_w = extra->uses_w,
      .uses_sample_offsets = ps.position_offset,
      .uses_input_coverage = extra->input_coverage,
      .coverage_after_tests = extra->input_coverage == COVERAGE_AFTER_TESTS,
      .vector_mask = ps.vector_mask,
      .per_sample = extra->per_sample,
      .samples = stage->pattern.count,
      .sample_places = stage->pattern.places,
      .writes_depth = extra->writes_depth,
      .writes_stencil = extra->writes_stencil,
      .writes_sample_mask = extra->writes_sample_mask,
      .scratch_bytes = streamer_scratch(s, ps.scratch, ps.scratch_size),
      .bindings = raster_bindings(s, STAGE_PIXEL),
   };

   refuse_features(s, &ps, extra);
   stage->clears_fast = ps.fast_clear;
   if (ps.push_constants)
      shader.push = raster_push_constants(s, STAGE_PIXEL);
   if (streamer_ver(s) == 9 && is_header_only(s, &shader))
      streamer_fault(s,
                     "a pixel shader's payload must be more than its header");
   add_widths(stage, s, &ps, shader);
}

static enum test_order
choose_order(const struct pixel_stage *stage, const struct gen_wm *wm,
             const struct gen_ps_extra *extra, bool kills)
{
   bool computes = extra->writes_depth || extra->writes_stencil;

   if (wm->early_tests == EARLY_ALWAYS)
      return TEST_EARLY;
   if (wm->early_tests == EARLY_NEVER || computes)
      return TEST_LATE;
   if (!kills)
      return TEST_EARLY;
   /* A sample that fails may still change the stencil, unless it is killed. */
   return stage->tests.writes_stencil ? TEST_LATE : TEST_LATE_WITH_PEEK;
}

void
pixel_stage_init(struct pixel_stage *stage, struct streamer *s)
{
   unsigned log2_samples = raster_log2_samples(s);
   struct gen_ps_extra extra = LATEST(s, ps_extra, PS_EXTRA);
   struct gen_wm wm = LATEST(s, wm, WM);

   refuse_if(s, wm.legacy_hiz_op, "a clear or resolve through 3DSTATE_WM");

   *stage = (struct pixel_stage){
      .pattern = read_pattern(s, log2_samples),
      .sample_mask = LATEST(s, sample_mask, SAMPLE_MASK).mask,
   };
   depth_stencil_init(&stage->tests, s, log2_samples);
   if (!extra.valid || wm.force_dispatch == FORCE_OFF)
      return;

   blender_init(&stage->blender, s,
                raster_bindings(s, STAGE_PIXEL).binding_table, log2_samples);
   /* A sample mask from the shader takes the place of alpha's. */
   stage->alpha_to_coverage = stage->blender.state.alpha_to_coverage &&
                              !extra.no_alpha_coverage &&
                              !extra.writes_sample_mask;

   bool kills =
      wm.force_kill == FORCE_ON ||
      (wm.force_kill != FORCE_OFF &&
       (extra.kills || extra.writes_sample_mask || stage->alpha_to_coverage));
   if (wm.force_dispatch == FORCE_ON || kills || extra.side_effects ||
       wm.early_tests == EARLY_NEVER || extra.writes_depth ||
       extra.writes_stencil ||
       LATEST(s, ps_blend, PS_BLEND).has_writable_target) {
      describe_shader(stage, s, &extra);
      stage->order = choose_order(stage, &wm, &extra, kills);
   }
}
