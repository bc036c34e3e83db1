#!/bin/bash
# The DaemonSet, and the names and logs of pods and containers.
# shellcheck source=tests/packages/lib.sh
. "$TOP/tests/packages/lib.sh"
# shellcheck source=tests/shell/lib/packages.sh
. "$TOP/tests/shell/lib/packages.sh"
# shellcheck source=tests/shell/lib/servers.sh
. "$TOP/tests/shell/lib/servers.sh"
# shellcheck source=tests/packages/kubernetes/lib.sh
. "$TOP/tests/packages/kubernetes/lib.sh"

HERE=$TOP/tests/packages/kubernetes

use_kubernetes() {
	local prefix

	prefix=$(from_conda kubernetes-server kubernetes-client etcd)
	export KUBERNETES_BIN=$prefix/bin PATH=$prefix/bin:$PATH
}

pod_spec() { kubectl label --local -f "$MANIFEST" -o json read=yes | jq 'select(.kind == "DaemonSet").spec.template.spec'; }

test_the_api_server_takes_the_manifest() {
	use_kubernetes
	privately --net
	busybox ip link set lo up
	start_api_server --allow-privileged=false
	kubectl apply --validate=strict --warnings-as-errors -f "$MANIFEST"
	sed s/hostPID/hostPid/ "$MANIFEST" >misspelt.yaml
	exits 1 kubectl apply --validate=strict -f misspelt.yaml
	has err 'unknown field "spec.template.spec.hostPid"'

	# A pod is judged by more rules than its template.
	pod_spec | jq '{apiVersion: "v1", kind: "Pod", metadata: {name: "one"}, spec: .}' >pod.json
	kubectl create -n segvmon serviceaccount default
	kubectl create -n segvmon --validate=strict --warnings-as-errors -f pod.json
}

# with_capabilities NAMES COMMAND...
with_capabilities() {
	prlimit --memlock=65536 setpriv --bounding-set "-all$(xargs printf ',+%s' <<<"${1,,}")" "${@:2}"
}

# ring_pages NAMES
ring_pages() {
	# shellcheck disable=SC2016 # for the inner shell
	with_capabilities "$1" "$SEGVMON" record -- sh -c 'cat /proc/$PPID/maps' |
		awk -F '[- ]' '/perf_event/ { print "+ (0x" $2 " - 0x" $1 ") / 4096" }' | xargs
}

test_each_capability_is_missed() {
	local all name large small

	need_root
	use_kubernetes
	all=$(pod_spec | jq -r '.containers[0].securityContext.capabilities.add[]')
	# KILL is for a parser that is stuck, which no check can show.
	same "$(xargs <<<"$all")" 'SYS_ADMIN IPC_LOCK SYS_PTRACE DAC_READ_SEARCH SETUID SETGID KILL'
	with_capabilities "$all" "$SEGVMON" check -v >with-all 2>&1
	lacks with-all "^(FAIL|no +(sandbox|targets' files))"
	for name in SYS_ADMIN SYS_PTRACE DAC_READ_SEARCH SETUID SETGID; do
		with_capabilities "$(grep -vx "$name" <<<"$all")" "$SEGVMON" check -v >without 2>&1 || true
		grep -vxFf with-all without >news || true
		has news "CAP_$name|grant CAP_BPF"
	done
	large=$(ring_pages "$all") small=$(ring_pages "$(grep -vx IPC_LOCK <<<"$all")")
	((small && large > 4 * small)) || fail "the rings are as large without IPC_LOCK"
}

# in_pod NAME OPTION... -- COMMAND...: prints a line of script that runs it as that pod's container.
in_pod() {
	local options=()

	while [ "$2" != -- ]; do options+=("$2") && set -- "$1" "${@:3}"; done
	link_log "$1"
	contain "${options[@]}" "$1" "$CGROUPS$(by_cgroupfs "$1")" "$(log_of "$1")" "${@:3}"
}

contain() { echo "$HERE/runtime ${*@Q}"; }

# in_docker NAME OPTION [FILE]
in_docker() {
	local id home

	id=$(id_of "$1")
	home=/var/lib/docker/containers/$id
	mkdir -p "$home"
	echo "{\"Name\": \"/$1\"}" >"$home/config.v2.json"
	touch "$home/$id-json.log"
	contain "$2" "$1" "$CGROUPS/docker/$id" "$home/$id-json.log" ./shop null "${@:3}"
}

# In a child of the recorder.
remove_when_held() {
	eventually sh -c "ls -l /proc/$PPID/fd 2>&1 | grep -q $1-json"
	rm -r "/var/lib/docker/containers/$1"
}

