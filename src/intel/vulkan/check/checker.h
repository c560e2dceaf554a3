/* What the files of the sanitizer share. */
#pragma once

#include "compiler/spirv/spirv_source.h"
#include "compiler/spirv/spirv_subjects.h"
#include "intel/sim/check/observer.h"
#include "intel/vulkan/check/check.h"
#include "intel/vulkan/check/races.h"
#include "intel/vulkan/check/rules.h"
#include "intel/vulkan/cmd/cmd.h"

#define CHECK_LANES 32
#define CHECK_MAX_THREADS 64
#define CHECK_MAX_PRINTED 64 /* Scalars in one debugPrintfEXT. */

/* The probes add their own instructions to a thread's. */
#define CHECK_INSTRUCTION_LIMIT (3 * (uint64_t)SIM_DEFAULT_INSTRUCTION_LIMIT)

/* ---- What lasts as long as a pipeline ---- */

struct check_shader {
   enum tvk_stage stage;
   struct gen_kernel kernel;
   const struct spirv_module *module;
   struct spirv_source source;
   const char *name; /* Stands for the file where the module names none. */
   bool selects_buffers;
};

/* A binding as the layout has it, and as much of it as the shader declares. */
struct check_binding {
   uint32_t set, number, first, count;
};

struct check_site {
   struct nir_probe probe;
   const struct check_shader *shader;
   struct check_binding bindings[2]; /* Of the probe's resources. */
   uint32_t opcode;                  /* SpvOp */
   uint8_t non_uniform;              /* enum spirv_non_uniform */
   bool is_atomic, can_race, synchronizes;
   /* Filled as they are found. */
   _Atomic(struct finding *) findings[RULE_COUNT];
};

struct tvk_check_program {
   arena memory;
   struct gen_pipeline_layout layout;
   struct check_shader shaders[GEN_MAX_STAGES];
   struct check_site *sites; /* By the number of the probe. */
   uint32_t num_sites;
   /* The logarithms of the smallest accesses that can race. */
   uint8_t shared_grain, buffer_grain;
};

/* ---- What lasts as long as a command buffer ---- */

struct check_label {
   const struct check_label *outer;
   char name[];
};

/* Where a primary command buffer runs secondary ones. */
struct check_caller {
   const struct tvk_cmd *cmd;
   const struct check_label *label;
};

/* A draw or a dispatch. */
struct check_work {
   const struct tvk_cmd *cmd;
   struct tvk_bind_point bound;
   const struct check_label *label;
   uint32_t number; /* From 1, among its kind in the command buffer. */
   uint32_t index;  /* From 0, among the draws of an indirect command. */
   bool is_indirect, is_indexed;
   uint32_t counts[3], base[3];
   uint8_t
      color_masks[SHADER_MAX_COLOR_TARGETS]; /* The components that matter. */
};

/* ---- What is running ---- */

/* The batch writes each before it starts that. */
struct check_mailbox {
   _Atomic(const struct check_work *) work;
   const struct check_caller *caller;
};

/* The lanes that have got poison at a place. */
struct check_origin {
   struct check_site *site;
   uint32_t lanes, order;
   uint32_t details[CHECK_LANES];
};

struct check_thread {
   const struct check_shader *shader;
   uint32_t dispatched;
   uint32_t helpers;             /* The lost ones too. */
   uint32_t lost;                /* To OpKill or OpTerminateInvocation. */
   uint32_t strayed, stray_word; /* Lanes whose index is reported already. */
   uint32_t first_element; /* That of the first lane, at the last access. */
   uint32_t fence_clock, barrier_clock; /* See races.c. */
   uint32_t num_printed[2];             /* For each half of a SIMD32 thread. */
   nir_origins origins_met;

   /* From here on, nothing is cleared when a thread begins. */
   uint32_t names[NIR_PROBE_ARGUMENTS][CHECK_LANES]; /* See NIR_PROBE_BEGIN. */
   const struct check_site *lost_at[CHECK_LANES];
   struct check_origin origins[NIR_ORIGIN_COUNT];
   uint8_t printed_bytes[CHECK_MAX_PRINTED];
   uint64_t printed[CHECK_MAX_PRINTED][CHECK_LANES];
};

/* A workgroup, or a thread that is in none. Its sets are of threads. */
struct check_group {
   uint64_t all, begun, waiting, ended;
   struct check_site *barrier; /* Where the first that waits is. */
   uint32_t origins_met;
   bool is_divergent;
   struct race_group order;
};

#define CHECK_CACHED_BUFFERS 8

struct check_worker {
   uint64_t run; /* That which the group belongs to. */
   struct check_group group;
   struct tvk_range buffers[CHECK_CACHED_BUFFERS];
   unsigned next_buffer;
   struct check_thread threads[CHECK_MAX_THREADS];
   struct race_cell shared[RACE_MAX_SHARED_BYTES];
};

struct check_buffer {
   const struct tvk_buffer *buffer;
   const struct tvk_memory *memory;
};

struct tvk_checker {
   struct tvk_device *device;
   struct sim_observer observer;
   char *suppressions;
   bool finds_races;
   bool finds_overruns; /* Robust buffer access makes them harmless. */

   struct tvk_state mailbox; /* A struct check_mailbox. */
   pthread_mutex_t lock;
   const struct check_work *work;
   const struct check_caller *caller; /* NULL in a primary command buffer. */
   struct tvk_check_program *program;
   uint64_t run; /* Counts them. */

   pthread_mutex_t buffers_lock;
   struct check_buffer *buffers; /* All that are bound to memory. */
   size_t num_buffers, buffers_capacity;

   struct race_state races;
   struct check_worker workers[];
};

