#!/bin/bash
# Installs, upgrades or removes the radard service. See docs/install.md.
set -euo pipefail
umask 022

SOURCE=$(dirname "$(dirname "$(readlink -f "$0")")")
PREFIX=/opt/radard
CONFIG=/etc/radard/config.yaml
STATE=/var/lib/radard
UNIT=/etc/systemd/system/radard.service
RULES=/etc/udev/rules.d
MODULES=/etc/modules-load.d/radard.conf
TRIAL_BROKER=/etc/mosquitto/conf.d/radard-trial.conf
HUB_BROKER=/etc/mosquitto/conf.d/radard.conf
HOME_OPTIONS=/etc/radard-dashboard/home-options
COMMAND=/usr/local/bin/radard
export OPENBLAS_CORETYPE=ARMV8 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_INPUT=1

usage() {
    cat <<'END'
One home:   sudo deploy/install.sh --home --notify URL [--heartbeat URL] [OPTION]...
One room:   sudo deploy/install.sh --site NAME --sensor spi --broker HOST[:PORT] [OPTION]...
Upgrade:    sudo deploy/install.sh
Go back:    sudo deploy/install.sh --rollback
Uninstall:  sudo deploy/install.sh --uninstall [--purge]

  --home                    also install a broker and the dashboard here, and end with the set-up page
  --notify URL              whom a home pages, such as ntfys://ntfy.sh/A-LONG-RANDOM-TOPIC
  --heartbeat URL           a dead-man's service, which tells you when a home has lost its power
  --listen ADDRESS          of a home's dashboard and set-up page (default: 0.0.0.0)
  --web-port PORT           of a home's dashboard (default: 8443)
  --sensor spi|usb          a board on the 40-pin header, or Infineon's USB board (the default without --home)
  --height METRES           from the floor to the sensor
  --tilt DEGREES            positive is downward
  --trial-broker            in place of --broker: install Mosquitto, for this machine alone
  --sdk-wheel FILE          your ifxradarsdk wheel, which the USB board needs
  --onnxruntime-wheel FILE  an onnxruntime-gpu wheel, in place of the CPU one
  --username NAME           the broker login
  --password-file FILE      a file that holds its password
  --ca-file FILE            TLS, trusting this authority
  --tls                     TLS, trusting the system's authorities
  --allow-plaintext         no TLS, although the broker is another machine
  --python PROGRAM          Python 3.8 to 3.13 (default: the system's, or else conda-forge's)
  --purge                   also delete the config, the state, the wheels and the user

An upgrade keeps the config, the state and the wheels.
END
}

say() { echo "install.sh: $*" >&2; }
refuse() { say "$@"; exit 2; }
systemd_is_running() { [[ -d /run/systemd/system ]]; }

parse_options() {
    config_options=() home_options=() setup_options=()
    site='' broker='' transport='' sdk_wheel='' onnxruntime_wheel='' python='' uninstall='' purge=''
    rollback='' trial_broker='' home='' notify_url='' heartbeat_url='' sensor='' moving='' left_to_do=''
    while (($#)); do
        case $1 in
            --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}"; continue ;;
            -h | --help) usage; exit ;;
            --uninstall) uninstall=yes ;;
            --purge) purge=yes ;;
            --rollback) rollback=yes ;;
            --home) home=yes ;;
            --trial-broker) trial_broker=yes ;;
            --tls | --allow-plaintext) transport=$1; config_options+=("$1") ;;
            --site | --sensor | --height | --tilt | --broker | --username | --password-file | --ca-file | --sdk-wheel | --onnxruntime-wheel | --python | \
                --notify | --heartbeat | --listen | --web-port)
                [[ -n ${2-} && $2 != --* ]] || refuse "$1 needs a value"
                take_value "$1" "$2"
                shift ;;
            *) refuse "unknown option $1: see --help" ;;
        esac
        shift
    done
    [[ -z $purge || -n $uninstall ]] || refuse "--purge goes with --uninstall"
    [[ -z $trial_broker || -z $broker ]] || refuse "give --broker or --trial-broker, and not both"
    [[ -z $home || -z $broker$trial_broker$transport ]] || refuse "--home brings its own broker"
    [[ -n $home || -z $notify_url$heartbeat_url${home_options[*]} ]] ||
        refuse "--notify, --heartbeat, --listen and --web-port go with --home"
    [[ -z $trial_broker$home ]] || take_value --broker 127.0.0.1
}

