/* Data port messages: buffers, shared memory, addresses, images and scratch,
 * and the fences that order them.
 */
#include "intel/compiler/lower/gen_lower.h"
#include "intel/compiler/select/select.h"

/* Typed messages and 64-bit atomics take 8 channels. */
#define NARROW_WIDTH 8

enum {
   FENCE_BUFFERS = 1,
   FENCE_IMAGES = 2,
   FENCE_SHARED = 4
};

enum access {
   LOAD,
   STORE,
   ATOMIC
};
enum space {
   SURFACE,
   SHARED,
   GLOBAL,
   IMAGE
};

static const uint8_t message_types[][3] = {
   [SURFACE] = {GEN_DP1_UNTYPED_READ, GEN_DP1_UNTYPED_WRITE,
                GEN_DP1_UNTYPED_ATOMIC},
   [SHARED] = {GEN_DP1_UNTYPED_READ, GEN_DP1_UNTYPED_WRITE,
               GEN_DP1_UNTYPED_ATOMIC},
   [GLOBAL] = {GEN_DP1_A64_READ, GEN_DP1_A64_WRITE, GEN_DP1_A64_ATOMIC},
   [IMAGE] = {GEN_DP1_TYPED_READ, GEN_DP1_TYPED_WRITE, GEN_DP1_TYPED_ATOMIC},
};

static const uint8_t atomics[] = {
   [NIR_ATOMIC_IADD] = GEN_ATOMIC_ADD,
   [NIR_ATOMIC_IMIN] = GEN_ATOMIC_IMIN,
   [NIR_ATOMIC_IMAX] = GEN_ATOMIC_IMAX,
   [NIR_ATOMIC_UMIN] = GEN_ATOMIC_UMIN,
   [NIR_ATOMIC_UMAX] = GEN_ATOMIC_UMAX,
   [NIR_ATOMIC_IAND] = GEN_ATOMIC_AND,
   [NIR_ATOMIC_IOR] = GEN_ATOMIC_OR,
   [NIR_ATOMIC_IXOR] = GEN_ATOMIC_XOR,
   [NIR_ATOMIC_EXCHANGE] = GEN_ATOMIC_MOV,
   [NIR_ATOMIC_COMPARE_EXCHANGE] = GEN_ATOMIC_COMPARE_WRITE,
   [NIR_ATOMIC_FMIN] = GEN_ATOMIC_FMIN,
   [NIR_ATOMIC_FMAX] = GEN_ATOMIC_FMAX,
};

/* Returns the index of the first source that is data. */
static unsigned
add_address(struct selector *sel, struct select_message *m, nir_ref ref,
            enum space space)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   const nir_ref *srcs = nir_srcs(sel->nir, instr);

   switch (space) {
   case SHARED:
      m->surface.value = mir_ud(GEN_BTI_SHARED);
      select_add_param(m, sel->values[srcs[0]]);
      return 1;
   case GLOBAL:
      m->surface.value = mir_ud(GEN_BTI_STATELESS);
      m->has_wide_address = true;
      select_add_param(m, sel->values[srcs[0]]);
      select_add_param(m, sel->values[srcs[1]]);
      return 2;
   case IMAGE:
      m->surface =
         select_descriptor(sel, ref, srcs[0], nir_index_bindless(instr));
      for (unsigned i = 1; i <= 3 && srcs[i]; i++)
         select_add_param(m, sel->values[srcs[i]]);
      return GEN_IMAGE_DATA_SRC;
   default:
      m->surface = select_descriptor(sel, ref, srcs[0], false);
      select_add_param(m, sel->values[srcs[1]]);
      return 2;
   }
}

