#!/usr/bin/env bash
# Run the tests of our kernels under compute-sanitizer, dealt out to several processes. Needs an NVIDIA GPU.
set -euo pipefail

if (($# < 2)); then
  echo "usage: tools/sanitize.sh memcheck|racecheck LOG_FOLDER [PYTEST_ARGUMENT ...]" >&2
  exit 2
fi
tool=$1
logs=$(realpath --canonicalize-missing "$2")/$tool
shift 2
cd "$(dirname "$0")/.."
mkdir -p "$logs"
rm -f "$logs"/share-*

# Without torch's caching allocator every tensor is an allocation of its own, so that an overrun leaves it. Tests
# marked `gpu` may capture a graph, which needs that allocator. Those of the vendors' routines run nothing of ours.
export PYTORCH_NO_CUDA_MEMORY_CACHING=1
export OMP_NUM_THREADS=${OMP_NUM_THREADS:-1} # the processes already fill the cores
if (($# == 0)); then
  set -- tests/kernels/test_{sizes,references,panel_sweep,product,cholesky_inverse}.py tests/backends/custom \
    tests/conformance/test_spectra.py tests/ops/test_tall.py tests/drop_in/test_matmul.py \
    tests/ops/test_{matrix_exp,eig,hermitian_functions,reflectors,middle_factor}.py tests/fusion \
    -k "not cusolver and not cupy and not compiled_program"
fi
python3 -m pytest --collect-only -q -m "not gpu" "$@" | grep :: |
  split --number="r/${PROCESSES:-$(nproc)}" --elide-empty-files --numeric-suffixes - "$logs/share-"

# API errors are left out, because a new thread's first launch fails by design, and is repeated with a context.
options=(--tool "$tool" --target-processes application-only --launch-timeout 60 --report-api-errors no --error-exitcode 1)
for source in linalg_dispatch/kernels/*/*.cu; do
  options+=(--kernel-name "kne=$(basename "$source" .cu)")
done

# One sanitizer a process, with ports of its own: pytest-xdist's workers hang under a single one.
[[ $tool == memcheck ]] && port=20000 || port=26000
runs=()
for share in "$logs"/share-*; do
  ((port += 50))
  compute-sanitizer "${options[@]}" --port $port python3 -m pytest -v "@$share" >"$share.log" 2>&1 &
  runs+=($!)
done
status=0
for run in "${runs[@]}"; do
  wait "$run" || status=1
done
tail --lines=2 "$logs"/share-*.log
exit $status
