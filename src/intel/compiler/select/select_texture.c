/* Sampler messages: which one an operation is, and its parameters in order. */
#include "intel/compiler/lower/gen_lower.h"
#include "intel/compiler/select/select.h"

/* Dword 2 of the header. */
#define HEADER_OFFSET_SHIFT(axis) (8 - 4 * (axis))
#define HEADER_UNWANTED_SHIFT 12
#define HEADER_GATHER_SHIFT 16

struct texture {
   struct selector *sel;
   const nir_instr *instr;
   const nir_ref *srcs;
   struct select_message m;
   uint32_t header_bits;
};

static void
add(struct texture *t, unsigned src)
{
   select_add_param(&t->m,
                    t->srcs[src] ? t->sel->values[t->srcs[src]] : mir_ud(0));
}

static void
add_coordinates(struct texture *t, unsigned first)
{
   for (unsigned i = first; i < 4 && t->srcs[NIR_TEX_COORD + i]; i++)
      add(t, NIR_TEX_COORD + i);
}

static bool
has_zero_lod(const struct texture *t)
{
   nir_ref lod = t->srcs[NIR_TEX_LOD];
   return !lod || nir_is_const_value(t->sel->nir, lod, 0);
}

/* The header has four signed bits for each axis. */
static bool
put_offsets_in_header(struct texture *t)
{
   uint32_t bits = 0;

   for (unsigned axis = 0; axis < 3 && t->srcs[NIR_TEX_OFFSET + axis]; axis++) {
      mir_reg offset = t->sel->values[t->srcs[NIR_TEX_OFFSET + axis]];
      if (offset.file != MIR_IMM || offset.nr + 8 > 15)
         return false;
      bits |= (offset.nr & 0xf) << HEADER_OFFSET_SHIFT(axis);
   }
   t->header_bits |= bits;
   return true;
}

static enum gen_sampler_message
add_gather_params(struct texture *t, bool compares)
{
   t->header_bits |= nir_index_component(t->instr) % 4 << HEADER_GATHER_SHIFT;
   if (put_offsets_in_header(t)) {
      add_coordinates(t, 0);
      return compares ? GEN_SAMPLE_GATHER_COMPARE : GEN_SAMPLE_GATHER;
   }

   add(t, NIR_TEX_COORD);
   add(t, NIR_TEX_COORD + 1);
   add(t, NIR_TEX_OFFSET);
   add(t, NIR_TEX_OFFSET + 1);
   add_coordinates(t, 2);
   return compares ? GEN_SAMPLE_GATHER_OFFSET_COMPARE
                   : GEN_SAMPLE_GATHER_OFFSET;
}

static enum gen_sampler_message
add_gradient_params(struct texture *t, bool compares)
{
   for (unsigned i = 0; i < 3 && t->srcs[NIR_TEX_COORD + i]; i++) {
      add(t, NIR_TEX_COORD + i);
      if (t->srcs[NIR_TEX_DDX + i]) {
         add(t, NIR_TEX_DDX + i);
         add(t, NIR_TEX_DDY + i);
      }
   }
   return compares ? GEN_SAMPLE_GRAD_COMPARE : GEN_SAMPLE_GRAD;
}

static enum gen_sampler_message
add_filter_params(struct texture *t, enum nir_texop op)
{
   bool compares = t->srcs[NIR_TEX_COMPARATOR];
   if (compares)
      add(t, NIR_TEX_COMPARATOR);
   if (op == NIR_TEXOP_GATHER)
      return add_gather_params(t, compares);

   if (!put_offsets_in_header(t)) {
      error_raise(
         t->sel->s->arena->exit, ERROR_UNSUPPORTED, ERROR_NO_PLACE,
         "outside a gather, a texel offset must be a constant from -8 to 7");
   }
   if (op == NIR_TEXOP_GRAD)
      return add_gradient_params(t, compares);

   bool lod_is_zero = op == NIR_TEXOP_LOD && has_zero_lod(t);
   if (op != NIR_TEXOP_SAMPLE && !lod_is_zero)
      add(t, NIR_TEX_LOD);
   for (unsigned i = 0; i < 4; i++)
      add(t, NIR_TEX_COORD + i);
   add(t, NIR_TEX_MIN_LOD);

   if (lod_is_zero)
      return compares ? GEN_SAMPLE_LOD_ZERO_COMPARE : GEN_SAMPLE_LOD_ZERO;
   if (op == NIR_TEXOP_LOD)
      return compares ? GEN_SAMPLE_LOD_COMPARE : GEN_SAMPLE_LOD;
   if (op == NIR_TEXOP_BIAS)
      return compares ? GEN_SAMPLE_BIAS_COMPARE : GEN_SAMPLE_BIAS;
   return compares ? GEN_SAMPLE_COMPARE : GEN_SAMPLE;
}

