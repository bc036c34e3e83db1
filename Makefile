# SPDX-License-Identifier: GPL-2.0-only
# Forwards every goal to Makefile.perf, in parallel unless -j was given.

JOBS := $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: forward $(MAKECMDGOALS)

forward:
	@$(MAKE) --no-print-directory $(JOBS) -f Makefile.perf $(MAKECMDGOALS)

$(MAKECMDGOALS): forward
	@:
