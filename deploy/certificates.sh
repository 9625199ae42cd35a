#!/bin/bash
# The certificates of a dashboard's FOLDER.
#   certificates.sh make FOLDER HOST          the broker's and the page's, and their authority if there is none
#   certificates.sh renew FOLDER COMMAND...   the page's if it is due, and then runs COMMAND
set -euo pipefail
umask 027

# The broker's lasts as long as the authority, so that no room depends on a renewal.
AUTHORITY_DAYS=7300
PAGE_DAYS=825  # the most that Apple's browsers accept
RENEW_AHEAD_S=$((90 * 86400))
NEW_KEY=(-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes)

# Signs the request on standard input: in two steps, for the OpenSSL 1.1 of JetPack 4 and 5.
sign() {
    local days=$1 names=$2
    openssl x509 -req -days "$days" -CA ca.pem -CAkey private/ca.key -set_serial "0x$(openssl rand -hex 16)" \
        -extfile <(printf '%s\n' basicConstraints=CA:FALSE extendedKeyUsage=serverAuth \
            authorityKeyIdentifier=keyid "subjectAltName=$names") 2>/dev/null
}

make_all() {
    local host=$1 kind=DNS each
    [[ ! $host =~ ^[0-9.]+$ ]] || kind=IP
    [[ -e ca.pem ]] || openssl req -x509 "${NEW_KEY[@]}" -days $AUTHORITY_DAYS -subj "/CN=radard authority" \
        -addext keyUsage=critical,keyCertSign -keyout private/ca.key -out ca.pem 2>/dev/null
    for each in broker:$AUTHORITY_DAYS server:$PAGE_DAYS; do
        openssl req -new "${NEW_KEY[@]}" -subj /CN=radard -keyout "${each%:*}.key" 2>/dev/null |
            sign "${each#*:}" "$kind:$host,DNS:localhost,IP:127.0.0.1" >"${each%:*}.pem"
        chmod 0640 "${each%:*}.key"
    done
}

holds_in() { openssl verify -CAfile ca.pem -attime $(($(date +%s) + $1)) "$2" &>/dev/null; }

renew_page() {
    local names
    # Somebody's own certificate is theirs to renew, and a date outside the authority's life is wrong.
    openssl verify -CAfile ca.pem -no_check_time server.pem &>/dev/null && holds_in 0 ca.pem || return 0
    if holds_in 0 server.pem && holds_in $RENEW_AHEAD_S server.pem; then return; fi
    names=$(openssl x509 -in server.pem -noout -ext subjectAltName | sed '1d; s/ Address//g; s/ //g')
    cp -p server.pem server.new  # for its group and its mode
    openssl req -new -key server.key -subj /CN=radard | sign $PAGE_DAYS "$names" >server.new
    sync server.new
    mv server.new server.pem
    "$@"
}

cd "$2"
case $1 in
    make) make_all "$3" ;;
    renew) renew_page "${@:3}" ;;
    *) exit 2 ;;
esac
