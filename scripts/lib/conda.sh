# shellcheck shell=bash
# PostgreSQL versions that the distribution lacks, from conda-forge. Needs micromamba.

# conda_postgres MAJOR FOLDER: installs that version under the folder, and prints the path of its pg_config.
conda_postgres() {
  chmod 755 "$2" # the server may run as another user
  (umask 022 && micromamba create --yes --quiet --prefix "$2/$1" --channel conda-forge "postgresql=$1") >&2 &&
    echo "$2/$1/bin/pg_config"
}
