format: 1
op: solve_triangular
provenance:
  note: "Not measured: a cautious policy for GPUs that have no table."
rules:
- {n: 1..128, use: [custom, torch, cublas_batched]}
- {n: 129..256, nrhs: 1..8, use: [custom, torch, cublas_batched]}
- {n: 257..1024, nrhs: 1..8, shared: false, use: [custom, torch, cublas_batched]}
- {use: [torch, cublas_batched]}
