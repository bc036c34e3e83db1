// SPDX-License-Identifier: GPL-2.0-only
/* Unpacks the records of the recording on stdin: to stdout, or with --split to a file each. */
#include <fcntl.h>
#include "base/files.h"
#include "base/text.h"
#include "store/input.h"

int main(int argc, char **argv)
{
	bool split = argc > 1 && !strcmp(argv[1], "--split");
	struct record record;
	struct input input;
	int err = 0;

	input__open_stream(&input, STDIN_FILENO, "standard input");
	for (int nr = 0; !err && input__next(&input, ~0U, &record) > 0; nr++) {
		int fd __close = split ? creat(textf("record-%d", nr).s, 0600) : dup(STDOUT_FILENO);

		err = write_all(fd, record.data, record.size);
	}
	err = err ?: input__exit_status(&input);
	input__close(&input);
	return !!err;
}
