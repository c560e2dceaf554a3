/* This file is never sanitized, since the sanitizer calls it as it starts. */
#include "util/tests/heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#include <cmocka.h>

#include "util/macros.h"

#define EXPORT __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

/* The sanitizer's function if there is one, or else the C library's. */
#define REAL(name)                                                             \
   ({                                                                          \
      static __typeof__(name) *_Atomic real;                                   \
      if (!real)                                                               \
         real = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                   \
      (__typeof__(name) *)real;                                                \
   })

#define MAX_BLOCKS (1 << 20)
#define MAX_FILES 64

/* Under AddressSanitizer an arena calls malloc() for each of its thousands of
 * objects. So of a long run of calls from one place, only some take a turn.
 */
#define SHORT_RUN 8
#define LONG_RUN_STRIDE (SANITIZED ? 127 : 1)

static _Thread_local bool is_watched;

static atomic_flag is_locked = ATOMIC_FLAG_INIT;
static struct block {
   const void *address;
   size_t size;
} blocks[MAX_BLOCKS];
static size_t block_count;

static struct faults {
   unsigned turn; /* The allocation that fails, from 1. */
   bool is_lasting, is_on, has_recovered;
   unsigned count, run;
   const void *last_caller;
} faults;

/* The sanitizer's pthread_mutex_lock() is not ready when it first allocates. */
static void
lock(void)
{
   while (atomic_flag_test_and_set(&is_locked))
      sched_yield();
}

static void
unlock(void)
{
   atomic_flag_clear(&is_locked);
}

static bool
has_failed(void)
{
   return faults.turn && faults.count >= faults.turn;
}

static bool
must_fail(const void *caller)
{
   bool fails = false;

   lock();
   if (is_watched && faults.is_on && !faults.has_recovered) {
      faults.run = caller == faults.last_caller ? faults.run + 1 : 0;
      faults.last_caller = caller;
      if (faults.run < SHORT_RUN || faults.run % LONG_RUN_STRIDE == 0)
         fails = ++faults.count == faults.turn;
      fails |= faults.is_lasting && has_failed();
   }
   unlock();
   if (fails)
      errno = ENOMEM;
   return fails;
}

static void *
remember(void *address, size_t size)
{
   if (is_watched && address && address != MAP_FAILED) {
      lock();
      if (block_count == MAX_BLOCKS)
         abort();
      blocks[block_count++] = (struct block){address, size};
      unlock();
   }
   return address;
}

/* Most blocks die young. */
static void
forget(const void *address)
{
   lock();
   for (size_t i = address ? block_count : 0; i--;) {
      if (blocks[i].address == address) {
         blocks[i] = blocks[--block_count];
         break;
      }
   }
   unlock();
}

/* ---- The C library's functions ---- */

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

static void
real_free(void *memory)
{
   REAL(free)(memory);
}

EXPORT void *
malloc(size_t size)
{
   /* Find it now: after a failed lookup, dlsym() itself calls free(). */
   real_free(NULL);
   return must_fail(CALLER) ? NULL : remember(REAL(malloc)(size), size);
}

EXPORT void *
calloc(size_t count, size_t size)
{
   return must_fail(CALLER) ? NULL
                            : remember(REAL(calloc)(count, size), count * size);
}

EXPORT void *
aligned_alloc(size_t alignment, size_t size)
{
   return must_fail(CALLER)
             ? NULL
             : remember(REAL(aligned_alloc)(alignment, size), size);
}

EXPORT void *
realloc(void *memory, size_t size)
{
   if (must_fail(CALLER))
      return NULL;
   forget(memory);
   return remember(REAL(realloc)(memory, size), size);
}

/* The sanitizer's versions of these two would not come here. */
EXPORT void *
reallocarray(void *memory, size_t count, size_t size)
{
   return realloc(memory, count * size);
}

EXPORT char *
strdup(const char *text)
{
   size_t size = strlen(text) + 1;
   char *copy = malloc(size);
   return copy ? memcpy(copy, text, size) : NULL;
}

EXPORT void
free(void *memory)
{
   forget(memory);
   real_free(memory);
}

EXPORT void *
mmap(void *place, size_t size, int access, int flags, int file, off_t offset)
{
   if (must_fail(CALLER))
      return MAP_FAILED;
   return remember(REAL(mmap)(place, size, access, flags, file, offset), size);
}

EXPORT int
munmap(void *memory, size_t size)
{
   forget(memory);
   return REAL(munmap)(memory, size);
}

struct start {
   void *(*function)(void *argument);
   void *argument;
   bool is_watched;
};

static void *
run_thread(void *data)
{
   struct start start = *(struct start *)data;

   free(data);
   is_watched = start.is_watched;
   void *result = start.function(start.argument);
   is_watched = false;
   return result;
}

/* What the C library allocates for a thread it keeps for the next one. */
EXPORT int
pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
               void *(*function)(void *), void *argument)
{
   struct start *start = malloc(sizeof(*start));
   if (!start)
      return EAGAIN;

   bool was_watched = is_watched;
   *start = (struct start){function, argument, was_watched};
   is_watched = false;
   int error = REAL(pthread_create)(thread, attributes, run_thread, start);
   is_watched = was_watched;
   if (error)
      free(start);
   return error;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* ---- The tests' functions ---- */

void
heap_watch(void)
{
   lock();
   is_watched = true;
   block_count = 0;
   faults = (struct faults){0};
   unlock();
}

struct heap_usage
heap_usage(void)
{
   struct heap_usage usage = {0};

   lock();
   usage.blocks = block_count;
   for (size_t i = 0; i < block_count; i++)
      usage.bytes += blocks[i].size;
   unlock();
   for (int file = 0; file < MAX_FILES; file++)
      usage.files += fcntl(file, F_GETFD) >= 0;
   return usage;
}

static void
switch_faults(bool is_on)
{
   lock();
   faults.is_on = is_on;
   unlock();
}

void
heap_begin_faults(void)
{
   switch_faults(true);
}

void
heap_end_faults(void)
{
   switch_faults(false);
}

bool
heap_recover(void)
{
   lock();
   bool is_news = has_failed() && !faults.has_recovered;
   faults.has_recovered |= is_news;
   unlock();
   return is_news;
}

/* Returns whether the turn came. */
static bool
try_turn(void (*attempt)(void *data), void *data, struct faults plan)
{
   size_t files = heap_usage().files;

   heap_watch();
   faults = plan;
   attempt(data);
   heap_end_faults();

   struct heap_usage left = heap_usage();
   if (left.blocks || left.files != files) {
      fail_msg("failing allocation %u leaks %zu bytes and %zu files", plan.turn,
               left.bytes, left.files - files);
   }
   return has_failed();
}

unsigned
heap_fail_in_turn(void (*attempt)(void *data), void *data)
{
   unsigned turns = 0;

   /* Libraries keep some of what they allocate at their first use. */
   heap_watch();
   attempt(data);

   /* Sanitized runs are slow, so there each turn gets just one kind of fault.
    */
   for (;; turns++) {
      struct faults plan = {.turn = turns + 1, .is_lasting = turns % 2};
      if (!try_turn(attempt, data, plan))
         break;
      plan.is_lasting = !plan.is_lasting;
      if (!SANITIZED)
         try_turn(attempt, data, plan);
   }
   return turns;
}
