"""Prints files as C strings: page.css becomes page_css."""

import sys
from pathlib import Path


def main() -> None:
    for path in map(Path, sys.argv[1:]):
        values = ','.join(map(str, path.read_bytes() + b'\0'))
        print(f'static const unsigned char {path.name.replace(".", "_")}[] = {{{values}}};')


if __name__ == '__main__':
    main()
