format: 1
op: cholesky
provenance:
  note: "Not measured: a cautious policy for GPUs that have no table."
rules:
- {n: 1..128, use: [custom, torch, cusolver_batched]}
- {n: 129..1024, batch: 2.., use: [custom, torch, cusolver_batched]}
- {n: 129..1024, dtype: [float32, float64, complex64], use: [custom, torch, cusolver_batched]}
- {use: [torch, cusolver_batched]}
