// SPDX-License-Identifier: GPL-2.0-only
/* The stacks that Ruby and Java write, and which logs the recorder will open. */
#include <fcntl.h>

#include "base/clock.h"
#include "base/files.h"
#include "record/helper/crash-log.h"
#include "runtimes/written-stack.h"
#include "unit.h"

#define SP   0x7ffc1000
#define USER 4242

#define RUBY_REPORT(control, backtrace, registers)                                            \
	"app.rb:5: [BUG] Segmentation fault\nruby 3.4.1\n\n-- Control frame information --\n" \
	"c:0004 p:---- s:0026 e:000025 CFUNC  :call\n" control                                \
	"c:0002 p:0055 s:0006 e:000005 EVAL   app.rb:18 [FINISH]\n"                           \
	"c:0001 p:0000 s:0003 E:001a80 DUMMY  [FINISH]\n\n"                                   \
	"-- Ruby level backtrace information --\napp.rb:18:in '<main>'\n" backtrace           \
	"app.rb:5:in 'call'\n\n" registers "-- C level backtrace information --\n"
#define METHOD	  "c:0003 p:0013 s:0021 e:000020 METHOD app.rb:5\n"
#define LOAD	  "app.rb:5:in 'load'\n"
#define REGISTERS "-- Machine register context --\n RIP: 0x1 RSP: 0x7ffc1000\n\n"

#define JAVA_LOG(pid, rest)                                                                  \
	"#  SIGSEGV (0xb) at pc=0x1, pid=" pid ", tid=8\nCommand Line: secret\n"             \
	"---------------  T H R E A D  ---------------\nCurrent thread \"secret\"\n"         \
	"Stack: [0x7ffc0000,0x7ffd0000],  sp=0x7ffc1000\nNative frames: (J=compiled)\n" rest \
	"\nsiginfo: 11\nEnvironment Variables:\nj secret.secret()\n"

/* @wanted has "name:line " for each, then "..." if it is cut, or "?" if it is of another crash. */
static void check(const struct interpreter *interpreter, const char *top, const char *text,
		  const char *wanted)
{
	const struct stack native = { { &(struct frame){ .sp = SP, .function = top }, 1 } };
	struct script script __cleanup(script__exit) = { interpreter };
	struct buffer excerpt __buffer = {}, got __buffer = {};

	written_stack__excerpt(text, &excerpt);
	assert_null(strstr(buffer__string(&excerpt), "secret"));
	interpreter->writer->parse(&script, buffer__string(&excerpt),
				   &(struct snapshot){ .process.ns_pid = 7 }, &native);
	vec__for_each(frame, &script.frames)
		buffer__printf(&got, "%s:%u ", frame->function ?: "", frame->line);
	buffer__puts(&got, script.is_cut ? "..." : script.is_closed ? "" : "?");
	assert_string_equal(buffer__string(&got), wanted);
}

static void check_ruby(const char *top, const char *text, const char *wanted)
{
	check(&ruby_interpreter, top, text, wanted);
}

static void check_java(const char *text, const char *wanted)
{
	check(&java_interpreter, NULL, text, wanted);
}

TEST(a_report_of_ruby_must_be_of_this_crash)
{
	const char *all = "call:0 load:5 <main>:18 ";

	check_ruby(NULL, RUBY_REPORT(METHOD, LOAD, REGISTERS), all);
	check_ruby(NULL,
		   RUBY_REPORT(METHOD, LOAD,
			       "-- Machine register context\n  sp: 0x7ffc1000 fault\n"),
		   all);
	check_ruby(NULL,
		   RUBY_REPORT(METHOD, LOAD, "-- Machine register context\n RSP: 0x7ffc2000\n"),
		   "?");
	check_ruby("rb_bug", RUBY_REPORT(METHOD, LOAD, ""), all);
	check_ruby("abort", RUBY_REPORT(METHOD, LOAD, ""), "?");
	check_ruby(NULL, RUBY_REPORT(METHOD, LOAD, REGISTERS) "[BUG] again\nruby 3.4.1\n", "?");
	check_ruby(
		NULL,
		RUBY_REPORT(
			METHOD, LOAD,
			REGISTERS) "[BUG] again\nruby 4.0.6\n\nCrashed while printing bug report\n",
		all);
}

