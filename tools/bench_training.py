"""Time training beside stock torch: forward plus backward of four ops, the examples, and small GP programs.

`python -m tools.bench --only training examples` measures the same, and can save it.
"""

from __future__ import annotations

import argparse
import sys
import traceback

import torch

from linalg_dispatch.cuda import compile_mode

from .benchmark import training
from .benchmark.programs.parts import is_missing

PARTS = {"ops": training.SINGLE_OPS, "examples": training.EXAMPLES, "small": training.SMALL_MODELS}


def main() -> int:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch", type=int, help="for ops and examples (default: 16384 on a GPU, and 256 for shampoo)")
    parser.add_argument("--only", choices=PARTS, help="run one part")
    args = parser.parse_args()
    compile_mode.always_wait()
    where = torch.cuda.get_device_name() if device.type == "cuda" else "no GPU, so every way runs torch's CPU routines"
    batch = "the usual batches" if args.batch is None else f"batch {args.batch}"
    print(f"{where}; torch {torch.__version__}; {batch}; linalg is its share of the stock time")
    print(f"{'program':18}{'way':11}{'stock ms':>9}{'ours ms':>9}{'gain':>8}{'linalg':>8}{'difference':>12}")
    status = 0
    for name in PARTS[args.only] if args.only else training.WORKLOADS:
        if is_missing(training.WORKLOADS[name].needs, name, lambda note: print(note, file=sys.stderr)):
            continue
        try:
            race = training.race(name, device, args.batch)
        except Exception:  # the other rows are still worth having
            traceback.print_exc(limit=-3)
            status = 1
            continue
        share = race.linear_algebra_us / race.stock_us
        for way, lap in race.laps.items():
            milliseconds = f"{race.stock_us / 1e3:9.3f}{lap.time_us / 1e3:9.3f}"
            print(f"{name:17} {way:11}{milliseconds}{lap.gain:7.2f}x{share:8.0%}{lap.difference:12.1e}", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
