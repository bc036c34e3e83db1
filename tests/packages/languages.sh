#!/bin/bash
# The frames of Ruby, PHP, Java and Python, in Debian's versions and in those of conda-forge.
# shellcheck source=tests/packages/lib.sh
. "$TOP/tests/packages/lib.sh"
# shellcheck source=tests/shell/lib/languages.sh
. "$TOP/tests/shell/lib/languages.sh"
# shellcheck source=tests/shell/lib/servers.sh
. "$TOP/tests/shell/lib/servers.sh"
# shellcheck source=tests/packages/kubernetes/lib.sh
. "$TOP/tests/packages/kubernetes/lib.sh"

list_cases() { printf '%s\n' ruby-{debian,3.2,3.3,3.4,4.0} php-{debian,8.0,8.1,8.5} openjdk-{debian,8,21,25}; }

run_case() {
	local package=${1%-*} version=${1#*-} prefix=/usr

	[ "$version" = debian ] || prefix=$(from_conda "$package=$version")
	need "$prefix/bin/${package/openjdk/java}"
	build_addon
	"judge_$package" "$prefix/bin/${package/openjdk/java}" "$version"
}

judge_ruby() {
	local run="$1 $programs/cases.rb"

	record_cases "$run" callback blocks thread enumerator deep
	frames_are_right 5
	is_merged 1 read_field crash call_back '<main>'
	record_cases "$run" foreign_thread after_child
	crashes 'map([.script_frames[1].function, any(.gap_codes[]; . == "script_frames_missing")]) ==
		[[null, false], ["crash", false], [null, true]]'
}

judge_php() {
	local cases=(methods generators included at_shutdown hot)

	[ "$2" = 8.0 ] || cases+=(fiber)
	record_cases "$1 $programs/cases.php" "${cases[@]}"
	frames_are_right ${#cases[@]}
	record_cases "$1 -d zend.max_allowed_stack_size=-1 -d memory_limit=-1 $programs/cases.php" overflow
	the_crash '.cause.kind == "stack_overflow" and (.script_frames | length > 250 and
		(map(.function) | unique) == ["Shop\\overflow", "array_map"])'
}

# It runs with the libraries of its release in place of the machine's.
test_php_of_debian_13() {
	local root libraries

	need_root
	root=$(SUITE=trixie WHOLE=1 "$TOP/tests/shell/lib/unpack-packages" php8.4-cli)
	libraries=/usr/lib/$(gcc -print-multiarch)
	build_addon
	cat >php <<-END
		#!/bin/sh
		mount --bind $root$libraries $libraries &&
			exec $root/usr/bin/php8.4 -n -d extension=$(echo "$root"/usr/lib/php/*/ffi.so) -d ffi.enable=1 "\$@"
	END
	judge_php 'unshare --mount sh php' 8.4
}

judge_openjdk() {
	if [ "$2" = debian ]; then compile_java "$1"; else "$1c" -d . "$programs/Cases.java"; fi
	record_cases "$1 -Xint -cp . Cases" callback thread deep
	frames_are_right 3
	holds 'all(.crash_log == "'"$PWD"'/hs_err_pid\(.process.ns_pid).log")' <crashes.json
	record_cases "$1 -cp . Cases" foreign_thread
	the_crash '.script_frames == [] and .crash_log != null and all(.gap_codes[]; startswith("script") | not)'
}

# One with the bug's callers in the interpreter, one with each compiled by C1, and one by C2.
test_java_in_each_tier() {
	local compiled='-Xcomp -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,Cases::*'

	need java
	build_addon
	compile_java java
	record 0 -- sh -fc "java -Xint -cp . Cases cold; java $compiled -XX:TieredStopAtLevel=1 -cp . Cases cold
		java $compiled -XX:-TieredCompilation -cp . Cases cold; true"
	crashes 'length == 3 and (map(.fingerprint) | unique | length == 1 and .[0] != null)
		and all(.script_frames | .[0].function == "Cases.readField" and .[-1].function == "Cases.main")
		and map(any(.gap_codes[]; . == "script_inlined_missing")) == [false, true, true]'
}

# C2 uses the frame pointer as it likes, which the interpreter never does.
test_java_stack_that_ends_in_compiled_code() {
	need java
	build_addon
	compile_java java
	record_cases 'java -Xbatch -XX:-TieredCompilation -cp . Cases' hot
	the_crash '.script_frames[-1].function == "Cases.main" and any(.gaps[]; test("ends in compiled Java"))
		and all(.gap_codes[]; . != "stack_not_copied")'
}

test_java_through_jna() {
	local jna=/usr/share/java/jna.jar

	need java
	[ -e $jna ] || skip "libjna-java is not installed"
	build_addon
	java -m jdk.compiler/com.sun.tools.javac.Main -cp $jna -d . "$programs/ThroughJna.java"
	record_cases "java -cp .:$jna ThroughJna" one other one
	crashes 'map(.script_frames[-2].function) == ["ThroughJna.one", "ThroughJna.other", "ThroughJna.one"]
		and (map(.fingerprint) | .[0] != .[1] and .[0] == .[2])'
}

test_java_keeps_nothing_else_of_its_log() {
	need java zstd
	build_addon
	compile_java java
	record 134 -- env CLASSPATH=.:opensesame java Cases cold
	has hs_err_pid*.log opensesame
	segvmon report -v >text
	has text 'Cases.main'
	lacks text opensesame
}

test_java_with_its_log_in_standard_error() {
	need java
	build_addon
	compile_java java
	record_cases 'java -XX:+ErrorFileToStderr -cp . Cases' callback
	frames_are_right 1
}

# A stand-in for journalctl gives back, newest first, what Ruby has written to its socket.
test_ruby_in_the_journal() {
	need ruby python3
	build_addon
	cat >journalctl <<-EOF
		#!/bin/bash
		for word; do [[ \$word != --lines=* ]] || lines=\${word#*=}; done
		grep . $PWD/journal | tac | head -n "\$lines"
	EOF
	cat >service.py <<-'EOF'
		import socket, subprocess, sys
		ours, theirs = socket.socketpair()
		subprocess.Popen(sys.argv[1:], stderr=theirs)
		theirs.close()
		with open("journal", "wb", 0) as journal:
		    while data := ours.recv(65536):
		        journal.write(data)
	EOF
	chmod +x journalctl
	# shellcheck disable=SC2016 # for Ruby
	echo '3000.times { |nr| $LOADED_FEATURES << "/srv/app/vendor/as/many/as/in/a/large/application/#{nr}.rb" }' >features.rb
	need_root
	# shellcheck disable=SC2016 # for the inner shell
	unshare --mount sh -c 'mount -t tmpfs none /run && mkdir -p /run/systemd/journal && : >/run/systemd/journal/stdout &&
		mount --bind journalctl /usr/bin/journalctl && exec "$@"' - \
		"$SEGVMON" record -- python3 service.py ruby -r./features "$programs/cases.rb" blocks
	[ "$(wc -c <journal)" -gt 65536 ] || fail "the report is too short to show anything"
	frames_are_right 1
	holds '.[0].last_words_source == "journal"' <crashes.json
}

# The JVM does not run as root, and its log is on a file system that goes with it.
test_ruby_and_java_in_pods() {
	local name

	need ruby java python3
	privately --mount
	build_addon
	compile_java java
	empty_node
	mkdir cgroup
	mount -t cgroup2 none cgroup
	CGROUPS=$(mktemp -d "$PWD/cgroup/segvmon-test.XXXXXX")
	for name in rails tomcat; do link_log $name; done
	record 0 -- "$TOP/tests/packages/kubernetes/runtime" rails "$CGROUPS$(by_cgroupfs rails)" "$(log_of rails)" \
		sh -c "ruby $programs/cases.rb blocks; true"
	frames_are_right 1
	holds '.[0].last_words_source == "container_log"' <crashes.json
	record 0 -- "$TOP/tests/packages/kubernetes/runtime" tomcat "$CGROUPS$(by_cgroupfs tomcat)" "$(log_of tomcat)" \
		unshare --mount sh -c 'mount -t tmpfs none /var/cache && cp addon.so ./*.class /var/cache && cd /var/cache &&
		JAVA_TOOL_OPTIONS=-XX:ErrorFile=died.log setpriv --reuid 65534 --regid 65534 --clear-groups java -XX:-UsePerfData Cases cold; true'
	the_crash '.crash_log == "/var/cache/died.log" and .process.uid == 65534 and .script_frames[-1].function == "Cases.main"'
}

tear_down() { [ -z "${CGROUPS:-}" ] || eventually find "$CGROUPS" -depth -type d -delete; }

test_php_with_its_jit() {
	local mode

	need php
	build_addon
	for mode in tracing function; do
		record_cases "php -d opcache.enable_cli=1 -d opcache.jit=$mode -d opcache.jit_buffer_size=16M \
			-d opcache.file_update_protection=0 -d opcache.optimization_level=0 $programs/cases.php" hot methods generators
		frames_are_right 3
	done
}

test_php_core() {
	need php
	need_cores
	build_addon
	prlimit --core=unlimited php "$programs/cases.php" generators || true
	frames_are_right 1 core*
}

test_php_snapshot() {
	need php
	need_root
	mkfifo input
	exec 3<>input
	php "$programs/cases.php" waits <&3 &
	eventually grep -q pipe "/proc/$!/wchan"
	segvmon snapshot -p $! -o segvmon.data
	frames_are_right 1
}

test_php_past_the_site_limit_keeps_its_signature() {
	need php
	build_addon
	record 0 --site-limit 1/1h -- sh -c "for i in 1 2 3; do php $programs/cases.php methods; done; true"
	crashes '(map(.signature) | unique | length == 1 and .[0] != null) and any(.[-1].gap_codes[]; . == "abridged")'
}

test_php_of_an_unknown_version_gets_a_gap() {
	need php
	build_addon
	LC_ALL=C sed 's,X-Powered-By: PHP/8,X-Powered-By: PHP/9,' "$(command -v php)" >php-cgi
	chmod +x php-cgi
	record_cases "./php-cgi $programs/cases.php" methods
	the_crash '.script_frames == [] and any(.gaps[]; test("No PHP frames: the interpreter is 9\\."))'
}

has_a_crash_after() {
	"$@" >/dev/null 2>&1 || true
	compgen -G 'wanted.*' >/dev/null
}

test_php_fpm() {
	need php
	unpack php8.2-fpm libfcgi-bin
	build_addon
	cp "$programs/cases.php" .
	printf '[global]\nerror_log = %s/fpm.log\n[www]\nlisten = %s/socket\npm = static\npm.max_children = 1\n' "$PWD" "$PWD" >fpm.conf
	start -- php-fpm8.2 -n -F -R -y fpm.conf -d extension=ffi -d ffi.enable=1 -d zend_extension=opcache
	eventually has_a_crash_after env SCRIPT_FILENAME="$PWD/cases.php" REQUEST_METHOD=GET QUERY_STRING=case=methods \
		cgi-fcgi -bind -connect socket
	eventually has_crashes 1
	kill "$recorder"
	wait "$recorder" || true
	frames_are_right 1
}

test_php_in_apache() {
	local port modules

	need php
	unpack libapache2-mod-php8.2 apache2-bin
	port=$(free_port) modules=$(dirname "$(command -v apache2)")/../lib/apache2/modules
	build_addon
	cp "$programs/cases.php" .
	printf 'extension=ffi\nffi.enable=1\n' >php.ini
	cat >apache.conf <<-EOF
		LoadModule mpm_prefork_module $modules/mod_mpm_prefork.so
		LoadModule authz_core_module $modules/mod_authz_core.so
		LoadModule php_module $modules/libphp8.2.so
		Listen 127.0.0.1:$port
		ServerName localhost
		PidFile pid
		ErrorLog apache.log
		DocumentRoot $PWD
		PHPIniDir $PWD
		SetHandler application/x-httpd-php
	EOF
	chmod a+rwx .
	start -- setpriv --reuid 65534 --regid 65534 --clear-groups --inh-caps +dac_read_search --ambient-caps +dac_read_search \
		apache2 -X -d "$PWD" -f apache.conf
	eventually has_a_crash_after curl -s "http://127.0.0.1:$port/cases.php?case=methods"
	finish 139
	frames_are_right 1
}

test_python_3_15() {
	local prefix case

	prefix=$(from_conda python=3.15)
	for case in python-{callbacks,far_down,coroutines,in_handler,threads} python_stack_that_is_too_deep; do
		PYTHON=$prefix/bin/python3 "$TOP/tests/shell/runtimes.sh" "$case"
	done
}

run_test "$@"
