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
  date: "2026-12-28"
rules:
- {dtype: float32, n: 1..64, rows: 33..16384, batch: 5.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: [float32, float64], n: 1..64, rows: 1..16384, batch: 9.., use: [custom:spread, custom:packed, custom:blocked]}
- {dtype: float32, n: 17..1024, rows: 97..5632, batch: 2..4, use: [custom:packed, custom:spread, custom:blocked, cusolver_looped]}
- {dtype: [float32, float64, complex64], n: 5..256, rows: 161..2048, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: complex64, n: 1..1024, rows: 1..1024, batch: 2..16, use: [custom:spread, custom:packed, custom:blocked, cusolver_looped]}
- {dtype: [float32, float64], n: 705..1024, rows: 705..1024, batch: 1..16, use: [custom:blocked, torch]}
- {dtype: [float32, float64], n: 1..704, rows: 161..704, batch: 1..16, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 353..2048, rows: 1025..2048, batch: 2..4, use: [cusolver_looped, custom:blocked]}
- {dtype: [float32, float64], n: 2049..16384, rows: 33..256, batch: 1..32, use: [custom:blocked]}
- {dtype: [float32, float64, complex64], n: 1..32, rows: 161..5632, batch: 3..64, use: [custom:spread, custom:packed, custom:blocked, cusolver_looped]}
- {dtype: complex64, n: 1..16, rows: 161..131072, batch: 17..32, use: [custom:blocked, cusolver_looped]}
- {dtype: float64, n: 9..16, rows: 65537..131072, batch: 1..64, use: [cusolver_looped, custom:blocked]}
- {dtype: complex64, n: 1..32, rows: 161..32768, batch: 9..32, use: [custom:blocked, cusolver_looped]}
- {dtype: complex128, n: 9..32, rows: 8193..131072, batch: 1..8, use: [cusolver_looped, custom:blocked]}
- {dtype: [float32, float64], n: 17..64, rows: 4097..131072, batch: 1, use: [cusolver_looped, cupy, custom:blocked]}
- {n: 9..32, rows: 16385..131072, batch: 1..8, use: [cusolver_looped, custom:blocked]}
- {dtype: complex128, n: 1..4, rows: 32769..131072, batch: 1..4, use: [cusolver_looped, cupy, custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 5..32, rows: 2817..131072, batch: 1, use: [cusolver_looped, cupy, custom:blocked]}
- {dtype: float32, n: 2049..8192, rows: 1025..8192, batch: 2, use: [cusolver_looped, custom:blocked]}
- {dtype: [float32, float64, complex64], n: 1..4, rows: 1..524288, batch: 9..32, use: [custom:spread, custom:packed, custom:blocked, cusolver_looped]}
- {dtype: [complex64, complex128], n: 1..16, rows: 2049..65536, batch: 5..32, use: [custom:blocked, cusolver_looped]}
- {n: 1..4, rows: 1..131072, batch: 5..64, use: [custom:packed, custom:spread, custom:blocked, cusolver_looped]}
- {dtype: complex128, n: 209..2048, rows: 129..2048, batch: 3..32, use: [custom:blocked, cusolver_looped]}
- {dtype: complex128, n: 209..2048, rows: 129..2048, batch: 1, use: [torch, cusolver_looped, custom:blocked]}
- {n: 1..256, rows: 65..2048, batch: 3.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: [float32, float64], n: 5..16384, rows: 1..32, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 257..8192, rows: 2049..8192, batch: 1, use: [torch, cusolver_looped]}
- {dtype: float32, n: 2049..4096, rows: 2049..4096, batch: 1..8, use: [cusolver_looped, custom:blocked]}
- {dtype: [complex64, complex128], n: 25..2048, rows: 49..2048, batch: 2, use: [custom:spread, custom:packed, cusolver_looped, custom:blocked]}
- {n: 17..256, rows: 257..2048, batch: 1, use: [custom:spread, custom:packed, cusolver_looped, cupy, torch]}
- {dtype: [float32, float64], n: 1..16, rows: 1..32768, batch: 3..64, use: [custom:packed, custom:spread, custom:blocked, cusolver_looped]}
- {dtype: [float32, float64], n: 161..2048, rows: 1..256, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float32, n: 65..256, rows: 1..2048, batch: 1, use: [custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], n: 5..16, rows: 16385..1048576, batch: 1..8, use: [cusolver_looped, custom:blocked]}
- {dtype: [complex64, complex128], n: 5..32, rows: 16385..131072, batch: 1..32, use: [cusolver_looped, custom:blocked]}
- {dtype: [float64, complex64], n: 5..2048, rows: 257..2048, batch: 1..4, use: [torch, custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 13..256, rows: 2049..16384, batch: 1..4, use: [cusolver_looped, custom:blocked]}
- {dtype: float32, n: 33..1024, rows: 2817..16384, batch: 1..4, use: [cusolver_looped, custom:blocked]}
- {dtype: float32, n: 65..256, rows: 97..16384, batch: 1..32, use: [custom:blocked]}
- {dtype: [float32, float64], n: 9..64, rows: 8193..131072, batch: 1..16, use: [custom:spread, custom:packed, cusolver_looped, custom:blocked]}
- {n: 1..4, rows: 65537..1048576, batch: 1..32, use: [cusolver_looped, custom:blocked]}
- {n: 25..512, rows: 257..512, use: [custom:blocked]}
- {dtype: float32, n: 65..2048, rows: 1..2048, batch: 1..8, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float32, n: 65..1024, rows: 1..1024, use: [custom:packed, custom:spread, custom:blocked]}
- {n: 25..208, rows: 33..2048, use: [custom:spread, custom:packed, torch, custom:blocked]}
- {n: 1..32, rows: 5..16384, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 1..4, rows: 1..131072, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64], n: 1..64, rows: 1..16384, use: [custom:blocked]}
- {dtype: [float32, float64], n: 1..16, rows: 1..131072, use: [custom:blocked]}
