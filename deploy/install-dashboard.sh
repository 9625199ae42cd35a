#!/bin/bash
# Sets up a home's broker and dashboard on one machine. See docs/fleet.md.
set -euo pipefail
umask 022

SOURCE=$(dirname "$(dirname "$(readlink -f "$0")")")
PREFIX=/opt/radard-dashboard
UNIT=radard-dashboard.service
RENEWAL=radard-certificate
# Flat in conf.d, which every AppArmor profile lets Mosquitto read.
BROKER_FILES=/etc/mosquitto/conf.d/radard
TRIAL_BROKER=/etc/mosquitto/conf.d/radard-trial.conf
ROOM_CONFIG=/etc/radard/config.yaml
HOME_CARER=family
export OPENBLAS_CORETYPE=ARMV8  # its own guess can crash on a Nano

usage() {
    cat <<'END'
sudo deploy/install-dashboard.sh --host NAME --room SITE [--room SITE]... [--carer NAME]

  --host NAME           this machine's name or IPv4 address, as rooms and browsers reach it
  --room SITE           a room, which gets its own broker login
  --carer NAME          a login for the page; it asks for the password, or reads it twice from standard input
  --listen ADDRESS      default 0.0.0.0
  --mqtt-port PORT      default 8883
  --web-port PORT       default 8443
  --python PROGRAM      default: the system's; one before 3.10 gives way to conda-forge's
  --files-only FOLDER   write the settings, keys and logins there, and install nothing
  --home                for install.sh --home: only this machine's room, and no broker for the network

Run it again to add rooms or to upgrade. The host, the address, the ports, the passwords and config.yaml are kept.
END
}

say() { echo "install-dashboard.sh: $*" >&2; }
refuse() { say "$@"; exit 2; }

add_room() {
    [[ $1 =~ ^[A-Za-z0-9_][A-Za-z0-9_-]{0,63}$ && $1 != carer && $1 != homeassistant ]] ||
        refuse "the room $1: use 1 to 64 of A-Z, a-z, 0-9, - and _, and not carer or homeassistant"
    rooms+=("$1")
}

# Runs a sed command on the line of config.yaml that holds SECTION's KEY.
at_key() { sed "${@:4}" "/^$1:/,/^[a-z]/ { /^  $2: / $3 }" "$folder/config.yaml"; }
setting() { at_key "$1" "$2" 's/^[^:]*: *"\?\([^" ]*\).*/\1/p' --quiet; }

# From the files that the last run wrote, whichever release that was. A home's options come from install.sh.
recall_options() {
    local listener certificate=$folder/broker.pem
    old_host='' old_listen=0.0.0.0 old_mqtt_port=8883 old_web_port=8443
    [[ -z $home ]] || return 0
    if [[ -e $folder/config.yaml ]]; then old_web_port=$(setting dashboard port); old_web_port=${old_web_port:-8443}; fi
    [[ -e $folder/mosquitto.conf ]] || return 0
    if grep --quiet '^certfile ' "$folder/mosquitto.conf"; then
        listener=$(grep '^listener ' "$folder/mosquitto.conf" | tail -1)
        read -r _ old_mqtt_port old_listen <<<"$listener"
        [[ -e $certificate ]] || certificate=$folder/server.pem
        old_host=$(openssl x509 -in "$certificate" -noout -ext subjectAltName | sed '1d; s/,.*//; s/.*://') || true
    elif [[ -e $folder/config.yaml ]]; then
        old_listen=$(setting dashboard host)  # a home that becomes a hub
    fi
    old_listen=${old_listen:-0.0.0.0}
}

parse_options() {
    host='' carer='' listen='' mqtt_port='' web_port='' files_only='' rooms=() home='' own_room=''
    python=/usr/bin/python3
    while (($#)); do
        [[ $1 != -h && $1 != --help ]] || { usage; exit; }
        [[ $1 != --home ]] || { home=yes; shift; continue; }
        [[ -n ${2-} && $2 != --* ]] || refuse "$1 needs a value"
        case $1 in
            --host) host=$2 ;;
            --room) add_room "$2" ;;
            --carer) carer=$2 ;;
            --listen) listen=$2 ;;
            --mqtt-port) mqtt_port=$2 ;;
            --web-port) web_port=$2 ;;
            --python) python=$2 ;;
            --files-only) files_only=$2 ;;
            *) refuse "unknown option $1: see --help" ;;
        esac
        shift 2
    done
    folder=$(readlink -m "${files_only:-/etc/radard-dashboard}")
    [[ -n $files_only ]] || ((EUID == 0)) || refuse "run this with sudo"
    recall_options
    host=${host:-$old_host} listen=${listen:-$old_listen} mqtt_port=${mqtt_port:-$old_mqtt_port} web_port=${web_port:-$old_web_port}
    if [[ -n $home && -z $host ]]; then
        host=$listen
        [[ $listen != 0.0.0.0 ]] || host=$(uname --nodename | sed 's/[.].*//; s/_/-/g').local
    fi
    [[ $host =~ ^[A-Za-z0-9][A-Za-z0-9.-]*$ ]] || refuse "--host needs a name or an IPv4 address"
    [[ $listen =~ ^[0-9.]+$ && $mqtt_port$web_port =~ ^[0-9]+$ ]] || refuse "--listen needs an IPv4 address, and a port a number"
}

