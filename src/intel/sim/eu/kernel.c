/* Decodes a kernel, and works out once all that does not depend on a thread:
 * where operands are, which bytes they touch and where jumps go.
 */
#include <stdlib.h>

#include "intel/sim/eu/eu.h"
#include "intel/sim/eu/native.h"
#include "util/bitset.h"

#define MAX_KERNEL_BYTES (64u << 20)

/* The bytes of channels `first` to `end` - 1 of a direct operand. */
static struct eu_footprint
footprint_of(const struct eu_operand *operand, unsigned first, unsigned end)
{
   if (operand->kind == EU_SCALAR)
      return eu_span(operand->base, operand->size);
   if (operand->kind == EU_PACKED) {
      return eu_span(operand->base + first * operand->size,
                     (end - first) * operand->size);
   }

   unsigned start = operand->base % GEN_GRF_BYTES, reach = 0;
   struct eu_footprint footprint = {.first = operand->base / GEN_GRF_BYTES};
   for (unsigned i = first; i < end; i++) {
      unsigned offset = start + eu_element_offset(operand, i);
      if (offset < 64)
         footprint.bytes |= bit_mask(operand->size) << offset;
      reach = MAX2(reach, offset + operand->size);
   }
   footprint.count = MIN2(DIV_ROUND_UP(reach, GEN_GRF_BYTES), UINT8_MAX);
   return footprint;
}

static enum eu_operand_kind
region_kind(const struct eu_operand *operand, unsigned exec_size)
{
   const struct gen_operand *reg = &operand->reg;
   bool one_row = reg->width >= exec_size;

   if (operand->swizzled)
      return EU_REGION;
   if (exec_size == 1 ||
       ((one_row || !reg->vstride) && (reg->width == 1 || !reg->hstride)))
      return EU_SCALAR;
   if ((one_row || reg->vstride == reg->width) &&
       (reg->width == 1 || reg->hstride == 1))
      return EU_PACKED;
   return EU_REGION;
}

/* Where an architecture register is stored, or 0 if it is not modelled. */
static unsigned
architecture_register(unsigned nr)
{
   switch (nr) {
   case GEN_ARF_ADDRESS: return EU_ADDRESS;
   case GEN_ARF_FLAG: return EU_FLAGS;
   case GEN_ARF_FLAG + 1: return EU_FLAGS + 4;
   case GEN_ARF_CHANNEL_ENABLE: return EU_CHANNEL_ENABLE;
   case GEN_ARF_STATE: return EU_STATE;
   case GEN_ARF_CONTROL: return EU_CONTROL;
   case GEN_ARF_NOTIFICATION: return EU_NOTIFICATION;
   case GEN_ARF_TIMESTAMP: return EU_TIMESTAMP;
   default: return 0;
   }
}

static void
place_accumulator(struct eu_op *op, struct eu_operand *operand)
{
   operand->kind = EU_ACCUMULATOR;
   operand->base = (operand->reg.nr & 1) * GEN_GRF_BYTES + operand->reg.subnr;
   for (unsigned i = 0; i < op->inst.exec_size; i++) {
      if (operand->base + eu_element_offset(operand, i) >= EU_ACCUMULATOR_BYTES)
         op->illegal = "an operand reaches past the accumulator";
   }
}

static void
place_register(struct eu_op *op, struct eu_operand *operand)
{
   const struct gen_operand *reg = &operand->reg;
   bool general = reg->file == GEN_FILE_GRF;
   unsigned start =
      general ? reg->nr * GEN_GRF_BYTES : architecture_register(reg->nr);

   if (!general && !start) {
      op->unmodelled = "this architecture register";
      return;
   }
   op->touches_control |=
      !general && start >= EU_CHANNEL_ENABLE && start <= EU_CONTROL;
   op->touches_clock |= !general && start == EU_TIMESTAMP;
   op->touches_modes |= !general && (start == EU_STATE || start == EU_CONTROL);

   operand->kind = region_kind(operand, op->inst.exec_size);
   operand->base = start + reg->subnr;
   operand->footprint = footprint_of(operand, 0, op->inst.exec_size);

   unsigned end = general ? GEN_GRF_COUNT : start / GEN_GRF_BYTES + 1;
   if (operand->base / GEN_GRF_BYTES + operand->footprint.count > end)
      op->illegal = "an operand reaches past the last register";
   if (operand->base % operand->size)
      op->illegal = "an operand is not aligned to its type";

   /* The hardware interlocks flags itself. */
   if (!general && start != EU_ADDRESS)
      operand->footprint = (struct eu_footprint){0};
}

