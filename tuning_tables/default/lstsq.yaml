format: 1
op: lstsq
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Where our kernels are well ahead on an H100.
- {n: 1..128, rows: 1..256, use: [custom, torch, cublas_batched]}
# With thousands of columns the time goes into products, where cuBLAS has twice our rate.
- {dtype: complex128, n: 97..128, rows: 1025.., nrhs: 2049.., batch: 1..4, use: [cusolver_looped, torch]}
# A longer side only gives the tree more chunks, and widens its lead.
- {n: 1..128, rows: 1025.., use: [custom:tree, custom, torch, cusolver_looped]}
- {n: 1025.., rows: 1..128, use: [custom:tree, custom, torch, cusolver_looped]}
- {n: 129..256, rows: 2049.., nrhs: 1..128, batch: 2.., use: [custom:tree, cusolver_looped, torch]}
- {n: 2049.., rows: 129..256, nrhs: 1..128, batch: 2.., use: [custom:tree, cusolver_looped, torch]}
- {n: 129..256, rows: 4097.., nrhs: 1..128, use: [custom:tree, cusolver_looped, torch]}
- {n: 4097.., rows: 129..256, nrhs: 1..128, use: [custom:tree, cusolver_looped, torch]}
- {n: 1..128, rows: 257..1024, use: [custom, torch, cusolver_looped]}
- {n: 129..1024, rows: 1..128, use: [custom, torch, cusolver_looped]}
- {n: 1..1024, rows: 1..256, nrhs: 1..16384, batch: 2.., use: [custom, torch, cusolver_looped]}
- {dtype: [float32, float64, complex64], n: 1..512, rows: 1..1024, nrhs: 1..16384, use: [custom, torch, cusolver_looped]}
- {dtype: float32, n: 1..512, rows: 1..1024, nrhs: 1..131072, use: [custom, torch, cusolver_looped]}
- {n: 1..2048, rows: 1..2048, nrhs: 1..1024, batch: 2.., use: [custom, cusolver_looped, torch]}
# Everywhere else: torch, or a vendor route where that is faster or torch is vetoed.
# torch hides R, and at thousands of columns the probe of its rank can have the problem solved a second time.
- {n: 257.., rows: 257.., batch: 1, use: [cusolver_looped, torch]}
- {nrhs: 129.., batch: 1, use: [cusolver_looped, torch]}
- {rows: 257.., batch: 2..256, use: [cusolver_looped, torch]}
- {use: [torch, cusolver_looped]}
