// SPDX-License-Identifier: GPL-2.0-only
/* A container's names and its log, in files that are laid out as the kubelet and Docker do it. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

#include "base/files.h"
#include "base/text.h"
#include "model/cgroup.h"
#include "record/helper/container-log.h"
#include "source/container.h"
#include "unit.h"

#define ID	  "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define OTHER_ID  "fedcba9876543210fedcba9876543210fedcba9876543210fedcba9876543210"
#define POD	  "1a2b3c4d-0000-1111-2222-333344445555"
#define SLICE	  "kubepods-burstable-pod1a2b3c4d_0000_1111_2222_333344445555.slice"
#define OTHER_POD "99999999-0000-1111-2222-333344445555"
#define IN_POD	  "/kubepods/burstable/pod" POD "/" ID
#define POD_HOME  "/var/log/pods/shop_web-7d4b9_" POD
#define DOCKER	  "/var/lib/docker/containers/" ID

/* Makes the directories that lead to @path under @root, and returns the two joined. */
static const char *place(const char *root, const char *path)
{
	static char whole[PATH_MAX];

	snprintf(whole, sizeof(whole), "%s%s", root, path);
	for (char *slash = whole; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(whole, 0700);
	}
	return whole;
}

static void put_file(const char *root, const char *path, const char *text)
{
	int fd __close = open(place(root, path), O_WRONLY | O_CREAT | O_TRUNC, 0600);

	assert_int_equal(write_all(fd, text, strlen(text)), 0);
}

static void put_link(const char *root, const char *path, const char *target)
{
	assert_int_equal(symlink(target, place(root, path)), 0);
}

/* @wanted is "NAMESPACE POD CONTAINER LOG". */
static void assert_found(const char *root, const char *cgroup, const char *wanted)
{
	struct container_names names = {};
	char *log __free = container__find(root, cgroup, &names);
	char *got __free = xasprintf("%s %s %s %s", names.pod_namespace, names.pod, names.container,
				     log ? log + strlen(root) : "");

	assert_string_equal(got, wanted);
}

static void put_web_pod(const char *root)
{
	put_file(root, POD_HOME "/my-app/3.log", "");
	put_link(root, "/var/log/containers/web-7d4b9_shop_my-app-" ID ".log",
		 POD_HOME "/my-app/3.log");
}

TEST(every_runtime_and_driver_leads_to_the_pod)
{
	put_web_pod("drivers");
	for (const char *const *cgroup =
		     LIST(IN_POD, "/kubepods/burstable/pod" POD "/crio-" ID,
			  "/kubepods.slice/kubepods-burstable.slice/" SLICE "/cri-containerd-" ID
			  ".scope",
			  "/kubepods.slice/kubepods-burstable.slice/" SLICE "/crio-" ID
			  ".scope/container",
			  "/kubepods.slice/kubepods-burstable.slice/" SLICE "/docker-" ID ".scope",
			  "/system.slice/containerd.service/" SLICE ":cri-containerd:" ID);
	     *cgroup; cgroup++)
		assert_found("drivers", *cgroup, "shop web-7d4b9 my-app " POD_HOME "/my-app/3.log");
}

TEST(a_container_with_no_link_has_only_its_pod)
{
	put_web_pod("sandbox");
	assert_found("sandbox", "/kubepods/burstable/pod" POD "/" OTHER_ID, "shop web-7d4b9  ");
}

TEST(no_cgroup_passes_for_another_pod)
{
	struct cgroup_names ids;

	put_web_pod("impostor");
	for (const char *const *cgroup = LIST(
		     "/kubepods/pod" OTHER_POD "/" OTHER_ID IN_POD,
		     "/kubepods/pod" OTHER_POD "/" OTHER_ID "/" SLICE ":cri-containerd:" ID,
		     "/docker/" OTHER_ID IN_POD, "/lxc.payload.guest" IN_POD,
		     "/machine.slice/systemd-nspawn@guest.service/payload" IN_POD,
		     "/user.slice/user-1000.slice/user@1000.service" IN_POD,
		     "/user.slice/user-1000.slice/user@1000.service/" SLICE ":cri-containerd:" ID,
		     "/system.slice/job.service/x/" SLICE ":cri-containerd:" ID);
	     *cgroup; cgroup++) {
		assert_found("impostor", *cgroup, "   ");
		cgroup_names__init(&ids, *cgroup);
		assert_string_not_equal(ids.pod_uid, POD);
	}
	assert_found("impostor", "/kubepods/pod" OTHER_POD "/" ID, "   ");
}

