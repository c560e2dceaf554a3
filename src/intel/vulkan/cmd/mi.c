#include "intel/vulkan/cmd/emit.h"

#define REG_PREDICATE_SOURCE_0 0x2400
#define REG_PREDICATE_SOURCE_1 0x2408

enum {
   ALU_LOAD = 0x080,
   ALU_STORE = 0x180,
};

enum {
   OPERAND_A = 0x20,
   OPERAND_B = 0x21,
   OPERAND_ACCUMULATOR = 0x31,
   OPERAND_CARRY = 0x33,
};

#define PREDICATE_SOURCES_EQUAL 2
#define PREDICATE_LOAD_INVERSE 3
#define SEMAPHORE_EQUAL 4

void
tvk_mi_set(struct tvk_cmd *cmd, uint32_t reg, uint64_t value, unsigned bytes)
{
   for (unsigned i = 0; i < bytes; i += 4)
      tvk_emit(cmd, load_register, .offset = reg + i, .value = value >> 8 * i);
}

void
tvk_mi_load(struct tvk_cmd *cmd, uint32_t reg, uint64_t address, unsigned bytes)
{
   for (unsigned i = 0; i < bytes; i += 4)
      tvk_emit(cmd, fetch_register, .offset = reg + i, .address = address + i);
}

void
tvk_mi_store(struct tvk_cmd *cmd, uint64_t address, uint32_t reg,
             unsigned bytes)
{
   for (unsigned i = 0; i < bytes; i += 4)
      tvk_emit(cmd, store_register, .offset = reg + i, .address = address + i);
}

void
tvk_mi_write(struct tvk_cmd *cmd, uint64_t address, uint64_t value,
             unsigned bytes)
{
   for (unsigned i = 0; i < bytes; i += 4)
      tvk_emit(cmd, store_data, .address = address + i,
               .value = value >> 8 * i);
}

void
tvk_mi_copy(struct tvk_cmd *cmd, uint64_t to, uint64_t from, unsigned bytes)
{
   for (unsigned i = 0; i < bytes; i += 4)
      tvk_emit(cmd, copy_memory, .to = to + i, .from = from + i);
}

void
tvk_mi_load_word(struct tvk_cmd *cmd, unsigned to, uint64_t address)
{
   tvk_mi_load(cmd, TVK_REG_GENERAL(to), address, 4);
   tvk_mi_set(cmd, TVK_REG_GENERAL(to) + 4, 0, 4);
}

void
tvk_mi_math(struct tvk_cmd *cmd, unsigned to, unsigned a,
            enum tvk_math operation, unsigned b)
{
   bool compares = operation == TVK_MATH_BELOW;
   const struct gen_math_step steps[] = {
      {.operation = ALU_LOAD, .first = OPERAND_A, .second = a},
      {.operation = ALU_LOAD, .first = OPERAND_B, .second = b},
      {.operation = compares ? TVK_MATH_SUBTRACT : operation},
      {.operation = ALU_STORE,
       .first = to,
       .second = compares ? OPERAND_CARRY : OPERAND_ACCUMULATOR},
   };
   uint32_t *dw =
      tvk_cmd_packet(cmd, GEN_CMD_MATH_PROGRAM, 1 + ARRAY_SIZE(steps));

   for (unsigned i = 0; i < ARRAY_SIZE(steps); i++)
      dw = gen_pack_math_step(cmd->device->ver, dw, &steps[i]);
}

void
tvk_mi_predicate(struct tvk_cmd *cmd, unsigned general)
{
   for (unsigned i = 0; i < 8; i += 4) {
      tvk_emit(cmd, copy_register, .from = TVK_REG_GENERAL(general) + i,
               .to = REG_PREDICATE_SOURCE_0 + i);
   }
   tvk_mi_set(cmd, REG_PREDICATE_SOURCE_1, 0, 8);
   tvk_emit(cmd, set_predicate, .compare = PREDICATE_SOURCES_EQUAL,
            .load = PREDICATE_LOAD_INVERSE);
}

void
tvk_mi_wait(struct tvk_cmd *cmd, uint64_t address, uint32_t value)
{
   tvk_emit(cmd, semaphore_wait, .compare = SEMAPHORE_EQUAL, .polls = true,
            .value = value, .address = address);
}
