#!/bin/bash
# A home, from one command to an answered page and on into a fleet, inside the machine that scratch_root.sh boots.
set -Eeuo pipefail
# shellcheck source=deploy/checks/inside.sh
source "${0%/*}/inside.sh"
ntfy=127.0.0.1:$1 hub_port=$2 web_port=$3
home=(deploy/install.sh --home --listen 127.0.0.1 --web-port "$web_port")
private=/etc/radard-dashboard/private

pages() { curl --silent --fail "http://$ntfy/$1/json?poll=1"; }
was_paged() { [[ $(pages family) == *"\"title\":\"$1\""* ]]; }
press_button_of() {
    local button
    button=$(pages family | grep --fixed-strings "\"title\":\"$1\"" | tail -1 |
        python3 -c 'import json; button = json.loads(input())["actions"][0]; print(button["url"], button["body"])')
    curl --silent --fail --data "${button#* }" "${button% *}"
}
state_has() { [[ $(mosquitto_sub -u carer -P "$(<$private/carer.password)" -h 127.0.0.1 -t radard/bathroom/state -C 1 -W 5) == *"$1"* ]]; }
doctor_says() { [[ $(radard doctor || true) == *"$1"* ]]; }
setup_is_shown() { grep --quiet --no-messages 'The room stays watched' /root/screen || [[ ! -e /proc/$installer ]]; }
fall() {
    sed -i 's/type: spi/type: simulated/' /etc/radard/config.yaml
    systemctl restart radard
}

# This machine shares its host's network, and a home's broker has a fixed port.
python3 -c 'import socket; socket.create_server(("127.0.0.1", 1883))'
apt-get update -qq
apt-get install -qq --no-install-recommends curl >/dev/null
systemd-run --unit ntfy ntfy serve --listen-http "$ntfy"

echo "== A URL that pages nobody is refused, and leaves a trial broker"
is_refused deploy/install.sh --home
is_refused "${home[@]}" --notify "ntfy://127.0.0.1:$hub_port/nobody"
eventually doctor_says "127.0.0.1:1883 without a login"
/opt/radard-dashboard/bin/python -c 'import ssl; assert ssl.create_default_context().get_ca_certs()'

echo "== One command makes a home of it, asks for a heartbeat, sends a test page, and ends with the set-up page"
fall
systemctl stop radard
script --quiet --flush --command "${home[*]} --notify ntfy://$ntfy/family" /root/screen \
    < <(echo "http://$ntfy/heartbeat/trigger"; sleep infinity) &
installer=$!
eventually setup_is_shown || eventually setup_is_shown || eventually setup_is_shown || eventually setup_is_shown
grep '█.*▀' /root/screen >/dev/null
curl --silent --insecure --fail --output /dev/null "$(grep --only-matching --extended-regexp 'https://127.0.0.1:[0-9]+/' /root/screen | tail -1)"
kill "$installer"
was_paged "radard: test page"
[[ -n $(pages heartbeat) ]]
fails mosquitto_pub -h 127.0.0.1 -t radard/bathroom/command -m '{}'
curl --silent --fail --cacert /etc/radard-dashboard/ca.pem "https://127.0.0.1:$web_port/api/login" \
    --header 'Content-Type: application/json' --data "{\"name\": \"family\", \"password\": \"$(<$private/family.login)\"}"

echo "== A simulated fall pages the phone, whose button acknowledges it in the room"
eventually was_paged "bathroom: Person on the floor"
press_button_of "bathroom: Person on the floor"
eventually state_has '"Family"'

echo "== An upgrade takes the dashboard along, and keeps its paging"
echo '# edited' >>/etc/radard-dashboard/config.yaml
cp /etc/radard-dashboard/config.yaml /root/dashboard.yaml
deploy/install.sh
cmp /etc/radard-dashboard/config.yaml /root/dashboard.yaml
radard doctor --test-alarm --username carer --password-file $private/carer.password >/root/doctor &
eventually was_paged "bathroom: Test alarm"
press_button_of "bathroom: Test alarm"
eventually grep '^OK *carer' /root/doctor

echo "== An edit of the room's broker does not cost it its dashboard"
cp /etc/radard/config.yaml /root/config.yaml
sed -i 's/127.0.0.1/localhost/' /etc/radard/config.yaml
deploy/install.sh
systemctl is-active radard-dashboard mosquitto
cat /root/config.yaml >/etc/radard/config.yaml

echo "== It joins a fleet only with a login that works, and its own dashboard then goes"
deploy/install-dashboard.sh --host 127.0.0.1 --listen 127.0.0.1 --mqtt-port "$hub_port" --room flat-7 --files-only /root/hub
printf 'user root\npersistence_location /root/hub/\n' >>/root/hub/mosquitto.conf
systemd-run --unit hub mosquitto -c /root/hub/mosquitto.conf
join=(deploy/install.sh --site flat-7 --broker "127.0.0.1:$hub_port" --ca-file /root/hub/ca.pem --username flat-7 --password-file)
is_refused "${join[@]}" /root/hub/private/carer.password
doctor_says "127.0.0.1:1883 as bathroom"
"${join[@]}" /root/hub/private/flat-7.password
eventually doctor_says "127.0.0.1:$hub_port as flat-7, with TLS"
fails systemctl is-active radard-dashboard mosquitto
[[ -e /var/lib/radard-dashboard/dashboard/history.sqlite ]]
systemctl stop hub
deploy/install.sh --uninstall --purge
[[ ! -e /opt/radard-python ]]
rm -r /etc/radard-dashboard

echo "== A dashboard that is added to a trial broker gives its room a login"
deploy/install.sh --site flat-1 --trial-broker
deploy/install-dashboard.sh --host 127.0.0.1 --listen 127.0.0.1 --mqtt-port "$hub_port" --web-port "$web_port" --room flat-2
doctor_says "127.0.0.1:1883 as flat-1"
grep 'rooms: ."flat-1","flat-2"' /etc/radard-dashboard/config.yaml
echo "all passed"
