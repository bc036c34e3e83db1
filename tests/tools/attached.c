// SPDX-License-Identifier: GPL-2.0-only
/* attached OBJECT: attaches the object's programs, and then takes turns as "switched" does. */
#include <bpf/libbpf.h>
#include <stdio.h>
#include "base/vec.h"

static bool answer(const char *state)
{
	char line[16];

	puts(state);
	return !fflush(stdout) && fgets(line, sizeof(line), stdin);
}

int main(int argc, char **argv)
{
	struct bpf_object *object = argc == 2 ? bpf_object__open(argv[1]) : NULL;
	VEC(struct bpf_link *) links = {};
	struct bpf_program *program;
	bool goes_on;

	if (!object || bpf_object__load(object))
		return 1;
	do {
		bpf_object__for_each_program(program, object) {
			struct bpf_link *link = bpf_program__attach(program);

			if (!link)
				exit(1);
			vec__push(&links, link);
		}
		goes_on = answer("attached");
		vec__for_each(link, &links)
			bpf_link__destroy(*link);
		vec__exit(&links);
	} while (goes_on && answer("detached"));
	bpf_object__close(object);
	return 0;
}
