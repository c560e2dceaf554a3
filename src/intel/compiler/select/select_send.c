/* Builds messages: payloads, descriptors, and as many sends as the width needs.
 *
 * One send names one surface and one sampler. Where a descriptor differs
 * between lanes (NonUniform, and not proven uniform), the sends go in a loop
 * that takes the first waiting lane's descriptor and serves every lane that has
 * the same. Payloads are filled before the loop, because the sampler reads a
 * whole quad's coordinates, and helper invocations take their turn like the
 * others.
 */
#include "intel/compiler/select/select.h"

#define MAX_GROUPS 4
#define SAMPLER_POINTER_DWORD 3

struct group {
   mir_builder b;
   struct select_block reply, first, second;
};

struct select_descriptor
select_descriptor(struct selector *sel, nir_ref access, nir_ref descriptor,
                  bool is_handle)
{
   if (!descriptor)
      return (struct select_descriptor){0};

   return (struct select_descriptor){
      .value = select_src(sel, descriptor, GEN_TYPE_UD),
      .is_handle = is_handle,
      .varies = nir_instr_at(sel->nir, access)->flags & NIR_NON_UNIFORM &&
                sel->plan[descriptor].is_divergent,
   };
}

/* ---- Payloads ---- */

static unsigned
grfs_per_param(mir_builder b)
{
   return b.ctl.exec_size > 8 ? 2 : 1;
}

/* How many of the parameters, from the first, already lie in order. */
static unsigned
count_in_place(mir_builder b, const mir_reg *params, unsigned count)
{
   mir_reg next = mir_slice(b.shader, params[0], b.ctl.channel);
   unsigned i = 0;

   for (; i < count && mir_is_packed(params[i]); i++) {
      if (!mir_same_place(mir_slice(b.shader, params[i], b.ctl.channel), next))
         break;
      next.offset += grfs_per_param(b) * GEN_GRF_BYTES;
   }
   return i;
}

unsigned
select_leading_reply(mir_builder b, const mir_reg *params, unsigned count)
{
   unsigned leading = count_in_place(b, params, count);
   return leading > 1 ? leading : count;
}

struct select_block
select_copy_params(mir_builder b, const mir_reg *params, unsigned count)
{
   unsigned stride = grfs_per_param(b);
   mir_reg block = mir_new_block(b.shader, count * stride);

   b.ctl = (struct mir_control){.exec_size = b.ctl.exec_size,
                                .channel = b.ctl.channel,
                                .no_mask = b.ctl.no_mask,
                                .is_copy = true};
   for (unsigned i = 0; i < count; i++) {
      if (params[i].file != MIR_NULL) {
         mir_copy(b, mir_offset(block, i * stride * GEN_GRF_BYTES),
                  mir_slice(b.shader, params[i], b.ctl.channel));
      }
   }
   return (struct select_block){block, count * stride};
}

struct select_block
select_gather(mir_builder b, const mir_reg *params, unsigned count,
              bool ends_thread)
{
   if (!count)
      return SELECT_NO_BLOCK;
   if (count_in_place(b, params, count) < count)
      return select_copy_params(b, params, count);

   struct select_block block = {mir_slice(b.shader, params[0], b.ctl.channel),
                                count * grfs_per_param(b)};
   const struct mir_vreg *vreg = &b.shader->vregs.data[block.reg.nr];
   if (ends_thread &&
       (vreg->fixed_grf != MIR_NOT_FIXED || vreg->num_units != block.grfs))
      return select_copy_params(b, params, count);
   return block;
}

/* Low and high words alternate, so eight 64-bit values fill two registers. */
static struct select_block
gather_pairs(mir_builder b, const mir_reg *halves, unsigned count)
{
   unsigned pair_grfs = b.ctl.exec_size / 4, grfs = count / 2 * pair_grfs;
   mir_reg block = mir_new_block(b.shader, grfs);

   for (unsigned first = 0; first < b.ctl.exec_size; first += 8) {
      unsigned channel = b.ctl.channel + first;
      for (unsigned i = 0; i < count; i++) {
         unsigned offset =
            i / 2 * pair_grfs * GEN_GRF_BYTES + 8 * first + i % 2 * 4;
         mir_copy(mir_group(mir_lanes(b.shader), 8, channel),
                  mir_strided(mir_offset(block, offset), 2),
                  mir_slice(b.shader, halves[i], channel));
      }
   }
   return (struct select_block){block, grfs};
}

/* A send has two payloads. Cut where that saves the most copies. */
static unsigned
choose_cut(mir_builder b, const mir_reg *params, unsigned count)
{
   unsigned leading = count_in_place(b, params, count), trailing = 0;

   for (unsigned i = 1; i < count && !trailing; i++) {
      if (count_in_place(b, params + i, count - i) == count - i)
         trailing = count - i;
   }
   return leading >= trailing ? (leading ? leading : count) : count - trailing;
}