TEST(a_node_may_be_a_container_but_no_pod_is_a_node)
{
	const char *in_pod = "/kubepods/pod" OTHER_POD "/" OTHER_ID IN_POD;
	const char *no_node = "/docker/" OTHER_ID "/init.scope";

	assert_string_equal(cgroup__within_node("/system.slice/docker-" OTHER_ID ".scope" IN_POD),
			    IN_POD);
	assert_string_equal(cgroup__within_node(in_pod), in_pod);
	assert_string_equal(cgroup__within_node(no_node), no_node);
}

TEST(a_link_whose_name_was_cut_counts_while_it_has_some_of_the_id)
{
	for (int length = 220; length <= 240; length += 20) {
		struct text root = textf("cut%d", length);
		char *pod __free = xasprintf("%0*d", length, 0);
		char *log __free = xasprintf("/var/log/pods/n_%s_uid/app/0.log", pod);
		char *name __free = xasprintf("%s_n_app-" ID, pod);
		char *link __free = xasprintf("/var/log/containers/%.251s.log", name);
		char *wanted __free = xasprintf("n %s app %s", pod, log);

		put_link(root.s, link, log);
		assert_found(root.s, "/" ID, length == 220 ? wanted : "   ");
		assert_found(root.s, "/" OTHER_ID, "   ");
	}
}

TEST(docker_names_its_container_and_no_pod)
{
	const char *settings = "{\"Config\":{\"Name\":\"x\",\"Labels\":{\"io.kubernetes.pod.name\":"
			       "\"web\"}},\"Name\":\"/brave_tu\"}";

	put_file("docker", DOCKER "/config.v2.json", settings);
	assert_found("docker", "/docker/" ID, "  brave_tu " DOCKER "/" ID "-json.log");
	assert_found("docker", "/user.slice/user@1000.service/docker-" ID ".scope", "   ");
	put_file("moved", "/etc/docker/daemon.json", "{ \"data-root\": \"/srv\" }");
	put_file("moved", "/srv/containers/" ID "/config.v2.json", settings);
	assert_found("moved", "/system.slice/docker-" ID ".scope",
		     "  brave_tu /srv/containers/" ID "/" ID "-json.log");
	put_file("docker", DOCKER "/config.v2.json", "{\"Name\":");
	assert_found("docker", "/docker/" ID, "   ");
}

TEST(a_pod_under_docker_has_dockers_log)
{
	put_link("both", POD_HOME "/my-app/0.log", DOCKER "/" ID "-json.log");
	put_link("both", "/var/log/containers/web-7d4b9_shop_my-app-" ID ".log",
		 POD_HOME "/my-app/0.log");
	assert_found("both", IN_POD, "shop web-7d4b9 my-app " DOCKER "/" ID "-json.log");
}

/* The process lives from second 10 to second 20 of this minute. */
#define MINUTE		   1798192800ULL
#define AT(seconds)	   "2026-12-25T10:00:" seconds "Z"
#define CRI(seconds, rest) AT(seconds) " " rest "\n"
#define JSON(seconds, stream, text) \
	"{\"log\":\"" text "\",\"stream\":\"" stream "\",\"time\":\"" AT(seconds) "\"}\n"
#define BOTH (LOGGED_STDOUT | LOGGED_STDERR)

struct example {
	const char *what, *log;
	u32 streams;
	const char *in_pipe;
	enum log_match match;
	const char *words;
	u64 nr_written;
};

