// SPDX-License-Identifier: GPL-2.0-only
/* attached OBJECT COMMAND…: runs the command with the object's programs attached. */
#include <bpf/libbpf.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct bpf_object *object = argc > 2 ? bpf_object__open(argv[1]) : NULL;
	struct bpf_program *program;
	int status = 1;

	if (!object || bpf_object__load(object))
		return 1;
	bpf_object__for_each_program(program, object) {
		if (!bpf_program__attach(program))
			return 1;
	}
	if (!fork())
		_exit(execvp(argv[2], argv + 2));
	wait(&status);
	return status != 0;
}
