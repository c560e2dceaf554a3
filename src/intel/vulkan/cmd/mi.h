/* What the command streamer does by itself: moves and arithmetic. */
#pragma once

#include "intel/vulkan/cmd/cmd.h"

/* Sixteen registers of 64 bits. Conditional rendering keeps the last. */
#define TVK_REG_GENERAL(n) (0x2600 + 8 * (n))
#define TVK_CONDITION_REGISTER 15

enum tvk_math {
   TVK_MATH_ADD = 0x100,
   TVK_MATH_SUBTRACT,
   TVK_MATH_AND,
   TVK_MATH_BELOW, /* Ours: all ones if a < b, unsigned, and else 0. */
};

/* `reg` is a register's offset, and `bytes` is 4 or 8. */
void tvk_mi_set(struct tvk_cmd *cmd, uint32_t reg, uint64_t value,
                unsigned bytes);
void tvk_mi_load(struct tvk_cmd *cmd, uint32_t reg, uint64_t address,
                 unsigned bytes);
void tvk_mi_store(struct tvk_cmd *cmd, uint64_t address, uint32_t reg,
                  unsigned bytes);
void tvk_mi_write(struct tvk_cmd *cmd, uint64_t address, uint64_t value,
                  unsigned bytes);

/* `bytes` is any multiple of 4. */
void tvk_mi_copy(struct tvk_cmd *cmd, uint64_t to, uint64_t from,
                 unsigned bytes);

/* These take the numbers of general registers. */
void tvk_mi_load_word(struct tvk_cmd *cmd, unsigned to, uint64_t address);
void tvk_mi_math(struct tvk_cmd *cmd, unsigned to, unsigned a,
                 enum tvk_math operation, unsigned b);

/* Predicated packets will run only if that general register is not 0. */
void tvk_mi_predicate(struct tvk_cmd *cmd, unsigned general);

/* Holds the batch until the word at `address` has that value. */
void tvk_mi_wait(struct tvk_cmd *cmd, uint64_t address, uint32_t value);
