#include "intel/tools/sweep/runs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "intel/tools/cli.h"
#include "intel/tools/files.h"

#define OPEN_FOLDERS 4

static const int endings[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
static volatile sig_atomic_t caught, child;

static void
catch_ending(int number)
{
   caught = number;
   if (child)
      kill(child, number);
}

static bool
system_failure(const char *name, int number)
{
   print_complaint(stderr, name, strerror(number));
   return false;
}

char *
begin_runs(void)
{
   const char *parent = getenv("TMPDIR");
   parent = parent && *parent ? parent : P_tmpdir;

   for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
      if (signal(endings[i], catch_ending) == SIG_IGN)
         signal(endings[i], SIG_IGN);
   }

   /* If it is ignored, no status is kept for waitpid(). */
   signal(SIGCHLD, SIG_DFL);

   /* The command may change its directory. */
   char *pattern = format_text("%s/tarn-sweep-XXXXXX", parent);
   char *folder = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
   if (!folder)
      system_failure(parent, errno);
   free(pattern);
   return folder;
}

static int
remove_entry(const char *path, UNUSED const struct stat *status,
             UNUSED int kind, UNUSED struct FTW *place)
{
   remove(path);
   return 0;
}

void
end_runs(char *folder)
{
   nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
   free(folder);
   if (caught) {
      signal(caught, SIG_DFL);
      raise(caught);
   }
}

/* Input could be read only once, so no run gets any. */
static bool
spawn_and_wait(char *const *command, struct outcome *outcome)
{
   posix_spawn_file_actions_t actions;
   posix_spawn_file_actions_init(&actions);
   posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null",
                                    O_RDONLY, 0);
   posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, outcome->log,
                                    O_WRONLY | O_CREAT | O_APPEND, 0600);
   posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);

   pid_t pid;
   int failure =
      posix_spawnp(&pid, command[0], &actions, NULL, command, environ);
   posix_spawn_file_actions_destroy(&actions);
   if (failure)
      return system_failure(command[0], failure);

   child = pid;
   if (caught)
      kill(pid, caught);
   bool ended = waitpid(pid, &outcome->status, 0) == pid;
   child = 0;
   return ended ? !caught : system_failure(command[0], errno);
}

/* A process that ended at its first draw may have left an empty file. */
static void
add_device(struct outcome *outcome, const char *folder, const char *name)
{
   char *path = format_text("%s/%s", folder, name);
   struct bytes file;
   struct error error;

   if (read_file(path, &file, &error) &&
       file.size == sizeof(struct sweep_result)) {
      outcome->devices = checked_memory(reallocarray(
         outcome->devices, outcome->count + 1, sizeof(*outcome->devices)));
      struct device_result *device = &outcome->devices[outcome->count++];
      *strrchr(path, '.') = '\0';
      device->files = checked_memory(strdup(path));
      device->name = strrchr(device->files, '/') + 1;
      memcpy(&device->facts, file.data, file.size);
   }
   free(file.data);
   free(path);
}

static int
compare_starts(const void *left, const void *right)
{
   uint64_t a = ((const struct device_result *)left)->facts.start_time;
   uint64_t b = ((const struct device_result *)right)->facts.start_time;
   return (a > b) - (a < b);
}

static bool
collect(struct outcome *outcome, const char *folder)
{
   struct stat status;
   if (stat(folder, &status) == 0 && status.st_mode & SWEEP_INCOMPLETE) {
      print_complaint(stderr, folder,
                      "the driver cannot write its results; is TMPDIR full?");
      return false;
   }

   DIR *list = opendir(folder);
   if (!list)
      return system_failure(folder, errno);

   for (const struct dirent *entry; (entry = readdir(list));) {
      if (strstr(entry->d_name, SWEEP_RESULT))
         add_device(outcome, folder, entry->d_name);
   }
   closedir(list);
   if (outcome->count) {
      qsort(outcome->devices, outcome->count, sizeof(*outcome->devices),
            compare_starts);
   }
   return true;
}

bool
run_once(char *const *command, const char *folder, const struct sweep_run *run,
         struct outcome *outcome)
{
   char *setting = format_text("%s:%s", run->name, folder);
   char *own = format_text("%s/%s", folder, run->name);

   *outcome = (struct outcome){.run = run, .log = format_text("%s/log", own)};
   if (setenv(SWEEP_VARIABLE, setting, true) ||
       setenv("TARN_PLATFORM", run->platform, true))
      checked_memory(NULL);

   bool ok = !caught && (!mkdir(own, 0700) || system_failure(own, errno)) &&
             spawn_and_wait(command, outcome) && collect(outcome, own);
   free(own);
   free(setting);
   return ok;
}

void
free_outcome(struct outcome *outcome)
{
   for (size_t i = 0; i < outcome->count; i++)
      free(outcome->devices[i].files);
   free(outcome->devices);
   free(outcome->log);
}

const struct device_result *
find_device(const struct outcome *outcome, const struct device_result *device)
{
   for (size_t i = 0; i < outcome->count; i++) {
      if (!strcmp(outcome->devices[i].name, device->name))
         return &outcome->devices[i];
   }
   return NULL;
}
