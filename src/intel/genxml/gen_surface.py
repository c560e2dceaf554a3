"""Surface and sampler state."""

from layout import state

LAYOUTS = [
    state('binding_table_entry', 1, 'surface 0.31:6 address'),
]
