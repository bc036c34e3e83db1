/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows the modules of every process along a stream of events, to name its faults. */
#ifndef SEGVMON_READ_MODULE_MAP_H
#define SEGVMON_READ_MODULE_MAP_H

#include "model/event.h"
#include "model/frame.h"

struct module_map;

struct module_map *module_map__new(struct namer namer);
void module_map__delete(struct module_map *map);
/* @run tells apart the pids of different recordings. */
void module_map__follow(struct module_map *map, u32 run, const struct event *event);
/* Valid until the next call. */
const struct frame *module_map__name(struct module_map *map, u32 run, u32 pid, u64 ip);

#endif
