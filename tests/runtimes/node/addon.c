// SPDX-License-Identifier: GPL-2.0-only
/* An add-on that fails on request. With TRACE set, it calls the script's trace() there instead. */
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* N-API is the same in every node, and a machine that only lints this has none of its headers. */
typedef void *napi_env, *napi_value, *napi_callback_info;
typedef napi_value napi_callback(napi_env, napi_callback_info);
int napi_get_cb_info(napi_env, napi_callback_info, size_t *, napi_value *, napi_value *, void **);
int napi_get_global(napi_env, napi_value *);
int napi_get_value_int32(napi_env, napi_value, int32_t *);
int napi_get_named_property(napi_env, napi_value, const char *, napi_value *);
int napi_set_named_property(napi_env, napi_value, const char *, napi_value);
int napi_call_function(napi_env, napi_value, napi_value, size_t, const napi_value *, napi_value *);
int napi_create_function(napi_env, const char *, size_t, napi_callback *, void *, napi_value *);
int napi_create_external_arraybuffer(napi_env, void *, size_t, void *, void *, napi_value *);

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

static void add(napi_env env, napi_value exports, const char *name, napi_callback *callback)
{
	napi_value function;

	napi_create_function(env, name, SIZE_MAX, callback, NULL, &function);
	napi_set_named_property(env, exports, name, function);
}

napi_value napi_register_module_v1(napi_env env, napi_value exports)
{
	add(env, exports, "fail", fail);
	add(env, exports, "call", call);
	add(env, exports, "guarded", guarded);
	return exports;
}