# of HOSTNAME FILTER
of() { jq -c "select(.process.hostname == \"$1\")" reports | holds "length == 1 and (.[0] | $2)"; }

tear_down() {
	[ -n "${CGROUPS:-}" ] || return 0
	echo 1 >"$CGROUPS/cgroup.kill"
	eventually find "$CGROUPS" -depth -type d -delete
}

test_names_and_last_words() {
	local from_log='.last_words_source == "container_log"' nested

	privately --mount
	empty_node
	mkdir cgroup
	mount -t cgroup2 none cgroup
	CGROUPS=$(mktemp -d "$PWD/cgroup/segvmon-test.XXXXXX")
	gcc -g -O1 "$HERE/shop.c" -o shop
	nested=$CGROUPS$(by_cgroupfs impostor)$(by_cgroupfs plain)
	mkdir -p "$nested"
	# shellcheck disable=SC2016 # for the inner shells
	{
		in_pod plain -- ./shop null
		in_pod late --late 0.2 -- ./shop null
		in_pod stuck --late 2 -- ./shop null
		in_pod rotated --rotate .20261225-100000 -- ./shop null
		in_pod output -- ./shop out
		in_pod open -- sh -c './shop open; sleep 1'
		in_pod worker -- sh -c 'echo before >&2; sleep 0.2; ./shop null; echo after >&2'
		in_pod session -- sh -c '{ sleep 0.03; echo server >&2; } & ./shop null 2>&1 | cat >/dev/null'
		in_pod impostor -- sh -c 'echo 0 >"$0/cgroup.procs"; exec ./shop out' "$nested"
		contain unlinked "$CGROUPS$(by_systemd unlinked)" "$(log_of unlinked)" ./shop null
		echo 'link_log unlinked'
		in_docker brave --rotate=.1
		in_docker removed --late=0 go | tr '\n' '&'
		echo ' remove_when_held "$(id_of removed)"; touch go; wait'
	} >script
	export -f link_log log_of id_of uid_of remove_when_held eventually fail
	SEGVMON_HOST=node-1 record 0 --events events -- bash -e script
	segvmon report --json | jq -c '{host, process, last_words, last_words_source, last_words_stream}' >reports

	for name in plain late rotated worker unlinked; do
		of $name ".process.pod == {name: \"$name\", namespace: \"shop\"} and .process.container_name == \"app\" and
			$from_log and .last_words == env.WORDS and .host == \"node-1\""
	done
	of stuck '.last_words | endswith("counting its items\n")'
	of output "$from_log"' and .last_words_stream == "stdout" and (.last_words | endswith("listening\n" + env.WORDS))'
	of open "$from_log"' and .last_words == env.WORDS[:-1] + "..."'
	of session '.last_words_source != "container_log" and .process.pod.name == "session"'
	of impostor '.process | .pod.name == "impostor" and .pod_uid == "'"$(uid_of impostor)"'"'
	of brave "$from_log"' and .last_words == env.WORDS and .process.container_name == "brave" and .process.pod == null'
	of removed "$from_log"' and .last_words == env.WORDS and .process.container_name == "removed"'
	holds 'map(select(.container.name == "brave").k8s) ==
		[{pod: {uid: null, name: null, hostname: "brave"}, namespace: {name: null}, container: {name: null}}]' <events
	lacks events 'no cart'
	segvmon report >text
	has text '^  Pod +plain in namespace shop, container app$'
	has text '^  Container +brave, hostname brave$'
	has text "From the container's log"
	segvmon export --scrub --to=bundle -o public
	crashes 'any(.process.pod.name == "plain") and all(.last_words == null)' public

	in_pod alive -- ./shop null never >script
	spawn bash script
	eventually grep -qs opening "$(log_of alive)"
	segvmon snapshot -p "$(tail -n 1 "$CGROUPS$(by_cgroupfs alive)/cgroup.procs")" -o alive
	the_crash '.process | .pod.name == "alive" and .container_name == "app" and .hostname == "alive"' alive
}

# make_root NAME COMPILER: a file system with the program and its libraries.
make_root() {
	mkdir -p "$1/usr/bin"
	$2 -g -O1 "$HERE/shop.c" -o "$1/usr/bin/shop"
	cp --parents -L "${@:3}" "$1"
}

