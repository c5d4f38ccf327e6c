format: 1
op: qr
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# An exception to the rules below. Where our kernels end, torch would take such a batch one matrix at a time.
- {mode: r, n: 1..8, rows: 513..8192, batch: 64.., use: [custom, cublas_batched, torch]}
# Where our kernels are well ahead on an H100.
- {n: 1..128, rows: 1..256, use: [custom, torch, cublas_batched]}
- {n: 1..1024, rows: 1..256, batch: 2.., use: [custom, torch]}
- {dtype: [float32, float64, complex64], n: 1..1024, rows: 1..1024, use: [custom, torch]}
- {n: 1..2048, rows: 1..2048, batch: 2.., use: [custom, cusolver_looped, torch]}
- {n: 1..16384, rows: 1..128, use: [custom, torch]}
- {dtype: [float32, float64, complex64], n: 1025..16384, rows: 129..1024, use: [custom, torch]}
- {n: 1..16384, rows: 1..512, batch: 4.., use: [custom, torch]}
# Everywhere else: torch, or a vendor route where that is faster or torch is vetoed.
- {rows: 257.., batch: 2..256, use: [cusolver_looped, torch]}
- {use: [torch, cusolver_looped]}
