"""Random draws on the simulator, through either driver, must give the same pictures as lavapipe."""

import itertools
import os
import unittest
from pathlib import Path

from harness import PLATFORMS, ToolTest, run, tarn

SCENES = os.environ['VULKAN_SCENES']
LAVAPIPE = ':'.join(map(str, Path('/usr/share/vulkan/icd.d').glob('lvp_icd*.json')))

# The drivers' leaks are not ours.
os.environ['ASAN_OPTIONS'] = 'verify_asan_link_order=0:detect_leaks=0'
os.environ['MESA_SHADER_CACHE_DISABLE'] = 'true'


class ScenesTest(ToolTest):
    def simulate(self, driver, platform, *arguments):
        result = tarn('run', '-p', platform, '--driver', driver, '--', SCENES, *arguments,
                      text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def test_both_platforms_agree_with_lavapipe(self):
        run([SCENES, 'record', 'pictures', '48', '1'], {'VK_DRIVER_FILES': LAVAPIPE}, check=True)
        for driver, platform in itertools.product(('anv', 'tarn'), PLATFORMS):
            self.assertEqual(self.simulate(driver, platform, 'compare', 'pictures', '48', '1'),
                             '48 of 48 scenes agree\n')

    def test_all_ways_of_making_views_agree(self):
        """ANV makes views by instancing on Gen9. Lavapipe 22.3 draws a second view wrongly."""
        self.simulate('anv', 'skl', 'record', 'pictures', '16', '2')
        for driver, platform in ('anv', 'tgl'), ('tarn', 'skl'), ('tarn', 'tgl'):
            self.assertEqual(self.simulate(driver, platform, 'compare', 'pictures', '16', '2'),
                             '16 of 16 scenes agree\n')


if __name__ == '__main__':
    unittest.main()
