#!/bin/sh
# runTests takes one executable and no arguments to put before its own.
cd "$(dirname "$0")/../.." && exec node --require tsx/cjs test/editor/launcher.ts "$@"
