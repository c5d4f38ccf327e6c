format: 1
op: eigvalsh
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Where our kernels are well ahead on an H100.
- {n: 1..128, use: [custom, cusolver_batched, torch]}
# Everywhere else: torch, unless it would take a batch one matrix at a time, as 2.11 does.
- {n: 129..1024, batch: 2.., use: [cusolver_batched, torch]}
- {use: [torch, cusolver_looped]}
