format: 1
op: lu_factor
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# An exception to the rules below.
- {dtype: complex128, n: 97..256, rows: 97..256, batch: 1, use: [torch, cusolver_looped]}
# Where our kernels are well ahead on an H100.
- {n: 1..128, rows: 1..128, use: [custom, torch]}
- {n: 1..1024, rows: 1..1024, batch: 2.., use: [custom, torch, cusolver_looped]}
- {dtype: [float32, float64, complex64], n: 1..512, rows: 1..512, use: [custom, torch, cusolver_looped]}
- {dtype: float32, n: 1..1024, rows: 1..1024, use: [custom, torch, cusolver_looped]}
- {dtype: [float32, float64, complex64], rows: 1..2048, batch: 2.., use: [custom, torch, cusolver_looped]}
- {dtype: float32, rows: 1..4096, batch: 2.., use: [custom, torch, cusolver_looped]}
# Further columns of a wide matrix are only products.
- {n: 257.., rows: 1..256, use: [custom, torch, cusolver_looped]}
- {n: 1025.., rows: 257..1024, use: [custom, torch, cusolver_looped]}
# A tall matrix has one multiprocessor, so the taller it is, the more of them it takes to beat a loop.
- {n: 1..64, rows: 1..16384, batch: 4.., use: [custom, torch, cusolver_looped]}
- {dtype: [float32, float64, complex64], n: 1..1024, rows: 1..8192, batch: 8.., use: [custom, torch, cusolver_looped]}
- {dtype: [float32, float64, complex64], n: 1..1024, rows: 1..16384, batch: 16.., use: [custom, torch, cusolver_looped]}
- {n: 1..8, rows: 1..131072, batch: 16.., use: [custom, torch, cusolver_looped]}
- {n: 1..256, rows: 1..32768, batch: 32.., use: [custom, torch, cusolver_looped]}
- {dtype: float32, n: 1..64, rows: 1..131072, batch: 48.., use: [custom, torch, cusolver_looped]}
- {n: 1..16, rows: 1..1048576, batch: 32.., use: [custom, torch, cusolver_looped]}
# Everywhere else: torch, or a vendor route where that is faster or torch is vetoed.
- {rows: 16385.., batch: 17..64, use: [torch, cusolver_looped]}
- {batch: 1..16, use: [torch, cusolver_looped]}
- {n: 1025.., rows: 1025.., use: [torch, cusolver_looped]}
- {use: [torch, custom:blocked, cusolver_looped]}
