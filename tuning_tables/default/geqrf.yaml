format: 1
op: geqrf
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Where the same kernels are well ahead for `qr` on an H100.
- {n: 1..128, rows: 1..256, use: [custom, torch]}
- {n: 1..1024, rows: 1..256, batch: 2.., use: [custom, torch]}
- {dtype: [float32, float64, complex64], n: 1..1024, rows: 1..1024, use: [custom, torch]}
- {n: 1..16, rows: 1025.., batch: 2..8, use: [custom, torch]}
- {n: 1..2048, rows: 1..2048, batch: 2.., use: [custom, cusolver_looped, torch]}
- {rows: 1..128, use: [custom, torch]}
- {rows: 1..512, batch: 4.., use: [custom, torch]}
# Further columns of a wide matrix are only products.
- {n: 1025.., rows: 1..1024, use: [custom, cusolver_looped, torch]}
- {n: 2049.., rows: 1025..2048, use: [custom, cusolver_looped, torch]}
# Everywhere else: torch, or a vendor route where that is faster or torch is vetoed.
- {rows: 257.., batch: 2..4096, use: [cusolver_looped, torch]}
- {use: [torch, cusolver_looped]}
