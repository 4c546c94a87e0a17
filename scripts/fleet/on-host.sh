# What runs on a host, in sh. The first argument is what to do, and the second the digest of the binary.
# shellcheck shell=sh
home=${XDG_CACHE_HOME:-$HOME/.cache}/nqueens
action=$1 digest=$2
shift 2

# Takes the binary from standard input.
copy() {
  mkdir -p "$home" && draft=$(mktemp "$home/draft.XXXXXX") && cat >"$draft" || exit 2
  [ "$(sha256sum <"$draft")" = "$digest  -" ] && chmod +x "$draft" && mv "$draft" "$home/$digest" || exit 2
}

# count MARKER LENGTH BOARD OPTION...: prints the marker on a line, and then the checkpoint as it grows. Standard input
# starts with the given number of bytes of checkpoints to skip, and its end stops the count.
count() {
  printf '\n%s\n' "$1"
  work=$(mktemp -d "$home/shard.XXXXXX") && cd "$work" || exit 2
  trap "" PIPE HUP
  head -c "$2" >skip.txt
  printf %s "$3" | base64 -d >board
  shift 3
  : >own.txt
  exec 3<&0
  "$home/$digest" count "$@" --skip skip.txt --checkpoint own.txt >&2 &
  counter=$!
  { cat; kill $counter; } <&3 >/dev/null 2>&1 &
  watcher=$!
  tail -c +1 -f -s 0.2 --pid=$counter own.txt || kill $counter
  wait $counter
  status=$?
  kill $watcher 2>/dev/null
  cd / && rm -r "$work"
  exit $status
}

case $action in
  look) test -x "$home/$digest" ;;
  copy) copy ;;
  count) count "$@" ;;
esac
