format: 1
op: solve
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Where our kernels are well ahead on an H100.
- {n: 1..128, nrhs: 1..1024, use: [custom, torch, cublas_batched]}
- {n: 1..64, use: [custom, torch, triangular]}
- {dtype: [float32, float64, complex64], n: 65..96, use: [custom, torch, triangular]}
- {shared: true, n: 129..1024, nrhs: 1..16, batch: 1..256, use: [custom, triangular]}
- {shared: false, n: 129..1024, nrhs: 1..1024, batch: 2.., use: [custom, torch, cublas_batched, triangular]}
- {dtype: [float32, float64, complex64], n: 129..512, nrhs: 1..1024, batch: 1, use: [custom, torch, triangular]}
- {dtype: float32, n: 513..1024, nrhs: 1..1024, batch: 1, use: [custom, torch, triangular]}
- {shared: false, n: 129..2048, nrhs: 1..8192, batch: 4.., use: [custom, torch, triangular]}
- {dtype: float32, shared: false, n: 2049..4096, nrhs: 1..8192, batch: 4.., use: [custom, torch, triangular]}
- {dtype: [float32, float64], n: 209..1024, nrhs: 1025..262144, use: [custom:blocked, torch, triangular]}
# Everywhere else: torch, or a vendor route where that is faster or torch is vetoed.
- {shared: false, n: 513.., nrhs: 1..16, use: [torch, cusolver_looped]}
- {use: [torch, triangular]}