/* Gen12 takes only the sampler table pointer from r0, without its low bits. */
static mir_reg
make_header(const struct texture *t, uint32_t bits)
{
   mir_shader *s = t->sel->s;
   mir_builder one = mir_unmasked(s, 1);
   mir_reg header = mir_new_block(s, 1), r0 = t->sel->r0;
   bool from_r0 = s->device->ver < 12;

   mir_mov(mir_unmasked(s, 8), header, from_r0 ? r0 : mir_ud(0));
   if (bits || (from_r0 && t->sel->nir->info.stage == SHADER_COMPUTE))
      mir_mov(one, mir_element(header, 2), mir_ud(bits));
   if (!from_r0 && !t->m.sampler.is_handle)
      mir_op2(one, GEN_OP_AND, mir_element(header, 3), mir_element(r0, 3),
              mir_ud(~31u));
   return header;
}

static void
send(struct texture *t, enum gen_sampler_message message, unsigned components,
     mir_reg *reply)
{
   struct select_message *m = &t->m;
   bool gathers = nir_index_texop(t->instr) == NIR_TEXOP_GATHER;
   bool has_gradients =
      message == GEN_SAMPLE_GRAD || message == GEN_SAMPLE_GRAD_COMPARE;

   /* Parameters left off the end read as zero. */
   while (m->num_params > 1 && !gathers &&
          mir_is_zero(m->params[m->num_params - 1]))
      m->num_params--;

   if (t->header_bits || gathers || m->sampler.is_handle || !m->num_params) {
      m->header =
         make_header(t, t->header_bits | gen_unused_components(components)
                                            << HEADER_UNWANTED_SHIFT);
   }

   bool is_long = 2 * m->num_params + 1 > GEN_MAX_SAMPLER_PAYLOAD_GRFS;
   m->width =
      MIN2(m->b.ctl.exec_size, is_long || has_gradients ? 8 : MIR_MAX_WIDTH);
   m->desc = gen_sampler_desc(message, m->width);
   m->reply_components = components;
   select_send_message(t->sel, m, reply);
}

/* A multisampled image says first where it keeps each sample of the pixel. */
static enum gen_sampler_message
add_multisample_params(struct texture *t)
{
   struct texture first = *t;
   mir_reg control[2];

   add_coordinates(&first, 0);
   send(&first, GEN_SAMPLE_FETCH_CONTROL_SURFACE, 2, control);

   add(t, NIR_TEX_LOD);
   select_add_param(&t->m, control[0]);
   select_add_param(&t->m, control[1]);
   add_coordinates(t, 0);
   return GEN_SAMPLE_FETCH_MULTISAMPLE;
}

static enum gen_sampler_message
add_params(struct texture *t, enum nir_texop op)
{
   switch (op) {
   case NIR_TEXOP_FETCH:
      add(t, NIR_TEX_COORD);
      add(t, NIR_TEX_COORD + 1);
      if (!has_zero_lod(t))
         add(t, NIR_TEX_LOD);
      add_coordinates(t, 2);
      return has_zero_lod(t) ? GEN_SAMPLE_FETCH_LOD_ZERO : GEN_SAMPLE_FETCH;
   case NIR_TEXOP_FETCH_MS: return add_multisample_params(t);
   case NIR_TEXOP_QUERY_LOD: add_coordinates(t, 0); return GEN_SAMPLE_QUERY_LOD;
   case NIR_TEXOP_SIZE:
   case NIR_TEXOP_LEVELS: add(t, NIR_TEX_LOD); return GEN_SAMPLE_SIZE;
   case NIR_TEXOP_SAMPLES: return GEN_SAMPLE_INFO;
   default: return add_filter_params(t, op);
   }
}

void
select_texture(struct selector *sel, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   enum nir_texop op = nir_index_texop(instr);
   struct texture t = {
      .sel = sel,
      .instr = instr,
      .srcs = nir_srcs(sel->nir, instr),
      .m.b = mir_lanes(sel->s),
      .m.sfid = GEN_SFID_SAMPLER,
   };
   t.m.surface = select_descriptor(sel, ref, t.srcs[NIR_TEX_TEXTURE],
                                   nir_index_bindless(instr));
   if (t.srcs[NIR_TEX_SAMPLER]) {
      t.m.sampler = select_descriptor(sel, ref, t.srcs[NIR_TEX_SAMPLER],
                                      nir_index_bindless_sampler(instr));
   }

   /* The number of levels is the fourth word of the size. */
   bool needs_all = op == NIR_TEXOP_LEVELS || op == NIR_TEXOP_QUERY_LOD;
   mir_reg reply[4];
   send(&t, add_params(&t, op), needs_all ? 4 : instr->num_components, reply);
   select_set_components(sel, ref, op == NIR_TEXOP_LEVELS ? &reply[3] : reply);
}
