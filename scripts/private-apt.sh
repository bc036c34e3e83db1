# shellcheck shell=bash
# An apt with state of its own, for fetching packages that are not to be installed.

# mirror PATTERN: where the machine gets the first suite whose name matches.
mirror() {
	# shellcheck disable=SC2016 # these are apt's fields
	apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
		awk -v suite="^($1)\$" '$1 ~ suite && !found++ { print $2 }'
}

# list_sources ARCHITECTURE SUITE: of binary packages, unless KIND is deb-src.
list_sources() {
	local deb="${KIND:-deb} [arch=$1 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"
	local suites='bookworm|trixie|forky|oldstable|stable|testing|unstable|sid' main security

	main=$(mirror "$suites")
	security=$(mirror "($suites)-security")
	[ -n "$main" ] || {
		echo "$0: apt has no Debian mirror on this machine" >&2
		exit 1
	}
	echo "$deb $main $2 main"
	[[ $2 == *-backports || -z $security ]] || echo "$deb $security $2-security main"
}

# private_apt FOLDER ARCHITECTURE SUITE: makes FOLDER/conf, for apt's -c. It has none of the hooks
# that clean the machine's cache or refresh its services.
private_apt() {
	mkdir -p "$1"/{lists,archives}/partial "$1/sources.d"
	: >"$1/status"
	list_sources "$2" "$3" >"$1/sources.list"
	cat >"$1/conf" <<-CONF
		#clear APT::Update::Pre-Invoke;
		#clear APT::Update::Post-Invoke;
		#clear APT::Update::Post-Invoke-Success;
		#clear APT::Architectures;
		APT::Architecture "$2"; APT::Architectures { "$2"; };
		Dir::Etc::sourcelist "$1/sources.list"; Dir::Etc::sourceparts "$1/sources.d";
		Dir::State "$1"; Dir::State::status "$1/status"; Dir::Cache "$1"; Dir::Log "$1";
		APT::Sandbox::User "root"; Acquire::Languages "none";
	CONF
	apt-get -c "$1/conf" -qq --error-on=any update >&2
}
