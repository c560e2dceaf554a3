/* The execution unit: prepared instructions and the state of one thread.
 *
 * Every register bit has a poison bit beside it, set while nothing has defined
 * its value. Masks named `enable` have bit 0 for an instruction's first
 * channel; those of the thread have bit 0 for channel 0.
 */
#pragma once

#include "intel/isa/gen_isa.h"
#include "intel/sim/eu/plan.h"
#include "intel/sim/sim_private.h"

#define EU_CHANNELS 32
#define EU_GRF_DWORDS (GEN_GRF_BYTES / 4)
#define EU_MAX_SOURCES 5 /* pln has that many, once they are spelled out. */
#define EU_NOWHERE UINT32_MAX

/* Architecture registers are stored after the general ones, as if they were
 * more of them. These are byte offsets.
 */
enum {
   EU_GRF_END = GEN_GRF_COUNT * GEN_GRF_BYTES,
   EU_ADDRESS = EU_GRF_END,
   EU_FLAGS = EU_ADDRESS + GEN_GRF_BYTES,
   EU_CHANNEL_ENABLE = EU_FLAGS + GEN_GRF_BYTES,
   EU_STATE = EU_CHANNEL_ENABLE + GEN_GRF_BYTES,
   EU_CONTROL = EU_STATE + GEN_GRF_BYTES,
   EU_NOTIFICATION = EU_CONTROL + GEN_GRF_BYTES,
   EU_TIMESTAMP = EU_NOTIFICATION + GEN_GRF_BYTES,
   EU_REGISTER_BYTES = EU_TIMESTAMP + GEN_GRF_BYTES,
   EU_REGISTER_COUNT = EU_REGISTER_BYTES / GEN_GRF_BYTES,
};

/* Bits of cr0. */
enum {
   CR0_ALTERNATE_FLOATS = 0,
   CR0_ROUNDING = 4, /* Two bits. */
   CR0_DOUBLE_DENORMALS = 6,
   CR0_FLOAT_DENORMALS = 7,
   CR0_HALF_DENORMALS = 10,
};

#define EU_ACCUMULATOR_BYTES (2 * GEN_GRF_BYTES)

/* The registers that an access touches, and if at most two, which bytes. */
struct eu_footprint {
   uint64_t bytes;
   uint8_t first, count;
};

enum eu_operand_kind {
   EU_NULL,
   EU_IMMEDIATE,
   EU_SCALAR,
   EU_PACKED,
   EU_REGION,
   EU_INDIRECT,
   EU_ACCUMULATOR,
};

struct eu_operand {
   struct gen_operand reg; /* A destination has a source's region here. */
   uint8_t kind;           /* enum eu_operand_kind */
   uint8_t size;
   bool swizzled;
   uint16_t base;                 /* In the registers or the accumulator. */
   struct eu_footprint footprint; /* Of an indirect operand, that in a0. */
};

enum eu_unit {
   EU_UNIT_ALU,
   EU_UNIT_FLOW,
   EU_UNIT_SEND,
   EU_UNIT_SYNC
};

struct eu_op {
   struct gen_inst inst;
   uint32_t offset;
   uint32_t jip, uip; /* Indices of ops. */
   uint32_t channels; /* The execution size, less Align16's write mask. */
   uint8_t unit;      /* enum eu_unit */
   uint8_t num_srcs;
   bool in_order;
   bool touches_control; /* Names sr0, cr0 or ce0. */
   bool touches_clock;
   bool touches_modes;  /* Names sr0 or cr0. */
   bool halves_collide; /* Its first half overwrites a source of its second. */
   bool is_float;       /* Computes on floats, and not on their bits. */
   uint8_t exec_type;   /* enum gen_type: that of the widest source. */
   /* Why running it is a fault. Padding and data may follow a kernel, so only
    * an instruction that is reached counts.
    */
   const char *illegal, *unmodelled;
   uint8_t operation; /* enum eu_operation */
   bool is_plain;     /* Whole rows of packed dwords, or scalars. */
   bool is_simple_product;
   bool is_join; /* Channels may be waiting for it. */
   /* If it starts a run for native.c: how long, and where its code is. */
   uint32_t run_length, run_offset;
   /* From proof.c. Of a send: the lengths that were assumed. Of an indirect
    * read: a bit for each register that may still be being written.
    */
   uint32_t lengths;
   uint64_t busy[GEN_GRF_COUNT / 64];
   struct eu_access output, inputs[EU_MAX_SOURCES];
   struct eu_operand dst, src[EU_MAX_SOURCES];
};

struct sim_kernel {
   const struct gen_device *device;
   uint32_t count;
   bool is_proven; /* No path has a scoreboard hazard. */
   /* A bit for each general register that it may read. */
   uint64_t read[GEN_GRF_COUNT / 64];
   uint8_t *runs; /* Host code, or NULL. */
   size_t runs_size;
   struct eu_op ops[];
};

