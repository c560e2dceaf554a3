"""Tarn as others get it: from a package of this build, unpacked elsewhere, and as a subproject."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import EXAMPLE, ROOT, ToolTest, run

PROGRAM = ROOT / 'docs/examples/library.c'
IS_SANITIZED = os.environ['SANITIZERS'] != 'none'


def output_of(*command, **options):
    result = run(command, **options)
    assert result.returncode == 0, (result.stdout + result.stderr).decode()
    return result.stdout.decode()


class Package(ToolTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        name = output_of(ROOT / 'bin/build-deb', os.environ['BUILD'], cwd=folder.name).strip()
        cls.package = Path(folder.name, name)
        cls.root = Path(folder.name, 'a root').resolve()
        output_of('dpkg-deb', '--extract', cls.package, cls.root)
        cls.prefix = cls.root / os.environ['PREFIX'].lstrip('/')
        cls.tarn = cls.prefix / 'bin/tarn'

    def installed(self, name):
        [path] = self.root.rglob(name)
        return path

    def exports(self, name):
        """Names that start with an underscore are the toolchain's."""
        listing = output_of('nm', '--dynamic', '--defined-only', self.installed(name))
        return set(re.findall(r' ([^_\s]\S*)$', listing, re.MULTILINE))

    def test_it_has_the_manual_and_the_completions(self):
        for name in ['man/man1/tarn.1.gz', 'bash-completion/completions/tarn.bash', 'zsh/*/_tarn',
                     'doc/tarn/driver.md', 'doc/tarn/examples/library.c']:
            self.assertEqual(len(list(self.prefix.glob('share/' + name))), 1, name)

    def test_it_names_its_version_and_what_it_needs(self):
        version = output_of(self.tarn, '--version').split()[1]
        self.assertEqual(output_of('dpkg-deb', '--field', self.package, 'Version').strip(), version)
        depends = output_of('dpkg-deb', '--field', self.package, 'Depends')
        for name in 'libc6', 'libjansson4', 'libxcb1', 'glslang-tools', 'spirv-tools':
            self.assertIn(name, depends)

    def test_only_public_symbols_are_exported(self):
        public = re.findall(r'\b(tarn_\w+)\((?!\))', self.installed('tarn.h').read_text())
        self.assertEqual(self.exports('libtarn.so.0'), set(public))
        self.assertEqual(self.exports('libvulkan_tarn.so'),
                         {'vk_icdGetInstanceProcAddr', 'vk_icdGetPhysicalDeviceProcAddr',
                          'vk_icdNegotiateLoaderICDInterfaceVersion'})
        self.assertEqual(self.exports('libtarn-preload.so'),
                         {'ioctl', 'drmGetDevice2', 'drmGetDevices2'})

    def test_the_loader_finds_nothing_unasked(self):
        self.assertEqual(list(self.root.rglob('vulkan')), [])
        self.assertEqual(list(self.root.rglob('etc')), [])
        self.assertEqual(self.installed('*.json').parent.name, 'tarn')

    def test_the_command_compiles(self):
        self.assertEqual(output_of(self.tarn, 'compile', '-S', EXAMPLE),
                         self.succeed('compile', '-S', EXAMPLE).decode())

    def test_run_uses_the_files_that_came_with_it(self):
        self.assertEqual(output_of(self.tarn, 'run', 'printenv', 'VK_DRIVER_FILES').strip(),
                         str(self.installed('tarn_icd.json')))
        self.assertIn(str(self.installed('libtarn-preload.so').parent),
                      output_of(self.tarn, 'run', '--driver', 'anv', 'printenv', 'LD_LIBRARY_PATH',
                                env={'ASAN_OPTIONS': 'verify_asan_link_order=0:detect_leaks=0'}))

    @unittest.skipIf(IS_SANITIZED, 'a plain program cannot load a sanitized driver')
    def test_vulkaninfo_sees_the_gpu(self):
        summary = output_of(self.tarn, 'run', '--', 'vulkaninfo', '--summary', env={'DISPLAY': ''})
        self.assertRegex(summary, r'driverName += (?i:tarn)')

    def test_the_example_builds_through_pkg_config(self):
        os.symlink(self.prefix, 'prefix')
        flags = output_of('pkg-config', '--define-variable=prefix=prefix', '--cflags', '--libs',
                          'tarn', env={'PKG_CONFIG_LIBDIR': str(self.installed('tarn.pc').parent)})
        sanitize = ['-fsanitize=' + os.environ['SANITIZERS']] if IS_SANITIZED else []
        compiler = shlex.split(os.environ['COMPILER'])
        output_of(*compiler, *sanitize, PROGRAM, *shlex.split(flags), '-o', 'example')

        env = {'LD_LIBRARY_PATH': str(self.installed('libtarn.so.0').parent)}
        self.assertEqual(output_of('./example', input=Path(self.assemble()).read_bytes(), env=env),
                         self.succeed('compile', '-S', '--entry', 'vs', 'both.spv').decode())
        result = run(['./example'], input=b'not a module, though long enough', env=env)
        self.assertEqual((result.returncode, result.stdout), (1, b''))
        self.assertIn(b'SPIR-V', result.stderr)


@unittest.skipIf(IS_SANITIZED, 'it uses nothing of this build')
class Subproject(ToolTest):
    def make_repository(self):
        shutil.copytree(ROOT / 'src', 'origin/src')
        for name in 'meson.build', 'meson_options.txt':
            shutil.copy(ROOT / name, 'origin')
        env = {'GIT_CONFIG_GLOBAL': os.devnull, 'GIT_CONFIG_NOSYSTEM': '1'}
        for command in ('init -b main', 'add .', 'commit -m all'):
            output_of('git', '-c', 'user.name=test', '-c', 'user.email=test', *command.split(),
                      cwd='origin', env=env)
        return Path('origin').resolve().as_uri()

    def test_the_manual_s_parent_project_gets_only_the_library(self):
        """To save time it compiles the parent and one file of Tarn's, and links nothing."""
        manual = (ROOT / 'docs/install.md').read_text()
        wrap, project = re.findall(r'```(?:ini|meson)\n(.*?)```', manual, re.DOTALL)
        self.write('app/subprojects/tarn.wrap', wrap.replace('URL', self.make_repository()))
        self.write('app/meson.build', project)
        shutil.copy(PROGRAM, 'app')
        output_of('meson', 'setup', 'build', 'app', '--force-fallback-for=tarn', '-Dc_std=c99',
                  '-Dwerror=true', '--fatal-meson-warnings')

        installed = json.loads(Path('build/meson-info/intro-installed.json').read_text())
        self.assertEqual({Path(path).name for path in installed.values()},
                         {'libtarn.so', 'libtarn.so.0', 'tarn.h', 'tarn.pc'})
        subprocess.run(['ninja', '--quiet', '-C', 'build', '../app/library.c^',
                        '../app/subprojects/tarn/src/util/arena.c^'], check=True)


if __name__ == '__main__':
    unittest.main()
