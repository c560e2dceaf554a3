/* Loads, stores and atomics, in every kind of memory. */
#include "compiler/nir/interp/audit.h"

#define NO_BUFFER (NIR_NULL_RESOURCE - 1)

static struct place
buffer_place(const struct nir_interp_options *options, uint64_t buffer,
             uint64_t offset)
{
   if (buffer >= options->num_buffers)
      return (struct place){0};
   return (struct place){options->buffers[buffer].data,
                         options->buffers[buffer].size, offset};
}

static struct place
global_place(const struct nir_interp_options *options, uint64_t address)
{
   for (unsigned i = 0; i < options->num_buffers; i++) {
      uint64_t offset = address - options->buffers[i].address;
      if (offset < options->buffers[i].size)
         return buffer_place(options, i, offset);
   }
   return (struct place){0};
}

static struct place
variable_place(const struct subgroup *s, const nir_instr *instr, unsigned lane,
               uint64_t index)
{
   const struct interp *interp = s->interp;
   unsigned variable = nir_index_variable(instr);
   uint32_t *cells = s->cells + (size_t)lane * interp->num_cells +
                     interp->first_cell[variable];
   return (struct place){
      (uint8_t *)cells,
      4 * (uint64_t)interp->shader->variables.data[variable].num_cells,
      4 * (nir_index_base(instr) + index * nir_index_stride(instr)),
   };
}

static unsigned
address_srcs(enum space space)
{
   return space == SPACE_BUFFER || space == SPACE_GLOBAL ? 2 : 1;
}

static struct place
locate(const struct subgroup *s, const nir_instr *instr, enum space space,
       unsigned lane)
{
   const struct nir_interp_options *options = s->interp->options;
   const nir_shader *shader = options->shader;
   uint64_t first = interp_src(s, instr, 0)[lane];
   uint64_t last = interp_src(s, instr, address_srcs(space) - 1)[lane];

   switch (space) {
   case SPACE_BUFFER: return buffer_place(options, first, last);
   case SPACE_GLOBAL: return global_place(options, first | last << 32);
   case SPACE_VARIABLE: return variable_place(s, instr, lane, first);
   case SPACE_SHARED:
      return (struct place){(uint8_t *)s->interp->shared,
                            shader->info.shared_bytes, first};
   case SPACE_SCRATCH:
      return (struct place){(uint8_t *)s->scratch +
                               (size_t)lane * shader->scratch_bytes,
                            shader->scratch_bytes, first};
   case SPACE_PUSH:
      return (struct place){options->push_constants, options->push_bytes,
                            first};
   case SPACE_CONSTANT:
      return (struct place){(uint8_t *)shader->constant_data.data,
                            4 * (uint64_t)shader->constant_data.count, first};
   }
   unreachable("a space");
}

/* Steps over the next bytes, and returns them if they are in bounds. */
static uint8_t *
take_bytes(struct place *place, unsigned count)
{
   place->offset += count;
   return place->offset <= place->size ? place->data + place->offset - count
                                       : NULL;
}

static uint8_t *
take_bytes_to_write(const struct subgroup *s, enum space space,
                    struct place *place, unsigned count)
{
   uint8_t *bytes = take_bytes(place, count);
   if (!bytes && space != SPACE_BUFFER)
      interp_fail(s, ERROR_INVALID, "a write is out of bounds");
   return bytes;
}

/* The bytes that an access moves for one of its values. */
static unsigned
size_of(const nir_instr *access, enum space space, const nir_instr *value)
{
   unsigned bytes = space == SPACE_VARIABLE ? 0 : nir_index_bytes(access);
   return bytes ? bytes : value->bit_size / 8;
}

static void
load(struct subgroup *s, const nir_instr *instr, enum space space)
{
   unsigned size = size_of(instr, space, instr);
   foreach_bit(lane, s->active) {
      struct place place = locate(s, instr, space, lane);
      if (s->audit)
         audit_access(s, instr, space, lane, place, size,
                      instr->num_components);
      for (unsigned c = 0; c < instr->num_components; c++) {
         uint64_t *result = &interp_result(s, c)[lane];
         const uint8_t *bytes = take_bytes(&place, size);
         *result = space == SPACE_BUFFER ? 0 : interp_undefined(s, 8 * size);
         if (bytes)
            memcpy(result, bytes, size);
      }
   }
}

static void
store(struct subgroup *s, const nir_instr *instr, enum space space)
{
   const nir_shader *shader = s->interp->shader;
   bool is_private = space == SPACE_SCRATCH || space == SPACE_VARIABLE;

   foreach_bit(lane, is_private ? s->active : s->active & ~s->helpers) {
      struct place place = locate(s, instr, space, lane);
      if (s->audit) {
         nir_ref last = nir_srcs(shader, instr)[instr->num_srcs - 1];
         audit_access(s, instr, space, lane, place,
                      size_of(instr, space, nir_instr_at(shader, last)),
                      instr->num_srcs - address_srcs(space));
      }
      for (unsigned i = address_srcs(space); i < instr->num_srcs; i++) {
         nir_ref value = nir_srcs(shader, instr)[i];
         unsigned size = size_of(instr, space, nir_instr_at(shader, value));
         uint8_t *bytes = take_bytes_to_write(s, space, &place, size);
         if (bytes)
            memcpy(bytes, &interp_row(s, value, 0)[lane], size);
      }
   }
}

