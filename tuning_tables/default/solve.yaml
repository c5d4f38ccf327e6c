format: 1
op: solve
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Where our kernels are well ahead on an H100.
- {n: 1..128, use: [custom, torch, cublas_batched, triangular]}
- {n: 129..1024, nrhs: 1..524288, batch: 2.., use: [custom, torch, cublas_batched, triangular]}
- {n: 129..1024, nrhs: 1025..524288, use: [custom, torch, triangular]}
- {dtype: [float32, float64, complex64], n: 129..512, nrhs: 1..524288, use: [custom, torch, triangular]}
- {dtype: float32, n: 513..1024, use: [custom, torch, triangular]}
- {n: 1025..2048, batch: 2.., use: [custom, torch, triangular, cusolver_looped]}
- {dtype: [float32, float64], n: 513..2048, nrhs: 1025..524288, use: [custom, torch, triangular]}
- {dtype: float32, n: 2049..4096, batch: 2.., use: [custom, torch, triangular]}
# Everywhere else: torch, or a vendor route where that is faster or torch is vetoed.
- {shared: false, n: 513.., nrhs: 1..16, use: [torch, cusolver_looped]}
- {use: [torch, triangular]}
