<%!
import re
from shlex import quote


def escape(text):
    return re.sub(r'([][:])', r'\\\1', text)


def specification(option):
    text = '*' * option.repeats + option.flag
    if not option.value:
        return f'{text}[{escape(option.help)}]'
    action = (f'({" ".join(option.choices)})' if option.choices else
              '_files' if option.takes_file else '_files -/' if option.takes_folder else ' ')
    joint = '=' if option.is_long else '+'
    return f'{text}{joint}[{escape(option.help)}]:{escape(option.value)}:{action}'
%>\
#compdef tarn
# Zsh completion for tarn. Generated from its table of options.

local -a subcommands=(
% for command in commands:
    ${quote(f'{command.name}:{command.summary}')}
% endfor
    '--help:prints the usage'
    '--version:prints the version'
)

if ((CURRENT == 2)); then
    _describe command subcommands
    return
fi

shift words
((CURRENT--))
case $words[1] in
% for command in commands:
${command.name})
    local -a specifications=(
%   for option in command.options:
        ${quote(specification(option))}
%   endfor
        '--help[print the usage]'
    )
%   if command.runs_program:
    _arguments -S $specifications '(-)1:program:_command_names -e' '*:argument:_files'
%   else:
    _arguments -S $specifications '*:file:_files'
%   endif
    ;;
% endfor
esac
