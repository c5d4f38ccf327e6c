format: 1
op: svdvals
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# A thread for each matrix pays once there are enough of them to fill the GPU.
- {dtype: float32, n: 5..32, rows: 5..32, batch: 8192.., use: [custom:serial, custom, composite, torch]}
# Where our kernels fit, if the GPU has the shared memory.
- {n: 1..128, rows: 1..128, use: [custom, composite, torch]}
- {n: 97..2048, rows: 97..2048, use: [custom, composite, torch]}
# QR and a Hermitian eigenproblem take a fraction of the work of torch's Jacobi sweeps, and go to the vendors when large.
- {n: 1..8192, use: [composite, torch]}
- {rows: 1..8192, use: [composite, torch]}
# Everywhere else: torch, which needs less memory.
- {use: [torch]}
