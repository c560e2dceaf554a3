"""How Tarn's time and memory grow with the size of a shader."""

import ctypes
import dataclasses
import mmap
import statistics
import tempfile
from pathlib import Path
from typing import Iterator, Union

from .client import Client, Failure, Table, output_of
from .markdown import Row, print_heading, print_table
from .shapes import SHAPES, assembly

SIZES = (1_000, 10_000, 100_000)
RUNS_IN_A_ROUND = 5
PR_SET_THP_DISABLE = 41
# The kernel's figure for a peak varies by a quarter of what the smallest shader needs.
SMALL_MODULE_BYTES, SMALL_MODULE_RUNS = 100_000, 40


def assemble(folder: Path, shape: str, size: int) -> Path:
    source = folder / f'{shape}-{size}.spvasm'
    source.write_text(assembly(shape, size))
    module = source.with_suffix('.spv')
    output_of(['spirv-as', '--target-env', 'spv1.0', '-o', module, source])
    return module


def gnu_time(client: Client, module: Path, figure: str) -> int:
    """Not our own wait for the child, which would inherit Python's peak."""
    report = module.with_suffix('.usage')
    output_of(['time', '-f', figure, '-o', report, client.tarn, 'compile', '-p', client.platform,
               module])
    return int(report.read_text())


def peak_mib(client: Client, module: Path) -> float:
    runs = SMALL_MODULE_RUNS if module.stat().st_size < SMALL_MODULE_BYTES else client.runs
    return statistics.mean(gnu_time(client, module, '%M') for _ in range(runs)) / 2 ** 10


def touched_mib(client: Client, module: Path) -> float:
    """Exact, where the peak is not: without huge pages, each page faults once."""
    prctl = ctypes.CDLL(None).prctl
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0)
    try:
        return gnu_time(client, module, '%R') * mmap.PAGESIZE / 2 ** 20
    finally:
        prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0)


def best_times(client: Client) -> Table:
    """In rounds, so that a slow spell of the machine does not fall on one size alone."""
    best, *others = (client.run_tarn(RUNS_IN_A_ROUND) for _ in range(client.runs))
    if best.failures:
        raise Failure(f'Tarn did not compile {", ".join(best.failures)}')
    for name, pipeline in best.pipelines.items():
        pipeline.cpu_ms = min(table.pipelines[name].cpu_ms for table in (best, *others))
    return best


def figures_and_growth(columns: list[list[float]], row: int) -> Iterator[Union[float, str]]:
    for column in columns:
        yield column[row]
        yield f'{column[row] / column[0]:.1f}×'


def rows_of(client: Client, folder: Path, shape: str) -> list[Row]:
    modules = [assemble(folder, shape, size) for size in SIZES]
    manifest = folder / 'pipelines.txt'
    manifest.write_text(''.join(f'{module.stem} {module.name}\n' for module in modules))
    table = best_times(dataclasses.replace(client, manifest=manifest, only=''))

    pipelines = [table.pipelines[module.stem] for module in modules]
    columns = [[pipeline.cpu_ms for pipeline in pipelines]]
    for measure in (peak_mib, touched_mib):
        # The process's own megabytes would hide the growth.
        floor = measure(client, assemble(folder, shape, 0))
        columns.append([max(measure(client, module) - floor, 2 ** -10) for module in modules])
    return [(shape, SIZES[i], code['instructions'], *figures_and_growth(columns, i))
            for i, pipeline in enumerate(pipelines) for code in pipeline.shaders['comp'].values()]


def print_scaling(client: Client) -> None:
    print_heading('Scaling')
    with tempfile.TemporaryDirectory() as folder:
        rows = [row for shape in SHAPES for row in rows_of(client, Path(folder), shape)]
    print_table(('Shape', 'Size', 'Instructions', 'CPU ms', 'Growth', 'Peak MiB', 'Growth',
                 'Touched MiB', 'Growth'), rows)
