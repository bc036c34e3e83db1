# shellcheck shell=bash
# Completion for segvmon. The options come from the program itself.

_segvmon_values() {
	case $1 in
	--faults) echo last all none ;;
	--lbr) echo user all off ;;
	--to) echo bundle core events html minidump perf trace ;;
	--group) echo signature fingerprint comm cpu host cause ;;
	--signal | --signals) echo SEGV BUS ILL FPE ABRT TRAP SYS QUIT XCPU XFSZ ;;
	-u | --uid) compgen -u ;;
	esac
}

_segvmon() {
	local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} words

	# Bash splits --name=value into three words.
	[ "$option" != = ] || option=${COMP_WORDS[COMP_CWORD - 2]}
	[ "$word" != = ] || word=
	if [ "$COMP_CWORD" = 1 ]; then
		words='record report chase snapshot top script export check'
	elif [[ $word = -* ]]; then
		words=$("${COMP_WORDS[0]}" "${COMP_WORDS[1]}" -h 2>/dev/null | sed -En 's/^ +(-., )?(--[a-z-]+).*/\2/p')
	else
		words=$(_segvmon_values "$option")
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _segvmon segvmon
