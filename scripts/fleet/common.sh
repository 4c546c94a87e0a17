# What the parts of ssh-count share. Their state is a folder, which SSH_COUNT_STATE names:
#   settings, options, skipped   what the count was given, as words that end in NUL
#   nqueens, header              the binary for the hosts, and the first line of the count's checkpoints
#   queue/SHARD                  a file for each unfinished shard
#   claims/SHARD                 what a host's turn locks while it has that shard
#   keys, host-KEY               a key for each host that is listed now, and the line of each
#   failure-KEY                  the exit code of a host's last turn, if that failed
#   fruitless-KEY                how many turns in a row of that host have brought no task
#   listed                       the lines of the file of hosts, as it was last read
#   reached, hopeless, over      whether any host has answered, whether none can work, and whether the run is ending
#   orderly                      whether it has ended with no failure on this machine
# shellcheck shell=bash disable=SC2154,SC2034
shopt -s nullglob

# What flock is to exit with if another process has the lock. Any other failure is one of the file system.
lock_is_taken=100

# A host is given up after this many turns in a row that bring no task. With its rests, that takes over an hour.
most_fruitless=12

fruitless_turns() { cat "$state/fruitless-$1" 2>/dev/null || echo 0; }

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
  mapfile -d '' checkpoints < <(grep -lsZE '^.{0,3}nqueens checkpoint ' "$folder"/* "${skipped[@]}" </dev/null)
}

# rest SECONDS: fails at once if the coordinator ends, however it was killed. Descriptor 7 ends when it does.
rest() {
  local status=0
  read -r -t "$1" -u 7 || status=$?
  [ $status -gt 128 ]
}
