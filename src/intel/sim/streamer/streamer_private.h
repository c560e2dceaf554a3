/* What the parts of the command streamer share. */
#pragma once

#include "intel/genxml/gen_streamer.h"
#include "intel/sim/streamer/context.h"
#include "intel/sim/streamer/streamer.h"

#define STREAMER_MAX_COMMANDS 192
#define STREAMER_REGISTER_DWORDS 160
#define STREAMER_KERNEL_BUCKETS 256

#define MAX_COMPUTE_CONSTANT_BYTES (64u << 10)
#define MAX_INTERFACES 64

enum {
   REG_ENGINE_BASE = 0x2000,
   REG_PREDICATE_SOURCE_0 = 0x2400,
   REG_PREDICATE_SOURCE_1 = 0x2408,
   REG_PREDICATE = 0x2418,
   REG_BATCH_PREDICATE = 0x241c,
   REG_GENERAL = 0x2600, /* Sixteen of 64 bits. */
};

enum pipeline {
   PIPELINE_3D,
   PIPELINE_MEDIA,
   PIPELINE_COMPUTE,
   PIPELINE_NONE,
};

enum pipe_control_write {
   PIPE_WRITE_NOTHING,
   PIPE_WRITE_VALUE,
   PIPE_WRITE_DEPTH_COUNT,
   PIPE_WRITE_TIMESTAMP,
};

struct command_slot {
   const struct gen_command *command;
   void (*run)(struct streamer *s, const uint32_t *dw, unsigned length);
   uint32_t kept[STREAMER_KEPT_DWORDS];
};

struct batch_position {
   uint64_t start, next;
};

struct alu {
   uint64_t a, b, accumulator;
   bool carry;
};

struct compute_state {
   bool configured;
   struct gen_compute_state setup;
   uint32_t constant_bytes, interface_count;
   uint32_t interfaces[MAX_INTERFACES][GEN_INTERFACE_DWORDS];
   uint8_t constants[MAX_COMPUTE_CONSTANT_BYTES];
};

struct kernel_cache {
   struct cached_kernel *buckets[STREAMER_KERNEL_BUCKETS];
   struct cached_kernel *replaced; /* Kept until the batch ends. */
   unsigned count;
};

/* What the flush rules remember. */
struct hazards {
   bool running;      /* No stall has followed the last draw or dispatch. */
   bool dispatching;  /* Likewise for dispatches alone. */
   bool reconfigured; /* MEDIA_VFE_STATE came while one was running. */
   bool stale_state;  /* The state cache holds what an old base pointed at. */
   bool after_empty_pipe_control;
};

struct streamer {
   struct sim *sim;
   unsigned ver;
   struct error_exit exit;
   struct error error;
   arena arena;
   char message[STREAMER_MESSAGE_SIZE];

   const struct streamer_batch *batch;
   struct batch_position position, caller;
   bool in_second_level, ended;
   uint32_t jumps;
   uint64_t packet_address;
   const struct gen_command *command; /* NULL until the header is known. */

   enum pipeline pipeline;
   bool has_binding_table_pool;
   struct alu alu;
   struct hazards hazards;
   struct flush_watch watch;
   struct kernel_cache kernels;
   struct compute_state compute;
   void *raster;
   uint32_t registers[STREAMER_REGISTER_DWORDS];

   /* Slot 0 stands for every opcode that is not described. */
   uint8_t slot_of[0x8000];
   struct command_slot slots[STREAMER_MAX_COMMANDS];
};

extern const struct streamer_client mi_client, common_client, compute_client;

#define STREAMER_CLIENT(table)                                                 \
   {                                                                           \
      .handlers = (table), .handler_count = ARRAY_SIZE(table)                  \
   }

/* streamer.c */
uint32_t streamer_load(struct streamer *s, uint64_t address);
void streamer_store(struct streamer *s, uint64_t address, uint64_t value,
                    unsigned size);

/* registers.c */
uint64_t streamer_register_64(struct streamer *s, uint32_t offset);
void streamer_set_register_64(struct streamer *s, uint32_t offset,
                              uint64_t value);
bool streamer_predicate(struct streamer *s);

/* math.c */
void streamer_math(struct streamer *s, const uint32_t *dw, unsigned length);

/* kernels.c */
void kernel_cache_trim(struct kernel_cache *cache, unsigned most);

/* rules.c. Each is called before its packet takes effect. */
void rules_begin_batch(struct streamer *s);
void rules_pipe_control(struct streamer *s, const struct gen_pipe_control *p);
void rules_select_pipeline(struct streamer *s, enum pipeline pipeline);
void rules_move_base(struct streamer *s, enum sim_base base);
void rules_base_packet(struct streamer *s);
void rules_compute_packet(struct streamer *s);
void rules_configure_compute(struct streamer *s);
void rules_start_work(struct streamer *s, enum pipeline pipeline);
