# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: solve_triangular
provenance:
  gpu: "NVIDIA H200"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-29"
rules:
- {dtype: [complex64, complex128], shared: false, n: 1..32, nrhs: 1..1024, batch: 1..64, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: float64, shared: false, n: 5..16, nrhs: 1..512, batch: 1..2048, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 49..64, nrhs: 1..8, batch: 2..256, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: float32, shared: false, n: 4097..8192, nrhs: 3..64, batch: 3..8, use: [custom:streamed, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 2817..4096, nrhs: 1..64, batch: 17..32, use: [custom:blocked, custom:streamed, torch]}
- {dtype: float64, shared: false, n: 1025..4096, nrhs: 1..2, batch: 2, use: [custom:blocked, torch, custom:streamed]}
- {dtype: float64, shared: false, n: 161..2048, nrhs: 513..1024, batch: 9.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 1..128, nrhs: 17..128, batch: 33..128, use: [custom:spread, custom:packed, custom:streamed, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 1..160, nrhs: 257..1024, batch: 5..64, use: [custom:packed, custom:spread, custom:streamed, custom:blocked, torch]}
- {dtype: [complex64, complex128], shared: false, n: 161..1024, nrhs: 17..1024, batch: 65..256, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float64, shared: false, n: 1..256, nrhs: 4097..131072, batch: 2..4, use: [custom:spread, custom:packed, custom:blocked, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 209..2048, nrhs: 129..1024, batch: 65.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: complex64, shared: false, n: 49..256, nrhs: 1..256, batch: 1..32, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: complex128, shared: false, n: 97..1024, nrhs: 1..16, batch: 129.., use: [custom:blocked, custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 209..1024, nrhs: 9..1024, batch: 33.., use: [custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 2817..4096, nrhs: 2..64, batch: 3..8, use: [custom:blocked, custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 1409..4096, nrhs: 129..256, batch: 2..4, use: [custom:blocked, cublas_batched, torch]}
- {dtype: [float32, float64], shared: true, n: 1..208, nrhs: 1..16, batch: 1..4096, use: [custom:packed, custom:spread, custom:streamed, custom:blocked, triangular]}
- {dtype: [complex64, complex128], shared: false, n: 513..1024, nrhs: 129..1024, batch: 3.., use: [custom:blocked, torch]}
- {shared: false, n: 705..1024, nrhs: 9..128, batch: 1..8, use: [custom:streamed, torch]}
- {shared: false, n: 49..256, nrhs: 1..2, use: [custom:streamed, custom:blocked, custom:packed, torch]}
- {dtype: [complex64, complex128], shared: false, n: 65..1024, nrhs: 1..32, batch: 513.., use: [custom:blocked, custom:streamed, torch]}
- {dtype: float32, shared: false, n: 2049..8192, nrhs: 1..4096, batch: 2, use: [custom:blocked, torch, custom:streamed]}
- {dtype: [float32, float64, complex64], shared: false, n: 97..2048, nrhs: 9..64, batch: 257.., use: [custom:blocked, custom:packed, custom:spread, torch]}
- {dtype: complex128, shared: false, n: 161..1024, nrhs: 257..1024, batch: 9.., use: [custom:blocked, torch]}
- {dtype: [float64, complex64], shared: false, n: 2817..4096, nrhs: 5..64, batch: 2..16, use: [custom:blocked, custom:streamed, torch]}
- {dtype: float32, shared: false, n: 97..1408, nrhs: 1..128, batch: 5..32, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: float32, shared: false, n: 1409..2048, nrhs: 17..256, batch: 1..16, use: [custom:streamed, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 257..512, nrhs: 1..16384, batch: 1, use: [custom:streamed, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 1025..4096, nrhs: 1..8, batch: 2..32, use: [custom:blocked, custom:streamed, triangular, torch]}
- {dtype: complex128, shared: false, n: 1..128, nrhs: 129..256, batch: 1..64, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 1..256, nrhs: 65..256, batch: 17..128, use: [custom:spread, custom:packed, custom:streamed, custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 353..2048, nrhs: 513..1024, batch: 5.., use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 257..5632, nrhs: 2049..4096, batch: 1, use: [torch, custom:blocked]}
- {shared: false, n: 1..160, nrhs: 129..256, batch: 17..64, use: [torch, custom:streamed]}
- {shared: false, n: 705..1024, nrhs: 513..1024, batch: 1, use: [torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 705..1408, nrhs: 513..2048, batch: 1, use: [torch, custom:streamed]}
- {dtype: complex128, shared: false, n: 2049..4096, nrhs: 65..256, batch: 1, use: [torch, triangular]}
- {dtype: [float64, complex64, complex128], shared: false, n: 513..4096, nrhs: 1..32, batch: 1, use: [torch, custom:streamed]}
- {shared: false, n: 2817..4096, nrhs: 1..8, batch: 3..4, use: [torch, custom:streamed]}
- {dtype: [complex64, complex128], shared: false, n: 257..1024, nrhs: 1..8, batch: 3.., use: [custom:blocked, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 353..2048, nrhs: 65..1024, batch: 65.., use: [custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 1025..2048, nrhs: 1..8, batch: 2.., use: [custom:blocked, custom:streamed, torch]}
- {dtype: float64, shared: true, n: 513..1024, nrhs: 1..16, batch: 513.., use: [custom:blocked, triangular, custom:streamed]}
- {dtype: [float32, float64], shared: false, n: 161..256, nrhs: 1..256, batch: 1..128, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: complex128, shared: false, n: 353..2048, nrhs: 1..64, batch: 9..32, use: [custom:blocked, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 129..512, nrhs: 1..8, batch: 3.., use: [custom:blocked, custom:streamed, custom:packed, custom:spread, torch]}
- {shared: false, n: 2049..4096, nrhs: 65..256, batch: 2..4, use: [custom:blocked, custom:streamed, cublas_batched, torch]}
- {shared: false, n: 97..352, nrhs: 1..128, batch: 1..64, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float64, complex64], shared: false, n: 209..2048, nrhs: 9..64, batch: 33.., use: [custom:blocked, custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 5633..8192, nrhs: 1025..16384, batch: 1..2, use: [custom:blocked, torch]}
- {dtype: [float32, float64], shared: true, n: 9..512, nrhs: 1..16, batch: 2049.., use: [custom:spread, custom:packed, custom:blocked, custom:streamed, triangular]}
- {dtype: [float32, float64], shared: false, n: 1..256, nrhs: 16385..131072, batch: 1..4, use: [custom:spread, custom:packed, custom:blocked, custom:streamed, torch]}
- {dtype: [complex64, complex128], shared: false, n: 33..1024, nrhs: 1, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: float32, shared: false, n: 97..4096, nrhs: 1..64, batch: 5..32, use: [custom:streamed, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 129..704, nrhs: 1..256, batch: 1..128, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {shared: false, n: 25..352, nrhs: 513..1024, batch: 5..16, use: [custom:packed, custom:spread, custom:streamed, custom:blocked, cublas_batched, torch]}
- {dtype: [float32, float64], shared: false, n: 1409..2048, nrhs: 65..4096, batch: 2.., use: [custom:blocked, torch]}
- {dtype: [complex64, complex128], shared: false, n: 1409..4096, nrhs: 1..4, batch: 1..2, use: [torch, custom:streamed]}
- {shared: false, n: 705..1024, nrhs: 513..2048, use: [custom:blocked, torch]}
- {shared: false, n: 65..512, nrhs: 1..8, batch: 2.., use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 1409..8192, nrhs: 1..4096, batch: 1, use: [torch, custom:blocked]}
- {dtype: [float32, float64], shared: false, n: 1025..2048, nrhs: 1..4096, batch: 1..4, use: [custom:blocked, triangular, custom:streamed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 97..4096, nrhs: 1..256, batch: 1..4, use: [custom:streamed, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 257..1024, nrhs: 2049..131072, batch: 1, use: [custom:blocked, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 33..96, nrhs: 2..128, batch: 1..524288, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 65..2048, nrhs: 1..2048, batch: 1..4, use: [custom:streamed, custom:packed, custom:spread, torch, custom:blocked]}
- {dtype: complex64, shared: false, n: 705..2048, nrhs: 1..64, use: [custom:streamed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 353..1024, nrhs: 1..1024, batch: 5.., use: [custom:packed, custom:spread, custom:blocked, custom:streamed, torch]}
- {dtype: float32, shared: false, n: 1409..4096, nrhs: 1..4096, batch: 1..8, use: [custom:blocked, custom:streamed, cublas_batched, torch]}
- {dtype: [complex64, complex128], shared: false, n: 1..4096, nrhs: 1..64, batch: 1..8, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 49..256, nrhs: 1..32, batch: 1..524288, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 49..8192, nrhs: 1..64, batch: 1..8, use: [torch, custom:streamed]}
- {shared: false, n: 25..1024, nrhs: 1..1024, batch: 1..16, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], shared: false, n: 1..256, nrhs: 1..131072, batch: 1..4, use: [custom:packed, custom:spread, custom:streamed, custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 1..128, nrhs: 1..131072, batch: 1..8, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 1..4096, nrhs: 1..64, batch: 1..16, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], shared: false, n: 705..2048, nrhs: 1..2048, use: [custom:blocked, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 1..32, nrhs: 1..131072, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {shared: false, n: 1..1024, nrhs: 1..1024, use: [custom:packed, custom:spread, custom:blocked, custom:streamed, torch]}
- {dtype: [float32, float64], n: 1..1024, nrhs: 1..16, use: [custom:packed, custom:spread, custom:streamed, custom:blocked, triangular]}
