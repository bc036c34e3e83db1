# SPDX-License-Identifier: GPL-2.0-only
# `make static`. Included by Makefile.perf.

STATIC := $(O)/static/segvmon
PARTS  := $(O)/static-parts

# Linked with no libc, the carried library asks for no symbol's version, and so loads on an old
# glibc. That has some of the symbols in these two, which a new one keeps as empty files.
$(PARTS)/libsegvmon-heap.so: SHIM_LIBS := -nodefaultlibs -Wl,--no-as-needed -l:libdl.so.2 -l:libpthread.so.0 -lgcc
$(PARTS)/libsegvmon-heap.so: SHIM_CFLAGS += -fdebug-prefix-map=$(CURDIR)=. -include packaging/old-glibc.h
$(PARTS)/libsegvmon-heap.so: packaging/old-glibc.h

$(PARTS)/standalone.o: packaging/standalone.c util/base/standalone.h $(PARTS)/libsegvmon-heap.so
	$(call say,CC,$@)
	$(Q)$(TARGET_GCC) $(PROJECT_CFLAGS) $(CFLAGS) -Wa,-I$(@D) -c $< -o $@

# Debian has no archive of Zydis, so one is built from the source of the installed version.
# Elsewhere, ZYDIS_SRC= names that source.
ZYDIS_SRC ?= $(PARTS)/zydis

$(PARTS)/zydis/src:
	$(call say,FETCH,zydis)
	$(Q)scripts/debian-source libzydis-dev $(@D)

$(PARTS)/libZydis.a: | $(ZYDIS_SRC)/src
	$(call say,BUILD,$@)
	$(Q)mkdir -p $(@D)/zydis-objects
	$(Q)cd $(@D)/zydis-objects && $(TARGET_GCC) -O2 -w -fPIE -DNDEBUG -DZYDIS_STATIC_BUILD \
		$(addprefix -I$(abspath $(ZYDIS_SRC))/,include src) -c $(abspath $(ZYDIS_SRC))/src/*.c
	$(Q)$(AR) rcs $@ $(@D)/zydis-objects/*.o

$(STATIC): $(O)/builtin-segvmon.o $(PARTS)/standalone.o $(O)/packaging/eu-search.o $(O)/libsegvmon.a \
		$(PARTS)/libZydis.a $(KERNEL_LIBS) $(KERNEL_HELPERS)
	$(call say,LINK,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) -static-pie -Wl,-z,relro,-z,now,--wrap=dlopen,--wrap=getpwnam,--wrap=getpwuid $(LDFLAGS) \
		$(wordlist 1,4,$^) -L$(PARTS) $(LIBS) -o $@

static: $(STATIC)

.PHONY: static
