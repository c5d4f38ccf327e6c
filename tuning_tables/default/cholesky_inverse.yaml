format: 1
op: cholesky_inverse
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Where our kernels are well ahead on an H100.
- {n: 1..8192, use: [custom, torch, triangular, cublas_batched]}
# Everywhere else: torch, or a vendor route where that is faster or torch is vetoed.
- {use: [torch, triangular, cublas_batched]}
