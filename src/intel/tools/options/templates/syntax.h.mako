<%! import json %>\
/* Generated from options_table.py. */
#pragma once

#include <getopt.h>
#include <stddef.h>
#include <stdint.h>

/* What next_option() returns for a long option. A short one is its letter. */
enum {
   LAST_OPTION_LETTER = UINT8_MAX,
% for name in sorted({enumerator(o) for c in commands for o in c.options if o.is_long}):
   ${name},
% endfor
};

/* A subcommand's options, as getopt_long() takes them. */
struct syntax {
   const char *letters;
   const struct option *names;
};
% for command in commands:

static const struct option ${command.name}_names[] = {
%   for option in command.options:
%     if option.is_long:
   {"${option.flag[2:]}", ${'required' if option.value else 'no'}_argument, NULL, ${enumerator(option)}},
%     endif
%   endfor
   {"help", no_argument, NULL, 'h'},
   {0},
};
static const struct syntax ${command.name}_syntax = {"${getopt_letters(command)}", ${command.name}_names};
% endfor

static const char help_text[] =
% for line in help_lines:
   ${json.dumps(line + '\n')}
% endfor
   ;
