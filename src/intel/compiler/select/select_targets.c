/* The render-target writes that end a fragment thread. They are sent even when
 * no lane is left alive, since the last one is what ends the thread.
 */
#include "intel/compiler/select/select.h"

/* In Gen9's header. */
#define HEADER_GRFS 2
#define HEADER_HAS_FIRST_ALPHA (1u << 11)
#define HEADER_HAS_STENCIL (1u << 14)
#define HEADER_TARGET_DWORD 2
#define HEADER_LIVE_MASK_WORD 30

/* In Gen12's extended descriptor. */
#define EX_DESC_TARGET_SHIFT 12
#define EX_DESC_HAS_FIRST_ALPHA (1u << 15)
#define EX_DESC_NULL_TARGET (1u << 20)

struct target_write {
   mir_builder b;
   unsigned target;
   bool is_null, is_last_target, ends_thread, has_header;
   bool has_first_alpha; /* Target 0's, which decides the coverage. */
};

/* A copy of r0 and of the register that describes these pixels. */
static void
fill_header(struct selector *sel, const struct target_write *w, mir_reg header)
{
   mir_shader *s = sel->s;
   const struct gen_fragment_info *info = &sel->kernel->fragment;
   mir_builder one = mir_unmasked(s, 1);
   unsigned half = w->b.ctl.channel / 16;
   uint32_t extras = (info->writes_stencil ? HEADER_HAS_STENCIL : 0) |
                     (w->has_first_alpha ? HEADER_HAS_FIRST_ALPHA : 0);

   mir_mov(mir_unmasked(s, 8), header, sel->r0);
   mir_mov(mir_unmasked(s, 8), mir_offset(header, GEN_GRF_BYTES),
           mir_slice(s, sel->r1, 16 * half));
   if (extras)
      mir_op2(one, GEN_OP_OR, mir_element(header, 0), mir_element(sel->r0, 0),
              mir_ud(extras));
   if (w->target)
      mir_mov(one, mir_element(header, HEADER_TARGET_DWORD), mir_ud(w->target));
   if (info->kills_pixels) {
      mir_mov(
         one,
         mir_element(mir_retype(header, GEN_TYPE_UW), HEADER_LIVE_MASK_WORD),
         mir_flag(MIR_FLAG_LIVE + half, GEN_TYPE_UW));
   }
}

/* The low bits of each lane's output, packed. */
static void
pack_output(struct selector *sel, mir_builder b, mir_reg dst, unsigned slot)
{
   mir_reg value = select_in_register(
      sel, select_src(sel, sel->outputs[slot][0], GEN_TYPE_UD));
   mir_mov(b, dst,
           mir_piece(mir_slice(sel->s, value, b.ctl.channel), dst.type, 0));
}

/* The header, target 0's alpha and the sample mask, which come before the
 * colours. */
static struct select_block
gather_prefix(struct selector *sel, const struct target_write *w)
{
   bool has_mask = sel->kernel->fragment.writes_sample_mask;
   unsigned header_grfs = w->has_header ? HEADER_GRFS : 0;
   unsigned alpha_grfs = w->has_first_alpha ? w->b.ctl.exec_size / 8 : 0;
   if (!header_grfs && !alpha_grfs && !has_mask)
      return SELECT_NO_BLOCK;

   struct select_block prefix = {.grfs = header_grfs + alpha_grfs + has_mask};
   prefix.reg = mir_new_block(sel->s, prefix.grfs);
   if (w->has_header)
      fill_header(sel, w, prefix.reg);
   if (w->has_first_alpha) {
      mir_copy(w->b, mir_offset(prefix.reg, header_grfs * GEN_GRF_BYTES),
               mir_slice(sel->s,
                         select_src(sel, sel->outputs[0][3], GEN_TYPE_UD),
                         w->b.ctl.channel));
   }
   if (has_mask) {
      unsigned offset =
         (header_grfs + alpha_grfs) * GEN_GRF_BYTES + w->b.ctl.channel % 16 * 2;
      pack_output(sel, w->b,
                  mir_retype(mir_offset(prefix.reg, offset), GEN_TYPE_UW),
                  SLOT_SAMPLE_MASK);
   }
   return prefix;
}

/* Fills `second` too if it is given, and that saves copies. */
static struct select_block
gather_data(struct selector *sel, const struct target_write *w,
            struct select_block *second)
{
   const struct gen_fragment_info *info = &sel->kernel->fragment;
   mir_reg params[10];
   unsigned count = 0;

