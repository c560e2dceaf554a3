/* debugPrintfEXT. Its arguments come one scalar at a time, and then its format.
 */
#include <ctype.h>
#include <stdlib.h>

#include "intel/vulkan/check/checker.h"
#include "util/text_stream.h"

#define MAX_FIELD_WIDTH 200

static uint32_t *
count_of(const struct check_event *e)
{
   return &e->thread->num_printed[e->message->first_channel != 0];
}

uint32_t
check_print_argument(const struct check_event *e)
{
   struct check_values lows = check_argument(e, 0),
                       highs = check_argument(e, 1);
   uint32_t index = *count_of(e);
   if (index == CHECK_MAX_PRINTED)
      return 0;

   *count_of(e) = index + 1;
   e->thread->printed_bytes[index] = e->site->probe.bytes;
   foreach_bit(lane, e->lanes) {
      e->thread->printed[index][lane] =
         (uint64_t)check_value(highs, lane) << 32 | check_value(lows, lane);
   }
   return 0;
}

struct conversion {
   char flags[6];
   int width, precision;
   unsigned components;
   char letter; /* 0 if it is no conversion. */
};

static int
read_number(const char **at)
{
   int number = 0;

   for (; isdigit((unsigned char)**at); ++*at)
      number = MIN2(10 * number + **at - '0', MAX_FIELD_WIDTH);
   return number;
}

/* %[flags][width][.precision][vN][l]letter, from after the percent sign. */
static struct conversion
read_conversion(const char **at)
{
   struct conversion c = {.precision = -1, .components = 1};
   size_t flags = strspn(*at, "-+ #0");

   memcpy(c.flags, *at, MIN2(flags, sizeof(c.flags) - 1));
   *at += flags;
   c.width = read_number(at);
   if (**at == '.') {
      ++*at;
      c.precision = read_number(at);
   }
   if (**at == 'v') {
      ++*at;
      c.components = read_number(at);
   }
   *at += strspn(*at, "l");
   if (**at && strchr("diuoxXpaAeEfFgG", **at))
      c.letter = *(*at)++;
   /* The validation layer prints %ul in hexadecimal. */
   if (c.letter == 'u' && **at == 'l') {
      c.letter = 'x';
      ++*at;
   }
   return c;
}

static void
write_scalar(FILE *out, const struct conversion *c, uint64_t bits, bool is_wide)
{
   if (c->letter == 'p') {
      fprintf(out, "0x%llx", (unsigned long long)bits);
   } else if (strchr("diuoxX", c->letter)) {
      if (!is_wide && strchr("di", c->letter))
         bits = sign_extend(bits, 32);
      fprintf(out, text("%%%s*.*ll%c", c->flags, c->letter).s, c->width,
              c->precision, (long long)bits);
   } else {
      fprintf(out, text("%%%s*.*%c", c->flags, c->letter).s, c->width,
              c->precision,
              is_wide ? bits_to_double(bits) : bits_to_float(bits));
   }
}

static void
write_formatted(FILE *out, const struct check_event *e, const char *format,
                unsigned lane)
{
   const struct check_thread *t = e->thread;
   uint32_t next = 0;

   for (const char *at = format; *at;) {
      const char *start = at++, *end = at;
      struct conversion c =
         *start == '%' ? read_conversion(&end) : (struct conversion){0};

      if (!c.letter || next + c.components > *count_of(e)) {
         at += *start == '%' && *at == '%';
         if (*start != '\n')
            check_write_escaped(out, (char[]){*start, '\0'});
         else if (*at)
            putc('\n', out);
         continue;
      }
      for (unsigned i = 0; i < c.components; i++, next++) {
         fputs(i ? ", " : "", out);
         write_scalar(out, &c, t->printed[next][lane],
                      t->printed_bytes[next] == 8);
      }
      at = end;
   }
}

uint32_t
check_print(const struct check_event *e)
{
   const char *format =
      spirv_printf_format(e->site->shader->module, e->site->probe.place.word);

   foreach_bit(lane, format ? e->live : 0) {
      struct text_stream stream;
      FILE *out = text_stream_open(&stream);
      if (out) {
         check_write_escaped(out, name_place(e->site).s);
         fputs(": printf: ", out);
         write_formatted(out, e, format, lane);
      }

      char *line = text_stream_close(&stream);
      if (!line) {
         check_note_loss();
         break;
      }
      fprintf(stderr, "%s\n", line);
      tvk_tell(e->checker->device, VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT,
               VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, "printf", 0,
               check_make_utf8(line));
      free(line);
   }
   *count_of(e) = 0;
   return 0;
}
