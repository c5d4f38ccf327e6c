# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: ormqr
provenance:
  gpu: "NVIDIA H200"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-31"
rules:
- {dtype: [float64, complex64, complex128], n: 1..4, rows: 2049..131072, nrhs: 1, use: [torch]}
- {dtype: [float64, complex64, complex128], n: 1..4, rows: 2049..1048576, nrhs: 1, batch: 1..8, use: [torch, cusolver_looped]}
- {dtype: float64, n: 5..16, rows: 2049..131072, nrhs: 1, use: [torch]}
- {dtype: [float32, float64], n: 1..16, rows: 16385..1048576, nrhs: 1, batch: 1..8, use: [torch, cusolver_looped]}
- {dtype: float32, n: 1..16, rows: 16385..131072, nrhs: 1..16, use: [torch]}
- {dtype: [complex64, complex128], n: 5..32, rows: 2049..131072, nrhs: 1, batch: 1..32, use: [torch, cusolver_looped]}
- {n: 1..32, rows: 9..16384, nrhs: 1, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float64, n: 17..64, rows: 2049..131072, nrhs: 1, batch: 1..16, use: [torch, cusolver_looped]}
- {dtype: float32, n: 17..64, rows: 16385..131072, nrhs: 1..16, batch: 1..16, use: [torch, cusolver_looped]}
- {dtype: [float32, float64], n: 1..64, rows: 1..16384, nrhs: 1, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float32, n: 1..64, rows: 1..16384, nrhs: 1..16, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 65..128, rows: 1..208, nrhs: 1..1024, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {n: 1..128, rows: 1..128, nrhs: 17..1024, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {n: 97..128, rows: 1..256, nrhs: 1..1024, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 1..208, rows: 65..128, nrhs: 1..1024, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 1..256, rows: 1..256, nrhs: 1..16, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 65..256, rows: 2049..16384, nrhs: 1..16, batch: 2..32, use: [torch]}
- {dtype: [float64, complex64, complex128], n: 161..256, rows: 1..512, nrhs: 1..16, use: [custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 33..256, rows: 353..16384, nrhs: 1, batch: 1..32, use: [custom:packed, custom:spread, custom:blocked, torch, cusolver_looped]}
- {dtype: [float64, complex64, complex128], n: 209..256, rows: 1..16384, nrhs: 1..16, batch: 1..32, use: [custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 257..512, rows: 161..256, nrhs: 1..16, use: [custom:blocked, torch]}
- {dtype: [float64, complex64], n: 257..512, rows: 129..704, nrhs: 1..16, use: [custom:blocked, torch]}
- {dtype: [float64, complex64], n: 353..512, rows: 129..1024, nrhs: 1..16, use: [custom:blocked, torch]}
- {dtype: [float64, complex64], n: 129..704, rows: 257..512, nrhs: 1..16, use: [custom:blocked, torch]}
- {dtype: float32, n: 209..1024, rows: 209..16384, nrhs: 1..16, batch: 2..8, use: [custom:blocked, torch]}
- {dtype: float32, n: 65..1024, rows: 65..2048, nrhs: 1..16, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 129..2048, rows: 1..32, nrhs: 1, batch: 1..4, use: [custom:spread, custom:packed, torch]}
- {dtype: float32, n: 1025..2048, rows: 209..1024, nrhs: 1..16, use: [custom:blocked, torch]}
- {dtype: [float32, float64], n: 129..2048, rows: 1..256, nrhs: 1, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {n: 1409..2048, rows: 209..4096, nrhs: 1..16, batch: 1..16, use: [custom:blocked, torch, cusolver_looped]}
- {n: 1..2048, rows: 1..2048, nrhs: 1..16, batch: 1..16, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 1025..2048, rows: 1..2816, nrhs: 1..16, batch: 1..16, use: [torch]}
- {n: 2049..4096, rows: 1409..2048, nrhs: 1..16, batch: 1..16, use: [custom:blocked, torch, cusolver_looped]}
- {dtype: float32, n: 2049..4096, rows: 1025..5632, nrhs: 1..16, batch: 1..4, use: [torch, cusolver_looped]}
- {dtype: float32, n: 2817..4096, rows: 1025..8192, nrhs: 1..16, batch: 1..4, use: [torch, cusolver_looped]}
- {dtype: float32, n: 65..4096, rows: 1025..4096, nrhs: 1..16, batch: 1..4, use: [torch, cusolver_looped]}
- {dtype: float32, n: 65..8192, rows: 705..16384, nrhs: 1..16, batch: 1, use: [torch, cusolver_looped]}
- {dtype: [float32, float64], n: 2049..16384, rows: 1..32, nrhs: 1, batch: 1..4, use: [torch, custom:blocked]}
- {dtype: [float32, float64], n: 2049..16384, rows: 1..32, nrhs: 1, use: [custom:blocked, torch]}
- {dtype: [float32, float64], n: 2049..16384, rows: 1..256, nrhs: 1, batch: 1..32, use: [custom:blocked, torch]}
