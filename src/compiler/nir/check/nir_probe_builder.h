/* What the files that insert probes share. */
#pragma once

#include "compiler/nir/check/nir_probes.h"
#include "compiler/nir/opt/nir_opt_util.h"

/* In a set of origins: poison may be there, if only from no known place. */
#define NIR_MAY_BE_POISON ((nir_origins)1 << NIR_ORIGIN_COUNT)

/* All by instruction. */
struct nir_taint {
   nir_origins *reaching; /* Its result. */
   nir_origins *own;      /* Its bit, if its poison can reach a use. */
   bool *may_lack_lanes;  /* A derivative, in a quad that may be incomplete. */
   bool *trail_varies;    /* Which origins reach it depends on the lane. */
};

struct nir_prober {
   nir_builder *b;
   const struct nir_probe_options *options;
   struct nir_probes *probes;
   arena *results;
   struct nir_taint taint;

   bool *is_covered; /* By access: another's probe says all there is to say. */
   nir_ref *trails;  /* By value, for those that vary. */
   bool tracks_buffers;
   const char *file, *kept_file;

   /* A vector's components are instructions of their own, and share a probe. */
   struct {
      uint32_t line;
      nir_ref lane, reply;
   } last;
};

/* nir_taint.c */

struct nir_taint nir_analyze_taint(const nir_shader *s, arena *a);
enum nir_use nir_use_of_src(const nir_instr *instr, unsigned src);
bool nir_reads_other_lane(nir_op op);

/* How many of the first sources of a load, a store or an atomic say where. */
unsigned nir_count_address_srcs(nir_op op);

/* nir_probe_builder.c */

struct nir_arguments {
   nir_ref refs[NIR_PROBE_ARGUMENTS]; /* NIR_NONE counts as 0. */
};

#define NIR_ARGUMENTS(...) ((struct nir_arguments){{__VA_ARGS__}})

void nir_send_if(struct nir_prober *p, nir_ref condition,
                 struct nir_probe probe, struct nir_arguments arguments);
void nir_send(struct nir_prober *p, struct nir_probe probe,
              struct nir_arguments arguments);
nir_ref nir_ask(struct nir_prober *p, struct nir_probe probe,
                struct nir_arguments arguments);
void nir_send_once(struct nir_prober *p, enum nir_probe_kind kind);

/* Returns the argument that stands for a descriptor of the new shader. */
nir_ref nir_descriptor_argument(const nir_builder *b, nir_ref descriptor,
                                uint16_t *resource);

/* Returns how many words a value of any size has become: 1 or 2. */
unsigned nir_split_into_words(nir_builder *b, nir_ref value, nir_ref words[2]);

/* nir_probe_trails.c. These take instructions of the old shader. */

nir_ref nir_trail_of(const struct nir_prober *p, nir_ref ref);
/* One comes before a marker is copied, and one after any other instruction. */
void nir_prepare_trails(const struct nir_prober *p, nir_ref marker);
void nir_extend_trail(const struct nir_prober *p, nir_ref ref);

/* nir_probe_memory.c */

void nir_survey_accesses(struct nir_prober *p);

/* Copies an access, with its probes. Returns false for anything else. */
bool nir_probe_access(struct nir_prober *p, nir_ref ref);
