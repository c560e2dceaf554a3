/* Reads the header of a case: its resources, its work and what it expects. */
#include <stdlib.h>

#include "intel/tests/harness/case_file.h"

#define MAX_WORDS 16384
#define MAX_RESOURCES 512
#define MAX_LOD 1000.0f

struct parser {
   struct test_case *c;
   struct scene *scene;
   arena *arena;
   uint32_t line, set;
   char *rest; /* Of the line. */
   bool has_expectation;
};

#define fail(p, ...)                                                           \
   error_raise((p)->arena->exit, ERROR_INVALID, (p)->line, __VA_ARGS__)

static char *
next_word(struct parser *p)
{
   return strtok_r(NULL, " \t\r\n", &p->rest);
}

static char *
required_word(struct parser *p)
{
   char *word = next_word(p);
   if (!word)
      fail(p, "the line ends too early");
   return word;
}

static uint32_t
to_number(struct parser *p, const char *word, uint32_t least, uint32_t most)
{
   char *end;
   unsigned long value = strtoul(word, &end, 10);
   if (*end || value < least || value > most)
      fail(p, "'%s' is not a number from %u to %u", word, least, most);
   return value;
}

static uint32_t
number(struct parser *p, uint32_t least, uint32_t most)
{
   return to_number(p, required_word(p), least, most);
}

static uint32_t
optional_number(struct parser *p, uint32_t least, uint32_t most)
{
   const char *word = next_word(p);
   return word ? to_number(p, word, least, most) : least;
}

/* The place of `word` in a list that ends with NULL, or -1. */
static int
find_word(const char *word, const char *const *list)
{
   for (int i = 0; list[i]; i++) {
      if (!strcmp(word, list[i]))
         return i;
   }
   return -1;
}

static int
choice(struct parser *p, const char *const *list)
{
   const char *word = required_word(p);
   int found = find_word(word, list);
   if (found < 0)
      fail(p, "unknown word '%s'", word);
   return found;
}

static enum sim_format
format(struct parser *p)
{
   static const char *const names[] = {
      "r32ui", "r32i", "r32f", "rgba32ui", "rgba32i", "rgba32f", "rgba8", NULL};
   return SIM_FORMAT_R32_UINT + choice(p, names);
}

static struct resource *
named_resource(struct parser *p, const char *name)
{
   vec_foreach(&p->scene->resources, r) {
      if (!strcmp(r->name, name))
         return r;
   }
   fail(p, "there is no resource %s above this line", name);
}

/* One word of a list of values, such as 7, 0.5, 1..8, 0.0..7.0 or 9*32. */
struct run {
   double first, step;
   bool is_float, keep;
   long long count;
};

static double
parse_value(char **text, bool *is_float)
{
   char *start = *text;
   long long value = strtoll(start, text, strncmp(start, "0x", 2) ? 10 : 16);
   *is_float = (*text)[0] == '.' && (*text)[1] != '.';
   return *is_float ? strtod(start, text) : (double)value;
}

static struct run
parse_run(struct parser *p, char *word, bool may_keep)
{
   struct run run = {.count = 1, .keep = may_keep && word[0] == '.'};
   char *end = word + run.keep;
   if (!run.keep)
      run.first = parse_value(&end, &run.is_float);

   if (end != word && !strncmp(end, "..", 2)) {
      end += 2;
      run.count = (long long)(parse_value(&end, &run.is_float) - run.first) + 1;
      run.step = 1;
   } else if (end != word && *end == '*') {
      run.count = strtoll(end + 1, &end, 10);
   }
   if (*end || run.count < 1 ||
       (!run.is_float && (run.first < INT32_MIN || run.first > UINT32_MAX)))
      fail(p, "bad value '%s'", word);
   return run;
}

/* Reads the rest of the line. "." copies from `initial`, where there is one. */
static uint32_t
read_values(struct parser *p, struct resource *r, uint32_t *out, uint32_t room,
            const uint32_t *initial)
{
   uint32_t count = 0;
   for (char *word; (word = next_word(p));) {
      struct run run = {.count = 2};
      if (word[0] == '@' && !initial) {
         unsigned of = resource_number(p->scene, named_resource(p, word + 1));
         vec_push(p->arena, &r->addresses, {count, of});
      } else {
         run = parse_run(p, word, initial);
      }
      if (run.count > room - count)
         fail(p, "%s holds at most %u values", r->name, room);

      for (long long i = 0; i < run.count; i++, count++) {
         double value = run.first + run.step * (double)i;
         out[count] = run.keep && initial ? initial[count]
                      : run.is_float      ? float_to_bits((float)value)
                                          : (uint32_t)(int64_t)value;
      }
   }
   return count;
}

