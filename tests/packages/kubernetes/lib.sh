# shellcheck shell=bash
# What the tests of a node share, on the machine and in a guest.

export MANIFEST=$TOP/packaging/kubernetes/segvmon.yaml
# What shop.c says.
export WORDS=$'opening the "shop"\norder 17 has no cart\ncounting its items\n'

# A container's id and a pod's uid, from any name.
id_of() { sha256sum <<<"$1" | cut -c -64; }
uid_of() { id_of "$1" | sed -E 's/(.{8})(.{4})(.{4})(.{4})(.{12}).*/\1-\2-\3-\4-\5/'; }

# Every pod here is in the namespace "shop", and has one container, "app".
log_of() { echo "/var/log/pods/shop_$1_$(uid_of "$1")/app/0.log"; }
link_log() { ln -s "$(log_of "$1")" "/var/log/containers/$1_shop_app-$(id_of "$1").log"; }

# Its cgroup, under each of the kubelet's drivers.
by_cgroupfs() { echo "/kubepods/burstable/pod$(uid_of "$1")/$(id_of "$1")"; }
by_systemd() { echo "/kubepods.slice/kubepods-pod$(uid_of "$1" | tr - _).slice/crio-$(id_of "$1").scope"; }

# Only in a private mount namespace, or in a guest.
empty_node() {
	mount -t tmpfs none /var/log
	mount -t tmpfs none /var/lib
	mount -t tmpfs none /var/cache
	mkdir /var/log/{pods,containers}
}

# patiently COMMAND...: as eventually, for one that is slow to run in a guest.
patiently() {
	local deadline=$((SECONDS + 300))

	echo "$SECONDS s: waiting for $*" >>"${SCRATCH:-.}/progress"
	until "$@"; do
		((SECONDS < deadline)) || fail "line ${BASH_LINENO[0]}: never true: $*"
		sleep 0.5
	done
}

# has_open PID FILE
has_open() { [ -n "$(find -L "/proc/$1/fd" -maxdepth 1 -samefile "$2" 2>/dev/null)" ]; }

# add_module NAME: to a guest's kernel.
add_module() { xz -dcf "$(find "$BUILD/guest/kernels/$GUEST" -name "$1.ko*")" >"$1.ko" && busybox insmod "$1.ko"; }

# start_api_server OPTION...: with etcd, on the loopback of a private network. Sets KUBECONFIG.
start_api_server() {
	local token

	token=$(openssl rand -hex 16)
	echo "$token,admin,1,system:masters" >tokens
	openssl ecparam -genkey -name prime256v1 -noout -out key
	spawn etcd --data-dir etcd --unsafe-no-fsync >etcd.log 2>&1
	spawn kube-apiserver --etcd-servers http://127.0.0.1:2379 --cert-dir "$PWD" --bind-address 127.0.0.1 \
		--advertise-address 127.0.0.1 --endpoint-reconciler-type none --token-auth-file tokens \
		--service-account-key-file key --service-account-signing-key-file key --service-account-issuer test \
		--service-cluster-ip-range 10.0.0.0/24 "$@" >api.log 2>&1
	export KUBECONFIG=$PWD/kubeconfig
	cat >"$KUBECONFIG" <<-END
		clusters: [{ name: test, cluster: { server: "https://127.0.0.1:6443", certificate-authority: $PWD/apiserver.crt } }]
		users: [{ name: test, user: { token: "$token" } }]
		contexts: [{ name: test, context: { cluster: test, user: test } }]
		current-context: test
	END
	patiently api_is_ready "$token"
}

api_is_ready() { curl -sf -o /dev/null --noproxy '*' --cacert apiserver.crt -H "Authorization: Bearer $1" https://127.0.0.1:6443/readyz; }
