/* The command streamer, as packet handlers see it. One struct streamer is one
 * hardware context: its state outlives a batch.
 *
 * A packet must be described in src/intel/genxml, or it is a fault. The
 * streamer checks its length, keeps a copy if it is 3D state, and calls its
 * handler. Only 3D state may do without a handler.
 *
 * Every function here runs on the streamer's thread, and leaves through a
 * fault that names the packet when it fails.
 */
#pragma once

#include "intel/sim/sim_private.h"

/* The longest 3D state packet that is kept. Longer ones need a handler. */
#define STREAMER_KEPT_DWORDS 72

/* Registers that fixed functions read or count in. Counters have 64 bits. */
enum {
   REG_HS_INVOCATIONS = 0x2300,
   REG_DS_INVOCATIONS = 0x2308,
   REG_IA_VERTICES = 0x2310,
   REG_IA_PRIMITIVES = 0x2318,
   REG_VS_INVOCATIONS = 0x2320,
   REG_GS_INVOCATIONS = 0x2328,
   REG_GS_PRIMITIVES = 0x2330,
   REG_CLIP_INVOCATIONS = 0x2338,
   REG_CLIP_PRIMITIVES = 0x2340,
   REG_PS_INVOCATIONS = 0x2348,
   REG_DEPTH_COUNT = 0x2350,
   REG_CS_INVOCATIONS = 0x2290,

   REG_DRAW_START_VERTEX = 0x2430,
   REG_DRAW_VERTEX_COUNT = 0x2434,
   REG_DRAW_INSTANCE_COUNT = 0x2438,
   REG_DRAW_START_INSTANCE = 0x243c,
   REG_DRAW_BASE_VERTEX = 0x2440,
   REG_DRAW_EXTENDED = 0x2690,   /* Three dwords, on Gen12. */
   REG_DISPATCH_GROUPS = 0x2500, /* Three dwords. */
   REG_STREAM_WRITTEN = 0x5200,  /* A counter for each of four streams. */
   REG_STREAM_NEEDED = 0x5240,   /* Likewise. */
   REG_STREAM_OFFSET = 0x5280,   /* A dword for each of four buffers. */
   REG_INSTPM = 0x20c0,          /* Masked: see streamer_register(). */
   REG_DEBUG_MODE_2 = 0x20d8,    /* Likewise. */
};

struct streamer;

struct packet_handler {
   uint16_t opcode; /* GEN_CMD_* */
   /* `dw` is a copy of the whole packet, valid during the call. */
   void (*run)(struct streamer *s, const uint32_t *dw, unsigned length);
};

/* What a pipeline adds to the streamer. */
struct streamer_client {
   const struct packet_handler *handlers;
   unsigned handler_count;
   size_t state_size; /* Zeroed memory that each context keeps for it. */
   void (*finish)(void *state); /* May be NULL. */
};

/* Defined in sim/raster. Its state is streamer_raster_state(). */
extern const struct streamer_client raster_client;

void *streamer_raster_state(struct streamer *s);

/* The GPU, with this batch's memory mapped and its base addresses set. */
struct sim *streamer_sim(struct streamer *s);
unsigned streamer_ver(const struct streamer *s);

_Noreturn void streamer_raise(struct streamer *s, enum error_kind kind,
                              const char *format, ...) PRINTFLIKE(3, 4);

#define streamer_fault(s, ...) streamer_raise(s, ERROR_INVALID, __VA_ARGS__)
#define streamer_unmodelled(s, format, ...)                                    \
   streamer_raise(s, ERROR_UNSUPPORTED, format " is not modelled",             \
                  ##__VA_ARGS__)

/* Passes on the error of sim_dispatch(), sim_run_fragment() and the like. */
_Noreturn void streamer_forward(struct streamer *s, const struct error *error);

/* Leaves if the batch is no longer wanted. What may take long must call it. */
void streamer_check_cancelled(struct streamer *s);

/* Memory that lasts until the handler returns. */
arena *streamer_arena(struct streamer *s);

/* The latest 3D state packet with that opcode, header included. One that was
 * never sent is all zeros, and so is what lies past a packet's end.
 */
const uint32_t *streamer_packet(const struct streamer *s, uint16_t opcode);

/* Host memory for a GPU address. `what` names it in the fault. */
void *streamer_memory(struct streamer *s, uint64_t address, size_t size,
                      const char *what);

/* Faults if these bytes, of host memory, are still in another unit's cache. */
void streamer_check_flushes(struct streamer *s, enum flush_reader reader,
                            const void *host, size_t size, const char *what);

/* As streamer_memory(), for an offset from a base address, within the base's
 * size. */
void *streamer_state(struct streamer *s, enum sim_base base, uint64_t offset,
                     size_t size, const char *what);

/* The kernel at an offset from the instruction base. It is decoded once, and
 * again when its bytes change. It stays valid until the batch ends.
 */
const struct sim_kernel *streamer_kernel(struct streamer *s, uint64_t offset);

/* The bytes of scratch space for each thread, from the two fields that every
 * stage has: 0 if `offset` is. Checks that the buffer is there.
 */
uint32_t streamer_scratch(struct streamer *s, uint64_t offset,
                          unsigned size_field);

/* Of a masked register, the low 16 bits as the writes have left them. */
uint32_t streamer_register(struct streamer *s, uint32_t offset);
void streamer_set_register(struct streamer *s, uint32_t offset, uint32_t value);
void streamer_count(struct streamer *s, uint32_t counter, uint64_t amount);

/* Call first for each 3DPRIMITIVE. Checks the rules about pipeline selection
 * and flushes, and returns false if the draw is predicated away.
 */
bool streamer_begin_draw(struct streamer *s, bool predicated);
