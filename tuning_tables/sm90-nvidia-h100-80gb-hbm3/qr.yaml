# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: qr
provenance:
  gpu: "NVIDIA H100 80GB HBM3"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-28"
rules:
- {dtype: float32, n: 1..8, rows: 1..16384, batch: 2.., use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 1..256, rows: 1..2048, batch: 2..512, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float64, n: 13..16, rows: 705..2048, batch: 3..512, use: [custom:packed, custom:spread, custom:blocked, cusolver_looped, torch]}
- {dtype: [complex64, complex128], n: 17..32, rows: 2049..8192, batch: 2..8, use: [cusolver_looped, torch]}
- {dtype: float32, n: 1..64, rows: 49..16384, batch: 3..8, use: [custom:packed, custom:spread, custom:blocked, cusolver_looped, torch]}
- {dtype: float64, n: 1..48, rows: 17..352, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [complex64, complex128], n: 17..32, rows: 513..2048, batch: 3..256, use: [custom:spread, custom:packed, custom:blocked, cusolver_looped, torch]}
- {dtype: complex128, n: 5..32, rows: 2049..16384, batch: 3..8, use: [cusolver_looped, torch]}
- {dtype: [float32, float64], n: 9..64, rows: 2049..16384, batch: 3..8, use: [cusolver_looped, torch]}
- {dtype: float32, n: 65..2816, rows: 257..2816, batch: 2..4, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: float64, n: 209..2048, rows: 209..2048, batch: 1, use: [custom:blocked, torch, cusolver_looped]}
- {dtype: complex128, n: 5..32, rows: 705..2048, batch: 3..256, use: [custom:spread, custom:packed, custom:blocked, cusolver_looped, torch]}
- {n: 1..32, rows: 1..512, batch: 5..128, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64], n: 2049..16384, rows: 33..256, batch: 1..32, use: [custom:blocked, torch]}
- {n: 25..256, rows: 705..16384, batch: 2..4, use: [custom:packed, custom:spread, custom:blocked, cusolver_looped, torch]}
- {dtype: [float64, complex64, complex128], n: 17..256, rows: 97..2048, batch: 3..128, use: [custom:packed, custom:spread, custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64], n: 13..208, rows: 1..48, batch: 1, use: [custom:spread, custom:packed, torch]}
- {n: 1..48, rows: 9..16384, batch: 1, use: [custom:spread, custom:packed, torch, cusolver_looped]}
- {dtype: [float32, float64], n: 1..16384, rows: 1..32, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], n: 33..2048, rows: 33..2048, batch: 2..4, use: [custom:packed, custom:spread, custom:blocked, cusolver_looped, torch]}
- {n: 513..1408, rows: 513..1408, batch: 2..4, use: [cusolver_looped, torch]}
- {dtype: complex128, n: 209..1024, rows: 129..1024, batch: 2..16, use: [custom:blocked, cusolver_looped, torch]}
- {n: 1..4, rows: 2049..16384, use: [torch]}
- {dtype: [float64, complex64, complex128], n: 1..32, rows: 2049..131072, batch: 1..8, use: [torch, cusolver_looped]}
- {dtype: [float32, float64], n: 1..16, rows: 1..1048576, batch: 1, use: [torch, cusolver_looped]}
- {n: 1..4, rows: 2049..1048576, batch: 1..8, use: [torch, cusolver_looped]}
- {dtype: float32, n: 97..8192, rows: 1..8192, batch: 1, use: [custom:packed, custom:spread, custom:blocked, torch, cusolver_looped]}
- {dtype: complex128, n: 209..2048, rows: 129..2048, batch: 1, use: [custom:blocked, torch, cusolver_looped]}
- {dtype: float32, n: 97..1024, rows: 1..16384, batch: 1, use: [custom:blocked, torch]}
- {dtype: [float32, float64, complex64], n: 257..2048, rows: 257..2048, batch: 1..4, use: [custom:blocked, torch, cusolver_looped]}
- {dtype: float64, n: 209..2048, rows: 209..2048, batch: 1..32, use: [custom:blocked, cusolver_looped, torch]}
- {n: 257..1024, rows: 257..1024, batch: 1..16, use: [custom:blocked, cublas_batched, torch]}
- {dtype: [float32, float64], n: 97..2048, rows: 1..256, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {n: 13..256, rows: 1..16384, batch: 1..4, use: [custom:spread, custom:packed, custom:blocked, torch, cusolver_looped]}
- {dtype: [float32, float64], n: 1..64, rows: 1..131072, batch: 1..8, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], n: 1..512, rows: 1..512, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64], n: 1..16, rows: 2049..16384, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], n: 1..4, rows: 2049..131072, use: [torch]}
- {n: 1..256, rows: 1..2048, use: [custom:packed, custom:spread, custom:blocked, torch]}