take_value() {
    if [[ $1 == *-file || $1 == *-wheel ]]; then
        [[ -f $2 && -r $2 ]] || refuse "$1: cannot read the file $2"
    fi
    case $1 in
        --sdk-wheel) [[ ${2##*/} == ifxradarsdk-*.whl ]] || refuse "$1 must name ifxradarsdk-*.whl"
            sdk_wheel=$2; return ;;
        --onnxruntime-wheel) [[ ${2##*/} == onnxruntime*.whl ]] || refuse "$1 must name onnxruntime*.whl"
            onnxruntime_wheel=$2; return ;;
        --python) python=$2; return ;;
        --notify) [[ $2 =~ ^[A-Za-z0-9]+:// ]] || refuse "$1 needs an Apprise URL, such as ntfys://ntfy.sh/TOPIC"
            # The test page refuses every topic that could be guessed, but only after minutes of downloads.
            [[ ! $2 =~ /(YOUR-|A-LONG-RANDOM-)?TOPIC$ ]] ||
                refuse "$1: put a topic of your own in place of ${2##*/}, such as openssl rand -hex 16 prints"
            notify_url=$2; return ;;
        --heartbeat) [[ $2 =~ ^https?://[^[:space:]]+$ ]] || refuse "$1 must start with https:// or http://"
            heartbeat_url=$2; return ;;
        --listen) [[ $2 =~ ^([0-9]+[.]){3}[0-9]+$ ]] || refuse "$1 needs an IPv4 address"
            [[ $2 == 0.0.0.0 ]] || setup_options=(--host "$2")
            home_options+=("$1" "$2"); return ;;
        --web-port) [[ $2 =~ ^[0-9]{1,5}$ ]] || refuse "$1 needs a number"
            home_options+=("$1" "$2"); return ;;
        --sensor) [[ $2 == spi || $2 == usb ]] || refuse "$1 is spi or usb"
            sensor=$2 ;;
        --height | --tilt) [[ $2 =~ ^-?[0-9]+([.][0-9]+)?$ ]] || refuse "$1 needs a number, such as 1.5" ;;
        --site) site=$2 ;;
        --broker) broker=$2 ;;
        --ca-file) transport=$1 ;;
    esac
    config_options+=("$1=$2")
}

# The config is checked in full later. These mistakes are common enough to catch before minutes of downloads.
check_first_install() {
    [[ -n $site && -n $broker ]] || refuse "a first install needs --home, or --site and --broker: see --help"
    case ${broker,,} in
        localhost | localhost:* | 127.* | '[::1]'*) ;;
        *) [[ -n $transport ]] || refuse "a broker on another machine needs --ca-file, --tls or --allow-plaintext" ;;
    esac
}

