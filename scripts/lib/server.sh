# shellcheck shell=bash
# Throwaway PostgreSQL servers with this checkout's build installed. They listen only on Unix sockets in a private
# directory, and go when the script ends. Source this from the top of the checkout.

PG_CONFIG=${PG_CONFIG:-pg_config}
export PG_CONFIG
pg_bin=$("$PG_CONFIG" --bindir)
sandbox=
server_root= # where this build is installed, as a DESTDIR

# PostgreSQL refuses to run as root.
as_server_user() {
  if [[ $EUID -eq 0 ]]; then
    (cd / && setpriv --reuid nobody --regid nogroup --clear-groups "$@")
  else
    "$@"
  fi
}

# stop_server NAME [MODE]
stop_server() {
  as_server_user "$pg_bin/pg_ctl" --silent --pgdata "$sandbox/$1/data" --mode "${2:-fast}" stop
}

remove_sandbox() {
  [[ -n $sandbox ]] || return 0
  local running
  for running in "$sandbox"/*/data/postmaster.pid; do
    if [[ -e $running ]]; then stop_server "$(basename "${running%/data/*}")" immediate || true; fi
  done
  rm -rf "$sandbox"
  sandbox=
}

# Servers in a bare sandbox use the mmnl that PostgreSQL itself has installed.
make_bare_sandbox() {
  sandbox=$(mktemp --directory /tmp/mmnl.XXXXXX)
  server_root=
  trap remove_sandbox EXIT
  chmod 711 "$sandbox"
}

# PostgreSQL finds its files relative to its binary. So a copy of that, beside links to the rest, takes an extension
# without a system install.
make_sandbox() {
  make_bare_sandbox
  server_root=$sandbox/root
  (
    umask 022
    for folder in "$("$PG_CONFIG" --sharedir)" "$("$PG_CONFIG" --pkglibdir)"; do
      mkdir --parents "$server_root$folder"
      cp --recursive --symbolic-link "$folder/." "$server_root$folder"
    done
    find "$server_root" -type l -name 'mmnl*' -delete # a copy that the system has installed
    make --silent install DESTDIR="$server_root"
    install -D "$pg_bin/postgres" "$server_root$pg_bin/postgres"
  )
}

# resume_server NAME: starts a server whose data directory exists, and points psql at it.
resume_server() {
  local home=$sandbox/$1
  as_server_user "$pg_bin/pg_ctl" --silent --pgdata "$home/data" --log "$home/log" -p "$server_root$pg_bin/postgres" \
    --options "-c listen_addresses='' -c unix_socket_directories=$home -c port=5432" start ||
    { cat "$home/log" >&2 && return 1; }
  unset PGHOSTADDR PGSERVICE PGOPTIONS
  export PGHOST=$home PGPORT=5432 PGUSER=postgres PGDATABASE=postgres
}

# start_server NAME [SETTING...]: settings are lines of postgresql.conf.
start_server() {
  [[ -n $sandbox ]] || make_sandbox
  local home=$sandbox/$1
  mkdir --mode 700 "$home"
  if [[ $EUID -eq 0 ]]; then chown nobody:nogroup "$home"; fi
  as_server_user "$pg_bin/initdb" --pgdata "$home/data" --username postgres --auth trust --encoding UTF8 \
    --no-locale --no-sync >/dev/null
  printf '%s\n' 'fsync = off' "${@:2}" >>"$home/data/postgresql.conf"
  # conda-forge's builds don't look beside their binary, but from version 18 a server can be told where to look.
  if grep --quiet extension_control_path "$home/data/postgresql.conf"; then
    printf "%s = '%s'\n" extension_control_path "$server_root$("$PG_CONFIG" --sharedir)" \
      dynamic_library_path "$server_root$("$PG_CONFIG" --pkglibdir)" >>"$home/data/postgresql.conf"
  fi
  resume_server "$1"
}

sql() {
  "$pg_bin/psql" --no-psqlrc --quiet --set ON_ERROR_STOP=1 "$@"
}
