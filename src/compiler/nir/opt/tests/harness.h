/* What the C tests of the passes share: arenas, a runner and the interpreter.
 */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "compiler/nir/interp/nir_interp.h"
#include "compiler/nir/nir_text.h"
#include "compiler/nir/opt/nir_opt_util.h"

struct harness {
   struct error error;
   struct error_exit exit;
   arena arena, scratch;
   unsigned short seed[3];
};

int harness_set_up(void **state);
int harness_tear_down(void **state);

#define harness_test(test)                                                     \
   cmocka_unit_test_setup_teardown(test, harness_set_up, harness_tear_down)

/* Begins a test. An error that the compiler raises fails it. */
#define HARNESS(h, state)                                                      \
   struct harness *h = *(state);                                               \
   if (setjmp(h->exit.jump))                                                   \
   fail_msg("%s", h->error.message)

static inline uint32_t
harness_random(struct harness *h)
{
   return (uint32_t)jrand48(h->seed);
}

/* Frees the last shader and starts a compute shader with two buffers. */
void harness_begin(struct harness *h, nir_builder *b, uint32_t invocations);

struct nir_pass_runner harness_runner(struct harness *h, nir_shader *s);

/* Both buffers are `data`, and so is the memory here, where offsets soon carry.
 */
#define HARNESS_ADDRESS 0x1fffffef0ull

/* Runs a row of workgroups. */
void harness_run(struct nir_interp_options options, uint32_t groups, void *data,
                 uint32_t size);