static uint64_t
apply_atomic(enum nir_atomic atomic, unsigned bits, uint64_t old,
             uint64_t value, uint64_t compare)
{
   static const nir_op ops[] = {
      [NIR_ATOMIC_IADD] = nir_op_iadd, [NIR_ATOMIC_IMIN] = nir_op_imin,
      [NIR_ATOMIC_IMAX] = nir_op_imax, [NIR_ATOMIC_UMIN] = nir_op_umin,
      [NIR_ATOMIC_UMAX] = nir_op_umax, [NIR_ATOMIC_IAND] = nir_op_iand,
      [NIR_ATOMIC_IOR] = nir_op_ior,   [NIR_ATOMIC_IXOR] = nir_op_ixor,
      [NIR_ATOMIC_FMIN] = nir_op_fmin, [NIR_ATOMIC_FMAX] = nir_op_fmax,
   };

   if (atomic == NIR_ATOMIC_EXCHANGE)
      return value;
   if (atomic == NIR_ATOMIC_COMPARE_EXCHANGE)
      return old == compare ? value : old;
   return nir_eval_alu(FLOAT_KEEP_DENORMALS_32, ops[atomic], bits, bits,
                       (uint64_t[]){old, value});
}

/* An operand is as many sources as the result has words. */
static uint64_t
atomic_operand(const struct subgroup *s, const nir_instr *instr, unsigned first,
               unsigned lane)
{
   uint64_t value = 0;
   for (unsigned i = 0; i < instr->num_components; i++)
      value |= interp_src(s, instr, first + i)[lane] << 32 * i;
   return value;
}

static void
atomic(struct subgroup *s, const nir_instr *instr, enum space space)
{
   unsigned words = instr->num_components, first = address_srcs(space);

   foreach_bit(lane, s->active) {
      uint64_t old = interp_undefined(s, 32 * words);
      struct place place = locate(s, instr, space, lane);
      if (s->audit)
         audit_access(s, instr, space, lane, place, 4, words);
      if (!(s->helpers >> lane & 1)) {
         uint8_t *bytes = take_bytes_to_write(s, space, &place, 4 * words);
         old = 0;
         if (bytes) {
            memcpy(&old, bytes, words * sizeof(uint32_t));
            uint64_t value =
               apply_atomic(nir_index_atomic(instr), 32 * words, old,
                            atomic_operand(s, instr, first, lane),
                            atomic_operand(s, instr, first + words, lane));
            memcpy(bytes, &value, words * sizeof(uint32_t));
         }
      }
      for (unsigned i = 0; i < words; i++)
         interp_result(s, i)[lane] = (uint32_t)(old >> 32 * i);
   }
}

/* A descriptor's identity is its place in the list of buffers. */
static uint32_t
find_buffer(const struct nir_interp_options *options,
            const struct nir_resource *resource, uint64_t element)
{
   for (unsigned i = 0; i < options->num_buffers; i++) {
      const struct nir_interp_buffer *buffer = &options->buffers[i];
      if (buffer->set == resource->set &&
          buffer->binding == resource->binding && buffer->element == element)
         return i;
   }
   return NO_BUFFER;
}

static void
describe_buffer(struct subgroup *s, const nir_instr *instr)
{
   const struct nir_interp_options *options = s->interp->options;
   const struct nir_resource *resources = options->shader->resources.data;

   foreach_bit(lane, s->active) {
      uint64_t src = interp_src(s, instr, 0)[lane];
      interp_result(s, 0)[lane] =
         instr->op == nir_op_ssbo_size
            ? buffer_place(options, src, 0).size
            : find_buffer(options, &resources[nir_index_resource(instr)], src);
   }
}

bool
interp_access_memory(struct subgroup *s, const nir_instr *instr)
{
   switch (instr->op) {
   case nir_op_resource_index:
   case nir_op_ssbo_size: describe_buffer(s, instr); break;
   case nir_op_load_ubo:
   case nir_op_load_ssbo: load(s, instr, SPACE_BUFFER); break;
   case nir_op_load_global: load(s, instr, SPACE_GLOBAL); break;
   case nir_op_load_shared: load(s, instr, SPACE_SHARED); break;
   case nir_op_load_scratch: load(s, instr, SPACE_SCRATCH); break;
   case nir_op_load_var: load(s, instr, SPACE_VARIABLE); break;
   case nir_op_load_push_constant: load(s, instr, SPACE_PUSH); break;
   case nir_op_load_constant: load(s, instr, SPACE_CONSTANT); break;
   case nir_op_store_ssbo: store(s, instr, SPACE_BUFFER); break;
   case nir_op_store_global: store(s, instr, SPACE_GLOBAL); break;
   case nir_op_store_shared: store(s, instr, SPACE_SHARED); break;
   case nir_op_store_scratch: store(s, instr, SPACE_SCRATCH); break;
   case nir_op_store_var: store(s, instr, SPACE_VARIABLE); break;
   case nir_op_ssbo_wide_atomic:
   case nir_op_ssbo_atomic: atomic(s, instr, SPACE_BUFFER); break;
   case nir_op_global_wide_atomic:
   case nir_op_global_atomic: atomic(s, instr, SPACE_GLOBAL); break;
   case nir_op_shared_atomic: atomic(s, instr, SPACE_SHARED); break;
   default: return false;
   }
   return true;
}
