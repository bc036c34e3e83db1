#!/bin/bash
# `top`: the stream, and the full-screen view in a real terminal.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

tmux() { command tmux -S "$HOME/tmux" "$@"; }
tear_down() { [ ! -e tmux ] || tmux kill-server; }
shows() { tmux capture-pane -p >screen && grep -Eq -- "$1" screen; }
hides() { ! shows "$1"; }

# press KEY PATTERN
press() {
	tmux send-keys "$1"
	eventually shows "$2"
}

test_json_streams_while_it_runs() {
	watch_with "$SEGVMON" top --json -o kept -- sh -c "echo chatter; $SCENARIOS made_up_address; exec sleep 60" >stream
	eventually test -s stream
	holds 'length == 1 and .[0].cause.kind == "wild_pointer"' <stream
	finish 143 TERM
	has log chatter
	stats '.crashes == 1' -i kept
	[ ! -e segvmon.data ]
}

test_text_is_the_default_on_a_pipe() {
	need_root
	exits 139 segvmon top -- "$SCENARIOS" made_inaccessible
	has out '^Crash 1 '
	has out 'Protected in +mprotect'
}

test_closed_pipe_ends_it_quietly() {
	need_root
	segvmon top --json -- sh -c "$SCENARIOS made_up_address 2>/dev/null; exec sleep 600" 2>err | head -n 1 >first
	holds 'length == 1' <first
	same "$(grep -c '^segvmon' err)" 1
}

test_slow_reader_costs_only_counted_loss() {
	local lost

	need_root
	segvmon top --json -- sh -c "$WORKLOADS/storm 8000 2; touch over" 2>err | {
		eventually test -e over
		wc -l >shown
	}
	lost=$(grep -oP '[0-9]+(?= crash(es)? lost)' err)
	same $(($(cat shown) + lost)) 8000
}

test_full_screen() {
	need tmux
	need_root
	echo "$SCENARIOS made_up_address; $SCENARIOS made_up_address; $SCENARIOS plain_abort; $SCENARIOS flood signals 120 &
		trap 'kill \$!' TERM; until [ -e go ]; do sleep 0.1; done; $SCENARIOS breakpoint; touch crashed; wait" >load
	tmux new-session -d -x 80 -y 24 "stty -g >before; $SEGVMON top -- sh load; echo status \$?; stty -g >after; sleep 60"
	eventually shows '3 crashes  lost: 0 crashes, 0 faults, 0 other'
	eventually shows '^ +2 .* wild_pointer +scenarios-gcc +peek'
	eventually shows 'scenarios-gcc +[0-9]+ +[1-9][0-9]{3,}$'
	press Down 'Abort: the program gave up'
	# Even 24 rows have room for the stack under the groups.
	eventually shows 'Crashed in'
	press Enter 'q back'
	eventually shows 'lost: 0 crashes'
	press End 'Signature'
	press h 'freeze the view'
	press q 'Signature'
	press q 'Enter report'
	press h 'freeze the view'
	press Escape 'Enter report'
	press / 'Filter: _'
	press F1 'freeze the view'
	press q 'Filter: _'
	tmux send-keys abort Enter
	eventually hides wild_pointer
	press Escape wild_pointer
	press f frozen
	touch go
	eventually shows '4 crashes'
	hides trap_instruction
	press f trap_instruction
	tmux resize-window -x 20 -y 4
	tmux resize-window -x 120 -y 40
	eventually shows 'faults/s'
	press z 'No crashes yet'
	press q 'status 0'
	# The flood may be in its handler as it is ended, when no view is left to judge that.
	eventually shows '4 crashes, (nothing lost|1 crash lost; 1 lost one may have been handled)'
	hides 'Enter report'
	eventually test -s after
	cmp before after
}

test_full_screen_and_ctrl_c() {
	need tmux
	need_root
	tmux new-session -d -x 80 -y 24 "trap : INT; stty -g >before; $SEGVMON top -- $SCENARIOS made_up_address; echo status \$?; stty -g >after; sleep 60"
	eventually shows '1 crash .*\[ended\]'
	press C-c 'status 139'
	eventually test -s after
	cmp before after
}

test_dead_screen_is_reported_and_the_terminal_restored() {
	need tmux
	need_root
	tmux new-session -d -x 80 -y 24 "stty -g >before; $SEGVMON top -- sh -c 'echo \$PPID >pid; exec sleep 60'; echo status \$?; stty -g >after; sleep 60"
	eventually shows 'No crashes yet'
	eventually test -s pid
	kill -KILL "$(pgrep -P "$(cat pid)" -f -- --viewer)"
	eventually shows 'status 125'
	shows 'explains crashes died \(Killed\)'
	hides 'No crashes yet'
	eventually test -s after
	cmp before after
}

test_browsing_a_recording() {
	need tmux
	record 0 -- sh -c "$SCENARIOS made_inaccessible; $SCENARIOS plain_abort; $SCENARIOS made_inaccessible; true"
	exits 129 segvmon report --tui
	has err 'needs a terminal'
	tmux new-session -d -x 80 -y 10 "stty -g >before; $SEGVMON report --tui; echo status \$?; stty -g >after; sleep 60"
	eventually shows '^ +2 .* protection_changed +scenarios-gcc +peek'
	# The summary is longer than a line, and is there to its last word.
	shows 'earlier\.$'
	hides 'Crashed in|faults/s'
	tmux resize-window -x 80 -y 40
	eventually shows '^Crash 3 '
	shows 'Protected in +mprotect'
	press Down '^Crash 2 '
	press Up '^Crash 3 '
	press Enter 'p previous'
	press p '^Crash 1 '
	tmux send-keys p
	press n '^Crash 3 '
	press q 'Enter report'
	tmux send-keys z
	press / 'Filter: _'
	tmux send-keys abort Enter
	eventually shows '^Crash 2 '
	press q 'status 0'
	eventually test -s after
	cmp before after
}

test_tall_screen_previews_the_crash() {
	need tmux
	need_root
	tmux new-session -d -x 100 -y 45 "$SEGVMON top -- $SCENARIOS made_inaccessible; echo status \$?; sleep 60"
	eventually shows 'Protected in +mprotect'
	shows 'faults/s'
	press q 'status 139'
}

run_test "$@"
