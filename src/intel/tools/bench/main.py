"""Prints Tarn's compile time and code beside those of Mesa's ANV, over a corpus."""

import argparse
import dataclasses
import sys
from pathlib import Path

from . import comparison, frames, machine_code, phases, plot, scaling
from .client import Client, Failure, Table, output_of, parse_table
from .markdown import print_heading

BUILD = Path(__file__).resolve().parents[4] / 'bin/build'
SECTIONS = {
    'one-width': 'the time with ANV held to SIMD16',
    'phases': "the time for each of Tarn's phases",
    'scaling': 'the time and memory for generated shaders of three sizes',
    'iga': "check the counts against iga64's listing",
    'cycles': "one model's estimates for both drivers' machine code",
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def manifest_of(text: str) -> Path:
    return (Path(text, 'pipelines.txt') if Path(text).is_dir() else Path(text)).resolve()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add('corpus', type=manifest_of, help='a folder that holds pipelines.txt, or such a manifest')
    add('-p', dest='platform', choices=['tgl', 'skl'], default='tgl')
    add('-n', dest='runs', type=positive, default=5, help='take the best of this many (5)')
    add('--only', metavar='PREFIX', default='', help='only pipelines whose name starts so')
    add('--worst', metavar='N', type=positive, help='list the N worst in instructions and cycles')
    add('--tarn', metavar='PATH', help="another build's tarn command")
    add('--peer', metavar='PATH', type=Path, help='pipeline-stats (CORPUS/../peer/pipeline-stats)')
    add('--anv-results', metavar='TSV', type=Path,
        help="reuse pipeline-stats' saved output for the corpus instead of running ANV")

    add = parser.add_argument_group('more tables').add_argument
    add('--large', metavar='CORPUS', type=manifest_of, help='a second corpus, with its own totals')
    add('--second-anv', metavar='SUITE', help='code beside the better of ANV and that of a suite')
    add('--frames', metavar='LIST', type=Path, help='what these commands execute on the simulator')
    add('--plot', metavar='SVG', type=Path, help="draw each pipeline's two times")
    for name, what in SECTIONS.items():
        add(f'--{name}', action='store_true', help=what)
    add('--all', action='store_true', help=f'all of --{", --".join(SECTIONS)}')

    args = parser.parse_args()
    for name in SECTIONS if args.all else ():
        setattr(args, name.replace('-', '_'), True)
    return args


def make_client(args: argparse.Namespace) -> Client:
    peer = (args.peer or args.corpus.parent.parent / 'peer/pipeline-stats').absolute()
    for manifest in args.corpus, args.large:
        if manifest and not manifest.is_file():
            raise Failure(f'there is no {manifest}')
    if not peer.is_file():
        raise Failure(f'there is no {peer}; name pipeline-stats with --peer')
    tarn = args.tarn or output_of([BUILD, 'tarn', 'libtarn-preload.so',
                                   '../vulkan/libvulkan_tarn.so']).rstrip('\n')
    return Client(tarn, peer, args.platform, args.corpus, args.only, args.runs)


def compare(client: Client, saved: Path | None, worst: int) -> tuple[Table, Table]:
    tarn = client.tarn_at_all_widths(client.runs)
    anv = (parse_table(saved.read_text('utf-8-sig', 'replace'), str(saved), client.only)
           if saved else client.run_anv(client.runs))
    print(f'Tarn: {tarn.title}\nANV: {anv.title}')
    if saved:
        print(f'ANV was not run: its figures are those saved in {saved}.')
    print(f'{len(tarn.pipelines.keys() & anv.pipelines.keys())} of '
          f'{len(tarn.pipelines) + len(tarn.failures)} pipelines compile in both. '
          f'Times are the best of {client.runs}.\n')
    comparison.compare(tarn, anv, worst)
    return tarn, anv


def measure_code(client: Client, args: argparse.Namespace) -> None:
    tarn, anv = machine_code.tarn_code(client), machine_code.anv_code(client)
    if args.cycles:
        machine_code.compare_cycles(client, tarn, anv, args.worst)
    if args.iga and not machine_code.check_counts(client.platform, {'Tarn': tarn, 'ANV': anv}):
        raise Failure("Tarn's counts are not those of iga64's listing")


def measure(args: argparse.Namespace) -> None:
    client = make_client(args)
    commands = frames.read_commands(args.frames) if args.frames else {}

    tarn, anv = compare(client, args.anv_results, args.worst)
    series = {'corpus': comparison.times_of(tarn, anv)}
    if args.one_width:
        comparison.compare_with_one_width(client, tarn)
    if args.second_anv:
        comparison.compare_with_better(client, tarn, anv, args.second_anv)
    if args.large:
        print_heading('Large shaders')
        large = dataclasses.replace(client, manifest=args.large, only='')
        series['large shaders'] = comparison.times_of(*compare(large, None, args.worst))
    if args.plot:
        plot.write_plot(args.plot, series)
    if args.phases:
        phases.print_phases(client)
    if args.scaling:
        scaling.print_scaling(client)
    if commands:
        frames.print_frames(client, commands)
    if args.iga or args.cycles:
        measure_code(client, args)


def main() -> None:
    try:
        measure(parse_arguments())
    except (Failure, OSError) as error:
        sys.exit(f'benchmark: {error}')
