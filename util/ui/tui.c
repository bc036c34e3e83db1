// SPDX-License-Identifier: GPL-2.0-only
#include "ui/tui.h"
#include <curses.h>
#include <locale.h>
#include <stdio.h>
#include "base/clock.h"
#include "base/text.h"
#include "ui/tui-lines.h"

#define KEY_ESCAPE    27
#define KEY_RUBOUT    127
#define ESCAPE_MSEC   50
#define HEAD_ROWS     2 /* the totals, and the column names */
#define MAX_RATE_ROWS 8

struct tui {
	struct dashboard *dashboard;
	SCREEN *screen;
	struct group_lines groups; /* as shown */
	struct strings rates;
	u64 selected; /* a signature, so that it survives sorting */
	size_t top;
	struct strings document; /* the report or the help, if one is open */
	size_t document_top;
	struct buffer filter;
	bool typing, frozen;
};

static const char help[] =
	"Keys\n\n"
	"  Up Down PgUp PgDn Home End   move\n"
	"  Enter, Right                 the full report of the group's latest crash\n"
	"  /                            show only the lines that contain a text\n"
	"  f                            freeze the view, or thaw it; recording goes on\n"
	"  z                            zero the crash counts\n"
	"  h ?                          this help\n"
	"  q Esc Left                   back; q on the main view quits\n";

struct tui *tui__open(struct dashboard *dashboard)
{
	struct tui *tui;
	SCREEN *screen;

	setlocale(LC_CTYPE, "");
	screen = newterm(NULL, stdout, stdin);
	if (!screen)
		return NULL;
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(ESCAPE_MSEC);
	curs_set(0);
	tui = xzalloc(sizeof(*tui));
	tui->dashboard = dashboard;
	tui->screen = screen;
	return tui;
}

void tui__close(struct tui *tui)
{
	endwin();
	delscreen(tui->screen);
	group_lines__exit(&tui->groups);
	strings__exit(&tui->rates);
	strings__exit(&tui->document);
	buffer__exit(&tui->filter);
	free(tui);
}

static void put_row(int row, attr_t attributes, const char *text)
{
	if (row < 0 || row >= LINES)
		return;
	/* Inserting cuts at the edge, where adding would wrap. */
	attrset(attributes);
	mvhline(row, 0, ' ' | attributes, COLS);
	mvinsstr(row, 0, text);
	attrset(A_NORMAL);
}

static int rate_rows(void)
{
	return clamp((LINES - HEAD_ROWS) / 3, 1, MAX_RATE_ROWS);
}

/* Less the selected group's summary, the rates' heading and the key line. */
static size_t group_rows(void)
{
	return max(LINES - HEAD_ROWS - rate_rows() - 3, 1);
}

static size_t document_rows(void)
{
	return max(LINES - 2, 1);
}

static size_t selected_index(const struct tui *tui)
{
	vec__for_each(line, &tui->groups.list) {
		if (line->signature == tui->selected)
			return line - tui->groups.list.at;
	}
	return 0;
}

static void draw_lists(struct tui *tui)
{
	size_t selected = selected_index(tui), rows = group_rows();
	int row = HEAD_ROWS + (int)rows;

	tui->top = clamp(tui->top, selected >= rows ? selected - rows + 1 : 0, selected);
	put_row(1, A_BOLD, group_heading);
	for (size_t i = tui->top; i < min(tui->groups.list.nr, tui->top + rows); i++)
		put_row(HEAD_ROWS + (int)(i - tui->top), i == selected ? A_REVERSE : A_NORMAL,
			tui->groups.list.at[i].text);
	if (tui->groups.list.nr)
		put_row(row, A_NORMAL, tui->groups.list.at[selected].summary);
	else
		put_row(HEAD_ROWS, A_DIM,
			tui->filter.size ? " Nothing matches the filter." : " No crashes yet.");
	put_row(++row, A_BOLD, rate_heading);
	for (int i = 0; i < min((int)tui->rates.list.nr, rate_rows()); i++)
		put_row(++row, A_NORMAL, tui->rates.list.at[i]);
}

static void draw_document(struct tui *tui)
{
	size_t nr = tui->document.list.nr, rows = document_rows();

	tui->document_top = min(tui->document_top, nr > rows ? nr - rows : 0);
	for (size_t i = tui->document_top; i < min(nr, tui->document_top + rows); i++)
		put_row(1 + (int)(i - tui->document_top), A_NORMAL, tui->document.list.at[i]);
}

