// SPDX-License-Identifier: GPL-2.0-only
#include "base/hashmap.h"
#include "read/module-map.h"

#define MAX_MODULES 4096
#define NAME_CACHE  1024

struct cached_name {
	u64 process, ip, generation;
	struct frame frame;
};

struct module_map {
	struct namer namer;
	struct hashmap processes;
	u64 generation; /* moves on with each change, which outdates the cache */
	struct cached_name cache[NAME_CACHE];
};

static void modules__delete(void *value)
{
	struct modules *modules = value;

	if (!modules)
		return;
	vec__for_each(module, &modules->list)
		free((char *)module->path);
	vec__exit(&modules->list);
	free(modules);
}

struct module_map *module_map__new(struct namer namer)
{
	struct module_map *map = xzalloc(sizeof(*map));

	map->namer = namer;
	map->generation = 1;
	return map;
}

void module_map__delete(struct module_map *map)
{
	hashmap__exit(&map->processes, modules__delete);
	free(map);
}

static u64 key_of(u32 run, u32 pid)
{
	return (u64)run << 32 | pid;
}

static void add_module(struct module_map *map, u64 key, const struct module *module)
{
	struct modules *modules = hashmap__get(&map->processes, key);

	if (!modules)
		hashmap__put(&map->processes, key, modules = xzalloc(sizeof(*modules)));
	for (size_t i = modules->list.nr; i--;) {
		const struct module *old = &modules->list.at[i];

		if (old->info.start < module->info.end && module->info.start < old->info.end) {
			free((char *)old->path);
			vec__remove(&modules->list, i);
		}
	}
	if (!module->info.removed && modules->list.nr < MAX_MODULES)
		vec__push(&modules->list, (struct module){ module->info, xstrdup(module->path) })
			->info.loaded = 0;
}

static void inherit(struct module_map *map, u64 child, const struct modules *parent)
{
	struct modules *copy = xzalloc(sizeof(*copy));

	vec__for_each(module, &parent->list)
		vec__push(&copy->list, *module)->path = xstrdup(module->path);
	hashmap__put(&map->processes, child, copy);
}

void module_map__follow(struct module_map *map, u32 run, const struct event *event)
{
	bool forks = event->type == EVENT_FORK && event->pid == event->tid &&
		     event->pid != (u32)event->parent.pid;
	u64 key = key_of(run, event->pid);
	const struct modules *parent;

	if (event->type == EVENT_MODULE)
		add_module(map, key, event->module);
	else if (forks || event->type == EVENT_EXEC ||
		 (event->type == EVENT_EXIT && event->exit.ends_process))
		modules__delete(hashmap__remove(&map->processes, key));
	else
		return;
	parent = forks ? hashmap__get(&map->processes, key_of(run, event->parent.pid)) : NULL;
	if (parent)
		inherit(map, key, parent);
	map->generation++;
}

const struct frame *module_map__name(struct module_map *map, u32 run, u32 pid, u64 ip)
{
	struct cached_name *name = &map->cache[(ip ^ ip >> 10 ^ pid) % NAME_CACHE];
	const struct modules *modules;

	if (name->generation == map->generation && name->ip == ip &&
	    name->process == key_of(run, pid))
		return &name->frame;
	*name = (struct cached_name){ key_of(run, pid), ip, map->generation, { .ip = ip } };
	modules = hashmap__get(&map->processes, name->process);
	name->frame.module = modules ? modules__find(modules, ip, 0) : NULL;
	map->namer.name(map->namer.arg, &name->frame);
	return &name->frame;
}