static bool
overlap(struct select_block a, struct select_block b)
{
   return b.grfs && a.reg.nr == b.reg.nr &&
          a.reg.offset < b.reg.offset + b.grfs * GEN_GRF_BYTES &&
          b.reg.offset < a.reg.offset + a.grfs * GEN_GRF_BYTES;
}

static void
fill_payloads(const struct select_message *m, struct group *g)
{
   unsigned cut = 0;

   if (m->header.file != MIR_NULL) {
      g->first = (struct select_block){m->header, 1};
   } else if (!m->num_params) {
      g->first = (struct select_block){m->filler, 1};
   } else if (m->has_wide_address) {
      cut = 2;
      g->first = gather_pairs(g->b, m->params, 2);
   } else {
      cut = m->num_address_params ? m->num_address_params
                                  : choose_cut(g->b, m->params, m->num_params);
      g->first = select_gather(g->b, m->params, cut, false);
   }

   g->second =
      m->has_wide_data
         ? gather_pairs(g->b, m->params + cut, m->num_params - cut)
         : select_gather(g->b, m->params + cut, m->num_params - cut, false);
   if (overlap(g->first, g->second))
      g->second =
         select_copy_params(g->b, m->params + cut, m->num_params - cut);
}

/* ---- Sends ---- */

mir_inst *
select_raw_send(mir_builder b, unsigned sfid, uint32_t desc,
                struct select_block reply, struct select_block first,
                struct select_block second)
{
   mir_reg payloads[] = {mir_retype(first.reg, GEN_TYPE_UD),
                         mir_retype(second.reg, GEN_TYPE_UD)};
   mir_inst *send = mir_append(b, GEN_OP_SEND, reply.reg, payloads, 2);

   send->sfid = sfid;
   send->reply_size = reply.grfs;
   send->size = first.grfs;
   send->extra_size = second.grfs;
   send->desc = desc | gen_desc_lengths(first.grfs, reply.grfs);
   send->ex_desc = gen_ex_desc_length(second.grfs);
   return send;
}

/* The table indices, as the low 12 bits of a descriptor. They are masked so
 * that a wild index cannot turn the message into another.
 */
static mir_reg
index_bits(struct selector *sel, struct select_descriptor surface,
           struct select_descriptor sampler, uint32_t *desc)
{
   mir_builder one = mir_unmasked(sel->s, 1);
   mir_reg bits = mir_null(GEN_TYPE_UD);

   if (surface.is_handle)
      *desc |= GEN_BTI_BINDLESS;
   else if (surface.value.file == MIR_VREG)
      bits = surface.value;
   else
      *desc |= surface.value.nr & 0xff;

   if (sampler.is_handle || sampler.value.file != MIR_VREG) {
      *desc |= sampler.is_handle ? 0 : (sampler.value.nr & 0xf) << 8;
      return bits.file == MIR_NULL
                ? bits
                : mir_compute(one, GEN_OP_AND, bits, mir_ud(0xff));
   }

   mir_reg shifted = mir_compute(one, GEN_OP_SHL, sampler.value, mir_ud(8));
   bits = bits.file == MIR_NULL ? shifted
                                : mir_compute(one, GEN_OP_OR, bits, shifted);
   return mir_compute(one, GEN_OP_AND, bits, mir_ud(0xfff));
}

/* Moves the computed parts of the latest send's descriptors into a0. */
static void
use_address_register(struct selector *sel, mir_reg indices, mir_reg handle)
{
   mir_builder one = mir_unmasked(sel->s, 1);
   mir_inst send = vec_pop(&sel->s->insts);

   send.desc_in_a0 = indices.file != MIR_NULL;
   send.ex_desc_in_a0 = handle.file != MIR_NULL;
   if (send.desc_in_a0)
      mir_op2(one, GEN_OP_OR, mir_arf(GEN_ARF_ADDRESS, 0, GEN_TYPE_UD), indices,
              mir_ud(send.desc));
   if (send.ex_desc_in_a0) {
      mir_op2(one, GEN_OP_OR,
              mir_arf(GEN_ARF_ADDRESS, MIR_EX_DESC_OFFSET, GEN_TYPE_UD),
              select_in_register(sel, handle),
              mir_ud(send.ex_desc | send.sfid));
   }
   /* Fused threads would otherwise share one thread's descriptor. */
   send.serialize = true;
   vec_push(sel->s->arena, &sel->s->insts, send);
}

/* The descriptors are scalars or immediates. */
static void
send_groups(struct selector *sel, const struct select_message *m,
            const struct group *groups, struct select_descriptor surface,
            struct select_descriptor sampler, struct mir_predicate predicate)
{
   uint32_t desc = m->desc | (m->header.file != MIR_NULL ? GEN_DESC_HEADER : 0);
   mir_reg indices = index_bits(sel, surface, sampler, &desc);

   if (sampler.is_handle) {
      mir_mov(mir_unmasked(sel->s, 1),
              mir_element(m->header, SAMPLER_POINTER_DWORD), sampler.value);
   }

