/* A draw on the simulator: vertex fetch, vertex threads, triangle setup and
 * fragment threads, with the state that the kernels ask for and no more.
 */
#include "intel/tests/harness/driver.h"
#include "intel/tests/harness/raster.h"

#define MAX_QUADS 8

/* A component that an attribute lacks is 0, or 1.0 for the fourth. */
static uint32_t
fetch(const struct driver *d, unsigned element, unsigned component,
      uint32_t vertex, uint32_t instance)
{
   const struct scene *scene = d->scene;
   if (element == GEN_ELEMENT_DRAW_ID)
      return 0;
   if (element == GEN_ELEMENT_IDS) {
      const uint32_t ids[] = {scene->first_vertex, scene->first_instance,
                              vertex, instance};
      return ids[component];
   }

   const struct resource *r = scene_find(scene, RESOURCE_ATTRIBUTE, element);
   /* Three or four doubles fill the next location too. */
   if (!r && (r = scene_find(scene, RESOURCE_ATTRIBUTE, element - 1)) &&
       r->shape.width <= 4)
      r = NULL;
   if (r)
      component += 4 * (element - r->binding);
   uint32_t index = scene->first_vertex + vertex;
   if (!r || (index + 1) * r->shape.width > r->count)
      error_raise(d->arena->exit, ERROR_INVALID, ERROR_NO_PLACE,
                  "vertex %u has no attribute %u", index, element);
   if (component >= r->shape.width)
      return component == 3 ? float_to_bits(1) : 0;
   return r->initial[index * r->shape.width + component];
}

/* As on the hardware, one thread may hold vertices of several instances. */
static struct sim_urb_entry *
shade_vertices(struct driver *d)
{
   const struct gen_kernel *kernel = &d->kernels[SHADER_VERTEX];
   uint32_t vertices = d->scene->vertices;
   uint32_t total = vertices * d->scene->instances;
   struct sim_urb_entry *entries =
      arena_alloc(d->arena, struct sim_urb_entry, total);
   uint32_t inputs[GEN_ELEMENT_COUNT * 4][SIM_VERTEX_SIMD];
   struct sim_vertex_thread thread = {
      .kernel = d->loaded[SHADER_VERTEX],
      .grf_start = kernel->fixed_payload_grfs,
      .push = driver_bind(d, kernel),
      .entry_slots = kernel->vertex.num_urb_slots,
      .scratch_bytes = kernel->scratch_bytes,
   };

   for (uint32_t first = 0; first < total; first += SIM_VERTEX_SIMD) {
      thread.vertices = MIN2(total - first, SIM_VERTEX_SIMD);
      thread.inputs = (struct sim_constants){inputs, 0};
      for (unsigned element = 0; element < GEN_ELEMENT_COUNT; element++) {
         foreach_bit(component, kernel->vertex.element_components[element]) {
            uint32_t *lanes = inputs[thread.inputs.registers++];
            for (uint32_t i = 0; i < SIM_VERTEX_SIMD; i++)
               lanes[i] = i < thread.vertices ? fetch(d, element, component,
                                                      (first + i) % vertices,
                                                      (first + i) / vertices)
                                              : SIM_POISON;
         }
      }
      driver_check(
         d, sim_run_vertex(d->sim, &thread, entries + first, driver_error(d)));
   }
   return entries;
}

static uint32_t
vertex_output(const struct driver *d, const struct sim_urb_entry *entry,
              unsigned slot, unsigned component)
{
   int8_t place = d->kernels[SHADER_VERTEX].vertex.urb_slot[slot];
   return place < 0 ? SIM_POISON : entry->data[place][component];
}

static struct sim_plane
make_plane(const uint32_t values[3], bool flat)
{
   struct sim_plane plane = {0};
   memcpy(&plane.origin, &values[0], sizeof(plane.origin));
   if (!flat) {
      plane.d1 = bits_to_float(values[1]) - plane.origin;
      plane.d2 = bits_to_float(values[2]) - plane.origin;
   }
   return plane;
}

static void
set_up_planes(const struct driver *d, const struct sim_urb_entry entries[3],
              struct sim_primitive *primitive)
{
   const struct gen_fragment_info *info = &d->kernels[SHADER_FRAGMENT].fragment;
   primitive->plane_count = 4 * info->num_attributes;
   struct sim_plane *planes =
      arena_zalloc(d->arena, struct sim_plane, primitive->plane_count);
   primitive->planes = planes;

   for (unsigned slot = 0; slot < SLOT_COUNT; slot++) {
      int8_t attribute = info->attribute[slot];
      for (unsigned c = 0; attribute >= 0 && c < 4; c++) {
         uint32_t values[3];
         for (unsigned v = 0; v < 3; v++)
            values[v] = vertex_output(d, &entries[v], slot, c);
         planes[4 * attribute + c] =
            make_plane(values, info->flat_attributes >> attribute & 1);
      }
   }
}

