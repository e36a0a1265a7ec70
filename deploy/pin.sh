#!/bin/sh
# Writes deploy/constraints.txt for all systems at once, then checks that each can install it from wheels alone.
set -eu

resolve() { "$UV" pip compile --quiet pyproject.toml --all-extras --only-binary :all: "$@" >/dev/null; }

# `fewest` keeps one version of a package across Python versions where it can.
resolve --universal --fork-strategy fewest --python-version 3.11 --no-header --no-annotate \
    --output-file deploy/constraints.txt "$@"

for system in x86_64-manylinux_2_28 aarch64-manylinux_2_28 x86_64-apple-darwin aarch64-apple-darwin; do
    for python in 3.11 3.12 3.13 3.14; do
        [ "$system $python" = "x86_64-apple-darwin 3.14" ] && continue # No release of numba has a wheel for it.
        echo "Checking Python $python on $system."
        resolve --python-platform $system --python-version $python --constraints deploy/constraints.txt
    done
done
