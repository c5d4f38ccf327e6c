# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: lu_solve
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
- {dtype: complex128, shared: false, n: 1..48, nrhs: 1..128, batch: 5.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float32, adjoint: true, shared: false, n: 1..1408, nrhs: 1, batch: 1..256, use: [custom:packed, custom:streamed, custom:spread, torch]}
- {dtype: float64, shared: false, n: 9..1024, nrhs: 1..512, batch: 1..2, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: float32, shared: false, n: 2817..4096, nrhs: 1..64, batch: 9..32, use: [custom:blocked, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 1025..2048, nrhs: 3..8, use: [custom:blocked, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 257..512, nrhs: 9..1024, batch: 5..8, use: [custom:spread, custom:packed, custom:streamed, custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 1..256, nrhs: 65..256, batch: 17..64, use: [custom:spread, custom:packed, custom:streamed, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 209..1024, nrhs: 257..1024, batch: 9.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 161..256, nrhs: 4097..131072, batch: 2..4, use: [custom:spread, custom:packed, custom:blocked, custom:streamed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 1..32, nrhs: 5..1024, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 1025..2048, nrhs: 1..8, batch: 2.., use: [custom:blocked, custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 97..1024, nrhs: 1..8, batch: 65.., use: [custom:blocked, custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float64, complex64], shared: false, n: 1025..4096, nrhs: 1..64, batch: 9..16, use: [custom:blocked, custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 705..1024, nrhs: 257..2048, batch: 2.., use: [custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 705..2048, nrhs: 1..2048, batch: 33.., use: [custom:blocked, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 705..2048, nrhs: 513..2048, batch: 3.., use: [custom:blocked, torch]}
- {dtype: complex128, shared: false, n: 129..1024, nrhs: 129..1024, batch: 17.., use: [custom:blocked, torch]}
- {shared: false, n: 129..352, nrhs: 9..64, batch: 1..64, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 97..4096, nrhs: 1..64, batch: 5..32, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 4097..5632, nrhs: 1..64, batch: 3..4, use: [custom:streamed, custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64], shared: false, n: 129..208, nrhs: 9..128, batch: 17..256, use: [custom:spread, custom:packed, custom:streamed, custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 1..256, nrhs: 2049..16384, batch: 1..4, use: [custom:spread, custom:packed, custom:streamed, custom:blocked, torch]}
- {dtype: [float32, float64], shared: true, n: 1..256, nrhs: 1..16, batch: 1025..2048, use: [custom:spread, custom:packed, custom:streamed, custom:blocked, triangular]}
- {dtype: float64, shared: false, n: 1..64, nrhs: 257..131072, batch: 2..8, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {shared: false, n: 65..96, nrhs: 5..1024, batch: 33.., use: [custom:spread, custom:packed, custom:blocked, custom:streamed, torch]}
- {dtype: complex64, shared: false, n: 1..96, nrhs: 1..4, batch: 1..8, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: float64, shared: false, n: 513..704, nrhs: 1..2048, batch: 3..4, use: [custom:blocked, custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 513..704, nrhs: 65..1024, batch: 2.., use: [custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 1..352, nrhs: 65..128, batch: 1..16, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 705..1024, nrhs: 9..128, batch: 1..16, use: [custom:streamed, custom:blocked, torch]}
- {dtype: complex64, shared: false, n: 49..2816, nrhs: 3..256, batch: 1..4, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float64, complex64], shared: false, n: 65..256, nrhs: 1..256, batch: 1..32, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 257..2048, nrhs: 1..8, batch: 5.., use: [custom:blocked, custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 257..1024, nrhs: 1..8, batch: 2.., use: [custom:blocked, custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 2817..4096, nrhs: 5..64, batch: 3..8, use: [custom:blocked, custom:streamed, torch]}
- {dtype: float64, shared: false, n: 129..2048, nrhs: 1..8, use: [custom:blocked, custom:streamed, custom:packed, custom:spread, torch]}
- {shared: false, n: 257..2048, nrhs: 1..64, batch: 9..32, use: [custom:blocked, custom:streamed, torch]}
- {dtype: [float64, complex64], shared: false, n: 257..2048, nrhs: 1..64, batch: 9.., use: [custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 1025..1408, nrhs: 1..4096, batch: 1..4, use: [custom:blocked, custom:streamed, torch]}
- {dtype: float32, shared: false, n: 5633..8192, nrhs: 1025..16384, batch: 1, use: [custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 353..1024, nrhs: 1..1024, batch: 5.., use: [custom:blocked, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 33..352, nrhs: 257..1024, batch: 5..32, use: [custom:spread, custom:packed, custom:streamed, custom:blocked, torch]}
- {dtype: [float32, float64], shared: true, n: 161..1024, nrhs: 1..16, batch: 1025.., use: [custom:spread, custom:packed, custom:blocked, custom:streamed, triangular]}
- {dtype: [float64, complex64, complex128], shared: false, n: 33..1024, nrhs: 1, batch: 1..32, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 1..208, nrhs: 9..1024, batch: 17.., use: [custom:packed, custom:spread, custom:blocked, custom:streamed, torch]}
- {dtype: float32, shared: false, n: 97..2048, nrhs: 1..256, batch: 2..16, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 17..1408, nrhs: 2..4096, batch: 1, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: complex128, shared: false, n: 705..1024, nrhs: 513..2048, use: [torch, custom:blocked]}
- {shared: false, n: 2049..4096, nrhs: 1, batch: 3..8, use: [cusolver_looped, custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 2049..4096, nrhs: 1..4, batch: 2..8, use: [cusolver_looped, custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 2049..4096, nrhs: 1..256, batch: 1, use: [torch, custom:streamed]}
- {shared: false, n: 1409..4096, nrhs: 65..256, batch: 2..4, use: [custom:blocked, custom:streamed, torch]}
- {dtype: [complex64, complex128], shared: false, n: 1025..2816, nrhs: 1..4, batch: 1, use: [torch, custom:streamed]}
- {dtype: float32, shared: false, n: 4097..8192, nrhs: 1..2, batch: 1..4, use: [torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 97..1024, nrhs: 1..128, batch: 1..64, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: complex128, shared: false, n: 1..160, nrhs: 65..1024, batch: 1..32, use: [custom:spread, custom:packed, custom:streamed, custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 1409..2048, nrhs: 2049..4096, use: [custom:blocked, triangular, torch]}
- {shared: false, n: 97..512, nrhs: 1..256, batch: 1..32, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], shared: true, n: 33..1024, nrhs: 1..16, batch: 1..2048, use: [custom:streamed, custom:packed, custom:spread]}
- {dtype: [float64, complex64, complex128], shared: false, n: 49..96, nrhs: 1..4, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 65..1408, nrhs: 1..8, use: [custom:streamed, custom:blocked, custom:spread, torch]}
- {dtype: float32, shared: false, n: 257..1024, nrhs: 1..131072, batch: 1, use: [custom:blocked, custom:streamed, triangular, torch]}
- {dtype: [float32, float64], shared: false, n: 1..256, nrhs: 2049..131072, batch: 1..4, use: [custom:spread, custom:packed, custom:blocked, custom:streamed, torch]}
- {shared: false, n: 1409..4096, nrhs: 1..2, batch: 1..2, use: [custom:blocked, torch, cusolver_looped]}
- {dtype: [float64, complex64, complex128], shared: false, n: 49..4096, nrhs: 1..256, batch: 1..4, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {shared: false, n: 705..1024, nrhs: 1025..2048, use: [custom:blocked, torch]}
- {dtype: [float32, float64], shared: false, n: 33..1408, nrhs: 129..2048, batch: 1..4, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 65..8192, nrhs: 1..4096, batch: 1, use: [torch, custom:blocked]}
- {dtype: float32, shared: false, n: 1025..4096, nrhs: 1..4096, batch: 1..4, use: [custom:blocked, custom:streamed, torch]}
- {shared: false, n: 49..4096, nrhs: 1..64, batch: 1..8, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {shared: false, n: 33..1024, nrhs: 129..1024, batch: 1..8, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 49..8192, nrhs: 1..64, batch: 1..8, use: [custom:blocked, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 1..128, nrhs: 1..131072, batch: 1..8, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 705..2048, nrhs: 1..2048, use: [custom:blocked, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 1..32, nrhs: 1..131072, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {shared: false, n: 1..1024, nrhs: 1..1024, use: [custom:spread, custom:packed, custom:blocked, custom:streamed, torch]}
- {dtype: [float32, float64], n: 1..1024, nrhs: 1..16, use: [custom:packed, custom:spread, custom:streamed, custom:blocked, triangular]}
