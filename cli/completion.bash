# Bash completion for graft. Commands and flags come from --help, so they are never out of date.

_graft_add() { mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@"); }

_graft() {
  local program=$1 word=$2 before=$3 help
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    help=$("$program" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    _graft_add -W "$help --help --version" -- "$word"
    return
  fi
  help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
  case $before in
    --to) _graft_add -W 'predicate steering mapped' -- "$word" ;;
    --rules)
      _graft_add -W "$(sed -n '/^Shipped rule sets: /,/^$/{s/^.*: //;p}' <<<"$help" | tr -d ,)" -- "$word"
      compopt -o filenames 2>/dev/null
      _graft_add -o plusdirs -f -X '!*.rules' -- "$word"
      ;;
    *)
      # With no reply, bash completes file names.
      if [[ $word == -* ]]; then
        _graft_add -W "$(grep -oE '^ {2,9}(-[a-zA-Z], *)?-[-a-zA-Z]+' <<<"$help" | tr , ' ')" -- "$word"
      fi
      ;;
  esac
  return 0
}

complete -o default -F _graft graft
