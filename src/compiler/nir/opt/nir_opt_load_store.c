/* Merges neighbouring memory accesses and reuses known contents. Each access is
 * a message with a long latency, and one message moves up to four words, or
 * sixteen if it is a load from one address for all lanes.
 *
 * Accesses are taken apart into words, and sorted so that words of one base and
 * of one place lie together. A walk in program order then gives each word
 * either an earlier word that has its value, or a window: a stretch of one
 * block in which nothing may alias it. Close words of a window form a chunk,
 * which is loaded where its first word was, or stored where its last one was.
 */
#include <stdlib.h>

#include "compiler/nir/opt/nir_address.h"

#define CHUNK_WORDS 4u
#define BLOCK_WORDS 16u

struct chunk {
   struct word *words[BLOCK_WORDS]; /* A load may have gaps. */
   unsigned size, waiting;
   bool is_loaded;
};

struct window {
   nir_ref start;
   struct chunk *chunk; /* The one being filled. */
};

/* The words that share a base. */
struct group {
   struct window *loads;
};

struct word {
   struct nir_address address;
   nir_ref access;
   uint8_t component;
   bool is_store, overwritten;

   struct group *group;
   struct word *place; /* The first word with this address. */
   struct word *known; /* Of a place: the last word that gave its contents. */
   nir_ref scope;      /* The marker that opened the arm or loop it is in. */

   struct word *same_as;
   struct window *window;
   struct chunk *chunk;
   nir_ref value; /* In the new shader. */
};

/* The recent writes to a class of memory. */
struct hazards {
   struct group *writer;  /* The last one; NULL if it may be anywhere. */
   nir_ref last_write;    /* By it. */
   nir_ref foreign_write; /* The last by any other. */
   struct window *stores; /* The writer's, while it is open. */
};

struct merger {
   nir_builder *b;
   bool is_robust;
   VEC(struct word) words; /* In program order. */
   struct word **sorted;
   const bool *divergent; /* NULL until it is needed. */
   bool *merged;          /* By instruction: whether it was taken apart. */

   struct hazards hazards[NIR_CLASS_COUNT];
   nir_ref block_start;
   bool *scope_closed; /* By marker. */
};

static uint16_t *
find_read_components(const nir_shader *s, arena *a)
{
   uint16_t *read = arena_zalloc(a, uint16_t, s->instrs.count);
   nir_foreach_ref(s, ref) {
      const nir_instr *instr = nir_instr_at(s, ref);
      if (instr->op == nir_op_extract)
         read[instr->src[0]] |= 1 << nir_index_component(instr);
      else if (instr->num_components == 1)
         read[ref] = 1;
   }
   return read;
}

static bool
has_bounds(const struct nir_address *address)
{
   return address->base.load_op == nir_op_load_ssbo ||
          address->base.load_op == nir_op_load_ubo;
}

static void
collect_words(struct merger *m)
{
   const nir_shader *s = m->b->from;
   const uint16_t *read = find_read_components(s, m->b->scratch);

   nir_foreach_ref(s, ref) {
      const nir_instr *instr = nir_instr_at(s, ref);
      struct word word = {.access = ref, .is_store = !instr->num_components};
      m->merged[ref] = nir_parse_address(s, instr, &word.address) &&
                       !(m->is_robust && has_bounds(&word.address));
      if (!m->merged[ref])
         continue;

      unsigned num_values = instr->num_srcs - nir_num_address_srcs(instr->op);
      uint32_t first = word.address.offset;
      foreach_bit(i, word.is_store ? bit_mask(num_values) : read[ref]) {
         word.component = i;
         word.address.offset = first + 4 * i;
         vec_push(m->b->scratch, &m->words, word);
      }
   }
}

/* It is the invocation's own, and a message moves one word of it. */
static bool
is_scratch(const struct word *word)
{
   return word->address.base.load_op == nir_op_load_scratch;
}

static int
compare_bases(const struct word *x, const struct word *y)
{
   return memcmp(&x->address.base, &y->address.base, sizeof(struct nir_base));
}

static int
compare_words(const void *left, const void *right)
{
   const struct word *x = *(struct word *const *)left;
   const struct word *y = *(struct word *const *)right;
   int order = compare_bases(x, y);
   if (order != 0)
      return order;
   if (x->address.offset != y->address.offset)
      return x->address.offset < y->address.offset ? -1 : 1;
   return (x > y) - (x < y);
}

static void
sort_words(struct merger *m)
{
   m->sorted = arena_alloc(m->b->scratch, struct word *, m->words.count);
   for (uint32_t i = 0; i < m->words.count; i++)
      m->sorted[i] = &m->words.data[i];
   qsort(m->sorted, m->words.count, sizeof(struct word *), compare_words);

   struct word *last = NULL;
   for (uint32_t i = 0; i < m->words.count; i++) {
      struct word *word = m->sorted[i];
      bool same_base = last && compare_bases(last, word) == 0;
      word->group =
         same_base ? last->group : arena_zalloc(m->b->scratch, struct group, 1);
      word->place = same_base && last->address.offset == word->address.offset
                       ? last->place
                       : word;
      last = word;
   }
}

