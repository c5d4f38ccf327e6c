format: 1
op: pinv
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Where our kernels fit, if the GPU has the shared memory.
- {n: 1..160, rows: 1..1024, use: [custom, composite, torch]}
- {n: 161..1024, rows: 1..160, use: [custom, composite, torch]}
# A tall or wide matrix gives way to its R factor, by a tree.
- {n: 1..128, rows: 1025.., use: [composite, torch]}
- {n: 1025.., rows: 1..128, use: [composite, torch]}
# Everywhere else: torch, unless it would take a batch one matrix at a time.
- {n: 1..1024, rows: 1..1024, batch: 2.., use: [composite, torch]}
- {use: [torch]}
