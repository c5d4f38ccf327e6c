format: 1
op: cholesky_inverse
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Where our kernels are well ahead on an H100.
- {n: 1..2048, use: [custom, torch, triangular]}
- {dtype: float32, n: 2049..4096, use: [custom, torch, triangular]}
# Everywhere else: torch, or a vendor route where that is faster or torch is vetoed.
- {n: 129..4096, batch: 3.., use: [cublas_batched, torch]}
- {use: [torch, triangular, cublas_batched]}