/* In-order instructions this far back may still be running. */
#define EU_PIPELINE_DEPTH 10
#define EU_PIPELINE_SLOTS 16

struct eu_in_order {
   const struct eu_op *op;
   struct eu_footprint dst;
};

struct eu_in_flight {
   const struct eu_op *op;
   struct eu_footprint dst, src[2];
};

struct eu_scoreboard {
   uint64_t issued, retired; /* In-order instructions. */
   bool after_control;
   uint16_t writing, reading; /* Tokens that have not been waited for. */
   /* To skip most checks: for each register, the value of `issued` after its
    * last in-order write, and the tokens that have touched it.
    */
   uint64_t written_at[EU_REGISTER_COUNT];
   uint16_t tokens_of[EU_REGISTER_COUNT];
   struct eu_in_order pipeline[EU_PIPELINE_SLOTS];
   struct eu_in_flight tokens[GEN_TOKEN_COUNT];
};

enum eu_status {
   EU_RUNNING,
   EU_AT_BARRIER,
   EU_ENDED
};

/* Each has a fence of its own on Gen12. */
enum eu_memory {
   EU_GLOBAL,
   EU_SHARED,
   EU_MEMORY_COUNT
};

struct eu_write {
   const uint8_t *host;
   size_t size;
};

struct eu_unfenced {
   VEC(struct eu_write) writes;
   uint32_t marked; /* How many of them came before a barrier. */
};

struct eu_park {
   uint32_t index, channels;
};

struct eu_thread;

/* vector.c. Returns false, with nothing done, for what it leaves to alu.c.
 * `enable` has met the predicate, unless that selects.
 */
typedef bool eu_routine(struct eu_thread *t, uint32_t enable,
                        uint32_t predicate);
extern eu_routine *const eu_avx2_routines[EU_OPERATION_COUNT];
extern eu_routine *const eu_portable_routines[EU_OPERATION_COUNT];

struct eu_thread {
   struct sim *sim;
   const struct sim_kernel *kernel;
   const struct eu_op *op; /* The one being run. */
   uint32_t next;          /* The index of the one after it. */
   enum eu_status status;
   uint64_t instructions;
   eu_routine *const *routines; /* By enum eu_operation, or NULL. */
   bool interlocked;            /* There are no hazards to look for. */
   bool runs_natively;
   struct eu_unmatched *unmatched; /* Shared with its fused partner, if any. */
   bool is_second;                 /* Of that pair. */

   /* Each dispatched channel is either active or parked at a later op. */
   uint32_t dispatched, active;
   uint32_t halted;     /* The parked ones that a halt put there. */
   uint32_t first_park; /* The earliest op at which any is parked. */
   unsigned park_count;
   struct eu_park parks[EU_CHANNELS]; /* The earliest is last. */
   uint32_t empty_loop; /* The `while` that fusion is repeating. */

   /* The fixed function that started it. A hull thread has the first two. */
   struct sim_workgroup *workgroup;
   struct sim_vertices *vertices;
   struct sim_fragments *fragments;

   struct sim_bindings bindings; /* Set before eu_thread_start(). */
   struct sim_tracked scratch;
   struct eu_unfenced unfenced[EU_MEMORY_COUNT];
   uint8_t number; /* Within its workgroup. */
   bool signalled; /* It has told the gateway that it is at the barrier. */
   bool released;  /* The gateway has answered. */

   struct eu_scoreboard scoreboard;

   /* One slot for each word, because an element has more bits than its type. */
   uint64_t acc[EU_ACCUMULATOR_BYTES / 2], acc_poison[EU_ACCUMULATOR_BYTES / 2];
   _Alignas(GEN_GRF_BYTES) uint32_t regs[EU_REGISTER_BYTES / 4];
   uint32_t poison[EU_REGISTER_BYTES / 4];
};

/* A value for each channel, of which some may be undefined. */
struct eu_mask {
   uint32_t bits, poison;
};

/* thread.c */
struct eu_thread *eu_thread_alloc(struct sim *sim,
                                  const struct sim_kernel *kernel,
                                  uint32_t scratch_bytes);

/* Poisons all that it can read, then fills in what r0 holds in every stage. */
void eu_thread_start(struct eu_thread *t, uint32_t dispatch_mask,
                     uint32_t vector_mask, bool use_vector_mask);

/* Both add to the payload. The second returns the next free register. */
void eu_set_dword(struct eu_thread *t, unsigned grf, unsigned dword,
                  uint32_t value);
unsigned eu_load_payload(struct eu_thread *t, unsigned grf, const void *data,
                         size_t size);

/* Runs until the thread ends or waits, or for `slice` instructions. */
void eu_run(struct eu_thread *t, uint64_t slice);

