"""What `tarn run` does to the command that it starts. vulkan_test.c has the GPU's side."""

import json
import os
import shutil
import signal
import unittest
from pathlib import Path

from harness import ToolTest, run, tarn

RUN = ('run', '--driver', 'anv')
PRELOAD = Path(os.environ['TARN']).resolve().with_name('libtarn-preload.so')
VARIABLES = ('VK_DRIVER_FILES', 'VK_ICD_FILENAMES', 'INTEL_DEBUG', 'MESA_VK_WSI_DEBUG',
             'TARN_PLATFORM', 'GALLIUM_DRIVER', 'MESA_LOADER_DRIVER_OVERRIDE')

# A library that is built with AddressSanitizer brings it into programs that are not.
os.environ['ASAN_OPTIONS'] = 'verify_asan_link_order=0:detect_leaks=0'
for variable in VARIABLES:
    os.environ.pop(variable, None)


def manifest(library):
    return json.dumps({'ICD': {'library_path': library}})


class RunTest(ToolTest):
    def environment(self, *options, **env):
        """What a grandchild sees."""
        output = self.succeed(*RUN, *options, '--', 'sh', '-c', 'env -0; true', env=env)
        return dict(entry.partition('=')[::2] for entry in os.fsdecode(output).split('\0'))

    def test_it_sets_up_the_environment(self):
        seen = self.environment()
        self.assertEqual(seen['TARN_PLATFORM'], 'tgl')
        self.assertIn(str(PRELOAD), seen['LD_PRELOAD'])
        self.assertIn('libvulkan_intel.so', Path(seen['VK_DRIVER_FILES']).read_text())
        self.assertEqual(seen['MESA_VK_WSI_DEBUG'], 'sw')
        self.assertEqual(self.environment('-p', 'skl')['TARN_PLATFORM'], 'skl')

    def test_an_exported_platform_holds_unless_one_is_given(self):
        self.assertEqual(self.environment(TARN_PLATFORM='skl')['TARN_PLATFORM'], 'skl')
        self.assertEqual(self.environment('-p', 'tgl', TARN_PLATFORM='skl')['TARN_PLATFORM'], 'tgl')

    def test_the_default_is_tarns_driver_without_a_preload(self):
        output = self.succeed('run', '-p', 'skl', '--simd', '16', '--', 'env').decode()
        manifest = PRELOAD.parent.parent / 'vulkan/tarn_icd.json'
        self.assertLessEqual({f'VK_DRIVER_FILES={manifest}', 'TARN_PLATFORM=skl', 'TARN_SIMD=16'},
                             set(output.splitlines()))
        self.assertNotIn(PRELOAD.name, output)

    def test_it_keeps_the_users_own_settings(self):
        seen = self.environment(INTEL_DEBUG='bat', LD_PRELOAD='libz.so.1')
        self.assertEqual(seen['INTEL_DEBUG'], 'bat,noccs,nofc,nohiz')
        self.assertEqual(seen['LD_PRELOAD'], f'libz.so.1:{PRELOAD}')

    def test_zink_can_present_and_take_the_gpu(self):
        for variable in ('GALLIUM_DRIVER', 'MESA_LOADER_DRIVER_OVERRIDE'):
            seen = self.environment(LIBGL_ALWAYS_SOFTWARE='1', **{variable: 'zink'})
            self.assertEqual(seen['MESA_LOADER_DRIVER_OVERRIDE'], 'zink')
            self.assertNotIn('LIBGL_ALWAYS_SOFTWARE', seen)

    def test_other_opengl_drivers_are_left_alone(self):
        seen = self.environment(LIBGL_ALWAYS_SOFTWARE='1', GALLIUM_DRIVER='llvmpipe')
        self.assertNotIn('MESA_LOADER_DRIVER_OVERRIDE', seen)
        self.assertEqual(seen['LIBGL_ALWAYS_SOFTWARE'], '1')

    def test_it_takes_a_named_anv_and_no_other_driver(self):
        self.write('new.json', manifest('/opt/mesa/libvulkan_intel.so'))
        self.write('other.json', manifest('libvulkan_lvp.so'))
        for variable in VARIABLES[:2]:
            seen = self.environment(**{variable: 'other.json:missing.json:new.json'})
            self.assertEqual(seen['VK_DRIVER_FILES'], os.path.realpath('new.json'))
        self.assertEqual(self.environment(VK_DRIVER_FILES='other.json')['VK_DRIVER_FILES'],
                         self.environment()['VK_DRIVER_FILES'])

    def test_it_passes_on_arguments_input_and_status(self):
        script = self.write_script('a script', 'printf "%s|" "$@"; cat; exit 42\n')
        result = tarn(*RUN, f'./{script}', '-p', 'a b', '--', '$x', input=b'in')
        self.assertEqual((result.returncode, result.stdout), (42, b'-p|a b|--|$x|in'))
        self.assertEqual(tarn(*RUN, '--', 'sh', '-c', 'kill $$').returncode, -signal.SIGTERM)

    def test_the_command_inherits_no_ignored_signal(self):
        command = ['grep', 'SigIgn', '/proc/self/status']
        self.assertEqual(self.succeed(*RUN, '--', *command), run(command).stdout)

    def test_it_works_from_a_folder_with_a_space(self):
        os.mkdir('a folder')
        shutil.copy(PRELOAD, 'a folder')
        program = shutil.copy(os.environ['TARN'], 'a folder')
        result = run([program, *RUN, '--', 'cat', '/proc/self/maps'])
        self.assertEqual(result.stderr, b'')
        self.assertIn(b'a folder/libtarn-preload.so', result.stdout)

    def test_a_missing_command_is_named(self):
        self.refuse('no-such-program: No such file', *RUN, '--', 'no-such-program')

    def test_bad_usage_runs_nothing(self):
        touch = ('--', 'touch', 'ran')
        for arguments, complaint in (
                (('run', '--simd', '4', *touch), "not '4'"),
                ((*RUN, '--simd', '8', *touch), 'not for anv'),
                (('run', '--driver', 'radv', *touch), "not 'radv'"),
                ((*RUN, '-p', 'icl', *touch), "not 'icl'"),
                ((*RUN, '--'), 'needs a command')):
            result = tarn(*arguments)
            self.assertEqual(result.returncode, 2)
            self.assertIn(complaint, result.stderr.decode())
        self.assertFalse(os.path.exists('ran'))


if __name__ == '__main__':
    unittest.main()
