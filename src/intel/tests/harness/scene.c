/* Building scenes, and comparing what their resources hold. */
#include "intel/tests/harness/scene.h"

#include <math.h>

#define BACKGROUND 7777
#define REPORTED_DIFFERENCES 4

unsigned
format_words(enum sim_format format)
{
   return format == SIM_FORMAT_RGBA32_UINT ||
                format == SIM_FORMAT_RGBA32_SINT ||
                format == SIM_FORMAT_RGBA32_FLOAT
             ? 4
             : 1;
}

struct resource *
scene_add(struct scene *scene, arena *a, enum resource_kind kind,
          uint32_t binding, uint32_t count)
{
   struct resource *r = vec_append(a, &scene->resources);
   *r = (struct resource){
      .kind = kind,
      .binding = binding,
      .count = count,
      .initial = arena_zalloc(a, uint32_t, count + 1),
   };
   snprintf(r->name, sizeof(r->name), "%u", binding);
   return r;
}

struct resource *
scene_add_target(struct scene *scene, arena *a, enum resource_kind kind,
                 uint32_t location, enum sim_format format)
{
   uint32_t count = scene->width * scene->height * scene->samples;
   struct resource *r =
      scene_add(scene, a, kind, location, count * format_words(format));
   r->shape = (struct sim_surface){
      .type = SIM_SURFACE_2D,
      .format = format,
      .width = scene->width,
      .height = scene->height,
      .depth = 1,
      .levels = 1,
   };
   for (uint32_t i = 0; i < r->count; i++)
      r->initial[i] = kind == RESOURCE_DEPTH ? float_to_bits(1) : BACKGROUND;

   if (location)
      snprintf(r->name, sizeof(r->name), "colour%u", location);
   else
      snprintf(r->name, sizeof(r->name), "%s",
               kind == RESOURCE_DEPTH ? "depth" : "colour");
   return r;
}

const struct resource *
scene_find(const struct scene *scene, enum resource_kind kind,
           uint32_t location)
{
   vec_foreach(&scene->resources, r) {
      if (r->kind == kind && r->binding == location)
         return r;
   }
   return NULL;
}

const struct resource *
scene_descriptor(const struct scene *scene, uint32_t set, uint32_t binding,
                 uint32_t element)
{
   vec_foreach(&scene->resources, r) {
      if (resource_has_descriptor(r) && r->set == set &&
          r->binding == binding && r->element == element)
         return r;
   }
   return NULL;
}

uint32_t
scene_binding_size(const struct scene *scene, const struct resource *r)
{
   uint32_t size = 0;
   while (scene_descriptor(scene, r->set, r->binding, size))
      size++;
   return size;
}

struct contents
scene_initial_contents(const struct scene *scene, arena *a)
{
   struct contents contents = {
      arena_alloc(a, uint32_t *, scene->resources.count),
   };
   vec_foreach(&scene->resources, r) {
      contents.words[resource_number(scene, r)] =
         arena_copy(a, r->initial, r->count * sizeof(uint32_t));
   }
   return contents;
}

/* Each resource straddles a multiple of 4 GiB, so that a lost carry shows. */
uint64_t
resource_address(unsigned number)
{
   return ((uint64_t)(number + 2) << 32) - 64;
}

void
scene_write_addresses(const struct scene *scene, struct contents contents,
                      const uint64_t *addresses)
{
   vec_foreach(&scene->resources, r) {
      vec_foreach(&r->addresses, slot) {
         uint64_t address = addresses ? addresses[slot->resource]
                                      : resource_address(slot->resource);
         memcpy(&contents.words[resource_number(scene, r)][slot->word],
                &address, sizeof(address));
      }
   }
}

static bool
word_matches(const struct resource *r, uint32_t word, uint32_t got,
             uint32_t expected)
{
   if (got == expected)
      return true;

   /* Addresses differ from one device to the next. */
   vec_foreach(&r->addresses, slot) {
      if (word - slot->word < 2)
         return true;
   }

   float value = bits_to_float(expected);
   return r->tolerance && fabsf(bits_to_float(got) - value) <=
                             r->tolerance * fmaxf(fabsf(value), 1);
}

bool
scene_contents_match(const struct scene *scene, struct contents got,
                     struct contents expected, FILE *report)
{
   uint32_t wrong = 0;
   vec_foreach(&scene->resources, r) {
      const uint32_t *is = got.words[resource_number(scene, r)];
      const uint32_t *wanted = expected.words[resource_number(scene, r)];
      for (uint32_t i = 0; i < r->count; i++) {
         if (word_matches(r, i, is[i], wanted[i]))
            continue;
         if (++wrong <= REPORTED_DIFFERENCES && report)
            fprintf(report,
                    "  resource %s, word %u: got %d (0x%x, %g), "
                    "expected %d (0x%x, %g)\n",
                    r->name, i, (int)is[i], is[i], bits_to_float(is[i]),
                    (int)wanted[i], wanted[i], bits_to_float(wanted[i]));
      }
   }
   if (wrong > REPORTED_DIFFERENCES && report)
      fprintf(report, "  and %u more words\n", wrong - REPORTED_DIFFERENCES);
   return !wrong;
}
