#!/bin/sh
# Gets a Redis server for make if none is on PATH. It starts no system service.
set -u

has() { command -v "$1" >/dev/null 2>&1; }

has redis-server || has valkey-server && exit 0
# `make run` can use a Redis elsewhere; tests and benchmarks always start their own.
[ -n "${FARKLE_REDIS_URL:-}${REDIS_URL:-}" ] && [ "${1:-run}" = run ] && exit 0

for conda in micromamba mamba conda; do
    has $conda || continue
    echo "No Redis server is on PATH. Getting conda-forge's with $conda, into .redis."
    $conda create --yes --quiet --prefix "$PWD/.redis" --override-channels --channel conda-forge redis-server \
        >/dev/null && exit 0
done

if has brew; then
    echo "No Redis server is on PATH. Installing Homebrew's."
    brew install redis && exit 0
fi

if has apt-get; then
    echo "No Redis server is on PATH. Installing the package redis-tools with apt."
    as_root=""
    [ "$(id -u)" = 0 ] || as_root=sudo
    # The package redis-server adds only a system service and this same link.
    $as_root apt-get update -qq
    $as_root apt-get install --yes -qq redis-tools >/dev/null && mkdir -p .redis/bin &&
        ln -sf /usr/bin/redis-check-rdb .redis/bin/redis-server && exit 0
fi

echo "Could not get a Redis server. Install redis-server, or set FARKLE_REDIS_URL." >&2
exit 1