   for (unsigned c = 0; c < 4; c++)
      params[count++] = select_output(sel, w->target, c);
   for (unsigned c = 0; c < 4 && info->dual_source; c++)
      params[count++] = select_output(sel, SLOT_SECOND_COLOR, c);
   if (info->writes_depth)
      params[count++] = select_output(sel, SLOT_DEPTH, 0);
   if (info->writes_stencil)
      params[count++] = mir_null(GEN_TYPE_UD);

   unsigned cut = second && !info->writes_stencil
                     ? select_leading_reply(w->b, params, count)
                     : count;
   struct select_block data = select_gather(w->b, params, cut, w->ends_thread);
   if (cut < count)
      *second = select_copy_params(w->b, params + cut, count - cut);
   if (info->writes_stencil) {
      mir_reg last = mir_offset(data.reg, (data.grfs - 1) * GEN_GRF_BYTES);
      pack_output(sel, w->b, mir_retype(last, GEN_TYPE_UB), SLOT_STENCIL);
   }
   return data;
}

static void
write_target(struct selector *sel, const struct target_write *w)
{
   const struct gen_fragment_info *info = &sel->kernel->fragment;
   unsigned channel = w->b.ctl.channel;
   enum gen_target_write_control control =
      info->dual_source         ? (channel % 16 ? GEN_TARGET_DUAL_SOURCE_HIGH
                                                : GEN_TARGET_DUAL_SOURCE_LOW)
      : w->b.ctl.exec_size == 8 ? GEN_TARGET_SIMD8
                                : GEN_TARGET_SIMD16;
   uint32_t desc = gen_target_write_desc(control, w->is_last_target) |
                   w->target | (channel >= 16 ? GEN_DESC_UPPER_PIXELS : 0) |
                   (w->has_header ? GEN_DESC_HEADER : 0);

   struct select_block first = gather_prefix(sel, w), second = SELECT_NO_BLOCK;
   if (first.grfs)
      second = gather_data(sel, w, NULL);
   else
      first = gather_data(sel, w, &second);

   mir_builder b = mir_kept(
      info->kills_pixels ? mir_predicated(w->b, SELECT_IF_LIVE) : w->b);
   b.ctl.memory = MIR_MEMORY_WRITE;

   mir_inst *send = select_raw_send(b, GEN_SFID_RENDER_CACHE, desc,
                                    SELECT_NO_BLOCK, first, second);
   send->opcode = GEN_OP_SENDC;
   send->eot = w->ends_thread;
   if (sel->s->device->ver >= 12)
      send->ex_desc |= w->target << EX_DESC_TARGET_SHIFT |
                       (w->has_first_alpha ? EX_DESC_HAS_FIRST_ALPHA : 0) |
                       (w->is_null ? EX_DESC_NULL_TARGET : 0);
}

static unsigned
written_targets(const struct selector *sel)
{
   unsigned targets = 0;
   for (unsigned target = 0; target < SHADER_MAX_COLOR_TARGETS; target++) {
      for (unsigned c = 0; c < 4; c++)
         targets |= (sel->outputs[target][c] != NIR_NONE) << target;
   }
   return sel->kernel->fragment.dual_source ? 1 : targets;
}

void
select_write_targets(struct selector *sel)
{
   mir_shader *s = sel->s;
   bool dual_source = sel->kernel->fragment.dual_source;
   unsigned targets = written_targets(sel),
            width = dual_source ? 8 : MIN2(s->simd, MIR_MAX_WIDTH);
   bool repeats_alpha = sel->kernel->fragment.alpha_to_coverage &&
                        !sel->kernel->fragment.writes_sample_mask &&
                        sel->outputs[0][3];

   if (sel->has_halt)
      select_branch(sel, MIR_OP_HALT_TARGET, SELECT_ALWAYS);

   foreach_bit(target, MAX2(targets, 1u)) {
      for (unsigned first = 0; first < s->simd; first += width) {
         struct target_write w = {
            .b = mir_group(mir_lanes(s), width, first),
            .target = target,
            .is_null = !targets && !sel->kernel->fragment.writes_sample_mask,
            .is_last_target = targets >> target <= 1,
            .has_header = s->device->ver < 12 && (dual_source || targets > 1),
            .has_first_alpha = target && repeats_alpha,
         };
         w.ends_thread = w.is_last_target && first + width == s->simd;
         write_target(sel, &w);
      }
   }
}
