/* What the driver and `tarn run --check` agree on: the rules, how they are
 * suppressed, and the log that takes findings from one to the other.
 */
#pragma once

#include "util/error.h"

enum check_rule {
   RULE_MISSING_NONUNIFORM,
   RULE_NONUNIFORM_ON_INDEX,
   RULE_UNWRITTEN_DESCRIPTOR,
   RULE_DESCRIPTOR_OUT_OF_BOUNDS,
   RULE_NONUNIFORM_DERIVATIVE,
   RULE_OUT_OF_BOUNDS,
   RULE_UNINITIALISED_READ,
   RULE_INACTIVE_LANE_READ,
   RULE_HELPER_ATOMIC_RESULT,
   RULE_DATA_RACE,
   RULE_DIVERGENT_BARRIER,
   RULE_UNRELATED_POINTERS,
   RULE_ENDLESS_THREAD,
   RULE_COUNT,
};

struct check_rule_info {
   const char *name, *summary, *fix;
   bool is_warning;
};

extern const struct check_rule_info check_rules[RULE_COUNT];

/* RULE_COUNT if there is none of that name. */
enum check_rule check_find_rule(const char *name);

static inline const char *
check_severity(enum check_rule rule)
{
   return check_rules[rule].is_warning ? "warning" : "error";
}

#define CHECK_VARIABLE "TARN_CHECK"
#define CHECK_SUPPRESS_VARIABLE "TARN_SUPPRESS"
#define CHECK_LOG_VARIABLE "TARN_CHECK_LOG"

/* Set in the log's mode when a write fails or memory runs out. That works on a
 * full disk. */
#define CHECK_LOG_INCOMPLETE S_ISVTX

/* Suppressions are lines of RULE[:FILE[:LINE]], with wildcards in the first
 * two. The place of an error is its line.
 */
bool check_validate_suppressions(const char *text, struct error *error);

/* A NULL file asks whether the rule is suppressed everywhere. */
bool check_is_suppressed(const char *text, enum check_rule rule,
                         const char *file, uint32_t line);

/* A record of the log is these fields, each ended by a NUL. The counts of
 * records with the same first four add up.
 */
enum check_log_field {
   LOG_RULE,
   LOG_FILE,
   LOG_LINE,
   LOG_SOURCE, /* The line's text, or nothing. */
   LOG_COUNT,
   LOG_WHAT,
   LOG_DETAILS,
   LOG_FIELD_COUNT,
};