static const struct example examples[] = {
	{ "CRI's parts are joined, and the other stream is left out",
	  CRI("11", "stderr F one") CRI("12", "stderr P tw") CRI("12", "stdout F data")
		  CRI("13", "stderr F o  and ") CRI("13", "stderr F") CRI("14", "stderr F:x end"),
	  LOGGED_STDERR, "", LOG_UNCONFIRMED, "one\ntwo  and \n\nend\n" },
	{ "and Docker's, with their escapes",
	  JSON("11", "stderr", "a \\\"b\\\" \\u003cc") JSON("12", "stdout", "data\\n")
		  JSON("13", "stderr", "\\u003e\\t\\u00e9\\r\\n"),
	  LOGGED_STDERR, "", LOG_UNCONFIRMED, "a \"b\" <c>\t\xc3\xa9\n" },
	{ "CRI-O stamps in local time",
	  "2026-12-25T19:00:09.123456789+09:00 stderr F before\n"
	  "2026-12-25T05:00:11.123456789-05:00 stderr F during\n",
	  LOGGED_STDERR, "", LOG_UNCONFIRMED, "during\n" },
	{ "what is damaged, earlier or later is left out",
	  CRI("09", "stderr F before") "rubbish\n{\"log\":1}\n{\n\n" CRI("11", "stderr")
		  CRI("20.1", "stderr F mine") CRI("21", "stderr F after") AT("20") " stderr F tor",
	  LOGGED_STDERR, "", LOG_UNCONFIRMED, "mine\n" },
	{ "the pipe shows where they end, however late",
	  CRI("11", "stderr F one") CRI("20.6", "stderr F giving up")
		  CRI("20.6", "stderr F Aborted"),
	  LOGGED_STDERR, "giving up\n", LOG_COMPLETE, "one\ngiving up\n" },
	{ "of workers that said the same, the nearest in time is meant",
	  CRI("15", "stderr F giving up") CRI("19", "stderr F mine")
		  CRI("19.99", "stderr F giving up") CRI("20.05", "stderr F next")
			  CRI("20.06", "stderr F giving up"),
	  LOGGED_STDERR, "giving up\r\n", LOG_COMPLETE, "giving up\nmine\ngiving up\n" },
	{ "a lone newline shows nothing", CRI("19.99", "stderr F one") CRI("20.1", "stderr F two"),
	  LOGGED_STDERR, "\n", LOG_UNCONFIRMED, "one\ntwo\n" },
	{ "a line that the runtime has ended costs no other",
	  CRI("11", "stderr F one") CRI("20", "stderr F open"), LOGGED_STDERR, "", LOG_UNCONFIRMED,
	  "one\nopen\n", 8 },
	{ "nor does it keep that newline",
	  CRI("11", "stderr F one") CRI("20", "stderr F left open"), LOGGED_STDERR, "left open",
	  LOG_COMPLETE, "one\nleft open", 13 },
	{ "nor what a shell adds to it", CRI("20", "stderr F left openAborted"), LOGGED_STDERR,
	  "left open", LOG_COMPLETE, "left open" },
	{ "the pipe makes up for a log that is behind",
	  CRI("11", "stderr F one") CRI("12", "stderr F two"), LOGGED_STDERR, "two\nthree\n",
	  LOG_BEHIND, "one\ntwo\nthree\n" },
	{ "or that holds back an open line", CRI("11", "stderr F one"), LOGGED_STDERR, "left open",
	  LOG_BEHIND, "one\nleft open" },
	{ "but not across a gap", CRI("11", "stderr F one"), LOGGED_STDERR, "much later\n",
	  LOG_UNRELATED, "" },
	{ "2>&1", CRI("11", "stdout F one"), BOTH, "", LOG_UNCONFIRMED, "one\n" },
	{ "an unknown pipe is known by its text",
	  CRI("11", "stderr F other") CRI("11", "stdout F one") CRI("12", "stdout F giving up"), 0,
	  "giving up\n", LOG_COMPLETE, "one\ngiving up\n" },
	{ "and that of kubectl exec is not in the log", CRI("11", "stderr F the server's"), 0,
	  "left open", LOG_UNRELATED, "" },
	{ "no more is taken than the process wrote",
	  CRI("11", "stderr F another's") CRI("12", "stderr F mine"), LOGGED_STDERR, "",
	  LOG_UNCONFIRMED, "mine\n", 5 },
};

