"""The packets and state of the 3D pipeline."""

from layout import command

LAYOUTS = [
    command('sample_mask', '3DSTATE_SAMPLE_MASK', 0x7818, 2, 'mask 1.15:0'),
]
