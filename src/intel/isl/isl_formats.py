"""The hardware's surface formats. Prints their enum, or with `table`, their layouts.

A plain format's name lists its channels from the lowest bit up, so the name is its layout.
"""
import re
import sys
from typing import Iterator, NamedTuple


class Channel(NamedTuple):
    name: str
    type: str
    start: int
    bits: int


class Format(NamedTuple):
    name: str
    number: int
    bytes: int
    channels: list[Channel]
    codec: str = 'PLAIN'
    block: tuple[int, int] = (1, 1)


# For each set of channels, the hardware's number for each way to read them.
PLAIN = {
    'R8': 'UNORM 320 SNORM 321 SINT 322 UINT 323 SSCALED 329 USCALED 330',
    'R8G8': 'UNORM 262 SNORM 263 SINT 264 UINT 265 SSCALED 284 USCALED 285',
    'R8G8B8': 'UNORM 403 SNORM 404 SINT 457 UINT 456 SSCALED 405 USCALED 406 SRGB 424',
    'R8G8B8A8': 'UNORM 199 SNORM 201 SINT 202 UINT 203 SSCALED 244 USCALED 245 SRGB 200',
    'R8G8B8X8': 'UNORM 235 SRGB 236',
    'B8G8R8A8': 'UNORM 192 SRGB 193',
    'B8G8R8X8': 'UNORM 233 SRGB 234',
    'A8': 'UNORM 324',
    'L8': 'UNORM 326 SRGB 332',
    'L8A8': 'UNORM 276 SRGB 280',
    'R16': 'UNORM 266 SNORM 267 SINT 268 UINT 269 SSCALED 286 USCALED 287 FLOAT 270',
    'R16G16': 'UNORM 204 SNORM 205 SINT 206 UINT 207 SSCALED 246 USCALED 247 FLOAT 208',
    'R16G16B16': 'UNORM 412 SNORM 413 SINT 433 UINT 432 SSCALED 414 USCALED 415 FLOAT 411',
    'R16G16B16A16': 'UNORM 128 SNORM 129 SINT 130 UINT 131 SSCALED 147 USCALED 148 FLOAT 132',
    'R16G16B16X16': 'UNORM 142 FLOAT 143',
    'R24X8': 'UNORM 217',
    'R32': 'UNORM 241 SNORM 242 SINT 214 UINT 215 SSCALED 248 USCALED 249 FLOAT 216',
    'R32G32': 'UNORM 139 SNORM 140 SINT 134 UINT 135 SSCALED 149 USCALED 150 FLOAT 133',
    'R32G32B32': 'UNORM 67 SNORM 68 SINT 65 UINT 66 SSCALED 69 USCALED 70 FLOAT 64',
    'R32G32B32A32': 'UNORM 3 SNORM 4 SINT 1 UINT 2 SSCALED 7 USCALED 8 FLOAT 0',
    'R32G32B32X32': 'FLOAT 6',
    'R64': 'PASSTHRU 161',
    'R64G64': 'PASSTHRU 33',
    'R64G64B64': 'PASSTHRU 445',
    'R64G64B64A64': 'PASSTHRU 444',
    'R10G10B10A2': 'UNORM 194 SNORM 435 SINT 438 UINT 196 SSCALED 437 USCALED 436 SRGB 195',
    'B10G10R10A2': 'UNORM 209 SNORM 439 SINT 443 UINT 442 SSCALED 441 USCALED 440 SRGB 210',
    'B10G10R10X2': 'UNORM 238',
    'R11G11B10': 'FLOAT 211',
    'B5G6R5': 'UNORM 256 SRGB 257',
    'B5G5R5A1': 'UNORM 258 SRGB 259',
    'B5G5R5X1': 'UNORM 282 SRGB 283',
    'A1B5G5R5': 'UNORM 292',
    'B4G4R4A4': 'UNORM 260 SRGB 261',
    'A4B4G4R4': 'UNORM 293',
}

# Blocks of 4 by 4 texels: bytes, the channels they decode to, and the numbers as above.
BLOCKS = {
    'BC1_RGB': (8, 'RGB', 'UNORM 401 SRGB 384'),
    'BC1': (8, 'RGBA', 'UNORM 390 SRGB 395'),
    'BC2': (16, 'RGBA', 'UNORM 391 SRGB 396'),
    'BC3': (16, 'RGBA', 'UNORM 392 SRGB 397'),
    'BC4': (8, 'R', 'UNORM 393 SNORM 409'),
    'BC5': (16, 'RG', 'UNORM 394 SNORM 410'),
    'BC6H_SIGNED': (16, 'RGB', 'FLOAT 417'),
    'BC6H': (16, 'RGB', 'FLOAT 420'),
    'BC7': (16, 'RGBA', 'UNORM 418 SRGB 419'),
    'ETC2_RGB': (8, 'RGB', 'UNORM 426 SRGB 431'),
    'ETC2_RGBA1': (8, 'RGBA', 'UNORM 448 SRGB 449'),
    'ETC2_RGBA': (16, 'RGBA', 'UNORM 450 SRGB 451'),
    'EAC_R': (8, 'R', 'UNORM 427 SNORM 429'),
    'EAC_RG': (16, 'RG', 'UNORM 428 SNORM 430'),
}

