// SPDX-License-Identifier: GPL-2.0-only
#include "capture/parallel-load.h"
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include "base/alloc.h"
#include "base/background.h"
#include "base/log.h"
#include "base/text.h"
#include "base/vec.h"
#include "capture/kernel-btf.h"

#define LOG_SIZE (16 * MiB)

struct job {
	struct bpf_program *program;
	struct bpf_prog_load_opts options;
	struct bpf_insn *insns;
	size_t nr_insns;
	pthread_t thread;
	int fd;
};

/* libbpf's handlers belong to the process, and before 1.3 the last cannot safely be removed. */
static VEC(struct job *) jobs;

static void job__delete(struct job *job)
{
	close_at(&job->fd);
	free(job->insns);
	free(job);
}

static void *load(void *arg)
{
	struct job *job = arg;

	job->fd = bpf_prog_load(bpf_program__type(job->program), bpf_program__name(job->program),
				"GPL", job->insns, job->nr_insns, &job->options);
	return NULL;
}

static void show_refusal(struct job *job)
{
	char *log __free = xzalloc(LOG_SIZE);

	job->options.log_buf = log;
	job->options.log_size = LOG_SIZE;
	job->options.log_level = 1;
	load(job);
	fprintf(stderr, "%s was refused:\n%s", bpf_program__name(job->program), log);
}

static int make_empty(struct bpf_program *program, struct bpf_prog_load_opts *options)
{
	struct bpf_insn empty[] = { { BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0 },
				    { BPF_JMP | BPF_EXIT } };

	options->func_info = options->line_info = NULL;
	options->func_info_cnt = options->line_info_cnt = 0;
	return bpf_program__set_insns(program, empty, ARRAY_SIZE(empty));
}

/* NULL for a program that is not attached by itself. */
static const char *tracepoint_of(const struct bpf_program *program)
{
	const char *slash = strchr(bpf_program__section_name(program), '/');

	return slash ? slash + 1 : NULL;
}

/* libbpf calls this with the program relocated. Without a thread, it loads the program itself. */
static int hand_over(struct bpf_program *program, struct bpf_prog_load_opts *options,
		     long cookie __maybe_unused)
{
	bool is_typed = bpf_program__type(program) == BPF_PROG_TYPE_TRACING;
	int id = is_typed ? btf__find_by_name_kind(kernel_btf(),
						   textf("btf_trace_%s", tracepoint_of(program)).s,
						   BTF_KIND_TYPEDEF) :
			    0;
	size_t nr = bpf_program__insn_cnt(program);
	struct job *job;

	if (id < 0)
		return id;
	options->attach_btf_id = id;
	job = xclone(&(struct job){ program, *options, .nr_insns = nr, .fd = -1 }, sizeof(*job));
	job->insns = xclone(bpf_program__insns(program), nr * sizeof(*job->insns));
	if (background__start(&job->thread, "segvmon-load", load, job)) {
		job__delete(job);
		return 0;
	}
	vec__push(&jobs, job);
	return make_empty(program, options);
}

static int attach(const struct bpf_program *program, long cookie __maybe_unused,
		  struct bpf_link **link)
{
	if (!tracepoint_of(program))
		return 0;
	*link = bpf_program__type(program) == BPF_PROG_TYPE_TRACING ?
			bpf_program__attach_trace(program) :
			bpf_program__attach_raw_tracepoint(program, tracepoint_of(program));
	return *link ? 0 : -errno;
}

int parallel_load__prepare(void)
{
	LIBBPF_OPTS(libbpf_prog_handler_opts, options, .prog_prepare_load_fn = hand_over,
		    .prog_attach_fn = attach);
	static bool is_done;

	if (!kernel_btf())
		return -ENOENT;
	is_done = is_done || (libbpf_register_prog_handler("tp_btf/", BPF_PROG_TYPE_TRACING,
							   BPF_TRACE_RAW_TP, &options) > 0 &&
			      libbpf_register_prog_handler("raw_tp+", BPF_PROG_TYPE_RAW_TRACEPOINT,
							   0, &options) > 0 &&
			      libbpf_register_prog_handler("tracepoint", BPF_PROG_TYPE_TRACEPOINT,
							   0, &options) > 0);
	return is_done ? 0 : -errno;
}

static int put_in_place(struct job *job)
{
	int err = min(job->fd, 0);

	if (err && log__is_verbose())
		show_refusal(job);
	if (!err && dup3(job->fd, bpf_program__fd(job->program), O_CLOEXEC) < 0)
		err = -errno;
	return err;
}

int parallel_load__finish(int err)
{
	vec__for_each(job, &jobs) {
		pthread_join((*job)->thread, NULL);
		err = err ?: put_in_place(*job);
		job__delete(*job);
	}
	vec__exit(&jobs);
	return err;
}
