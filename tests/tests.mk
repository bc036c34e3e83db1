# SPDX-License-Identifier: GPL-2.0-only
# The test programs, and the goals that run them. Included by Makefile.perf.

T := $(O)/tests

UNIT      := $(patsubst tests/%.c,$(T)/%,$(wildcard tests/unit/test-*.c))
EXAMPLES  := $(patsubst tests/%.c,$(T)/%.o,$(wildcard tests/unit/causes/*.c))
FUZZERS   := $(patsubst tests/%.c,$(T)/%,$(wildcard tests/fuzz/fuzz-*.c))
TOOLING   := $(patsubst tests/tools/%.c,$(T)/%,$(wildcard tests/tools/*.c))
WORKLOADS := $(patsubst tests/%.c,$(T)/%,$(wildcard tests/workloads/*.c)) $(T)/workloads/exec_tiny-32
KNOWN     := $(addprefix tests/crashes/,* verdicts/* process/* memory/*)
CRASHES   := $(patsubst tests/%,$(T)/%,$(basename $(wildcard $(KNOWN:=.c) $(KNOWN:=.cc)))) \
	$(T)/crashes/dlclose_call.so $(T)/crashes/so_overwritten.so
SCENARIOS := $(addprefix $(T)/scenarios-,gcc clang static)
ORIGINS   := $(patsubst %,$(T)/origins/%/origins,gcc-O0 gcc-O2 clang-O0 clang-O2)
SUPPORT   := $(T)/unit/synthetic.o $(O)/libsegvmon.a $(KERNEL_LIBS) $(KERNEL_HELPERS)
LINK_TEST  = $(CC) $(CFLAGS) $(LDFLAGS) $(filter $(T)/%.o,$^) $(O)/libsegvmon.a $(LIBS) -o $@

$(T)/unit/test-causes: $(EXAMPLES)
$(T)/unit/test-format: $(T)/unit/random-records.o

$(UNIT): %: %.o $(SUPPORT)
	$(Q)$(LINK_TEST) -lcmocka

$(FUZZERS): %: %.o $(SUPPORT)
	$(Q)$(LINK_TEST) -fsanitize=fuzzer

$(TOOLING): $(T)/%: $(T)/tools/%.o $(SUPPORT)
	$(Q)$(LINK_TEST)

# The programs that crash are built the same way whatever CC and CFLAGS are.
VICTIM := -O2 -g -pthread -w

$(T)/workloads/exec_tiny: VICTIM += -nostdlib -static

$(T)/workloads/exec_tiny-32: tests/workloads/exec_tiny.c
	$(Q)mkdir -p $(@D)
	$(Q)gcc $(VICTIM) -m32 -nostdlib -static $< -o $@

$(T)/workloads/%: tests/workloads/%.c
	$(Q)mkdir -p $(@D)
	$(Q)$(CROSS_COMPILE)gcc $(VICTIM) $< -o $@

$(T)/crashes/%.so: tests/crashes/%.c
	$(Q)mkdir -p $(@D)
	$(Q)$(CROSS_COMPILE)gcc $(VICTIM) -DLIB -shared -fPIC $< -o $@

$(T)/crashes/%: tests/crashes/%.c
	$(Q)mkdir -p $(@D)
	$(Q)$(CROSS_COMPILE)gcc $(VICTIM) -fomit-frame-pointer -Itests/crashes $< -o $@

$(T)/crashes/%: tests/crashes/%.cc
	$(Q)mkdir -p $(@D)
	$(Q)$(CROSS_COMPILE)g++ $(VICTIM) -fomit-frame-pointer -Itests/crashes $< -o $@

compile-gcc    := gcc -O2
compile-clang  := clang -O0
compile-static := gcc -O1 -static -DSTATIC

$(SCENARIOS): $(T)/scenarios-%: $(wildcard tests/scenarios/*)
	$(Q)mkdir -p $(@D)
	$(Q)$(compile-$*) -g -pthread -D_GNU_SOURCE $(filter %.c,$^) -o $@

$(ORIGINS): BUILT_BY = $(subst -, -,$*) -g -w -pthread -fno-stack-protector -D_GNU_SOURCE
$(ORIGINS): $(T)/origins/%/origins: $(wildcard tests/origins/*)
	$(Q)mkdir -p $(@D)
	$(Q)$(BUILT_BY) -shared -fPIC -fsemantic-interposition tests/origins/library.c -o $(@D)/library.so
	$(Q)$(BUILT_BY) -rdynamic $(addprefix tests/origins/,main.c modules.c places.c classes.cc) \
		$(abspath $(@D))/library.so -lstdc++ -o $@

unit-programs: $(O)/segvmon $(UNIT) $(TOOLING)
test-programs: unit-programs $(WORKLOADS) $(CRASHES) $(SCENARIOS) $(ORIGINS)
fuzzers: $(FUZZERS)

X86_ONLY := $(addprefix $(T)/crashes/,misaligned_movaps sigill_missing_isa verdicts/cfi_expression verdicts/float_trap)
arm64-programs: $(O)/segvmon $(T)/load-everything $(filter-out $(X86_ONLY),$(CRASHES)) \
	$(addprefix $(T)/workloads/,fault_flood hangs outcomes stops)

# Other builds of the same source share the kernel's libraries.
VARIANT   = $(MAKE) -f Makefile.perf KERNEL_OUT=$(KERNEL_OUT) O=$(O)/$@
SANITIZE := -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

sanitized: $(KERNEL_LIBS) $(KERNEL_HELPERS)
	+$(Q)$(VARIANT) CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' unit-programs fuzzers

# Some of gcc's warnings come from its optimiser, and none of clang's.
strict-gcc strict-clang: strict-%: $(KERNEL_LIBS) $(KERNEL_HELPERS)
	+$(Q)$(VARIANT) CC=$* CFLAGS=$(if $(filter gcc,$*),-O2,-O0) WERROR=-Werror unit-programs

check: test-programs
	$(Q)BUILD=$(abspath $(O)) tests/run $(UNIT) $(addprefix tests/shell/,offline.sh known-crashes.sh capture.sh)

lint: $(O)/segvmon
	$(Q)BUILD=$(abspath $(O)) JOBS=1 tests/run tests/lint.sh

bench: test-programs $(T)/floor.bpf.o
	$(Q)scripts/install-deps bench
	$(Q)BUILD=$(abspath $(O)) tests/bench/run $(BENCH)

$(T)/floor.bpf.o: tests/bench/floor.bpf.c
	$(Q)mkdir -p $(@D)
	$(Q)$(CLANG) $(BPF_CFLAGS) -c $< -o $@

print-%:
	@echo '$($*)'

.PHONY: arm64-programs unit-programs test-programs fuzzers sanitized strict-gcc strict-clang check lint bench
