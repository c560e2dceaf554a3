/* What the subcommands of the tarn command share. */
#pragma once

#include <stdio.h>

#include "intel/compiler/tarn.h"
#include "intel/tools/options/syntax.h"
#include "util/error.h"

enum exit_status {
   STATUS_DONE = 0,
   STATUS_BAD_INPUT = 1,
   STATUS_BAD_USAGE = 2,
};

#define DEFAULT_PLATFORM "tgl"

/* argv[0] is the subcommand's name. `debug` is TARN_DEBUG's flags. */
enum exit_status compile_command(int argc, char **argv, uint32_t debug);
enum exit_status diff_command(int argc, char **argv);
enum exit_status disasm_command(int argc, char **argv);
enum exit_status sweep_command(int argc, char **argv);

/* Returns only if the command could not be started. */
enum exit_status run_command(int argc, char **argv);

/* Has children use Tarn's driver. Returns false after a message. */
bool set_up_driver(void);

void print_help(void);

/* Returns `status`, or complains and fails if some output was not written. */
enum exit_status flush_output(enum exit_status status);

/* Prints the complaint and exits. */
_Noreturn void usage_error(const char *format, ...) PRINTFLIKE(1, 2);

/* getopt_long(), which also deals with -h and with wrong options. */
int next_option(int argc, char **argv, const struct syntax *syntax);

/* Returns `name` if it is a platform, and is a usage error otherwise. */
const char *checked_platform(const char *name);

/* Likewise for a SIMD width. */
const char *checked_simd(const char *width);

/* Exits if an allocation failed. */
void *checked_memory(void *memory);

/* The caller frees it. */
char *format_text(const char *format, ...) PRINTFLIKE(1, 2);

/* Prints a name from outside with its control characters and any bytes that are
 * not UTF-8 escaped, so that it can neither break a line nor steer the
 * terminal.
 */
void print_escaped(FILE *out, const char *text);

/* Returns whether a library call succeeded, and else moves its error. */
bool succeeded(tarn_error *failure, struct error *error);

#define ERROR_TEXT_SIZE (sizeof(struct error) + 32)

/* "word 12: the cause", where `unit` is what the error's place counts. */
void describe_error(const struct error *error, const char *unit,
                    char text[ERROR_TEXT_SIZE]);

/* The one line that bad input gets. */
void print_complaint(FILE *out, const char *file, const char *text);

/* Likewise for an error, on standard error. */
void print_error(const char *file, const struct error *error, const char *unit);

/* Words of a command line, followed by NULL. It owns them. */
struct words {
   char **data;
   uint32_t count;
};

void add_word(struct words *words, const char *format, ...) PRINTFLIKE(2, 3);
void free_words(struct words *words);
