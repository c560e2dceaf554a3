"""Compile time and the drivers' own statistics, side by side."""

import collections
import sys
from dataclasses import dataclass

from .client import Client, Failure, Statistics, Table
from .markdown import Row, print_heading, print_table, ratio

TOTALS = ('instructions', 'sends', 'spills', 'fills')
NAMES_PER_CAUSE = 20

# The CPU milliseconds of Tarn and of ANV, by pipeline.
Times = dict[str, tuple[float, float]]


@dataclass
class Shader:
    """One stage of a pipeline that both compilers built."""
    pipeline: str
    stage: str
    tarn: dict[int, Statistics]
    anv: dict[int, Statistics]

    @property
    def name(self) -> str:
        return f'{self.pipeline} {self.stage}'

    @property
    def chosen(self) -> int:
        return next(iter(self.tarn))

    @property
    def shared_widths(self) -> list[int]:
        return sorted(self.tarn.keys() & self.anv.keys())

    def excess(self, simd: int) -> int:
        return self.tarn[simd]['instructions'] - self.anv[simd]['instructions']


Kernels = list[tuple[Shader, int]]


def shaders_of(tarn: Table, anv: Table) -> list[Shader]:
    return [Shader(name, stage, widths, anv.pipelines[name].shaders[stage])
            for name, ours in tarn.pipelines.items() if name in anv.pipelines
            for stage, widths in ours.shaders.items() if stage in anv.pipelines[name].shaders]


def kernels_of(shaders: list[Shader]) -> Kernels:
    return [(shader, simd) for shader in shaders for simd in shader.shared_widths]


def times_of(tarn: Table, anv: Table) -> Times:
    times = {name: (ours.cpu_ms, anv.pipelines[name].cpu_ms)
             for name, ours in tarn.pipelines.items() if name in anv.pipelines}
    if not times:
        raise Failure('there is no pipeline to compare')
    return times


def print_names(cause: str, names: list[str]) -> None:
    print(f'{cause}: {len(names)}')
    for name in sorted(names)[:NAMES_PER_CAUSE]:
        print(f'- {name}')
    if len(names) > NAMES_PER_CAUSE:
        print(f'- and {len(names) - NAMES_PER_CAUSE} more')
    print()


def print_left_out(tarn: Table, anv: Table) -> None:
    causes = collections.defaultdict(list)
    for side, table, other in ('Tarn', tarn, anv), ('ANV', anv, tarn):
        for name, cause in table.failures.items():
            causes[f'{side}: {cause}'].append(name)
        for name in other.pipelines.keys() - table.pipelines.keys() - table.failures.keys():
            causes[f'{side}: not in its table'].append(name)
    for cause, names in sorted(causes.items()):
        print_names(f'Left out, {cause}', names)


def print_times(times: Times) -> None:
    def row(label: str, ours: float, theirs: float) -> Row:
        return label, ours, theirs, f'{theirs / ours:.1f}' if ours else '-'

    worst = max(times, key=lambda name: times[name][0] / max(times[name][1], sys.float_info.min))
    print_table(('Compile time, CPU ms', 'Tarn', 'ANV', 'ANV ÷ Tarn'),
                [row(f'All {len(times)} pipelines', *map(sum, zip(*times.values()))),
                 row(f'The worst: {worst}', *times[worst])])


def totals(kernels: Kernels, column: str) -> tuple[int, int]:
    return (sum(shader.tarn[simd][column] for shader, simd in kernels),
            sum(shader.anv[simd][column] for shader, simd in kernels))


def print_code(title: str, kernels: Kernels) -> None:
    sums = {column.capitalize(): totals(kernels, column) for column in TOTALS}
    print_table((f'{len(kernels):,} kernels, {title}', 'Tarn', 'ANV', 'Tarn ÷ ANV'),
                [(label, *pair, ratio(*pair)) for label, pair in sums.items()])


def print_exceptions(shaders: list[Shader]) -> None:
    wide = [shader for shader in shaders if max(shader.anv) >= 16]
    print_names(f'At SIMD8, of the {len(wide)} shaders where ANV reaches SIMD16',
                [shader.name for shader in wide if shader.chosen == 8])
    print_names('Kernels that spill where ANV does not',
                [f'{shader.name} SIMD{simd}{"" if simd == shader.chosen else " (forced)"}, '
                 f'{shader.tarn[simd]["spills"]} spills' for shader, simd in kernels_of(shaders)
                 if shader.tarn[simd]['spills'] and not shader.anv[simd]['spills']])
    missing = [f'{shader.name} SIMD{simd}'
               for shader in shaders for simd in shader.anv.keys() - shader.tarn.keys()]
    if missing:
        print_names('Not compared, as Tarn has no kernel of that width', missing)


def print_worst(shaders: list[Shader], count: int) -> None:
    worst = [(shader, max(shader.shared_widths, key=shader.excess))
             for shader in shaders if shader.shared_widths]
    worst.sort(key=lambda pair: pair[0].excess(pair[1]), reverse=True)
    print_table(('Instructions', 'SIMD', 'Tarn', 'ANV', 'Excess'),
                [(shader.name, simd, shader.tarn[simd]['instructions'],
                  shader.anv[simd]['instructions'], f'{shader.excess(simd):+}')
                 for shader, simd in worst[:count]])


def compare(tarn: Table, anv: Table, worst: int) -> None:
    print_left_out(tarn, anv)
    print_times(times_of(tarn, anv))
    shaders = shaders_of(tarn, anv)
    print_code('at each width that ANV kept', kernels_of(shaders))
    print_code("at Tarn's choice of width",
               [(shader, shader.chosen) for shader in shaders if shader.chosen in shader.anv])
    print_exceptions(shaders)
    if worst:
        print_worst(shaders, worst)


def compare_with_one_width(client: Client, tarn: Table) -> None:
    print_heading('With ANV held to SIMD16')
    anv = client.run_anv(client.runs, INTEL_SIMD_DEBUG='fs16,cs16')
    print_left_out(tarn, anv)
    print_times(times_of(tarn, anv))


def compare_with_better(client: Client, tarn: Table, anv: Table, suite: str) -> None:
    print_heading('Beside the better of two releases of ANV')
    other = client.run_anv(1, ANV_SUITE=suite)
    print(f'ANV: {anv.title}\nOther: {other.title}\n')
    seconds = {(shader.name, simd): shader.anv[simd]
               for shader, simd in kernels_of(shaders_of(tarn, other))}
    kernels = [(shader, simd) for shader, simd in kernels_of(shaders_of(tarn, anv))
               if (shader.name, simd) in seconds]

    rows = []
    for column in TOTALS:
        ours, first = totals(kernels, column)
        second = sum(seconds[shader.name, simd][column] for shader, simd in kernels)
        rows.append((column.capitalize(), ours, first, second, ratio(ours, min(first, second))))
    print_table((f'{len(kernels):,} kernels that all three have', 'Tarn', 'ANV', 'Other',
                 'Tarn ÷ the better'), rows)
