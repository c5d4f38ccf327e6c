format: 1
op: svd
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Where our kernels fit, if the GPU has the shared memory.
- {n: 1..128, rows: 1..128, use: [custom, composite, torch]}
- {n: 97..256, rows: 97..256, use: [custom, composite, torch]}
# QR and a Hermitian eigenproblem take a fraction of the work of torch's Jacobi sweeps, and go to the vendors when large.
- {n: 1..8192, use: [composite, torch]}
- {rows: 1..8192, use: [composite, torch]}
# Everywhere else: torch, which needs less memory.
- {use: [torch]}
