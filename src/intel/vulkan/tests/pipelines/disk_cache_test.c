/* The cache on disk. Each test runs in an empty folder of its own. */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "intel/vulkan/tests/pipelines/cache_folder.h"
#include "intel/vulkan/tests/pipelines/stamp.h"

#define ENTRIES "????????????????????????????????.tarn"
#define LEDGER "tarn-ledger"
#define BLOCK 4096

struct file {
   char name[64];
   char data[BLOCK];
   size_t size;
};

static void
write_file(const char *name, const void *data, size_t size)
{
   FILE *file = fopen(name, "wb");
   assert_int_equal(fwrite(data, 1, size, file), size);
   fclose(file);
}

static bool
is_cached(const struct rig *rig, uint32_t value)
{
   return stamp_is_cached(rig, (struct stamp){.value = value});
}

static void
compile(const struct rig *rig, uint32_t first, uint32_t end)
{
   for (uint32_t value = first; value < end; value++)
      stamp_compile(rig, (struct stamp){.value = value});
}

/* Compiles a stamp into the empty folder, and takes its file out. */
static struct file
take_entry(const struct rig *rig, uint32_t value)
{
   struct file entry;
   glob_t found;

   compile(rig, value, value + 1);
   assert_int_equal(glob(ENTRIES, 0, NULL, &found), 0);
   assert_int_equal(found.gl_pathc, 1);
   snprintf(entry.name, sizeof(entry.name), "%s", found.gl_pathv[0]);
   globfree(&found);

   FILE *file = fopen(entry.name, "rb");
   entry.size = fread(entry.data, 1, sizeof(entry.data), file);
   assert_true(feof(file));
   fclose(file);
   unlink(entry.name);
   return entry;
}

static struct rig *
open_with(const char *variable, const char *value)
{
   setenv(variable, value, true);
   struct rig *rig = rig_open();
   unsetenv(variable);
   return rig;
}

static void
entries_serve_the_next_device_of_that_kind(UNUSED void **state)
{
   struct rig *rig = open_with("TARN_PLATFORM", "tgl");
   assert_false(is_cached(rig, 0));
   compile(rig, 0, 3);
   rig_close(rig);

   rig = open_with("TARN_PLATFORM", "tgl");
   for (uint32_t value = 0; value < 4; value++)
      assert_int_equal(is_cached(rig, value), value < 3);
   rig_close(rig);

   rig = open_with("TARN_PLATFORM", "skl");
   assert_false(is_cached(rig, 0));
   rig_close(rig);
}

static void
the_environment_places_it_or_switches_it_off(void **state)
{
   static const char *const switches[][2] = {
      {"MESA_SHADER_CACHE_DISABLE", "true"},
      {"TARN_CACHE", "off"},
      {"TARN_CACHE", "file/folder"},
   };

   write_file("file", "", 0);
   for (size_t i = 0; i < ARRAY_SIZE(switches); i++) {
      struct rig *rig = open_with(switches[i][0], switches[i][1]);
      compile(rig, 0, 1);
      assert_false(is_cached(rig, 0));
      rig_close(rig);
   }
   assert_int_equal(count_files("*"), 1);

   struct rig *rig = open_with("XDG_CACHE_HOME", *state);
   compile(rig, 0, 1);
   assert_int_equal(count_files("tarn/pipelines/" ENTRIES), 1);
   rig_close(rig);
}

static void
damaged_entries_are_misses_and_are_replaced(UNUSED void **state)
{
   struct rig *rig = rig_open();
   struct file foreign = take_entry(rig, 1), entry = take_entry(rig, 0);
   size_t survived = 0;

   for (size_t at = 0; at < entry.size; at++) {
      write_file(entry.name, entry.data, at);
      assert_false(is_cached(rig, 0));

      /* A few changes spell the same bytes in another way, and run well. */
      entry.data[at] = ~entry.data[at];
      write_file(entry.name, entry.data, entry.size);
      survived += is_cached(rig, 0);
      entry.data[at] = ~entry.data[at];
   }
   assert_true(survived < entry.size / 20);

   write_file(entry.name, foreign.data, foreign.size);
   assert_false(is_cached(rig, 0));
   assert_int_equal(truncate(entry.name, (off_t)1 << 32), 0);
   assert_false(is_cached(rig, 0));
   unlink(entry.name);
   assert_int_equal(mkfifo(entry.name, 0600), 0);
   assert_false(is_cached(rig, 0));

   compile(rig, 0, 1);
   assert_true(is_cached(rig, 0));
   rig_close(rig);
}

