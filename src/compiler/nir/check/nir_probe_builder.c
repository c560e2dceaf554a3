/* Builds a probe's instruction, and its entry in the list. */
#include "compiler/nir/check/nir_probe_builder.h"

/* The shader's memory goes when the compile ends. */
static struct nir_line
keep_place(struct nir_prober *p)
{
   struct nir_line place = p->b->shader->lines.data[p->b->line];

   if (place.file && place.file != p->file) {
      p->file = place.file;
      p->kept_file = arena_copy(p->results, p->file, strlen(p->file) + 1);
   }
   place.file = place.file ? p->kept_file : NULL;
   return place;
}

/* Returns its number. */
static uint32_t
add_probe(struct nir_prober *p, struct nir_probe probe)
{
   uint32_t number = p->probes->first + p->probes->list.count;

   if (number == NIR_MAX_PROBES) {
      error_raise(p->results->exit, ERROR_LIMIT, ERROR_NO_PLACE,
                  "checking the pipeline takes over %u probes", NIR_MAX_PROBES);
   }
   probe.place = keep_place(p);
   probe.origins &= ~NIR_MAY_BE_POISON;
   vec_push(p->results, &p->probes->list, probe);
   return number;
}

/* Moves those that must be sent to the front, and returns how many they are. A
 * list of sources is never empty.
 */
static unsigned
take_constants(nir_builder *b, struct nir_probe *probe, nir_ref *refs)
{
   unsigned count = 0;

   for (unsigned i = 0; i < NIR_PROBE_ARGUMENTS; i++) {
      if (!refs[i] || nir_is_literal(b->shader, refs[i])) {
         probe->constants[i] = nir_const_value(b->shader, refs[i]);
      } else {
         probe->sent |= 1 << i;
         refs[count++] = refs[i];
      }
   }
   if (!count)
      refs[0] = nir_imm_int(b, 0);
   return count;
}

void
nir_send_if(struct nir_prober *p, nir_ref condition, struct nir_probe probe,
            struct nir_arguments arguments)
{
   unsigned count = take_constants(p->b, &probe, arguments.refs);
   nir_probe(p->b, condition, arguments.refs, MAX2(count, 1),
             add_probe(p, probe), count);
}

void
nir_send(struct nir_prober *p, struct nir_probe probe,
         struct nir_arguments arguments)
{
   nir_send_if(p, nir_imm_bool(p->b, true), probe, arguments);
}

nir_ref
nir_ask(struct nir_prober *p, struct nir_probe probe,
        struct nir_arguments arguments)
{
   unsigned count = take_constants(p->b, &probe, arguments.refs);
   return nir_probe_with_reply(p->b, arguments.refs, MAX2(count, 1),
                               add_probe(p, probe), count);
}

void
nir_send_once(struct nir_prober *p, enum nir_probe_kind kind)
{
   nir_probe_thread(p->b, add_probe(p, (struct nir_probe){.kind = kind}));
}

nir_ref
nir_descriptor_argument(const nir_builder *b, nir_ref descriptor,
                        uint16_t *resource)
{
   const nir_instr *instr = nir_instr_at(b->shader, descriptor);
   bool is_direct = instr->op == nir_op_resource_index;

   *resource = is_direct ? nir_index_resource(instr) : NIR_PROBE_SELECTED;
   return is_direct ? instr->src[0] : descriptor;
}

unsigned
nir_split_into_words(nir_builder *b, nir_ref value, nir_ref words[2])
{
   unsigned size = nir_bit_size(b, value);

   if (size == 64) {
      words[0] = nir_unpack_64_low(b, value);
      words[1] = nir_unpack_64_high(b, value);
      return 2;
   }
   words[0] =
      size == 32
         ? value
         : nir_convert_to_32(b, size == 1 ? nir_op_b2i : nir_op_u2u, value);
   return 1;
}