/* One message from a probe. */
struct check_event {
   struct tvk_checker *checker;
   struct check_worker *worker;
   struct check_thread *thread;
   struct check_site *site;
   const struct sim_probe *message;
   uint32_t lanes; /* Those that sent it. */
   uint32_t live;  /* Likewise, but for helper invocations. */
};

/* An argument of a probe. */
struct check_values {
   const uint32_t *data;
   uint32_t lane_mask; /* 0 for a constant. */
};

static inline unsigned
check_payload_offset(const struct check_event *e, unsigned argument)
{
   /* The sums of the bits of 0 to 7. */
   unsigned before =
      0x32212110u >> 4 * (e->site->probe.sent & ((1u << argument) - 1));
   return (before & 3) * e->message->width;
}

static inline struct check_values
check_argument(const struct check_event *e, unsigned argument)
{
   if (!(e->site->probe.sent >> argument & 1))
      return (struct check_values){&e->site->probe.constants[argument], 0};
   return (struct check_values){e->message->data +
                                   check_payload_offset(e, argument),
                                e->message->width - 1};
}

static inline uint32_t
check_value(struct check_values values, unsigned lane)
{
   return values.data[lane & values.lane_mask];
}

static inline void
check_reply(const struct check_event *e, unsigned lane, uint32_t value)
{
   e->message->reply[lane - e->message->first_channel] = value;
}

/* Those of the lanes whose index has not been reported at this instruction. The
 * others hit another variable, or nothing, which is no second mistake.
 */
static inline uint32_t
check_unless_strayed(const struct check_event *e, uint32_t lanes)
{
   bool is_same = e->thread->stray_word == e->site->probe.place.word;
   return unlikely(is_same) ? lanes & ~e->thread->strayed : lanes;
}

static inline unsigned
first_bit(uint64_t set)
{
   return __builtin_ctzll(set);
}

/* ---- The handlers of probes. Each returns the lanes whose reply is poison. */

typedef uint32_t check_handler(const struct check_event *e);

check_handler check_leaving, check_derivative;            /* quads.c */
check_handler check_barrier, check_end;                   /* barriers.c */
check_handler check_fence, check_subgroup_barrier;        /* races.c */
check_handler check_descriptor, check_unrelated_pointers; /* descriptors.c */
check_handler check_shared, check_address, check_stray_index; /* memory.c */
check_handler check_poison, check_variable, check_other_lane, check_atomic,
   check_use;                                    /* undefined.c */
check_handler check_print_argument, check_print; /* print.c */

/* ---- Words ---- */

/* Short enough to return by value. What does not fit is cut off. */
struct text {
   char s[512];
};

/* names.c */
struct text text(const char *format, ...) PRINTFLIKE(1, 2);
/* The name in quotes, or else the second text. */
struct text name_or(const char *name, const char *otherwise);
struct text name_place(const struct check_site *site);
struct text name_invocation(const struct check_event *e,
                            const struct check_thread *thread, unsigned lane);
struct text name_compute_invocation(const struct check_event *e,
                                    const uint32_t *workgroup, uint32_t index);
struct text name_accessed(const struct check_site *site, const char *otherwise);
struct text name_work(const struct tvk_checker *checker);
const char *name_access(const struct check_site *site);

static inline const char *
check_file(const struct check_site *site)
{
   const char *file = site->probe.place.file;
   return file && *file ? file : site->shader->name;
}

/* The offset of a word, if the module names no line. */
static inline uint32_t
check_line(const struct check_site *site)
{
   const struct nir_line *place = &site->probe.place;
   return place->file ? place->number : place->word;
}

/* ---- Findings ---- */

/* Any but the first may be NULL. */
struct check_account {
   const char *what, *object, *invocation, *values, *use;
   const struct check_site *related;
   const char *relation;
};

/* findings.c */
struct finding *check_count_lanes(const struct check_event *e,
                                  struct check_site *site, enum check_rule rule,
                                  uint32_t lanes);
void check_file_finding(struct finding *finding, char *what, char *details);
/* Memory ran out, so something may go unreported. That fails the check. */
void check_note_loss(void);
void check_publish_findings(struct tvk_checker *checker);
void check_retain_findings(void);
void check_release_findings(void);

/* Counts one for each lane, if there are any. If it returns a finding, that is
 * new, and the caller must give check_report() an account of it.
 */
static inline struct finding *
check_count(const struct check_event *e, struct check_site *site,
            enum check_rule rule, uint32_t lanes)
{
   return unlikely(lanes) ? check_count_lanes(e, site, rule, lanes) : NULL;
}

/* report.c */
void check_report(const struct check_event *e, const struct check_site *site,
                  struct finding *finding, struct check_account account);
/* Control characters could break a line or steer the terminal. */
void check_write_escaped(FILE *out, const char *text);
/* Vulkan's strings are UTF-8, so each byte that is not becomes a `?`. */
char *check_make_utf8(char *text);

/* ---- Memory ---- */

/* descriptors.c. NULL if there is none that has been written. */
const struct tvk_descriptor *check_find_descriptor(const struct check_event *e,
                                                   uint32_t argument);
struct text name_descriptor(const struct check_event *e, uint32_t argument);

/* buffers.c. Empty if no buffer whose address may be used holds all of it. */
struct tvk_range check_find_buffer(const struct check_event *e,
                                   uint64_t address, uint32_t size);
/* The buffer that holds the address, or with `or_nearest`, ends before it. */
struct text name_buffer(struct tvk_checker *checker, uint64_t address,
                        bool or_nearest);

/* undefined.c */
void check_note_origin(const struct check_event *e, uint32_t lanes,
                       struct check_values details);
