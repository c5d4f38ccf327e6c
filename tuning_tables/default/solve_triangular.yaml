format: 1
op: solve_triangular
provenance:
  note: "Not measured: a cautious policy for GPUs that have no table."
rules:
- {n: 1..128, use: [custom, torch, cublas_batched]}
- {n: 129..256, dtype: [float32, float64, complex64], use: [custom, torch, cublas_batched]}
- {n: 129..256, batch: 1..32, use: [custom, torch, cublas_batched]}
- {n: 257..512, batch: 1..16, dtype: [float32, float64, complex64], use: [custom, torch, cublas_batched]}
- {n: 129..1024, nrhs: 1..16, shared: false, use: [custom, torch, cublas_batched]}
- {n: 129..1024, nrhs: 1..16, batch: 1..128, use: [custom, torch, cublas_batched]}
- {use: [torch, cublas_batched]}
