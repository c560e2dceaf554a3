/* Fuzzes the simulator. An input is a word of options, and then the one buffer
 * of batch_rig.h: a batch, with all its kernels, state and data.
 */
#include <signal.h>
#include <time.h>

#include "intel/genxml/gen_3d.h"
#include "intel/isa/tests/random_inst.h"
#include "intel/sim/streamer/context.h"
#include "intel/sim/tests/batch_rig.h"
#include "intel/tests/fuzz/fuzz.h"

/* A valid batch may take for ever, so each is cancelled after this long. */
#define PATIENCE_NANOSECONDS 40000000
#define INSTRUCTION_LIMIT 2000

#define PAGE_DWORDS 1024
#define TRIES 2000

static const struct gen_command commands[] = {
   GEN_STREAMER_COMMANDS GEN_3D_COMMANDS};

static atomic_bool cancelled;

static void
cancel(UNUSED int number)
{
   atomic_store(&cancelled, true);
}

/* SIGALRM is libFuzzer's own. */
static timer_t
start_timer(void)
{
   struct sigevent event = {.sigev_notify = SIGEV_SIGNAL,
                            .sigev_signo = SIGRTMIN};
   struct itimerspec once = {.it_value.tv_nsec = PATIENCE_NANOSECONDS};
   timer_t timer;

   atomic_store(&cancelled, false);
   signal(SIGRTMIN, cancel);
   fuzz_require(!timer_create(CLOCK_MONOTONIC, &event, &timer), "no timer");
   timer_settime(timer, 0, &once, NULL);
   return timer;
}

static const struct gen_device *
choose_device(uint32_t bits)
{
   return bits & 1 ? &gen_device_skl : &gen_device_tgl;
}

static struct sim_options
choose_options(uint32_t bits)
{
   return (struct sim_options){
      .fused = bits & 2,
      .fused_loops = bits & 4,
      .fused_descriptors = bits & 8,
      .perturb_math = bits & 16,
      .cautious = bits & 32,
      .zero_shared = bits & 64,
      .reverse_threads = bits & 128,
      .interpreter = (bits >> 8 & 3) % 3,
      .instruction_limit = INSTRUCTION_LIMIT,
   };
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   uint32_t bits;
   if (size < sizeof(bits))
      return 0;
   memcpy(&bits, data, sizeof(bits));

   struct sim_options options = choose_options(bits);
   struct streamer *streamer = streamer_create(choose_device(bits), &options);
   const struct sim_mapping mapping = {GPU_BASE, GPU_BYTES,
                                       calloc(1, GPU_BYTES)};
   const struct streamer_batch batch = {GPU_BASE, &mapping, 1, &cancelled};
   memcpy(mapping.host, data + sizeof(bits),
          MIN2(size - sizeof(bits), GPU_BYTES));

   timer_t timer = start_timer();
   const char *fault = streamer_run(streamer, &batch);
   timer_delete(timer);

   fuzz_require(!fault || !strstr(fault, "out of memory"), "%s", fault);
   fuzz_accepted += !fault && streamer_stats(streamer)->threads;
   streamer_destroy(streamer);
   free(mapping.host);
   return 0;
}

/* Most of the buffer is zero and unused, and its pages differ in density. */
static size_t
choose_word(struct dice *dice, const uint32_t *words, size_t count)
{
   size_t page = 0;

   for (unsigned i = 0; i < TRIES; i++) {
      size_t at = page * PAGE_DWORDS + roll(dice, PAGE_DWORDS);
      if (at < count && words[at])
         return MIN2(at + (roll(dice, 2) ? roll(dice, 8) : 0), count - 1);
      if (i % 64 == 0)
         page = roll(dice, DIV_ROUND_UP(count, PAGE_DWORDS));
   }
   return 0;
}

/* One of the batch's packets, from the header that the result counts. */
static size_t
choose_packet(struct dice *dice, const uint32_t *batch)
{
   size_t chosen = 0;

   for (size_t at = 0, seen = 0; at < PAGE_DWORDS / 2 && batch[at];
        at += gen_command_length(batch[at])) {
      if (!roll(dice, ++seen))
         chosen = at;
   }
   return chosen;
}

/* The packets have the first page to themselves. */
static void
insert_packet(struct dice *dice, uint32_t *batch, bool is_gen12)
{
   const struct gen_command *c = &commands[roll(dice, ARRAY_SIZE(commands))];
   const uint32_t *known = c->known_bits[is_gen12];
   size_t length = c->dwords[is_gen12], at = choose_packet(dice, batch);

   if (!length)
      return;
   memmove(batch + at + length, batch + at, 4 * (PAGE_DWORDS - at - length));
   batch[at] = gen_command_header(c->opcode, length);
   for (size_t i = 1; i < length; i++) {
      batch[at + i] = roll(dice, 2) ? fuzz_change_word(dice, 0) : 0;
      batch[at + i] &= known ? known[i] : UINT32_MAX;
   }
}

/* Whatever decodes is taken to be part of a kernel. */
static void
replace_instruction(struct dice *dice, uint32_t *words, size_t count,
                    const struct gen_device *device)
{
   struct random random = {{roll(dice, 1 << 16), roll(dice, 1 << 16)}};
   struct gen_inst inst;
   struct error error;

   for (unsigned i = 0; i < 8; i++) {
      size_t at = choose_word(dice, words, count) & ~3u;
      if (at >= PAGE_DWORDS && at + 4 <= count &&
          gen_decode(device, (uint8_t *)words, 4 * count, 4 * at, &inst,
                     &error) &&
          inst.opcode != GEN_OP_ILLEGAL) {
         inst = random_inst(device, &random);
         gen_encode(device, &inst, (uint8_t *)(words + at));
         return;
      }
   }
}

size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, UNUSED size_t room,
                        unsigned seed)
{
   struct dice dice = dice_from(seed);
   uint32_t *options = (uint32_t *)data, *batch = options + 1;
   size_t count = size / 4 - 1, at;

   if (size / 4 <= PAGE_DWORDS)
      return size;

   switch (roll(&dice, 16)) {
   case 0: *options ^= roll(&dice, 512) << 1; return size;
   case 1: insert_packet(&dice, batch, !(*options & 1)); return size;
   case 2:
      at = choose_word(&dice, batch, count);
      batch[at] = batch[choose_word(&dice, batch, count)];
      return size;
   case 3:
   case 4:
      replace_instruction(&dice, batch, count, choose_device(*options));
      return size;
   case 5 ... 9:
      at = choose_packet(&dice, batch);
      at = MIN2(at + 1 + roll(&dice, gen_command_length(batch[at]) - 1),
                count - 1);
      break;
   default: at = choose_word(&dice, batch, count);
   }
   batch[at] = roll(&dice, 2) ? batch[at] ^ 1u << roll(&dice, 32)
                              : fuzz_change_word(&dice, batch[at]);
   return size;
}
