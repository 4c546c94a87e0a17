# What the parts of ssh-count share. Their state is a folder, which SSH_COUNT_STATE names:
#   settings, options, skipped   what the count was given, as words that end in NUL
#   nqueens, header              the binary for the hosts, and the first line of the count's checkpoints
#   queue/SHARD                  a file for each unfinished shard, which a host's turn locks
#   keys, host-KEY               a key for each host that is listed now, and the line of each
#   failure-KEY                  the exit code of a host's last turn, if that failed
#   listed                       the lines of the file of hosts, as it was last read
#   reached, hopeless, over      whether any host has answered, whether none can work, and whether the run is ending
# shellcheck shell=bash disable=SC2154
shopt -s nullglob

say() { echo "ssh-count: $*" >&2; }
fail() { say "$@"; exit 2; }

save_words() { [ $# -eq 0 ] || printf '%s\0' "$@"; }

save_settings() {
  save_words "$size" "$shards" "$spell" "$folder" "$digest" "$board" >"$state/settings"
  save_words "${options[@]}" >"$state/options"
  save_words "${skipped[@]}" >"$state/skipped"
  export SSH_COUNT_STATE=$state
}

load_settings() {
  local name
  state=$SSH_COUNT_STATE
  for name in size shards spell folder digest board; do IFS= read -r -d '' "${name?}"; done <"$state/settings"
  mapfile -d '' options <"$state/options"
  mapfile -d '' skipped <"$state/skipped"
}

# Sets $checkpoints to those in the folder, and any that --skip names.
find_checkpoints() {
  # shellcheck disable=SC2034
  mapfile -d '' checkpoints < <(grep -lsZE '^.{0,3}nqueens checkpoint ' "$folder"/* "${skipped[@]}" </dev/null)
}

# rest SECONDS: fails at once if the coordinator ends, however it was killed. Descriptor 7 ends when it does.
rest() {
  local status=0
  read -r -t "$1" -u 7 || status=$?
  [ $status -gt 128 ]
}
