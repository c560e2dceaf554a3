/* One instruction as text. The syntax is that of Intel's iga64, down to its
 * choice of number bases, so that each can check the other.
 */
#include <fp16.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "intel/isa/gen_bits.h"
#include "util/c_locale.h"

struct line {
   unsigned ver;
   const struct gen_inst *inst;
   char *text;
   size_t length;
};

/* Past these lengths, operands start in the same column on every line. */
#define OPCODE_COLUMN 9
#define OPERAND_COLUMN 30
#define OPERAND_COLUMNS 18

static void PRINTFLIKE(2, 3) append(struct line *line, const char *format, ...)
{
   va_list args;
   va_start(args, format);
   const int added = vsnprintf(line->text + line->length,
                               GEN_INST_TEXT_SIZE - line->length, format, args);
   va_end(args);
   line->length = MIN2(line->length + added, GEN_INST_TEXT_SIZE - 1);
}

static void
pad_to(struct line *line, size_t column)
{
   append(line, "%*s", column > line->length ? (int)(column - line->length) : 1,
          "");
}

static void
next_operand(struct line *line)
{
   const size_t used = MAX2(line->length + 1, OPERAND_COLUMN) - OPERAND_COLUMN;
   pad_to(line, OPERAND_COLUMN + ALIGN_UP(used, OPERAND_COLUMNS));
}

static void
append_type(struct line *line, enum gen_type type)
{
   static const char *const names[GEN_TYPE_COUNT] = {
      "ud", "d",  "f", "uw", "w",  "hf", "ub",
      "b",  "uq", "q", "df", "uv", "v",  "vf",
   };
   append(line, ":%s", names[type]);
}

static void
append_flag(struct line *line)
{
   append(line, "f%u.%u", line->inst->flag / 2, line->inst->flag % 2);
}

static void
append_predicate(struct line *line)
{
   static const char *const reductions[] = {
      "",       "",       ".anyv",  ".allv",   ".any2h",  ".all2h",  ".any4h",
      ".all4h", ".any8h", ".all8h", ".any16h", ".all16h", ".any32h", ".all32h",
   };
   const struct gen_inst *inst = line->inst;

   if (inst->predicate) {
      append(line, "(%s%s", inst->no_mask ? "W&" : "",
             inst->predicate_inverse ? "~" : "");
      append_flag(line);
      append(line, "%s)", reductions[inst->predicate]);
   } else if (inst->no_mask) {
      append(line, "(W)");
   }
}

static const char *
opcode_suffix(const struct line *line)
{
   static const char *const functions[16] = {
      NULL, "inv",  "log", "exp",  "sqt",  "rsqt", "sin",  "cos",
      NULL, "fdiv", "pow", "idiv", "iqot", "irem", "invm", "rsqtm",
   };
   static const char *const syncs[16] = {
      "nop", NULL, "allrd", "allwr", [GEN_SYNC_BAR] = "bar", "host",
   };
   static const char *const units[16] = {
      "null", NULL,  "smpl", "gtwy", "dc2",  "rc",  "urb",
      "ts",   "vme", "dcro", "dc0",  "pixi", "dc1", "cre",
   };
   const struct gen_inst *inst = line->inst;

   if (inst->opcode == GEN_OP_MATH)
      return functions[inst->function];
   if (inst->opcode == GEN_OP_SYNC)
      return syncs[inst->function];
   if (line->ver == 12 && gen_has_flag(inst, GEN_OPF_SEND))
      return units[inst->send.sfid];
   return inst->branch_control && gen_has_flag(inst, GEN_OPF_BRANCH_CONTROL)
             ? "b"
             : NULL;
}

