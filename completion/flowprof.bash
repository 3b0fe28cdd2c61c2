# Completion of flowprof for bash. It reads the commands and their flags from --help as it goes.
# shellcheck shell=bash

# The names in the rows "  name  what it is" of standard input.
_flowprof_names() {
    sed -n 's/^  \([a-z][a-z-]*\)  .*/\1/p'
}

_flowprof_offer() {
    mapfile -t COMPREPLY < <(compgen "$@")
}

# _flowprof_program INDEX WORD: completes the command line that begins at that index.
_flowprof_program() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    elif ((COMP_CWORD == $1)) && [[ $2 != */* ]]; then
        _flowprof_offer -c -- "$2"
    fi
}

# _flowprof_value HELP WORD: fails unless the word is the value of a flag.
_flowprof_value() {
    local flag=${COMP_WORDS[COMP_CWORD - 1]}
    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $flag =~ ^--?[a-z][a-z0-9-]*$ ]] || return 1
    local row=$'\n'"  ((-., |    )$flag|$flag, --[a-z0-9-]+) ([^[:space:]]+)( +[a-z ]* one of:([a-z, -]+))?"
    [[ $1 =~ $row ]] || return 1
    case ${BASH_REMATCH[3]} in
    NAME) _flowprof_offer -W "${BASH_REMATCH[5]//,/}" -- "$2" ;;
    FILE | PROGRAM) return 0 ;;
    FORMAT) _flowprof_offer -W "$(_flowprof_names <<<"$1")" -- "$2" ;;
    esac
    compopt +o default
}

# Where it offers nothing, bash goes on to the names of files.
_flowprof() {
    local program=${1/#\~\//$HOME/} word=$2 command=${COMP_WORDS[1]} commands help i
    commands=$("$program" --help 2>/dev/null | _flowprof_names)
    if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
        _flowprof_offer -W "$commands" -- "$word"
        return
    fi
    [[ $'\n'$commands$'\n' == *$'\n'"$command"$'\n'* ]] || command=summary
    help=$("$program" "$command" --help 2>/dev/null)
    for ((i = 1; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -- ]]; then
            [[ $help == *"-- COMMAND"* ]] && _flowprof_program $((i + 1)) "$word"
            return 0
        fi
    done
    if ! _flowprof_value "$help" "$word" && [[ $word == -* ]]; then
        local flags
        flags=$(sed -nE 's/^  (-., |    )(--[a-z0-9-]+).*/\2/p' <<<"$help")
        _flowprof_offer -W "$flags --help --version" -- "$word"
    fi
}

complete -o default -F _flowprof flowprof
