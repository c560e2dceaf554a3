/* Rewrites texture operations into the forms that the sampler has a message
 * for, and their descriptors into table indices or handles.
 */
#include "intel/compiler/lower/gen_lower.h"

#define CUBE_FACES 6

struct texture {
   nir_ref srcs[NIR_TEX_SRC_COUNT];
   enum nir_texop op;
   enum nir_dim dim;
   uint64_t indices; /* All but texop. */
};

static nir_ref
build(nir_builder *b, const struct texture *t, unsigned num_components)
{
   return nir_build(b, nir_op_tex, num_components, 32, t->srcs,
                    NIR_TEX_SRC_COUNT, t->indices | nir_pack_texop(t->op));
}

/* The same image and sampler, asked something else. */
static struct texture
query(const struct texture *t, enum nir_texop op)
{
   struct texture q = {.op = op, .dim = t->dim, .indices = t->indices};
   q.srcs[NIR_TEX_TEXTURE] = t->srcs[NIR_TEX_TEXTURE];
   if (op == NIR_TEXOP_QUERY_LOD) {
      q.srcs[NIR_TEX_SAMPLER] = t->srcs[NIR_TEX_SAMPLER];
      memcpy(&q.srcs[NIR_TEX_COORD], &t->srcs[NIR_TEX_COORD],
             gen_dim_coordinates(t->dim) * sizeof(nir_ref));
   }
   return q;
}

static nir_ref
largest_magnitude(nir_builder *b, const nir_ref *v)
{
   return nir_fmax(b, nir_fabs(b, v[0]),
                   nir_fmax(b, nir_fabs(b, v[1]), nir_fabs(b, v[2])));
}

/* The sampler expects the major axis to be 1 or -1. */
static void
normalise_cube_direction(nir_builder *b, struct texture *t)
{
   nir_ref *v = &t->srcs[NIR_TEX_COORD];
   nir_ref scale = nir_frcp(b, largest_magnitude(b, v));
   for (unsigned i = 0; i < 3; i++)
      v[i] = nir_fmul(b, v[i], scale);
}

/* On the face, the direction is v / major, and half of that spans the image.
 * By the quotient rule its gradient is (d - v * d_major / major) / major, whose
 * major component is zero.
 */
static void
project_cube_gradient(nir_builder *b, const nir_ref *v, nir_ref *d)
{
   nir_ref largest = largest_magnitude(b, v);
   nir_ref is_z = nir_fge(b, nir_fabs(b, v[2]), largest);
   nir_ref is_y = nir_fge(b, nir_fabs(b, v[1]), largest);
   nir_ref major = nir_bcsel(b, is_z, v[2], nir_bcsel(b, is_y, v[1], v[0]));
   nir_ref d_major = nir_bcsel(b, is_z, d[2], nir_bcsel(b, is_y, d[1], d[0]));
   nir_ref inverse = nir_frcp(b, major);
   nir_ref slope = nir_fneg(b, nir_fmul(b, d_major, inverse));
   nir_ref scale = nir_fmul(b, inverse, nir_imm_float(b, 0.5f));

   for (unsigned i = 0; i < 3; i++)
      d[i] = nir_fmul(b, nir_ffma(b, v[i], slope, d[i]), scale);
}

static nir_ref
lod_from_gradients(nir_builder *b, struct texture *t)
{
   bool is_cube = t->dim == NIR_DIM_CUBE;
   unsigned count = gen_dim_coordinates(t->dim);
   struct texture size_query = query(t, NIR_TEXOP_SIZE);
   nir_ref size = build(b, &size_query, is_cube ? 1 : count);
   nir_ref squared[2] = {0};

   for (unsigned axis = 0; axis < 2; axis++) {
      nir_ref *d = &t->srcs[axis ? NIR_TEX_DDY : NIR_TEX_DDX];
      if (is_cube)
         project_cube_gradient(b, &t->srcs[NIR_TEX_COORD], d);

      for (unsigned i = 0; i < count; i++) {
         nir_ref texels = nir_fmul(
            b, d[i], nir_u2f(b, 32, nir_extract(b, size, is_cube ? 0 : i)));
         squared[axis] = i ? nir_ffma(b, texels, texels, squared[axis])
                           : nir_fmul(b, texels, texels);
         d[i] = NIR_NONE;
      }
   }
   return nir_fmul(b, nir_flog2(b, nir_fmax(b, squared[0], squared[1])),
                   nir_imm_float(b, 0.5f));
}

static void
use_explicit_lod(nir_builder *b, struct texture *t, nir_ref lod)
{
   if (t->srcs[NIR_TEX_MIN_LOD])
      lod = nir_fmax(b, lod, t->srcs[NIR_TEX_MIN_LOD]);
   t->op = NIR_TEXOP_LOD;
   t->srcs[NIR_TEX_LOD] = lod;
   t->srcs[NIR_TEX_MIN_LOD] = NIR_NONE;
}

/* Gradients do not work on cubes, and some messages are too long for a clamp.
 */
static void
lower_lod(nir_builder *b, struct texture *t)
{
   bool has_clamp = t->srcs[NIR_TEX_MIN_LOD];

   if (t->op == NIR_TEXOP_GRAD && (t->dim == NIR_DIM_CUBE || has_clamp)) {
      use_explicit_lod(b, t, lod_from_gradients(b, t));
   } else if (t->op == NIR_TEXOP_BIAS && has_clamp &&
              t->srcs[NIR_TEX_COMPARATOR]) {
      struct texture lod_query = query(t, NIR_TEXOP_QUERY_LOD);
      if (t->dim == NIR_DIM_CUBE)
         normalise_cube_direction(b, &lod_query);
      nir_ref unclamped = nir_extract(b, build(b, &lod_query, 2), 1);
      use_explicit_lod(b, t, nir_fadd(b, unclamped, t->srcs[NIR_TEX_LOD]));
   } else if (t->op == NIR_TEXOP_LOD) {
      use_explicit_lod(b, t, t->srcs[NIR_TEX_LOD]);
   } else if (t->op == NIR_TEXOP_BIAS &&
              nir_is_const_value(b->shader, t->srcs[NIR_TEX_LOD], 0)) {
      t->op = NIR_TEXOP_SAMPLE;
      t->srcs[NIR_TEX_LOD] = NIR_NONE;
   }
}

