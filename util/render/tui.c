// SPDX-License-Identifier: GPL-2.0-only
#include "render/tui.h"
#include <curses.h>
#include <locale.h>
#include <stdio.h>
#include "base/clock.h"
#include "base/text.h"
#include "render/tui-lines.h"

#define KEY_ESCAPE	 27
#define KEY_RUBOUT	 127
#define ESCAPE_MSEC	 50
#define HEAD_ROWS	 2 /* the totals, and the column names */
#define MAX_RATE_ROWS	 8
#define MIN_GROUP_ROWS	 3
#define MIN_PREVIEW_ROWS 6 /* with fewer, the summary says more */
#define MIN_WIDTH	 40

/* It is open if it has lines. */
struct document {
	struct strings lines;
	size_t top;
};

struct tui {
	struct dashboard *dashboard;
	SCREEN *screen;
	struct group_lines groups; /* as shown */
	struct strings rates;
	u64 selected; /* a signature, so that it survives sorting */
	size_t top, group_rows;
	struct document report, help; /* the help lies over whatever else is open */
	u64 nr_back; /* from the selected group's latest crash to the one that is open */
	struct strings preview; /* the selected group's latest report */
	u64 previewed; /* a hash of what that depends on */
	struct buffer filter;
	bool typing, frozen;
};

static const char help[] =
	"Keys\n\n"
	"  Up Down PgUp PgDn Home End   move\n"
	"  Enter, Right                 the full report of the group's latest crash\n"
	"  p n                          report --tui: the group's previous or next crash\n"
	"  /                            show only the lines that contain a text\n"
	"  f                            top: freeze the view, or thaw it\n"
	"  z                            top: zero the crash counts\n"
	"  h ? F1                       this help\n"
	"  q Esc Left                   back; q on the main view quits\n";

bool tui__has_terminal(void)
{
	const char *term = getenv("TERM");

	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && term && strcmp(term, "dumb") != 0;
}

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
	strings__exit(&tui->report.lines);
	strings__exit(&tui->help.lines);
	strings__exit(&tui->preview);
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

/* With their heading. */
static int rate_rows(const struct tui *tui)
{
	size_t most = clamp((LINES - HEAD_ROWS) / 6, 1, MAX_RATE_ROWS);

	return tui->dashboard->is_recording ? 0 : 1 + (int)min(tui->rates.list.nr, most);
}

/* For the groups, and what is shown of the selected one. */
static int list_rows(const struct tui *tui)
{
	return max(LINES - HEAD_ROWS - rate_rows(tui) - 1, 1);
}