   for (unsigned i = 0; i * m->width < m->b.ctl.exec_size; i++) {
      const struct group *g = &groups[i];
      select_raw_send(mir_predicated(g->b, predicate), m->sfid,
                      desc ^ (i % 2 ? m->odd_group_desc : 0), g->reply,
                      g->first, g->second);
      if (indices.file != MIR_NULL || surface.is_handle || sampler.is_handle)
         use_address_register(sel, indices,
                              surface.is_handle ? surface.value
                                                : mir_null(GEN_TYPE_UD));
   }
}

/* Replaces a descriptor that is kept per lane by that of one lane. */
static struct select_descriptor
of_first_lane(struct selector *sel, struct select_descriptor d, mir_reg *lane)
{
   if (d.value.file != MIR_VREG || !d.value.stride)
      return d;
   if (lane->file == MIR_NULL)
      *lane = select_first_lane(sel);
   d.value = select_read_lane(sel, d.value, *lane);
   return d;
}

static void
send_for_each_descriptor(struct selector *sel, const struct select_message *m,
                         const struct group *groups)
{
   const struct select_descriptor *wanted[] = {&m->surface, &m->sampler};
   struct mir_predicate matches = {GEN_PRED_NORMAL, 0, false};
   struct select_descriptor chosen[2];
   mir_reg lane = mir_null(GEN_TYPE_UD);

   select_branch(sel, MIR_OP_DO, SELECT_ALWAYS);
   for (unsigned i = 0; i < 2; i++)
      chosen[i] = of_first_lane(sel, *wanted[i], &lane);

   mir_builder compare = mir_with_cmod(mir_lanes(sel->s), GEN_CMOD_EQ, 0);
   for (unsigned i = 0; i < 2; i++) {
      if (wanted[i]->varies) {
         mir_op2(compare, GEN_OP_CMP, mir_null(GEN_TYPE_UD), wanted[i]->value,
                 chosen[i].value);
         compare = mir_predicated(compare, matches);
      }
   }

   /* allv joins f0 with f1, the live mask. */
   send_groups(sel, m, groups, chosen[0], chosen[1],
               m->only_if_live ? (struct mir_predicate){GEN_PRED_ALLV, 0, false}
                               : matches);
   matches.inverse = true;
   select_branch(sel, GEN_OP_WHILE, matches);
}

/* Replies of eight channels are put together into whole values. */
static void
collect_reply(struct selector *sel, const struct select_message *m,
              const struct group *groups, mir_reg *reply)
{
   unsigned bytes = grfs_per_param(groups[0].b) * GEN_GRF_BYTES;
   bool is_whole =
      !m->has_wide_data && m->width >= MIN2(m->b.ctl.exec_size, MIR_MAX_WIDTH);

   for (unsigned c = 0; c < m->reply_components; c++) {
      if (is_whole) {
         reply[c] = mir_strided(mir_offset(groups[0].reply.reg, c * bytes),
                                m->width > 1);
         continue;
      }
      reply[c] = mir_new_temp(m->b, GEN_TYPE_UD);
      for (unsigned first = 0; first < m->b.ctl.exec_size; first += m->width) {
         mir_reg part = groups[first / m->width].reply.reg;
         mir_mov(mir_group(mir_lanes(sel->s), m->width, first),
                 mir_slice(sel->s, reply[c], first),
                 m->has_wide_data ? mir_strided(mir_offset(part, 4 * c), 2)
                                  : mir_offset(part, c * bytes));
      }
   }
}

void
select_send_message(struct selector *sel, const struct select_message *m,
                    mir_reg *reply)
{
   struct group groups[MAX_GROUPS] = {0};
   unsigned count = m->b.ctl.exec_size / m->width;

   for (unsigned i = 0; i < count; i++) {
      struct group *g = &groups[i];
      g->b = mir_group(m->b, m->width, i * m->width);
      g->reply.grfs = m->reply_components * grfs_per_param(g->b);
      if (!g->reply.grfs)
         continue;

      if (m->width != MIR_MAX_WIDTH)
         g->reply.reg = mir_new_block(sel->s, g->reply.grfs);
      else
         g->reply.reg = i ? mir_slice(sel->s, groups[0].reply.reg, m->width)
                          : mir_new_per_half(sel->s, g->reply.grfs);
   }
   for (unsigned i = 0; i < count; i++)
      fill_payloads(m, &groups[i]);

   if (m->surface.varies || m->sampler.varies) {
      send_for_each_descriptor(sel, m, groups);
   } else {
      mir_reg lane = mir_null(GEN_TYPE_UD);
      struct select_descriptor surface = of_first_lane(sel, m->surface, &lane);
      struct select_descriptor sampler = of_first_lane(sel, m->sampler, &lane);
      send_groups(sel, m, groups, surface, sampler,
                  m->only_if_live ? SELECT_IF_LIVE : m->predicate);
   }
   collect_reply(sel, m, groups, reply);
}
