format: 1
op: lu_solve
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Where right-hand sides are many, our route by products is well ahead on an H100.
- {dtype: complex128, n: 97..128, nrhs: 65..262144, batch: 65.., use: [custom:blocked, torch, triangular]}
- {shared: false, n: 209..4096, nrhs: 33..8192, batch: 65.., use: [custom:blocked, torch, triangular]}
- {shared: false, n: 209..4096, nrhs: 257..8192, batch: 17.., use: [custom:blocked, torch, triangular]}
- {shared: false, n: 513..4096, nrhs: 513..8192, batch: 2.., use: [custom:blocked, torch, triangular]}
- {shared: false, n: 1025..4096, nrhs: 33..8192, batch: 9.., use: [custom:blocked, torch, triangular]}
- {n: 209..2048, nrhs: 8193..262144, use: [custom:blocked, torch, triangular]}
- {shared: true, n: 209..2048, nrhs: 1..8192, batch: 4097.., use: [custom:blocked, torch, triangular]}
- {shared: true, n: 209..2048, nrhs: 32..8192, batch: 129.., use: [custom:blocked, torch, triangular]}
# Where one launch is.
- {n: 1..128, nrhs: 1..1024, use: [custom, torch, triangular]}
- {n: 1..64, use: [custom, torch, triangular]}
- {dtype: [float32, float64, complex64], n: 65..128, use: [custom, torch, triangular]}
- {dtype: [float32, float64, complex64], n: 129..256, nrhs: 1..1024, use: [custom, torch, triangular]}
- {n: 129..256, nrhs: 1..1024, batch: 1..32, use: [custom, torch, triangular]}
- {dtype: [float32, float64, complex64], n: 257..512, nrhs: 1..512, batch: 1..16, use: [custom, torch, triangular]}
- {n: 129..512, nrhs: 1..16, batch: 1..128, use: [custom, torch, triangular]}
- {n: 513..1024, nrhs: 1..16, batch: 2..128, use: [custom, torch, triangular]}
- {dtype: [float32, float64], shared: true, n: 129..352, nrhs: 1..4, batch: 1..4096, use: [custom, torch, triangular]}
- {shared: false, n: 129..2048, nrhs: 1..16, batch: 4.., use: [custom, torch, triangular]}
- {shared: false, n: 2049..4096, nrhs: 1..8, batch: 8.., use: [custom, torch, triangular]}
- {shared: false, n: 2049..8192, nrhs: 1..16, batch: 9..32, use: [custom, torch, triangular]}
- {dtype: [float32, float64, complex64], shared: false, n: 129..2048, nrhs: 17..64, batch: 2..64, use: [custom, torch, triangular]}
# Everywhere else: torch, or a vendor route where that is faster or torch is vetoed.
- {use: [torch, triangular, cublas_batched]}
