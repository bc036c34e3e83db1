// SPDX-License-Identifier: GPL-2.0-only
/* An add-on that fails on request. With TRACE set, it calls the script's trace() there instead. */
#include <node_api.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static int *volatile nowhere;

static napi_value argument_of(napi_env env, napi_callback_info info)
{
	napi_value argument;

	napi_get_cb_info(env, info, &(size_t){ 1 }, &argument, NULL, NULL);
	return argument;
}

static napi_value call_function(napi_env env, napi_value function)
{
	napi_value global, result = NULL;

	napi_get_global(env, &global);
	napi_call_function(env, global, function, 0, NULL, &result);
	return result;
}

/* fail(0) returns, fail(1) faults, fail(2) aborts, and fail(3) waits for ever. */
static napi_value fail(napi_env env, napi_callback_info info)
{
	napi_value global, trace, argument = argument_of(env, info);
	int32_t how = 0;

	napi_get_value_int32(env, argument, &how);
	if (how && getenv("TRACE")) {
		napi_get_global(env, &global);
		napi_get_named_property(env, global, "trace", &trace);
		call_function(env, trace);
		_exit(0);
	}
	if (how == 1)
		*nowhere = how;
	if (how == 2)
		abort();
	while (how == 3)
		pause();
	return argument;
}

static napi_value call(napi_env env, napi_callback_info info)
{
	return call_function(env, argument_of(env, info));
}

/* An ArrayBuffer of two pages, of which the second may not be touched. */
static napi_value guarded(napi_env env, napi_callback_info info)
{
	size_t page = getpagesize();
	char *bytes = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	napi_value buffer;

	(void)info;
	mprotect(bytes, page, PROT_READ | PROT_WRITE);
	napi_create_external_arraybuffer(env, bytes, 2 * page, NULL, NULL, &buffer);
	return buffer;
}

NAPI_MODULE_INIT()
{
	static const napi_property_descriptor members[] = {
		{ .utf8name = "fail", .method = fail },
		{ .utf8name = "call", .method = call },
		{ .utf8name = "guarded", .method = guarded },
	};

	napi_define_properties(env, exports, sizeof(members) / sizeof(*members), members);
	return exports;
}
