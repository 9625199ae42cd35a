#!/bin/bash
# Installs, breaks, upgrades and removes the service, inside the machine that scratch_root.sh boots.
set -Eeuo pipefail
# shellcheck source=deploy/checks/inside.sh
source "${0%/*}/inside.sh"
port=$1
login=(-h 127.0.0.1 -p "$port" -u room -P secret)
install=(deploy/install.sh --site flat-12 --broker "127.0.0.1:$port" --username room --password-file /root/password)

main_pid() { systemctl show --property MainPID --value radard; }
retained() { mosquitto_sub "${login[@]}" -t "radard/flat-12/$1" -C 1 -W 60; }
retained_has() { [[ $(retained "$1") == *"$2"* ]]; }
runs_other_than() { [[ ! $(main_pid) =~ ^(0|$1)$ ]] && systemctl is-active --quiet radard; }

echo "== A first install, with a stand-in for the SDK's wheel"
install -D -m 0644 /dev/stdin /etc/mosquitto/conf.d/check.conf <<<"listener $port 127.0.0.1"$'\npassword_file /etc/mosquitto/logins'
touch /etc/mosquitto/logins
apt-get update -qq
apt-get install -qq --no-install-recommends mosquitto mosquitto-clients >/dev/null
echo secret >/root/password
mosquitto_passwd -b /etc/mosquitto/logins room secret
systemctl restart mosquitto
mkdir -p /root/sdk/{ifxradarsdk,ifxradarsdk-0.dist-info}
(cd /root/sdk && touch ifxradarsdk/{__init__,fmcw}.py ifxradarsdk-0.dist-info/RECORD &&
    printf 'Metadata-Version: 2.1\nName: ifxradarsdk\nVersion: 0\n' >ifxradarsdk-0.dist-info/METADATA &&
    printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >ifxradarsdk-0.dist-info/WHEEL &&
    python3 -m zipfile --create /root/ifxradarsdk-0-py3-none-any.whl ./*)
is_refused deploy/install.sh
(umask 077 && "${install[@]}" --sdk-wheel /root/ifxradarsdk-0-py3-none-any.whl)
systemd-analyze verify /etc/systemd/system/radard.service
[[ $(stat --format %U "/proc/$(main_pid)") == radard && $(id radard) == *dialout*video*spi* ]]
is_refused runuser --user nobody -- radard model show

echo "== With no radar it says so, and raises a TEST on request"
eventually retained_has state SENSOR_FAULT
mosquitto_pub "${login[@]}" -q 1 -t radard/flat-12/command -m '{"command": "test"}'
eventually retained_has state TEST

echo "== It comes back after a kill, and after a freeze that only the watchdog can see"
for signal in KILL STOP; do
    pid=$(main_pid)
    systemctl kill --kill-who main --signal $signal radard
    eventually runs_other_than "$pid"
done
journalctl --unit radard | grep 'Watchdog timeout'

echo "== A simulated fall reaches the broker from inside the sandbox"
cp /etc/radard/config.yaml /root/config.yaml
echo 'source: {type: simulated, speed: 2}' >>/etc/radard/config.yaml
systemctl restart radard
eventually retained_has state LYD
cp /root/config.yaml /etc/radard/config.yaml

echo "== A model that root installs is the one that the service reads"
pid=$(main_pid)
radard model install models/bathroom
eventually runs_other_than "$pid"
runuser --user radard -- radard model show | grep 'origin: *installed'
radard model rollback

echo "== An upgrade keeps the config, the state and the SDK"
echo '# edited' >>/etc/radard/config.yaml
before=$(readlink /opt/radard/current)
rm /root/ifxradarsdk-0-py3-none-any.whl
"${install[@]}"
[[ $(readlink /opt/radard/current) != "$before" && /opt/radard/previous -ef $before ]]
grep '# edited' /etc/radard/config.yaml
/opt/radard/current/bin/python -c 'import ifxradarsdk'
mosquitto_pub "${login[@]}" -q 1 -t radard/flat-12/state -r -n
systemctl restart radard
eventually retained_has state TEST

echo "== An upgrade that does not start is undone"
before=$(readlink /opt/radard/current)
mv radard/cli/run.py /root/run.py
echo 'raise SystemExit(1)' >radard/cli/run.py
is_refused deploy/install.sh
mv /root/run.py radard/cli/run.py
[[ $(readlink /opt/radard/current) == "$before" ]]
systemctl is-active radard

echo "== A rollback keeps state of a newer format, and carries its incidents over"
systemctl stop radard
runuser --user radard -- /opt/radard/current/bin/python -c \
    'import sqlite3; sqlite3.connect("/var/lib/radard/state.db").execute("PRAGMA user_version = 99")'
mosquitto_pub "${login[@]}" -q 1 -t radard/flat-12/state -r -n
deploy/install.sh --rollback
[[ -e /var/lib/radard/state.db.format-99-1 ]]
eventually retained_has state TEST

echo "== Uninstalling keeps the config and the state, until they are purged"
deploy/install.sh --uninstall
[[ -e /etc/radard/config.yaml && -d /var/lib/radard && ! -e /opt/radard/current ]]
retained_has availability offline
deploy/install.sh --uninstall --purge
[[ ! -e /etc/radard && ! -e /var/lib/radard && ! -e /opt/radard && -z $(getent passwd radard || true) ]]

echo "== The SPI route says what is left, and the reader may raise its priority"
deploy/install.sh --site flat-12 --sensor spi --height 1.5 --broker "127.0.0.1:$port" --username room \
    --password-file /root/password 2>&1 | grep 'left to do: there is no /dev/spidev0.0'
eventually retained_has health spidev0.0
systemctl show --property LimitRTPRIO radard | grep -x 'LimitRTPRIO=10'
deploy/install.sh --uninstall --purge

deploy/checks/fleet.sh "$2" "$3"
echo "all passed"