static void
place_indirect(struct eu_op *op, struct eu_operand *operand)
{
   const struct gen_operand *reg = &operand->reg;
   unsigned rows = reg->vstride == GEN_VSTRIDE_PER_ROW
                      ? DIV_ROUND_UP(op->inst.exec_size, reg->width)
                      : 1;

   operand->kind = EU_INDIRECT;
   operand->base = EU_ADDRESS + 2 * reg->subnr;
   operand->footprint = eu_span(operand->base, 2 * rows);
   if (operand->footprint.count > 1)
      op->illegal = "an operand needs more addresses than a0 has";
}

static struct eu_operand
prepare_operand(struct eu_op *op, struct gen_operand reg, bool swizzled)
{
   struct eu_operand operand = {
      .reg = reg,
      .size = gen_type_size(reg.type),
      .swizzled = swizzled && reg.width == 4 && reg.swizzle != GEN_SWIZZLE_XYZW,
   };
   operand.reg.width = MAX2(reg.width, 1);

   if (reg.file == GEN_FILE_IMM)
      operand.kind = EU_IMMEDIATE;
   else if (reg.indirect)
      place_indirect(op, &operand);
   else if (gen_is_null(&reg))
      operand.kind = EU_NULL;
   else if (reg.file == GEN_FILE_ARF && (reg.nr & ~1) == GEN_ARF_ACCUMULATOR)
      place_accumulator(op, &operand);
   else
      place_register(op, &operand);
   return operand;
}

static void
add_source(struct eu_op *op, struct gen_operand reg)
{
   op->src[op->num_srcs++] = prepare_operand(op, reg, op->inst.align16);
}

static struct gen_operand
with_region(struct gen_operand reg, unsigned skipped_bytes, unsigned vstride,
            unsigned width, unsigned hstride)
{
   reg.subnr += skipped_bytes;
   reg.vstride = vstride;
   reg.width = width;
   reg.hstride = hstride;
   return reg;
}

/* pln and line name the first of several coefficients, and pln the first of
 * two interleaved vectors.
 */
static void
add_plane_sources(struct eu_op *op)
{
   const struct gen_operand *src = op->inst.src;

   add_source(op, with_region(src[0], 12, 0, 1, 0));
   add_source(op, with_region(src[0], 0, 0, 1, 0));
   if (op->inst.opcode == GEN_OP_LINE) {
      add_source(op, src[1]);
      return;
   }
   add_source(op, with_region(src[1], 0, 16, 8, 1));
   add_source(op, with_region(src[0], 4, 0, 1, 0));
   add_source(op, with_region(src[1], GEN_GRF_BYTES, 16, 8, 1));
}

static unsigned
source_count(const struct gen_inst *inst)
{
   if (inst->opcode == GEN_OP_MATH && inst->function < GEN_MATH_FDIV)
      return 1;
   return gen_opcode_infos[inst->opcode].num_srcs;
}

static bool
is_plain(const struct eu_operand *src, enum gen_type type)
{
   return src->reg.type == type && !src->reg.negate && !src->reg.abs;
}

static void
choose_execution_type(struct eu_op *op)
{
   const struct gen_inst *inst = &op->inst;
   unsigned floats = 0;

   op->exec_type = op->src[0].reg.type;
   for (unsigned i = 0; i < op->num_srcs; i++) {
      floats += gen_type_is_float(op->src[i].reg.type);
      if (op->src[i].size > gen_type_size(op->exec_type))
         op->exec_type = op->src[i].reg.type;
   }
   if (floats && floats < op->num_srcs && inst->opcode != GEN_OP_SMOV)
      op->illegal = "the sources mix floats and integers";
   if (op->exec_type == GEN_TYPE_VF ||
       (op->exec_type == GEN_TYPE_HF && inst->dst.type == GEN_TYPE_F))
      op->exec_type = GEN_TYPE_F;

   bool moves = inst->opcode == GEN_OP_MOV || inst->opcode == GEN_OP_MOVI ||
                inst->opcode == GEN_OP_SMOV;
   op->is_float = floats && !(moves && !inst->saturate &&
                              is_plain(&op->src[0], inst->dst.type));
}

