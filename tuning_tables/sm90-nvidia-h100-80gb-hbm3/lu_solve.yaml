# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: lu_solve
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
- {dtype: [float32, float64, complex64], shared: false, n: 65..96, nrhs: 5..1024, batch: 129.., use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 49..208, nrhs: 17..1024, batch: 513.., use: [custom:spread, custom:packed, torch, custom:streamed]}
- {dtype: [float64, complex64], shared: false, n: 1..512, nrhs: 129..256, batch: 17..128, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 257..1024, nrhs: 257..1024, batch: 17.., use: [custom:packed, custom:spread, triangular, torch]}
- {shared: false, n: 13..2816, nrhs: 5..128, batch: 2..4, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 129..1408, nrhs: 1..64, batch: 1..128, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {shared: false, n: 1..4096, nrhs: 5..8, batch: 2..8, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 257..1024, nrhs: 1..512, batch: 1..32, use: [custom:streamed, torch, triangular]}
- {shared: false, n: 129..704, nrhs: 1..32, batch: 1..64, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {shared: false, n: 33..1024, nrhs: 1..128, batch: 1..16, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {shared: false, n: 129..256, nrhs: 1..256, batch: 1..32, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], shared: false, n: 33..2048, nrhs: 3..128, batch: 1..16, use: [custom:streamed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 65..1024, nrhs: 1..16, batch: 1..64, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], shared: false, n: 1..128, nrhs: 513..131072, batch: 3..8, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 1409..4096, nrhs: 129..256, batch: 1, use: [torch, triangular]}
- {dtype: complex128, shared: false, n: 513..704, nrhs: 513..1024, batch: 3..8, use: [cusolver_looped, torch]}
- {dtype: complex128, shared: false, n: 2049..4096, nrhs: 1..32, batch: 1, use: [torch, custom:streamed]}
- {dtype: float64, shared: false, n: 705..1408, nrhs: 129..2048, batch: 17.., use: [triangular, torch]}
- {dtype: complex128, shared: false, n: 1409..4096, nrhs: 1, batch: 2..8, use: [cusolver_looped, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 705..2048, nrhs: 33..64, batch: 33.., use: [torch, triangular]}
- {dtype: float64, shared: false, n: 1409..2048, nrhs: 65..512, batch: 5.., use: [torch, triangular]}
- {dtype: float64, shared: false, n: 1025..2048, nrhs: 17..512, batch: 65.., use: [torch, triangular]}
- {dtype: complex128, shared: false, n: 513..1024, nrhs: 9..512, batch: 9.., use: [torch, triangular]}
- {shared: false, n: 33..4096, nrhs: 1..4, batch: 1, use: [torch, custom:streamed]}
- {dtype: float32, shared: false, n: 5633..8192, nrhs: 1..2, batch: 1..4, use: [torch, triangular]}
- {dtype: float32, shared: false, n: 5633..8192, nrhs: 1..16384, batch: 1, use: [torch, triangular]}
- {dtype: complex128, shared: false, n: 129..352, nrhs: 1..64, batch: 1..128, use: [custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 1..512, nrhs: 129..512, batch: 17.., use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: float32, shared: false, n: 513..1024, nrhs: 4097..131072, batch: 1, use: [triangular, torch]}
- {dtype: complex128, shared: false, n: 2049..4096, nrhs: 65..256, batch: 1..4, use: [torch, cusolver_looped]}
- {dtype: float32, shared: false, n: 2049..8192, nrhs: 1..2, batch: 2..4, use: [cusolver_looped, custom:streamed, torch, triangular]}
- {dtype: complex64, shared: false, n: 33..1024, nrhs: 1..1024, batch: 1..8, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], shared: false, n: 49..2048, nrhs: 1..256, batch: 1..32, use: [custom:streamed, custom:packed, custom:spread, torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 65..208, nrhs: 9..1024, batch: 9.., use: [custom:packed, custom:spread, custom:streamed, torch]}
- {shared: false, n: 513..1024, nrhs: 257..1024, batch: 9.., use: [triangular, torch]}
- {dtype: [float32, float64], shared: true, n: 513..1024, nrhs: 1..16, batch: 1025.., use: [triangular, custom:streamed, cublas_batched]}
- {dtype: complex128, shared: false, n: 161..1024, nrhs: 129..1024, batch: 9.., use: [torch, triangular]}
- {dtype: [complex64, complex128], shared: false, n: 705..1024, nrhs: 257..2048, use: [torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 1409..2048, nrhs: 2049..4096, use: [triangular, torch]}
- {dtype: [float32, float64], shared: false, n: 705..2048, nrhs: 1025..2048, batch: 5.., use: [triangular, torch]}
- {shared: false, n: 1..128, nrhs: 9..1024, batch: 33..256, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 2049..4096, nrhs: 1, batch: 1..8, use: [cusolver_looped, custom:streamed, torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 1025..2048, nrhs: 513..4096, batch: 1..4, use: [torch, triangular]}
- {dtype: [float32, float64, complex64], shared: false, n: 9..704, nrhs: 9..128, batch: 33.., use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 9..1024, nrhs: 33..1024, batch: 33.., use: [custom:packed, custom:spread, torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 1..256, nrhs: 2049..131072, batch: 1..4, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: [float32, float64], shared: true, n: 33..1024, nrhs: 1..16, batch: 1..1024, use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 49..1024, nrhs: 1..2, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], shared: false, n: 1025..2048, nrhs: 513..2048, use: [triangular, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 13..4096, nrhs: 5..256, batch: 1..4, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], shared: false, n: 33..2048, nrhs: 1..2048, batch: 1..4, use: [custom:streamed, custom:spread, custom:packed, torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 705..2048, nrhs: 33..2048, batch: 9.., use: [torch, triangular]}
- {dtype: float32, shared: false, n: 25..1024, nrhs: 1..131072, batch: 1, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: float32, shared: false, n: 25..8192, nrhs: 1..4096, batch: 1, use: [torch, triangular]}
- {dtype: float32, shared: false, n: 1025..4096, nrhs: 129..4096, batch: 1..4, use: [torch, triangular]}
- {dtype: complex128, shared: false, n: 2049..4096, nrhs: 1..8, batch: 1..8, use: [cusolver_looped, custom:streamed, torch, triangular]}
- {dtype: float32, shared: false, n: 33..4096, nrhs: 1..2048, batch: 1..4, use: [custom:streamed, cusolver_looped, torch, triangular]}
- {shared: false, n: 49..2048, nrhs: 1..64, batch: 1..32, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 1..8192, nrhs: 1..64, batch: 1..8, use: [custom:packed, custom:spread, custom:streamed, torch, triangular]}
- {dtype: [float32, float64, complex64], shared: false, n: 65..2048, nrhs: 1..64, use: [custom:streamed, custom:packed, custom:spread, torch, triangular]}
- {dtype: [float32, float64, complex64], shared: false, n: 33..4096, nrhs: 1..64, batch: 1..16, use: [custom:streamed, torch]}
- {dtype: float32, shared: false, n: 49..4096, nrhs: 1..64, batch: 1..32, use: [custom:streamed, torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 1..32, nrhs: 1025..131072, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: [float32, float64], shared: true, n: 1..1024, nrhs: 1..16, use: [custom:packed, custom:spread, custom:streamed, triangular, cublas_batched]}
- {shared: false, n: 1..1024, nrhs: 1..1024, use: [custom:spread, custom:packed, custom:streamed, torch, triangular]}
- {dtype: [float32, float64], shared: false, n: 1..2048, nrhs: 1..1024, use: [custom:streamed, torch, triangular]}
