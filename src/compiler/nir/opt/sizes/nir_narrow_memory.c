/* Loads and stores of 8- and 16-bit components, as accesses to words.
 *
 * Where the address is known to be a multiple of 4, whole words are ordinary
 * accesses, which merge with their neighbours. The rest moves up to four bytes
 * at a time, and touches no others: they may be another invocation's, or past
 * the end of a buffer. Constant memory has only accesses to whole words.
 */
#include "compiler/nir/opt/nir_address.h"
#include "compiler/nir/opt/sizes/nir_narrow.h"

#define WORD_BYTES 4u

#define UNKNOWN (-1)
#define SEARCH_DEPTH 6

/* An offset modulo 4, or UNKNOWN. */
static int
misalignment(const nir_shader *s, nir_ref offset, unsigned depth)
{
   const nir_instr *instr = nir_instr_at(s, offset);
   if (instr->op == nir_op_const)
      return (int)(instr->value % WORD_BYTES);
   if (depth == 0 || instr->num_srcs != 2)
      return UNKNOWN;

   if (instr->op == nir_op_ishl) {
      return nir_is_const(s, instr->src[1]) &&
                   nir_const_value(s, instr->src[1]) % 32 >= 2
                ? 0
                : UNKNOWN;
   }

   int x = misalignment(s, instr->src[0], depth - 1);
   int y = misalignment(s, instr->src[1], depth - 1);
   if (instr->op == nir_op_imul || instr->op == nir_op_iand)
      return x == 0 || y == 0 ? 0 : UNKNOWN;
   return instr->op == nir_op_iadd && x != UNKNOWN && y != UNKNOWN
             ? (x + y) % (int)WORD_BYTES
             : UNKNOWN;
}

struct access {
   nir_builder *b;
   nir_op op;
   const nir_ref *address;
   unsigned num_address_srcs;
   unsigned size, total; /* In bytes: of a component, and of them all. */
   int misalignment;
};

static struct access
describe(nir_builder *b, nir_op op, const nir_ref *srcs, unsigned bit_size,
         unsigned count)
{
   unsigned num_srcs = nir_num_address_srcs(op);
   bool is_global = op == nir_op_load_global || op == nir_op_store_global;

   return (struct access){
      .b = b,
      .op = op,
      .address = srcs,
      .num_address_srcs = num_srcs,
      .size = bit_size / 8,
      .total = count * bit_size / 8,
      .misalignment = misalignment(
         b->shader, srcs[is_global ? 0 : num_srcs - 1], SEARCH_DEPTH),
   };
}

/* How many bytes the next piece has, from byte `first` on. */
static unsigned
piece_size(const struct access *a, unsigned first)
{
   unsigned left = a->total - first;
   return left >= WORD_BYTES ? WORD_BYTES : left >= 2 ? 2 : 1;
}

/* Stores `value`, or loads if there is none. */
static nir_ref
move_piece(const struct access *a, unsigned first, nir_ref value)
{
   nir_ref srcs[3];
   unsigned count = a->num_address_srcs, size = piece_size(a, first);
   bool is_word = size == WORD_BYTES && a->misalignment == 0;

   memcpy(srcs, a->address, count * sizeof(*srcs));
   nir_advance_address(a->b, a->op, srcs, first);
   if (value)
      srcs[count++] = value;
   return nir_build(a->b, a->op, !value, value ? 0 : 32, srcs, count,
                    nir_pack_bytes(is_word ? 0 : size));
}

static nir_ref
load_constant_component(const struct access *a, unsigned first)
{
   nir_builder *b = a->b;
   nir_ref srcs[2], *offset = &srcs[a->num_address_srcs - 1], shift;

   memcpy(srcs, a->address, a->num_address_srcs * sizeof(*srcs));
   nir_advance_address(b, a->op, srcs, first);
   if (a->misalignment == UNKNOWN) {
      shift = nir_with_imm(ishl, b, *offset, 3);
      *offset = nir_with_imm(iand, b, *offset, -WORD_BYTES);
   } else {
      unsigned inside = (a->misalignment + first) % WORD_BYTES;
      shift = nir_imm_int(b, 8 * inside);
      *offset = nir_with_imm(iadd, b, *offset, -inside);
   }
   return nir_ushr(b, nir_build(b, a->op, 1, 32, srcs, a->num_address_srcs, 0),
                   shift);
}

nir_ref
nir_narrow_load(nir_builder *b, const nir_instr *load, const nir_ref *srcs,
                unsigned bit_size)
{
   struct access a =
      describe(b, load->op, srcs, bit_size, load->num_components);
   nir_ref values[NIR_MAX_COMPONENTS] = {NIR_NONE}, *next = values;

   if (nir_op_infos[load->op].flags & NIR_OP_CAN_REORDER) {
      for (unsigned first = 0; first < a.total; first += a.size)
         *next++ = load_constant_component(&a, first);
      return nir_vec_of(b, values, load->num_components);
   }

   for (unsigned first = 0; first < a.total; first += piece_size(&a, first)) {
      nir_ref piece = move_piece(&a, first, NIR_NONE);
      for (unsigned at = 0; at < piece_size(&a, first); at += a.size)
         *next++ = nir_with_imm(ushr, b, piece, 8 * at);
   }
   return nir_vec_of(b, values, load->num_components);
}

void
nir_narrow_store(nir_builder *b, const nir_instr *store, const nir_ref *srcs,
                 unsigned bit_size)
{
   const nir_ref *next = srcs + nir_num_address_srcs(store->op);
   struct access a =
      describe(b, store->op, srcs, bit_size, srcs + store->num_srcs - next);

   for (unsigned first = 0; first < a.total; first += piece_size(&a, first)) {
      unsigned size = piece_size(&a, first);
      nir_ref piece = nir_imm_int(b, 0);
      for (unsigned at = 0; at < size; at += a.size, next++) {
         bool is_last = at + a.size == size;
         nir_ref part = is_last ? *next : nir_zero_above(b, *next, bit_size);
         piece = nir_ior(b, piece, nir_with_imm(ishl, b, part, 8 * at));
      }
      move_piece(&a, first, piece);
   }
}

nir_ref
nir_zero_above(nir_builder *b, nir_ref x, unsigned bit_size)
{
   const nir_instr *instr = nir_instr_at(b->shader, x);
   bool is_load = instr->op == nir_op_load_ssbo ||
                  instr->op == nir_op_load_shared ||
                  instr->op == nir_op_load_global;

   if (is_load && 8 * nir_index_bytes(instr) == bit_size)
      return x;
   return nir_with_imm(iand, b, x, bit_mask(bit_size));
}
