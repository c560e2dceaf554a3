<%!
def roff(text):
    return text.replace('-', r'\-').replace("'", r'\(aq')
%>\
.TH TARN 1 "" "Tarn ${version}" "User Commands"
.nh
.ad l
.SH NAME
tarn \- compile shaders for Intel GPUs, and run Vulkan programs on a simulated one
.SH SYNOPSIS
.nf
% for command in commands:
\fBtarn ${command.name}\fR [\fIOPTION\fR]... \fI${command.operands | roff}\fR
% endfor
\fBtarn \-\-help\fR | \fB\-\-version\fR
.fi
.SH DESCRIPTION
Tarn compiles shaders to machine code for Intel Gen9 (Skylake) and Gen12 (Tiger Lake) GPUs.
Its Vulkan driver runs that code on a simulator, so no Intel hardware is needed.
Cycle counts are a model's estimates.
% for command in commands:
.SS tarn ${command.name}
${command.summary[0].upper() + command.summary[1:] | roff}.
${command.details | roff}
%   for option in command.options:
.TP
\fB${option.flag | roff}\fR \fI${option.value | roff}\fR
${describe(option) | roff}
%   endfor
% endfor
.SH EXIT STATUS
0 when done, 1 for bad input or a finding, and 2 for bad usage.
.SH ENVIRONMENT
.TP
.B TARN_DEBUG
Flags that validate, time or print the compiler's steps.
.B TARN_DEBUG=help tarn
lists them.
.TP
.B TARN_PLATFORM
The GPU that
.B tarn run
simulates without
.BR \-p .
.PP
The driver's other variables are in
.I driver.md
of the manual.
.SH EXAMPLES
.nf
tarn compile \-S shader.frag
tarn run \-p skl \-\- vulkaninfo \-\-summary
.fi
.SH SEE ALSO
The manual, in
.I share/doc/tarn
under the prefix that Tarn is installed in.