static struct triangle
set_up_triangle(const struct driver *d, const struct sim_urb_entry entries[3])
{
   struct triangle triangle = {
      .num_clip_distances = d->kernels[SHADER_VERTEX].info.clip_distances,
   };
   float positions[3][4];
   for (unsigned v = 0; v < 3; v++) {
      for (unsigned c = 0; c < 4; c++)
         positions[v][c] =
            bits_to_float(vertex_output(d, &entries[v], SLOT_POSITION, c));
      for (unsigned i = 0; i < triangle.num_clip_distances; i++)
         triangle.clip_distances[v][i] = bits_to_float(
            vertex_output(d, &entries[v], SLOT_CLIP_CULL_0 + i / 4, i % 4));
   }
   raster_setup(&triangle, (const float(*)[4])positions);
   set_up_planes(d, entries, &triangle.primitive);
   return triangle;
}

static void
test_early(struct driver *d, const struct triangle *triangle,
           struct quad_list *list)
{
   uint32_t kept = 0;
   vec_foreach(&list->quads, quad) {
      unsigned any = 0;
      for (unsigned p = 0; p < 4; p++) {
         quad->coverage[p] = raster_test_depth(
            d->scene, d->contents, triangle, quad, p, quad->coverage[p], NULL);
         any |= quad->coverage[p];
      }
      if (any)
         list->quads.data[kept++] = *quad;
   }
   list->quads.count = kept;
}

static void
merge_pixel(struct driver *d, const struct triangle *triangle,
            const struct sim_quad *quad, unsigned p,
            const struct sim_pixel *pixel)
{
   const struct gen_kernel *kernel = &d->kernels[SHADER_FRAGMENT];
   unsigned samples = pixel->written ? pixel->coverage : 0;

   /* The hardware tests early unless it is told that pixels may die. */
   if (samples != quad->coverage[p] && !kernel->fragment.kills_pixels &&
       !kernel->fragment.writes_sample_mask)
      error_raise(d->arena->exit, ERROR_INTERNAL, ERROR_NO_PLACE,
                  "a pixel lost coverage, but kills_pixels is not set");

   if (!kernel->info.early_fragment_tests)
      samples = raster_test_depth(
         d->scene, d->contents, triangle, quad, p, samples,
         kernel->fragment.writes_depth ? &pixel->depth : NULL);

   foreach_bit(location, pixel->targets) {
      raster_write_colour(d->scene, d->contents,
                          scene_find(d->scene, RESOURCE_COLOUR, location), quad,
                          p, samples, pixel->color[location].value,
                          pixel->second_color.value);
   }
}

static void
shade_triangle(struct driver *d, const struct sim_fragment_state *state,
               const struct triangle *triangle)
{
   struct quad_list list =
      raster_quads(d->scene, triangle, state->per_sample, d->arena);
   if (d->kernels[SHADER_FRAGMENT].info.early_fragment_tests)
      test_early(d, triangle, &list);

   for (uint32_t i = 0; i < list.quads.count; i += state->simd / 4) {
      const struct sim_quad *quads = &list.quads.data[i];
      unsigned count = MIN2(list.quads.count - i, state->simd / 4);
      struct sim_pixel pixels[4 * MAX_QUADS];
      driver_check(d, sim_run_fragment(d->sim, state, &triangle->primitive,
                                       quads, count, pixels, driver_error(d)));
      for (unsigned p = 0; p < 4 * count; p++)
         merge_pixel(d, triangle, &quads[p / 4], p % 4, &pixels[p]);
   }
}

static struct sim_fragment_state
bind_fragment_kernel(struct driver *d)
{
   const struct gen_kernel *kernel = &d->kernels[SHADER_FRAGMENT];
   const struct gen_fragment_info *info = &kernel->fragment;
   return (struct sim_fragment_state){
      .kernel = d->loaded[SHADER_FRAGMENT],
      .simd = kernel->simd,
      .grf_start = kernel->fixed_payload_grfs,
      .barycentrics = info->barycentric_modes,
      .uses_depth = info->uses_depth,
      .uses_w = info->uses_w,
      .uses_sample_offsets = info->uses_sample_offsets,
      .uses_input_coverage = info->uses_input_coverage,
      .vector_mask = true,
      .per_sample = info->per_sample,
      .samples = d->scene->samples,
      .writes_depth = info->writes_depth,
      .writes_stencil = info->writes_stencil,
      .writes_sample_mask = info->writes_sample_mask,
      .push = driver_bind(d, kernel),
      .scratch_bytes = kernel->scratch_bytes,
   };
}

void
driver_draw(struct driver *d)
{
   const struct scene *scene = d->scene;
   const struct sim_urb_entry *entries =
      d->loaded[SHADER_VERTEX] ? shade_vertices(d) : NULL;
   struct sim_fragment_state state = bind_fragment_kernel(d);

   for (uint32_t v = 0; v < scene->vertices * scene->instances; v += 3) {
      struct triangle triangle =
         entries ? set_up_triangle(d, entries + v) : raster_default_triangle();
      shade_triangle(d, &state, &triangle);
   }
}
