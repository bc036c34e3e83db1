// SPDX-License-Identifier: GPL-2.0-only
#include "model/report-fields.h"
#include "model/terms.h"

#define MEMBER(member) (((OWNER *)0)->member)
#define FIELD(key, member, type, ...)                                                    \
	{                                                                                \
		key, offsetof(OWNER, member), sizeof(typeof(MEMBER(member))), AS_##type, \
			__VA_ARGS__                                                      \
	}
#define OBJECT_OF(key, member, flags, fields) FIELD(key, member, OBJECT, flags, fields)
#define LIST_OF(key, member, flags, fields) \
	FIELD(key, member, LIST, flags, fields, sizeof(*MEMBER(member).at))
#define NAME_OF(key, member, flags, list) \
	FIELD(key, member, NAME, flags, .names = (list), ARRAY_SIZE(list))

static const struct report_field of_texts[] = { { NULL, 0, sizeof(char *), AS_TEXT, PUBLIC }, {} };
static const struct report_field of_ids[] = { { NULL, 0, sizeof(u32), AS_NUMBER, PUBLIC }, {} };

/* clang-format off */
#define OWNER struct variable
static const struct report_field variable[] = {
	FIELD("name", name, TEXT, 0),
	FIELD("type", type, TEXT, 0),
	FIELD("value", value, TEXT, 0),
	FIELD("argument", is_argument, FLAG, 0),
	FIELD("not_copied", is_not_copied, FLAG, FOR_TEXT),
	{},
};

#undef OWNER
#define OWNER struct frame
static const struct report_field frame[] = {
	FIELD("ip", ip, HEX, 0),
	FIELD("function", function, TEXT, PUBLIC),
	FIELD("module", module, MODULE, PUBLIC),
	FIELD("offset", offset, MODULE_OFFSET, PUBLIC),
	FIELD("build_id", module, BUILD_ID, PUBLIC),
	FIELD("file", file, TEXT, PUBLIC),
	FIELD("line", line, NUMBER, PUBLIC | OR_NULL),
	FIELD("inlined", inlined, FLAG, PUBLIC),
	NAME_OF("found_by", found_by, PUBLIC, found_by_names),
	NAME_OF("role", role, PUBLIC, frame_role_names),
	LIST_OF("variables", variables, 0, variable),
	FIELD("guess", is_guess, FLAG, PUBLIC | FOR_TEXT),
	FIELD("only_interprets", only_interprets, FLAG, PUBLIC | FOR_TEXT),
	{},
};

static const struct report_field script_frame[] = {
	FIELD("language", language, TEXT, PUBLIC),
	FIELD("function", function, TEXT, PUBLIC),
	FIELD("file", file, TEXT, PUBLIC),
	FIELD("line", line, NUMBER, PUBLIC | OR_NULL),
	NAME_OF("role", role, PUBLIC | FOR_TEXT, frame_role_names),
	FIELD("nr_outer", nr_outer, NUMBER, PUBLIC | FOR_TEXT),
	{},
};

static const struct report_field site[] = {
	FIELD("module", module, MODULE, 0),
	FIELD("offset", offset, MODULE_OFFSET, 0),
	{},
};

#undef OWNER
#define OWNER struct report_parent
static const struct report_field parent[] = {
	FIELD("pid", local_pid, NUMBER, PUBLIC),
	FIELD("rootns_pid", pid, NUMBER, PUBLIC),
	FIELD("comm", comm, TEXT, PUBLIC),
	{},
};

#undef OWNER
#define OWNER struct report_package
static const struct report_field package[] = {
	FIELD("name", name, TEXT, PUBLIC),
	FIELD("version", version, TEXT, PUBLIC),
	{},
};

#undef OWNER
#define OWNER struct report_pod
static const struct report_field pod[] = {
	FIELD("name", name, TEXT, PUBLIC),
	FIELD("namespace", namespace_name, TEXT, PUBLIC),
	{},
};

#undef OWNER
#define OWNER struct report_process
static const struct report_field process[] = {
	FIELD("rootns_pid", pid, NUMBER, PUBLIC),
	FIELD("ns_pid", ns_pid, NUMBER, PUBLIC),
	FIELD("comm", comm, TEXT, PUBLIC),
	FIELD("exe", exe, TEXT, PUBLIC),
	FIELD("uid", uid, NUMBER, PUBLIC),
	FIELD("cgroup", cgroup, TEXT, PUBLIC),
	LIST_OF("argv", arguments.list, 0, of_texts),
	FIELD("cwd", cwd, TEXT, 0),
	OBJECT_OF("parent", parent, PUBLIC | OR_NULL, parent),
	FIELD("uptime_ns", uptime, NUMBER, PUBLIC | OR_NULL),
	FIELD("rss_bytes", rss, NUMBER, PUBLIC | OR_NULL),
	FIELD("memory_limit_bytes", memory_limit, NUMBER, PUBLIC | OR_NULL),
	FIELD("unit", unit, TEXT, PUBLIC),
	FIELD("inner_unit", inner_unit, TEXT, PUBLIC),
	FIELD("container_id", container_id, TEXT, PUBLIC),
	FIELD("pod_uid", pod_uid, TEXT, PUBLIC),
	OBJECT_OF("package", package, PUBLIC | OR_NULL, package),
	OBJECT_OF("pod", pod, PUBLIC | OR_NULL, pod),
	FIELD("container_name", container_name, TEXT, PUBLIC),
	FIELD("hostname", hostname, TEXT, PUBLIC),
	{},
};