TEST(last_words_in_both_formats)
{
	for (const struct example *e = examples; e < examples + ARRAY_SIZE(examples); e++) {
		struct log_query query = { { STREAM_PIPE, WORDS_UNREAD, e->nr_written ?: ~0ULL },
					   e->streams,
					   (MINUTE + 10) * NSEC_PER_SEC,
					   (MINUTE + 20) * NSEC_PER_SEC,
					   strlen(e->in_pipe) };
		struct buffer words __buffer = {};
		enum log_match match;

		memcpy(query.last, e->in_pipe, query.last_size);
		match = container_log__extract(cursor__of(e->log, strlen(e->log)), &query, &words);
		if (match != e->match || strcmp(buffer__string(&words), e->words) != 0)
			fail_msg("%s: got %d and '%s'", e->what, match, buffer__string(&words));
	}
}

TEST(a_long_past_is_skipped_and_no_more)
{
	struct buffer log __buffer = {};

	for (int nr_older = 0; nr_older < 200; nr_older++) {
		struct log_query query = { { STREAM_PIPE, 0, ~0ULL },
					   LOGGED_STDERR,
					   (MINUTE + 10) * NSEC_PER_SEC,
					   (MINUTE + 20) * NSEC_PER_SEC };
		struct buffer words __buffer = {};

		log.size = 0;
		for (int i = -nr_older; i < 30; i++)
			buffer__printf(&log, CRI("%s", "stderr F %02d"), i < 0 ? "09" : "11", i);
		container_log__extract(cursor__of(log.data, log.size), &query, &words);
		assert_int_equal(words.size, 30 * strlen("00\n"));
	}
}

static void assert_read(const char *path, int handle, size_t limit, const char *wanted)
{
	struct buffer text __buffer = {};

	container_log__read(path, handle, limit, &text);
	assert_string_equal(buffer__string(&text), wanted);
}

TEST(a_log_goes_back_into_the_file_that_was_rotated_last)
{
	put_file("kubelet", "/1.log.20261225-090000.gz", "packed\n");
	put_file("kubelet", "/1.log.20261225-093000", "older\n");
	put_file("kubelet", "/1.log.20261225-100000", "one\ntwo\n");
	put_file("kubelet", "/1.log.20261225-100000.tmp", "being packed\n");
	put_file("kubelet", "/10.log.20261225-110000", "another run's\n");
	assert_read("kubelet/1.log", -1, 100, "one\ntwo\n");
	put_file("kubelet", "/1.log", "three\nfou");
	assert_read("kubelet/1.log", -1, 100, "one\ntwo\nthree\n");
	assert_read("kubelet/1.log", -1, 15, "two\nthree\n");
	assert_read("kubelet/1.log", -1, 5, "");
	put_file("json", "/x-json.log.2", "older\n");
	put_file("json", "/x-json.log.1", "one\n");
	put_file("json", "/x-json.log", "two\n");
	assert_read("json/x-json.log", -1, 100, "one\ntwo\n");
}

TEST(a_deleted_log_is_read_by_its_handle)
{
	int handle __close = -1;

	put_file("deleted", "/0.log", "one\n");
	handle = open("deleted/0.log", O_PATH);
	unlink("deleted/0.log");
	assert_read("deleted/0.log", handle, 100, "one\n");
	assert_read(NULL, handle, 100, "one\n");
	mkfifo("deleted/0.log", 0600);
	assert_read("deleted/0.log", -1, 100, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_runtime_and_driver_leads_to_the_pod),
		cmocka_unit_test(a_container_with_no_link_has_only_its_pod),
		cmocka_unit_test(no_cgroup_passes_for_another_pod),
		cmocka_unit_test(a_node_may_be_a_container_but_no_pod_is_a_node),
		cmocka_unit_test(a_link_whose_name_was_cut_counts_while_it_has_some_of_the_id),
		cmocka_unit_test(docker_names_its_container_and_no_pod),
		cmocka_unit_test(a_pod_under_docker_has_dockers_log),
		cmocka_unit_test(last_words_in_both_formats),
		cmocka_unit_test(a_long_past_is_skipped_and_no_more),
		cmocka_unit_test(a_log_goes_back_into_the_file_that_was_rotated_last),
		cmocka_unit_test(a_deleted_log_is_read_by_its_handle),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