/* The file system's clock is coarser than a compile is long. */
static void
age_entries(void)
{
   const struct timespec long_ago[2] = {{1, 0}, {1, 0}};
   glob_t found = {0};

   glob(ENTRIES, 0, NULL, &found);
   for (size_t i = 0; i < found.gl_pathc; i++)
      utimensat(AT_FDCWD, found.gl_pathv[i], long_ago, 0);
   globfree(&found);
}

static void
the_limit_holds_and_spares_what_is_in_use(UNUSED void **state)
{
   struct rig *rig = open_with("TARN_CACHE_SIZE", "64K");

   write_file("notes.tarn", "mine", 4);
   compile(rig, 0, 1);
   for (uint32_t value = 1; value < 100; value++) {
      age_entries();
      assert_true(is_cached(rig, 0));
      if (value % 30 == 0)
         write_file(LEDGER, (uint64_t[2]){0}, value == 30 ? 16 : 0);

      compile(rig, value, value + 1);
      assert_true(is_cached(rig, value));
      assert_in_range(count_files(ENTRIES), MIN2(value + 1, 8), 16);
   }
   assert_int_equal(count_files("notes.tarn"), 1);
   rig_close(rig);
}

static void
an_entry_past_the_limit_is_not_kept(UNUSED void **state)
{
   struct rig *rig = open_with("TARN_CACHE_SIZE", "1K");

   compile(rig, 0, 1);
   assert_int_equal(count_files("*"), 0);
   rig_close(rig);
}

static void
a_bad_limit_is_refused_by_name(UNUSED void **state)
{
   static const char *const limits[] = {"64", "M", "-1M", "1MB",
                                        "99999999999G"};
   struct fixture f;

   fixture_open_instance(&f, VK_API_VERSION_1_3);
   for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
      setenv("TARN_CACHE_SIZE", limits[i], true);
      assert_int_equal(fixture_open_device(&f, NULL, NULL),
                       VK_ERROR_INITIALIZATION_FAILED);
      assert_non_null(strstr(f.message, "TARN_CACHE_SIZE"));
      assert_int_equal(f.live_blocks, 0);
   }
   fixture_close_instance(&f);
}

static void
a_stuck_writer_does_not_stop_pipelines(UNUSED void **state)
{
   struct rig *rig = rig_open();
   int ledger = open(LEDGER, O_RDWR | O_CREAT, 0600);

   assert_int_equal(flock(ledger, LOCK_EX), 0);
   compile(rig, 0, 100);
   assert_int_equal(count_files(ENTRIES), 0);

   close(ledger);
   compile(rig, 0, 1);
   assert_true(is_cached(rig, 0));
   rig_close(rig);
}

/* Two processes make 200 pipelines each, half of which are the same. */
static void
race_two_processes(void)
{
   fflush(NULL);
   pid_t child = fork();
   if (child == 0)
      setenv("CMOCKA_TEST_ABORT", "1", true);

   struct rig *rig = rig_open();
   compile(rig, 0, 100);
   compile(rig, child ? 100 : 200, child ? 200 : 300);
   rig_close(rig);
   if (child == 0)
      _exit(0);

   int status;
   assert_int_equal(waitpid(child, &status, 0), child);
   assert_int_equal(status, 0);
}

static void
two_processes_share_it(UNUSED void **state)
{
   race_two_processes();

   struct rig *rig = rig_open();
   for (uint32_t value = 0; value < 300; value++)
      assert_true(is_cached(rig, value));
   assert_int_equal(count_files("*"), 300 + 1);
   rig_close(rig);
}

static void
two_processes_keep_to_the_limit(UNUSED void **state)
{
   setenv("TARN_CACHE_SIZE", "64K", true);
   race_two_processes();
   assert_in_range(count_files(ENTRIES), 8, 16);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      IN_FOLDER(entries_serve_the_next_device_of_that_kind),
      IN_FOLDER(the_environment_places_it_or_switches_it_off),
      IN_FOLDER(damaged_entries_are_misses_and_are_replaced),
      IN_FOLDER(the_limit_holds_and_spares_what_is_in_use),
      IN_FOLDER(an_entry_past_the_limit_is_not_kept),
      IN_FOLDER(a_bad_limit_is_refused_by_name),
      IN_FOLDER(a_stuck_writer_does_not_stop_pipelines),
      IN_FOLDER(two_processes_share_it),
      IN_FOLDER(two_processes_keep_to_the_limit),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
