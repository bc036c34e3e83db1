# SPDX-License-Identifier: GPL-2.0-only
# The manual, `make install` and `make deb`. Included by Makefile.perf.

bindir  ?= $(prefix)/bin
datadir ?= $(prefix)/share
unitdir ?= $(prefix)/lib/systemd/system

# Each page names its section in its title.
PAGES := $(patsubst Documentation/%.txt,$(O)/man/%.built,$(wildcard Documentation/segvmon*.txt))

$(O)/man/%.built: Documentation/%.txt $(wildcard Documentation/*-options.txt)
	$(call say,MAN,$*)
	$(Q)asciidoctor --failure-level WARN -b manpage -a mansource='segvmon $(VERSION)' \
		-a manmanual='segvmon Manual' -D $(@D) $<
	$(Q)touch $@

man: $(PAGES)

# install_files PROGRAM,LIBRARY: below $(DESTDIR)$(prefix).
define install_files
$(Q)install -D $(1) $(DESTDIR)$(bindir)/segvmon
$(Q)ln -sf segvmon $(DESTDIR)$(bindir)/perf-segvmon
$(Q)install -D -m 644 -t $(DESTDIR)$(bindir)/../lib/segvmon $(2)
$(Q)for section in 1 5 7; do \
	install -D -m 644 -t $(DESTDIR)$(datadir)/man/man$$section $(O)/man/*.$$section || exit; done
$(Q)ln -sf segvmon.1 $(DESTDIR)$(datadir)/man/man1/perf-segvmon.1
$(Q)install -D -m 644 packaging/segvmon.bash $(DESTDIR)$(datadir)/bash-completion/completions/segvmon
$(Q)install -D -m 644 -t $(DESTDIR)$(datadir)/segvmon packaging/fleet/schema.sql packaging/fleet/alerts.yml packaging/kubernetes/segvmon.yaml
$(Q)install packaging/fleet/ship-events $(DESTDIR)$(datadir)/segvmon
$(Q)sed 's|@bindir@|$(bindir)|' packaging/segvmon.service.in | \
	install -D -m 644 /dev/stdin $(DESTDIR)$(unitdir)/segvmon.service
endef

install: $(O)/segvmon man
	$(call say,INSTALL,$(DESTDIR)$(prefix))
	$(call install_files,$(O)/segvmon,$(O)/libsegvmon-heap.so)

DEB_ROOT := $(O)/deb
DEB_DOC  := $(DEB_ROOT)/usr/share/doc/segvmon
DEB_MAN  := $(DEB_ROOT)/usr/share/man

deb: override DESTDIR := $(DEB_ROOT)
deb: override prefix := /usr
deb: override unitdir := /lib/systemd/system
deb: $(O)/segvmon man
	$(Q)rm -rf $(DEB_ROOT) $(O)/segvmon_*.deb
	$(call install_files,$(O)/segvmon,$(O)/libsegvmon-heap.so)
	$(Q)strip --remove-section=.comment $(DEB_ROOT)/usr/bin/segvmon $(DEB_ROOT)/usr/lib/segvmon/*.so
	$(Q)install -D -m 644 -t $(DEB_DOC) debian/changelog debian/copyright README.md CHANGELOG.md
	$(Q)install -D -m 644 debian/lintian-overrides $(DEB_ROOT)/usr/share/lintian/overrides/segvmon
	$(Q)rm $(DEB_MAN)/man1/perf-segvmon.1
	$(Q)gzip -9n $(DEB_MAN)/*/* $(DEB_DOC)/changelog
	$(Q)ln -s segvmon.1.gz $(DEB_MAN)/man1/perf-segvmon.1.gz
	$(Q)install -d -m 755 $(DEB_ROOT) $(DEB_ROOT)/DEBIAN
	$(Q)install debian/postinst debian/prerm debian/postrm $(DEB_ROOT)/DEBIAN
	$(Q)cd $(DEB_ROOT) && find lib usr -type f | sort | xargs md5sum >DEBIAN/md5sums
	$(Q)chmod -R u=rwX,go=rX $(DEB_ROOT)
	$(Q)dpkg-shlibdeps -T$(O)/substvars $(DEB_ROOT)/usr/bin/segvmon
	$(Q)dpkg-gencontrol -T$(O)/substvars -P$(DEB_ROOT) -f$(O)/deb.files -v$(REVISION)
	$(Q)dpkg-deb --root-owner-group --build $(DEB_ROOT) $(O)

.PHONY: man install deb
