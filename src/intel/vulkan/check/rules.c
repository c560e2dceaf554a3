#include "intel/vulkan/check/rules.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/utf8.h"

#define MAX_SUPPRESSION_BYTES 4096

const struct check_rule_info check_rules[RULE_COUNT] = {
   [RULE_MISSING_NONUNIFORM] =
      {"missing-nonuniform",
       "A descriptor index differs between lanes without NonUniform",
       "wrap the index in nonuniformEXT() or NonUniformResourceIndex(); "
       "without it, Intel GPUs give every lane the first lane's descriptor"},
   [RULE_NONUNIFORM_ON_INDEX] =
      {"nonuniform-on-index",
       "NonUniform is on the index alone, and not on the pointer or image",
       "decorate the pointer or image too, which some compilers forget; Tarn "
       "runs this as it is meant, but Mesa's Intel driver does not",
       .is_warning = true},
   [RULE_UNWRITTEN_DESCRIPTOR] =
      {"unwritten-descriptor", "A descriptor is used that was never written",
       "write the descriptor and bind its set before the command, or keep the "
       "shader from using it"},
   [RULE_DESCRIPTOR_OUT_OF_BOUNDS] =
      {"descriptor-out-of-bounds",
       "A descriptor index is past the end of its binding",
       "test the index, or give the binding more descriptors; robust buffer "
       "access does not cover this"},
   [RULE_NONUNIFORM_DERIVATIVE] =
      {"nonuniform-derivative",
       "A derivative or implicit level of detail lacks a lane of its quad",
       "compute it before the branch or the discard, give the level or the "
       "gradients explicitly, or demote in place of discarding"},
   [RULE_OUT_OF_BOUNDS] =
      {"out-of-bounds", "An access is outside its buffer or array",
       "test or clamp the index, or make the array or the bound range larger"},
   [RULE_UNINITIALISED_READ] =
      {"uninitialised-read",
       "An uninitialised value reaches a store, an address or a branch",
       "write it on every path before it is read; neither variables nor shared "
       "memory start as zero"},
   [RULE_INACTIVE_LANE_READ] =
      {"inactive-lane-read",
       "A value from an inactive lane reaches a store, an address or a branch",
       "read only from lanes that are active here, and require a subgroup size "
       "if the shader needs one: Intel GPUs may run 8 or 16 lanes and report "
       "32"},
   [RULE_HELPER_ATOMIC_RESULT] =
      {"helper-atomic-result",
       "The result of a helper invocation's atomic reaches a live invocation",
       "keep the result out of derivatives and subgroup operations, or replace "
       "it where helperInvocationEXT() is true"},
   [RULE_DATA_RACE] =
      {"data-race", "Two invocations access the same memory in no fixed order",
       "put a barrier between the accesses, or make both atomic; a barrier "
       "orders only one workgroup"},
   [RULE_DIVERGENT_BARRIER] =
      {"divergent-barrier",
       "Not all invocations of a workgroup reach a barrier",
       "move the barrier out of the branch, and skip the work in place of "
       "returning early"},
   [RULE_UNRELATED_POINTERS] = {"unrelated-pointers",
                                "OpPtrDiff has pointers into different arrays",
                                "subtract only pointers into one array"},
   [RULE_ENDLESS_THREAD] =
      {"endless-thread", "A thread never ends",
       "bound the loop, and do not wait for another invocation: it may not run "
       "until this one has ended"},
};

enum check_rule
check_find_rule(const char *name)
{
   enum check_rule rule = 0;
   while (rule < RULE_COUNT && strcmp(check_rules[rule].name, name) != 0)
      rule++;
   return rule;
}

struct suppression {
   const char *rule; /* Empty for a blank line or a comment. */
   const char *file; /* Or NULL. */
   const char *line; /* Digits, or NULL. */
   bool is_too_long;
   char text[MAX_SUPPRESSION_BYTES + 1];
};

static char *
trim(char *text)
{
   size_t length = strlen(text);

   while (length && isspace((unsigned char)text[length - 1]))
      text[--length] = '\0';
   return text + strspn(text, " \t");
}

/* A file's name may have colons of its own. */
static void
split(struct suppression *s)
{
   char *first = strchr(s->text, ':'), *last = strrchr(s->text, ':');

   s->file = s->line = NULL;
   if (last != first) {
      const char *number = trim(last + 1);
      if (*number && !number[strspn(number, "0123456789")]) {
         s->line = number;
         *last = '\0';
      }
   }
   if (first) {
      *first = '\0';
      s->file = trim(first + 1);
   }
   s->rule = trim(s->text);
}

/* Returns false at the end of the text. */
static bool
read_suppression(const char **rest, struct suppression *s)
{
   const char *line = *rest;
   if (!line || !*line)
      return false;
   line = skip_byte_order_mark(line);

   const char *end = line + strcspn(line, "\r\n");
   int length = line[strspn(line, " \t")] == '#' ? 0 : (int)(end - line);
   *rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
   s->is_too_long = length > MAX_SUPPRESSION_BYTES;
   snprintf(s->text, sizeof(s->text), "%.*s", length, line);
   split(s);
   return true;
}

static bool
names_rule(const struct suppression *s, enum check_rule rule)
{
   return !fnmatch(s->rule, check_rules[rule].name, 0);
}

bool
check_validate_suppressions(const char *text, struct error *error)
{
   struct suppression s;

   for (uint32_t line = 1; read_suppression(&text, &s); line++) {
      enum check_rule rule = 0;
      while (rule < RULE_COUNT && !names_rule(&s, rule))
         rule++;

      if (s.is_too_long) {
         return error_set(error, ERROR_LIMIT, line,
                          "a suppression is longer than the limit of %u bytes",
                          MAX_SUPPRESSION_BYTES);
      }
      if (rule == RULE_COUNT && (*s.rule || s.file)) {
         return error_set(error, ERROR_INVALID, line,
                          "there is no rule '%.60s'", s.rule);
      }
      if (s.file && !*s.file)
         return error_set(error, ERROR_INVALID, line, "the file is missing");
   }
   return true;
}

/* The pattern may leave out folders at the start. */
static bool
names_file(const char *pattern, const char *file)
{
   for (const char *part = file; *part; part++) {
      bool starts_name = part == file || part[-1] == '/' || part[-1] == '\\';
      if (starts_name &&
          (!strcmp(pattern, part) || !fnmatch(pattern, part, FNM_NOESCAPE)))
         return true;
   }
   return false;
}

bool
check_is_suppressed(const char *text, enum check_rule rule, const char *file,
                    uint32_t line)
{
   struct suppression s;

   while (read_suppression(&text, &s)) {
      if (names_rule(&s, rule) &&
          (!s.file || (file && names_file(s.file, file))) &&
          (!s.line || strtoull(s.line, NULL, 10) == line))
         return true;
   }
   return false;
}
