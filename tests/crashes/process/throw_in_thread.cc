// SPDX-License-Identifier: GPL-2.0-only
/* A std::thread throws the program's own class, derived from std::runtime_error, and nothing
 * catches it. The main thread is waiting to join it. */
#include <semaphore.h>
#include <stdexcept>
#include <string>
#include <thread>
#include <unistd.h>
#include "announce.h"

struct ConfigError : std::runtime_error {
	explicit ConfigError(int line)
	    : std::runtime_error("unknown key on line " + std::to_string(line))
	{
	}
};

static sem_t waiting;

extern "C" {
KEEP int parse_line(int line)
{
	if (line == 31)
		throw ConfigError(line);
	return line;
}
KEEP int reload_config()
{
	return parse_line(31) + 1;
}
KEEP int await_reload(std::thread &reloader)
{
	sem_post(&waiting);
	reloader.join();
	return 0;
}
}

int main()
{
	sem_init(&waiting, 0, 0);
	std::thread reloader([] {
		sem_wait(&waiting);
		announce(gettid(), UNKNOWN, 0);
		reload_config();
	});
	return await_reload(reloader) + 1;
}
