"""The instructions that programs execute on the simulator, through each driver."""

import re
import shlex
import statistics
import subprocess
from pathlib import Path

from .client import Client, Failure, output_of
from .markdown import Row, print_heading, print_table, ratio

BATCH = re.compile(r'tarn: a batch ran \d+ threads, (\d+) instructions and (\d+) messages')
COMPLAINT = re.compile(r'tarn: (GPU fault|a batch was refused).*')


def read_commands(path: Path) -> dict[str, list[str]]:
    """Each line is a name and a command, quoted as for a shell."""
    commands = {}
    for number, line in enumerate(path.read_text('utf-8-sig', 'replace').splitlines(), 1):
        try:
            words = shlex.split(line, comments=True)
        except ValueError as error:
            raise Failure(f'{path}: line {number}: {error}') from error
        if len(words) == 1 or (words and words[0] in commands):
            raise Failure(f'{path}: line {number}: expected a new name, then a command')
        if words:
            commands[words[0]] = words[1:]
    if not commands:
        raise Failure(f'{path} lists no command')
    return commands


def executed(client: Client, driver: str, name: str, command: list[str]) -> tuple[int, int]:
    """The instructions and the messages of all its batches."""
    where = f'{name}, with --driver {driver}'
    try:
        text = output_of([client.tarn, 'run', '-p', client.platform, '--driver', driver, '--',
                          *command], env={'TARN_SIM': 'count'}, stderr=subprocess.STDOUT)
    except Failure as failure:
        raise Failure(f'{where}: {failure}') from failure
    batches = BATCH.findall(text)
    if complaint := COMPLAINT.search(text):
        raise Failure(f'{where}: {complaint[0]}')
    if not batches:
        raise Failure(f'{where}: nothing ran on the simulator')
    return sum(int(batch[0]) for batch in batches), sum(int(batch[1]) for batch in batches)


def print_frames(client: Client, commands: dict[str, list[str]]) -> None:
    print_heading('Executed on the simulator')
    counts = {name: list(zip(executed(client, 'tarn', name, command),
                             executed(client, 'anv', name, command)))
              for name, command in commands.items()}
    rows: list[Row] = [(name, *instructions, ratio(*instructions), *messages, ratio(*messages))
                       for name, (instructions, messages) in counts.items()]
    means = [f'{statistics.geometric_mean(ours / theirs for ours, theirs in pairs):.3f}'
             for pairs in zip(*counts.values())]
    print_table(('Program', 'Instructions: Tarn', 'ANV', 'Tarn ÷ ANV', 'Messages: Tarn', 'ANV',
                 'Tarn ÷ ANV'), [*rows, ('Geometric mean', '', '', means[0], '', '', means[1])])
