# For `make rpm`, which defines "revision", and "staged" as a tree with the installed files.
# The program is the static one, so one package serves every distribution.

# Stripping the library would make it differ from the one that the program carries.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none
%global _binary_payload w6.gzdio

Name:        segvmon
Version:     %{revision}
Release:     1
Summary:     Flight recorder for native crashes
License:     GPL-2.0-only
AutoReqProv: no
# For the service's ExecReload.
Requires:    /usr/bin/kill

%description
segvmon records each crash on a machine with the page faults, unmaps and
signals that led to it, and explains it offline. It needs no change to the
program, no core dump and no debugger.

The systemd service that it comes with is not enabled by installing it.

%install
cp -a %{staged}/usr %{buildroot}

%post
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload || :
	[ "$1" = 1 ] || systemctl try-restart segvmon.service || :
fi

%preun
# Removing the package ends and disables the service. Its recordings stay.
if [ "$1" = 0 ] && command -v systemctl >/dev/null; then
	[ ! -d /run/systemd/system ] || systemctl stop segvmon.service || :
	systemctl --no-reload --quiet disable segvmon.service || :
fi

%postun
[ ! -d /run/systemd/system ] || systemctl daemon-reload || :

%files
/usr/bin/perf-segvmon
/usr/bin/segvmon
/usr/lib/segvmon
/usr/lib/systemd/system/segvmon.service
/usr/share/bash-completion/completions/segvmon
/usr/share/segvmon
%dir /usr/share/doc/segvmon
%doc /usr/share/doc/segvmon/*.md
%license /usr/share/doc/segvmon/COPYING
%license /usr/share/doc/segvmon/NOTICES
%doc /usr/share/man/man?/*
