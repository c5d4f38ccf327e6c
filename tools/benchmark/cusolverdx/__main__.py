"""Build the kernels that `tools.bench` times as cuSolverDx's. It needs the extra `cusolverdx`, and no GPU."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence

from linalg_dispatch.cuda import background, devices
from linalg_dispatch.errors import BackendUnavailable
from linalg_dispatch.tables.folders import expanded
from linalg_dispatch.tuning.processes import process_pool

from . import store
from .building import build
from .shapes import KERNELS


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmark.cusolverdx", description=__doc__)
    parser.add_argument("folder", nargs="?", type=expanded, default=store.USUAL_FOLDER, help="default: %(default)s")
    parser.add_argument("--gpu", default="H100", help="the model that they are for (default: %(default)s)")
    args = parser.parse_args(arguments)
    gpu, status = devices.gpu_named(args.gpu), 0
    missing = [kernel for kernel in KERNELS.values() if not store.load(args.folder, kernel, gpu.capability)]
    with process_pool(background.cores()) as pool:
        for kernel, job in [(kernel, pool.submit(build, kernel, gpu, args.folder)) for kernel in missing]:
            try:
                job.result()
                print(f"built {kernel.name}", flush=True)
            except (ImportError, OSError) as error:  # every other kernel would meet it too
                print(f"cusolverdx: {error}", file=sys.stderr)
                return 2
            except (BackendUnavailable, RuntimeError) as error:
                print(f"{kernel.name} failed: {error}", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
