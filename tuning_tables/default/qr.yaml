format: 1
op: qr
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Where our kernels are well ahead on an H100.
- {n: 1..128, rows: 1..256, use: [custom, torch, cublas_batched]}
# A longer side only gives the tree more chunks, and widens its lead.
- {n: 1..128, rows: 1025.., use: [custom:tree, custom, torch]}
- {n: 129..256, rows: 2049.., batch: 2.., use: [custom:tree, cusolver_looped, torch]}
- {n: 129..256, rows: 4097.., use: [custom:tree, torch]}
- {n: 1..1024, rows: 1..256, batch: 2.., use: [custom, torch]}
- {dtype: [float32, float64, complex64], n: 1..1024, rows: 1..1024, use: [custom, torch]}
- {n: 1..2048, rows: 1..2048, batch: 2.., use: [custom, cusolver_looped, torch]}
- {rows: 1..128, use: [custom, torch]}
- {rows: 1..512, batch: 4.., use: [custom, torch]}
# Further columns of a wide matrix are only products.
- {n: 1025.., rows: 1..1024, use: [custom, cusolver_looped, torch]}
- {n: 2049.., rows: 1025..2048, use: [custom, cusolver_looped, torch]}
# Everywhere else: torch, or a vendor route where that is faster or torch is vetoed.
- {rows: 257.., batch: 2..256, use: [cusolver_looped, torch]}
- {use: [torch, cusolver_looped]}