static size_t text_width(void)
{
	return max(COLS - 1, MIN_WIDTH);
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

static const struct group_line *selected_line(const struct tui *tui)
{
	return tui->groups.list.nr ? &tui->groups.list.at[selected_index(tui)] : NULL;
}

static void get_report(struct tui *tui, u64 nr_back, struct strings *lines)
{
	const struct group_line *line = selected_line(tui);
	struct dashboard *dashboard = tui->dashboard;
	struct buffer text __buffer = {};

	vec__for_each(group, &dashboard->groups.list) {
		if (line && (*group)->signature == line->signature)
			dashboard->report(dashboard->arg, *group, nr_back, text_width(), &text);
	}
	lines__split(lines, buffer__string(&text));
}

static const struct strings *get_preview(struct tui *tui, const struct group_line *line)
{
	u64 key = hash_mix(hash_mix(line->signature, line->count), text_width());

	if (key != tui->previewed)
		get_report(tui, 0, &tui->preview);
	tui->previewed = key;
	return &tui->preview;
}

/* Below the groups, after a rule. Returns how many rows that leaves them. */
static int draw_selected(struct tui *tui, const struct group_line *line)
{
	int all = list_rows(tui), wanted = (int)min(tui->groups.list.nr, (size_t)all);
	int rows = max(min(wanted, all / 3), min(wanted, MIN_GROUP_ROWS));
	bool has_room = all - rows > MIN_PREVIEW_ROWS;
	struct strings shown = {};

	preview_lines__build(&shown, line, has_room ? get_preview(tui, line) : NULL, text_width());
	rows = max(min(wanted, all - 1 - (int)shown.list.nr), has_room ? rows : 1);
	if (rows < all)
		mvhline(HEAD_ROWS + rows, 0, '-' | A_DIM, COLS);
	for (int i = 0; i < min((int)shown.list.nr, all - rows - 1); i++)
		put_row(HEAD_ROWS + rows + 1 + i, A_NORMAL, shown.list.at[i]);
	strings__exit(&shown);
	return rows;
}

static void draw_groups(struct tui *tui)
{
	size_t selected = selected_index(tui), rows = draw_selected(tui, selected_line(tui));

	tui->top = clamp(tui->top, selected >= rows ? selected - rows + 1 : 0, selected);
	tui->group_rows = rows;
	for (size_t i = tui->top; i < min(tui->groups.list.nr, tui->top + rows); i++)
		put_row(HEAD_ROWS + (int)(i - tui->top), i == selected ? A_REVERSE : A_NORMAL,
			tui->groups.list.at[i].text);
}

static void draw_lists(struct tui *tui)
{
	const char *none = tui->dashboard->is_recording ? " No crashes." : " No crashes yet.";
	int row = HEAD_ROWS + list_rows(tui);

	put_row(1, A_BOLD, group_heading);
	if (tui->groups.list.nr)
		draw_groups(tui);
	else
		put_row(HEAD_ROWS, A_DIM, tui->filter.size ? " Nothing matches the filter." : none);
	if (rate_rows(tui))
		put_row(row, A_BOLD, rate_heading);
	for (int i = 0; i < min((int)tui->rates.list.nr, rate_rows(tui) - 1); i++)
		put_row(++row, A_NORMAL, tui->rates.list.at[i]);
}

/* NULL in the main view. */
static struct document *open_document(struct tui *tui)
{
	if (tui->help.lines.list.nr)
		return &tui->help;
	return tui->report.lines.list.nr ? &tui->report : NULL;
}

static const char *keys_line(struct tui *tui)
{
	if (open_document(tui) == &tui->help)
		return " Up/Down scroll   q back";
	if (open_document(tui))
		return tui->dashboard->is_recording ?
			       " Up/Down scroll   p previous   n next   h help   q back" :
			       " Up/Down scroll   h help   q back";
	return tui->dashboard->is_recording ?
		       " Enter report   / filter   h help   q quit" :
		       " Enter report   / filter   f freeze   z zero   h help   q quit";
}

static void draw_document(struct document *document)
{
	size_t nr = document->lines.list.nr, rows = document_rows();

	document->top = min(document->top, nr > rows ? nr - rows : 0);
	for (size_t i = document->top; i < min(nr, document->top + rows); i++)
		put_row(1 + (int)(i - document->top), A_NORMAL, document->lines.list.at[i]);
}

void tui__draw(struct tui *tui)
{
	char *totals __free = totals_line(tui->dashboard, tui->frozen);
	const char *filter = buffer__string(&tui->filter);
	struct document *document = open_document(tui);
	struct buffer keys __buffer = {};

	if (!tui->frozen) {
		group_lines__build(&tui->groups, &tui->dashboard->groups, filter);
		rate_lines__build(&tui->rates, tui->dashboard, filter);
	}
	if (!document && (tui->typing || *filter)) {
		buffer__puts(&keys, " Filter: ");
		buffer__put_escaped(&keys, filter);
		buffer__puts(&keys, tui->typing ? "_" : "   (Esc clears it)");
	} else {
		buffer__puts(&keys, keys_line(tui));
	}
	erase();
	if (document)
		draw_document(document);
	else
		draw_lists(tui);
	put_row(LINES - 1, A_REVERSE, buffer__string(&keys));
	put_row(0, A_REVERSE, totals);
	refresh();
}

static void toggle_help(struct tui *tui)
{
	lines__split(&tui->help.lines, tui->help.lines.list.nr ? "" : help);
	tui->help.top = 0;
}

static void open_report(struct tui *tui, u64 nr_back)
{
	get_report(tui, nr_back, &tui->report.lines);
	tui->report.top = 0;
	tui->nr_back = nr_back;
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

/* All the bytes of the last, in UTF-8. */
static void erase_character(struct buffer *text)
{
	while (text->size && (text->data[--text->size] & 0xc0) == 0x80)
		continue;
}

static void type_filter(struct tui *tui, int key)
{
	tui->typing = !is_enter(key) && key != KEY_ESCAPE;
	if (key == KEY_ESCAPE)
		tui->filter.size = 0;
	else if (key == KEY_BACKSPACE || key == KEY_RUBOUT || key == '\b')
		erase_character(&tui->filter);
	else if (key >= ' ' && key < KEY_MIN)
		buffer__putc(&tui->filter, (char)key);
}

static void handle_list_key(struct tui *tui, int key)
{
	if (is_enter(key) || key == KEY_RIGHT) {
		open_report(tui, 0);
	} else if (key == '/' || key == KEY_ESCAPE) {
		tui->filter.size = 0;
		tui->typing = key == '/';
		tui->frozen = false;
	} else if (key == 'f' && !tui->dashboard->is_recording) {
		tui->frozen = !tui->frozen;
	} else if (key == 'z' && !tui->dashboard->is_recording) {
		groups__exit(&tui->dashboard->groups);
		tui->previewed = 0;
		tui->frozen = false;
	} else if (tui->groups.list.nr) {
		tui->selected = tui->groups.list
					.at[moved(key, selected_index(tui), tui->groups.list.nr,
						  tui->group_rows)]
					.signature;
	}
}

static void handle_document_key(struct tui *tui, struct document *document, int key)
{
	bool can_step = document == &tui->report && tui->dashboard->is_recording;

	if (key == 'q' || key == KEY_ESCAPE || key == KEY_LEFT)
		strings__exit(&document->lines);
	else if (can_step && key == 'p')
		open_report(tui, min(tui->nr_back + 1, selected_line(tui)->count - 1));
	else if (can_step && key == 'n')
		open_report(tui, tui->nr_back - !!tui->nr_back);
	else
		document->top = moved(key, document->top, document->lines.list.nr, document_rows());
}

bool tui__handle_keys(struct tui *tui)
{
	for (int key; (key = getch()) != ERR;) {
		struct document *document = open_document(tui);
		bool is_typed = tui->typing && !document;

		if (key == KEY_RESIZE)
			clearok(curscr, true);
		else if (key == KEY_F(1) || (!is_typed && (key == 'h' || key == '?')))
			toggle_help(tui);
		else if (is_typed)
			type_filter(tui, key);
		else if (document)
			handle_document_key(tui, document, key);
		else if (key == 'q')
			return false;
		else
			handle_list_key(tui, key);
		tui__draw(tui);
	}
	return true;
}
