#!/bin/bash
# Debug files as distributions ship them, and what the report says when there is none.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"

export no_proxy=127.0.0.1

build() {
	cat >shop.c <<-'EOF'
		struct item { long id; volatile long price; };
		struct cart { long id; struct item *first; };
		static inline long price_of(struct item *item) { return item->price; }
		__attribute__((noipa)) long total(struct cart *cart) { return price_of(cart->first) + 1; }
		int main(void) { return total(&(struct cart){ 1 }) + 1; }
	EOF
	gcc -O2 -g -Wl,--build-id shop.c -o shop "$@"
}

has_lines='(.frames[0] | .function == "price_of" and .line == 3) and .gap_codes == []'

# The report as one line, since sentences are wrapped.
text() { segvmon report "$@" 2>&1 | tr -s ' \n' ' ' >out; }

test_shared_file_of_dwz() {
	local form

	for form in -m '-5 -m'; do
		build -O1 -o other
		build
		# shellcheck disable=SC2086 # one option or two
		dwz $form common.debug -M "$PWD/common.debug" shop other
		record 139 -- ./shop
		the_crash "$has_lines"' and (.cause.expression | test("item|cart->first"))'
		rm common.debug
		the_crash '.gap_codes == ["shared_debug_file_missing"] and (.gaps[0] | contains("common.debug"))'
	done
}

test_eu_strip() {
	build
	eu-strip -f shop.debug shop
	record 139 -- ./shop
	the_crash "$has_lines"
}

test_link_without_a_build_id() {
	build -Wl,--build-id=none -O1 -o other
	build -Wl,--build-id=none
	objcopy --only-keep-debug shop shop.dbg
	objcopy --strip-all --add-gnu-debuglink=shop.dbg shop
	record 139 -- ./shop
	the_crash "$has_lines"
	objcopy --only-keep-debug other shop.dbg
	the_crash '.frames[0].function == null and (.gaps | any(test("shop.dbg was not used.*checksum")))'
}

test_file_of_another_build_is_named() {
	build -O1 -o other
	build
	objcopy --only-keep-debug shop shop.debug
	objcopy --strip-all --add-gnu-debuglink=shop.debug shop
	objcopy --only-keep-debug other shop.debug
	record 139 -- ./shop
	the_crash '.frames[0].function == null and (.gaps | any(test("shop.debug was not used.*another build")))'
	rm shop.debug
	mkdir -p "root$PWD"
	cp other "root$PWD/shop"
	text --symfs root
	has out "root$PWD/shop was not used"
}

test_stripped_program_says_how_to_get_names() {
	build -s -Xlinker '--package-metadata={"type":"rpm","name":"acme-shop","version":"4.7-2"}'
	record 139 -- ./shop
	the_crash '.process.package == {name: "acme-shop", version: "4.7-2"} and .gap_codes == ["symbols_missing"]'
	the_crash '.process.package.name == "acme-shop"' --scrub
	text
	has out "No symbols for $PWD/shop \(build id $(readelf -n shop | sed -n 's/.*Build ID: //p'), package acme-shop 4.7-2\)"
	has out 'dnf debuginfo-install acme-shop.*--symfs'
}

test_package_name_is_no_command() {
	build -s -Xlinker '--package-metadata={"type":"deb","name":"a; reboot","version":"1"}'
	record 139 -- ./shop
	text
	lacks out 'apt install'
}

test_installed_program_names_its_package() {
	record 139 -- perl -e 'unpack "p", pack "Q", 8'
	text
	has out 'apt install perl-base-dbgsym'
}

test_frames_show_their_library() {
	build -shared -fPIC -o libshop.so
	gcc "$PWD/libshop.so" -o host
	record 139 -- ./host
	text
	has out 'total shop.c:4 in libshop.so'
	build
	record 139 -- ./shop
	text
	lacks out 'shop.c:4 in '
}

# serve 404|503|mute|closed
serve() {
	rm -f port
	spawn python3 -c 'import http.server, os, sys, time
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(600) if sys.argv[1] == "mute" else self.send_error(int(sys.argv[1]))
server = http.server.HTTPServer(("127.0.0.1", 0), Handler, False)
server.server_bind()
if sys.argv[1] != "closed":
    server.server_activate()
print(server.server_port, file=open("port.new", "w"), flush=True)
os.rename("port.new", "port")
time.sleep(600) if sys.argv[1] == "closed" else server.serve_forever()' "$1" 2>/dev/null
	eventually test -e port
	DEBUGINFOD_URLS=http://127.0.0.1:$(cat port)
}

test_debuginfod_that_fails() {
	local how

	build -s
	record 139 -- ./shop
	for how in 503:'HTTP status 503' closed:connect mute:'no full answer'; do
		serve "${how%%:*}"
		[ "${how%%:*}" != mute ] || export DEBUGINFOD_TIMEOUT=2
		the_crash '.cause.kind == "null_deref" and (.gaps | any(test("debuginfod failed.*'"${how#*:}"'")))' 2>err
		has err 'warning: debuginfod failed'
	done
	unset DEBUGINFOD_TIMEOUT
	serve 404
	the_crash '.gap_codes == ["symbols_missing"] and (.gaps[0] | contains("servers do not have it"))'
}

run_test "$@"
