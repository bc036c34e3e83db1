/*
 * memory_hog SPARE_MIB FILE: takes all the free memory but SPARE_MIB, says "full", and keeps the
 * rest full of FILE's pages. FILE must be larger than that, and not be in a tmpfs.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define MIB (1UL << 20)

static void read_through(int fd)
{
	static char block[MIB];

	lseek(fd, 0, SEEK_SET);
	while (read(fd, block, sizeof(block)) > 0)
		continue;
}

int main(int argc, char **argv)
{
	int fd = argc == 3 ? open(argv[2], O_RDONLY) : -1;
	struct sysinfo info;

	if (fd < 0)
		errx(2, "usage: memory_hog SPARE_MIB FILE");
	while (!sysinfo(&info) && info.freeram * info.mem_unit > strtoul(argv[1], NULL, 10) * MIB) {
		if (mmap(NULL, 8 * MIB, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
			err(1, "mmap");
	}
	read_through(fd);
	puts("full");
	fflush(stdout);
	for (;;) {
		sleep(1);
		read_through(fd);
	}
}
