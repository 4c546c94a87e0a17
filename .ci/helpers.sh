# What the tests of the scripts share.
# shellcheck shell=bash
root=$(cd "$(dirname "$0")/.." && pwd)
export NQUEENS=${NQUEENS:-$root/target/release/nqueens}

eventually() {
  for _ in $(seq 3000); do "$@" && return; sleep 0.1; done
  echo "gave up waiting for: $*" >&2
  return 1
}

# exits CODE COMMAND...
exits() {
  local status=0
  "${@:2}" || status=$?
  [ $status -eq "$1" ] || { echo "exit $status, not $1: ${*:2}" >&2; return 1; }
}

# Fails if these checkpoints hold any task twice.
no_task_twice() { [ -z "$(awk '$1 == "task" { print $2 }' "$@" | sort | uniq -d)" ]; }