#undef OWNER
#define OWNER struct report_thread
static const struct report_field thread_name[] = {
	FIELD("rootns_tid", tid, NUMBER, PUBLIC),
	FIELD("ns_tid", ns_tid, NUMBER, PUBLIC),
	FIELD("comm", comm, TEXT, PUBLIC),
	{},
};

static const struct report_field thread[] = {
	FIELD("rootns_tid", tid, NUMBER, PUBLIC),
	FIELD("ns_tid", ns_tid, NUMBER, PUBLIC),
	FIELD("comm", comm, TEXT, PUBLIC),
	FIELD("crashed", crashed, FLAG, PUBLIC),
	NAME_OF("state", state, PUBLIC, run_state_names),
	FIELD("syscall", syscall, TEXT, PUBLIC),
	FIELD("waits_for", waits_for, NUMBER, PUBLIC | OR_NULL),
	FIELD("wait_kind", wait_kind, NUMBER, PUBLIC | FOR_TEXT),
	FIELD("lacks_stack", lacks_stack, FLAG, PUBLIC | FOR_TEXT),
	LIST_OF("frames", stack.frames, PUBLIC, frame),
	FIELD("stack_end", stack.end, NUMBER, PUBLIC | FOR_TEXT),
	LIST_OF("script_frames", script.frames, PUBLIC, script_frame),
	{},
};

#undef OWNER
#define OWNER struct report_goroutine
static const struct report_field goroutine[] = {
	FIELD("id", id, NUMBER, PUBLIC),
	FIELD("waits_in", call, TEXT, PUBLIC),
	LIST_OF("frames", stack.frames, PUBLIC, frame),
	FIELD("stack_end", stack.end, NUMBER, PUBLIC | FOR_TEXT),
	{},
};

#undef OWNER
#define OWNER struct report_signal
static const struct report_field signal_taken[] = {
	FIELD("tai", tai, NUMBER, PUBLIC | OR_NULL),
	FIELD("signal", signo, SIGNAL, PUBLIC),
	FIELD("si_code", code, SIGNED, PUBLIC | OPTIONAL),
	FIELD("rip", ip, HEX, 0),
	{},
};

static const struct report_field related[] = {
	FIELD("role", role, TEXT, PUBLIC),
	FIELD("ns_tid", ns_tid, NUMBER, PUBLIC),
	FIELD("tai", tai, NUMBER, PUBLIC | OR_NULL),
	FIELD("signal", signo, SIGNAL, PUBLIC),
	FIELD("si_code", code, SIGNED, PUBLIC | OPTIONAL),
	LIST_OF("frames", stack.frames, PUBLIC, frame),
	FIELD("stack_end", stack.end, NUMBER, PUBLIC | FOR_TEXT),
	{},
};

#undef OWNER
#define OWNER struct report_fault
static const struct report_field fault[] = {
	FIELD("tai", fault.tai, NUMBER, 0),
	FIELD("cpu", fault.cpu, NUMBER, 0),
	FIELD("ip", site.ip, HEX, 0),
	FIELD("cr2", fault.address, HEX, 0),
	FIELD("err", fault.code, HEX, 0),
	FIELD("function", site.function, TEXT, 0),
	FIELD("mapping", mapping, TEXT, 0),
	OBJECT_OF("site", site, FOR_TEXT, site),
	FIELD("access", fault.kind.access, NUMBER, FOR_TEXT),
	NAME_OF("reason", fault.kind.reason, FOR_TEXT, fault_reason_names),
	FIELD("relevance", relevance, NUMBER, FOR_TEXT),
	FIELD("start", start, HEX, FOR_TEXT),
	FIELD("end", end, HEX, FOR_TEXT),
	{},
};

#undef OWNER
#define OWNER struct report_change
static const struct report_field change[] = {
	FIELD("tai", tai, NUMBER, 0),
	FIELD("start", start, HEX, 0),
	FIELD("end", end, HEX, 0),
	FIELD("call", call, TEXT, 0),
	FIELD("thread", thread, TEXT, 0),
	FIELD("blamed", is_blamed, FLAG, IF_SET),
	{},
};

