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
  date: "2026-12-29"
rules:
- {dtype: float32, shared: false, n: 1..8192, nrhs: 3..64, batch: 3..8, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {shared: false, n: 705..1024, nrhs: 257..2048, batch: 9.., use: [torch, cublas_batched]}
- {dtype: float64, shared: false, n: 1025..2048, nrhs: 65..2048, batch: 17.., use: [torch, triangular]}
- {dtype: float32, shared: false, n: 5633..8192, nrhs: 1..16, batch: 1..4, use: [torch, custom:streamed]}
- {dtype: float32, shared: false, n: 2049..2816, nrhs: 129..4096, batch: 1..4, use: [torch, triangular]}
- {dtype: [float64, complex64, complex128], shared: false, n: 353..1024, nrhs: 129..512, batch: 17.., use: [torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 705..2048, nrhs: 33..2048, batch: 65.., use: [torch, cublas_batched]}
- {shared: false, n: 513..1024, nrhs: 129..1024, batch: 17.., use: [torch, cublas_batched]}
- {dtype: [float32, float64], shared: false, n: 1025..2048, nrhs: 1..4096, batch: 1, use: [torch, triangular]}
- {dtype: complex128, shared: false, n: 161..1024, nrhs: 33..1024, batch: 65.., use: [torch, triangular]}
- {dtype: complex128, shared: false, n: 129..208, nrhs: 257..1024, batch: 17..32, use: [cublas_batched, torch]}
- {dtype: float32, shared: false, n: 1..8192, nrhs: 1..64, batch: 5..8, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: float32, shared: false, n: 33..2048, nrhs: 1..256, batch: 2..16, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {shared: false, n: 33..352, nrhs: 1..256, batch: 5..16, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {shared: false, n: 65..2048, nrhs: 3..16, batch: 2..32, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: complex128, shared: false, n: 1..208, nrhs: 9..1024, batch: 513.., use: [custom:packed, custom:spread, torch, triangular]}
- {dtype: complex64, shared: false, n: 65..704, nrhs: 17..32, batch: 65.., use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 209..2048, nrhs: 513..1024, batch: 65.., use: [custom:packed, custom:spread, torch, cublas_batched]}
- {dtype: [float32, float64, complex64], shared: false, n: 1..512, nrhs: 513..1024, batch: 5..16, use: [custom:spread, custom:packed, custom:streamed, cublas_batched, torch]}
- {dtype: float32, shared: false, n: 1..2048, nrhs: 1..1024, batch: 2..8, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 257..512, nrhs: 1..256, use: [custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 1..160, nrhs: 129..1024, batch: 2..32, use: [custom:packed, custom:spread, custom:streamed, cublas_batched, torch]}
- {shared: false, n: 705..1024, nrhs: 513..2048, batch: 3.., use: [cublas_batched, torch]}
- {dtype: complex128, shared: false, n: 353..1024, nrhs: 33..1024, batch: 17.., use: [torch, cublas_batched]}
- {dtype: complex128, shared: false, n: 1409..4096, nrhs: 65..256, batch: 1, use: [torch, custom:streamed]}
- {dtype: complex128, shared: false, n: 353..1024, nrhs: 9..1024, batch: 65.., use: [torch, custom:streamed]}
- {dtype: complex128, shared: false, n: 1025..2048, nrhs: 3..64, batch: 17..32, use: [torch, triangular]}
- {dtype: [float32, float64, complex64], shared: false, n: 97..1408, nrhs: 1..32, batch: 2..64, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [complex64, complex128], shared: false, n: 705..1024, nrhs: 513..2048, use: [torch, cublas_batched]}
- {shared: false, n: 513..4096, nrhs: 1..32, batch: 1, use: [torch, custom:streamed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 2817..4096, nrhs: 1, batch: 1..4, use: [torch, triangular]}
- {shared: false, n: 1409..4096, nrhs: 1..4, batch: 1..2, use: [torch, triangular]}
- {dtype: [float64, complex64], shared: false, n: 705..2048, nrhs: 17..64, batch: 33.., use: [torch, custom:streamed]}
- {dtype: float32, shared: false, n: 5633..8192, nrhs: 1..16384, batch: 1, use: [torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 129..512, nrhs: 1..64, batch: 1..256, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 209..256, nrhs: 17..512, batch: 33..256, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 513..1024, nrhs: 257..1024, batch: 3..8, use: [cublas_batched, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 161..1024, nrhs: 513..1024, batch: 5..32, use: [custom:packed, custom:spread, cublas_batched, torch]}
- {dtype: float32, shared: false, n: 257..512, nrhs: 1..131072, batch: 1, use: [custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 2049..4096, nrhs: 65..256, batch: 1..4, use: [cublas_batched, torch, custom:streamed]}
- {dtype: [float32, float64], shared: false, n: 1025..1408, nrhs: 513..4096, batch: 1..4, use: [torch, triangular]}
- {shared: false, n: 13..1024, nrhs: 129..1024, batch: 1..8, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 2817..8192, nrhs: 5..64, batch: 2..8, use: [custom:streamed, torch]}
- {dtype: [float32, float64], shared: true, n: 33..512, nrhs: 1..16, batch: 1..1024, use: [custom:streamed, custom:packed, custom:spread]}
- {dtype: [float32, float64], shared: false, n: 65..2048, nrhs: 1..128, batch: 1..32, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: complex128, shared: false, n: 209..1024, nrhs: 129..1024, use: [torch, cublas_batched]}
- {dtype: float32, shared: false, n: 353..704, nrhs: 65..1024, batch: 33.., use: [custom:packed, custom:spread, torch, custom:streamed]}
- {shared: false, n: 1..512, nrhs: 17..64, batch: 33..128, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 1..160, nrhs: 17..1024, batch: 33..64, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: float32, shared: false, n: 2049..4096, nrhs: 257..4096, batch: 1..4, use: [torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 705..2048, nrhs: 513..2048, batch: 3..8, use: [cublas_batched, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 65..512, nrhs: 1..256, batch: 1..64, use: [custom:streamed, custom:packed, custom:spread, torch, triangular]}
- {shared: false, n: 49..1024, nrhs: 1..4, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 129..2048, nrhs: 1..32, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 1..1024, nrhs: 17..1024, batch: 33.., use: [custom:packed, custom:spread, torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 1..256, nrhs: 2049..131072, batch: 1..4, use: [custom:spread, custom:packed, custom:streamed, cublas_batched, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 49..96, nrhs: 1..1024, batch: 5.., use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: float64, n: 353..1024, nrhs: 1..16, batch: 513.., use: [triangular, custom:streamed, cublas_batched]}
- {dtype: float32, shared: false, n: 1025..8192, nrhs: 1..4096, batch: 1, use: [torch, triangular]}
- {dtype: [float64, complex64, complex128], shared: false, n: 25..4096, nrhs: 1..256, batch: 1..4, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], shared: false, n: 49..1408, nrhs: 1..2048, batch: 1..4, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], shared: false, n: 1409..2048, nrhs: 257..4096, use: [torch, cublas_batched]}
- {dtype: float32, shared: false, n: 1025..4096, nrhs: 1..4096, batch: 1..2, use: [torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 1025..2048, nrhs: 65..2048, batch: 9.., use: [torch, cublas_batched]}
- {dtype: float32, shared: false, n: 49..1024, nrhs: 1..131072, batch: 1, use: [torch, custom:streamed]}
- {dtype: float32, shared: false, n: 33..4096, nrhs: 1..2048, batch: 1..4, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 33..8192, nrhs: 1..64, batch: 1..8, use: [torch, custom:streamed]}
- {shared: false, n: 33..4096, nrhs: 1..64, batch: 1..8, use: [custom:streamed, torch]}
- {shared: false, n: 49..2048, nrhs: 1..64, batch: 1..32, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 49..2048, nrhs: 1..16, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 1..4096, nrhs: 1..64, batch: 1..16, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: float32, shared: false, n: 1..4096, nrhs: 1..64, batch: 1..32, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 13..128, nrhs: 1..131072, batch: 1..8, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 1..32, nrhs: 1..131072, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: [float32, float64], n: 1..1024, nrhs: 1..16, use: [custom:packed, custom:spread, custom:streamed, triangular, cublas_batched, torch]}
- {shared: false, n: 1..1024, nrhs: 1..1024, use: [custom:packed, custom:spread, custom:streamed, torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 1..2048, nrhs: 1..1024, use: [custom:streamed, torch, cublas_batched]}
