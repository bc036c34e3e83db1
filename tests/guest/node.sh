#!/bin/bash
# The image as the DaemonSet runs it, under runc and conmon. tests/packages/kubernetes.sh puts the
# pod's spec and the root file systems in $PREPARED.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"
# shellcheck source=tests/packages/kubernetes/lib.sh
. "$TOP/tests/packages/kubernetes/lib.sh"

[ -n "${GUEST:-}" ] || [ "$1" = --list ] || skip "this watches the whole machine; scripts/test-packages runs it in a guest"

# start_pod NAME IMAGE CGROUP: its spec is on standard input. Its files and its log go as soon as it has ended.
start_pod() {
	local bundle=$PWD/$1 log id

	log=$(log_of "$1") id=$(id_of "$1")
	mkdir -p "$1"/{rootfs,upper,work} "${log%/*}"
	jq --slurpfile spec config.json --arg volumes "$PWD" --arg hostname "host-of-$1" --arg cgroup "$3" \
		-f "$TOP/tests/packages/kubernetes/to-runc.jq" >"$1/config.json"
	cp -r "$PREPARED/$2" "$1/lower"
	# Only its own user may read its files.
	chown -R "$(jq .process.user.uid "$1/config.json")" "$1"/{lower,upper}
	chmod -R go= "$1/lower/usr"
	mount -t overlay -o "lowerdir=$bundle/lower,upperdir=$bundle/upper,workdir=$bundle/work" none "$1/rootfs"
	{
		conmon --sync -c "$id" -u "$id" -n "$1" -r "$(command -v runc)" -b "$bundle" -p "$bundle.pid" \
			-l "k8s-file:$log" --socket-dir-path /run >"$1.conmon" 2>&1 || true
		runc delete --force "$id"
		umount -l "$1/rootfs"
		[[ $1 == segvmon-* ]] || rm -r "${log%/*/*}" "/var/log/containers/$1"_*
		rm -r "$1"
	} &
	patiently test -s "$1.pid"
	runc start "$id"
	link_log "$1"
}

# start_shop NAME IMAGE CGROUP HOW
start_shop() {
	jq -n --arg how "$4" '{containers: [{command: ["/usr/bin/shop"], args: [$how, "/go"], securityContext: {runAsUser: 1000}}]}' >spec
	start_pod "$1" "$2" "$3" <spec
	patiently is_held "$1/rootfs/usr/bin/shop"
	patiently is_held "$(log_of "$1")"
}

is_held() { has_open "$(cat "$watcher.pid")" "$1"; }
inside() { runc exec "$(id_of "$watcher")" "$@"; }
events() { sed -n 's/^[^ ]* stdout F //p' "$(log_of "$watcher")"; }
has_events() { [ "$(events | wc -l)" = "$1" ]; }

is_ready() {
	[ -d "$watcher" ] || fail "the recorder has ended: $(cat "$(log_of "$watcher")" "$watcher.conmon")"
	# shellcheck disable=SC2046 # a command
	inside $(jq -r '.containers[0].readinessProbe.exec.command[]' "$PREPARED/pod.json") 2>/dev/null
}

# start_watcher NAME CHANGE: CHANGE is a filter for the recorder's container.
start_watcher() {
	watcher=$1
	mkdir -p metrics temporary /var/{lib,cache}/segvmon
	jq '.containers[0] |= (.command = ["/usr/bin/segvmon"] | '"$2)" "$PREPARED/pod.json" >spec
	start_pod "$watcher" image "$(by_systemd "$watcher")" <spec
}

watch_two_crashes() {
	patiently is_ready
	start_shop "web-$1" glibc "$(by_systemd "web-$1")" null
	start_shop "cart-$1" musl "$(by_cgroupfs "cart-$1")" assert
	touch {web,cart}-"$1"/rootfs/go
	patiently test ! -e "web-$1" -a ! -e "cart-$1"
	patiently has_events 2
	events | tee "$SCRATCH/events-$1" | holds 'sort_by(.k8s.pod.name) | map([.k8s.pod.name, .k8s.pod.hostname]) ==
		[["cart-'"$1"'", "host-of-cart-'"$1"'"], ["web-'"$1"'", "host-of-web-'"$1"'"]] and
		all(.k8s.namespace.name == "shop" and .k8s.container.name == "app" and .host.name == "node-1" and
			.code.function.name == "count_items" and (tojson | contains("no cart") | not))'
	inside segvmon report | tee "$SCRATCH/report-$1"
	inside segvmon report --json | holds 'sort_by(.process.pod.name) | map(.process.pod.name) == ["cart-'"$1"'", "web-'"$1"'"] and
		all(.process | .pod.namespace == "shop" and .container_name == "app" and .hostname == "host-of-" + .pod.name) and
		all(functions | index("count_items") and index("main")) and all(.last_words_source == "container_log") and
		(.[0] | .cause.kind == "abort" and (.last_words | startswith(env.WORDS + "Assertion failed: cart != NULL"))) and
		(.[1] | .cause.kind == "null_deref" and .frames[0].line != null and .last_words == env.WORDS)'
	# The parser of binaries has another user.
	pgrep -u 65534 --ns "$(cat "$watcher.pid")" --nslist mnt >/dev/null
	cat "/sys/fs/cgroup$(by_systemd "$watcher")/memory.peak" >"$SCRATCH/memory-$1"
	runc kill "$(id_of "$watcher")" TERM
	patiently test ! -e "$watcher"
	lacks "$(log_of "$watcher")" warning
	cp metrics/segvmon.prom "$SCRATCH"
	exits 1 segvmon check --metrics metrics/segvmon.prom
	rm -r /var/{lib,cache}/segvmon
}

tear_down() { cp -r /var/log/pods "$SCRATCH"; }

test_two_containers_crash_and_are_deleted() {
	local narrower='.securityContext.capabilities.add |= . - ["SYS_ADMIN"] + ["BPF", "PERFMON"]'

	empty_node
	add_module overlay
	runc spec
	start_watcher segvmon-1 .
	watch_two_crashes 1

	# Debian's kernels start at level 3.
	start_watcher segvmon-2 "$narrower"
	patiently test ! -e "$watcher"
	has "$(log_of "$watcher")" 'perf_event_paranoid is 3, which asks for CAP_SYS_ADMIN'
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	start_watcher segvmon-3 "$narrower"
	watch_two_crashes 3
}

run_test "$@"