static void
read_contents(struct parser *p, struct resource *r, uint32_t room)
{
   uint32_t words[MAX_WORDS];
   r->count = read_values(p, r, words, room, NULL);
   if (!r->count)
      fail(p, "%s has no contents", r->name);
   r->initial = arena_copy(p->arena, words, r->count * sizeof(uint32_t));
}

static void
read_sampler_options(struct parser *p, struct sim_sampler *sampler)
{
   static const char *const names[] = {"repeat", "clamp", "linear", "less",
                                       NULL};
   for (const char *word; (word = next_word(p));) {
      switch (find_word(word, names)) {
      case 0:
         for (unsigned i = 0; i < 3; i++)
            sampler->wrap[i] = SIM_WRAP_REPEAT;
         break;
      case 1: break;
      case 2:
         sampler->mag_filter = sampler->min_filter = SIM_FILTER_LINEAR;
         break;
      case 3: sampler->compare = SIM_COMPARE_LESS; break;
      default: fail(p, "unknown sampler option '%s'", word);
      }
   }
}

static void
read_descriptor(struct parser *p, enum resource_kind kind)
{
   struct resource *r =
      scene_add(p->scene, p->arena, kind, number(p, 0, MAX_RESOURCES), 0);
   r->set = p->set;
   r->element = UINT32_MAX;
   r->element = scene_binding_size(p->scene, r);
   if (scene_descriptor(p->scene, r->set, r->binding, 0)->kind != kind)
      fail(p, "binding %u has two kinds", r->binding);

   int length = r->set ? snprintf(r->name, sizeof(r->name), "%u:", r->set) : 0;
   snprintf(r->name + length, sizeof(r->name) - length,
            r->element ? "%u.%u" : "%u", r->binding, r->element);

   r->sampler = (struct sim_sampler){
      .wrap = {SIM_WRAP_CLAMP, SIM_WRAP_CLAMP, SIM_WRAP_CLAMP},
      .max_lod = MAX_LOD,
   };
   if (kind == RESOURCE_SAMPLER) {
      read_sampler_options(p, &r->sampler);
      return;
   }

   r->shape.format = SIM_FORMAT_R32_UINT;
   r->shape.type =
      kind > RESOURCE_SAMPLER ? SIM_SURFACE_2D : SIM_SURFACE_BUFFER;
   if (kind > RESOURCE_SAMPLER) {
      r->shape.width = number(p, 1, SCENE_VIEWPORT);
      r->shape.height = number(p, 1, SCENE_VIEWPORT);
      r->shape.depth = 1;
   }
   read_contents(p, r, MAX_WORDS);
}

static struct resource *
last_resource(struct parser *p)
{
   if (!p->scene->resources.count)
      fail(p, "there is no resource above this line");
   return vec_top(&p->scene->resources);
}

static void
read_format(struct parser *p)
{
   last_resource(p)->shape.format = format(p);
}

static void
read_shape(struct parser *p)
{
   static const char *const names[] = {"1d",       "2d",       "3d",
                                       "1d-array", "2d-array", NULL};
   struct sim_surface *shape = &last_resource(p)->shape;
   int type = choice(p, names);
   shape->type = SIM_SURFACE_1D + type % 3;
   shape->array = type >= 3;
   shape->depth = optional_number(p, 1, SCENE_VIEWPORT);
}

static void
read_cube(struct parser *p)
{
   last_resource(p)->is_cube = true;
}

static void
read_subpass_input(struct parser *p)
{
   last_resource(p)->is_subpass_input = true;
}

static void
read_sampling(struct parser *p)
{
   read_sampler_options(p, &last_resource(p)->sampler);
}

static void
read_set(struct parser *p)
{
   p->set = number(p, 0, SHADER_MAX_SETS - 1);
}

static void
read_push(struct parser *p)
{
   struct resource *r = scene_add(p->scene, p->arena, RESOURCE_PUSH, 0, 0);
   snprintf(r->name, sizeof(r->name), "push");
   read_contents(p, r, SHADER_MAX_PUSH_BYTES / 4);
}

static void
read_attribute(struct parser *p)
{
   struct resource *r = scene_add(p->scene, p->arena, RESOURCE_ATTRIBUTE,
                                  number(p, 0, SHADER_MAX_LOCATIONS - 1), 0);
   snprintf(r->name, sizeof(r->name), "attribute%u", r->binding);
   r->shape.format = format(p);
   r->shape.width = number(p, 1, 8);
   read_contents(p, r, MAX_WORDS);
}

