/* The memory of who has accessed what, from which races are found. */
#pragma once

#include "intel/vulkan/cmd/cmd.h"

#define RACE_MAX_SHARED_BYTES 65536
#define RACE_PAGE_CELLS 1024
#define RACE_BUCKETS 16384
#define RACE_KNOWN_GROUPS 65536
#define RACE_MAX_WRITTEN 16

/* Workgroups are numbered from 1 through a device's life, so what an earlier
 * one has left in a cell needs no clearing.
 */
struct race_stamp {
   uint32_t group, clock;
   uint32_t who; /* The site, two flags, and the invocation. */
};

/* Two readers are enough for one to differ from any writer. `write` is the last
 * of either kind. Atomics do not order each other, so each of them must follow
 * the last plain write for itself. A write that another invocation repeats
 * moves among the reads, as one with a new value must follow both.
 */
struct race_cell {
   struct race_stamp write, plain_write, reads[2];
   uint32_t data;
};

struct race_page {
   struct race_page *next_in_bucket, *next;
   uint64_t number;
   pthread_mutex_t lock;
   struct race_cell cells[RACE_PAGE_CELLS];
};

/* Cells for the buffers that a dispatch writes. */
struct race_shadow {
   pthread_mutex_t lock;
   _Atomic(struct race_page *) buckets[RACE_BUCKETS];
   struct race_page *used, *spare;
   uint32_t num_pages;
   atomic_bool is_full;
   bool has_warned;
};

/* What other workgroups need to know of one. */
struct race_known_group {
   atomic_uint number, released;
   uint32_t id[3];
};

struct race_group {
   uint32_t number;
   uint32_t clock, barrier_clock, released;
   /* The second only by an atomic outside shared memory. */
   bool has_acquired, has_acquired_others;
};

struct race_state {
   atomic_uint last_group;
   uint32_t first_group; /* Of this dispatch. */
   struct tvk_range written[RACE_MAX_WRITTEN];
   unsigned num_written;
   struct race_known_group groups[RACE_KNOWN_GROUPS];
   struct race_shadow shadow;
};

struct check_event;
struct tvk_checker;
struct tvk_descriptor;

/* shadow.c. Returns NULL past the limit. Any worker may call it. */
struct race_page *race_find_page(struct race_shadow *shadow, uint64_t number);
void race_reset_shadow(struct race_shadow *shadow);
void race_free_shadow(struct race_shadow *shadow);

/* races.c */
struct tvk_range race_range_of(const struct tvk_checker *checker,
                               const struct tvk_descriptor *buffer);
void race_begin_dispatch(struct tvk_checker *checker);
void race_begin_group(const struct check_event *e);
void race_pass_barrier(struct race_group *group);
void race_synchronize(const struct check_event *e); /* After any atomic. */

/* The probe's lanes are inside the memory. The first returns those that have
 * read what nothing has written.
 */
uint32_t race_access_shared(const struct check_event *e, uint32_t lanes);
void race_access_buffer(const struct check_event *e, uint32_t lanes,
                        struct tvk_range buffer);
