format: 1
op: cholesky_solve
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Where a batch has enough right-hand sides to fill an H100, our route by products is well ahead there.
# Only a matrix that fits on the chip does better, and `spread` is vetoed for any other.
- {dtype: complex128, n: 65..128, nrhs: 4097..524288, use: [custom:spread, custom:blocked, custom, torch, triangular]}
- {dtype: complex128, n: 65..128, nrhs: 257..524288, batch: 17.., use: [custom:spread, custom:blocked, custom, torch, triangular]}
- {dtype: complex128, n: 65..128, nrhs: 65..524288, batch: 65.., use: [custom:spread, custom:blocked, custom, torch, triangular]}
- {dtype: complex128, n: 209..512, nrhs: 2049..524288, use: [custom:blocked, custom, torch, triangular]}
- {dtype: complex128, n: 209..512, nrhs: 513..524288, batch: 3.., use: [custom:blocked, custom, torch, triangular]}
- {dtype: complex128, n: 209..512, nrhs: 129..524288, batch: 9.., use: [custom:blocked, custom, torch, triangular]}
- {dtype: complex128, n: 209..512, nrhs: 32..524288, batch: 33.., use: [custom:blocked, custom, torch, triangular]}
- {n: 129..512, nrhs: 4097..524288, use: [custom:spread, custom:blocked, custom, torch, triangular]}
- {n: 129..512, nrhs: 1025..524288, batch: 3.., use: [custom:spread, custom:blocked, custom, torch, triangular]}
- {n: 129..512, nrhs: 257..524288, batch: 9.., use: [custom:spread, custom:blocked, custom, torch, triangular]}
- {n: 129..512, nrhs: 65..524288, batch: 33.., use: [custom:spread, custom:blocked, custom, torch, triangular]}
- {n: 129..512, nrhs: 32..524288, batch: 65.., use: [custom:spread, custom:blocked, custom, torch, triangular]}
- {n: 513..2048, nrhs: 1025..524288, use: [custom:blocked, custom, torch, triangular]}
- {n: 513..2048, nrhs: 257..524288, batch: 3.., use: [custom:blocked, custom, torch, triangular]}
- {n: 513..2048, nrhs: 65..524288, batch: 9.., use: [custom:blocked, custom, torch, triangular]}
- {n: 513..2048, nrhs: 32..524288, batch: 17.., use: [custom:blocked, custom, torch, triangular]}
- {n: 2049..16384, nrhs: 32..524288, use: [custom:blocked, custom, torch, triangular]}
- {shared: true, n: 129..2048, nrhs: 1..524288, batch: 4097.., use: [custom:spread, custom:blocked, custom, torch, triangular]}
- {shared: true, n: 513..2048, nrhs: 8..524288, batch: 129.., use: [custom:blocked, custom, torch, triangular]}
- {shared: true, n: 2049..8192, use: [custom:blocked, triangular, custom]}
# Where one launch is. It gives a matrix with few columns to one multiprocessor, so a large one needs company.
- {n: 1..64, use: [custom, torch, triangular]}
- {dtype: complex128, shared: false, n: 129.., nrhs: 13..31, batch: 33.., use: [torch, cublas_batched]}
- {n: 65..512, nrhs: 1..524288, use: [custom, torch, triangular]}
- {n: 513..1024, nrhs: 5..1024, use: [custom, torch, triangular]}
- {n: 513..1024, nrhs: 1..4, batch: 2.., use: [custom, torch, triangular]}
- {n: 1025..2048, nrhs: 17..1024, use: [custom, torch, triangular]}
- {shared: true, n: 1025..2048, nrhs: 1..4, batch: 17.., use: [custom, triangular]}
- {dtype: float64, n: 2049..6144, nrhs: 5..31, use: [custom, torch, triangular]}
- {n: 1025..6144, nrhs: 5..31, batch: 2.., use: [custom, torch, triangular]}
- {dtype: [float32, float64, complex64], shared: false, n: 6145..9216, nrhs: 5..31, batch: 2.., use: [custom, torch, triangular]}
- {shared: false, n: 6145..12288, nrhs: 5..31, batch: 4.., use: [custom, torch, triangular]}
- {shared: false, n: 12289..16384, nrhs: 5..31, batch: 6.., use: [custom, torch, triangular]}
- {shared: false, n: 2049..5632, nrhs: 1, batch: 2..8, use: [cusolver_looped, torch]}
- {shared: false, n: 2049..8192, nrhs: 2..4, batch: 3.., use: [custom, torch, triangular]}
- {shared: false, n: 1025..2048, nrhs: 1..4, batch: 3.., use: [custom, torch, triangular]}
- {shared: false, n: 2049..4096, nrhs: 1..4, batch: 5.., use: [custom, torch, triangular]}
- {shared: false, n: 4097..8192, nrhs: 1..4, batch: 7.., use: [custom, torch, triangular]}
# Everywhere else: torch, or a vendor route where that is faster or torch is vetoed.
- {shared: false, n: 1025.., nrhs: 1..16, batch: 2..8, use: [cusolver_looped, torch]}
- {n: 4097.., batch: 1, use: [triangular, torch]}
- {use: [torch, triangular, cublas_batched]}
