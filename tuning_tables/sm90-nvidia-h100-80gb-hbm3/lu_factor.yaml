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
  date: "2026-12-29"
rules:
- {dtype: [float32, float64], n: 25..64, rows: 25..16384, batch: 513.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: complex128, n: 209..2048, rows: 1409..2048, batch: 2..4, use: [cusolver_looped, custom:blocked]}
- {dtype: complex128, n: 209..512, rows: 705..2048, batch: 2..4, use: [cusolver_looped, custom:blocked]}
- {dtype: complex128, n: 17..32, rows: 16385..131072, batch: 1..16, use: [cusolver_looped, custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 25..256, rows: 2817..16384, batch: 1..2, use: [cusolver_looped, custom:blocked]}
- {dtype: [complex64, complex128], n: 1..4, rows: 65537..131072, batch: 1..8, use: [cusolver_looped, cupy, custom:blocked]}
- {dtype: [float32, float64], n: 209..16384, rows: 1..256, batch: 1..32, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 17..64, rows: 2049..32768, batch: 9..16, use: [custom:blocked, cusolver_looped]}
- {dtype: [float64, complex64, complex128], n: 1..24, rows: 2049..4096, batch: 3..64, use: [custom:blocked, cusolver_looped]}
- {dtype: complex64, n: 1..16, rows: 2049..65536, batch: 5..32, use: [custom:blocked, cusolver_looped]}
- {dtype: float32, n: 1..12, rows: 16385..32768, batch: 3..64, use: [custom:blocked, cusolver_looped]}
- {dtype: float64, n: 25..256, rows: 8193..16384, batch: 1..8, use: [cusolver_looped, custom:blocked]}
- {dtype: complex128, n: 9..32, rows: 2817..131072, batch: 1..2, use: [cusolver_looped, custom:blocked]}
- {dtype: [complex64, complex128], n: 1..208, rows: 5..160, batch: 1, use: [custom:spread, custom:packed, torch, custom:blocked]}
- {dtype: [float32, float64], n: 129..16384, rows: 1..32, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex128, n: 25..256, rows: 705..16384, batch: 1..4, use: [custom:packed, custom:spread, cusolver_looped, custom:blocked, torch]}
- {dtype: [float32, float64], n: 9..16, rows: 5633..16384, batch: 1..2, use: [custom:packed, custom:spread, cusolver_looped, cupy, custom:blocked]}
- {dtype: complex128, n: 17..32, rows: 353..131072, batch: 1, use: [custom:packed, custom:spread, cusolver_looped, cupy, custom:blocked]}
- {n: 9..16, rows: 65537..131072, batch: 1..32, use: [cusolver_looped, custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 1..8, rows: 2049..32768, batch: 3..32, use: [custom:blocked, cusolver_looped]}
- {dtype: [float32, float64, complex64], n: 1..4, rows: 16385..524288, batch: 9..32, use: [custom:blocked, cusolver_looped]}
- {dtype: float64, n: 9..64, rows: 32769..131072, batch: 1..16, use: [cusolver_looped, custom:blocked]}
- {dtype: [complex64, complex128], n: 13..32, rows: 32769..131072, batch: 1..32, use: [cusolver_looped, custom:blocked]}
- {dtype: complex128, n: 17..32, rows: 2049..131072, batch: 1..8, use: [cusolver_looped, custom:blocked]}
- {n: 1..4, rows: 32769..131072, batch: 1..2, use: [cusolver_looped, cupy, custom:blocked]}
- {dtype: [float32, float64], n: 17..256, rows: 2049..4096, batch: 1..16, use: [custom:blocked, cusolver_looped]}
- {dtype: complex64, n: 1..256, rows: 2049..5632, batch: 1..4, use: [custom:blocked, cusolver_looped]}
- {dtype: complex128, n: 209..2048, rows: 129..2048, batch: 2..32, use: [custom:blocked, cusolver_looped]}
- {dtype: [float64, complex64, complex128], n: 1..32, rows: 2049..16384, batch: 5.., use: [custom:blocked]}
- {dtype: complex64, n: 1..16, rows: 2049..16384, batch: 3..128, use: [custom:blocked, cusolver_looped]}
- {n: 1..4, rows: 1..131072, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 1..128, rows: 17..160, batch: 1, use: [custom:packed, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 1..32, rows: 8193..131072, batch: 1..8, use: [cusolver_looped, custom:blocked]}
- {dtype: float32, n: 17..1024, rows: 4097..16384, batch: 1..2, use: [cusolver_looped, torch]}
- {dtype: [complex64, complex128], n: 1..32, rows: 2049..131072, batch: 2..32, use: [custom:blocked, cusolver_looped]}
- {dtype: [float32, float64], n: 1..16, rows: 16385..1048576, batch: 1..8, use: [cusolver_looped, custom:blocked]}
- {dtype: float32, n: 257..1024, rows: 1..16384, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: complex128, n: 1..256, rows: 33..2048, batch: 2.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: [float32, float64], n: 17..256, rows: 2049..16384, batch: 3..32, use: [custom:blocked]}
- {dtype: [float32, float64], n: 17..64, rows: 2049..16384, batch: 3.., use: [custom:blocked]}
- {dtype: [float32, float64], n: 17..64, rows: 2049..131072, batch: 1..16, use: [cusolver_looped, custom:blocked]}
- {dtype: [float32, float64], n: 1..16, rows: 209..131072, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {n: 65..1024, rows: 65..1024, batch: 2.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: float32, n: 4097..8192, rows: 4097..8192, batch: 1..2, use: [custom:blocked, torch, cusolver_looped]}
- {n: 1..4, rows: 1..1048576, batch: 1..32, use: [cusolver_looped, custom:blocked]}
- {dtype: float32, n: 1..4096, rows: 1..4096, batch: 1..4, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64], n: 1..2048, rows: 1..256, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], n: 1..2048, rows: 97..2048, batch: 1..4, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 1..2048, rows: 1..2048, batch: 1..32, use: [custom:spread, custom:packed, custom:blocked]}
- {dtype: complex128, n: 1..128, rows: 1..2048, batch: 33.., use: [custom:packed, custom:spread, custom:blocked]}
- {n: 1..256, rows: 2049..16384, batch: 1..4, use: [cusolver_looped, custom:blocked]}
- {dtype: complex128, n: 1..2048, rows: 5..2048, batch: 1..32, use: [custom:spread, custom:packed, torch, custom:blocked, cusolver_looped]}
- {dtype: [float32, float64, complex64], n: 1..256, rows: 5..2048, use: [custom:spread, custom:packed, custom:blocked, torch]}
