# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: solve_triangular
provenance:
  gpu: "NVIDIA H100 80GB HBM3"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-31"
rules:
- {dtype: [float32, float64], shared: false, n: 1..32, nrhs: 1..131072, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [complex64, complex128], shared: false, n: 97..128, nrhs: 1..16, batch: 33.., use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [complex64, complex128], shared: false, n: 1..128, nrhs: 5..1024, batch: 129.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 33..128, nrhs: 1025..131072, batch: 3..8, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {shared: false, n: 49..128, nrhs: 1..8, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {shared: false, n: 33..128, nrhs: 1..512, batch: 1..16, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {shared: false, n: 1..128, nrhs: 1..1024, batch: 5.., use: [custom:packed, custom:spread, custom:blocked, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 33..256, nrhs: 1..4096, batch: 1..4, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], shared: false, n: 33..256, nrhs: 1..131072, batch: 1..4, use: [custom:spread, custom:packed, custom:blocked, custom:streamed, torch]}
- {shared: false, n: 1..352, nrhs: 9..256, batch: 1..16, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {shared: false, n: 17..512, nrhs: 9..1024, batch: 1..8, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float64, complex64], shared: false, n: 257..704, nrhs: 1..512, batch: 3..64, use: [custom:blocked, custom:streamed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 1..704, nrhs: 65..1024, batch: 2.., use: [custom:packed, custom:spread, custom:blocked, cublas_batched, torch]}
- {shared: false, n: 1..1024, nrhs: 9..1024, batch: 1, use: [custom:spread, custom:packed, custom:streamed, custom:blocked, triangular, torch]}
- {dtype: float32, shared: false, n: 257..1024, nrhs: 4097..131072, batch: 1, use: [custom:blocked, cublas_batched, torch]}
- {dtype: complex128, shared: false, n: 129..1024, nrhs: 9..1024, batch: 129.., use: [custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 257..1024, nrhs: 1..32, batch: 3.., use: [custom:blocked, custom:streamed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 257..1024, nrhs: 1..1024, batch: 17.., use: [custom:blocked, torch]}
- {shared: false, n: 705..1024, nrhs: 65..2048, batch: 5.., use: [custom:blocked, torch]}
- {shared: false, n: 129..1024, nrhs: 1..256, batch: 65.., use: [custom:blocked, custom:streamed, custom:packed, custom:spread, torch]}
- {shared: false, n: 1..1024, nrhs: 1..256, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], shared: false, n: 705..2048, nrhs: 65..2048, use: [custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 1409..2048, nrhs: 65..4096, use: [custom:blocked, cublas_batched, torch]}
- {dtype: [float64, complex64], shared: false, n: 1025..2048, nrhs: 17..64, batch: 33.., use: [custom:blocked, torch]}
- {dtype: [complex64, complex128], shared: false, n: 1025..2048, nrhs: 1..8, batch: 2..32, use: [custom:streamed, torch, triangular]}
- {dtype: float64, shared: false, n: 353..2048, nrhs: 33..4096, batch: 1..4, use: [custom:blocked, custom:streamed, cublas_batched, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 1025..2048, nrhs: 1..64, batch: 17.., use: [custom:blocked, custom:streamed, cublas_batched, torch]}
- {dtype: [complex64, complex128], shared: false, n: 1025..2048, nrhs: 1..64, batch: 2..16, use: [custom:streamed, custom:blocked, cublas_batched, torch, triangular]}
- {dtype: [float64, complex64, complex128], shared: false, n: 705..2048, nrhs: 65..4096, batch: 1..4, use: [custom:blocked, cublas_batched, torch]}
- {dtype: float32, shared: false, n: 129..2048, nrhs: 1..1024, batch: 2.., use: [custom:spread, custom:packed, custom:blocked, custom:streamed, torch]}
- {dtype: float32, shared: false, n: 1025..4096, nrhs: 65..4096, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: float32, shared: false, n: 257..4096, nrhs: 65..2048, batch: 1..4, use: [custom:streamed, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 2049..4096, nrhs: 65..4096, batch: 1..8, use: [custom:blocked, cublas_batched, torch]}
- {dtype: float32, shared: false, n: 2049..4096, nrhs: 1..64, batch: 3..32, use: [custom:blocked, custom:streamed, torch]}
- {shared: false, n: 1025..4096, nrhs: 1..64, batch: 3..8, use: [custom:blocked, custom:streamed, torch, triangular]}
- {shared: false, n: 1025..4096, nrhs: 1..256, batch: 1..4, use: [custom:blocked, torch, triangular]}
- {dtype: [float32, float64, complex64], shared: false, n: 1025..4096, nrhs: 1..64, batch: 1..16, use: [custom:blocked, custom:streamed, torch, triangular]}
- {dtype: float32, shared: false, n: 5633..8192, nrhs: 1..16384, batch: 1..2, use: [custom:blocked, torch, triangular]}
- {dtype: float32, shared: false, n: 4097..8192, nrhs: 1..64, batch: 2..8, use: [custom:blocked, custom:streamed, cublas_batched, torch, triangular]}
- {dtype: float32, shared: false, n: 353..8192, nrhs: 1..4096, batch: 1, use: [torch, custom:blocked, triangular]}