make_logins() {
    local name file
    for name in carer homeassistant "${rooms[@]}"; do
        [[ -s private/$name.password ]] || openssl rand -hex 24 >"private/$name.password"
    done
    for file in private/*.password; do echo "$(basename "$file" .password):$(<"$file")"; done >logins.new
    chmod 0600 logins.new
    mosquitto_passwd -U logins.new
    chmod 0640 logins.new
    mv logins.new logins
    cp private/carer.password carer.password
}

sites() { find private -name '*.password' ! -name carer.password ! -name homeassistant.password -printf '%f\n' | sed 's/\.password$//' | sort; }

write_broker_settings() {
    local site size_limit=max_packet_size
    [[ $(mosquitto -h 2>&1 || true) != *"version 1."[45]* ]] || size_limit=message_size_limit
    cp "$SOURCE/deploy/mosquitto.acl" acl
    for site in $(sites); do printf '\nuser %s\ntopic write homeassistant/device/radard_%s/config\n' "$site" "$site"; done >>acl
    cat >mosquitto.conf <<END
allow_anonymous false
password_file $folder/logins
acl_file $folder/acl
persistence true
autosave_interval 30
max_queued_messages 20000
$size_limit 300000
END
    # With no certificate, which a wrong clock or its own end could turn against the room.
    [[ ! -e has-own-room ]] || echo 'listener 1883 127.0.0.1' >>mosquitto.conf
    # Without cafile, Mosquitto 1 would quietly leave TLS off.
    [[ -n $home ]] || cat >>mosquitto.conf <<END
listener $mqtt_port $listen
cafile $folder/ca.pem
certfile $folder/broker.pem
keyfile $folder/broker.key
END
}

broker_name() { if [[ $1 == 0.0.0.0 ]]; then echo localhost; else echo "$2"; fi; }

plan_change() {
    [[ $3 != "$4" ]] || return 0
    [[ -n $(setting "$1" "$2") ]] || refuse "give $1.$2 a line of its own in $folder/config.yaml, so that it can be changed"
    changes+=("$1 $2 $4")
}

# The dashboard follows an option that has changed. One that began as a home's stays on the broker's loopback port.
plan_changes() {
    changes=()
    [[ -z $home && -e $folder/config.yaml ]] || return 0
    plan_change dashboard host "$old_listen" "$listen"
    plan_change dashboard port "$old_web_port" "$web_port"
    [[ $(setting mqtt tls) != false ]] || return 0
    plan_change mqtt host "$(broker_name "$old_listen" "$old_host")" "$(broker_name "$listen" "$host")"
    plan_change mqtt port "$old_mqtt_port" "$mqtt_port"
}

write_dashboard_settings() {
    local broker port=$mqtt_port tls='{ca_file: ca.pem}' change section key value
    broker=$(broker_name "$listen" "$host")
    [[ -z $home ]] || broker=127.0.0.1 port=1883 tls=false
    [[ -e config.yaml ]] || cat >config.yaml <<END
# docs/paging.md describes dashboard.notify. After a change: sudo systemctl restart radard-dashboard
mqtt:
  host: "$broker"
  port: $port
  username: carer
  password_file: carer.password
  tls: $tls
state_dir: "${files_only:+$folder/}${files_only:+state}$([[ -n $files_only ]] || echo /var/lib/radard-dashboard)"
dashboard:
  host: "$listen"
  port: $web_port
  tls: {cert_file: server.pem, key_file: server.key}
  notify: []
  rooms: []
END
    for change in "${changes[@]}"; do
        read -r section key value <<<"$change"
        at_key "$section" "$key" "s/: *[^ ]*/: $value/" --in-place
    done
    sed -i "s/^  rooms: \[.*\]\$/  rooms: [$(sites | sed 's/.*/"&"/' | paste -sd,)]/" config.yaml
}

write_files() (
    umask 027
    mkdir -p "$folder/private"
    cd "$folder"
    chmod 0700 private
    [[ -z $home$own_room ]] || touch has-own-room
    "$SOURCE/deploy/certificates.sh" make "$folder" "$host"
    make_logins
    write_broker_settings
    write_dashboard_settings
)

