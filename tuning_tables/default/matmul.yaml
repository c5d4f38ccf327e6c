format: 1
op: matmul
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# Where our kernels are well ahead on an H100. In complex128 that mostly ends at smaller sizes.
- {n: 1..24, rows: 1..24, nrhs: 1..64, use: [custom, torch]}
- {dtype: [float32, float64, complex64], n: 1..32, rows: 1..32, nrhs: 1..32, use: [custom, torch]}
- {dtype: [float32, float64, complex64], n: 1..64, rows: 1..64, nrhs: 1..8, use: [custom, torch]}
- {dtype: [float32, float64, complex64], n: 1..16, rows: 1..16, nrhs: 65.., use: [custom, torch]}
- {n: 1..8, rows: 1..8, nrhs: 65.., use: [custom, torch]}
- {n: 1..64, rows: 2, nrhs: 65.., use: [custom, torch]}
- {dtype: complex128, n: 1..32, rows: 1..32, nrhs: 4096.., use: [custom, torch]}
# A tall left side.
- {n: 1..4, rows: 65.., nrhs: 1..16, use: [custom, torch]}
- {n: 1..8, rows: 65.., nrhs: 2..8, use: [custom, torch]}
- {dtype: [float32, float64], n: 1..16, rows: 65.., nrhs: 1..16, use: [custom, torch]}
- {dtype: complex64, n: 1..16, rows: 65.., nrhs: 2..16, use: [custom, torch]}
# A long inner size. If one side is a vector, torch has a faster routine.
- {dtype: [float32, complex64], n: 65..32768, rows: 2..16, nrhs: 2..16, batch: 4.., use: [custom, torch]}
- {n: 65..2048, rows: 2..4, nrhs: 2..4, batch: 256.., use: [custom, torch]}
# Where the host bounds the call, and ours is the shorter way to a launch.
- {n: 1..64, rows: 1..256, nrhs: 1..64, batch: 1..16, use: [custom, torch]}
- {dtype: [float32, float64, complex64], n: 1..64, rows: 1..256, nrhs: 1..64, batch: 1..128, use: [custom, torch]}
- {dtype: [float32, float64, complex64], n: 1..64, rows: 1..4096, nrhs: 1..64, batch: 1..16, use: [custom, torch]}
- {dtype: [float32, float64, complex64], n: 1..32, rows: 1..1024, nrhs: 1..32, batch: 1..64, use: [custom, torch]}
- {dtype: [float32, float64, complex64], n: 1..32, rows: 1..2048, nrhs: 1..64, batch: 1..32, use: [custom, torch]}
- {dtype: [float32, float64, complex64], n: 1..32, rows: 1..8192, nrhs: 1..32, batch: 1..16, use: [custom, torch]}
- {dtype: [float32, float64, complex64], n: 1..32, rows: 1..32768, nrhs: 1..32, batch: 1..4, use: [custom, torch]}
- {n: 1..32, rows: 1..256, nrhs: 1..32, batch: 1..128, use: [custom, torch]}
- {n: 1..32, rows: 1..2048, nrhs: 1..32, batch: 1..16, use: [custom, torch]}
- {n: 1..32, rows: 1..16384, nrhs: 1..32, batch: 1..2, use: [custom, torch]}
- {dtype: [float32, float64], n: 1..64, rows: 1..32768, nrhs: 1..64, batch: 1, use: [custom, torch]}
- {n: 1..64, rows: 1..32768, nrhs: 1..2, batch: 1..2, use: [custom, torch]}
- {dtype: [float32, float64, complex64], n: 1..64, rows: 1..64, nrhs: 65..2048, batch: 1..16, use: [custom, torch]}
- {n: 1..64, rows: 1..64, nrhs: 65..4096, batch: 1..4, use: [custom, torch]}
- {n: 1..64, rows: 1..16, nrhs: 65..8192, batch: 1..8, use: [custom, torch]}
- {n: 1..32, rows: 1..32, nrhs: 65..4096, batch: 1..16, use: [custom, torch]}
- {n: 1..32, rows: 1..32, nrhs: 65..1024, batch: 1..64, use: [custom, torch]}
- {dtype: [float32, float64, complex64], n: 1..8, rows: 1..32, nrhs: 65..4096, batch: 1..64, use: [custom, torch]}
- {dtype: [float32, float64, complex64], n: 1..8, rows: 1..32, nrhs: 65..16384, batch: 1..16, use: [custom, torch]}
- {n: 1..32, rows: 1..32, nrhs: 65..32768, batch: 1..4, use: [custom, torch]}
- {dtype: [float32, float64], n: 1..64, rows: 1..64, nrhs: 65..16384, batch: 1..2, use: [custom, torch]}
- {dtype: [float32, float64], n: 1..64, rows: 1..64, nrhs: 65..32768, batch: 1, use: [custom, torch]}
- {dtype: [float32, float64], n: 65..256, rows: 1..64, nrhs: 1..64, batch: 1..64, use: [custom, torch]}
- {n: 65..256, rows: 1..8, nrhs: 1..64, batch: 1..64, use: [custom, torch]}
- {n: 65..128, rows: 1..32, nrhs: 1..32, batch: 1..128, use: [custom, torch]}
- {n: 65..512, rows: 1..16, nrhs: 1..16, batch: 1..256, use: [custom, torch]}
# Everywhere else: torch.
- {use: [torch]}
