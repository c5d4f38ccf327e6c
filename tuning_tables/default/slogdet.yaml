format: 1
op: slogdet
provenance:
  note: "Not measured: a cautious policy for GPUs that have no table."
rules:
- {n: 1..128, use: [custom, torch, cublas_batched]}
- {use: [torch, cublas_batched]}