static void
add_offsets_to_coordinates(nir_builder *b, struct texture *t)
{
   for (unsigned i = 0; i < 3; i++) {
      nir_ref *coord = &t->srcs[NIR_TEX_COORD + i];
      if (t->srcs[NIR_TEX_OFFSET + i] && *coord)
         *coord = nir_iadd(b, *coord, t->srcs[NIR_TEX_OFFSET + i]);
      t->srcs[NIR_TEX_OFFSET + i] = NIR_NONE;
   }
}

/* Asking for another level than the first is unreliable on Gen12. A storage
 * cube is bound as an array of faces.
 */
static nir_ref
lower_size(nir_builder *b, struct texture *t, unsigned count, bool is_storage)
{
   nir_ref lod = t->srcs[NIR_TEX_LOD], sizes[4] = {0};
   unsigned dimensions =
      t->dim == NIR_DIM_CUBE ? 2 : gen_dim_coordinates(t->dim);

   t->srcs[NIR_TEX_LOD] = NIR_NONE;
   nir_ref first_level = build(b, t, count);
   for (unsigned i = 0; i < count; i++) {
      sizes[i] = nir_extract(b, first_level, i);
      if (i < dimensions && lod && !nir_is_const_value(b->shader, lod, 0)) {
         nir_ref unless_null = nir_umin(b, sizes[i], nir_imm_int(b, 1));
         sizes[i] = nir_umax(b, nir_ushr(b, sizes[i], lod), unless_null);
      } else if (i == dimensions && is_storage && t->dim == NIR_DIM_CUBE) {
         sizes[i] = nir_umul_high(b, sizes[i],
                                  nir_imm_int(b, UINT32_MAX / CUBE_FACES + 1));
      }
   }
   return nir_vec(b, count, sizes, count);
}

/* Gen9 gives a null surface a width of 0, but any number of levels. */
static nir_ref
count_levels_unless_null(nir_builder *b, const struct texture *t)
{
   struct texture size_query = query(t, NIR_TEXOP_SIZE);
   nir_ref size = build(b, &size_query, 4), zero = nir_imm_int(b, 0);

   return nir_bcsel(b, nir_ine(b, nir_extract(b, size, 0), zero),
                    nir_extract(b, size, 3), zero);
}

static bool
is_storage_image(const nir_shader *nir, nir_ref descriptor)
{
   const nir_instr *index = nir_instr_at(nir, descriptor);
   return index->op == nir_op_resource_index &&
          nir->resources.data[nir_index_resource(index)].type ==
             NIR_RESOURCE_IMAGE;
}

static void
lower_descriptors(nir_builder *b, struct gen_lowering *l, struct texture *t,
                  const nir_ref *descriptors)
{
   bool is_handle, filters = t->op <= NIR_TEXOP_GRAD ||
                             t->op == NIR_TEXOP_GATHER ||
                             t->op == NIR_TEXOP_QUERY_LOD;

   t->srcs[NIR_TEX_TEXTURE] = gen_opaque_descriptor(
      b, l, descriptors[NIR_TEX_TEXTURE], GEN_ASPECT_SURFACE, &is_handle);
   t->indices |= nir_pack_bindless(is_handle);

   t->srcs[NIR_TEX_SAMPLER] = NIR_NONE;
   if (filters && descriptors[NIR_TEX_SAMPLER]) {
      t->srcs[NIR_TEX_SAMPLER] = gen_opaque_descriptor(
         b, l, descriptors[NIR_TEX_SAMPLER], GEN_ASPECT_SAMPLER, &is_handle);
      t->indices |= nir_pack_bindless_sampler(is_handle);
   }
}

nir_ref
gen_lower_textures(nir_builder *b, const nir_instr *instr, const nir_ref *srcs,
                   void *data)
{
   if (instr->op != nir_op_tex)
      return NIR_UNCHANGED;

   struct gen_lowering *l = data;
   const nir_ref *descriptors = nir_srcs(b->from, instr);
   struct texture t = {.op = nir_index_texop(instr),
                       .dim = nir_index_dim(instr)};
   t.indices = instr->value ^ nir_pack_texop(t.op);
   memcpy(t.srcs, srcs, sizeof(t.srcs));
   lower_descriptors(b, l, &t, descriptors);

   switch (t.op) {
   case NIR_TEXOP_SIZE:
      return lower_size(
         b, &t, instr->num_components,
         is_storage_image(b->from, descriptors[NIR_TEX_TEXTURE]));
   case NIR_TEXOP_FETCH:
   case NIR_TEXOP_FETCH_MS: add_offsets_to_coordinates(b, &t); break;
   case NIR_TEXOP_LEVELS:
      if (l->request->device->ver == 9)
         return count_levels_unless_null(b, &t);
      break;
   case NIR_TEXOP_SAMPLES: break;
   default:
      lower_lod(b, &t);
      if (t.dim == NIR_DIM_CUBE)
         normalise_cube_direction(b, &t);
   }
   return build(b, &t, instr->num_components);
}
