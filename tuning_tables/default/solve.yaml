format: 1
op: solve
provenance:
  note: "Not measured: a cautious policy for GPUs that have no table."
rules:
- {n: 1..128, use: [custom, torch, cublas_batched]}
- {n: 129..1024, batch: 2.., use: [custom, torch, cublas_batched, cusolver_looped]}
- {n: 129..1024, dtype: [float32, float64, complex64], use: [custom, torch, cublas_batched, cusolver_looped]}
- {n: 129.., batch: 1..256, use: [torch, cusolver_looped]}
- {use: [custom:blocked, torch, cublas_batched, cusolver_looped]}
