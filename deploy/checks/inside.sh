# shellcheck shell=bash
# What the checks inside scratch_root.sh's machine share.
[[ $(systemd-detect-virt) == systemd-nspawn ]] || { echo "run this through: make check-install"; exit 2; }
trap 'echo "FAILED at line $LINENO"; journalctl --unit radard --unit radard-dashboard --unit mosquitto --lines 30 --no-pager' ERR
cd /root/radard || exit
export LC_ALL=C.UTF-8

fails() { ! "$@"; }
is_refused() { local status=0; "$@" || status=$?; ((status == 2)); }
eventually() {
    for _ in {1..120}; do "$@" && return; sleep 1; done
    return 1
}
