format: 1
op: svdvals
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Where our kernels fit, if the GPU has the shared memory.
- {n: 1..160, rows: 1..256, use: [custom, composite, torch]}
- {n: 161..256, rows: 1..160, use: [custom, composite, torch]}
# Everywhere else: QR and a Hermitian eigenproblem, which take a fraction of the work of torch's Jacobi sweeps.
- {use: [composite, torch]}
