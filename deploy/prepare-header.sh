#!/bin/bash
# Usage: prepare-header.sh [ROOT]. Sets a Raspberry Pi up for the radar's SPI. Prints "reboot" if it changed anything.
set -euo pipefail
root=${1-}
grep --quiet --no-messages --text raspberrypi, "$root/proc/device-tree/compatible" || exit 0
config=$root/boot/firmware/config.txt
[[ -e $config ]] || config=$root/boot/config.txt

lines=()
grep --quiet '^dtparam=spi=on' "$config" || lines+=('[all]' dtparam=spi=on)
# A Pi 4's SPI clock follows its core, which idles at two fifths of the speed that the divisor assumes.
if grep --quiet --text bcm2711 "$root/proc/device-tree/compatible" && ! grep --quiet '^core_freq_min=' "$config"; then
    lines+=('[pi4]' core_freq_min=500)
fi
((${#lines[@]})) || exit 0
printf '%s\n' '' '# For radard' "${lines[@]}" '[all]' >>"$config"
sync "$config"
echo reboot
