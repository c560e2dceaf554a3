# Bash completion for tarn. Generated from its table of options.
<%text>
_tarn_offer() {
    mapfile -t COMPREPLY < <(compgen "$@" -- "$current")
}

# Whether the cursor is past tarn's own options. If so, operand is the first operand's index.
_tarn_is_past_options() {
    for ((operand = 2; operand < COMP_CWORD; operand++)); do
        case ${COMP_WORDS[operand]} in
        --) ((operand++)); return 0 ;;
        -*) [[ " $valued " != *" ${COMP_WORDS[operand]} "* ]] || ((operand++)) ;;
        *) [[ ! $runs_program ]] || return 0 ;;
        esac
        # Bash splits a word at = and :.
        [[ ${COMP_WORDS[operand]} != = ]] || ((operand++))
        while [[ ${COMP_WORDS[operand + 1]-} == [=:] ]]; do ((operand += 2)); done
    done
    return 1
}

_tarn() {
    local command=${COMP_WORDS[1]} current=${COMP_WORDS[COMP_CWORD]}
    local previous=${COMP_WORDS[COMP_CWORD - 1]} flags valued operand runs_program=
    COMPREPLY=()
    if [[ $current == = ]]; then
        current=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
</%text>
    if ((COMP_CWORD == 1)); then
        _tarn_offer -W '${' '.join(c.name for c in commands)} --help --version'
        return
    fi

    case $command in
% for command in commands:
    ${command.name})
        flags='${' '.join(o.flag for o in command.options)} --help'
        valued='${' '.join(o.flag for o in command.options if o.value)}'
%   if command.runs_program:
        runs_program=yes
%   endif
        ;;
% endfor
    *) return ;;
    esac

    if ! _tarn_is_past_options; then
        case "$command $previous" in
% for command in commands:
%   for option in command.options:
%     if option.choices:
        '${command.name} ${option.flag}') _tarn_offer -W '${' '.join(option.choices)}'; return ;;
%     elif option.takes_file or option.takes_folder:
        '${command.name} ${option.flag}') compopt -o ${'default' if option.takes_file else 'dirnames'}; return ;;
%     elif option.value:
        '${command.name} ${option.flag}') return ;;
%     endif
%   endfor
% endfor
        esac
        if [[ $current == -* ]]; then
            _tarn_offer -W "$flags"
            return
        fi
    fi

    if [[ $runs_program && $current != */* ]] && ((operand == COMP_CWORD)); then
        _tarn_offer -c
    else
        compopt -o default
    fi
}

complete -F _tarn tarn