# ASTC's number holds a code for each side of the block.
ASTC_SIDES = {4: 0, 5: 1, 6: 2, 8: 4, 10: 6, 12: 7}
ASTC_BLOCKS = [(4, 4), (5, 4), (5, 5), (6, 5), (6, 6), (8, 5), (8, 6), (8, 8), (10, 5), (10, 6),
               (10, 8), (10, 10), (12, 10), (12, 12)]


def variants(text: str) -> Iterator[tuple[str, int]]:
    words = text.split()
    return zip(words[::2], map(int, words[1::2]))


def channel(name: str, kind: str, start: int = 0, bits: int = 0) -> Channel:
    return Channel(name, 'UNORM' if (name, kind) == ('A', 'SRGB') else kind, start, bits)


def plain(layout: str, kind: str, number: int) -> Format:
    channels, start = [], 0
    for name, bits in re.findall(r'([A-Z])(\d+)', layout):
        for copy in 'RGB' if name == 'L' else name:  # Luminance is grey.
            channels.append(channel(copy, kind, start, int(bits)))
        start += int(bits)
    return Format(f'{layout}_{kind}', number, start // 8, channels)


def formats() -> Iterator[Format]:
    for layout, text in PLAIN.items():
        for kind, number in variants(text):
            yield plain(layout, kind, number)
    for codec, (size, names, text) in BLOCKS.items():
        for kind, number in variants(text):
            yield Format(f'{codec}_{kind}', number, size, [channel(n, kind) for n in names], codec,
                         (4, 4))
    for width, height in ASTC_BLOCKS:
        for kind, first in variants('SRGB 512 FLOAT 576'):
            yield Format(f'ASTC_{width}X{height}_{kind}',
                         first + 8 * ASTC_SIDES[width] + ASTC_SIDES[height], 16,
                         [channel(n, kind) for n in 'RGBA'], 'ASTC', (width, height))
    for codec, number in variants('YUYV 386 UYVY 400 YVYU 399 VYUY 387'):
        yield Format(f'{codec}_UNORM', number, 4, [channel(n, 'UNORM') for n in 'RGB'], codec,
                     (2, 1))
    yield plain('R9G9B9E5', 'FLOAT', 237)._replace(codec='SHARED_EXPONENT')
    yield plain('R32G32', 'FLOAT', 151)._replace(name='R32G32_FLOAT_LD')
    yield Format('RAW', 511, 1, [])


def print_enums() -> None:
    print('#pragma once\n\nenum isl_format {')
    for f in formats():
        print(f'   ISL_FORMAT_{f.name} = {f.number},')
    print(f'   ISL_FORMAT_LIMIT = {max(f.number for f in formats()) + 1},')
    print('};\n\nenum isl_codec {')
    for codec in dict.fromkeys(f.codec for f in formats()):
        print(f'   ISL_CODEC_{codec},')
    print('};')


def print_floats(name: str, values: list[float]) -> None:
    print(f'\nconst float {name}[] = {{', *(f'   {v.hex()}f,' for v in values), '};', sep='\n')


def print_table() -> None:
    print('#include "intel/isl/isl.h"\n')
    print('const struct isl_format_info isl_format_table[ISL_FORMAT_LIMIT] = {')
    for f in formats():
        channels = ''.join(f'.channels[{"RGBA".index(c.name)}] = {{ISL_{c.type}, {c.start}, '
                           f'{c.bits}}}, ' for c in f.channels if c.name in 'RGBA')
        kind = f.channels[0].type if f.channels else 'UINT'
        print(f'   [ISL_FORMAT_{f.name}] = {{.name = "{f.name}", .format = {f.number}, '
              f'.codec = ISL_CODEC_{f.codec}, .type = ISL_{kind}, .bytes = {f.bytes}, '
              f'.block_width = {f.block[0]}, .block_height = {f.block[1]}, {channels}}},')
    print('};')
    fractions = [i / 255 for i in range(256)]
    print_floats('isl_unorm8_to_float', fractions)
    print_floats('isl_srgb8_to_linear',
                 [v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in fractions])


if __name__ == '__main__':
    if sys.argv[1:] == ['table']:
        print_table()
    else:
        print_enums()
