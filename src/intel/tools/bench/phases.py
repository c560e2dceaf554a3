"""Where Tarn's compile time goes, from TARN_DEBUG=time."""

import collections
import re

from .client import Client, Failure
from .markdown import print_heading, print_table

OUTSIDE = 'parsing and the driver'


def phases_of(line: str) -> dict[str, float]:
    return {phase: int(ns) / 1e6 for phase, ns in re.findall(r'(\w+)=(\d+)', line)}


def print_phases(client: Client) -> None:
    print_heading('Time for each phase')
    table = client.run_tarn(client.runs, noted=('; nanoseconds ',), TARN_DEBUG='time')
    totals: dict[str, float] = collections.defaultdict(float)
    for name, pipeline in table.pipelines.items():
        if not pipeline.notes:
            raise Failure(f'Tarn printed no times for {name}')
        # The compile after the timed ones is for the statistics.
        best = min(map(phases_of, pipeline.notes[:client.runs]), key=lambda ms: sum(ms.values()))
        totals[OUTSIDE] += pipeline.cpu_ms - sum(best.values())
        for phase, ms in best.items():
            totals[phase] += ms

    whole = sum(totals.values())
    print_table(('Phase', 'CPU ms', 'Share'),
                [(phase, ms, f'{ms / whole:.0%}') for phase, ms in totals.items()])
