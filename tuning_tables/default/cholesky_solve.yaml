format: 1
op: cholesky_solve
provenance:
  note: "Not measured: a cautious policy for GPUs that have no table."
rules:
- {n: 1..128, use: [custom, torch, triangular, cublas_batched]}
- {n: 129..256, nrhs: 1..8, use: [custom, torch, triangular, cublas_batched]}
- {n: 257..1024, nrhs: 1..8, shared: false, use: [custom, torch, triangular, cublas_batched]}
- {use: [torch, triangular, cublas_batched]}
