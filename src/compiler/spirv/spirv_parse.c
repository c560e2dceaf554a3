/* Checks a module's outline and indexes it: instruction lengths, result ids,
 * capabilities, imports, decorations, functions and blocks. What operands mean
 * is checked as an entry point is translated.
 */
#include "compiler/spirv/spirv_module.h"
#include "util/bitset.h"

struct parser {
   struct spirv_module *m;
   const struct spirv_supported_capabilities *supported;
   arena *arena;

   const uint32_t *w;
   uint32_t offset;
   bool has_memory_model, in_function, in_block;
   VEC(uint32_t) annotations; /* Offsets. They come before their targets. */
};

#define refuse(p, kind, ...)                                                   \
   error_raise((p)->arena->exit, kind, (p)->offset, __VA_ARGS__)
#define fail(p, ...) refuse(p, ERROR_INVALID, __VA_ARGS__)

static const char *
op_name(const struct parser *p)
{
   return spirv_op_info(spirv_opcode(p->w))->name;
}

static const char *
read_string(const struct parser *p, uint32_t word)
{
   const char *text = (const char *)&p->w[word];
   if (!memchr(text, 0, (spirv_length(p->w) - word) * sizeof(uint32_t)))
      fail(p, "%s: its string has no end", op_name(p));
   return text;
}

static void
read_words(struct parser *p, const uint32_t *words, size_t size)
{
   if (size < sizeof(uint32_t) ||
       (words[0] != SpvMagicNumber &&
        words[0] != __builtin_bswap32(SpvMagicNumber)))
      fail(p, "not a SPIR-V module: it lacks the magic number");
   if (size > SPIRV_MAX_BYTES)
      refuse(p, ERROR_LIMIT, "the module has over %u words", SPIRV_MAX_WORDS);

   uint32_t count = size / sizeof(uint32_t);
   p->offset = count;
   if (size % sizeof(uint32_t))
      fail(p, "the module is truncated: it ends inside a word");
   if (count < SPIRV_HEADER_WORDS)
      fail(p, "the module is truncated: it ends inside the header");

   if (words[0] != SpvMagicNumber) {
      uint32_t *swapped = arena_alloc(p->arena, uint32_t, count);
      for (uint32_t i = 0; i < count; i++)
         swapped[i] = __builtin_bswap32(words[i]);
      words = swapped;
   }
   p->m->words = words;
   p->m->num_words = count;
}

static void
read_header(struct parser *p)
{
   struct spirv_module *m = p->m;

   p->offset = 1;
   m->version = m->words[1];
   if (m->version & 0xff0000ff)
      fail(p, "0x%08x is no SPIR-V version", m->version);
   if (m->version < 0x10000 || m->version > 0x10600) {
      refuse(p, ERROR_UNSUPPORTED, "SPIR-V %u.%u is not supported",
             m->version >> 16, m->version >> 8 & 0xff);
   }

   p->offset = 3;
   m->bound = m->words[3];
   if (m->bound > SPIRV_MAX_ID_BOUND) {
      refuse(p, ERROR_LIMIT, "the id bound %u is over the limit of %u",
             m->bound, SPIRV_MAX_ID_BOUND);
   }

   m->def_of_id = arena_zalloc(p->arena, uint32_t, m->bound);
   vec_reserve(p->arena, &m->defs, MIN2(m->bound, m->num_words / 2) + 1);
   vec_push(p->arena, &m->defs, {0});
   vec_push(p->arena, &m->decorations, {0});
}

static const struct spirv_op_info *
check_shape(const struct parser *p)
{
   uint32_t length = spirv_length(p->w);
   const struct spirv_op_info *info = spirv_op_info(spirv_opcode(p->w));

   if (!info->name)
      fail(p, "unknown opcode %u", spirv_opcode(p->w));
   if (length < info->min_words ||
       (info->max_words && length > info->max_words))
      fail(p, "%s cannot have %u words", info->name, length);
   if (length > p->m->num_words - p->offset)
      fail(p, "the module is truncated: it ends inside %s", info->name);
   return info;
}

