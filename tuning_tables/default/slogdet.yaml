format: 1
op: slogdet
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Where our kernels are well ahead on an H100.
- {n: 1..128, use: [custom, torch, cublas_batched]}
- {n: 129..1024, batch: 2.., use: [custom, torch, cublas_batched, cusolver_looped]}
- {dtype: [float32, float64, complex64], n: 129..512, batch: 1, use: [custom, torch, cusolver_looped]}
- {dtype: float32, n: 513..1024, batch: 1, use: [custom, torch, cusolver_looped]}
- {dtype: [float32, float64, complex64], n: 1025..2048, batch: 2.., use: [custom, torch, cusolver_looped]}
- {dtype: float32, n: 2049..4096, batch: 2.., use: [custom, torch, cusolver_looped]}
# Everywhere else: torch, or a vendor route where that is faster or torch is vetoed.
- {use: [torch, cusolver_looped]}
