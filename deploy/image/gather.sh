#!/usr/bin/env bash
# usage: gather.sh PREFIX ROOT
# Copies the programs in the environment PREFIX, and what they need of it, to the same paths in ROOT.
set -euo pipefail
prefix=$1
root=$2
mkdir -p "$root"

# somd-secrets needs openssl.
programs=("$prefix"/bin/{som,somd,openssl})
mapfile -t libraries < <(ldd "${programs[@]}" | grep -o "=> $prefix/[^ ]*" | cut -c4- |
  xargs realpath --no-symlinks | sort -u)
cp --parents --dereference --recursive --target-directory "$root" \
  "${programs[@]}" "${libraries[@]}" \
  "$prefix"/{bin/somd-secrets,etc/fonts,fonts/DejaVuSans.ttf,ssl/openssl.cnf,share/somd,share/doc/somd}
x86_64-conda-linux-gnu-strip --strip-unneeded "${libraries[@]/#/$root}"
install -D -m 644 "$prefix/ssl/cacert.pem" "$root/etc/ssl/certs/ca-certificates.crt"

# The record and the licence of each package that a file came from. Scanners read the records.
{ realpath "${libraries[@]}" && echo "$prefix/fonts/DejaVuSans.ttf"; } | sed "s|^$prefix/\(.*\)|\"\1\"|" |
  grep --files-with-matches --fixed-strings --file - "$prefix"/conda-meta/*.json |
  while read -r record; do
    cp --parents "$record" "$root"
    package=$(basename "$record" .json)
    mkdir -p "$root$prefix/share/licenses"
    find "$MAMBA_ROOT_PREFIX/pkgs" -type d -path "*/$package/info/licenses" -prune \
      -exec cp --recursive {} "$root$prefix/share/licenses/$package" \;
  done
