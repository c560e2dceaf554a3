/* What the C tests of the passes share. */
#include "compiler/nir/opt/tests/harness.h"

int
harness_set_up(void **state)
{
   struct harness *h = *state = test_calloc(1, sizeof(*h));
   h->exit.error = &h->error;
   arena_init(&h->arena, &h->exit);
   arena_init(&h->scratch, &h->exit);
   return 0;
}

int
harness_tear_down(void **state)
{
   struct harness *h = *state;
   arena_finish(&h->arena);
   arena_finish(&h->scratch);
   test_free(h);
   return 0;
}

void
harness_begin(struct harness *h, nir_builder *b, uint32_t invocations)
{
   arena_reset(&h->arena);
   arena_reset(&h->scratch);
   nir_builder_init(b, &h->arena, &h->scratch);
   b->shader->info = (struct shader_info){
      .stage = SHADER_COMPUTE,
      .workgroup_size = {invocations, 1, 1},
   };
   for (uint32_t binding = 0; binding < 2; binding++) {
      vec_push(
         &h->arena, &b->shader->resources,
         (struct nir_resource){0, binding, 1, NIR_RESOURCE_STORAGE_BUFFER});
   }
}

struct nir_pass_runner
harness_runner(struct harness *h, nir_shader *s)
{
   return (struct nir_pass_runner){s, &h->arena, &h->scratch, .validate = true};
}

void
harness_run(struct nir_interp_options options, uint32_t groups, void *data,
            uint32_t size)
{
   const struct nir_interp_buffer buffers[] = {
      {.binding = 0, .address = HARNESS_ADDRESS, .data = data, .size = size},
      {.binding = 1, .data = data, .size = size},
   };
   options.buffers = buffers;
   options.num_buffers = ARRAY_SIZE(buffers);

   struct error error;
   if (!nir_interp_dispatch(&options, (uint32_t[]){groups, 1, 1}, &error))
      fail_msg("instruction %u: %s", error.place, error.message);
}