apt_install() { DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" </dev/null >&2; }

install_programs() {
    local copy
    say "installing the dashboard"
    apt-get update -qq
    apt_install ca-certificates gcc libc6-dev libsystemd-dev openssl pkg-config python3-dev python3-venv
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 10))' || python=$("$SOURCE/deploy/bring-python.sh")
    getent passwd radard-dashboard >/dev/null ||
        useradd --system --user-group --no-create-home --shell /usr/sbin/nologin radard-dashboard
    [[ $PREFIX/bin/python -ef $python ]] || rm -rf $PREFIX
    "$python" -m venv $PREFIX
    copy=$(mktemp -d)
    cp -r "$SOURCE"/{pyproject.toml,README.md,radard,models} "$copy"
    $PREFIX/bin/python -m pip install --quiet --disable-pip-version-check --no-cache-dir --prefer-binary "${copy}[dashboard,systemd]"
    rm -r "$copy"
    apt_install mosquitto  # last, since 1.4 is open to all until it has its settings
}

configure_room() { $PREFIX/bin/python "$SOURCE/deploy/configure.py" $ROOM_CONFIG "$@"; }

# A room that came by --trial-broker has no login yet, and would be locked out.
find_own_room() {
    [[ -e $ROOM_CONFIG && (-e $TRIAL_BROKER || -e $folder/has-own-room) ]] || return 0
    local configured site whose_broker
    configured=$(configure_room)
    read -r site whose_broker _ <<<"$configured"
    if [[ $whose_broker == own ]]; then add_room "$site"; own_room=$site; fi
}

# While home-options is there, install.sh looks after the dashboard too.
configure_home() {
    local options changed=()
    if [[ -z $home ]]; then rm -f "$folder/home-options"; return; fi
    options=$(printf '%s\n' --listen "$listen" --web-port "$web_port")
    [[ -e $folder/home-options && $(<"$folder/home-options") == "$options" ]] || changed=("$listen" "$web_port")
    $PREFIX/bin/python -B "$SOURCE/deploy/configure_home.py" "$folder/config.yaml" "${changed[@]}"
    echo "$options" >"$folder/home-options"
}

start_broker() {
    local file
    # Mosquitto gives up root and its other groups before it reads these, so it gets copies of its own.
    for file in ca.pem broker.pem broker.key logins acl; do
        install -o mosquitto -g "$(id --group mosquitto)" -m 0600 "$folder/$file" "$BROKER_FILES.$file"
    done
    sed "s|$folder/|$BROKER_FILES.|; /^persistence /d" "$folder/mosquitto.conf" >$BROKER_FILES.conf
    rm -rf $TRIAL_BROKER $BROKER_FILES.server.{pem,key} /etc/mosquitto/radard
    systemctl enable --quiet mosquitto.service
    systemctl restart mosquitto.service || refuse "the broker does not start: see journalctl -u mosquitto"
    [[ -n $own_room ]] || return 0
    configure_room --move --broker 127.0.0.1 --username "$own_room" --password-file "$folder/private/$own_room.password" >/dev/null
    [[ ! -e /etc/systemd/system/radard.service ]] || systemctl try-restart radard.service
}

add_home_carer() {
    local password
    [[ -z $("${dashboard[@]}" --list-carers 2>/dev/null) ]] || return 0
    password=$(openssl rand -hex 8 | sed 's/..../&-/g; s/-$//')
    (umask 077 && echo "$password" >"$folder/private/$HOME_CARER.login")
    # With no terminal, it reads the password from standard input.
    printf '%s\n' "$password" "$password" | setsid --wait "${dashboard[@]}" --add-carer $HOME_CARER &>/dev/null ||
        refuse "the dashboard's login could not be made"
    say "log in to the dashboard as $HOME_CARER, with the password $password. It is kept in $folder/private/$HOME_CARER.login"
}

start_dashboard() {
    dashboard=(runuser --user radard-dashboard -- "$PREFIX/bin/radard" dashboard --config "$folder/config.yaml")
    chgrp radard-dashboard "$folder" "$folder"/{config.yaml,ca.pem,server.pem,server.key,carer.password}
    install -d -o radard-dashboard -g radard-dashboard -m 0700 /var/lib/radard-dashboard
    [[ -z $carer ]] || "${dashboard[@]}" --add-carer "$carer"
    [[ -z $home ]] || add_home_carer
    install -m 0644 "$SOURCE"/deploy/{$UNIT,$RENEWAL.service,$RENEWAL.timer} /etc/systemd/system/
    install -m 0755 "$SOURCE/deploy/certificates.sh" $PREFIX/
    systemctl daemon-reload
    systemctl enable --quiet $UNIT
    systemctl enable --quiet --now $RENEWAL.timer
    systemctl restart $UNIT || refuse "the dashboard does not start: see journalctl -u radard-dashboard"
}

parse_options "$@"
plan_changes
if [[ -n $files_only ]]; then
    write_files
else
    [[ -n $carer$home || -e /var/lib/radard-dashboard/dashboard ]] || refuse "a first install needs --carer"
    install_programs
    find_own_room
    write_files
    configure_home
    start_broker
    start_dashboard
fi
say "the page is https://$host:$web_port/. Its certificate is signed by $folder/ca.pem"
[[ -n $home ]] || say "rooms need that file too, and each its password from $folder/private"