/* Returns the descriptor. */
static uint32_t
add_atomic_data(struct selector *sel, struct select_message *m, nir_ref ref,
                enum space space, const nir_ref *data)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   unsigned op = atomics[nir_index_atomic(instr)],
            words = instr->num_components;
   bool counts = op == GEN_ATOMIC_ADD && words == 1;

   if (counts && nir_is_const_value(sel->nir, data[0], 1))
      op = GEN_ATOMIC_INC;
   else if (counts && nir_is_const_value(sel->nir, data[0], UINT32_MAX))
      op = GEN_ATOMIC_DEC;
   for (unsigned i = 0; i < words && op == GEN_ATOMIC_COMPARE_WRITE; i++)
      select_add_param(m, sel->values[data[words + i]]);
   for (unsigned i = 0;
        i < words && op != GEN_ATOMIC_INC && op != GEN_ATOMIC_DEC; i++)
      select_add_param(m, sel->values[data[i]]);

   m->has_wide_data = words == 2;
   m->reply_components = sel->plan[ref].num_uses ? words : 0;
   m->odd_group_desc = space == IMAGE ? gen_data_port_desc(0, 1 << 4) : 0;

   /* With 64-bit addresses bit 4 means 64-bit data, and otherwise SIMD8. */
   bool variant = space < GLOBAL ? m->width <= 8 : m->has_wide_data;
   unsigned message = nir_index_atomic(instr) < NIR_ATOMIC_FMIN
                         ? message_types[space][ATOMIC]
                      : space == GLOBAL ? GEN_DP1_A64_FLOAT_ATOMIC
                                        : GEN_DP1_FLOAT_ATOMIC;
   return gen_data_port_desc(message,
                             op | variant << 4 |
                                (m->reply_components ? GEN_DP_WANTS_REPLY : 0));
}

/* Returns the descriptor for 1, 2 or 4 bytes at any address. */
static uint32_t
describe_bytes(struct select_message *m, enum space space, enum access access,
               unsigned bytes)
{
   unsigned size = (last_bit(bytes) - 1) << 2, is_simd16 = m->width > 8;

   if (space == GLOBAL) {
      return gen_data_port_desc(access == LOAD ? GEN_DP1_A64_BYTE_READ
                                               : GEN_DP1_A64_BYTE_WRITE,
                                size | is_simd16 << 4);
   }
   m->sfid = GEN_SFID_DATA_PORT_0;
   return gen_data_port_desc(access == LOAD ? GEN_DP0_BYTE_READ
                                            : GEN_DP0_BYTE_WRITE,
                             size | is_simd16);
}

/* Bits 5:4 are the width, or for an image which half of 16 channels it is. */
static unsigned
vector_control(struct select_message *m, enum space space, unsigned components)
{
   m->odd_group_desc = space == IMAGE ? gen_data_port_desc(0, 3 << 4) : 0;
   return gen_unused_components(components) |
          (space == IMAGE || m->width > 8 ? 1 : 2) << 4;
}

static bool
may_change(const nir_instr *load)
{
   return load->op != nir_op_load_ubo && !(load->flags & NIR_READ_ONLY);
}

static void
select_access(struct selector *sel, nir_ref ref, enum space space,
              enum access access)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   const nir_ref *srcs = nir_srcs(sel->nir, instr);
   bool is_narrow = space == IMAGE || (space == GLOBAL && access == ATOMIC);
   struct select_message m = {
      .b = access == LOAD ? select_builder(sel, ref)
                          : mir_kept(mir_lanes(sel->s)),
      .sfid = GEN_SFID_DATA_PORT_1,
      .only_if_live = access != LOAD && sel->s->uses_live_mask &&
                      !(sel->debug & GEN_DEBUG_BREAK_HELPER_STORES),
   };
   m.width = MIN2(m.b.ctl.exec_size, is_narrow ? NARROW_WIDTH : MIR_MAX_WIDTH);
   m.b.ctl.memory = access != LOAD || instr->flags & NIR_VOLATILE
                       ? MIR_MEMORY_WRITE
                    : may_change(instr) ? MIR_MEMORY_READ
                                        : MIR_MEMORY_NONE;

   unsigned first_data = add_address(sel, &m, ref, space);
   bool has_bytes = access != ATOMIC && space != IMAGE;
   unsigned bytes = has_bytes ? nir_index_bytes(instr) : 0;
   m.num_address_params = access == LOAD ? 0 : m.num_params;
   if (access == ATOMIC) {
      m.desc = add_atomic_data(sel, &m, ref, space, srcs + first_data);
   } else {
      for (unsigned i = first_data; i < instr->num_srcs; i++)
         select_add_param(&m, sel->values[srcs[i]]);
      m.reply_components = instr->num_components;
      unsigned count =
         access == LOAD ? instr->num_components : instr->num_srcs - first_data;
      m.desc = bytes ? describe_bytes(&m, space, access, bytes)
                     : gen_data_port_desc(message_types[space][access],
                                          vector_control(&m, space, count));
   }

   mir_reg reply[4];
   select_send_message(sel, &m, reply);
   if (access == LOAD && bytes % 4) {
      /* The rest of the reply's word is undefined. */
      select_zero_extend(sel, ref, reply[0],
                         bytes == 1 ? GEN_TYPE_UB : GEN_TYPE_UW);
   } else if (m.reply_components) {
      select_set_components(sel, ref, reply);
   }
}

