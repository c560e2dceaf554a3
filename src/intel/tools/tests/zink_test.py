"""OpenGL programs on Tarn's driver, through the installed Zink."""

import os
import struct
import subprocess
import time
import unittest
from pathlib import Path

from harness import ToolTest

SIZE = 100
GPUS = {'skl': 'Skylake', 'tgl': 'Tiger Lake'}

# Of each pixel's bytes, the one that is bright on a gear of that colour.
BLUE, GREEN, RED = range(3)


def coloured_pixels(screen):
    """How many pixels of an XWD file have mostly blue, green and red."""
    data = screen.read_bytes()
    header = struct.unpack_from('>25I', data)
    pixels = list(struct.iter_unpack('BBBx', data[header[0] + 12 * header[19]:]))
    return [sum(pixel[channel] > 128 > sum(pixel) - pixel[channel] for pixel in pixels)
            for channel in (BLUE, GREEN, RED)]


class ZinkTest(ToolTest):
    def start(self, command, **options):
        process = self.enterContext(subprocess.Popen(command, **options))
        self.addCleanup(process.terminate)
        return process

    def start_server(self):
        """Returns its clients' environment. A server that used Zink would wait for itself."""
        env = {name: value for name, value in os.environ.items() if value != 'zink'}
        server = self.start(['Xvfb', '-displayfd', '1', '-nolisten', 'tcp', '-noreset', '-fbdir',
                             '.', '-screen', '0', f'{SIZE}x{SIZE}x24'],
                            env=env, stdout=subprocess.PIPE)
        return {**env, 'DISPLAY': f':{int(server.stdout.readline())}', 'GALLIUM_DRIVER': 'zink',
                'XDG_RUNTIME_DIR': os.getcwd(), 'MESA_SHADER_CACHE_DISABLE': 'true',
                'ASAN_OPTIONS': 'verify_asan_link_order=0:detect_leaks=0'}

    def test_zink_offers_opengl_4_6(self):
        env = self.start_server()
        for platform, gpu in GPUS.items():
            output = self.succeed('run', '-p', platform, '--', 'glxinfo', '-B', env=env).decode()
            self.assertRegex(output, f'renderer string: zink.*Tarn simulated {gpu}')
            self.assertIn('core profile version string: 4.6', output)

    def test_three_gears_reach_the_screen(self):
        env = self.start_server()
        gears = self.start([os.environ['TARN'], 'run', '--', 'glxgears', '-geometry',
                            f'{SIZE}x{SIZE}'], env=env, stdout=subprocess.DEVNULL)
        deadline = time.monotonic() + 60
        while min(counts := coloured_pixels(Path('Xvfb_screen0'))) < 100:
            self.assertIsNone(gears.poll())
            self.assertLess(time.monotonic(), deadline, counts)
            time.sleep(0.2)
        self.assertGreater(counts[RED], max(counts[BLUE], counts[GREEN]))


if __name__ == '__main__':
    unittest.main()
