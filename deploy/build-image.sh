#!/bin/sh
# Builds the Dockerfile with no Docker engine and no image registry. It needs root, buildah and debootstrap.
# Debian 12's Python 3.11 stands in for python:3.11-slim, so the result is for trying, and not for shipping.
# The folder that is given keeps the base between runs. Its `root` and `image.json` are the finished image.
set -eu

for program in buildah debootstrap; do
    command -v $program >/dev/null || { echo "This needs $program: apt install buildah debootstrap" >&2; exit 1; }
done
[ "$(id -u)" = 0 ] || { echo "This needs root, for chroot." >&2; exit 1; }

mkdir -p "$1"
folder=$(realpath "$1")
# A store of its own, so that the stand-in never takes the real image's name on this machine.
build() { buildah --root "$folder/store" --runroot "$folder/run" --storage-driver vfs "$@"; }

if [ ! -d "$folder/base" ]; then
    echo "Making the base with debootstrap."
    rm -rf "$folder/base.part"
    debootstrap --variant=minbase --include=python3-venv,python-is-python3 bookworm "$folder/base.part" >/dev/null
    rm "$folder"/base.part/var/cache/apt/archives/*.deb
    mv "$folder/base.part" "$folder/base"
fi
# pip must trust what this machine trusts, which matters behind a proxy.
cp /etc/ssl/certs/ca-certificates.crt "$folder/base/etc/ssl/certs/"

rm -rf "$folder/store" "$folder/run" "$folder/root"
base=$(build from scratch)
build add --quiet "$base" "$folder/base" /
build config --env PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$base"
build commit --quiet --rm "$base" docker.io/library/python:3.11-slim

# Only Docker's format of image keeps the HEALTHCHECK.
build bud --isolation chroot --format docker --pull-never --tag farkle-arena .
build inspect --type image farkle-arena >"$folder/image.json"
mv "$(build mount "$(build from farkle-arena)")" "$folder/root"
rm -rf "$folder/store" "$folder/run"