/* The hardware writes the first of two registers before it reads the sources
 * of the second.
 */
static bool
halves_collide(const struct eu_op *op)
{
   unsigned size = op->inst.exec_size;
   if (op->dst.footprint.count != 2)
      return false;

   for (unsigned i = 0; i < op->num_srcs; i++) {
      const struct eu_operand *src = &op->src[i];
      if (src->kind != EU_INDIRECT &&
          eu_overlap(op->dst.footprint, src->footprint) &&
          eu_overlap(footprint_of(&op->dst, 0, size / 2),
                     footprint_of(src, size / 2, size)))
         return true;
   }
   return false;
}

static void
prepare_arithmetic(struct eu_op *op)
{
   const struct gen_inst *inst = &op->inst;
   unsigned stride = MAX2(inst->dst.hstride, 1);

   op->dst =
      prepare_operand(op, with_region(inst->dst, 0, stride, 1, 0), false);
   if (inst->align16)
      op->channels &= (inst->dst.swizzle & 0xfu) * 0x11111111u;

   if (inst->opcode == GEN_OP_PLN || inst->opcode == GEN_OP_LINE) {
      add_plane_sources(op);
   } else {
      for (unsigned i = 0; i < source_count(inst); i++)
         add_source(op, inst->src[i]);
   }
   choose_execution_type(op);

   op->halves_collide = halves_collide(op);
   if (inst->align16 && inst->predicate > GEN_PRED_NORMAL)
      op->unmodelled = "an Align16 group predicate";
   if (op->dst.base >= EU_CHANNEL_ENABLE && op->dst.base < EU_CONTROL)
      op->unmodelled = "writing ce0 or sr0";
   op->is_simple_product = eu_is_simple_product(op);
   op->operation = op->touches_clock ? 0 : eu_plan(op);
}

static enum eu_unit
unit_of(enum gen_opcode opcode)
{
   if (gen_opcode_infos[opcode].flags & GEN_OPF_BRANCH)
      return EU_UNIT_FLOW;
   if (gen_opcode_infos[opcode].flags & GEN_OPF_SEND)
      return EU_UNIT_SEND;
   return gen_opcode_infos[opcode].has_dst ? EU_UNIT_ALU : EU_UNIT_SYNC;
}

static void
prepare(const struct gen_device *device, struct eu_op *op)
{
   const struct gen_inst *inst = &op->inst;

   op->unit = unit_of(inst->opcode);
   op->channels = bit_mask(inst->exec_size);
   op->in_order = !gen_is_out_of_order(inst) && inst->opcode != GEN_OP_SYNC;

   if (inst->opcode == GEN_OP_ILLEGAL)
      op->illegal = "the opcode is the illegal one";
   else if (inst->channel + inst->exec_size > EU_CHANNELS)
      op->illegal = "it covers channels past the last";
   else
      op->illegal = gen_validate_inst(device, inst);

   if (inst->opcode == GEN_OP_MADM ||
       (inst->opcode == GEN_OP_MATH && inst->function >= GEN_MATH_INVM))
      op->unmodelled = "an IEEE macro instruction";
   else if (!op->illegal && op->unit == EU_UNIT_ALU)
      prepare_arithmetic(op);
}

static int
compare_offset(const void *key, const void *element)
{
   int64_t offset = *(const int64_t *)key;
   const struct eu_op *op = element;
   return (offset > op->offset) - (offset < op->offset);
}

static uint32_t
find_target(const struct sim_kernel *kernel, struct eu_op *op, int32_t jump)
{
   int64_t offset = (int64_t)op->offset + jump;
   const struct eu_op *target = bsearch(&offset, kernel->ops, kernel->count,
                                        sizeof(*target), compare_offset);
   if (target)
      return target - kernel->ops;

   op->illegal = "it jumps to where no instruction starts";
   return 0;
}

/* The opcode that must stand at a branch's UIP, if any must. */
static enum gen_opcode
closing_opcode(enum gen_opcode opcode)
{
   switch (opcode) {
   case GEN_OP_IF:
   case GEN_OP_ELSE: return GEN_OP_ENDIF;
   case GEN_OP_BREAK:
   case GEN_OP_CONT: return GEN_OP_WHILE;
   default: return GEN_OP_ILLEGAL;
   }
}

