# SPDX-License-Identifier: GPL-2.0-only
# What is made of the static program: the image, the rpm and a release. Included by Makefile.perf.

MACHINE := $(firstword $(subst -, ,$(shell $(TARGET_GCC) -dumpmachine)))

# The same files give the same archive.
SOURCE_DATE_EPOCH ?= $(or $(shell git log -1 --format=%ct 2>/dev/null),0)
ARCHIVE = tar --sort=name --owner=0 --group=0 --numeric-owner --mtime=@$(SOURCE_DATE_EPOCH) --mode=go=u,go-w

$(PARTS)/segvmon: $(STATIC)
	$(Q)$(CROSS_COMPILE)strip --remove-section=.comment $< -o $@

# The licences of the libraries that it has within it ask for their notices.
LINKED_PACKAGES := libc6 libbpf-dev libcapstone-dev libdeflate-dev libdw-dev libiberty-dev libjson-c-dev \
	liblzma-dev libncurses-dev libseccomp-dev libtraceevent-dev libzstd-dev libzycore-dev libzydis-dev zlib1g-dev
NOTICES ?= $(wildcard $(LINKED_PACKAGES:%=$(SYSROOT)/usr/share/doc/%/copyright))

$(PARTS)/NOTICES: $(STATIC)
	$(Q)tail -v -n +1 debian/copyright $(NOTICES) >$@

# The image

IMAGE_ROOT := $(O)/image/root
TERMINALS  := linux screen screen-256color tmux tmux-256color vt100 xterm xterm-256color

image-root: $(PARTS)/segvmon $(PARTS)/NOTICES
	$(Q)rm -rf $(IMAGE_ROOT)
	$(Q)install -D $< $(IMAGE_ROOT)/usr/bin/segvmon
	$(Q)install -D -m 644 -t $(IMAGE_ROOT)/usr/share/doc/segvmon COPYING $(PARTS)/NOTICES
	$(Q)mkdir -p $(addprefix $(IMAGE_ROOT)/,etc root tmp usr/share/terminfo var/cache var/lib)
	$(Q)for name in $(TERMINALS); do infocmp -x $$name | tic -x -o $(IMAGE_ROOT)/usr/share/terminfo - || exit; done
	$(Q)printf '%s\n' root:x:0:0::/root: nobody:x:65534:65534::/: >$(IMAGE_ROOT)/etc/passwd
	$(Q)chmod -R u=rwX,go=rX $(IMAGE_ROOT)
	$(Q)chmod 700 $(IMAGE_ROOT)/root
	$(Q)chmod 1777 $(IMAGE_ROOT)/tmp

image: image-root
	$(call say,IMAGE,$(O)/segvmon-image.tar)
	$(Q)SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) packaging/make-image $(IMAGE_ROOT) $(O)/image/oci \
		$(if $(filter x86,$(CPU)),amd64,arm64) $(REVISION)
	$(Q)$(ARCHIVE) -C $(O)/image/oci -cf $(O)/segvmon-image.tar blobs index.json manifest.json oci-layout

# The rpm, and the same files as an archive for /usr/local

define install_static
$(Q)rm -rf $(DESTDIR)
$(call install_files,$(PARTS)/segvmon,$(PARTS)/libsegvmon-heap.so)
$(Q)install -D -m 644 -t $(DESTDIR)$(datadir)/doc/segvmon README.md CHANGELOG.md COPYING $(PARTS)/NOTICES
endef

RPM := $(O)/segvmon-$(REVISION)-1.$(MACHINE).rpm

rpm: override DESTDIR := $(O)/rpm/files
rpm: override prefix := /usr
rpm: $(PARTS)/segvmon $(PARTS)/NOTICES man
	$(call say,RPM,$(RPM))
	$(Q)command -v rpmbuild >/dev/null || { echo 'No rpmbuild: run scripts/install-deps packages' >&2; exit 1; }
	$(Q)rm -f $(O)/segvmon-*.rpm
	$(install_static)
	$(Q)rpmbuild --quiet -bb --target $(MACHINE) -D '_topdir $(abspath $(O))/rpm' -D '_rpmdir $(abspath $(O))' \
		-D '_rpmfilename $(notdir $(RPM))' -D 'revision $(REVISION)' -D 'staged $(abspath $(DESTDIR))' packaging/segvmon.spec

TARBALL := $(O)/segvmon-$(REVISION)-linux-$(MACHINE).tar.gz

tarball: override DESTDIR := $(O)/tarball
tarball: override prefix := /usr/local
tarball: $(PARTS)/segvmon $(PARTS)/NOTICES man
	$(call say,TAR,$(TARBALL))
	$(Q)rm -f $(O)/segvmon-*-linux-*.tar.gz
	$(install_static)
	$(Q)$(ARCHIVE) -C $(DESTDIR) --transform 's|^usr/local|segvmon-$(REVISION)|' -czf $(TARBALL) usr/local

# A release

DIST := $(O)/dist

dist: deb rpm image tarball
	$(call say,DIST,$(DIST))
	$(Q)git ls-files --error-unmatch Makefile.perf >/dev/null || { echo 'make dist needs a git checkout' >&2; exit 1; }
	$(Q)rm -rf $(DIST)
	$(Q)mkdir $(DIST)
	$(Q)git ls-files -z | $(ARCHIVE) --null -T - --transform 's|^|segvmon-$(REVISION)/|S' \
		-czf $(DIST)/segvmon-$(REVISION).tar.gz
	$(Q)cp $(O)/segvmon_*.deb $(RPM) $(TARBALL) $(DIST)
	$(Q)cp $(O)/segvmon-image.tar $(DIST)/segvmon-$(REVISION)-image-$(MACHINE).tar
	$(Q)cd $(DIST) && sha256sum segvmon* >SHA256SUMS

.PHONY: image-root image rpm tarball dist
