# shellcheck shell=bash
# Installs the Debian or Ubuntu packages that are missing, as root or through sudo.

as_root() {
  if [[ $EUID -eq 0 ]]; then "$@"; else sudo "$@"; fi
}

is_installed() {
  [[ $(dpkg-query --show --showformat '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]
}

update_package_lists() {
  [[ -n ${package_lists_updated:-} ]] || as_root apt-get update --quiet=2
  package_lists_updated=yes
}

# PostgreSQL's packages create a cluster and start every cluster. Two files forbid that while apt runs.
install_without_clusters() (
  no_cluster=/etc/postgresql-common/createcluster.d/mmnl.conf
  no_start=/usr/sbin/policy-rc.d
  added=("$no_cluster")
  trap 'as_root rm --force "${added[@]}"' EXIT
  as_root install --directory "${no_cluster%/*}"
  echo 'create_main_cluster = false' | as_root tee "$no_cluster" >/dev/null
  if [[ ! -e $no_start ]]; then
    added+=("$no_start")
    printf '#!/bin/sh\nexit 101\n' | as_root tee "$no_start" >/dev/null
    as_root chmod 755 "$no_start"
  fi
  as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
    apt-get install --yes --quiet=2 --no-install-recommends --no-remove "$@"
)

# require_packages PACKAGE...
require_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so these packages are taken as installed: $*"
    return
  fi
  local package missing=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0
  echo "Installing ${missing[*]}"
  update_package_lists
  install_without_clusters "${missing[@]}"
}

# unpack_packages FOLDER PACKAGE...: puts their files under a new folder. Nothing is installed, so nothing can conflict.
unpack_packages() (
  mkdir "$1" && cd "$1" && shift || exit
  apt-get download --quiet=2 "$@" 2>/dev/null || { update_package_lists && apt-get download --quiet=2 "$@"; } || exit
  for archive in *.deb; do dpkg --extract "$archive" . || exit; done
)

# Sets PG_CONFIG, unless the caller has: to a complete installation on PATH, else to the newest packaged server,
# else to the one that the distribution offers.
choose_postgres() {
  local major
  if [[ -n ${PG_CONFIG:-} ]]; then
    PG_CONFIG=$(command -v "$PG_CONFIG" || echo "$PG_CONFIG")
  elif [[ -x $(pg_config --bindir 2>/dev/null)/postgres ]]; then
    PG_CONFIG=$(pg_config --bindir)/pg_config
  else
    major=$(compgen -G '/usr/lib/postgresql/*/bin/postgres' | cut -d/ -f5 | sort -n | tail -1) || true
    if [[ -z $major ]]; then
      update_package_lists
      major=$(LC_ALL=C apt-cache depends postgresql | sed -n 's/.*Depends: postgresql-\([0-9]\+\)$/\1/p')
    fi
    PG_CONFIG=/usr/lib/postgresql/$major/bin/pg_config
  fi
  export PG_CONFIG
}

# postgres_packages PATTERN...: package names with % replaced by the version, if PG_CONFIG is a packaged server's.
postgres_packages() {
  if [[ $PG_CONFIG =~ ^/usr/lib/postgresql/([0-9]+)/ ]]; then printf '%s\n' "${@//%/${BASH_REMATCH[1]}}"; fi
}

# require_build_packages [PACKAGE...]: what the build and a throwaway server need, and these.
require_build_packages() {
  choose_postgres
  local server
  mapfile -t server < <(postgres_packages postgresql-% postgresql-server-dev-%)
  require_packages g++ make pkg-config libeigen3-dev libxxhash-dev nlohmann-json3-dev "${server[@]}" "$@"
  [[ -x $PG_CONFIG ]] || { echo "$PG_CONFIG is not a program. Set PG_CONFIG to your server's pg_config." >&2 && return 1; }
}

# require_test_packages [PACKAGE...]: the same, and pg_cron.
require_test_packages() {
  choose_postgres
  local cron
  mapfile -t cron < <(postgres_packages postgresql-%-cron)
  require_build_packages "${cron[@]}" "$@"
}
