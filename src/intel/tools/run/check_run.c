/* The driver prints each report itself. It also appends it to a temporary log,
 * since a script in between may swallow both its output and its status.
 */
#include "intel/tools/run/check_run.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "intel/tools/run/check_log.h"

/* The kernel takes no variable of over 128 KiB. */
#define MAX_SUPPRESSIONS_KIB 100

#define SIGNAL_STATUS 128

static void
add_suppressions(const char *text)
{
   const char *before = getenv(CHECK_SUPPRESS_VARIABLE) ?: "";
   char *all;

   if (asprintf(&all, "%s\n%s", before, text) < 0)
      checked_memory(NULL);
   if (strlen(all) > (size_t)MAX_SUPPRESSIONS_KIB * 1024) {
      fprintf(stderr, "tarn: the suppressions are past the limit of %u KiB\n",
              MAX_SUPPRESSIONS_KIB);
      exit(STATUS_BAD_INPUT);
   }
   if (setenv(CHECK_SUPPRESS_VARIABLE, all, true))
      checked_memory(NULL);
   free(all);
}

void
check_suppress(const char *suppression)
{
   struct error error;

   if (!check_validate_suppressions(suppression, &error))
      usage_error("--suppress: %s", error.message);
   add_suppressions(suppression);
}

void
check_suppress_from(const char *path)
{
   struct bytes text = {0};
   struct error error;
   bool is_valid =
      read_file(path, &text, &error) &&
      (strlen(text.data) == text.size ||
       error_set(&error, ERROR_INVALID, ERROR_NO_PLACE,
                 "it has NUL bytes, as UTF-16 does; save it as UTF-8")) &&
      check_validate_suppressions(text.data, &error);

   if (is_valid)
      add_suppressions(text.data);
   free(text.data);
   if (!is_valid) {
      print_error(path, &error, "line");
      exit(STATUS_BAD_INPUT);
   }
}

static void
complain(const char *name)
{
   struct error error;

   error_set(&error, ERROR_INVALID, ERROR_NO_PLACE, "%s", strerror(errno));
   print_error(name, &error, "");
}

/* A signal to end goes on to the command, so that its findings are still summed
 * up. One from the terminal has reached it already.
 */
static int
wait_for(pid_t child, const sigset_t *signals)
{
   int status = 0;

   while (waitpid(child, &status, WNOHANG) == 0) {
      siginfo_t info;
      int number = sigwaitinfo(signals, &info);
      if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL)
         kill(child, number);
   }
   return WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status)
                              : WEXITSTATUS(status);
}

static int
run_to_end(char **command)
{
   static const int waited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
   sigset_t signals, before;

   sigemptyset(&signals);
   for (size_t i = 0; i < ARRAY_SIZE(waited); i++)
      sigaddset(&signals, waited[i]);
   signal(SIGCHLD, SIG_DFL);
   sigprocmask(SIG_BLOCK, &signals, &before);

   pid_t child = fork();
   if (child > 0)
      return wait_for(child, &signals);
   if (child == 0) {
      sigprocmask(SIG_SETMASK, &before, NULL);
      execvp(command[0], command);
   }
   complain(command[0]);
   if (child == 0)
      _exit(STATUS_BAD_INPUT);
   return STATUS_BAD_INPUT;
}

/* Returns how many of the findings are errors. */
static size_t
summarize(const struct check_log *log)
{
   size_t errors = 0;

   for (size_t i = 0; i < log->count; i++)
      errors += !check_rules[log->findings[i].rule].is_warning;
   if (!log->count)
      return 0;

   size_t warnings = log->count - errors;
   fprintf(stderr, "tarn: %zu error%s and %zu warning%s, with their counts:\n",
           errors, errors == 1 ? "" : "s", warnings, warnings == 1 ? "" : "s");
   for (size_t i = 0; i < log->count; i++) {
      const struct logged_finding *f = &log->findings[i];
      fprintf(stderr, "%12" PRIu64 "  %-24s  ", f->count,
              check_rules[f->rule].name);
      print_escaped(stderr, f->file);
      fprintf(stderr, ":%u\n", f->line);
   }
   return errors;
}

/* For a `tarn run --check` that this one runs under. */
static void
pass_on(struct bytes text, bool is_whole, const char *outer_log)
{
   int fd = open(outer_log, O_WRONLY | O_APPEND | O_CLOEXEC);

   if (fd < 0 || !write_descriptor(fd, text.data, text.size)) {
      complain(outer_log);
      is_whole = false;
   }
   if (!is_whole)
      chmod(outer_log, S_IRUSR | S_IWUSR | CHECK_LOG_INCOMPLETE);
   if (fd >= 0)
      close(fd);
}

/* Why the log may lack findings, or NULL. */
static const char *
find_gap(int fd, const char *path)
{
   struct stat file;

   if (access(path, F_OK))
      return "it was removed from TMPDIR while the command ran";
   if (fstat(fd, &file) || file.st_mode & CHECK_LOG_INCOMPLETE)
      return "some could not be written; is memory or TMPDIR full?";
   return NULL;
}

/* Returns whether all is well. */
static bool
conclude(int fd, const char *gap, const char *outer_log, const char *sarif,
         int status)
{
   struct bytes text = {0};
   struct error error;

   if (!read_descriptor(fd, &text, &error)) {
      print_error("the log of findings", &error, "");
      free(text.data);
      return false;
   }

   if (*outer_log)
      pass_on(text, !gap, outer_log);

   struct check_log log = parse_check_log(text);
   bool is_well = summarize(&log) == 0;
   if (gap) {
      print_complaint(stderr, "the log of findings", gap);
      is_well = false;
   } else if (sarif && !write_sarif(&log, status == 0, sarif, &error)) {
      print_error(sarif, &error, "");
      is_well = false;
   }
   free(log.findings);
   free(text.data);
   return is_well;
}

int
check_run(char **command, const char *sarif)
{
   const char *folder = getenv("TMPDIR");
   char *path;

   /* The command may change its directory. */
   if (asprintf(&path, "%s/tarn-check-XXXXXX",
                folder && *folder == '/' ? folder : "/tmp") < 0)
      checked_memory(NULL);

   int fd = mkostemp(path, O_CLOEXEC), status = STATUS_BAD_INPUT;
   char *outer_log = checked_memory(strdup(getenv(CHECK_LOG_VARIABLE) ?: ""));
   if (fd < 0) {
      complain(path);
   } else {
      if (setenv(CHECK_VARIABLE, "1", true) ||
          setenv(CHECK_LOG_VARIABLE, path, true))
         checked_memory(NULL);
      status = run_to_end(command);
      const char *gap = find_gap(fd, path);
      unlink(path);
      if (!conclude(fd, gap, outer_log, sarif, status))
         status = STATUS_BAD_INPUT;
      close(fd);
   }
   free(outer_log);
   free(path);
   return status;
}