# A home starts as a trial broker, which install-dashboard.sh then takes over.
plan_first_home() {
    [[ -n $notify_url ]] || refuse "--home needs --notify URL: see docs/paging.md"
    if grep --quiet --no-messages --extended-regexp '^\s*(listener|port|password_file)\s' --exclude "${TRIAL_BROKER##*/}" \
        /etc/mosquitto/mosquitto.conf /etc/mosquitto/conf.d/*.conf; then
        refuse "Mosquitto here already serves something else. Use it with --broker, and see docs/fleet.md"
    fi
    trial_broker=yes
    if [[ ! -e $CONFIG ]]; then
        [[ -n $site ]] || take_value --site bathroom
        [[ -n $sensor$sdk_wheel ]] || take_value --sensor spi
    fi
    if [[ -z $heartbeat_url && -t 0 ]]; then
        say "a power cut stops this board from paging anybody. A dead-man's service, such as healthchecks.io, would tell you."
        read -r -p "Its ping URL, or Enter for none: " heartbeat_url || true
        [[ -z $heartbeat_url ]] || take_value --heartbeat "$heartbeat_url"
    fi
}

plan_broker() {
    if [[ -n $broker && -z $trial_broker$home && (-e $TRIAL_BROKER || -e $HOME_OPTIONS) ]]; then moving=yes; fi
    [[ -z $home || -e $HOME_OPTIONS ]] || plan_first_home
    [[ -z $trial_broker || ! -e $HUB_BROKER ]] || refuse "this machine has a broker with logins already: see docs/fleet.md"
}

install_system_packages() {
    local packages=(ca-certificates gcc libc6-dev libsystemd-dev openssl pkg-config) missing=() package
    if [[ -n $trial_broker ]]; then
        # Before it first starts: Mosquitto 1.4 would otherwise listen to the whole network, with no login.
        install -D -m 0644 /dev/stdin $TRIAL_BROKER <<<$'listener 1883 127.0.0.1\nallow_anonymous true'
        packages+=(mosquitto mosquitto-clients)
    fi
    if [[ -z $python ]]; then
        case $(/usr/bin/python3 --version 2>&1) in
            "Python 3.6."*) python=/usr/bin/python3.8; packages+=(python3.8 python3.8-dev python3.8-venv) ;;
            "Python 3."[89].* | "Python 3.1"[0-3].*) python=/usr/bin/python3; packages+=(python3-dev python3-venv) ;;
            *) python=$("$SOURCE/deploy/bring-python.sh") ;;
        esac
    fi
    for package in "${packages[@]}"; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>&1) == installed ]] || missing+=("$package")
    done
    if ((${#missing[@]})); then
        say "installing ${missing[*]}"
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" </dev/null >&2
    fi
    if [[ -n $trial_broker ]] && systemd_is_running; then
        systemctl enable --quiet mosquitto.service
        systemctl restart mosquitto.service
    fi
    "$python" -c 'import sys; sys.exit(not (3, 8) <= sys.version_info[:2] <= (3, 13))' ||
        refuse "the pinned packages need Python 3.8 to 3.13, which $python is not: name one with --python"
}

make_user() {
    local group
    getent passwd radard >/dev/null ||
        useradd --system --user-group --home-dir $STATE --no-create-home --shell /usr/sbin/nologin radard
    for group in spi gpio; do groupadd --system --force $group; done
    # The first three open the radar; video and, from JetPack 6, render open the GPU.
    for group in spi gpio dialout video render; do
        if getent group $group >/dev/null; then usermod --append --groups $group radard; fi
    done
    install -d -o radard -g radard -m 0750 $STATE
    # Set-group-id, so that the service can read what an administrator adds here.
    install -d -o root -g radard -m 2750 "${CONFIG%/*}"
}

# The wheel that was given, else the one kept from an earlier run.
wheel_to_use() {
    if [[ -n $2 ]]; then readlink -f "$2"; else compgen -G "$PREFIX/wheels/$1*.whl" || true; fi
}

keep_wheel() {
    [[ -z $2 || $2 == "$PREFIX"/wheels/* ]] && return
    mkdir -p $PREFIX/wheels
    rm -f "$PREFIX/wheels/$1"*.whl
    install -m 0644 "$2" $PREFIX/wheels/
}

# Beside the running release, so that the room stays watched while this takes its minutes.
build_release() {
    say "building $release"
    local pip=("$release/bin/python" -m pip install --quiet --no-cache-dir) pins=$release/source/requirements.txt
    "$python" -m venv "$release"
    # A copy, so that the build leaves no files of root's in the user's folder.
    mkdir "$release/source"
    cp -r "$SOURCE"/{pyproject.toml,README.md,radard,models,deploy/requirements.txt} "$release/source"
    chmod -R u=rwX,go=rX "$release/source"
    if [[ -n $onnxruntime_wheel ]]; then sed -i '/^onnxruntime==/d' "$pins"; fi
    # Ubuntu 18.04's pip is too old to see the aarch64 wheels.
    "${pip[@]}" "$(grep '^pip==' "$pins")"
    "${pip[@]}" --only-binary :all: --no-binary systemd-python --requirement "$pins" ${onnxruntime_wheel:+"$onnxruntime_wheel"}
    "${pip[@]}" --no-deps "$release/source" ${sdk_wheel:+"$sdk_wheel"}
    rm -r "$release/source"
    install -m 0644 "$SOURCE/deploy/${UNIT##*/}" "$SOURCE"/deploy/{*-radard.rules,carry_state.py} "$release"
    install -m 0755 "$SOURCE/deploy/fill-core-gaps.sh" "$release"
    "$release/fill-core-gaps.sh" || say "could not bring every core online"
}

