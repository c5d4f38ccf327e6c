format: 1
op: eigh
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Where our kernels fit, if the GPU has the shared memory.
- {dtype: [float64, complex64, complex128], n: 129..256, batch: 1..7, use: [custom, cusolver_looped, torch]}
- {n: 1..256, use: [custom, cusolver_batched, torch]}
# Everywhere else: torch, unless it would take a batch one matrix at a time, as 2.11 does.
# XsyevBatched takes as long for two matrices as a loop takes for six to eight.
- {n: 257..1024, batch: 8.., use: [cusolver_batched, torch]}
- {n: 257..1024, batch: 2..7, use: [cusolver_looped, torch]}
- {use: [torch, cusolver_looped]}