static void
define(struct parser *p, uint32_t id)
{
   struct spirv_module *m = p->m;

   if (id == 0 || id >= m->bound)
      fail(p, "%s: id %u is outside the bound %u", op_name(p), id, m->bound);
   if (m->def_of_id[id])
      fail(p, "%s: %%%u is defined twice", op_name(p), id);

   m->def_of_id[id] = m->defs.count;
   vec_push(p->arena, &m->defs,
            {.offset = p->offset, .op = spirv_opcode(p->w)});
}

static void
declare_capability(struct parser *p, uint32_t capability)
{
   if (!spirv_has_capability(p->supported, capability)) {
      refuse(p, ERROR_UNSUPPORTED, "capability %s (%u) is not supported",
             spirv_capability_name(capability), capability);
   }
   bitset_set(p->m->declared.bits, capability);
}

static void
import_set(struct parser *p)
{
   static const char prefix[] = "NonSemantic.";
   const char *name = read_string(p, 2);

   if (strcmp(name, "GLSL.std.450") == 0) {
      vec_top(&p->m->defs)->flags = SPIRV_DEF_GLSL_SET;
   } else if (strcmp(name, "NonSemantic.Shader.DebugInfo.100") == 0) {
      vec_top(&p->m->defs)->flags = SPIRV_DEF_DEBUG_INFO_SET;
   } else if (strncmp(name, prefix, strlen(prefix)) != 0) {
      refuse(p, ERROR_UNSUPPORTED,
             "extended instruction set \"%.100s\" is not supported", name);
   }
}

static void
read_memory_model(struct parser *p)
{
   uint32_t addressing = p->w[1], memory = p->w[2];

   if (addressing != SpvAddressingModelLogical &&
       addressing != SpvAddressingModelPhysicalStorageBuffer64) {
      refuse(p, ERROR_UNSUPPORTED, "addressing model %s (%u) is not supported",
             spirv_addressing_model_name(addressing), addressing);
   }
   if (memory == SpvMemoryModelOpenCL || memory > SpvMemoryModelVulkan)
      refuse(p, ERROR_UNSUPPORTED, "memory model %u is not supported", memory);

   p->has_memory_model = true;
   p->m->vulkan_memory_model = memory == SpvMemoryModelVulkan;
}

static void
add_entry_point(struct parser *p)
{
   const char *name = read_string(p, 3);
   uint32_t interface = 4 + strlen(name) / sizeof(uint32_t);
   vec_push(p->arena, &p->m->entry_points, {p->offset, interface, name});
}

static void
parse_global(struct parser *p)
{
   switch (spirv_opcode(p->w)) {
   case SpvOpCapability: declare_capability(p, p->w[1]); break;
   case SpvOpExtInstImport: import_set(p); break;
   case SpvOpMemoryModel: read_memory_model(p); break;
   case SpvOpEntryPoint: add_entry_point(p); break;
   case SpvOpString: read_string(p, 2); break;
   case SpvOpExecutionMode:
   case SpvOpExecutionModeId:
      vec_push(p->arena, &p->m->execution_modes, p->offset);
      break;
   case SpvOpDecorate:
   case SpvOpMemberDecorate:
   case SpvOpGroupDecorate:
   case SpvOpGroupMemberDecorate:
      vec_push(p->arena, &p->annotations, p->offset);
      break;
   default: break;
   }
}

static void
parse_in_block(struct parser *p)
{
   struct spirv_block *block = vec_top(&p->m->blocks);

   switch (spirv_opcode(p->w)) {
   case SpvOpLabel:
   case SpvOpFunction:
   case SpvOpFunctionEnd:
      fail(p, "%s: the block before it has no terminator", op_name(p));
   case SpvOpSelectionMerge:
   case SpvOpLoopMerge:
      if (block->merge)
         fail(p, "%s: its block already has a merge", op_name(p));
      block->merge = p->offset;
      break;
   case SpvOpBranch:
   case SpvOpBranchConditional:
   case SpvOpSwitch:
   case SpvOpReturn:
   case SpvOpReturnValue:
   case SpvOpKill:
   case SpvOpTerminateInvocation:
   case SpvOpUnreachable:
      block->terminator = p->offset;
      p->in_block = false;
      break;
   default: break;
   }
}

