# shellcheck shell=bash
# ClickHouse and Prometheus from Debian's packages, on loopback, with their files in the test's directory.
export no_proxy=127.0.0.1

free_port() { python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'; }

# unpack PACKAGE...: puts their programs on the PATH.
unpack() {
	local root

	need apt-get curl python3
	root=$("$TOP/tests/shell/lib/unpack-packages" "$@") || skip "Debian's $1 could not be fetched"
	PATH=$root/usr/bin:$root/usr/sbin:$PATH
	export LD_LIBRARY_PATH=$root/usr/lib/x86_64-linux-gnu:$root/usr/lib
}

answers() { curl -sf -o /dev/null "$1"; }

# Sets CLICKHOUSE_URL. The client finds the server by the file that is left here for it.
start_clickhouse() {
	local http native

	unpack clickhouse-server clickhouse-client clickhouse-common
	http=$(free_port) native=$(free_port)
	mkdir -p clickhouse
	cat >clickhouse/config.xml <<-EOF
		<yandex>
		<logger><level>warning</level><console>1</console></logger>
		<listen_host>127.0.0.1</listen_host><http_port>$http</http_port><tcp_port>$native</tcp_port>
		<path>$PWD/clickhouse/</path><mark_cache_size>100000000</mark_cache_size>
		<!-- Not UTC, so that a time which is parsed in the server's zone is seen to be wrong. -->
		<timezone>Asia/Tokyo</timezone>
		<profiles><default/></profiles><quotas><default/></quotas>
		<users><default><password/><networks><ip>127.0.0.1</ip></networks>
		<profile>default</profile><quota>default</quota></default></users>
		</yandex>
	EOF
	echo "<config><host>127.0.0.1</host><port>$native</port></config>" >clickhouse-client.xml
	spawn clickhouse-server --config-file=clickhouse/config.xml >clickhouse/log 2>&1
	export CLICKHOUSE_URL=http://127.0.0.1:$http
	eventually answers "$CLICKHOUSE_URL/ping"
}

# query: the SQL is on standard input, and each row comes out as a line of JSON.
query() { curl -sS --fail-with-body --data-binary @- "$CLICKHOUSE_URL/?default_format=JSONEachRow&output_format_json_quote_64bit_integers=0"; }

# start_prometheus CONFIG: scrapes the textfiles in ./textfiles. Sets PROMETHEUS_URL.
start_prometheus() {
	local exporter server

	exporter=127.0.0.1:$(free_port)
	spawn prometheus-node-exporter --web.listen-address="$exporter" --collector.disable-defaults \
		--collector.textfile --collector.textfile.directory=textfiles 2>exporter.log
	eventually answers "http://$exporter/metrics"
	server=127.0.0.1:$(free_port)
	cat - "$1" >prometheus.yml <<-EOF
		global: { scrape_interval: 500ms, evaluation_interval: 500ms }
		scrape_configs: [{ job_name: node, static_configs: [{ targets: ["$exporter"] }] }]
	EOF
	spawn prometheus --config.file=prometheus.yml --storage.tsdb.path=tsdb --web.listen-address="$server" 2>prometheus.log
	PROMETHEUS_URL=http://$server
	eventually answers "$PROMETHEUS_URL/-/ready"
}

# promql EXPRESSION: prints each series as a line of JSON: its labels, and its "value".
promql() {
	curl -sS --fail-with-body --data-urlencode "query=$1" "$PROMETHEUS_URL/api/v1/query" |
		jq -c '.data.result[] | .metric + { value: (.value[1] | tonumber) }'
}
