#!/usr/bin/env bash
# Writes 1.2.0.tsv, by running this benchmark against the library of release 1.2.0.
set -euo pipefail
cd "$(dirname "$0")/../.."
old=target/mistakes-1.2.0
mkdir -p "$old"
git archive afa7403 | tar -x -C "$old"
cp -r benches/mistakes "$old/examples/"

# That release cannot be told to skip shrinking, which is not to be timed, so it gets no budget for it.
sed -i 's/^const EFFORT: u64 = .*/const EFFORT: u64 = 0;/' "$old/src/explore/shrink.rs"
# Its `Chaos::ALL` has only four of the seven kinds that its bare --chaos draws.
kinds='{ use Chaos::*; \&[Crash, Pause, Cut, Partition, Drift, Jump, Slow] }'
sed -i "s/\.no_shrink()//; s/Chaos::ALL/$kinds/" "$old/examples/mistakes/main.rs"

(cd "$old" && cargo run --release --no-default-features --example mistakes -- --tsv) >"$old/column.tsv"
mv "$old/column.tsv" benches/mistakes/1.2.0.tsv