static void
parse_between_blocks(struct parser *p)
{
   struct spirv_module *m = p->m;
   struct spirv_function *function = vec_top(&m->functions);
   SpvOp op = spirv_opcode(p->w);

   if (op == SpvOpLabel) {
      vec_top(&m->defs)->index = m->blocks.count;
      vec_push(p->arena, &m->blocks, {.label = p->offset});
      function->num_blocks++;
      p->in_block = true;
   } else if (op == SpvOpFunctionEnd && function->num_blocks) {
      p->in_function = false;
   } else if (op == SpvOpFunctionEnd) {
      fail(p, "the function has no body");
   } else if ((op != SpvOpFunctionParameter || function->num_blocks) &&
              !spirv_is_remark(m, p->w)) {
      fail(p, "%s is outside any block", op_name(p));
   }
}

static void
begin_function(struct parser *p)
{
   struct spirv_module *m = p->m;

   if (m->functions.count == 0)
      m->globals_end = p->offset;
   vec_top(&m->defs)->index = m->functions.count;
   vec_push(p->arena, &m->functions, {p->offset, m->blocks.count, 0});
   p->in_function = true;
}

static void
check_extended_instruction(const struct parser *p)
{
   if (spirv_def(p->m, p->w[3])->op != SpvOpExtInstImport)
      fail(p, "%s: %%%u is no imported set", op_name(p), p->w[3]);
   if (spirv_opcode(p->w) != SpvOpExtInst && !spirv_is_non_semantic(p->m, p->w))
      fail(p, "%s: its set must be non-semantic", op_name(p));
}

static void
parse_instruction(struct parser *p)
{
   const struct spirv_op_info *info = check_shape(p);
   SpvOp op = spirv_opcode(p->w);

   if (info->result_word)
      define(p, p->w[info->result_word]);
   if (op == SpvOpExtInst || op == SpvOpExtInstWithForwardRefsKHR)
      check_extended_instruction(p);

   if (p->in_block)
      parse_in_block(p);
   else if (p->in_function)
      parse_between_blocks(p);
   else if (op == SpvOpFunction)
      begin_function(p);
   else if (p->m->functions.count == 0)
      parse_global(p);
   else if (!spirv_is_remark(p->m, p->w))
      fail(p, "%s is outside any function", info->name);
}

static struct spirv_def *
decorated_def(const struct parser *p, uint32_t id)
{
   uint32_t index = spirv_def_index(p->m, id);
   if (!index)
      fail(p, "%s: %%%u is not defined", op_name(p), id);
   return &p->m->defs.data[index];
}

static void
decorate(struct parser *p, uint32_t id, uint32_t member, uint32_t kind,
         uint32_t operand)
{
   struct spirv_module *m = p->m;
   struct spirv_def *def = decorated_def(p, id);

   if (m->decorations.count > SPIRV_MAX_DECORATIONS) {
      refuse(p, ERROR_LIMIT, "the module has over %u decorations",
             SPIRV_MAX_DECORATIONS);
   }
   if (kind == SpvDecorationNoContraction)
      def->flags |= SPIRV_DEF_EXACT;
   if (kind == SpvDecorationNonUniform)
      def->flags |= SPIRV_DEF_NON_UNIFORM;

   vec_push(p->arena, &m->decorations,
            {def->decorations, member, kind, operand});
   def->decorations = m->decorations.count - 1;
}