/* `flag` counts halves; bit 0 of the result is that of channel 0. */
static inline struct eu_mask
eu_read_flags(const struct eu_thread *t, unsigned flag)
{
   unsigned dword = EU_FLAGS / 4 + flag / 2, shift = 16 * (flag % 2);
   uint32_t beyond = shift ? 0xffff0000u : 0;
   return (struct eu_mask){t->regs[dword] >> shift,
                           t->poison[dword] >> shift | beyond};
}

/* The flags of a predicate that is of several channels or registers. */
struct eu_mask eu_combine_flags(const struct eu_thread *t);

/* For each of the instruction's channels; all ones if it has no predicate. */
static inline struct eu_mask
eu_predicate(const struct eu_thread *t)
{
   const struct gen_inst *inst = &t->op->inst;
   if (inst->predicate == GEN_PRED_NONE)
      return (struct eu_mask){UINT32_MAX, 0};

   struct eu_mask flags = inst->predicate == GEN_PRED_NORMAL
                             ? eu_read_flags(t, inst->flag)
                             : eu_combine_flags(t);
   if (inst->predicate_inverse)
      flags.bits = ~flags.bits;
   return (struct eu_mask){flags.bits >> inst->channel,
                           flags.poison >> inst->channel};
}

_Noreturn void eu_raise(const struct eu_thread *t, enum error_kind kind,
                        const char *format, ...) PRINTFLIKE(3, 4);

#define eu_fault(t, ...) eu_raise(t, ERROR_INVALID, __VA_ARGS__)
#define eu_unmodelled(t, format, ...)                                          \
   eu_raise(t, ERROR_UNSUPPORTED, format " is not modelled", ##__VA_ARGS__)

bool eu_host_has_avx2(void);

/* product.c. The second returns false, with nothing done, at poison. */
bool eu_is_simple_product(const struct eu_op *op);
bool eu_multiply_simply(struct eu_thread *t, uint32_t enable);

/* proof.c */
bool eu_prove_scoreboard(struct sim_kernel *kernel);

/* flow.c */
void eu_branch(struct eu_thread *t);
void eu_wake_channels(struct eu_thread *t, uint32_t index);

/* alu.c and send.c. `enable` has not met the predicate yet. */
void eu_compute(struct eu_thread *t, uint32_t enable, struct eu_mask predicate);
void eu_send(struct eu_thread *t, uint32_t enable, struct eu_mask predicate);

/* Only the scoreboard's part of a send, with the lengths that are assumed. */
void eu_issue_assumed_send(struct eu_thread *t);

/* The bits of Gen12's two descriptors that count registers. */
static inline uint32_t
eu_message_lengths(uint32_t desc, uint32_t ex_desc)
{
   return (desc & 0x1ff00000) | (ex_desc & 0x7c0);
}

/* plan.c. Also fills in the op's output and inputs. */
enum eu_operation eu_plan(struct eu_op *op);

/* fusion.c */
void eu_fuse(struct eu_thread *a, struct eu_thread *b);
void eu_fuse_with_previous(struct eu_thread *t);
void eu_share_descriptors(struct eu_thread *t, uint32_t desc, uint32_t ex_desc);

/* A barrier is in flow that is the same for a whole workgroup, so no fused
 * partner drags a thread into it.
 */
static inline bool
eu_skips_barriers(const struct eu_thread *t)
{
   return !t->active;
}

/* Where a channel's element is, from the start of the region. */
static inline unsigned
eu_element_offset(const struct eu_operand *operand, unsigned channel)
{
   const struct gen_operand *reg = &operand->reg;
   unsigned row = channel >> __builtin_ctz(reg->width);
   unsigned column = channel & (reg->width - 1);

   if (operand->swizzled)
      column = (reg->swizzle >> (2 * column)) & 3;
   return (row * reg->vstride + column * reg->hstride) * operand->size;
}

/* `size` consecutive bytes. */
static inline struct eu_footprint
eu_span(unsigned offset, unsigned size)
{
   unsigned skipped = offset % GEN_GRF_BYTES;
   return (struct eu_footprint){
      .bytes = bit_mask(size) << skipped,
      .first = offset / GEN_GRF_BYTES,
      .count = DIV_ROUND_UP(skipped + size, GEN_GRF_BYTES),
   };
}

static inline bool
eu_overlap(struct eu_footprint a, struct eu_footprint b)
{
   if (MAX2(a.first, b.first) >= MIN2(a.first + a.count, b.first + b.count))
      return false;
   if (a.count > 2 || b.count > 2)
      return true;
   if (a.first == b.first)
      return a.bytes & b.bytes;
   return a.first < b.first ? (a.bytes >> GEN_GRF_BYTES) & b.bytes
                            : (b.bytes >> GEN_GRF_BYTES) & a.bytes;
}
