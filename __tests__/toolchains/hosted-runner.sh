#!/usr/bin/env bash
# Runs a command as it would run on a GitHub-hosted Ubuntu runner: as uid 1001 with passwordless sudo, where only root may
# start bwrap. It needs root. Every change is made in namespaces of its own, and ends with them.
#
#   hosted-runner.sh JOB_FOLDER RUSTUP RUSTUP_HOME DISK_SIZE COMMAND...
#
# Afterwards JOB_FOLDER/left lists the processes, and the files in the runner's temp folder, that were left behind.
set -euo pipefail
[ $$ = 1 ] || exec unshare --mount --propagation private --pid --uts --fork --kill-child --mount-proc "$0" "$@"
job=$1 rustup=$2 rustup_home=$3 disk_size=$4
shift 4
project=$(cd "$(dirname "$0")/../.." && pwd)
cache=/opt/hostedtoolcache

mount -n -t tmpfs -o mode=755 tmpfs /run
for folder in etc usr; do
  mkdir -p /run/$folder/{upper,work}
  mount -n -t overlay -o "lowerdir=/$folder,upperdir=/run/$folder/upper,workdir=/run/$folder/work" overlay /$folder
done

# The new /home and /opt are put together aside, as they will cover what they are made from.
lend() { mkdir -p "/run$2" && mount -n --bind -o ro "$1" "/run$2"; }
mkdir -p /run/home/runner/{.cargo/bin,.rustup,work/_temp} /run/opt/pipx_bin "$job/disk"
cp "$rustup_home/settings.toml" /run/home/runner/.rustup
cp "$rustup" /run/home/runner/.cargo/bin/rustup
for name in cargo rustc rustdoc; do ln -s rustup /run/home/runner/.cargo/bin/$name; done
chown -R 1001:1001 /run/home/runner "$job"
chmod 750 /run/home/runner
if [ "$disk_size" ]; then
  mount -n -t tmpfs -o "size=$disk_size,uid=1001,gid=1001" tmpfs /run/home/runner/work/_temp
else
  mount -n --bind "$job/disk" /run/home/runner/work/_temp
fi
lend "$rustup_home/toolchains" /home/runner/.rustup/toolchains
lend "$project/dist" /home/runner/work/_actions/dist
lend "$project/.tools" $cache/node/24/x64
lend "$project/.toolchains/conda/go" $cache/go/1/x64
for folder in home opt; do mount -n --rbind /run/$folder /$folder; done

ln -sf $cache/go/1/x64/bin/go /usr/bin/go
/usr/bin/python3 -m venv --without-pip --system-site-packages /opt/pipx/venvs/pytest
printf '#!/opt/pipx/venvs/pytest/bin/python\nimport pytest\nexit(pytest.console_main())\n' > /opt/pipx/venvs/pytest/bin/pytest
chmod +x /opt/pipx/venvs/pytest/bin/pytest
ln -s /opt/pipx/venvs/pytest/bin/pytest /opt/pipx_bin/pytest
# AppArmor is what refuses it there.
chmod 700 /usr/bin/bwrap

hostname runner
echo '127.0.0.1 localhost runner' > /etc/hosts
sed -i -E '/^runner:|^[^:]*:[^:]*:1001:/d' /etc/passwd /etc/group /etc/shadow
echo 'runner:x:1001:1001::/home/runner:/bin/bash' >> /etc/passwd
echo 'runner:x:1001:' >> /etc/group
echo 'runner:!:::::::' >> /etc/shadow
echo 'runner ALL=(ALL) NOPASSWD:ALL' > /etc/sudoers.d/runner
chmod 440 /etc/sudoers.d/runner

status=0
HOME=/home/runner RUNNER_TEMP=/home/runner/work/_temp RUNNER_TOOL_CACHE=$cache \
  PATH=$cache/node/24/x64/bin:/opt/pipx_bin:/home/runner/.cargo/bin:/usr/sbin:/usr/bin \
  setpriv --reuid=1001 --regid=1001 --init-groups "$@" || status=$?

for _ in {1..50}; do pgrep -a -r R,S,D 'bwrap|sleep' > "$job/left" || break; sleep 0.1; done
find /home/runner/work/_temp -mindepth 1 \( -name 'feedback-action-work-*' -o ! -user runner \) -print -prune >> "$job/left"
chown -R "${SUDO_UID:-0}" "$job"
exit $status
