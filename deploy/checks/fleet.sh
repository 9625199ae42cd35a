#!/bin/bash
# Sets up the broker and dashboard, and runs each job of rooms.yml, inside the machine that scratch_root.sh boots.
set -Eeuo pipefail
# shellcheck source=deploy/checks/inside.sh
source "${0%/*}/inside.sh"
mqtt_port=$1 web_port=$2

job() { ansible-playbook --inventory /root/home/inventory.yml deploy/rooms.yml --extra-vars "job=$*" </dev/null 2>&1 | tail -25; }
page() { curl --silent --fail --noproxy '*' --cacert /root/home/secrets/ca.pem --cookie /root/jar --cookie-jar /root/jar "$@"; }
ward_has() {
    for _ in {1..90}; do [[ $(page "https://127.0.0.1:$web_port/api/$1") == *"$2"* ]] && return; sleep 1; done
    return 1
}
inventory() {
    cat >/root/home/inventory.yml <<END
rooms:
  vars: {ansible_connection: local, broker: 127.0.0.1, broker_port: $mqtt_port, doctor_retries: 3, settings: $1}
  hosts: {flat-12: {}, $2}
END
}

echo "== One command sets up the broker and the dashboard"
rm /etc/mosquitto/conf.d/check.conf
apt-get install -qq --no-install-recommends ansible-core curl >/dev/null
printf 'a long password\na long password\n' | deploy/install-dashboard.sh --host 127.0.0.1 --listen 127.0.0.1 \
    --mqtt-port "$mqtt_port" --web-port "$web_port" --room flat-12 --room flat-13 --carer Ann
mkdir -p /root/home/secrets
cp /etc/radard-dashboard/{ca.pem,private/flat-1?.password} /root/home/secrets
page --header 'Content-Type: application/json' --data '{"name": "Ann", "password": "a long password"}' "https://127.0.0.1:$web_port/api/login"
ward_has rooms NEVER_SEEN

echo "== The page's certificate is renewed near its end, and a second run keeps the address and the ports"
systemctl is-active radard-certificate.timer
sed 's/^PAGE_DAYS=825/PAGE_DAYS=1/' deploy/certificates.sh | bash -s make /etc/radard-dashboard 127.0.0.1
systemctl start radard-certificate.service
openssl x509 -in /etc/radard-dashboard/server.pem -noout -checkend $((800 * 86400))
ward_has rooms NEVER_SEEN
deploy/install-dashboard.sh
grep "listener $mqtt_port 127.0.0.1" /etc/mosquitto/conf.d/radard.conf

echo "== The playbook installs a room, whose simulated fall reaches the ward over TLS"
inventory '{source: {type: simulated}, clips: {keep: true, keep_last_day: true}}' ''
job install
ward_has rooms '"type":"LYD"'

echo "== Its clip is fetched whole, and the last day's frames stay"
clip_is_fetched() { job clips && diff --recursive --brief --exclude .last-day /var/lib/radard/clips /root/home/clips/flat-12; }
eventually clip_is_fetched
[[ -n $(ls /root/home/clips/flat-12) && -n $(ls /var/lib/radard/clips/.last-day) && ! -e /root/home/clips/flat-12/.last-day ]]

echo "== A bad setting changes nothing, and one that blinds the first room reaches no second"
cp /etc/radard/config.yaml /root/config.yaml
inventory '{source: {type: simulated}, alerts: {confirm_s: 999}}' ''
fails job settings
cmp /etc/radard/config.yaml /root/config.yaml
inventory '{}' 'flat-13: {}'
fails job settings
grep 'site: flat-12' /etc/radard/config.yaml
inventory '{source: {type: simulated}, alerts: {confirm_s: 7}}' ''
job settings
grep 'confirm_s: 7' /etc/radard/config.yaml

echo "== A version and a model roll out, and back, and the walls that were saved in the room stay"
first=$(readlink /opt/radard/current)
echo 'room: {x_m: [-3, 3], y_m: [0, 4]}' >>/etc/radard/config.yaml
job install
grep '^room:' /etc/radard/config.yaml
[[ $(readlink /opt/radard/current) != "$first" ]]
job rollback
[[ $(readlink /opt/radard/current) == "$first" ]]
job model bundle=/root/radard/models/bathroom
job rollback_model
radard model show | grep 'origin: *shipped'

echo "== A backup restores onto a bare machine"
job model bundle=/root/radard/models/bathroom
job backup
deploy/install.sh --uninstall --purge
job restore
grep 'confirm_s: 7' /etc/radard/config.yaml
runuser --user radard -- radard model show | grep 'origin: *installed'
ward_has devices '"status":"watching"'
