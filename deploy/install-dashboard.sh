#!/bin/bash
# Sets up a home's broker and dashboard on one machine. See docs/fleet.md.
set -euo pipefail
umask 022

SOURCE=$(dirname "$(dirname "$(readlink -f "$0")")")
PREFIX=/opt/radard-dashboard
UNIT=radard-dashboard.service
CERTIFICATE_DAYS=825

usage() {
    cat <<'END'
sudo deploy/install-dashboard.sh --host NAME --room SITE [--room SITE]... [--carer NAME]

  --host NAME           this machine's name or IPv4 address, as rooms and browsers reach it
  --room SITE           a room, which gets its own broker login
  --carer NAME          a login for the page; it asks for the password, or reads it twice from standard input
  --listen ADDRESS      default 0.0.0.0
  --mqtt-port PORT      default 8883
  --web-port PORT       default 8443
  --files-only FOLDER   write the settings, keys and logins there, and install nothing

Run it again to add rooms, renew the certificate or upgrade. Passwords, the authority and config.yaml are kept.
END
}

say() { echo "install-dashboard.sh: $*" >&2; }
refuse() { say "$@"; exit 2; }

parse_options() {
    host='' carer='' listen=0.0.0.0 mqtt_port=8883 web_port=8443 files_only='' rooms=()
    while (($#)); do
        [[ $1 != -h && $1 != --help ]] || { usage; exit; }
        [[ -n ${2-} && $2 != --* ]] || refuse "$1 needs a value"
        case $1 in
            --host) host=$2 ;;
            --room) [[ $2 =~ ^[A-Za-z0-9_][A-Za-z0-9_-]{0,63}$ && $2 != carer && $2 != homeassistant ]] ||
                refuse "--room $2: use 1 to 64 of A-Z, a-z, 0-9, - and _, and not carer or homeassistant"
                rooms+=("$2") ;;
            --carer) carer=$2 ;;
            --listen) listen=$2 ;;
            --mqtt-port) mqtt_port=$2 ;;
            --web-port) web_port=$2 ;;
            --files-only) files_only=$2 ;;
            *) refuse "unknown option $1: see --help" ;;
        esac
        shift 2
    done
    [[ $host =~ ^[A-Za-z0-9][A-Za-z0-9.-]*$ ]] || refuse "--host needs a name or an IPv4 address"
    [[ $listen =~ ^[0-9.]+$ && $mqtt_port$web_port =~ ^[0-9]+$ ]] || refuse "--listen needs an IPv4 address, and a port a number"
    folder=$(readlink -m "${files_only:-/etc/radard-dashboard}")
}

make_certificate() {
    local key=(-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes) kind=DNS
    [[ $host =~ ^[0-9.]+$ ]] && kind=IP
    [[ -e ca.pem ]] || openssl req -x509 "${key[@]}" -days 7300 -subj "/CN=radard authority" \
        -addext keyUsage=critical,keyCertSign -keyout private/ca.key -out ca.pem 2>/dev/null
    openssl req -x509 "${key[@]}" -days $CERTIFICATE_DAYS -subj "/CN=radard" -CA ca.pem -CAkey private/ca.key \
        -addext basicConstraints=CA:FALSE -addext extendedKeyUsage=serverAuth \
        -addext "subjectAltName=$kind:$host,DNS:localhost,IP:127.0.0.1" -keyout server.key -out server.pem 2>/dev/null
    chmod 0640 server.key
}

