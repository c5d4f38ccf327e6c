format: 1
op: slogdet
provenance:
  note: "Not measured: a cautious policy for GPUs that have no table."
rules:
- {n: 1..128, use: [custom, torch, cublas_batched]}
- {n: 129..511, batch: 1..4, use: [torch, cusolver_looped]}
- {n: 512.., batch: 1..16, use: [torch, cusolver_looped]}
- {use: [torch, cublas_batched]}
