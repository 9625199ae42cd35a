#!/bin/bash
# Usage, as root: scratch_root.sh WORK SUITE CHECK. Boots a throw-away Debian under systemd-nspawn, and runs CHECK in it.
set -euo pipefail
mkdir -p "$1"
suite=$2 check=$3
base=$(readlink -f "$1")/$suite root=$(readlink -f "$1")/root
if [[ ! -d $base ]]; then
    debootstrap --variant=minbase --include=systemd,systemd-sysv,udev,dbus,ca-certificates,python3 "$suite" "$base.new"
    mv "$base.new" "$base"
fi
rm -rf "$root"
cp -a "$base" "$root"
mkdir "$root/root/radard"
cp -r pyproject.toml README.md radard models deploy "$root/root/radard"
# It shares this machine's network, so it needs the same trust, and ports of its own.
cp /etc/ssl/certs/ca-certificates.crt "$root/etc/host-ca.pem"
if ntfy=$(command -v ntfy); then cp "$ntfy" "$root/usr/local/bin"; fi
ports=$(python3 -c 'import socket; print(*(s.getsockname()[1] for s in [socket.create_server(("127.0.0.1", 0)) for _ in "123"]))')

cat >"$root/etc/systemd/system/lifecycle.service" <<END
[Unit]
Requires=multi-user.target
After=multi-user.target
SuccessAction=exit
FailureAction=exit

[Service]
Type=oneshot
Environment=PIP_CERT=/etc/host-ca.pem HOME=/root CONDA_CHANNEL_ALIAS=${CONDA_CHANNEL_ALIAS-}
ExecStart=/root/radard/deploy/checks/$check $ports
StandardOutput=file:/lifecycle.log
END
systemd-nspawn --quiet --directory "$root" --register=no --keep-unit --resolv-conf=copy-host --console=passive \
    --boot systemd.unit=lifecycle.service || true
cat "$root/lifecycle.log"
[[ $(tail -1 "$root/lifecycle.log") == "all passed" ]]
