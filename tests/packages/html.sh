#!/bin/bash
# export --to=html, in headless Chromium. The screenshots stay in build/screenshots.
# shellcheck source=tests/packages/lib.sh
. "$TOP/tests/packages/lib.sh"

# It has no network, so its own sandbox, which does not work for root, can be done without.
browse() {
	need chromium
	unshare --net chromium --headless --no-sandbox --disable-gpu --no-first-run --hide-scrollbars \
		--allow-file-access-from-files --user-data-dir="$HOME/profile" "$@" 2>>browser.log
}

# reads_well NAME FILTER: NAME.html does, light and dark and wide and narrow; and the filter holds.
reads_well() {
	local scheme schemes=(dark light)
	local allowed='["html", "head", "meta", "title", "style", "body", "article", "header", "footer", "section",
		"h1", "h2", "h3", "div", "span", "p", "a", "b", "i", "br", "pre", "code", "details", "summary", "figure",
		"figcaption", "table", "tbody", "tr", "th", "td", "svg", "rect", "line", "circle", "text", "tspan"]'

	mkdir -p "$BUILD/screenshots"
	for scheme in 0 1; do
		browse --blink-settings=preferredColorScheme=$scheme --dump-dom \
			"file://$TOP/tests/packages/measure-page.html?$PWD/$1.html" | grep -o '%7B%22width.*' >measured
		printf '%b\n' "$(sed 's/%/\\x/g' measured)" | holds "(map(.width) | sort) == [340, 1200] and all(.[];
			.overflow == 0 and .contrast >= 4.5 and .smallest >= 11 and .loaded == 0 and .tags - $allowed == []
			and (.paper | round) == $scheme and ($2))"
		browse --blink-settings=preferredColorScheme=$scheme --window-size=1200,1600 \
			--screenshot="$BUILD/screenshots/$1-${schemes[scheme]}.png" "file://$PWD/$1.html"
	done
}

test_an_unmap_in_a_program_that_writes_html() {
	gcc -g -pthread "$TOP/tests/shell/lib/markup.c" -o markup
	record 139 -- ./markup "<img src=$(printf '%0300d' 0)>"
	segvmon export --to=html -o unmap.html
	reads_well unmap '.title == "</title><img>: use_after_unmap in look_up"
		and (.text | contains("<script>alert(1)</script> &amp;") and contains("</span></pre><img src=source>"))
		and (.fatal | length) == 1 and .gone[0].left < .fatal[0].left and .fatal[0].right <= .gone[0].right
		and .gone[0].top <= .fatal[0].top and .fatal[0].bottom <= .gone[0].bottom'
}

# Its screenshot, cut to size, is the README's.
test_the_example_of_an_unmap() {
	gcc -g -pthread "$TOP/examples/evicted.c" -o evicted
	record 139 -- ./evicted
	segvmon export --to=html -o example.html
	reads_well example '.text | contains("munmap by evictor") and contains("return table[row].price;")'
}

test_heap_damage_and_a_deadlock_in_a_table() {
	local name

	for name in overflow deadlock; do gcc -g -w -pthread "$TOP/examples/$name.c" -o $name; done
	record 0 -- sh -c "./overflow; $SCENARIOS plain_abort; ./overflow; true"
	spawn ./deadlock
	eventually is_deadlocked $!
	segvmon export --to=html --group -o groups.html segvmon.data snapshot
	reads_well groups '(.bars | length) >= 3 and (.text | contains("3 crashes, 1 snapshot in 3 groups")
		and contains("\"orders/r\"") and contains("pthread_mutex_lock(&cache);"))'
}

run_test "$@"
