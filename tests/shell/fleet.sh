#!/bin/bash
# segvmon-fleet(7) for real: events into ClickHouse, and metrics into Prometheus.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"
# shellcheck source=tests/shell/lib/recipes.sh
. "$TOP/tests/shell/lib/recipes.sh"
# shellcheck source=tests/shell/lib/servers.sh
. "$TOP/tests/shell/lib/servers.sh"

# on_host NAME SCRIPT: records it on CPU 0 of a host of that name, with the events in NAME/events.jsonl.
on_host() {
	need_root
	mkdir -p "$1"
	unshare --uts sh -c "hostname $1 && exec \"\$@\"" - "$SEGVMON" record -o "$1/segvmon.data" \
		--events "$1/events.jsonl" -- taskset -c 0 sh -c "$2; true" 2>log
}

ship() { recipe fleet-ship | sed "s|/var/log/segvmon|$1|" | as_installed -e; }

test_clickhouse() {
	local release odd=$'a"}\\,\'b'

	start_clickhouse
	mkdir old new
	cp "$SCENARIOS" old/app
	cp "$BUILD/tests/scenarios-clang" new/app
	cp "$SCENARIOS" "$odd"
	on_host web1 'old/app plain_abort; old/app plain_abort'
	on_host web2 'old/app plain_abort'
	sleep 1
	release=$(date -u '+%F %T')
	on_host web3 'new/app plain_abort; new/app made_inaccessible; ./a*b made_up_address'
	cat web?/events.jsonl >all
	holds 'map(select(.exception.type == "abort")) | (map(.signature) | unique | length) == 2' <all

	# A batch that is refused is kept, and one that is sent again counts once.
	exits 1 ship web1
	run_recipe fleet-schema
	cp web2/events.jsonl web2/events.jsonl.unsent-again
	for host in web1 web2 web3; do ship $host; done
	same "$(find web? -name 'events*')" ''

	recipe fleet-commonest | query | holds 'map([.crashes, .hosts, .builds]) == [[4, 3, 2], [1, 1, 1], [1, 1, 1]]
		and (.[0] | .last_program == "app" and (.last_summary | test("^Abort in plain_abort")))'
	recipe fleet-new | sed "s/2026-12-25 10:00:00/$release/" | query |
		holds 'map(.last_summary[:5]) | sort == ["Prote", "Wild "]'
	recipe fleet-cpus | query | holds 'map([.host, .cpu, .crashes, .bugs]) | sort == [["web1", 0, 2, 1], ["web2", 0, 1, 1], ["web3", 0, 3, 3]]'

	echo 'OPTIMIZE TABLE segvmon.crashes FINAL' | query
	echo 'SELECT uuid, toUnixTimestamp(time) AS seconds, host, program, build_id, function, cause, summary FROM segvmon.crashes' |
		query | jq -c '[.[]]' | sort >stored
	jq -c '[.uuid, (.time[:19] + "Z" | fromdate), .host.name, (.process.executable | .name, .build_id.gnu),
		.code.function.name, .exception.type, .exception.message]' all | sort | diff - stored
}

fires() { [ -n "$(promql "ALERTS{alertstate=\"firing\", alertname=\"$1\"}")" ]; }

test_prometheus() {
	unpack prometheus prometheus-node-exporter
	mkdir textfiles
	# The same rules, with less patience for a dead recorder.
	sed 's/heartbeat_timestamp_seconds > 180/heartbeat_timestamp_seconds > 14/' "$TOP/packaging/fleet/alerts.yml" >alerts.yml
	recipe fleet-rules | sed "s|/usr/share/segvmon|$PWD|" >rules.yml
	spawn sh -c "$(when_told sh -c "$SCENARIOS plain_abort; exec sleep 600")" 2>/dev/null
	start -p $! --metrics textfiles/segvmon.prom
	touch go
	eventually grep -q 'cause="abort"} 1' textfiles/segvmon.prom
	promtool check metrics <textfiles/segvmon.prom

	# The crash came before the first scrape, so the counter never rises.
	start_prometheus rules.yml
	eventually fires SegvmonCrash
	promql ALERTS | holds "map([.alertname, .cause, .program, .signature]) ==
		[[\"SegvmonCrash\", \"abort\", \"scenarios-gcc\", $(segvmon report --json | jq .signature)]]"
	promql 'increase(segvmon_crashes_total[1m]) > 0 or node_textfile_scrape_error > 0' | holds '. == []'

	finish 137 KILL
	eventually fires SegvmonRecorderDown
}

# The rules as they are shipped, on made-up series.
test_alert_rules() {
	unpack prometheus prometheus-node-exporter
	cat >cases.yml <<-EOF
		rule_files: [$TOP/packaging/fleet/alerts.yml]
		tests:
		- interval: 1m
		  input_series:
		  - { series: 'segvmon_heartbeat_timestamp_seconds{instance="live"}', values: 0+60x40 }
		  - { series: 'segvmon_heartbeat_timestamp_seconds{instance="dead"}', values: 0+60x10 600+0x30 }
		  - { series: 'segvmon_crashes_total{instance="loop",cause="abort"}', values: 0+2x40 }
		  - { series: 'segvmon_crashes_total{instance="once",cause="abort"}', values: 0x9 1x30 }
		  - { series: 'segvmon_last_crash_timestamp_seconds{instance="once",signature="a"}', values: _x10 600x30 }
		  - { series: 'segvmon_signature_info{instance="once",signature="a",cause="abort",program="p"}', values: _x10 1x30 }
		  - { series: 'segvmon_lost_total{instance="full",what="crashes"}', values: 0x40 }
		  - { series: 'segvmon_skipped_total{instance="full"}', values: 0x40 }
		  - { series: 'segvmon_events_dropped_total{instance="full"}', values: 0x9 3x30 }
		  promql_expr_test:
		  - expr: sum by (alertname, instance) (ALERTS)
		    eval_time: 14m
		    exp_samples:
		    - { labels: '{alertname="SegvmonCrash",instance="once"}', value: 1 }
		    - { labels: '{alertname="SegvmonCrashLoop",instance="loop"}', value: 1 }
		    - { labels: '{alertname="SegvmonRecorderDown",instance="dead"}', value: 1 }
		    - { labels: '{alertname="SegvmonLosingCrashes",instance="full"}', value: 1 }
		  - expr: sum by (alertname, instance) (ALERTS{instance=~"once|full|live"})
		    eval_time: 30m
		    exp_samples: []
	EOF
	exits 0 promtool test rules cases.yml
}

run_test "$@"
