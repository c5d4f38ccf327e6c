format: 1
op: ormqr
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
- {n: 1025.., rows: 1..64, batch: 1..2, use: [torch, custom]}
# torch takes one matrix at a time, and our kernels have half the rate of the products in which it spends a large one.
- {n: 1..128, rows: 1..256, nrhs: 1..16384, use: [custom, torch]}
- {n: 1..32, rows: 1..256, use: [custom, torch]}
- {n: 1..64, rows: 1..128, use: [custom, torch]}
- {dtype: [float32, float64, complex64], rows: 1..1024, nrhs: 1..512, use: [custom, torch, cusolver_looped]}
- {rows: 129..512, nrhs: 1..16, use: [custom, torch]}
- {rows: 1..2048, nrhs: 1..512, batch: 2.., use: [custom, torch, cusolver_looped]}
- {rows: 1..256, nrhs: 1..2048, batch: 2.., use: [custom, torch, cusolver_looped]}
- {dtype: float32, rows: 1..512, nrhs: 1..16384, batch: 2.., use: [custom, torch, cusolver_looped]}
- {dtype: float32, rows: 1..2048, nrhs: 1..2048, batch: 4.., use: [custom, torch, cusolver_looped]}
- {rows: 1..256, nrhs: 1..4096, batch: 4.., use: [custom, torch, cusolver_looped]}
# Everywhere else: torch, or a vendor route where that is faster or torch is vetoed.
- {use: [torch, cusolver_looped]}