static mir_reg
uniform_source(struct selector *sel, nir_ref src)
{
   mir_reg value = select_src(sel, src, GEN_TYPE_UD);
   return value.file == MIR_VREG && value.stride
             ? select_read_lane(sel, value, select_first_lane(sel))
             : value;
}

static void
address_block(struct selector *sel, struct select_message *m, nir_ref ref,
              unsigned size_control)
{
   const unsigned at_any_dword = 1 << 3;
   const nir_instr *instr = nir_instr_at(sel->nir, ref);

   /* An offset is dword 2 and an address 0 and 1. The others are ignored. */
   mir_copy(m->b, m->header, uniform_source(sel, instr->src[1]));
   if (instr->op == nir_op_load_global) {
      mir_mov(mir_unmasked(sel->s, 1), mir_element(m->header, 0),
              uniform_source(sel, instr->src[0]));
      m->sfid = GEN_SFID_DATA_PORT_1;
      m->surface.value = mir_ud(GEN_BTI_STATELESS);
      m->desc = gen_data_port_desc(GEN_DP1_A64_BLOCK_READ,
                                   size_control | at_any_dword);
      return;
   }
   m->sfid = instr->op == nir_op_load_ubo ? GEN_SFID_CONSTANT_CACHE
                                          : GEN_SFID_DATA_PORT_0;
   m->surface = select_descriptor(sel, ref, instr->src[0], false);
   m->desc = gen_data_port_desc(GEN_DP0_UNALIGNED_BLOCK_READ, size_control);
}

/* Words at one address for all lanes come packed. */
static void
select_block_load(struct selector *sel, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   unsigned count = instr->num_components, dwords = count <= 4   ? 4
                                                    : count <= 8 ? 8
                                                                 : 16;
   struct select_message m = {
      .b = mir_unmasked(sel->s, 8),
      .width = 8,
      .header = mir_new_block(sel->s, 1),
      .reply_components = DIV_ROUND_UP(dwords, 8),
   };

   address_block(sel, &m, ref, gen_block_size_control(dwords));
   m.b.ctl.memory = may_change(instr) ? MIR_MEMORY_READ : MIR_MEMORY_NONE;

   mir_reg reply[2], words[NIR_MAX_COMPONENTS];
   select_send_message(sel, &m, reply);
   for (unsigned i = 0; i < count; i++)
      words[i] = mir_element(reply[0], i);
   select_set_components(sel, ref, words);
}

static void
select_load(struct selector *sel, nir_ref ref, enum space space)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);

   if (sel->plan[ref].is_scalar &&
       (instr->op != nir_op_load_ssbo ||
        instr->num_components > SELECT_VECTOR_WORDS))
      select_block_load(sel, ref);
   else
      select_access(sel, ref, space, LOAD);
}

/* Each dword of an invocation's scratch lies beside the other lanes'. Helper
 * invocations store too: they need their variables.
 */
static void
select_scratch(struct selector *sel, nir_ref ref, bool is_store)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);
   mir_builder b = mir_lanes(sel->s);
   mir_reg offset = select_src(sel, instr->src[0], GEN_TYPE_UD);
   unsigned shift = last_bit(sel->s->simd / 4) - 1;
   struct select_message m = {
      .b = is_store ? mir_kept(b) : b,
      .sfid = GEN_SFID_DATA_PORT_0,
      .width = MIN2(sel->s->simd, MIR_MAX_WIDTH),
      .surface.value = mir_ud(GEN_BTI_STATELESS),
      .header = sel->scratch_header,
      .reply_components = !is_store,
   };
   m.b.ctl.memory = is_store ? MIR_MEMORY_WRITE : MIR_MEMORY_READ;
   m.desc = gen_data_port_desc(is_store ? GEN_DP0_SCATTERED_WRITE
                                        : GEN_DP0_SCATTERED_READ,
                               2 | m.width / 16);

   mir_reg row = offset.file == MIR_IMM
                    ? mir_ud(offset.nr << shift)
                    : mir_compute(b, GEN_OP_SHL, offset, mir_ud(shift));
   select_add_param(&m, mir_compute(b, GEN_OP_OR, sel->scratch_lanes, row));
   if (is_store)
      select_add_param(&m, sel->values[instr->src[1]]);

   uint32_t first = sel->s->insts.count;
   select_send_message(sel, &m, &sel->values[ref]);
   /* As in ANV's statistics, SIMD32's second message counts as a send. */
   for (mir_inst *inst = &sel->s->insts.data[first];
        inst <= vec_top(&sel->s->insts); inst++)
      inst->is_scratch_traffic = mir_is_send(inst) && !inst->ctl.channel;
}

