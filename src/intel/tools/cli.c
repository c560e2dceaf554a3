/* Options and messages that the subcommands of the tarn command share. */
#include "intel/tools/cli.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistr.h>

#include "intel/dev/gen_device.h"

void
print_help(void)
{
   fputs(help_text, stdout);
}

enum exit_status
flush_output(enum exit_status status)
{
   if (fflush(stdout) == 0 && !ferror(stdout))
      return status;

   fprintf(stderr, "tarn: cannot write to standard output: %s\n",
           strerror(errno));
   return STATUS_BAD_INPUT;
}

void
usage_error(const char *format, ...)
{
   va_list args;
   va_start(args, format);
   fputs("tarn: ", stderr);
   vfprintf(stderr, format, args);
   fputs("\nTry 'tarn --help'.\n", stderr);
   va_end(args);
   exit(STATUS_BAD_USAGE);
}

int
next_option(int argc, char **argv, const struct syntax *syntax)
{
   int option = getopt_long(argc, argv, syntax->letters, syntax->names, NULL);
   if (option == 'h') {
      print_help();
      exit(flush_output(STATUS_DONE));
   }
   if (option == ':')
      usage_error("%s needs a value", argv[optind - 1]);
   if (option == '?' && optopt > LAST_OPTION_LETTER)
      usage_error("%s: this option takes no value", argv[optind - 1]);
   if (option == '?' && optopt)
      usage_error("%s has no option -%c", argv[0], optopt);
   if (option == '?')
      usage_error("%s has no option %s", argv[0], argv[optind - 1]);
   return option;
}

const char *
checked_platform(const char *name)
{
   if (!gen_device_by_name(name))
      usage_error("-p takes skl or tgl, not '%s'", name);
   return name;
}

const char *
checked_simd(const char *width)
{
   if (strcmp(width, "8") && strcmp(width, "16") && strcmp(width, "32"))
      usage_error("--simd takes 8, 16 or 32, not '%s'", width);
   return width;
}

void *
checked_memory(void *memory)
{
   if (!memory) {
      fputs("tarn: out of memory\n", stderr);
      exit(STATUS_BAD_INPUT);
   }
   return memory;
}

char *
format_text(const char *format, ...)
{
   va_list arguments;
   char *text;

   va_start(arguments, format);
   int length = vasprintf(&text, format, arguments);
   va_end(arguments);
   return checked_memory(length < 0 ? NULL : text);
}

/* Those of ASCII, and U+0080 to U+009F. */
static bool
is_control(const char *character)
{
   const unsigned char *c = (const unsigned char *)character;
   return iscntrl(c[0]) || (c[0] == 0xc2 && c[1] < 0xa0);
}

void
print_escaped(FILE *out, const char *text)
{
   while (*text) {
      int size = u8_strmblen((const uint8_t *)text);
      if (size > 0 && !is_control(text)) {
         fwrite(text, size, 1, out);
         text += size;
      } else {
         fprintf(out, "\\x%02x", (unsigned char)*text++);
      }
   }
}

bool
succeeded(tarn_error *failure, struct error *error)
{
   if (!failure)
      return true;

   error_set(error, ERROR_INVALID, tarn_error_get_offset(failure), "%s",
             tarn_error_get_message(failure));
   tarn_error_free(failure);
   return false;
}

void
describe_error(const struct error *error, const char *unit,
               char text[ERROR_TEXT_SIZE])
{
   if (error->place == ERROR_NO_PLACE) {
      snprintf(text, ERROR_TEXT_SIZE, "%s", error->message);
   } else {
      snprintf(text, ERROR_TEXT_SIZE, "%s %u: %s", unit, error->place,
               error->message);
   }
}

void
print_complaint(FILE *out, const char *file, const char *text)
{
   fputs("tarn: ", out);
   print_escaped(out, file);
   fputs(": ", out);
   print_escaped(out, text);
   putc('\n', out);
}

void
print_error(const char *file, const struct error *error, const char *unit)
{
   char text[ERROR_TEXT_SIZE];
   describe_error(error, unit, text);

   fflush(stdout); /* Keeps the order when both streams go to one place. */
   print_complaint(stderr, file, text);
}

void
add_word(struct words *words, const char *format, ...)
{
   char *word;
   va_list args;
   va_start(args, format);
   if (vasprintf(&word, format, args) < 0)
      word = NULL;
   va_end(args);

   words->data = checked_memory(
      reallocarray(words->data, words->count + 2, sizeof(*words->data)));
   words->data[words->count++] = checked_memory(word);
   words->data[words->count] = NULL;
}

void
free_words(struct words *words)
{
   while (words->count)
      free(words->data[--words->count]);
   free(words->data);
}