static bool
has_operand_that_we_read(uint32_t kind)
{
   switch (kind) {
   case SpvDecorationSpecId:
   case SpvDecorationFPRoundingMode:
   case SpvDecorationArrayStride:
   case SpvDecorationMatrixStride:
   case SpvDecorationBuiltIn:
   case SpvDecorationLocation:
   case SpvDecorationComponent:
   case SpvDecorationIndex:
   case SpvDecorationBinding:
   case SpvDecorationDescriptorSet:
   case SpvDecorationStream:
   case SpvDecorationXfbBuffer:
   case SpvDecorationXfbStride:
   case SpvDecorationOffset: return true;
   default: return false;
   }
}

static void
apply_decoration(struct parser *p, bool on_member)
{
   uint32_t word = on_member ? 3 : 2;
   bool has_operand = has_operand_that_we_read(p->w[word]);

   if (has_operand && spirv_length(p->w) != word + 2)
      fail(p, "%s: decoration %u takes one operand", op_name(p), p->w[word]);
   decorate(p, p->w[1], on_member ? p->w[2] : SPIRV_NO_MEMBER, p->w[word],
            has_operand ? p->w[word + 1] : 0);
}

static void
apply_group(struct parser *p, bool on_members)
{
   uint32_t first = decorated_def(p, p->w[1])->decorations;
   uint32_t step = on_members ? 2 : 1;

   for (uint32_t i = 2; i + step <= spirv_length(p->w); i += step) {
      for (uint32_t at = first; at; at = p->m->decorations.data[at].next) {
         struct spirv_decoration each = p->m->decorations.data[at];
         decorate(p, p->w[i], on_members ? p->w[i + 1] : SPIRV_NO_MEMBER,
                  each.kind, each.operand);
      }
   }
}

static void
apply_annotations(struct parser *p)
{
   vec_reserve(p->arena, &p->m->decorations, p->annotations.count);
   vec_foreach(&p->annotations, offset) {
      p->offset = *offset;
      p->w = &p->m->words[*offset];

      SpvOp op = spirv_opcode(p->w);
      if (op == SpvOpDecorate || op == SpvOpMemberDecorate)
         apply_decoration(p, op == SpvOpMemberDecorate);
      else
         apply_group(p, op == SpvOpGroupMemberDecorate);
   }
}

static void
check_complete(struct parser *p)
{
   if (p->in_function)
      fail(p, "the module is truncated: it ends inside a function");
   if (p->m->functions.count == 0)
      fail(p, "the module is truncated: it has no function");
   if (!p->has_memory_model)
      fail(p, "the module has no OpMemoryModel");
   if (p->m->entry_points.count == 0)
      fail(p, "the module has no entry point");
}

struct spirv_module *
spirv_parse(const void *data, size_t size,
            const struct spirv_supported_capabilities *supported, arena *a)
{
   struct spirv_module *m = arena_zalloc(a, struct spirv_module, 1);
   struct parser p = {.m = m, .supported = supported, .arena = a};

   read_words(&p, data, size);
   read_header(&p);
   for (p.offset = SPIRV_HEADER_WORDS; p.offset < m->num_words;
        p.offset += spirv_length(p.w)) {
      p.w = &m->words[p.offset];
      parse_instruction(&p);
   }
   check_complete(&p);
   apply_annotations(&p);
   return m;
}

unsigned
spirv_entry_point_count(const struct spirv_module *module)
{
   return module->entry_points.count;
}

const char *
spirv_entry_point_name(const struct spirv_module *module, unsigned entry_point)
{
   assert(entry_point < module->entry_points.count);
   return module->entry_points.data[entry_point].name;
}

bool
spirv_find_entry_point(const struct spirv_module *module, const char *name,
                       uint32_t model, unsigned *entry_point)
{
   for (unsigned i = 0; i < module->entry_points.count; i++) {
      const struct spirv_entry_point *each = &module->entry_points.data[i];
      if (module->words[each->offset + 1] == model &&
          strcmp(each->name, name) == 0) {
         *entry_point = i;
         return true;
      }
   }
   return false;
}

uint32_t
spirv_entry_point_offset(const struct spirv_module *module,
                         unsigned entry_point)
{
   return entry_point < module->entry_points.count
             ? module->entry_points.data[entry_point].offset
             : 0;
}
