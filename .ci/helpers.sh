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

# stand_in NAME: builds the C on standard input into a library to preload.
stand_in() {
  cc -shared -fPIC -D_GNU_SOURCE -include dlfcn.h -include errno.h -include fcntl.h -include stdio.h -include string.h \
    -include sys/file.h -include time.h -include unistd.h -x c - -o "$1.so"
}
