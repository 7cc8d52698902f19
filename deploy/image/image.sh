#!/usr/bin/env bash
# Builds the container image and tries it.
set -euo pipefail
cd "$(dirname "$0")/../.."

usage() {
  cat <<'USAGE'
usage: ./dev image [--cuda] [STEP...]

  build   build the image, as somd or somd:cuda
  check   serve, train, draw and read Parquet in it, and check its size
  test    run the C++ tests against its libraries
  lock    pin the newest packages that deploy/image/packages*.txt allow

The default is build, check and test. SOM_ENGINE is buildah or docker, and JOBS is how many
compilers run at once.
USAGE
}

readonly size_limit_mb=400
engine=${SOM_ENGINE:-$(command -v buildah >/dev/null && echo buildah || echo docker)}
export BUILDAH_ISOLATION=${BUILDAH_ISOLATION:-chroot} BUILDAH_FORMAT=docker
device=cpu
tag=somd

exists() { buildah inspect --type image "$1" &>/dev/null; }

# Makes both base images from this machine's own tools, so that no registry is needed.
make_bases() {
  local container archive
  if ! exists localhost/somd-base; then
    archive=$(mktemp --suffix=.tar)
    mmdebstrap --quiet --variant=essential \
      --dpkgopt=path-exclude=/usr/share/{man,locale}/'*' bookworm "$archive"
    container=$(buildah from scratch)
    buildah add --quiet "$container" "$archive" /
    buildah config --env PATH=/usr/local/bin:/usr/sbin:/usr/bin "$container"
    buildah commit --quiet --rm "$container" localhost/somd-base
    rm "$archive"
  fi
  if ! exists localhost/somd-micromamba; then
    container=$(buildah from scratch)
    buildah copy --quiet "$container" "$(realpath "$(command -v micromamba)")" /bin/micromamba
    buildah copy --quiet "$container" /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
    buildah commit --quiet --rm "$container" localhost/somd-micromamba
  fi
}

build_stage() {
  local options=(--build-arg "DEVICE=$device" --build-arg "JOBS=${JOBS:-}" "$@")
  if [[ $engine == docker ]]; then
    docker build "${options[@]}" .
    return
  fi
  if hash mmdebstrap micromamba 2>/dev/null; then
    make_bases
    options+=(--pull-never --build-arg BASE=localhost/somd-base
      --build-arg MICROMAMBA=localhost/somd-micromamba)
  fi
  buildah bud --layers "${options[@]}" .
}

# Runs the script on standard input in a new container, as the image's own user.
run_script() {
  if [[ $engine == docker ]]; then
    docker run --rm --interactive --read-only --tmpfs /tmp --network none "$tag" bash
    return
  fi
  local container status=0
  container=$(buildah from --pull-never "$tag")
  buildah run "$container" bash || status=$?
  buildah rm "$container" >/dev/null
  return $status
}

check() {
  run_script <deploy/image/check.sh
  local size
  size=$(run_script <<<'du --summarize --apparent-size --block-size=MB /etc /opt /usr /var \
    --total 2>/dev/null | tail -1' | tr -dc 0-9)
  echo "The image holds $size MB."
  ((size < size_limit_mb)) || { echo "The limit is $size_limit_mb MB." >&2 && return 1; }
}

# pin LOCK MICROMAMBA_ARGS...
pin() {
  local solution
  solution=$(micromamba create --dry-run --json --prefix /opt/somd --platform linux-64 \
    --override-channels --channel conda-forge "${@:2}")
  {
    echo '# Written by `./dev image lock`.'
    python3 -c 'import json, sys
for package in json.load(sys.stdin)["actions"]["LINK"]:
    print("{name}={version}={build}".format(**package))' <<<"$solution" | LC_ALL=C sort
  } >"deploy/image/$1"
}

if [[ ${1:-} == --cuda ]]; then
  device=cuda tag=somd:cuda
  shift
fi
(($#)) || set -- build check test
for step in "$@"; do
  case $step in
    build) build_stage --tag "$tag" ;;
    check) check ;;
    test) build_stage --target test ;;
    lock)
      pin cpu.lock --file deploy/image/packages.txt
      pin cuda.lock --file deploy/image/cpu.lock --file deploy/image/packages-cuda.txt
      ;;
    -h | --help) usage ;;
    *) usage >&2 && exit 2 ;;
  esac
done
