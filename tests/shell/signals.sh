#!/bin/bash
# A command gets its signals as it would without segvmon, and is watched to its end.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

SLOW=$WORKLOADS/shuts_down

got() { [ "$(xargs <signals)" = "$*" ]; }
is_stopped() { grep -q '^State:.T' "/proc/$1/status"; }
is_going() { ! is_stopped "$1"; }

# In a group of its own, and with the signals that a shell takes from its background jobs.
start_job() {
	watch_with setsid env --default-signal=INT,QUIT "$SEGVMON" record "$@"
	eventually test -e pid
}

tear_down() {
	[ ! -e pid ] || kill -KILL "$(cat pid)" 2>/dev/null
	[ ! -e tmux ] || tmux -S tmux kill-server
}

test_slow_saver_is_left_to_finish() {
	start_job -- "$SLOW" save
	kill -INT -- -"$recorder"
	sleep 4
	touch 'done'
	finish 0
	[ -e saved ]
	got 2
}

test_crash_late_in_a_shutdown() {
	start_job -- "$SLOW" crash
	kill -TERM "$recorder"
	sleep 4
	touch 'done'
	finish 139
	the_crash 'functions[0] == "tear_down"'
	got 15
}

# The shell dies at once, and the program that it ran is still at work.
test_crash_after_its_shell_has_gone() {
	start_job -- sh -c "$SLOW crash; true"
	kill -TERM -- -"$recorder"
	eventually grep -q "waiting for the command's descendants" log
	touch 'done'
	finish 143
	the_crash 'functions[0] == "tear_down"'
}

test_each_signal_arrives_once() {
	local signal whom wanted=()

	start_job -- "$SLOW" save
	for whom in "$recorder" "-$recorder"; do
		for signal in HUP USR1 USR2 QUIT INT TERM; do
			kill -$signal -- "$whom"
			wanted+=("$(kill -l $signal)")
			eventually got "${wanted[@]}"
		done
	done
	# A second copy would have come by the time that this one has been passed on.
	kill -USR1 "$recorder"
	eventually got "${wanted[@]}" 10
	touch 'done'
	finish 0
	got "${wanted[@]}" 10
}

test_job_control_on_a_terminal() {
	need tmux
	need_root
	tmux -S tmux new-session -d -x 120 -y 30 'bash --norc'
	tmux -S tmux send-keys "$SEGVMON record -- $SLOW save" Enter
	eventually test -e pid
	recorder=$(ps -o ppid= -p "$(cat pid)" | xargs)
	tmux -S tmux send-keys C-z
	eventually is_stopped "$(cat pid)"
	eventually is_stopped "$recorder"
	# shellcheck disable=SC2016 # for the shell in the terminal
	tmux -S tmux send-keys 'fg; echo $? >status' Enter
	eventually is_going "$(cat pid)"
	tmux -S tmux send-keys C-c
	eventually got 2
	touch 'done'
	eventually test -s status
	same "$(cat status)" 0
	got 2
}

test_terminate_ends_the_command() {
	start -- sleep 60
	finish 143 TERM
	stats '.crashes == 0'
}

test_stuck_reader_does_not_deafen_it() {
	mkfifo pipe
	exec 8<>pipe
	start -o - -- sh -c "for _ in \$(seq 40); do $SCENARIOS null_in_memcpy; done; touch crashed; exec sleep 600" >pipe 8<&-
	eventually test -e crashed
	finish 125 TERM
	has log 'standard output is not being read'
	lacks log 'nothing lost'
}

run_test "$@"