#undef OWNER
#define OWNER struct report_word
static const struct report_field word[] = {
	FIELD("address", address, HEX, 0),
	FIELD("size", size, NUMBER, 0),
	FIELD("value", value, HEX, OPTIONAL),
	FIELD("marked", is_marked, FLAG, IF_SET),
	{},
};

#undef OWNER
#define OWNER struct report_heap_block
static const struct report_field heap_block[] = {
	FIELD("address", address, HEX, 0),
	FIELD("size", size, NUMBER, 0),
	FIELD("state", state, TEXT, 0),
	FIELD("owner", owner, TEXT, 0),
	FIELD("suspect", is_suspect, FLAG, IF_SET),
	LIST_OF("words", words, 0, word),
	{},
};

#undef OWNER
#define OWNER struct report_source_line
static const struct report_field source_line[] = {
	FIELD("file", file, TEXT, 0),
	FIELD("line", line, NUMBER, 0),
	FIELD("text", text, TEXT, 0),
	{},
};

#undef OWNER
#define OWNER struct report_branch
static const struct report_field branch[] = {
	FIELD("from", from.ip, HEX, 0),
	FIELD("to", to.ip, HEX, 0),
	FIELD("from_function", from.function, TEXT, 0),
	FIELD("to_function", to.function, TEXT, 0),
	OBJECT_OF("from_site", from, FOR_TEXT, site),
	OBJECT_OF("to_site", to, FOR_TEXT, site),
	{},
};

#undef OWNER
#define OWNER struct report_event
static const struct report_field event[] = {
	FIELD("tai", tai, NUMBER, 0),
	FIELD("type", type, TEXT, 0),
	FIELD("pid", pid, NUMBER, 0),
	FIELD("tid", tid, NUMBER, 0),
	FIELD("cpu", cpu, NUMBER, 0),
	FIELD("comm", comm, TEXT, 0),
	FIELD("text", text, TEXT, FOR_TEXT),
	FIELD("blamed", is_blamed, FLAG, FOR_TEXT),
	FIELD(NULL, members, MEMBERS, 0),
	{},
};

#undef OWNER
#define OWNER struct report_instruction
static const struct report_field instruction[] = {
	FIELD("bytes", bytes, TEXT, 0),
	FIELD("text", text, TEXT, 0),
	FIELD("at_fault", is_at_fault, FLAG, FOR_TEXT),
	{},
};

#undef OWNER
#define OWNER struct report_culprit
static const struct report_field culprit[] = {
	FIELD("call", call, TEXT, PUBLIC),
	FIELD("rootns_pid", pid, NUMBER, PUBLIC),
	FIELD("rootns_tid", tid, NUMBER, PUBLIC | OR_NULL),
	FIELD("ns_tid", ns_tid, NUMBER, PUBLIC),
	FIELD("comm", comm, TEXT, PUBLIC),
	FIELD("tai", tai, NUMBER, PUBLIC),
	FIELD("label", label, TEXT, PUBLIC | FOR_TEXT),
	LIST_OF("frames", stack.frames, PUBLIC, frame),
	FIELD("stack_end", stack.end, NUMBER, PUBLIC | FOR_TEXT),
	{},
};

#undef OWNER
#define OWNER struct report_block
static const struct report_field block[] = {
	FIELD("address", address, HEX, 0),
	FIELD("size", size, NUMBER, 0),
	{},
};

#undef OWNER
#define OWNER struct report_guilty
static const struct report_field guilty[] = {
	FIELD("function", function, TEXT, PUBLIC),
	FIELD("file", file, TEXT, PUBLIC),
	FIELD("line", line, NUMBER, PUBLIC | OR_NULL),
	FIELD("how", how, TEXT, PUBLIC),
	FIELD("source_line", source_line, TEXT, FOR_TEXT),
	LIST_OF("frames", stack.frames, PUBLIC, frame),
	LIST_OF("allocated", allocated.frames, PUBLIC, frame),
	LIST_OF("freed", freed.frames, PUBLIC, frame),
	OBJECT_OF("block", block, OR_NULL, block),
	{},
};

/* No sentence is public, since any may quote a value. */
#undef OWNER
#define OWNER struct report_cause
static const struct report_field cause[] = {
	FIELD("kind", kind, TEXT, PUBLIC),
	FIELD("summary", summary, TEXT, 0),
	LIST_OF("evidence", evidence.list, 0, of_texts),
	FIELD("target", target, TEXT, PUBLIC),
	OBJECT_OF("culprit", culprit, PUBLIC | OR_NULL, culprit),
	FIELD("confidence", confidence, TEXT, PUBLIC),
	FIELD("expression", expression, TEXT, PUBLIC),
	FIELD("lead", lead, TEXT, 0),
	FIELD("chased", is_chased, FLAG, FOR_TEXT),
	OBJECT_OF("guilty", guilty, PUBLIC | OR_NULL, guilty),
	LIST_OF("last_writer", last_writer.frames, PUBLIC, frame),
	{},
};

