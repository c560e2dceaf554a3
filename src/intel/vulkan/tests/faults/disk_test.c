/* The disk cache when its folder is full or read-only, or a writer is killed.
 * The program stands in for the calls with which the driver changes the folder.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "intel/vulkan/tests/pipelines/cache_folder.h"
#include "intel/vulkan/tests/pipelines/stamp.h"

#define EXPORT __attribute__((visibility("default")))
#define NOBODY 65534
#define OLD 1
#define NEW 2

/* ---- Faults ---- */

static struct {
   unsigned turn, calls; /* The call of that number, from 1, meets it. */
   bool kills;           /* If not, the disk is full from then on. */
} fault;

static bool
is_struck(void)
{
   return fault.turn && ++fault.calls >= fault.turn;
}

static long
strike(void)
{
   if (fault.kills)
      raise(SIGKILL);
   errno = ENOSPC;
   return -1;
}

/* Half of the bytes get through. */
static ssize_t
write_some(long call, int file, const void *data, size_t size, off_t offset)
{
   if (file <= STDERR_FILENO || !is_struck())
      return syscall(call, file, data, size, offset);
   if (fault.calls > fault.turn)
      return strike();

   ssize_t written = syscall(call, file, data, size / 2, offset);
   return fault.kills ? strike() : written;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORT ssize_t
write(int file, const void *data, size_t size)
{
   return write_some(SYS_write, file, data, size, 0);
}

EXPORT ssize_t
pwrite(int file, const void *data, size_t size, off_t offset)
{
   return write_some(SYS_pwrite64, file, data, size, offset);
}

EXPORT int
openat(int folder, const char *name, int flags, ...)
{
   return flags & O_CREAT && is_struck()
             ? strike()
             : syscall(SYS_openat, folder, name, flags, DEFFILEMODE);
}

EXPORT int
renameat(int from, const char *old_name, int to, const char *new_name)
{
   return is_struck() ? strike()
                      : syscall(SYS_renameat2, from, old_name, to, new_name, 0);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* ---- Tests ---- */

static void
cache_one(uint32_t value)
{
   struct rig *rig = rig_open();
   stamp_compile(rig, (struct stamp){.value = value});
   rig_close(rig);
}

/* In a child that `hinder` has prepared, the old entry must still serve and a
 * new pipeline must work. Returns the child's status.
 */
static int
compile_in_child(uint32_t value, void (*hinder)(unsigned), unsigned argument)
{
   fflush(NULL);
   pid_t child = fork();
   if (child == 0) {
      setenv("CMOCKA_TEST_ABORT", "1", true);
      struct rig *rig = rig_open();
      VkPipeline pipeline;

      hinder(argument);
      assert_true(stamp_is_cached(rig, (struct stamp){.value = OLD}));
      assert_vk(stamp_create(rig, (struct stamp){.value = value}, &pipeline));
      stamp_check(rig, pipeline, value);
      _exit(0);
   }

   int status;
   assert_int_equal(waitpid(child, &status, 0), child);
   return status;
}

/* Returns whether the child left an entry. If so, it is good. If not, the next
 * writer makes one, and leaves only the ledger beside the entries.
 */
static bool
check_folder(uint32_t value)
{
   struct rig *rig = rig_open();
   const struct stamp stamp = {.value = value};
   bool is_kept = stamp_is_cached(rig, stamp);

   assert_int_equal(count_files("*.tarn"), value - 1 + is_kept);
   stamp_compile(rig, stamp);
   assert_true(stamp_is_cached(rig, stamp));
   assert_int_equal(count_files("*"), value + 1);
   rig_close(rig);
   return is_kept;
}

static void
fill_disk(unsigned turn)
{
   fault.turn = turn;
}

static void
kill_writer(unsigned turn)
{
   fault.turn = turn;
   fault.kills = true;
}

/* There are two files to make, two writes and a renaming. */
static void
strike_each_call(void (*hinder)(unsigned turn), int expected_status)
{
   unsigned turn = 1;

   cache_one(OLD);
   for (;; turn++) {
      int status = compile_in_child(OLD + turn, hinder, turn);
      bool is_kept = check_folder(OLD + turn);
      assert_int_equal(status, is_kept ? 0 : expected_status);
      if (is_kept)
         break;
   }
   assert_true(turn > 5);
}

static void
a_disk_that_fills_at_any_moment(UNUSED void **state)
{
   strike_each_call(fill_disk, 0);
}

static void
a_kill_at_any_moment(UNUSED void **state)
{
   strike_each_call(kill_writer, SIGKILL);
}

static void
limit_file_size(unsigned bytes)
{
   assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes}), 0);
}

/* The kernel ends a process that writes at the limit. */
static void
a_limit_on_the_size_of_files(UNUSED void **state)
{
   static const unsigned limits[] = {0, 8, 100, 1 << 20};

   cache_one(OLD);
   for (unsigned i = 0; i < ARRAY_SIZE(limits); i++) {
      assert_int_equal(compile_in_child(NEW + i, limit_file_size, limits[i]),
                       0);
      assert_int_equal(check_folder(NEW + i), limits[i] > 100);
   }
}

/* Permissions do not bind root. */
static void
give_up_root(unsigned user)
{
   if (geteuid() == 0)
      assert_int_equal(setuid(user), 0);
}

static void
a_read_only_folder(UNUSED void **state)
{
   umask(S_IWGRP | S_IWOTH);
   cache_one(OLD);
   assert_int_equal(chmod(".", 0555), 0);
   int status = compile_in_child(NEW, give_up_root, NOBODY);
   assert_int_equal(chmod(".", 0700), 0);

   assert_int_equal(status, 0);
   assert_false(check_folder(NEW));
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      IN_FOLDER(a_disk_that_fills_at_any_moment),
      IN_FOLDER(a_kill_at_any_moment),
      IN_FOLDER(a_limit_on_the_size_of_files),
      IN_FOLDER(a_read_only_folder),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
