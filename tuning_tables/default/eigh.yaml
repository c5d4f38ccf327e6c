format: 1
op: eigh
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Where our kernels fit, if the GPU has the shared memory.
- {n: 1..256, use: [custom, cusolver_batched, torch]}
# Everywhere else: torch, unless it would take a batch one matrix at a time, as 2.11 does.
- {n: 257..1024, batch: 2.., use: [cusolver_batched, torch]}
- {n: 257..1024, use: [torch, cusolver_batched]}
- {use: [torch, cusolver_looped]}
