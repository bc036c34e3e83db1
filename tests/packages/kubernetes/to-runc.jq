# Turns a pod's spec into runc's configuration for its first container, as a runtime would.
# $spec is what "runc spec" gives, and $volumes the directory of the emptyDirs.
. as $pod | .containers[0] as $container | $container.securityContext as $security |
def source: . as $name | $pod.volumes[] | select(.name == $name) | .hostPath.path // "\($volumes)/\($name)";
($security.capabilities.add // [] | map("CAP_" + .)) as $capabilities |
$spec[0] |
.hostname = $hostname |
.root.readonly = ($security.readOnlyRootFilesystem == true) |
.process += {
	terminal: false,
	args: ($container.command + $container.args),
	env: (["PATH=/usr/bin"] + [$container.env[]? | "\(.name)=\(.value // {"spec.nodeName": "node-1"}[.valueFrom.fieldRef.fieldPath])"]),
	user: { uid: $security.runAsUser, gid: $security.runAsUser },
	capabilities: { bounding: $capabilities, effective: $capabilities, permitted: $capabilities },
	noNewPrivileges: ($security.allowPrivilegeEscalation == false),
	rlimits: [{ type: "RLIMIT_MEMLOCK", hard: 65536, soft: 65536 }]
} |
.mounts += [$container.volumeMounts[]? | { destination: .mountPath, type: "bind", source: (.name | source),
	options: ["rbind", "rprivate", if .readOnly then "ro" else "rw" end] }] |
.linux.cgroupsPath = $cgroup |
.linux.namespaces |= (map(select(.type != "cgroup" and (.type != "pid" or ($pod.hostPID | not)))) + [{ type: "cgroup" }]) |
if $container.resources.limits.memory then
	.linux.resources.memory.limit = ($container.resources.limits.memory | (.[:-2] | tonumber) * { Mi: 1048576, Gi: 1073741824 }[.[-2:]])
else . end
