"""The command streamer's own packets, and those of the compute pipeline."""

from layout import command, mi

LAYOUTS = [
    command('noop', 'MI_NOOP', mi(0x00), 1, exact=True),
]
