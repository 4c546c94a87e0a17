# Hosts for the tests of scripts/ssh-count: sshds on the loopback address, in a network namespace that has nothing else.
# The script that reads this is run again inside that namespace, and goes on in a scratch folder, $work.
# Needs root, openssh-server, parallel and iproute2.
# shellcheck shell=bash
[ -n "${TEST_SSH_INSIDE:-}" ] || TEST_SSH_INSIDE=1 exec unshare --net --mount --pid --fork --kill-child --mount-proc "$0" "$@"
# shellcheck source=.ci/helpers.sh
. "$(dirname "$0")/helpers.sh"
ip link set lo up
mount -t tmpfs none /run
mkdir /run/sshd
work=$(mktemp -d)
trap 'tail -n 40 "$work/said"; rm -rf "$work"' EXIT
cd "$work" || exit
for key in host 'my key'; do ssh-keygen -q -t ed25519 -N '' -f "$key"; done
printf 'Host *\nUserKnownHostsFile /dev/null\nStrictHostKeyChecking no\nLogLevel ERROR\nHostName 127.0.0.1\n' >config
for host in 1 2 3 4; do printf 'Host host%s\nPort 220%s\n' $host $host >>config; done

# boot HOST [LOGIN]: each host has its own processes, so that all of them can be killed at once. LOGIN is a command that
# stands in for its login shell, and finds what it is asked to run in $SSH_ORIGINAL_COMMAND.
declare -A machines
boot() {
  unshare --pid --fork --kill-child /usr/sbin/sshd -D -f /dev/null -h "$work/host" -o "ListenAddress=127.0.0.1:220$1" -o PidFile=none \
    -o "AuthorizedKeysFile=\"$work/my key.pub\"" -o StrictModes=no -o UsePAM=yes -o "SetEnv=XDG_CACHE_HOME=$work/cache$1" \
    -o "ForceCommand=${2:-none}" &
  machines[$1]=$!
  eventually ssh -F config -i 'my key' "host$1" true >/dev/null 2>&1
}

kill_host() { kill -KILL "${machines[$1]}"; }

# is_at_work HOST FOLDER: whether a shard's file ends in tasks that this host is still adding to.
is_at_work() {
  local file
  for file in "$2"/q*.txt; do
    [[ $(grep -s '^run' "$file" | tail -n 1) == *"\"host$1\""* && $(tail -n 1 "$file") == task* ]] && return
  done
  return 1
}
