"""How Tarn's time and memory grow with the size of a shader."""

import dataclasses
import statistics
import tempfile
from pathlib import Path

from .client import Client, Failure, output_of
from .markdown import Row, print_heading, print_table
from .shapes import SHAPES, assembly

SIZES = (1_000, 10_000, 100_000)
# The kernel's figure for a peak varies by a quarter of what the smallest shader needs.
SMALL_MODULE_BYTES, SMALL_MODULE_RUNS = 100_000, 40


def assemble(folder: Path, shape: str, size: int) -> Path:
    source = folder / f'{shape}-{size}.spvasm'
    source.write_text(assembly(shape, size))
    module = source.with_suffix('.spv')
    output_of(['spirv-as', '--target-env', 'spv1.0', '-o', module, source])
    return module


def peak_kib(client: Client, module: Path) -> float:
    """Through GNU time, since a child of ours would inherit Python's own peak."""
    report = module.with_suffix('.peak')

    def once() -> int:
        output_of(['time', '-f', '%M', '-o', report, client.tarn, 'compile', '-p', client.platform,
                   module])
        return int(report.read_text())

    is_small = module.stat().st_size < SMALL_MODULE_BYTES
    return statistics.mean(once() for _ in range(SMALL_MODULE_RUNS if is_small else client.runs))


def rows_of(client: Client, folder: Path, shape: str) -> list[Row]:
    modules = [assemble(folder, shape, size) for size in SIZES]
    manifest = folder / 'pipelines.txt'
    manifest.write_text(''.join(f'{module.stem} {module.name}\n' for module in modules))
    table = dataclasses.replace(client, manifest=manifest, only='').run_tarn(client.runs)
    if table.failures:
        raise Failure(f'Tarn did not compile {", ".join(table.failures)}')

    # The process's own megabytes would hide the growth.
    floor = peak_kib(client, assemble(folder, shape, 0))
    peaks = [max(peak_kib(client, module) - floor, 1) / 1024 for module in modules]
    pipelines = [table.pipelines[module.stem] for module in modules]
    return [(shape, size, code['instructions'], pipeline.cpu_ms,
             f'{pipeline.cpu_ms / pipelines[0].cpu_ms:.1f}×', peak, f'{peak / peaks[0]:.1f}×')
            for size, pipeline, peak in zip(SIZES, pipelines, peaks)
            for code in pipeline.shaders['comp'].values()]


def print_scaling(client: Client) -> None:
    print_heading('Scaling')
    with tempfile.TemporaryDirectory() as folder:
        rows = [row for shape in SHAPES for row in rows_of(client, Path(folder), shape)]
    print_table(('Shape', 'Size', 'Instructions', 'CPU ms', 'Growth', 'Peak MiB', 'Growth'), rows)
