#!/usr/bin/env bash
# Builds the Dockerfile as the image "meshmark" and tries it, with no Docker engine and no registry:
# the base comes from debootstrap. MESHMARK_BASE names another local image to start from.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
container=
buildah() { command buildah --storage-driver vfs "$@"; }
clean_up() {
  [[ -z $container ]] || buildah rm "$container" >/dev/null
  rm -rf "$scratch"
}
trap clean_up EXIT

base=${MESHMARK_BASE:-localhost/meshmark-base}
if ! buildah inspect --type image "$base" >/dev/null 2>&1; then
  debootstrap --variant=minbase bookworm "$scratch/root"
  rm -rf "$scratch"/root/var/cache/apt/archives/*.deb
  empty=$(buildah from scratch)
  buildah add -q "$empty" "$scratch/root" /
  buildah commit -q --rm "$empty" "$base"
fi
buildah bud --isolation chroot --pull-never --format docker --build-arg BASE="$base" -t meshmark .

# The container shares the host's network, so it listens on loopback here.
container=$(buildah from --pull-never meshmark)
check=$(buildah inspect --type image --format '{{index .Docker.Config.Healthcheck.Test 3}}' meshmark)
# shellcheck disable=SC2016 # for the shell in the container
buildah run --isolation chroot -e MESHMARK_PORT=18080 "$container" bash -ec '
  meshmark serve --host 127.0.0.1 &
  trap "kill $!; wait $!" EXIT
  sleep 1
  test "$(id -u)" != 0
  bash -c "$1"
  meshmark voxelize sample:knot --server http://127.0.0.1:18080
' check "$check"
echo "The image works."