/* The reply says that the fence is done; reading it waits for that. */
static void
emit_fence(struct selector *sel, unsigned surface, bool is_interlock)
{
   mir_builder b = mir_kept(mir_unmasked(sel->s, 1));
   mir_reg done = mir_new_block(sel->s, 1);

   b.ctl.memory = MIR_MEMORY_WRITE;
   select_raw_send(b, GEN_SFID_DATA_PORT_0,
                   GEN_DESC_HEADER |
                      gen_data_port_desc(GEN_DP0_FENCE, GEN_DP_WANTS_REPLY) |
                      surface,
                   (struct select_block){done, 1},
                   (struct select_block){sel->r0, 1}, SELECT_NO_BLOCK)
      ->opcode = is_interlock ? GEN_OP_SENDC : GEN_OP_SEND;
   mir_mov(b, mir_null(GEN_TYPE_UD), mir_element(done, 0));
}

/* The URB is part of the cache that the data port's fence covers. */
static void
select_control_barrier(struct selector *sel, const nir_instr *instr)
{
   if (nir_index_memory(instr))
      emit_fence(sel, 0, false);
   if (nir_index_workgroup(instr) && sel->kernel->entry.patch_threads > 1)
      select_patch_barrier(sel);
}

/* One thread's accesses to shared memory stay in order by themselves. */
static void
select_barrier(struct selector *sel, const nir_instr *instr)
{
   const uint32_t *size = sel->nir->info.workgroup_size;
   bool has_other_threads = sel->nir->info.stage == SHADER_COMPUTE &&
                            size[0] * size[1] * size[2] > sel->s->simd;
   bool global = nir_index_memory(instr) & (FENCE_BUFFERS | FENCE_IMAGES);
   bool shared = nir_index_memory(instr) & FENCE_SHARED && has_other_threads &&
                 sel->nir->info.shared_bytes;
   bool shared_is_apart = sel->s->device->ver >= 12;

   if (global || (shared && !shared_is_apart))
      emit_fence(sel, 0, nir_index_interlock(instr));
   if (shared && shared_is_apart)
      emit_fence(sel, GEN_BTI_SHARED, false);
   if (nir_index_workgroup(instr) && has_other_threads)
      select_workgroup_barrier(sel);
}

bool
select_memory(struct selector *sel, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(sel->nir, ref);

   switch (instr->op) {
   case nir_op_load_ubo:
   case nir_op_load_ssbo: select_load(sel, ref, SURFACE); break;
   case nir_op_store_ssbo: select_access(sel, ref, SURFACE, STORE); break;
   case nir_op_ssbo_atomic: select_access(sel, ref, SURFACE, ATOMIC); break;
   case nir_op_load_shared: select_access(sel, ref, SHARED, LOAD); break;
   case nir_op_store_shared: select_access(sel, ref, SHARED, STORE); break;
   case nir_op_shared_atomic: select_access(sel, ref, SHARED, ATOMIC); break;
   case nir_op_load_global: select_load(sel, ref, GLOBAL); break;
   case nir_op_store_global: select_access(sel, ref, GLOBAL, STORE); break;
   case nir_op_global_wide_atomic:
   case nir_op_global_atomic: select_access(sel, ref, GLOBAL, ATOMIC); break;
   case nir_op_image_load: select_access(sel, ref, IMAGE, LOAD); break;
   case nir_op_image_store: select_access(sel, ref, IMAGE, STORE); break;
   case nir_op_image_atomic: select_access(sel, ref, IMAGE, ATOMIC); break;
   case nir_op_load_scratch: select_scratch(sel, ref, false); break;
   case nir_op_store_scratch: select_scratch(sel, ref, true); break;
   case nir_op_barrier:
      if (sel->nir->info.stage == SHADER_TESS_CONTROL)
         select_control_barrier(sel, instr);
      else
         select_barrier(sel, instr);
      break;
   default: return false;
   }
   return true;
}