#undef OWNER
#define OWNER struct report_exception
static const struct report_field exception[] = {
	FIELD("type", type, TEXT, PUBLIC),
	FIELD("message", message, TEXT, 0),
	{},
};

#undef OWNER
#define OWNER struct report_version
static const struct report_field version[] = {
	FIELD("rev", rev, TEXT, PUBLIC),
	FIELD("date", date, TEXT, PUBLIC),
	{},
};

#undef OWNER
#define OWNER struct report
const struct report_field report_fields[] = {
	FIELD("schema", schema, NUMBER, PUBLIC),
	OBJECT_OF("version", version, PUBLIC, version),
	FIELD("host", host, TEXT, PUBLIC),
	FIELD("id", id, NUMBER, PUBLIC),
	FIELD("tai", tai, NUMBER, PUBLIC | OR_NULL),
	FIELD("time", utc, TIME, PUBLIC | OR_NULL),
	FIELD("cpu", cpu, NUMBER, PUBLIC | OPTIONAL),
	OBJECT_OF("process", process, PUBLIC, process),
	OBJECT_OF("thread", thread, PUBLIC, thread_name),
	FIELD("signal", signo, SIGNAL, PUBLIC | OR_NULL),
	FIELD("si_code", code, SIGNED, PUBLIC | OPTIONAL),
	FIELD("outcome", outcome, TEXT, PUBLIC),
	LIST_OF("signals", signals, PUBLIC, signal_taken),
	FIELD("address", address, HEX, OPTIONAL),
	FIELD("access", access, TEXT, PUBLIC),
	FIELD("registers", registers, REGISTERS, 0),
	LIST_OF("page_faults", faults, 0, fault),
	LIST_OF("lbr", branches, 0, branch),
	FIELD("lbr_status", lbr_status, TEXT, 0),
	OBJECT_OF("instruction", instruction, 0, instruction),
	LIST_OF("frames", stack.frames, PUBLIC, frame),
	FIELD("stack_end", stack.end, NUMBER, PUBLIC | FOR_TEXT),
	OBJECT_OF("cause", cause, PUBLIC, cause),
	LIST_OF("timeline", timeline, 0, event),
	FIELD("signature", signature, ID, PUBLIC | OR_NULL),
	LIST_OF("gaps", gaps.list, 0, of_texts),
	LIST_OF("gap_codes", gap_codes.list, PUBLIC, of_texts),
	LIST_OF("related", related, PUBLIC, related),
	FIELD("arch", arch, TEXT, PUBLIC),
	FIELD("uuid", uuid, TEXT, PUBLIC),
	FIELD("fingerprint", fingerprint, ID, PUBLIC | OR_NULL),
	FIELD("function", function, TEXT, PUBLIC),
	LIST_OF("script_frames", script.frames, PUBLIC, script_frame),
	LIST_OF("threads", threads, PUBLIC, thread),
	LIST_OF("deadlock", deadlock, PUBLIC, of_ids),
	FIELD("last_words", last_words, TEXT, 0),
	FIELD("last_words_source", last_words_source, TEXT, 0),
	FIELD("last_words_caveat", last_words_caveat, TEXT, 0),
	OBJECT_OF("exception", exception, PUBLIC | OR_NULL, exception),
	FIELD("source", source, TEXT, PUBLIC),
	LIST_OF("goroutines", goroutines, PUBLIC, goroutine),
	FIELD("last_words_stream", last_words_stream, TEXT, 0),
	FIELD("crash_log", crash_log, TEXT, 0),
	FIELD("kernel", kernel, TEXT, PUBLIC | FOR_TEXT),
	FIELD("ending", ending, TEXT, PUBLIC | FOR_TEXT),
	FIELD("source_line", source_line, TEXT, FOR_TEXT),
	FIELD("own_registers", nr_own_registers, NUMBER, FOR_TEXT),
	FIELD("has_history", has_history, FLAG, FOR_TEXT),
	FIELD("ends_in_fault", ends_in_fault, FLAG, FOR_TEXT),
	LIST_OF("mappings", mappings.list, FOR_TEXT, of_texts),
	LIST_OF("changes", changes, FOR_TEXT, change),
	LIST_OF("heap_blocks", heap_blocks, FOR_TEXT, heap_block),
	FIELD("heap_mark", heap_mark, TEXT, FOR_TEXT),
	LIST_OF("source_lines", source_lines, FOR_TEXT, source_line),
	FIELD("scrubbed", is_scrubbed, FLAG, PUBLIC | IF_SET),
	{},
};

/* clang-format on */

bool report_fields__are_of_frame(const struct report_field *members)
{
	return members == frame || members == script_frame;
}
