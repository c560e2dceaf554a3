/* Finds the forms of what a module stores where no declaration tells them. */
#include "intel/vulkan/sweep/sweep_private.h"
#include "intel/vulkan/sweep/words.h"

struct search {
   struct sweep_shader *shader;
   const struct spirv_module *module;
   uint16_t *forms; /* For each definition: of the scalars in a type. */
};

struct store {
   uint32_t pointer; /* 0 if the instruction is no store. */
   uint32_t value;   /* Or what is copied from. */
};

static uint16_t *
forms_of(const struct search *s, uint32_t id)
{
   return &s->forms[spirv_def_index(s->module, id)];
}

static bool
points_into(const uint32_t *type, SpvStorageClass storage)
{
   return spirv_opcode(type) == SpvOpTypePointer && operand(type, 2) == storage;
}

static struct store
read_store(const uint32_t *w)
{
   SpvOp op = spirv_opcode(w);

   if (op == SpvOpStore || op == SpvOpCopyMemory)
      return (struct store){operand(w, 1), operand(w, 2)};
   if (op == SpvOpAtomicStore)
      return (struct store){operand(w, 1), operand(w, 4)};
   if (op == SpvOpAtomicCompareExchange)
      return (struct store){operand(w, 3), operand(w, 7)};
   if ((op >= SpvOpAtomicExchange && op <= SpvOpAtomicXor) ||
       op == SpvOpAtomicFAddEXT || op == SpvOpAtomicFMinEXT ||
       op == SpvOpAtomicFMaxEXT)
      return (struct store){operand(w, 3), operand(w, 6)};
   return (struct store){0};
}

static void
note_type(struct search *s, const uint32_t *w)
{
   uint16_t *forms = forms_of(s, operand(w, 1));

   switch (spirv_opcode(w)) {
   case SpvOpTypeFloat: *forms = sweep_float_form(operand(w, 2) / 8); break;
   case SpvOpTypeInt:
   case SpvOpTypePointer:
   case SpvOpTypeForwardPointer: *forms = SWEEP_INTEGER; break;
   case SpvOpTypeVector:
   case SpvOpTypeMatrix:
   case SpvOpTypeArray: *forms = *forms_of(s, operand(w, 2)); break;
   case SpvOpTypeStruct:
      for (uint32_t word = 2; word < spirv_length(w); word++)
         *forms |= *forms_of(s, w[word]);
      break;
   default: break;
   }
}

static void
note_store(struct search *s, const uint32_t *w)
{
   const struct spirv_module *m = s->module;
   struct store store = read_store(w);
   const uint32_t *type = type_of(m, store.pointer);

   if (points_into(type, SpvStorageClassPhysicalStorageBuffer)) {
      /* A constant is never rounded in another way. */
      bool is_constant =
         spirv_opcode(w) == SpvOpStore &&
         spirv_op_info(spirv_def(m, store.value)->op)->op_class ==
            SPIRV_CLASS_CONSTANT;
      uint32_t forms = *forms_of(s, operand(type, 3));

      s->shader->writes_addresses = true;
      s->shader->addressed_forms |= is_constant ? forms & SWEEP_INTEGER : forms;
   }
}

void
sweep_find_forms(struct sweep_shader *shader, arena *a)
{
   const struct spirv_module *m = shader->module;
   struct search s = {shader, m, arena_zalloc(a, uint16_t, m->defs.count)};

   foreach_word(m, w, m->globals_end)
      note_type(&s, w);
   foreach_word(m, w, m->num_words)
      note_store(&s, w);
}