check_release() {
    local as_service=(runuser --user radard -- env --chdir=/ "$release/bin/python" -c)
    "${as_service[@]}" 'import systemd.daemon, radard.model.bundle as b; b.load_bundle().verified()' ||
        refuse "the new release cannot run its model as the user radard"
    [[ -z $sdk_wheel ]] || "${as_service[@]}" 'import ifxradarsdk.fmcw' ||
        refuse "$sdk_wheel does not load: build it on this machine, as docs/install.md says"
}

install_unit() {
    install -D -m 0644 "$PREFIX/current/${UNIT##*/}" $UNIT
    rm -f "$RULES"/*-radard.rules
    install -D -m 0644 -t $RULES "$PREFIX"/current/*-radard.rules
    # From 243, systemd stops the whole service when the kernel kills an engine build for memory.
    if (($(systemctl --version | awk 'NR == 1 {print $2}') >= 243)); then
        mkdir -p $UNIT.d
        printf '[Service]\nOOMPolicy=continue\n' >$UNIT.d/oom.conf
    fi
    systemctl enable --quiet radard.service
    systemd_is_running || return 0
    systemctl daemon-reload
    { udevadm control --reload && udevadm trigger --subsystem-match={tty,spidev,gpio}; } || say "udev did not reload: reboot"
}

prepare_header() {
    install -D -m 0644 /dev/stdin $MODULES <<<spidev
    modprobe --quiet spidev || true
    left_to_do=$("$SOURCE/deploy/prepare-header.sh")
}

# A Nano has the device node even while its pins are not switched to SPI, so only the chip's answer settles it.
say_what_is_left() {
    local switch="switch the header's pins to SPI (on a Jetson: sudo /opt/nvidia/jetson-io/jetson-io.py, and tick spi1), and reboot"
    if [[ $source_type == spi && ! -e $spi_device ]]; then left_to_do=${left_to_do:-"there is no $spi_device, so $switch"}; fi
    if [[ $source_type == infineon && -z $sdk_wheel ]]; then
        say "WARNING: without --sdk-wheel the USB board cannot be read, and the service raises SENSOR_FAULT"
    elif [[ -n $left_to_do ]]; then
        say "left to do: $left_to_do"
    elif [[ $source_type == spi && -e /opt/nvidia ]]; then
        say "left to do, unless done before: $switch"
    fi
    systemd_is_running || say "systemd is not running here, so the service starts at the next boot"
}

activate() {
    sync
    ln -sfn "$1" $PREFIX/next
    mv -T $PREFIX/next $PREFIX/current
    ln -sfn $PREFIX/current/bin/radard $COMMAND
    install_unit
    sync
}

# The release that is now current may not read what the one in $1 wrote. Watching matters more than this step.
carry_state_from() {
    local script=$1/carry_state.py
    [[ -e $script ]] || script=$SOURCE/deploy/carry_state.py
    if systemd_is_running; then systemctl stop radard.service || true; fi
    runuser --user radard -- env --chdir=/ $PREFIX/current/bin/python - $CONFIG <"$script" >&2 ||
        say "WARNING: the state was not carried over. If systemctl status radard says that its format is newer, move $STATE/state.db away"
}

switch_to_release() {
    local previous
    previous=$(readlink $PREFIX/current || true)
    activate "$release"
    [[ -z $rollback ]] || carry_state_from "$previous"
    if systemd_is_running && ! systemctl restart radard.service; then
        journalctl --unit radard.service --lines 15 --no-pager >&2
        [[ -n $previous ]] || refuse "the service does not start, and will keep trying"
        activate "$previous"
        carry_state_from "$release"
        systemctl restart radard.service || refuse "neither the new release nor the previous one starts"
        refuse "the new release does not start, so the previous one is running again"
    fi
    [[ -z $previous ]] || ln -sfn "$previous" $PREFIX/previous
}

remove_unused_releases() {
    local folder
    for folder in "$PREFIX"/releases/*; do
        [[ $folder -ef $PREFIX/current || $folder -ef $PREFIX/previous ]] || rm -rf "$folder"
    done
}

install_home() {
    local remembered=()
    [[ ! -e $HOME_OPTIONS ]] || mapfile -t remembered <$HOME_OPTIONS
    RADARD_NOTIFY_URL=$notify_url RADARD_HEARTBEAT_URL=$heartbeat_url \
        "$SOURCE/deploy/install-dashboard.sh" --home --python "$python" "${remembered[@]}" "${home_options[@]}"
}

# Its settings and its history stay. Mosquitto must stop too: without its settings, 1.4 would be open to all.
remove_home() {
    if [[ -e /etc/systemd/system/radard-dashboard.service ]]; then
        systemctl disable --quiet --now radard-dashboard.service mosquitto.service
    fi
    [[ ! -e /etc/systemd/system/radard-certificate.timer ]] || systemctl disable --quiet --now radard-certificate.timer
    rm -rf /etc/systemd/system/radard-{dashboard.service,certificate.service,certificate.timer} /opt/radard-dashboard "${HUB_BROKER%.conf}".*
}

leave_home() {
    remove_home
    rm $HOME_OPTIONS
    say "the room has left its home's broker, so that and its dashboard are removed. Its history is in /var/lib/radard-dashboard"
}

end_with_setup() {
    if [[ -n $left_to_do || ! -t 1 ]]; then say "installed. Next: sudo radard setup"; return; fi
    remove_unused_releases
    say "installed. If you leave the set-up page now, sudo radard setup opens it again"
    exec $COMMAND setup "${setup_options[@]}" 9>&-
}

install_radard() {
    plan_broker
    [[ -e $CONFIG ]] || check_first_install
    sdk_wheel=$(wheel_to_use ifxradarsdk "$sdk_wheel")
    onnxruntime_wheel=$(wheel_to_use onnxruntime "$onnxruntime_wheel")
    install_system_packages
    make_user
    mkdir -p $PREFIX/releases
    release=$(mktemp -d "$PREFIX/releases/$(date +%Y%m%d)-XXXX")
    chmod 0755 "$release"
    trap remove_unused_releases EXIT
    build_release
    check_release
    local configured whose_broker
    configured=$("$release/bin/python" "$SOURCE/deploy/configure.py" $CONFIG ${moving:+--move} "${config_options[@]}")
    read -r _ whose_broker source_type spi_device <<<"$configured"
    [[ $source_type != spi ]] || prepare_header
    switch_to_release
    keep_wheel ifxradarsdk "$sdk_wheel"
    keep_wheel onnxruntime "$onnxruntime_wheel"
    if [[ -n $home || -e $HOME_OPTIONS ]]; then
        # Only on request: after an edit of the config, this dashboard may still be the one that pages.
        if [[ -n $moving && $whose_broker != own ]]; then leave_home; else install_home; fi
    fi
    say_what_is_left
    if [[ -n $home ]]; then end_with_setup; else say "installed. Its config is $CONFIG. Next: sudo radard doctor"; fi
}

roll_back() {
    [[ -e $PREFIX/previous ]] || refuse "there is no earlier release to go back to"
    release=$(readlink $PREFIX/previous)
    switch_to_release
    say "went back to $("$release/bin/radard" --version)"
}

uninstall_radard() {
    if [[ -e $UNIT ]]; then
        if systemd_is_running; then systemctl stop radard.service; fi
        systemctl disable --quiet radard.service
    fi
    rm -rf $UNIT $UNIT.d/oom.conf "$RULES"/*-radard.rules $MODULES $COMMAND $PREFIX/{current,previous,releases}
    [[ ! -e $HOME_OPTIONS ]] || remove_home
    [[ -e /opt/radard-dashboard ]] || rm -rf /opt/radard-python
    if systemd_is_running; then systemctl daemon-reload; fi
    if [[ -z $purge ]]; then
        say "uninstalled. Kept: ${CONFIG%/*}, $STATE, $PREFIX/wheels and the user radard"
        return
    fi
    rm -rf $UNIT.d $PREFIX "${CONFIG%/*}" $STATE
    if getent passwd radard >/dev/null; then userdel radard; fi
    if [[ -e $HOME_OPTIONS ]]; then
        rm -rf "${HOME_OPTIONS%/*}" /var/lib/radard-dashboard /var/lib/mosquitto/mosquitto.db
        userdel radard-dashboard
    fi
    say "uninstalled and purged"
}

main() {
    parse_options "$@"
    ((EUID == 0)) || refuse "run this with sudo"
    exec 9>/run/radard-install.lock
    flock --nonblock 9 || refuse "another install is under way"
    if [[ -n $uninstall ]]; then uninstall_radard; elif [[ -n $rollback ]]; then roll_back; else install_radard; fi
}

main "$@"
