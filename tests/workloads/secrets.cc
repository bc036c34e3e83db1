// Puts a secret wherever a program might have one, and crashes in the way that argv[1] names.
// Each secret is a word and "S3CRET", joined at run time so that the binary has none of them.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <stdexcept>
#include <string>
#include <unistd.h>

struct account {
	char password[32];
	long pin;
	account *next;
};

static void plant(char *to, const char *where)
{
	sprintf(to, "%s%s", where, getenv("TAIL"));
}

static void *bystander(void *)
{
	char own[32];

	plant(own, "thread");
	for (;;)
		pause();
}

static void smash(const char *with)
{
	char small[8];
	char *volatile to = small;

	for (int i = 0; i < 8; i++)
		memcpy(to + 8 * i, with, 8);
}

static long audit(account *user, const char *token, const std::string &how)
{
	char local[32];

	plant(local, "stack");
	if (how == "throw")
		throw std::runtime_error(std::string("thrown") + getenv("TAIL"));
	if (how == "libc")
		__assert_fail(local, "secrets.cc", 1, "audit");
	if (how == "smash")
		smash(getenv("TAIL"));
	if (how == "pointer" || how == "call")
		memcpy(&user->next, getenv("TAIL"), 6);
	if (how == "call")
		((void (*)())user->next)();
	if (how == "compare")
		return strcmp(token, (char *)user->next);
	if (how == "index")
		return ((int *)token)[user->pin];
	return user->next->pin;
}

int main(int, char **argv)
{
	account *user = new account();
	char words[32];
	pthread_t other;

	pthread_create(&other, nullptr, bystander, nullptr);
	usleep(20000);
	plant(user->password, "heap");
	user->pin = atol(getenv("PIN"));
	plant(words, "said");
	fprintf(stderr, "%s\n", words);
	return audit(user, user->password, argv[1]);
}