static struct window *
open_window(struct merger *m, nir_ref start)
{
   struct window *window = arena_zalloc(m->b->scratch, struct window, 1);
   window->start = start;
   return window;
}

static void
forget(struct hazards *h, nir_ref now)
{
   *h = (struct hazards){.last_write = now, .foreign_write = now};
}

/* What a group saw up to this instruction may be out of date. */
static nir_ref
last_alias(const struct hazards *h, const struct group *group)
{
   return group == h->writer ? h->foreign_write : h->last_write;
}

static struct word *
known_contents(const struct merger *m, const struct hazards *h,
               const struct word *word)
{
   struct word *known = word->place->known;
   return known && known->access > last_alias(h, word->group) &&
                !m->scope_closed[known->scope]
             ? known
             : NULL;
}

static void
plan_load(struct merger *m, struct hazards *h, struct word *word)
{
   word->same_as = known_contents(m, h, word);

   /* A helper invocation's store does nothing, so it must really look. */
   if (word->same_as && word->same_as->is_store && !is_scratch(word) &&
       m->b->from->info.stage == SHADER_FRAGMENT) {
      forget(h, word->access - 1);
      word->same_as = NULL;
   }
   if (word->same_as)
      return;

   struct group *group = word->group;
   if (group != h->writer)
      h->stores = NULL;
   if (!group->loads ||
       group->loads->start <= MAX2(m->block_start, last_alias(h, group)))
      group->loads = open_window(m, word->access);

   word->window = group->loads;
   word->place->known = word;
}

static void
plan_store(struct merger *m, struct hazards *h, struct word *word)
{
   if (word->group != h->writer)
      *h = (struct hazards){word->group, .foreign_write = h->last_write};
   h->last_write = word->access;

   if (!h->stores || h->stores->start <= m->block_start)
      h->stores = open_window(m, word->access);
   word->window = h->stores;

   struct word *earlier = word->place->known;
   if (earlier && earlier->window == word->window)
      earlier->overwritten = true;
   word->place->known = word;
}

/* The effect of an instruction that was not taken apart. */
static void
plan_other(struct merger *m, nir_ref ref)
{
   const nir_instr *instr = nir_instr_at(m->b->from, ref);
   unsigned flags = nir_op_infos[instr->op].flags;

   if ((flags & NIR_OP_CONTROL_FLOW) || instr->op == nir_op_demote_if ||
       instr->op == nir_op_terminate_if)
      m->block_start = ref;

   if (instr->op == nir_op_loop || instr->op == nir_op_load_scratch ||
       instr->op == nir_op_store_scratch)
      forget(&m->hazards[NIR_CLASS_SCRATCH], ref);

   if (instr->op == nir_op_image_store && !(instr->flags & NIR_VOLATILE)) {
      forget(&m->hazards[NIR_CLASS_DEVICE], ref);
   } else if (instr->op == nir_op_loop || instr->op == nir_op_barrier ||
              (flags & NIR_OP_WRITES_MEMORY) || (instr->flags & NIR_VOLATILE)) {
      forget(&m->hazards[NIR_CLASS_DEVICE], ref);
      forget(&m->hazards[NIR_CLASS_SHARED], ref);
   } else if (instr->op == nir_op_image_load || instr->op == nir_op_load_ssbo ||
              instr->op == nir_op_load_global ||
              instr->op == nir_op_load_shared) {
      m->hazards[nir_memory_class(instr)].stores = NULL;
   }
}

static void
plan_windows(struct merger *m)
{
   const nir_shader *s = m->b->from;
   nir_ref scopes[NIR_MAX_DEPTH + 1] = {NIR_NONE}, *scope = scopes;
   struct word *word = m->words.data, *end = word + m->words.count;

   nir_foreach_ref(s, ref) {
      nir_op op = nir_op_at(s, ref);
      if (op == nir_op_else || op == nir_op_endif || op == nir_op_endloop)
         m->scope_closed[*scope--] = true;
      if (op == nir_op_else || op == nir_op_if || op == nir_op_loop)
         *++scope = ref;

      if (!m->merged[ref])
         plan_other(m, ref);
      for (; word < end && word->access == ref; word++) {
         struct hazards *h =
            &m->hazards[nir_memory_class(nir_instr_at(s, ref))];
         word->scope = *scope;
         (word->is_store ? plan_store : plan_load)(m, h, word);
      }
   }
}

static unsigned
place_in_chunk(const struct chunk *chunk, const struct word *word)
{
   return (word->address.offset - chunk->words[0]->address.offset) / 4;
}

static bool
can_load_block(struct merger *m, const struct nir_base *base)
{
   if (base->load_op == nir_op_load_shared || (base->flags & NIR_NON_UNIFORM))
      return false;
   if (!m->divergent)
      m->divergent = nir_analyze_divergence(m->b->from, m->b->scratch);
   return !m->divergent[base->buffer] && !m->divergent[base->start];
}

