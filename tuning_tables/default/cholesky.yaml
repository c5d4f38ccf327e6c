format: 1
op: cholesky
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Where our kernels are well ahead on an H100.
- {n: 1..128, use: [custom, torch, cusolver_batched]}
- {n: 129..1024, batch: 2.., use: [custom, torch, cusolver_batched]}
- {dtype: [float32, float64, complex64], n: 129..512, use: [custom, torch, cusolver_batched]}
- {n: 1025..4096, batch: 3.., use: [custom, torch, cusolver_batched]}
# Everywhere else: torch, or a vendor route where that is faster or torch is vetoed.
- {n: 1025.., batch: 2..16, use: [cusolver_looped, torch]}
- {use: [torch, cusolver_batched]}