static void
read_doubles(struct parser *p)
{
   last_resource(p)->holds_doubles = true;
}

static void
read_unwritten(struct parser *p)
{
   last_resource(p)->is_unwritten = true;
}

static void
read_dispatch(struct parser *p)
{
   for (unsigned i = 0; i < 3; i++)
      p->scene->groups[i] = optional_number(p, 1, 1024);
}

static void
read_draw(struct parser *p)
{
   struct scene *scene = p->scene;
   scene->width = number(p, 1, SCENE_VIEWPORT / 4);
   scene->height = number(p, 1, SCENE_VIEWPORT / 4);
   scene->samples = optional_number(p, 1, 4);
   if (scene->samples != 1 && scene->samples != 4)
      fail(p, "a pixel has 1 or 4 samples");
   scene->vertices = 3;
   scene->instances = 1;
   scene_add_target(scene, p->arena, RESOURCE_COLOUR, 0, SIM_FORMAT_R32_UINT);
}

static void
read_target(struct parser *p)
{
   uint32_t location = number(p, 1, SHADER_MAX_COLOR_TARGETS - 1);
   enum sim_format texel = format(p);
   if (!scene_is_draw(p->scene) || texel == SIM_FORMAT_RGBA8_UNORM)
      fail(p, "a target follows a draw, and has 32-bit channels");
   scene_add_target(p->scene, p->arena, RESOURCE_COLOUR, location, texel);
}

static void
read_no_colour(struct parser *p)
{
   if (last_resource(p)->kind != RESOURCE_COLOUR)
      fail(p, "this line must directly follow draw");
   p->scene->resources.count--;
}

static void
read_blend(struct parser *p)
{
   read_no_colour(p);
   scene_add_target(p->scene, p->arena, RESOURCE_COLOUR, 0,
                    SIM_FORMAT_RGBA32_FLOAT);
   p->scene->blends = true;
}

static void
read_triangles(struct parser *p)
{
   p->scene->vertices = 3 * number(p, 1, 64);
   p->scene->instances = optional_number(p, 1, 64);
   p->scene->first_vertex = optional_number(p, 0, MAX_WORDS);
   p->scene->first_instance = optional_number(p, 0, MAX_WORDS);
}

static void
read_patches(struct parser *p)
{
   p->scene->patch_vertices = number(p, 1, SHADER_MAX_PATCH_VERTICES);
   p->scene->vertices = p->scene->patch_vertices * number(p, 1, 64);
}

static void
read_feedback(struct parser *p)
{
   struct scene *scene = p->scene;

   for (const char *name; (name = next_word(p));) {
      if (scene->num_feedback == SHADER_MAX_FEEDBACK_BUFFERS)
         fail(p, "there are too many feedback buffers");
      scene->feedback[scene->num_feedback++] =
         resource_number(scene, named_resource(p, name));
   }
}

static void
read_alpha_to_coverage(struct parser *p)
{
   p->scene->alpha_to_coverage = true;
}

static void
read_sample_shading(struct parser *p)
{
   p->scene->sample_shading = true;
}

static void
read_depth_test(struct parser *p)
{
   if (p->scene->samples <= 1)
      fail(p, "depth-test follows a draw with several samples");
   scene_add_target(p->scene, p->arena, RESOURCE_DEPTH, 0,
                    SIM_FORMAT_R32_FLOAT);
   p->scene->has_unread_depth = true;
}

static void
read_expectation(struct parser *p)
{
   struct scene *scene = p->scene;
   const char *name = required_word(p);
   if (!strcmp(name, "depth")) {
      scene_add_target(scene, p->arena, RESOURCE_DEPTH, 0,
                       SIM_FORMAT_R32_FLOAT);
   } else if (!strcmp(name, "samples")) {
      struct resource *r = scene_add(scene, p->arena, RESOURCE_SAMPLES, 0, 1);
      snprintf(r->name, sizeof(r->name), "%s", name);
   }

   struct resource *r = named_resource(p, name);
   uint32_t *words = arena_alloc(p->arena, uint32_t, r->count);
   if (read_values(p, r, words, r->count, r->initial) != r->count)
      fail(p, "expect %s needs exactly %u values", name, r->count);
   p->c->expected.words[resource_number(scene, r)] = words;
   p->has_expectation = true;
}

static void
read_tolerance(struct parser *p)
{
   struct resource *r = named_resource(p, required_word(p));
   r->tolerance = 1.0f / (float)(1u << number(p, 1, 24));
}