static void
link_branch(const struct sim_kernel *kernel, struct eu_op *op)
{
   unsigned flags = gen_opcode_infos[op->inst.opcode].flags;
   enum gen_opcode closing = closing_opcode(op->inst.opcode);

   if (op->inst.src[0].file == GEN_FILE_GRF)
      op->unmodelled = "a jump through a register";
   if (flags & GEN_OPF_JIP)
      op->jip = find_target(kernel, op, op->inst.jip);
   if (flags & GEN_OPF_UIP)
      op->uip = find_target(kernel, op, op->inst.uip);
   if (!op->illegal && closing != GEN_OP_ILLEGAL &&
       kernel->ops[op->uip].inst.opcode != closing)
      op->illegal = "its UIP is not at the end of its construct";
}

static void
note_read(struct sim_kernel *kernel, unsigned first, unsigned count)
{
   bitset_set_range(kernel->read, first, MIN2(first + count, GEN_GRF_COUNT));
}

static void
note_sources(struct sim_kernel *kernel, const struct eu_op *op)
{
   const struct gen_inst *inst = &op->inst;

   if (op->unit == EU_UNIT_SEND) {
      uint32_t desc = inst->send.desc_in_a0 ? UINT32_MAX : inst->send.desc;
      uint32_t ex_desc =
         inst->send.ex_desc_in_a0 ? UINT32_MAX : inst->send.ex_desc;

      note_read(kernel, inst->src[0].nr, sim_field(desc, 28, 25));
      note_read(kernel, inst->src[1].nr, sim_field(ex_desc, 10, 6));
   }
   for (unsigned s = 0; s < op->num_srcs; s++) {
      const struct eu_operand *src = &op->src[s];
      if (src->kind == EU_INDIRECT)
         note_read(kernel, 0, GEN_GRF_COUNT);
      else
         note_read(kernel, src->footprint.first, src->footprint.count);
   }
}

static bool
is_zero_padding(const uint8_t *bytes, size_t size)
{
   return bytes[0] == 0 && !memcmp(bytes, bytes + 1, size - 1);
}

static bool
decode_all(struct sim_kernel *kernel, const uint8_t *code, size_t size,
           struct error *error)
{
   size_t offset = 0;
   while (offset < size && !is_zero_padding(code + offset, size - offset)) {
      struct eu_op *op = &kernel->ops[kernel->count++];
      *op = (struct eu_op){.offset = offset};
      if (!gen_decode(kernel->device, code, size, offset, &op->inst, error))
         return false;
      prepare(kernel->device, op);
      note_sources(kernel, op);
      offset += gen_inst_size(&op->inst);
   }
   if (!kernel->count)
      return error_set(error, ERROR_INVALID, 0, "the kernel is empty");

   for (uint32_t i = 0; i < kernel->count; i++) {
      if (kernel->ops[i].unit == EU_UNIT_FLOW)
         link_branch(kernel, &kernel->ops[i]);
   }
   return true;
}

struct sim_kernel *
sim_kernel_create(const struct gen_device *device, const void *code,
                  size_t size, struct error *error)
{
   if (size > MAX_KERNEL_BYTES) {
      error_set(error, ERROR_LIMIT, ERROR_NO_PLACE,
                "the kernel has more than %u bytes", MAX_KERNEL_BYTES);
      return NULL;
   }

   size_t most = DIV_ROUND_UP(size, GEN_COMPACT_INST_BYTES);
   struct sim_kernel *kernel =
      malloc(sizeof(*kernel) + most * sizeof(struct eu_op));
   if (!kernel) {
      error_set(error, ERROR_MEMORY, ERROR_NO_PLACE, "out of memory");
      return NULL;
   }

   *kernel = (struct sim_kernel){.device = device};
   if (!decode_all(kernel, code, size, error)) {
      free(kernel);
      return NULL;
   }
   kernel->is_proven =
      device->has_software_scoreboard && eu_prove_scoreboard(kernel);
   if (kernel->is_proven || !device->has_software_scoreboard)
      eu_translate_runs(kernel);
   return kernel;
}

void
sim_kernel_destroy(struct sim_kernel *kernel)
{
   if (kernel)
      eu_free_runs(kernel);
   free(kernel);
}