prepare_roots() {
	need runc umoci musl-gcc qemu-system-x86_64
	make_and_copy image segvmon-image.tar .
	mkdir layout
	tar -xf segvmon-image.tar -C layout
	umoci raw unpack --image "layout:$(pod_spec | jq -r '.containers[0].image | split(":")[1]')" image
	make_root glibc gcc /lib64/ld-linux-x86-64.so.2 /lib/x86_64-linux-gnu/libc.so.6
	make_root musl musl-gcc /lib/ld-musl-x86_64.so.1
}

# in_guest TEST [NAME=VALUE]...: one guest at a time.
in_guest() { flock "$BUILD/guest.lock" "$TOP/tests/guest/run" 6.1 env TEST_SECONDS=2400 PREPARED="$PWD" "${@:2}" "$TOP/tests/run" "$TOP/tests/guest/$1"; }

test_the_image_watches_two_containers() {
	need_root
	need conmon
	use_kubernetes
	prepare_roots
	pod_spec >pod.json
	in_guest node.sh
}

# pack_image ROOT NAME [ENTRYPOINT]
pack_image() {
	umoci init --layout "$1.oci"
	umoci new --image "$1.oci:only"
	umoci insert --image "$1.oci:only" "$1" /
	umoci config --image "$1.oci:only" --config.env PATH=/usr/bin --config.entrypoint "${3:-shop}"
	jq --arg name "$2" '.manifests[0].annotations["io.containerd.image.name"] = $name' "$1.oci/index.json" >index
	mv index "$1.oci/index.json"
	tar -C "$1.oci" -cf "$1.tar" blobs index.json oci-layout
}

test_a_cluster_follows_the_manual() {
	local exporter

	need_root
	use_kubernetes
	prepare_roots
	pack_image glibc localhost/glibc:1
	pack_image musl localhost/musl:1
	mkdir -p {pause,exporter}/usr/bin
	echo 'int pause(void); int main(void) { return pause(); }' | musl-gcc -static -xc - -o pause/usr/bin/pause
	pack_image pause localhost/pause:1 pause
	# Debian's build stands in for the registry's.
	unpack prometheus prometheus-node-exporter
	exporter=$(command -v prometheus-node-exporter)
	cp "$exporter" exporter/usr/bin/node_exporter
	ldd "$exporter" | grep -o '/lib[^ ]*' | xargs cp --parents -L -t exporter
	pack_image exporter "$(pod_spec | jq -r '.containers[1].image')" node_exporter
	RUNTIME=$("$TOP/tests/shell/lib/unpack-packages" containerd containernetworking-plugins)
	in_guest cluster.sh RUNTIME="$RUNTIME" PATH="$KUBERNETES_BIN:$RUNTIME/usr/bin:/usr/sbin:/usr/bin:/sbin:/bin"
}

test_prometheus_collects_the_metrics() {
	use_kubernetes
	unpack prometheus prometheus-node-exporter
	privately --net
	busybox ip link set lo up
	mkdir -m 755 metrics
	exits 1 segvmon check --metrics metrics/segvmon.prom
	start --metrics metrics/segvmon.prom -- sh -c "$SCENARIOS made_up_address; $(when_told true)"
	eventually segvmon check --metrics metrics/segvmon.prom
	pod_spec | jq -r '.containers[1].args[] | sub("/run/"; "")' >arguments
	cp "$(command -v prometheus-node-exporter)" exporter
	# shellcheck disable=SC2046 # one on each line
	spawn setpriv --reuid "$(pod_spec | jq '.containers[1].securityContext.runAsUser')" ./exporter $(cat arguments) 2>exporter.log
	cat >prometheus.yml <<-EOF
		global: { scrape_interval: 500ms }
		scrape_configs: [{ job_name: pods, static_configs: [{ targets: ["127.0.0.1:$(pod_spec | jq '.containers[1].ports[0].containerPort')"] }] }]
	EOF
	spawn prometheus --config.file=prometheus.yml --storage.tsdb.path=tsdb --web.listen-address=127.0.0.1:9090 2>prometheus.log
	PROMETHEUS_URL=http://127.0.0.1:9090
	eventually has_series 'sum(segvmon_crashes_total) == 1 and sum(segvmon_recording) == 1'
	touch go
	finish 0
	exits 1 segvmon check --metrics metrics/segvmon.prom
	has err 'has ended'
	sed -i 's/^segvmon_recording 0/segvmon_recording 1/; s/^\(segvmon_heartbeat_timestamp_seconds\) .*/\1 1000/' metrics/segvmon.prom
	exits 1 segvmon check --metrics metrics/segvmon.prom
	has err 'has been silent for'
}

has_series() { [ -n "$(promql "$1" 2>/dev/null)" ]; }

run_test "$@"