static bool
fits(struct merger *m, const struct chunk *chunk, const struct word *word)
{
   unsigned at = place_in_chunk(chunk, word);

   if (is_scratch(word) || at >= BLOCK_WORDS)
      return false;
   if (word->is_store)
      return at < CHUNK_WORDS && at == chunk->size;
   return at < CHUNK_WORDS || can_load_block(m, &word->address.base);
}

static void
form_chunks(struct merger *m)
{
   for (uint32_t i = 0; i < m->words.count; i++) {
      struct word *word = m->sorted[i];
      if (word->same_as || word->overwritten)
         continue;

      struct chunk *chunk = word->window->chunk;
      if (!chunk || !fits(m, chunk, word)) {
         chunk = arena_zalloc(m->b->scratch, struct chunk, 1);
         chunk->words[0] = word;
      }
      chunk->size = place_in_chunk(chunk, word) + 1;
      chunk->words[chunk->size - 1] = word;
      chunk->waiting++;
      word->chunk = word->window->chunk = chunk;
   }
}

/* Blocks have 8 or 16 words, and what follows a chunk may not be mapped. */
static unsigned
piece_size(unsigned wanted)
{
   return wanted == BLOCK_WORDS       ? BLOCK_WORDS
          : wanted >= BLOCK_WORDS / 2 ? BLOCK_WORDS / 2
                                      : MIN2(wanted, CHUNK_WORDS);
}

static void
load_chunk(nir_builder *b, struct chunk *chunk)
{
   for (unsigned first = 0; first < chunk->size;) {
      if (!chunk->words[first]) {
         first++;
         continue;
      }

      const struct nir_address *address = &chunk->words[first]->address;
      unsigned size = piece_size(chunk->size - first);
      nir_ref srcs[2];
      unsigned count = nir_build_address(b, address, srcs);
      nir_ref loaded =
         nir_build(b, address->base.load_op, size, 32, srcs, count, 0);

      for (unsigned i = 0; i < size; i++, first++) {
         if (chunk->words[first])
            chunk->words[first]->value = nir_extract(b, loaded, i);
      }
   }
   chunk->is_loaded = true;
}

static nir_ref
emit_loaded_word(nir_builder *b, const struct word *word)
{
   if (word->same_as)
      return word->same_as->value;

   struct chunk *chunk = word->chunk;
   if (!chunk->is_loaded)
      load_chunk(b, chunk);
   return chunk->words[place_in_chunk(chunk, word)]->value;
}

static void
emit_stored_word(nir_builder *b, struct word *word)
{
   nir_op op = nir_op_at(b->from, word->access);
   word->value = nir_mapped_src(b, word->access,
                                nir_num_address_srcs(op) + word->component);

   struct chunk *chunk = word->chunk;
   if (!chunk || --chunk->waiting > 0)
      return;

   nir_ref srcs[2 + CHUNK_WORDS];
   unsigned count = nir_build_address(b, &chunk->words[0]->address, srcs);
   for (unsigned i = 0; i < chunk->size; i++)
      srcs[count++] = chunk->words[i]->value;
   nir_build(b, op, 0, 0, srcs, count, 0);
}

static void
emit_access(nir_builder *b, nir_ref ref, struct word *word, struct word *end)
{
   nir_stand_in_for(b, ref);
   unsigned size = nir_instr_at(b->from, ref)->num_components;
   nir_ref values[NIR_MAX_COMPONENTS];
   for (unsigned i = 0; i < size; i++)
      values[i] = nir_undef(b, 32);

   for (; word < end; word++) {
      if (word->is_store)
         emit_stored_word(b, word);
      else
         values[word->component] = word->value = emit_loaded_word(b, word);
   }
   if (size > 0)
      b->map[ref] = nir_vec_of(b, values, size);
}

static void
merge_accesses(nir_builder *b, bool is_robust)
{
   uint32_t count = b->from->instrs.count;
   struct merger m = {
      .b = b,
      .is_robust = is_robust,
      .merged = arena_alloc(b->scratch, bool, count),
      .scope_closed = arena_zalloc(b->scratch, bool, count),
   };
   vec_reserve(b->scratch, &m.words, 64);
   collect_words(&m);
   sort_words(&m);
   plan_windows(&m);
   form_chunks(&m);

   struct word *next = m.words.data, *end = next + m.words.count;
   nir_foreach_ref(b->from, ref) {
      struct word *first = next;
      while (next < end && next->access == ref)
         next++;

      if (!m.merged[ref])
         nir_copy(b, ref);
      else
         emit_access(b, ref, first, next);
   }
}

void
nir_opt_load_store(nir_builder *b)
{
   merge_accesses(b, false);
}

void
nir_opt_robust_load_store(nir_builder *b)
{
   merge_accesses(b, true);
}

bool
nir_may_merge_accesses(const nir_shader *s)
{
   bool seen[nir_op_count] = {false};
   nir_foreach_ref(s, ref) {
      struct nir_address address;
      if (!nir_parse_address(s, nir_instr_at(s, ref), &address))
         continue;
      if (seen[address.base.load_op])
         return true;
      seen[address.base.load_op] = true;
   }
   return false;
}
