// SPDX-License-Identifier: GPL-2.0-only
/* Where the program and library.c disagree, and where they only seem to. */
#define OLD
#include <dlfcn.h>
#include "case.h"
#include "shared.h"

static struct owner owner = { 9 };

static KEEP long owner_of(struct job *job)
{
	return job->owner->id + job->number;
}

CASE(struct_passed_to_newer_library, "layout_mismatch", "job has owner at offset 24 .* but at 8 in")
{
	struct job *job = calloc(1, sizeof(*job));

	job->owner = &owner;
	return job_run(job);
}

CASE(struct_made_by_newer_library, "layout_mismatch", "owner at offset 8 .* but at 24 in")
{
	return owner_of(job_new());
}

CASE(member_added_at_the_end, "layout_mismatch", "auditor .* not at all")
{
	struct job *job = calloc(1, sizeof(*job));

	hide(calloc(1, 64));
	return job_audit(job);
}

CASE(struct_passed_to_another_unit, "layout_mismatch", "but at 8 in modules.c")
{
	struct job job = { 1, &owner };

	return job_weight(&job);
}

CASE(null_by_either_layout, "null_deref", "job->owner")
{
	return job_run(hide(calloc(1, 64)));
}

CASE(null_in_a_member_that_the_library_made, "null_deref", "job->auditor")
{
	return job_audit(job_new());
}

CASE(null_in_a_private_version, "null_deref", "owner")
{
	return cache_use();
}

/* Both have one more. */
long tally(long *total, long amount);
long tally_four();

CASE(declared_with_too_few, "missing_argument", "calls tally with .*status")
{
	long total = 0;
	long (*volatile other)(long, long, long) = hide(number);

	other(0, 0, 24);
	return tally(&total, 1);
}

CASE(pointer_with_too_few, "missing_argument", "calls tally_four with only 2 arguments")
{
	struct {
		long (*tally_four)(long *, long);
	} *volatile api = malloc(sizeof(*api));
	long (*volatile other)(long, long, long, long) = hide(number);
	long total = 0;

	api->tally_four = dlsym(RTLD_DEFAULT, "tally_four");
	other(0, 0, 0, 24);
	return api->tally_four(&total, 1);
}

CASE(null_added_by_a_tail_call, "null_deref", "status")
{
	long (*volatile tally_by)(long *, long) = tally_twice;
	long total = number(0);

	return tally_by(&total, 1);
}

CASE(pointer_cast_for_the_call, "null_deref", "status")
{
	long (*volatile generic)(long *, long) = tally;
	long total = 0;

	return ((long (*)(long *, long, long *))generic)(&total, 1, NULL);
}

static struct owner *queue;
long limits[2] = { 1, 2 }, after_limits[4] = { 0, 0, 0, 1 };

KEEP void start_queue(void)
{
	queue = hide(&owner);
}

KEEP long queue_length(void)
{
	return queue->id;
}

KEEP long hook(struct owner *caller)
{
	return caller->id;
}

KEEP long reset(struct owner *which)
{
	return which->id = 0;
}

CASE(two_copies_with_state, "interposed_symbol", "defines queue_length, .* a queue of its own")
{
	return post_event();
}

CASE(namesake_with_other_parameters, "interposed_symbol", "defines reset, .* other parameters")
{
	return call_reset();
}

CASE(namesake_variable, "interposed_symbol", "defines limits, .* another size")
{
	return read_limits();
}

CASE(null_in_an_intended_override, "null_deref", "caller")
{
	return call_hook();
}
