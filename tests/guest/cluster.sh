#!/bin/bash
# The manual's page on Kubernetes, in a cluster of one node with a real kubelet and containerd.
# tests/packages/kubernetes.sh puts the images in $PREPARED.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"
# shellcheck source=tests/shell/lib/recipes.sh
. "$TOP/tests/shell/lib/recipes.sh"
# shellcheck source=tests/packages/kubernetes/lib.sh
. "$TOP/tests/packages/kubernetes/lib.sh"

[ -n "${GUEST:-}" ] || [ "$1" = --list ] || skip "a kubelet changes the machine; scripts/test-packages runs this in a guest"

NODE_ADDRESS=10.1.0.1

start_containerd() {
	local image

	add_module overlay
	add_module veth
	mkdir networks
	echo '{"cniVersion": "0.4.0", "name": "pods", "type": "ptp", "ipam": {"type": "host-local", "subnet": "10.2.0.0/24"}}' >networks/pods.conf
	cat >containerd.toml <<-END
		version = 2
		disabled_plugins = ["io.containerd.internal.v1.opt"]
		[plugins."io.containerd.grpc.v1.cri"]
		sandbox_image = "localhost/pause:1"
		cni = { bin_dir = "$RUNTIME/usr/lib/cni", conf_dir = "$PWD/networks" }
	END
	spawn containerd --config containerd.toml >containerd.log 2>&1
	patiently test -S /run/containerd/containerd.sock
	for image in "$PREPARED"/*.tar; do ctr -n k8s.io images import "$image"; done
}

start_cluster() {
	busybox ip link set lo up
	busybox ip address add $NODE_ADDRESS/32 dev lo
	start_api_server --kubelet-preferred-address-types InternalIP --disable-admission-plugins TaintNodesByCondition,ServiceAccount
	cat >kubelet.yaml <<-END
		apiVersion: kubelet.config.k8s.io/v1beta1
		kind: KubeletConfiguration
		address: $NODE_ADDRESS
		authentication: { anonymous: { enabled: true }, webhook: { enabled: false } }
		authorization: { mode: AlwaysAllow }
		makeIPTablesUtilChains: false
		resolvConf: ""
	END
	spawn kubelet --config kubelet.yaml --kubeconfig "$KUBECONFIG" --hostname-override node-1 --node-ip $NODE_ADDRESS >kubelet.log 2>&1
	spawn kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 >scheduler.log 2>&1
	scheduler=$!
	spawn kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 --controllers daemonset >controllers.log 2>&1
	controllers=$!
}

# shop_pod NAME IMAGE HOW
shop_pod() {
	echo "---
{ apiVersion: v1, kind: Pod, metadata: { name: $1, namespace: shop }, spec: { nodeName: node-1, restartPolicy: Never, hostname: host-of-$1,
  securityContext: { runAsUser: 1000 }, containers: [{ name: app, image: 'localhost/$2:1', command: [shop, '$3', /go] }] } }"
}

# Lets each shop crash once the recorder has its program.
tell_shops() {
	local pid

	for pid in $(pgrep -x shop || true); do
		! has_open "$(pgrep -of '^/usr/bin/segvmon record')" "/proc/$pid/root/usr/bin/shop" || touch "/proc/$pid/root/go"
	done
}

has_events() { tell_shops; [ "$(cat /var/log/pods/segvmon_*/segvmon/*.log | grep -c ' stdout F {')" -ge "$1" ]; }

tear_down() { cp -r ./*.log /var/log/pods "$SCRATCH"; }

test_from_apply_to_a_report() {
	local node pid pod

	empty_node
	hostname node-1
	# Under emulation, the cluster's own programs would leave the pods no CPU.
	echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
	mkdir /sys/fs/cgroup/system
	echo 10 >/sys/fs/cgroup/system/cpu.weight
	echo $$ >/sys/fs/cgroup/system/cgroup.procs
	mount --make-rshared /
	start_containerd
	start_cluster
	ln -s "$TOP/packaging" .
	registry=localhost run_recipe kubernetes-apply
	kill "$scheduler" "$controllers"
	{
		echo '{ apiVersion: v1, kind: Namespace, metadata: { name: shop } }'
		shop_pod web glibc null
		shop_pod cart musl assert
	} | sed '1i ---' | kubectl create --validate=false -f -
	patiently has_events 2
	kubectl -n shop delete --wait=false pod web cart
	patiently sh -c '! ls /var/log/containers | grep -q _shop_'

	run_recipe kubernetes-events | tee events.log
	for pod in web cart; do
		read -r node pid _ < <(grep -P "\tshop\t$pod\t" events.log)
		node=$node pid=$pid run_recipe kubernetes-read >"$pod.log"
		has "$pod.log" "Pod +$pod in namespace shop, container app, hostname host-of-$pod$"
		the_crash '.host == "node-1" and (functions | index("count_items")) and
			.last_words_source == "container_log" and (.last_words | startswith(env.WORDS))' crash.bundle
	done
	curl -sf --noproxy '*' "http://$(kubectl -n segvmon get pod -o 'jsonpath={..podIP}'):9100/metrics" >metrics.log
	has metrics.log '^segvmon_crashes_total\{cause="null_deref"\} 1$'
}

run_test "$@"
