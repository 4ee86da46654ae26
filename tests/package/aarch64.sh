#!/usr/bin/env bash
# Cross-compiles the tools and the checker for aarch64, and runs the checker's unit tests under qemu.
# Those that start nvcc are left out. On Debian it needs:
#
#   dpkg --add-architecture arm64 && apt-get update
#   apt-get install g++-aarch64-linux-gnu qemu-user libfmt-dev:arm64 libssl-dev:arm64
set -euo pipefail
cd "$(dirname "$0")/../.."

build=${SYNCLAB_BUILD_DIR:-build}/aarch64
# Enabling CUDA makes CMake look among this machine's own libraries.
libraries=/usr/lib/aarch64-linux-gnu
mkdir -p "$build"
cmake -S . -B "$build" -G Ninja -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64 \
  -DCMAKE_IGNORE_PATH="/usr/lib/$(gcc -dumpmachine);/lib/$(gcc -dumpmachine)" \
  -DCMAKE_LIBRARY_PATH=$libraries -Dfmt_DIR=$libraries/cmake/fmt \
  -DSYNCLAB_BUILD_LABS=OFF -DSYNCLAB_WARNINGS_AS_ERRORS=ON > "$build.log"
cmake --build "$build" --target synclab_cli test-unit

qemu-aarch64 "$build/tests/test-unit" --filenames-as-tags \
  '[#checker_models],[#checker_ptx],[#checker_agreement]'
qemu-aarch64 "$build/bin/synclab" list > /dev/null
