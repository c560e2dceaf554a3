"""The subcommands of tarn and their options.

The parser's tables, --help, the man page and the shell completions are all made from this.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Option:
    flag: str
    # What it takes: nothing, words to choose from as in 'a|b', or a placeholder.
    value: str
    help: str
    repeats: bool = False

    @property
    def is_long(self) -> bool:
        return self.flag.startswith('--')

    @property
    def usage(self) -> str:
        return f'{self.flag} {self.value}'.strip()

    @property
    def choices(self) -> list[str]:
        return self.value.split('|') if '|' in self.value else []

    @property
    def takes_file(self) -> bool:
        return self.value in ('FILE', 'OUT')

    @property
    def takes_folder(self) -> bool:
        return self.value == 'FOLDER'


@dataclass(frozen=True)
class Command:
    name: str
    operands: str
    summary: str
    details: str
    options: list[Option]

    @property
    def runs_program(self) -> bool:
        return 'COMMAND' in self.operands


PLATFORM = Option('-p', 'skl|tgl', 'Skylake (Gen9) or Tiger Lake (Gen12, the default)')
SIMD = Option('--simd', '8|16|32', 'the SIMD width of fragment and compute shaders')

COMMANDS = [
    Command(
        'compile', 'FILE-OR-FOLDER...', 'compiles shaders to machine code',
        'It reads SPIR-V, its assembly (.spvasm), GLSL (.vert, .frag, .comp, or NAME.frag.glsl) '
        'and HLSL (NAME.frag.hlsl). A FILE of - is standard input.',
        [
            PLATFORM,
            Option('--entry', 'NAME', 'compile this entry point only'),
            SIMD,
            Option('--spec', 'ID=VALUE', 'set a specialization constant', repeats=True),
            Option('-D', 'NAME[=VALUE]', 'define a macro for GLSL and HLSL', repeats=True),
            Option('-I', 'FOLDER', 'also look there for included files', repeats=True),
            Option('--stage', 'vert|tesc|tese|geom|frag|comp',
                   'the stage of source text whose name tells none'),
            Option('--link', '', 'join the shaders into one graphics pipeline'),
            Option('-o', 'OUT', "write one kernel's raw machine code"),
            Option('-S', '', 'print assembly, with the source lines'),
            Option('--html', 'OUT', 'write a page that links source, IR and assembly'),
            Option('--stats', '', 'print statistics'),
            Option('--json', '', 'print statistics and errors as JSON'),
            Option('-j', 'N', 'compile on N threads; the default is one for each core'),
        ]),
    Command(
        'diff', 'OLD.json NEW.json', 'lists the shaders that are helped and hurt',
        'It reads two outputs of compile --json.',
        [
            Option('--max', 'LIMIT', 'fail if a shader grows by more, as in cycles=5%',
                   repeats=True),
            Option('--max-total', 'LIMIT', 'fail if the sum over all shaders grows by more',
                   repeats=True),
        ]),
    Command(
        'disasm', 'FILE...', 'prints raw machine code as assembly',
        'It takes one file, or several with --cycles.',
        [
            PLATFORM,
            Option('--cycles', '', 'estimate the cycles of machine code, with a model'),
        ]),
    Command(
        'run', '-- COMMAND...', 'runs a Vulkan program on a simulated GPU',
        "It passes on the program's status.",
        [
            PLATFORM,
            Option('--driver', 'tarn|anv', "Tarn's driver (the default) or Mesa's ANV"),
            SIMD,
            Option('--check', '', "report what the program's shaders do wrong"),
            Option('--sarif', 'OUT', 'also write the findings as SARIF'),
            Option('--suppress', 'RULE[:FILE[:LINE]]', 'leave such findings out', repeats=True),
            Option('--suppressions', 'FILE', 'leave out the findings named on its lines',
                   repeats=True),
        ]),
    Command(
        'sweep', '-- COMMAND...', 'runs a program under each behaviour that an Intel GPU may show',
        'It names the first draw or dispatch whose output differs.',
        [
            Option('--skip', 'NAME,...', 'leave these behaviours out', repeats=True),
            Option('--pictures', 'FOLDER', 'where to put pictures of differences'),
        ]),
]
