format: 1
op: cholesky_inverse
provenance:
  note: "Not measured: a cautious policy for GPUs that have no table."
rules:
- {n: 1..128, use: [custom, torch, triangular, cublas_batched]}
- {use: [torch, triangular, cublas_batched]}
