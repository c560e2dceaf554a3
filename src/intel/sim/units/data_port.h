/* What the data ports share: the places that a message can address. */
#pragma once

#include "intel/sim/units/message.h"

enum port_space_kind {
   PORT_SURFACE,
   PORT_SHARED,
   PORT_STATELESS_32, /* Holds the scratch space too. */
   PORT_STATELESS_64,
};

struct port_space {
   const struct message *message;
   enum port_space_kind kind;
   const struct sim_surface *surface;
   uint64_t base;
};

/* Out of bounds, `data` is NULL. Only some memory keeps `poison`. */
struct port_cell {
   uint8_t *data, *poison;
};

/* The space that the descriptor's binding table index names. */
struct port_space port_open(const struct message *m);
struct port_space port_open_64(const struct message *m);
struct port_space port_open_scratch(const struct message *m);

/* A channel's address, 32 or 64 bits wide as the space needs. */
uint64_t port_address(const struct port_space *space, unsigned reg,
                      unsigned channel);
unsigned port_address_registers(const struct port_space *space, unsigned width);
void port_check_alignment(const struct message *m, uint64_t address,
                          unsigned alignment);

struct port_cell port_locate(const struct port_space *space, uint64_t address,
                             unsigned size, bool write);

/* Of up to four bytes. Those that a load does not fill are poison. */
struct message_dword port_load(struct port_cell cell, unsigned size);
void port_store(struct port_cell cell, unsigned size,
                struct message_dword data);

/* Moves a dword, or part of one, between memory and the message. A write takes
 * it from payload register `reg`, and a read puts it in that of the reply.
 */
void port_transfer(const struct port_space *space, uint64_t address,
                   unsigned size, bool write, unsigned reg, unsigned dword);

/* data_port_block.c: consecutive dwords. */
void port_oword_block(struct message *m, bool write, bool aligned);
void port_oword_block_64(struct message *m, bool write);
void port_scratch_block(struct message *m);

/* atomic.c */
struct atomic {
   unsigned operation;
   unsigned size; /* In bytes. */
   bool is_float;
};

unsigned atomic_operand_count(const struct message *m, struct atomic atomic);

/* Does one channel's operation. Its operands start at payload register `reg`,
 * and the old value is returned if the message has a reply.
 */
void atomic_apply(const struct message *m, struct atomic atomic,
                  struct port_cell cell, unsigned reg, unsigned width,
                  unsigned channel);
