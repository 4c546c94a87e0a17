# Reading the file of hosts.
# shellcheck shell=bash disable=SC2154

# The options of ssh, as getopts takes them. Any other letter is one without a value.
ssh_letters=':B:b:c:D:E:e:F:I:i:J:L:l:m:O:o:P:p:Q:R:S:W:w:'

# Reads a line of the file. It sets $host, $destination as ssh takes that, $ssh_options, and $own to the host's own
# options of count. It fails unless the line names one host.
read_host() {
  local words login=() names=() OPTIND
  xargs <<<"$1" >/dev/null 2>&1 || return 1
  mapfile -d '' words < <(xargs printf '%s\0' <<<"$1")
  [ "${words[0]}" != ssh ] || words=("${words[@]:1}")
  while [[ ${#words[@]} -gt 0 && ${words[0]} != -- ]]; do
    login+=("${words[0]}")
    words=("${words[@]:1}")
  done
  # shellcheck disable=SC2034
  own=("${words[@]:1}")

  # Options may stand on both sides of the name.
  ssh_options=()
  while [ ${#login[@]} -gt 0 ]; do
    OPTIND=1
    while getopts $ssh_letters letter "${login[@]}"; do [ "$letter" != : ] || return 1; done
    ssh_options+=("${login[@]:0:OPTIND-1}")
    names+=("${login[@]:OPTIND-1:1}")
    login=("${login[@]:OPTIND}")
  done
  [[ ${#names[@]} -eq 1 && ${names[0]} != -* && ${names[0]} != *[,\;\ ]* ]] || return 1
  host=${names[0]}
  destination=$host
  [[ ! $host =~ ^[^:/]+:[0-9]+$ ]] || destination=ssh://$destination
}

# list_hosts FILE: gives parallel a key for each host, since it would read more into a line than a host. Parallel rereads
# the keys when they change.
list_hosts() {
  local line key keys='' lines
  lines=$(sed $'1s/^\xef\xbb\xbf//; s/\r/\\n/g' <"$1" | sed -E 's/(^|[[:space:]])#.*//; s/^[[:space:]]+//; s/[[:space:]]+$//; /^$/d') || return 0
  [[ ! -e $state/listed || $lines != "$(cat "$state/listed")" ]] || return 0
  printf %s "$lines" >"$state/listed"
  while IFS= read -r line; do
    [ -n "$line" ] || continue
    read_host "$line" || { say "$1: this line is not one host, and is left out: $line"; continue; }
    key=h$(cksum <<<"$line" | tr ' ' -)
    [ -e "$state/host-$key" ] || printf '%s\n' "$line" >"$state/host-$key"
    keys+=$key$'\n'
  done <<<"$lines"
  # With an empty list, parallel would use this machine.
  [ -z "$keys" ] || { printf %s "$keys" >"$state/keys.new" && mv "$state/keys.new" "$state/keys"; }
}
