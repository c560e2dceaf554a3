"""Runs pipeline-stats on either driver, and reads its table."""

import os
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional, Sequence, Union

STATISTICS = ('instructions', 'sends', 'loops', 'spills', 'fills')
FAILURES = ('FAILED', 'CRASHED', 'TIMEOUT')
HEADER = ['pipeline', 'stage', 'simd', 'cpu_ms', *STATISTICS]
WIDTHS = (8, 16, 32)

Statistics = dict[str, int]
Command = Sequence[Union[str, Path]]


class Failure(Exception):
    """Ends the run with one message."""


@dataclass
class Pipeline:
    cpu_ms: float
    # What the driver printed while it compiled this one.
    notes: list[str]
    # By stage, then by SIMD width. Tarn's own choice of width comes first.
    shaders: dict[str, dict[int, Statistics]] = field(default_factory=dict)


@dataclass
class Table:
    title: str
    pipelines: dict[str, Pipeline] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)


def add_row(table: Table, row: dict[str, str], notes: list[str]) -> None:
    name, stage = row['pipeline'], row['stage']
    if stage in FAILURES:
        table.failures[name] = stage
        return
    pipeline = table.pipelines.setdefault(name, Pipeline(float(row['cpu_ms']), notes))
    widths = pipeline.shaders.setdefault(stage, {})
    widths[int(row['simd'])] = {column: int(row[column]) for column in STATISTICS}


def parse_table(text: str, origin: str, prefix: str, noted: tuple[str, ...] = ()) -> Table:
    """Lines that start with one of `noted` belong to the pipeline whose rows follow."""
    lines = text.splitlines()
    table = Table(next((line[1:].strip() for line in lines if line.startswith('#')), origin))
    columns: list[str] = []
    notes: list[str] = []

    for line in lines:
        cells = line.split('\t')
        if set(HEADER) <= set(cells):
            columns = cells
        elif line.startswith(noted):
            notes.append(line)
        elif columns and len(cells) > 1 and not line.startswith('#'):
            row = dict(zip(columns, cells + [''] * len(columns)))
            try:
                if row['pipeline'].startswith(prefix):
                    add_row(table, row, notes)
            except ValueError as error:
                raise Failure(f'{origin}: in the row of {row["pipeline"]}: {error}') from error
            notes = []
    if not columns:
        raise Failure(f'{origin} gave no table with the columns {" ".join(HEADER)}')
    return table


def output_of(command: Command, statuses: Sequence[int] = (0,),
              env: Optional[dict[str, str]] = None, stderr: Optional[int] = None) -> str:
    # Not a pipe, whose reader would wake for each line of ANV's listings.
    with tempfile.TemporaryFile('w+', errors='replace') as output:
        status = subprocess.call(command, stdin=subprocess.DEVNULL, stdout=output, stderr=stderr,
                                 env={**os.environ, **(env or {})})
        output.seek(0)
        text = output.read()
    if status not in statuses:
        last = ''.join(f' after printing: {line[:200]}' for line in text.splitlines()[-1:])
        raise Failure(f'{command[0]} ended with status {status}{last}')
    return text


@dataclass(frozen=True)
class Client:
    """pipeline-stats, set up for one platform and one list of pipelines."""
    tarn: str
    peer: Path
    platform: str
    manifest: Path
    only: str
    runs: int

    def run_tarn(self, runs: int, *options: str, noted: tuple[str, ...] = (), **env: str) -> Table:
        command: Command = [self.tarn, 'run', '-p', self.platform, *options, '--', self.peer]
        return self.run(command, 'Tarn', runs, noted, env)

    def run_anv(self, runs: int, noted: tuple[str, ...] = (), **env: str) -> Table:
        # Unbuffered, ANV's listings take a system call for each word.
        buffer = ['stdbuf', '-eL'] if noted else []
        return self.run([*buffer, self.peer, '--anv', self.platform], 'ANV', runs, noted, env)

    def run(self, before: Command, origin: str, runs: int, noted: tuple[str, ...],
            env: dict[str, str]) -> Table:
        # Status 1 means that some pipeline failed, and the table says which. The program flushes
        # its rows after each pipeline, so one file keeps them in order with the driver's lines.
        text = output_of([*before, '-n', str(runs), self.manifest, self.only], (0, 1), env,
                         stderr=subprocess.STDOUT if noted else None)
        return parse_table(text, origin, self.only, noted)

    def tarn_at_all_widths(self, runs: int, noted: tuple[str, ...] = (), **env: str) -> Table:
        """Times the widths that Tarn chooses, and adds the code of the others."""
        table = self.run_tarn(runs, noted=noted, **env)
        for simd in WIDTHS:
            forced = self.run_tarn(1, '--simd', str(simd), noted=noted, **env)
            for name in table.pipelines.keys() & forced.pipelines.keys():
                table.pipelines[name].notes += forced.pipelines[name].notes
                for stage, widths in forced.pipelines[name].shaders.items():
                    table.pipelines[name].shaders[stage].update(widths)
        return table
