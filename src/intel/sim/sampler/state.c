/* Finds and reads a message's sampler state. */
#include "intel/sim/sampler/state.h"

#include "intel/genxml/gen_surface.h"

#define POINTER_BITS (~0x1fu)
#define LOD_CLAMPED_FIRST 2
#define OPEN_SAMPLERS 127

/* State is read once for each job, as that of a surface is. */
struct open_sampler {
   uint64_t job;
   enum sim_base base;
   uint32_t pointer;
   struct sampler sampler;
};

static struct sampler
from_bound(const struct sim_sampler *bound)
{
   struct sampler sampler = {
      .mag_filter = (enum sampler_filter)bound->mag_filter,
      .min_filter = (enum sampler_filter)bound->min_filter,
      .mip_filter =
         bound->mip_filter == SIM_FILTER_LINEAR ? MIP_LINEAR : MIP_NEAREST,
      .compare = bound->compare,
      .lod_bias = bound->lod_bias,
      .min_lod = bound->min_lod,
      .max_lod = bound->max_lod,
      .clamp_lod_first = true,
   };

   for (unsigned a = 0; a < 3; a++)
      sampler.wrap[a] =
         bound->wrap[a] == SIM_WRAP_CLAMP ? WRAP_CLAMP : WRAP_REPEAT;
   return sampler;
}

static struct sampler
from_memory(const struct eu_thread *t, const uint32_t *dw)
{
   /* The hardware's function is of texel and reference, and says when to fail.
    */
   static const enum sim_compare compares[] = {
      SIM_COMPARE_NEVER,     SIM_COMPARE_ALWAYS,  SIM_COMPARE_LESS_EQUAL,
      SIM_COMPARE_NOT_EQUAL, SIM_COMPARE_LESS,    SIM_COMPARE_GREATER_EQUAL,
      SIM_COMPARE_EQUAL,     SIM_COMPARE_GREATER,
   };
   struct gen_sampler_state s =
      gen_unpack_sampler_state(t->sim->device->ver, dw);

   if (s.disabled || s.chroma_key || s.packed_border || s.skip_srgb)
      eu_unmodelled(t, "a sampler that is disabled, has a chroma key or a "
                       "packed border colour, or skips sRGB decoding");
   if (MAX2(s.min_filter, s.mag_filter) > FILTER_ANISOTROPIC ||
       s.mip_filter == 2)
      eu_unmodelled(t, "the filtering of sampler state 0x%08x", dw[0]);
   if (MAX2(s.wrap_u, MAX2(s.wrap_v, s.wrap_r)) > WRAP_HALF_BORDER)
      eu_unmodelled(t, "address mode 7");

   return (struct sampler){
      .mag_filter = s.mag_filter,
      .min_filter = s.min_filter,
      .mip_filter = s.mip_filter,
      .wrap = {s.wrap_u, s.wrap_v, s.wrap_r},
      .reduction = s.reduce && s.reduction >= REDUCE_MINIMUM ? s.reduction
                                                             : REDUCE_AVERAGE,
      .compare = compares[s.shadow_function],
      .lod_bias = s.lod_bias,
      .min_lod = s.min_lod,
      .max_lod = s.max_lod,
      .max_anisotropy = 2.0f * (float)(s.anisotropy + 1),
      .clamp_lod_first = s.clamp_lod_first == LOD_CLAMPED_FIRST,
      .seamless = s.force_seamless || s.wrap_u == WRAP_CUBE,
      .unnormalized = s.unnormalized,
      .border = s.border,
   };
}

static struct sampler
read_state(const struct eu_thread *t, enum sim_base base, uint32_t pointer)
{
   if (t->sim->state_in_memory) {
      const void *dw =
         sim_translate_state(t->sim, base, pointer, SIM_SAMPLER_STATE_BYTES);
      if (dw)
         return from_memory(t, dw);
   } else {
      const struct sim_sampler *bound = sim_find_sampler(t->sim, pointer);
      if (bound)
         return from_bound(bound);
   }
   eu_fault(t, "no sampler state is at 0x%x", pointer);
}

static struct sampler
find_state(const struct eu_thread *t, enum sim_base base, uint32_t pointer)
{
   struct sim_own *own = &t->sim->own;

   if (unlikely(!own->samplers)) {
      own->samplers =
         arena_zalloc(&t->sim->state, struct open_sampler, OPEN_SAMPLERS);
   }

   struct open_sampler *open =
      &own->samplers[pointer / SIM_SAMPLER_STATE_BYTES % OPEN_SAMPLERS];
   if (unlikely(!own->job || open->job != own->job || open->base != base ||
                open->pointer != pointer)) {
      open->sampler = read_state(t, base, pointer);
      open->job = own->job;
      open->base = base;
      open->pointer = pointer;
   }
   return open->sampler;
}

struct sampler
sampler_state(const struct message *m)
{
   const struct eu_thread *t = m->thread;
   const struct sim *sim = t->sim;
   uint32_t pointer =
      sim->state_in_memory ? t->bindings.samplers : SIM_SAMPLER_TABLE;

   /* On Gen12, bit 0 chooses the base that the pointer counts from. */
   bool has_heap = sim->state_in_memory && sim->device->ver >= 12;
   if (m->has_header) {
      pointer = message_control(m, 0, 3, POINTER_BITS | has_heap,
                                "the sampler pointer");
   }
   enum sim_base base =
      pointer & 1 ? SIM_BASE_BINDLESS_SAMPLER : SIM_BASE_DYNAMIC;
   pointer = (pointer & POINTER_BITS) +
             SIM_SAMPLER_STATE_BYTES * sim_field(m->desc, 11, 8);
   return find_state(t, base, pointer);
}

union isl_color
sampler_border(const struct message *m, const struct sampler *sampler)
{
   union isl_color color;
   const void *host = sim_translate_state(m->thread->sim, SIM_BASE_DYNAMIC,
                                          sampler->border, sizeof(color));

   if (!host)
      eu_fault(m->thread, "no border colour is at 0x%x", sampler->border);
   memcpy(&color, host, sizeof(color));
   return color;
}
