format: 1
op: solve
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Exceptions to the rules below: on a batch that fills the GPU, the vendors' solves win in complex128.
- {dtype: complex128, n: 129..256, nrhs: 129.., batch: 129.., use: [torch, triangular]}
- {dtype: complex128, n: 257..512, nrhs: 129.., batch: 65.., use: [torch, triangular]}
- {dtype: complex128, n: 513..1024, nrhs: 129.., batch: 9.., use: [torch, triangular]}
# Where our kernels are well ahead on an H100.
- {n: 1..128, nrhs: 1..1024, use: [custom, torch, cublas_batched]}
- {n: 1..64, use: [custom, torch, triangular]}
- {dtype: [float32, float64, complex64], n: 65..96, use: [custom, torch, triangular]}
- {shared: true, n: 129..1024, nrhs: 1..16, batch: 1..256, use: [custom, triangular]}
- {shared: false, n: 129..1024, nrhs: 1..1024, batch: 2.., use: [custom, torch, cublas_batched, triangular]}
- {dtype: [float32, float64, complex64], n: 129..512, nrhs: 1..1024, batch: 1, use: [custom, torch, triangular]}
- {dtype: float32, n: 513..1024, nrhs: 1..1024, batch: 1, use: [custom, torch, triangular]}
- {dtype: [float32, float64, complex64], shared: false, n: 1025..2048, nrhs: 1..1024, batch: 16.., use: [custom, torch, triangular]}
# Everywhere else: torch, or a vendor route where that is faster or torch is vetoed.
- {shared: false, n: 513.., nrhs: 1..16, use: [torch, cusolver_looped]}
- {use: [torch, triangular]}
