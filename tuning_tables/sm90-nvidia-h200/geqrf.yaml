# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: geqrf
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
- {dtype: float64, n: 1..4, rows: 1..2048, batch: 33..2048, use: [custom:spread, custom:packed, custom:blocked, cusolver_looped, torch]}
- {dtype: complex128, n: 1..4, rows: 209..2048, batch: 9..2048, use: [custom:packed, custom:spread, custom:blocked, cusolver_looped, torch]}
- {dtype: [float64, complex64, complex128], n: 1..4, rows: 5..131072, batch: 1..512, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 1..4, rows: 16385..1048576, batch: 1..8, use: [torch, cusolver_looped]}
- {n: 1..4, rows: 1409..131072, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 5..12, rows: 9..131072, batch: 1..8, use: [custom:spread, custom:packed, custom:blocked, torch, cusolver_looped]}
- {dtype: float64, n: 5..16, rows: 13..2048, batch: 3..512, use: [custom:packed, custom:spread, custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64], n: 5..16, rows: 16385..1048576, batch: 1, use: [torch, cusolver_looped]}
- {dtype: float32, n: 1..16, rows: 1..16384, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], n: 5..16, rows: 2049..8192, batch: 3..64, use: [cusolver_looped, torch]}
- {dtype: [float32, float64, complex64], n: 5..16, rows: 8193..16384, use: [torch]}
- {dtype: [float32, float64], n: 5..16, rows: 2049..16384, batch: 1..512, use: [torch]}
- {dtype: complex64, n: 17..32, rows: 8193..16384, use: [torch]}
- {dtype: complex64, n: 17..32, rows: 2049..16384, batch: 3..64, use: [cusolver_looped, torch]}
- {dtype: complex64, n: 5..32, rows: 2049..16384, batch: 1..256, use: [torch]}
- {dtype: [float64, complex64, complex128], n: 13..32, rows: 2049..16384, batch: 3..8, use: [cusolver_looped, torch]}
- {n: 5..32, rows: 16385..131072, batch: 1..8, use: [torch, cusolver_looped]}
- {dtype: [complex64, complex128], n: 1..32, rows: 1..2048, batch: 2..256, use: [custom:packed, custom:spread, custom:blocked, cusolver_looped, torch]}
- {dtype: complex64, n: 5..32, rows: 2049..131072, batch: 1..32, use: [torch, cusolver_looped]}
- {dtype: [float32, float64], n: 1..48, rows: 1..16384, batch: 3..8, use: [custom:spread, custom:packed, custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64], n: 49..64, rows: 65..131072, batch: 3..16, use: [custom:packed, custom:spread, custom:blocked, cusolver_looped, torch]}
- {dtype: [float32, float64], n: 1..64, rows: 1..131072, batch: 1..8, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 1..128, rows: 1..256, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {n: 25..256, rows: 2049..16384, batch: 2..4, use: [cusolver_looped, torch]}
- {dtype: [float64, complex64, complex128], n: 17..256, rows: 1..2048, batch: 2..128, use: [custom:packed, custom:spread, custom:blocked, cusolver_looped, torch]}
- {dtype: float32, n: 17..256, rows: 1..2048, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {n: 13..256, rows: 1..16384, batch: 1..4, use: [custom:spread, custom:packed, custom:blocked, torch, cusolver_looped]}
- {dtype: float64, n: 257..512, rows: 209..2048, batch: 1..32, use: [custom:blocked, cusolver_looped, torch]}
- {n: 129..512, rows: 129..512, batch: 5.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float32, n: 257..1024, rows: 209..1024, use: [custom:blocked, torch]}
- {dtype: complex64, n: 257..1024, rows: 257..1024, batch: 5..16, use: [custom:blocked, torch]}
- {dtype: complex128, n: 257..1024, rows: 257..1024, batch: 1..16, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: float32, n: 257..1024, rows: 209..16384, batch: 1, use: [custom:blocked, torch]}
- {dtype: [float32, float64], n: 129..2048, rows: 1..256, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {n: 257..2048, rows: 257..2048, batch: 1..4, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: float64, n: 513..2048, rows: 1..2048, batch: 1..32, use: [custom:blocked, cusolver_looped, torch]}
- {dtype: float32, n: 2049..2816, rows: 2049..2816, batch: 2..4, use: [cusolver_looped, torch]}
- {dtype: float32, n: 2049..8192, rows: 2049..8192, batch: 1, use: [torch, cusolver_looped]}
- {dtype: [float32, float64], n: 2049..16384, rows: 1..32, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64], n: 2049..16384, rows: 1..256, batch: 1..32, use: [custom:blocked, torch]}