void tui__draw(struct tui *tui)
{
	char *totals __free = totals_line(tui->dashboard, tui->frozen);
	const char *filter = buffer__string(&tui->filter);
	struct buffer keys __buffer = {};

	if (!tui->frozen) {
		group_lines__build(&tui->groups, &tui->dashboard->groups, filter);
		rate_lines__build(&tui->rates, tui->dashboard, filter);
	}
	if (tui->typing || (*filter && !tui->document.list.nr)) {
		buffer__puts(&keys, " Filter: ");
		buffer__put_escaped(&keys, filter);
		buffer__puts(&keys, tui->typing ? "_" : "   (Esc clears it)");
	} else {
		buffer__puts(
			&keys,
			tui->document.list.nr ?
				" Up/Down scroll   q back" :
				" Enter report   / filter   f freeze   z zero   h help   q quit");
	}
	erase();
	if (tui->document.list.nr)
		draw_document(tui);
	else
		draw_lists(tui);
	put_row(LINES - 1, A_REVERSE, buffer__string(&keys));
	put_row(0, A_REVERSE, totals);
	refresh();
}

static void open_document(struct tui *tui, const char *text)
{
	strings__exit(&tui->document);
	tui->document_top = 0;
	while (*text) {
		int length = (int)strcspn(text, "\n");

		strings__add(&tui->document, "%.*s", length, text);
		text += length + !!text[length];
	}
}

static void open_report(struct tui *tui)
{
	struct dashboard *dashboard = tui->dashboard;
	struct buffer text __buffer = {};

	vec__for_each(group, &dashboard->groups.list) {
		if (tui->groups.list.nr &&
		    (*group)->signature == tui->groups.list.at[selected_index(tui)].signature)
			dashboard->report(dashboard->arg, *group, max(COLS - 1, 40), &text);
	}
	open_document(tui, buffer__string(&text));
}

/* Where a key takes position @at of @nr, with @rows to a page. */
static size_t moved(int key, size_t at, size_t nr, size_t rows)
{
	if (key == KEY_UP || key == 'k')
		return at - !!at;
	if (key == KEY_PPAGE)
		return at - min(at, rows);
	if (key == KEY_HOME)
		return 0;
	if (key == KEY_DOWN || key == 'j')
		at++;
	else if (key == KEY_NPAGE || key == ' ')
		at += rows;
	return key == KEY_END ? nr - 1 : min(at, nr - 1);
}

static bool is_enter(int key)
{
	return key == '\n' || key == '\r' || key == KEY_ENTER;
}

static void type_filter(struct tui *tui, int key)
{
	tui->typing = !is_enter(key) && key != KEY_ESCAPE;
	if (key == KEY_ESCAPE)
		tui->filter.size = 0;
	else if (key == KEY_BACKSPACE || key == KEY_RUBOUT || key == '\b')
		tui->filter.size -= !!tui->filter.size;
	else if (key >= ' ' && key < KEY_MIN)
		buffer__putc(&tui->filter, (char)key);
}

static void handle_list_key(struct tui *tui, int key)
{
	if (is_enter(key) || key == KEY_RIGHT) {
		open_report(tui);
	} else if (key == '/' || key == KEY_ESCAPE) {
		tui->filter.size = 0;
		tui->typing = key == '/';
		tui->frozen = false;
	} else if (key == 'f') {
		tui->frozen = !tui->frozen;
	} else if (key == 'z') {
		groups__exit(&tui->dashboard->groups);
		tui->frozen = false;
	} else if (key == 'h' || key == '?' || key == KEY_F(1)) {
		open_document(tui, help);
	} else if (tui->groups.list.nr) {
		tui->selected = tui->groups.list
					.at[moved(key, selected_index(tui), tui->groups.list.nr,
						  group_rows())]
					.signature;
	}
}

bool tui__handle_keys(struct tui *tui)
{
	for (int key; (key = getch()) != ERR;) {
		if (key == KEY_RESIZE)
			clearok(curscr, true);
		else if (tui->typing)
			type_filter(tui, key);
		else if (tui->document.list.nr &&
			 (key == 'q' || key == KEY_ESCAPE || key == KEY_LEFT))
			strings__exit(&tui->document);
		else if (tui->document.list.nr)
			tui->document_top = moved(key, tui->document_top, tui->document.list.nr,
						  document_rows());
		else if (key == 'q')
			return false;
		else
			handle_list_key(tui, key);
		tui__draw(tui);
	}
	return true;
}
