#!/bin/bash
# export --to=html and --to=minidump, as far as no browser or stackwalker is needed.
# shellcheck source=tests/shell/lib/common.sh
. "$TOP/tests/shell/lib/common.sh"
# shellcheck source=tests/shell/lib/recipes.sh
. "$TOP/tests/shell/lib/recipes.sh"

page() { segvmon export --to=html -o - "$@"; }
without_tags() { sed -e '/<style>/,/<\/style>/d' -e 's/<[^>]*>/ /g' -e "s/&#60;/</g; s/&#62;/>/g; s/&#34;/\"/g; s/&#39;/'/g; s/&#38;/\&/g"; }
words() { tr -s ' ' '\n' | sort -u; }
# part CLASS: the text of that figure.
part() { sed -n "/<figure class=$1>/,/<\/figure>/p" | without_tags | tr -s ' '; }

test_a_page_has_every_word_of_the_text() {
	use_stored_recordings
	page -v "$SAMPLE_3" >page.html
	segvmon report -v "$SAMPLE_3" | sed -n '/^Crash 1/,$p' | words >wanted
	has wanted '^release_upload$'
	without_tags <page.html | words >got
	same "$(comm -23 wanted got)" ''
	is_clean page.html
	lacks page.html '<script|<link|<img|url\(|href=[^#]'
}

test_the_table_counts_over_time() {
	use_stored_recordings
	page --group=cause --buildid-dir "$OF_ARM64/cache" "$OF_ARM64/segvmon.data" >page.html
	grep -m 1 '^<tr><td>' page.html >row
	has row '^<tr><td>3</td>.*href=#crash-1>'
	same "$(grep -oP '<title>\K[0-9]+' row | jq -s add)" 3
	same "$(grep -oP 'href=#\K[^>]+' page.html | sort)" "$(grep -oP '<article id=\K[^>]+' page.html | sort)"
	lacks page.html 'id=crash-2>'
	page --cause null_call "$OF_ARM64/segvmon.data" >page.html
	has page.html '0 crashes, nothing lost'
}

test_an_old_bundle_makes_a_page() {
	use_stored_recordings
	page --crash 1 "$BUNDLE_2" >page.html
	has page.html '<figure class=faults>'
	has page.html "$(segvmon report --json --crash 1 "$BUNDLE_2" | jq -r .signature)"
}

test_figures_source_and_a_programs_text() {
	gcc -g -pthread "$TOP/tests/shell/lib/markup.c" -o markup
	gcc -g -w "$TOP/examples/overflow.c" -o overflow
	record 134 -- sh -c './markup "<img src=argument>"; exec ./overflow'
	page --crash 1 >page.html
	is_clean page.html
	lacks page.html '<img|<script'
	without_tags <page.html >text
	for place in source value file argument; do has text "<img src=$place>"; done
	has text '<script>alert\(1\)</script> &amp; \\x1b\[2J\\xff'
	has text 'munmap\(\(void \*\)table, SIZE\);'
	# The eight writes, the unmap and the fatal read are in one lane.
	tr -d '\n' <page.html | grep -oP '<b>\[anon\]</b>.*?</svg>' >lane
	same "$(grep -oP 'class=\K(gone|write|read|fatal)' lane | sort | uniq -c | xargs)" '1 fatal 1 gone 1 read 8 write'
	has lane 'munmap by'

	page --crash 2 >page.html
	part heap <page.html >blocks
	has blocks 'req.*path.*: 24 bytes 0x[0-9a-f]+ header 0x21 "/api/v2/" "orders/r" "ecent/10"'
	has page.html 'class="header marked"[^>]*>header 0<'
	same "$(grep -o '<code class="[a-z]* marked' page.html | wc -l)" 1

	run_recipe export-html
	same "$(stat -c %a crash.html)" 600
	lacks bugs.html '<figure|<pre|0x[0-9a-f]{8}|orders|src=(argument|value|source)'
	segvmon export --to=bundle -o bundle 2>/dev/null
	# But for the byte that is no UTF-8, which a bundle has replaced.
	diff <(page bundle | grep -v alert) <(page | grep -v alert)
}

test_what_is_refused() {
	use_stored_recordings
	exits 0 segvmon export --to=minidump --crash 1 -o dump "$SAMPLE_3"
	same "$(head -c 4 dump) $(stat -c %a dump)" 'MDMP 600'
	exits 129 segvmon export --to=minidump --scrub -o dump "$SAMPLE_3"
	exits 129 segvmon export --to=minidump --group -o dump "$SAMPLE_3"
	exits 0 segvmon export --to=bundle --scrub -o public "$SAMPLE_3"
	exits 1 segvmon export --to=minidump -o dump public
	has err 'no memory to make a minidump of'
	exits 1 page --crash 9 "$SAMPLE_3"
	same "$(cat out)" ''
}

run_test "$@"