static void
append_opcode(struct line *line)
{
   const struct gen_inst *inst = line->inst;
   const char *suffix = opcode_suffix(line);

   append(line, "%s", gen_opcode_infos[inst->opcode].name);
   if (suffix)
      append(line, ".%s", suffix);

   switch (inst->opcode) {
   case GEN_OP_ILLEGAL:
   case GEN_OP_NOP:
   case GEN_OP_SYNC:
   case GEN_OP_WAIT:
   case GEN_OP_JMPI: break;
   default: append(line, " (%u|M%u)", inst->exec_size, inst->channel);
   }
}

static void
append_cmod(struct line *line)
{
   static const char *const names[] = {NULL, "eq", "ne", "gt", "ge",
                                       "lt", "le", NULL, "ov", "un"};
   const struct gen_inst *inst = line->inst;
   const bool early_out =
      inst->opcode == GEN_OP_MATH && gen_is_math_macro(inst);

   if (inst->cmod || early_out) {
      append(line, " (%s)", early_out ? "eo" : names[inst->cmod]);
      append_flag(line);
   }
}

/* Decimal if a short form gives the value back, else the bits. */
static void
append_finite(struct line *line, double value, bool is_double, uint64_t bits)
{
   for (unsigned scientific = 0; scientific < 2; scientific++) {
      char digits[32];
      snprintf(digits, sizeof(digits), scientific ? "%e" : "%g", value);
      const double parsed = strtod(digits, NULL);
      if (is_double ? parsed == value : (float)parsed == (float)value) {
         append(line, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
         return;
      }
   }
   append(line, "0x%" PRIX64, bits);
}

static void
append_float(struct line *line, enum gen_type type, uint64_t bits)
{
   double value;
   unsigned fraction_bits;
   if (type == GEN_TYPE_DF) {
      memcpy(&value, &bits, sizeof(value));
      fraction_bits = 52;
   } else if (type == GEN_TYPE_F) {
      value = bits_to_float(bits);
      fraction_bits = 23;
   } else {
      value = fp16_ieee_to_fp32_value(bits);
      fraction_bits = 10;
   }

   const char *sign = bits >> (8 * gen_type_size(type) - 1) & 1 ? "-" : "";
   if (isnan(value)) {
      append(line, "%s%cnan(0x%" PRIX64 ")", sign,
             bits >> (fraction_bits - 1) & 1 ? 'q' : 's',
             bits & bit_mask(fraction_bits - 1));
   } else if (isinf(value)) {
      append(line, "%sinf", sign);
   } else {
      locale_t host = use_c_locale();
      append_finite(line, value, type == GEN_TYPE_DF, bits);
      uselocale(host);
   }
}

static void
append_immediate(struct line *line, const struct gen_operand *src)
{
   switch (src->type) {
   case GEN_TYPE_W:
   case GEN_TYPE_D:
   case GEN_TYPE_Q:
      append(line, "%" PRId64,
             sign_extend(src->imm, 8 * gen_type_size(src->type)));
      break;
   case GEN_TYPE_HF:
   case GEN_TYPE_F:
   case GEN_TYPE_DF: append_float(line, src->type, src->imm); break;
   default: append(line, "0x%" PRIX64, src->imm);
   }
}

struct arf_syntax {
   const char *name;
   uint8_t count; /* 0 if the name takes no number. */
};

static const struct arf_syntax arf_syntaxes[16] = {
   {"null", 0}, {"a", 1},  {"acc", 2}, {"f", 2},   {"ce", 0}, {"msg", 8},
   {"sp", 0},   {"sr", 2}, {"cr", 1},  {"n", 1},   {"ip", 0}, {"tdr", 1},
   {"tm", 1},   {"fc", 5}, {NULL, 0},  {"dbg", 1},
};

/* Returns whether a subregister of 0 is spelled out after this name. */
static bool
append_register_name(struct line *line, const struct gen_operand *reg)
{
   const struct arf_syntax *arf = &arf_syntaxes[reg->nr >> 4];
   const unsigned number = reg->nr & 0xf;

   if (reg->file == GEN_FILE_GRF)
      append(line, "r%u", reg->nr);
   else if (reg->nr - number == GEN_ARF_ACCUMULATOR && number >= arf->count)
      append(line, "mme%u", number - arf->count);
   else if (!arf->name)
      append(line, "arf0x%X", reg->nr);
   else if (arf->count)
      append(line, "%s%u", arf->name, number);
   else
      append(line, "%s", arf->name);
   return reg->file == GEN_FILE_GRF || arf->count;
}

static void
append_register(struct line *line, const struct gen_operand *reg)
{
   if (reg->indirect) {
      append(line, "r[a0.%u", reg->subnr);
      if (reg->indirect_offset)
         append(line, ",%d", reg->indirect_offset);
      append(line, "]");
   } else if (append_register_name(line, reg)) {
      append(line, ".%u", reg->subnr / gen_type_size(reg->type));
   } else if (reg->subnr) {
      append(line, ".%u", reg->subnr);
   }
}

static void
append_macro_register(struct line *line, const struct gen_operand *reg)
{
   const unsigned extra = (line->ver == 12 ? reg->subnr : reg->swizzle) & 0xf;

   append_register_name(line, reg);
   if (extra < GEN_MACRO_ACCUMULATORS)
      append(line, ".mme%u", extra);
   else
      append(line, ".nomme");
}

static void
append_dst(struct line *line)
{
   const struct gen_operand dst = gen_settled_dst(line->inst);

   next_operand(line);
   append(line, "%s", line->inst->saturate ? "(sat)" : "");
   if (gen_is_math_macro(line->inst)) {
      append_macro_register(line, &dst);
   } else {
      append_register(line, &dst);
      append(line, "<%u>", dst.hstride);
   }
   append_type(line, dst.type);
}

static void
append_region(struct line *line, unsigned n)
{
   const struct gen_operand *src = &line->inst->src[n];

   if (gen_opcode_infos[line->inst->opcode].num_srcs < 3) {
      if (line->inst->align16)
         append(line, "<1;1,0>");
      else if (src->vstride == GEN_VSTRIDE_PER_ROW)
         append(line, "<%u,%u>", src->width, src->hstride);
      else
         append(line, "<%u;%u,%u>", src->vstride, MAX2(src->width, 1),
                src->hstride);
   } else if (n == 2) {
      append(line, "<%u>", gen_linear_stride(src));
   } else if (line->ver == 9) {
      append(line, src->vstride ? "<2;1>" : "<0;0>");
   } else {
      append(line, "<%u;%u>", src->vstride, src->hstride);
   }
}

static void
append_src(struct line *line, unsigned n)
{
   const struct gen_operand *src = &line->inst->src[n];

   next_operand(line);
   if (src->file == GEN_FILE_IMM) {
      append_immediate(line, src);
   } else {
      if (src->negate)
         append(line, gen_has_flag(line->inst, GEN_OPF_LOGIC) ? "~" : "-");
      if (src->abs)
         append(line, "(abs)");
      if (gen_is_math_macro(line->inst)) {
         append_macro_register(line, src);
      } else {
         append_register(line, src);
         append_region(line, n);
      }
   }
   append_type(line, src->type);
}

static void
append_alu_operands(struct line *line)
{
   const struct gen_inst *inst = line->inst;

   append_cmod(line);
   if (gen_opcode_infos[inst->opcode].has_dst)
      append_dst(line);
   const bool shows_null = line->ver == 12 && inst->opcode == GEN_OP_MOVI;
   for (unsigned n = 0; n < (shows_null ? 2 : gen_num_srcs(inst)); n++)
      append_src(line, n);
}

static void
append_send_operands(struct line *line)
{
   const struct gen_inst *inst = line->inst;
   const struct gen_send *send = &inst->send;
   const bool is_split = gen_is_split_send(line->ver, inst->opcode);

   next_operand(line);
   append_register_name(line, &inst->dst);
   if (line->ver == 9 && (is_split || inst->dst.type != GEN_TYPE_UD))
      append_type(line, inst->dst.type);

   next_operand(line);
   append_register_name(line, &inst->src[0]);
   if (is_split) {
      append(line, "  ");
      append_register_name(line, &inst->src[1]);
   } else if (inst->src[0].type != GEN_TYPE_UD) {
      append_type(line, inst->src[0].type);
   }

   next_operand(line);
   const unsigned low_bits = line->ver == 9 ? send->eot << 5 | send->sfid : 0;
   if (send->ex_desc_in_a0)
      append(line, "a0.%u", send->ex_desc_subnr / 4);
   else
      append(line, "0x%X", send->ex_desc | low_bits);

   if (send->desc_in_a0)
      append(line, "  a0.0");
   else
      append(line, "  0x%08X", send->desc);
}

static void
append_pointer(struct line *line, const struct gen_operand *reg)
{
   next_operand(line);
   append_register(line, reg);
   if (line->ver == 9 && reg->type != GEN_TYPE_D)
      append_type(line, reg->type);
}

static void
append_label(struct line *line, int64_t target)
{
   next_operand(line);
   append(line, "L%" PRId64, target);
}

static void
append_branch_operands(struct line *line, size_t offset)
{
   const struct gen_inst *inst = line->inst;

   if (gen_opcode_infos[inst->opcode].has_dst)
      append_pointer(line, &inst->dst);
   if (!gen_is_null(&inst->src[0]))
      append_pointer(line, &inst->src[0]);

   int64_t targets[2];
   const unsigned count = gen_jump_targets(inst, offset, targets);
   for (unsigned i = 0; i < count; i++)
      append_label(line, targets[i]);
}

static void
append_sync_operand(struct line *line)
{
   const struct gen_inst *inst = line->inst;
   const struct gen_operand *src = &inst->src[0];
   next_operand(line);
   if (src->file != GEN_FILE_IMM) {
      append(line, "null");
   } else if (gen_syncs_tokens(inst)) {
      const char *separator = "";
      append(line, "(");
      foreach_bit(token, src->imm & bit_mask(GEN_TOKEN_COUNT)) {
         append(line, "%s$%u", separator, (unsigned)token);
         separator = ",";
      }
      append(line, ")");
   } else {
      append_immediate(line, src);
   }
}

static void
append_options(struct line *line)
{
   static const char *const waits[] = {"", "", ".dst", ".src"};
   const struct gen_inst *inst = line->inst;

   char distance[8], token[12];
   snprintf(distance, sizeof(distance), "@%u", inst->swsb.distance);
   snprintf(token, sizeof(token), "$%u%s", inst->swsb.token,
            waits[inst->swsb.token_mode]);

   const struct {
      bool is_set;
      const char *name;
   } options[] = {
      {inst->acc_write, "AccWrEn"},
      {inst->atomic, "Atomic"},
      {inst->breakpoint, "Breakpoint"},
      {inst->compacted, "Compacted"},
      {inst->send.eot, "EOT"},
      {inst->no_dd_check, "NoDDChk"},
      {inst->no_dd_clear, "NoDDClr"},
      {inst->thread_switch, "Switch"},
      {inst->serialize, "Serialize"},
      {inst->swsb.distance != 0, distance},
      {inst->swsb.token_mode != GEN_TOKEN_NONE, token},
   };

   bool any = false;
   for (unsigned i = 0; i < ARRAY_SIZE(options); i++) {
      if (options[i].is_set) {
         append(line, "%s%s", any ? "," : " {", options[i].name);
         any = true;
      }
   }
   append(line, "%s", any ? "}" : "");
}

static bool
hides_channels(const struct gen_inst *inst)
{
   if (!inst->align16 || gen_is_math_macro(inst) ||
       !gen_opcode_infos[inst->opcode].has_dst)
      return false;

   bool hides =
      inst->dst.swizzle != GEN_WRITE_MASK_XYZW || gen_num_srcs(inst) < 3;
   for (unsigned n = 0; n < gen_num_srcs(inst); n++)
      hides |= inst->src[n].vstride && inst->src[n].swizzle != GEN_SWIZZLE_XYZW;
   return hides;
}

/* The syntax has no write masks or swizzles, so they go in a comment. */
static void
append_align16_comment(struct line *line, const struct gen_inst *inst)
{
   append(line, " // Align16 (%u) dst.", inst->exec_size);
   foreach_bit(channel, inst->dst.swizzle & GEN_WRITE_MASK_XYZW)
      append(line, "%c", "xyzw"[channel]);

   for (unsigned n = 0; n < gen_num_srcs(inst); n++) {
      const struct gen_operand *src = &inst->src[n];
      if (src->file == GEN_FILE_IMM || src->width == 1)
         continue;
      append(line, " src%u<%u>.", n, src->vstride);
      for (unsigned channel = 0; channel < 4; channel++)
         append(line, "%c", "xyzw"[src->swizzle >> 2 * channel & 3]);
   }
}

/* The Align1 instruction that iga64 prints for a ternary Align16 one. A write
 * mask of one element makes it scalar, and so does a swizzle of one double.
 */
static void
view_ternary_as_align1(struct gen_inst *inst)
{
   const unsigned mask = inst->dst.swizzle;
   const bool is_one_double = inst->dst.type == GEN_TYPE_DF &&
                              inst->exec_size == 2 &&
                              (mask == 0x3 || mask == 0xc);

   if (is_one_double || (inst->exec_size == 4 && is_power_of_two(mask))) {
      inst->exec_size = 1;
      inst->dst.subnr += __builtin_ctz(mask) *
                         (is_one_double ? 4 : gen_type_size(inst->dst.type));
   }

   for (unsigned n = 0; n < 3; n++) {
      struct gen_operand *src = &inst->src[n];
      const bool is_second = src->swizzle == GEN_SWIZZLE(2, 3, 2, 3);
      if (src->type == GEN_TYPE_DF &&
          (is_second || src->swizzle == GEN_SWIZZLE(0, 1, 0, 1))) {
         src->subnr += is_second ? 8 : 0;
         src->vstride = src->hstride = 0;
      }
   }
}

/* What the syntax cannot say is left to a comment. */
static struct gen_inst
view_of_iga(const struct gen_inst *inst)
{
   struct gen_inst view = *inst;
   if (inst->opcode == GEN_OP_SYNC)
      view.predicate = GEN_PRED_NONE;
   if (inst->align16 && !gen_is_math_macro(inst) && gen_num_srcs(inst) == 3)
      view_ternary_as_align1(&view);
   return view;
}

void
gen_format_inst(const struct gen_device *device, const struct gen_inst *inst,
                size_t offset, char text[GEN_INST_TEXT_SIZE])
{
   const struct gen_inst view = view_of_iga(inst);
   struct line line = {device->ver, &view, text, 0};
   const bool is_bare =
      inst->opcode == GEN_OP_NOP || inst->opcode == GEN_OP_ILLEGAL;

   text[0] = '\0';
   if (!is_bare)
      append_predicate(&line);
   pad_to(&line, OPCODE_COLUMN);
   append_opcode(&line);

   if (gen_has_flag(inst, GEN_OPF_SEND))
      append_send_operands(&line);
   else if (gen_has_flag(inst, GEN_OPF_BRANCH))
      append_branch_operands(&line, offset);
   else if (inst->opcode == GEN_OP_SYNC)
      append_sync_operand(&line);
   else
      append_alu_operands(&line);

   append_options(&line);
   if (hides_channels(inst))
      append_align16_comment(&line, inst);
   if (inst->predicate != view.predicate) {
      line.inst = inst;
      append(&line, " // ");
      append_predicate(&line);
   }
}
