# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: lu_factor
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
- {n: 1..4, rows: 65537..131072, batch: 1..4, use: [cusolver_looped, cupy, custom:blocked]}
- {dtype: [float32, float64, complex64], n: 1..4, rows: 16385..131072, batch: 1..64, use: [custom:blocked, cusolver_looped]}
- {dtype: [float64, complex64, complex128], n: 1..4, rows: 2049..131072, batch: 2.., use: [custom:blocked]}
- {n: 1..4, rows: 16385..1048576, batch: 1..32, use: [cusolver_looped, custom:blocked]}
- {dtype: [float32, float64], n: 5..16, rows: 16385..65536, batch: 9..64, use: [custom:blocked, cusolver_looped]}
- {dtype: [float32, float64, complex64], n: 1..16, rows: 1..256, use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], n: 9..16, rows: 8193..16384, batch: 1..4, use: [cusolver_looped, cupy, custom:blocked]}
- {dtype: [float32, float64], n: 1..16, rows: 16385..131072, batch: 17.., use: [custom:blocked]}
- {dtype: [float32, float64], n: 5..16, rows: 16385..1048576, batch: 1..8, use: [cusolver_looped, custom:blocked]}
- {n: 17..32, rows: 5633..131072, batch: 1..4, use: [cusolver_looped, custom:blocked]}
- {dtype: [complex64, complex128], n: 5..32, rows: 2049..32768, batch: 9..32, use: [custom:blocked, cusolver_looped]}
- {dtype: complex128, n: 9..32, rows: 2049..131072, batch: 1..2, use: [cusolver_looped, custom:blocked]}
- {n: 5..32, rows: 16385..131072, batch: 1..8, use: [cusolver_looped, custom:blocked]}
- {dtype: [complex64, complex128], n: 13..32, rows: 8193..131072, batch: 1..32, use: [cusolver_looped, custom:blocked]}
- {n: 1..32, rows: 1..16384, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [complex64, complex128], n: 5..32, rows: 1..131072, batch: 1..32, use: [custom:blocked, cusolver_looped]}
- {dtype: float64, n: 33..48, rows: 1..4096, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64], n: 33..64, rows: 49..4096, batch: 1..256, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64], n: 33..64, rows: 2049..16384, batch: 3.., use: [custom:blocked]}
- {dtype: [float32, float64], n: 5..64, rows: 49..131072, batch: 1..16, use: [cusolver_looped, custom:blocked]}
- {n: 33..96, rows: 1..208, batch: 1, use: [custom:spread, custom:packed, torch]}
- {dtype: [complex64, complex128], n: 33..128, rows: 1..2048, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex128, n: 209..256, rows: 353..16384, batch: 1..2, use: [cusolver_looped, torch]}
- {dtype: [float32, float64, complex64], n: 33..256, rows: 2049..4096, batch: 1..4, use: [custom:blocked, cusolver_looped]}
- {dtype: float32, n: 65..256, rows: 2049..16384, batch: 3..32, use: [custom:blocked]}
- {n: 33..256, rows: 2049..16384, batch: 1..4, use: [cusolver_looped, custom:blocked]}
- {n: 33..256, rows: 129..2048, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: complex128, n: 257..512, rows: 129..512, batch: 33.., use: [custom:blocked]}
- {dtype: float32, n: 257..1024, rows: 257..4096, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: float32, n: 257..1024, rows: 257..16384, batch: 1..4, use: [cusolver_looped, torch]}
- {dtype: [float32, float64, complex64], n: 257..1024, rows: 257..1024, use: [custom:blocked, torch]}
- {dtype: complex128, n: 257..2048, rows: 1025..2048, batch: 1, use: [torch, cusolver_looped]}
- {dtype: float32, n: 257..2048, rows: 257..2048, batch: 1..32, use: [custom:blocked, torch]}
- {dtype: complex128, n: 257..2048, rows: 129..2048, batch: 2..32, use: [custom:blocked, cusolver_looped]}
- {dtype: [float32, float64], n: 33..2048, rows: 1..256, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {n: 129..2048, rows: 1..2048, batch: 1..4, use: [custom:spread, custom:packed, custom:blocked, torch, cusolver_looped]}
- {dtype: float32, n: 1025..4096, rows: 33..4096, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: float32, n: 1025..8192, rows: 4097..8192, batch: 1..2, use: [custom:blocked, cusolver_looped]}
- {dtype: [float32, float64], n: 2049..16384, rows: 33..256, batch: 1..32, use: [custom:blocked]}
- {dtype: [float32, float64], n: 2049..16384, rows: 1..32, use: [custom:spread, custom:packed, custom:blocked]}
