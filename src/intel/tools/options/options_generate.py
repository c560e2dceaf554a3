"""Fills in a template from the table of options. Its arguments are VERSION TEMPLATE OUTPUT."""

import sys
import textwrap
from pathlib import Path

from mako.template import Template

from options_table import COMMANDS, Command, Option

HELP_WIDTH = 79
HELP_COLUMN = 23


def describe(option: Option) -> str:
    return option.help + ('; may be repeated' if option.repeats else '')


def option_help(option: Option) -> list[str]:
    head, indent = f'  {option.usage}  '.ljust(HELP_COLUMN), ' ' * HELP_COLUMN
    lines = textwrap.wrap(describe(option), HELP_WIDTH, initial_indent=indent,
                          subsequent_indent=indent)
    if len(head) > HELP_COLUMN:
        return [head.rstrip(), *lines]
    return [head + lines[0].lstrip(), *lines[1:]]


def help_lines() -> list[str]:
    lines = ['Tarn compiles shaders to machine code for Intel GPUs.', '']
    for command in COMMANDS:
        lead = 'usage:' if command is COMMANDS[0] else ''
        lines.append(f'{lead:6} tarn {command.name} [OPTION]... {command.operands}')
    lines.append('       tarn --help | --version')
    for command in COMMANDS:
        text = f'{command.name} {command.summary}. {command.details}'
        lines += ['', *textwrap.wrap(text, HELP_WIDTH, break_on_hyphens=False)]
        lines += [line for option in command.options for line in option_help(option)]
    return lines + ['', 'Exit status: 0 done, 1 bad input or a finding, 2 bad usage.',
                    'TARN_DEBUG=help lists the debugging flags.']


def enumerator(option: Option) -> str:
    return 'OPTION_' + option.flag[2:].upper().replace('-', '_')


def getopt_letters(command: Command) -> str:
    letters = [o.flag[1] + (':' if o.value else '') for o in command.options if not o.is_long]
    # The plus sign leaves a program's own options alone.
    return ('+' if command.runs_program else '') + ':h' + ''.join(letters)


def main() -> None:
    version, template, output = sys.argv[1:]
    text = Template(Path(template).read_text(), strict_undefined=True).render(
        commands=COMMANDS, version=version, describe=describe, help_lines=help_lines(),
        enumerator=enumerator, getopt_letters=getopt_letters)
    Path(output).write_text(text)


if __name__ == '__main__':
    main()
