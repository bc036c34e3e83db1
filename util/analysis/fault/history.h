/* SPDX-License-Identifier: GPL-2.0-only */
/* What the thread's page faults and the process's map changes show of where it had been. */
#ifndef SEGVMON_ANALYSIS_FAULT_HISTORY_H
#define SEGVMON_ANALYSIS_FAULT_HISTORY_H

#include "analysis/causes/finding.h"

/* Whether @change came before the signal, and covers @address. */
bool history__bears_on(const struct facts *f, const struct map_change *change, u64 address);
/* The latest change before the signal that took @address away, or NULL. */
const struct map_change *history__last_unmap(const struct facts *f, u64 address);
/* Whether the thread's own history has a fault in a range before a time. */
bool history__touched(const struct facts *f, u64 start, u64 end, u64 before);
/* What shows that the crash's page was in use before @change. */
enum prior_use history__prior_use(const struct facts *f, const struct map_change *change);
/* Whether one loop went from the page on one side of @edge straight to the other. */
bool history__swept_across(const struct facts *f, u64 edge, u64 before);

enum edge_sign {
	EDGE_NO_SIGN,
	EDGE_HINTED, /* it had been at that edge, or holds a pointer into the mapping */
	EDGE_SHOWN, /* it came up to the edge step by step, or the operand begins inside */
};

struct edge {
	const struct vma *vma; /* within a page or a stride of the address; or NULL */
	enum edge_sign sign;
};

/* The mapping that the access has run off. Of older faults, only those just before count. */
struct edge history__edge(const struct facts *f, u64 since);
/* Whether the thread's last faults lead up to the address through a mapping next to it. */
bool history__came_step_by_step(const struct facts *f);

#endif
