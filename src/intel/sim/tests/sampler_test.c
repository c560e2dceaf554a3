/* Filtering a quad at a time must give what the general code gives. This sends
 * seeded random messages, for random images and samplers, to both.
 */
#include <math.h>
#include <stdlib.h>

#include "intel/sim/tests/check.h"
#include "intel/sim/units/message.h"

#define MESSAGES 20000
#define STATE_ADDRESS 0x10000u
#define TEXEL_ADDRESS 0x100000u
#define FETCH 7
#define REPLY_GRF 8
#define REPLY_DWORDS 64
#define PICK(random, array) ((array)[below(random, ARRAY_SIZE(array))])

static struct {
   uint32_t surface[16], sampler[8], border[8], table;
} state;
static uint32_t texels[1 << 18];

static uint32_t
below(unsigned short random[3], uint32_t limit)
{
   return (uint32_t)nrand48(random) % limit;
}

static void
random_surface(unsigned short random[3])
{
   static const uint32_t formats[] = {
      ISL_FORMAT_R8G8B8A8_UNORM, ISL_FORMAT_B8G8R8A8_UNORM, ISL_FORMAT_R8_UNORM,
      ISL_FORMAT_R32_FLOAT,      ISL_FORMAT_R16G16_FLOAT,
   };
   uint32_t *dw = state.surface, width = below(random, 32);
   bool cube = !below(random, 4), tiled = below(random, 2);

   dw[0] = (cube ? 0x6000003f : 0x20000000) | below(random, 2) << 28 |
           PICK(random, formats) << 18 | 0x14000 | (tiled ? 0x3000 : 0);
   dw[1] = 16;
   dw[2] = (cube ? width : below(random, 32)) << 16 | width;
   dw[3] = below(random, 3) << 21 | 255;
   dw[4] = below(random, 2) << 18;
   dw[5] = below(random, 2) << 4 | below(random, 4);
   dw[7] = below(random, 4) ? 0x09770000 : 0x03070000;
   dw[8] = TEXEL_ADDRESS;
}

static void
random_sampler(unsigned short random[3])
{
   static const uint32_t mips[] = {0, 1, 3};
   uint32_t *dw = state.sampler;

   dw[0] = 1 << 28 | PICK(random, mips) << 20 | below(random, 2) << 17 |
           below(random, 3) << 14;
   dw[1] = 0xe00 << 8 | below(random, 2);
   dw[2] = 0;
   dw[3] =
      below(random, 8) << 19 | below(random, 7) << 6 | below(random, 7) << 3;
}

/* Neighbours are near each other, and a few values are poison or huge. */
static void
random_message(unsigned short random[3], struct message *m)
{
   static const uint32_t types[] = {0, 0, 1, 2, 24, FETCH};
   static const float steps[] = {0, 0, 0.01f, 0.1f, 0.5f};

   *m = (struct message){
      .desc = 2 << 17 | PICK(random, types) << 12,
      .enable = below(random, 4) ? 0xffff : below(random, 0x10000),
      .length = 2 * (2 + below(random, 3)),
      .reply_length = 2 * (1 + below(random, 4)),
      .reply_grf = REPLY_GRF,
   };
   for (unsigned quad = 0; quad < 2 * m->length; quad++) {
      float start = (float)below(random, 256) / 128 - 0.5f;
      float step = PICK(random, steps);

      for (unsigned i = 4 * quad; i < 4 * quad + 4; i++) {
         float value = start + step * (float)erand48(random);
         m->data[i] = float_to_bits(below(random, 200) ? value : 1e20f);
         if (m->desc >> 12 == (2 << 5 | FETCH))
            m->data[i] = (int32_t)(value * (quad < 8 ? 8.0f : 1.0f));
         m->poison[i] = !below(random, 200);
      }
   }
}

static struct sim *
create(enum sim_interpreter interpreter)
{
   struct sim *sim = sim_create(
      &gen_device_tgl, &(struct sim_options){.interpreter = interpreter});
   struct error error;

   assert_true(sim_map(sim, STATE_ADDRESS, &state, sizeof(state), &error));
   assert_true(sim_map(sim, TEXEL_ADDRESS, texels, sizeof(texels), &error));
   sim->state_in_memory = true;
   sim->bases[SIM_BASE_SURFACE] = (struct sim_range){STATE_ADDRESS, 64};
   sim->bases[SIM_BASE_DYNAMIC] = (struct sim_range){STATE_ADDRESS + 64, 64};
   sim->bases[SIM_BASE_BINDING_TABLE] =
      (struct sim_range){STATE_ADDRESS + 128, 4};
   return sim;
}

static bool
send(struct eu_thread *t, struct message *m, struct error *error)
{
   SIM_CATCH(t->sim, error);
   sim_fill_poison(t->regs, t->poison, sizeof(t->regs));
   m->thread = t;
   m->window = t->sim->own.windows;
   sampler_receive(m);
   return true;
}

static void
quads_match_the_general_code(UNUSED void **unused)
{
   static const struct eu_op op = {.inst.exec_size = 16};
   struct eu_thread fast = {create(SIM_FASTEST), .op = &op};
   struct eu_thread general = {create(SIM_REFERENCE), .op = &op};
   unsigned short random[3] = {1};
   struct message m;
   struct error error;

   for (unsigned i = 0; i < ARRAY_SIZE(texels); i++)
      texels[i] = jrand48(random);
   for (unsigned n = 0; n < MESSAGES; n++) {
      random_surface(random);
      random_sampler(random);
      random_message(random, &m);
      assert_no_error(send(&general, &m, &error), error);
      assert_no_error(send(&fast, &m, &error), error);

      for (unsigned i = REPLY_GRF * EU_GRF_DWORDS, end = i + REPLY_DWORDS;
           i < end; i++) {
         assert_int_equal(fast.poison[i], general.poison[i]);
         if (!isnan(bits_to_float(fast.regs[i])) ||
             !isnan(bits_to_float(general.regs[i])))
            assert_int_equal(fast.regs[i], general.regs[i]);
      }
   }
   sim_destroy(fast.sim);
   sim_destroy(general.sim);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(quads_match_the_general_code),
   };
   cmocka_set_message_output(CM_OUTPUT_TAP);
   return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
