// A path's terminator lands on the header of the next block, and freeing that block aborts.
#include <stdlib.h>
#include <string.h>

struct request {
	char *path, *body;
};

static void new_request(struct request *req, size_t path_length)
{
	req->path = malloc(path_length);
	req->body = malloc(100);
}

static void set_path(struct request *req, const char *text, size_t length)
{
	memcpy(req->path, text, length);
	req->path[length] = '\0';
}

static void drop_body(struct request *req)
{
	free(req->body);
}

int main(void)
{
	const char *path = "/api/v2/orders/recent/10";
	struct request req;

	new_request(&req, strlen(path));
	set_path(&req, path, strlen(path));
	drop_body(&req);
	free(req.path);
	return 0;
}
