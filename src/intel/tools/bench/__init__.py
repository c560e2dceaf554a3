"""The measurements behind bin/benchmark. docs/performance.md has their methods."""