make_logins() {
    local name file
    for name in carer homeassistant "${rooms[@]}"; do
        [[ -s private/$name.password ]] || openssl rand -hex 24 >"private/$name.password"
    done
    for file in private/*.password; do echo "$(basename "$file" .password):$(<"$file")"; done >logins.new
    mosquitto_passwd -U logins.new
    mv logins.new logins
    cp private/carer.password carer.password
}

write_settings() {
    local broker=localhost
    [[ $listen == 0.0.0.0 ]] || broker=$host
    cp "$SOURCE/deploy/mosquitto.acl" acl
    cat >mosquitto.conf <<END
listener $mqtt_port $listen
certfile $folder/server.pem
keyfile $folder/server.key
allow_anonymous false
password_file $folder/logins
acl_file $folder/acl
persistence true
autosave_interval 30
max_queued_messages 20000
max_packet_size 300000
END
    [[ -e config.yaml ]] || cat >config.yaml <<END
# After a change: sudo systemctl restart radard-dashboard
mqtt:
  host: "$broker"
  port: $mqtt_port
  username: carer
  password_file: carer.password
  tls: {ca_file: ca.pem}
state_dir: "${files_only:+$folder/}${files_only:+state}$([[ -n $files_only ]] || echo /var/lib/radard-dashboard)"
dashboard:
  host: "$listen"
  port: $web_port
  tls: {cert_file: server.pem, key_file: server.key}
  notify: []  # whom to page: see docs/alarms.md
  rooms: []
END
    local sites
    sites=$(find private -name '*.password' ! -name carer.password ! -name homeassistant.password -printf '"%f"\n' |
        sed 's/\.password"/"/' | sort | paste -sd,)
    sed -i "s/^  rooms: \[.*\]\$/  rooms: [$sites]/" config.yaml
}

write_files() (
    umask 027
    mkdir -p "$folder/private"
    cd "$folder"
    chmod 0700 private
    make_certificate
    make_logins
    write_settings
)

install_programs() {
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends ca-certificates gcc libc6-dev \
        libsystemd-dev mosquitto openssl pkg-config python3-dev python3-venv </dev/null >&2
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' || refuse "the dashboard needs Python 3.10 or later"
    getent passwd radard-dashboard >/dev/null ||
        useradd --system --user-group --no-create-home --shell /usr/sbin/nologin radard-dashboard
    python3 -m venv $PREFIX
    local copy
    copy=$(mktemp -d)
    cp -r "$SOURCE"/{pyproject.toml,README.md,radard,models} "$copy"
    $PREFIX/bin/python -m pip install --quiet --disable-pip-version-check "${copy}[dashboard,systemd]"
    rm -r "$copy"
}

start_services() {
    # Mosquitto gives up root and its other groups before it reads these, so it gets copies of its own.
    install -d -o root -g mosquitto -m 0750 /etc/mosquitto/radard
    install -o mosquitto -g mosquitto -m 0600 "$folder"/{server.pem,server.key,logins,acl} /etc/mosquitto/radard
    sed "s|$folder/|/etc/mosquitto/radard/|; /^persistence /d" "$folder/mosquitto.conf" >/etc/mosquitto/conf.d/radard.conf
    chgrp radard-dashboard "$folder" "$folder"/{config.yaml,ca.pem,server.pem,server.key,carer.password}
    install -d -o radard-dashboard -g radard-dashboard -m 0700 /var/lib/radard-dashboard
    [[ -z $carer ]] || runuser --user radard-dashboard -- $PREFIX/bin/radard dashboard --config "$folder/config.yaml" --add-carer "$carer"
    install -m 0644 "$SOURCE/deploy/$UNIT" /etc/systemd/system/
    systemctl daemon-reload
    systemctl enable --quiet mosquitto.service $UNIT
    systemctl restart mosquitto.service $UNIT || refuse "it does not start: see journalctl -u mosquitto -u radard-dashboard"
}

parse_options "$@"
if [[ -n $files_only ]]; then
    write_files
else
    ((EUID == 0)) || refuse "run this with sudo"
    [[ -n $carer || -e /var/lib/radard-dashboard/dashboard ]] || refuse "a first install needs --carer"
    install_programs
    write_files
    start_services
fi
say "the page is https://$host:$web_port/. Rooms and browsers need $folder/ca.pem, and each room its password in $folder/private"