static void
read_vulkan(struct parser *p)
{
   static const char *const versions[] = {"1.1", "1.2", "1.3", NULL};
   snprintf(p->c->target, sizeof(p->c->target), "vulkan%s",
            versions[choice(p, versions)]);
}

static void
read_options(struct parser *p)
{
   for (char *word; (word = next_word(p));)
      vec_push(p->arena, &p->c->flags, word);
}

static void
read_not_on_lavapipe(struct parser *p)
{
   p->c->not_on_lavapipe = p->rest;
}

static void
read_too_wide(struct parser *p)
{
   p->c->too_wide = p->rest;
}

/* Tarn has every feature that a case needs, or the case fails. */
static void
read_needs(UNUSED struct parser *p)
{
}

static void
read_line(struct parser *p, char *line)
{
   static const char *const descriptors[] = {
      "storage", "uniform",  "texels", "storage-texels", "sampler", "image",
      "texture", "combined", NULL};
   static const struct {
      const char *keyword;
      void (*read)(struct parser *p);
   } readers[] = {
      {"alpha-to-coverage", read_alpha_to_coverage},
      {"attribute", read_attribute},
      {"blend", read_blend},
      {"cube", read_cube},
      {"depth-test", read_depth_test},
      {"dispatch", read_dispatch},
      {"doubles", read_doubles},
      {"draw", read_draw},
      {"expect", read_expectation},
      {"feedback", read_feedback},
      {"format", read_format},
      {"needs", read_needs},
      {"options", read_options},
      {"not-on-lavapipe", read_not_on_lavapipe},
      {"no-colour", read_no_colour},
      {"too-wide", read_too_wide},
      {"patches", read_patches},
      {"push", read_push},
      {"sample-shading", read_sample_shading},
      {"sampling", read_sampling},
      {"set", read_set},
      {"unwritten", read_unwritten},
      {"shape", read_shape},
      {"subpass-input", read_subpass_input},
      {"target", read_target},
      {"tolerance", read_tolerance},
      {"triangles", read_triangles},
      {"vulkan", read_vulkan},
   };

   const char *keyword = strtok_r(line, " \t\r\n", &p->rest);
   if (!keyword)
      return;
   if (p->scene->resources.count == MAX_RESOURCES)
      fail(p, "a case has fewer than %u resources", MAX_RESOURCES);

   for (unsigned i = 0; i < ARRAY_SIZE(readers); i++) {
      if (!strcmp(keyword, readers[i].keyword)) {
         readers[i].read(p);
         return;
      }
   }
   int kind = find_word(keyword, descriptors);
   if (kind < 0)
      fail(p, "unknown keyword '%s'", keyword);
   read_descriptor(p, kind);
}

/* The contents decide how long a buffer is, and how many levels an image has.
 */
static void
finish_shape(struct parser *p, struct resource *r)
{
   struct sim_surface *shape = &r->shape;
   if (shape->type == SIM_SURFACE_BUFFER) {
      shape->width = r->count / format_words(shape->format);
   } else if (resource_has_descriptor(r) && r->count) {
      size_t size = r->count * sizeof(uint32_t);
      for (shape->levels = 1; sim_level_offset(shape, shape->levels) < size;)
         shape->levels++;
      if (sim_level_offset(shape, shape->levels) != size)
         fail(p, "the contents of %s do not fill whole levels", r->name);
   }
}

void
parse_case_header(struct test_case *c, char *header, arena *a)
{
   struct parser p = {.c = c, .scene = &c->scene, .arena = a};
   c->expected.words = arena_zalloc(a, uint32_t *, MAX_RESOURCES);
   snprintf(c->target, sizeof(c->target), "vulkan1.1");

   for (char *comment = header; (comment = strchr(comment, '#'));)
      memset(comment, ' ', strcspn(comment, "\n"));

   for (uint32_t line = 1; *header; line++) {
      char *end = strchrnul(header, '\n');
      for (p.line = line; end[0] && end[1] == ' '; line++)
         end = strchrnul(end + 1, '\n');
      char *next = *end ? end + 1 : end;
      *end = '\0';
      read_line(&p, header);
      header = next;
   }

   p.line = ERROR_NO_PLACE;
   if (!c->scene.groups[0] == !scene_is_draw(&c->scene) || !p.has_expectation)
      fail(&p, "a case needs an expect line, and either dispatch or draw");

   vec_foreach(&c->scene.resources, r) {
      uint32_t **expected = &c->expected.words[resource_number(&c->scene, r)];
      if (!*expected)
         *expected = r->initial;
      finish_shape(&p, r);
   }
}