TEST(the_two_lists_of_ruby_must_agree)
{
	check_ruby(NULL, RUBY_REPORT(METHOD, "a secret of another process\n" LOAD, REGISTERS),
		   "call:0 load:5 <main>:18 ");
	check_ruby(NULL, RUBY_REPORT(METHOD, "other.rb:1:in 'x'\n" LOAD, REGISTERS),
		   "call:0 load:5 ...");
	check_ruby(NULL, RUBY_REPORT(METHOD, "app.rb:50:in 'load'\n", REGISTERS), "?");
	check_ruby(NULL, RUBY_REPORT(METHOD, "app.rb(5) in load\n", REGISTERS), "?");
}

TEST(a_log_of_java_gives_only_its_frames)
{
	check_java(
		JAVA_LOG("7",
			 "C  [a.so+0x1]\n\nJava frames: (J=compiled)\n"
			 "J 7  A.read(I)I (0 bytes) @ 0x1\nJ 9% c2 A.loop()V (9 bytes) @ 0x2\n"
			 "j  A$$Lambda+0x01.run()V+4\nj  nonsense\nv  ~StubRoutines::call_stub\n"),
		"A.read:0 A.loop:0 :0 ");
	check_java(JAVA_LOG("71", "j  A.main()V+1\n"), "?");
}

TEST(java_code_that_crashes_is_among_the_native_frames)
{
	check_java(JAVA_LOG("7", "J 9 c2 A.peek()V (9 bytes)\nv  ~StubRoutines::call_stub\nC  "
				 "[libjli.so+0x1]\n"),
		   "A.peek:0 ");
	check_java(JAVA_LOG("7", "j  A.peek()V+1\n...<more frames>...\n"), "A.peek:0 ...");
	check_java(JAVA_LOG("7",
			    "V  [libjvm.so+0x1]\n\nJavaThread 0x1 (nid = 9) was being processed\n"
			    "Java frames: (J=compiled)\nj  Other.run()V+1\n"),
		   "");
}

static void make_file(int root, const char *path, uid_t owner, mode_t mode)
{
	int fd __close = openat(root, path, O_CREAT | O_WRONLY | O_CLOEXEC, mode);

	assert_int_equal(fchown(fd, owner, USER), 0);
}

static bool opens(int root, const char *paths)
{
	const struct process victim = { monotonic_ns(), .uid = USER };
	char *name __free = NULL;
	int fd __close = crash_log__open(root, &victim, paths, &name);

	return fd >= 0;
}

TEST(a_log_is_opened_only_if_the_victim_could_read_it)
{
	char top[] = "logs.XXXXXX";
	int root __close = -1;

	if (geteuid()) {
		print_message("giving files away needs root\n");
		skip();
	}
	root = open(mkdtemp(top), O_RDONLY | O_CLOEXEC);
	assert_false(fchmod(root, 0755) || mkdirat(root, "shut", 0700) ||
		     mkdirat(root, "shut/open", 0755));
	make_file(root, "own", USER, 0600);
	make_file(root, "roots", 0, 0600);
	make_file(root, "anothers", USER + 1, 0600);
	make_file(root, "unreadable", USER, 0200);
	make_file(root, "linked", USER, 0600);
	make_file(root, "old", USER, 0600);
	make_file(root, "shut/open/own", USER, 0600);
	assert_false(symlinkat("own", root, "symlink") || symlinkat("shut/open", root, "door") ||
		     linkat(root, "linked", root, "link", 0) || mkfifoat(root, "fifo", 0666) ||
		     utimensat(root, "old", (struct timespec[2]){}, 0));
	assert_false(opens(root, "/roots\n/anothers\n/unreadable\n/link\n/old\n/symlink\n/fifo\n"));
	assert_false(opens(root, "/shut/open/own\n/door/own\n"));
	assert_true(opens(root, "/roots\n/../own\n"));
	assert_false(fchmodat(root, "shut", 0710, 0) || fchownat(root, "shut", 0, USER, 0) ||
		     fchmodat(root, "shut/open", 0755, 0));
	assert_true(opens(root, "/door/own\n"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_report_of_ruby_must_be_of_this_crash),
		cmocka_unit_test(the_two_lists_of_ruby_must_agree),
		cmocka_unit_test(a_log_of_java_gives_only_its_frames),
		cmocka_unit_test(java_code_that_crashes_is_among_the_native_frames),
		cmocka_unit_test(a_log_is_opened_only_if_the_victim_could_read_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
