/* Runs a translator on files in memory. Unlike pipes they cannot fill up, and
 * unlike temporary files they leave nothing behind after an interrupt.
 */
#include "intel/tools/compile/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define OUTPUT_FILENO 3
#define FOLDER_FILENO 4

struct streams {
   int input, log, output;
};

/* Returns 0 or an errno value. */
static int
spawn_and_wait(const char *const *argv, const struct streams *streams,
               int *status)
{
   posix_spawn_file_actions_t actions;
   posix_spawn_file_actions_init(&actions);
   posix_spawn_file_actions_adddup2(&actions, streams->input, STDIN_FILENO);
   posix_spawn_file_actions_adddup2(&actions, streams->log, STDOUT_FILENO);
   posix_spawn_file_actions_adddup2(&actions, streams->log, STDERR_FILENO);
   posix_spawn_file_actions_adddup2(&actions, streams->output, OUTPUT_FILENO);
   posix_spawn_file_actions_addopen(&actions, FOLDER_FILENO, ".", O_PATH, 0);
   posix_spawn_file_actions_addchdir_np(&actions, "/dev/fd");

   pid_t child;
   int failure = posix_spawnp(&child, argv[0], &actions, NULL,
                              (char *const *)argv, environ);
   posix_spawn_file_actions_destroy(&actions);
   if (failure)
      return failure;
   return waitpid(child, status, 0) == child ? 0 : errno;
}

static bool
run_on_streams(const char *const *argv, const char *package, const char *input,
               const struct streams *streams, struct subprocess_result *result,
               struct error *error)
{
   bool ready = streams->input >= 0 && streams->log >= 0 &&
                streams->output >= 0 &&
                write_descriptor(streams->input, input, strlen(input)) &&
                lseek(streams->input, 0, SEEK_SET) == 0;
   int status = 0;
   int failure = ready ? spawn_and_wait(argv, streams, &status) : errno;
   if (failure == ENOENT) {
      return error_set(error, ERROR_UNSUPPORTED, ERROR_NO_PLACE,
                       "reading it needs %s; install the package %s", argv[0],
                       package);
   }
   if (failure || WIFSIGNALED(status)) {
      return error_set(
         error, ERROR_UNSUPPORTED, ERROR_NO_PLACE, "%s failed: %s", argv[0],
         failure ? strerror(failure) : strsignal(WTERMSIG(status)));
   }

   result->succeeded = WEXITSTATUS(status) == 0;
   lseek(streams->log, 0, SEEK_SET);
   lseek(streams->output, 0, SEEK_SET);
   return read_descriptor(streams->log, &result->log, error) &&
          read_descriptor(streams->output, &result->output, error);
}

bool
subprocess_run(const char *const *argv, const char *package, const char *input,
               struct subprocess_result *result, struct error *error)
{
   *result = (struct subprocess_result){0};

   /* In this order, no stream's number is taken before it has been copied. */
   struct streams streams;
   streams.input = memfd_create("input", MFD_CLOEXEC);
   streams.log = memfd_create("log", MFD_CLOEXEC);
   streams.output = memfd_create("output", MFD_CLOEXEC);

   bool ok = run_on_streams(argv, package, input, &streams, result, error);
   close(streams.input);
   close(streams.log);
   close(streams.output);
   return ok;
}
