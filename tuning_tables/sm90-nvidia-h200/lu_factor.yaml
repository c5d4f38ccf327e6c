# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: lu_factor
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
- {n: 1..4, rows: 131073..1048576, batch: 1..8, use: [cusolver_looped, custom:blocked]}
- {n: 1..4, rows: 16385..524288, batch: 5..32, use: [custom:blocked, cusolver_looped]}
- {n: 1..4, rows: 65537..1048576, batch: 1..32, use: [cusolver_looped, custom:blocked]}
- {dtype: [float32, float64], n: 1..4, rows: 1..131072, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 1..4, rows: 2049..131072, use: [custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 5..8, rows: 2049..16384, batch: 1..64, use: [custom:blocked, cusolver_looped]}
- {dtype: [complex64, complex128], n: 5..16, rows: 2049..131072, batch: 9..32, use: [custom:blocked, cusolver_looped]}
- {dtype: [float32, float64], n: 5..16, rows: 32769..1048576, batch: 1..8, use: [cusolver_looped, custom:blocked]}
- {dtype: [float32, float64], n: 5..16, rows: 16385..131072, batch: 17.., use: [custom:blocked]}
- {dtype: [float32, float64, complex64], n: 1..16, rows: 1..65536, batch: 5..16, use: [custom:spread, custom:packed, custom:blocked, cusolver_looped]}
- {dtype: float32, n: 5..16, rows: 5633..131072, batch: 1..2, use: [cusolver_looped, custom:blocked, cupy]}
- {dtype: complex128, n: 17..32, rows: 2817..131072, batch: 1..8, use: [cusolver_looped, custom:blocked]}
- {dtype: [complex64, complex128], n: 5..32, rows: 16385..131072, batch: 1..32, use: [cusolver_looped, custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 5..32, rows: 2049..16384, batch: 3.., use: [custom:blocked]}
- {dtype: [float32, float64], n: 5..64, rows: 161..16384, batch: 3.., use: [custom:packed, custom:spread, custom:blocked]}
- {n: 9..64, rows: 1..160, batch: 1..256, use: [custom:spread, custom:packed, torch, custom:blocked]}
- {dtype: [float32, float64], n: 5..64, rows: 5633..131072, batch: 1..16, use: [cusolver_looped, custom:blocked]}
- {dtype: complex128, n: 13..96, rows: 353..2048, batch: 1, use: [custom:packed, custom:spread, cusolver_looped, cupy, torch]}
- {dtype: [float64, complex64, complex128], n: 1..96, rows: 1..2048, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: complex64, n: 97..160, rows: 1..160, batch: 513.., use: [custom:blocked, custom:spread, custom:packed]}
- {dtype: complex128, n: 209..256, rows: 513..16384, batch: 1..4, use: [cusolver_looped, torch]}
- {dtype: complex128, n: 9..256, rows: 2049..16384, batch: 1..4, use: [cusolver_looped, custom:blocked]}
- {dtype: float32, n: 65..256, rows: 2049..16384, batch: 5..32, use: [custom:blocked]}
- {dtype: complex64, n: 33..256, rows: 2049..16384, batch: 5..32, use: [custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 9..256, rows: 4097..16384, batch: 1..4, use: [cusolver_looped, custom:blocked]}
- {n: 5..256, rows: 33..2048, batch: 2.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: [float32, float64, complex64], n: 5..256, rows: 65..5632, batch: 1..4, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {n: 97..256, rows: 353..2048, batch: 1, use: [custom:spread, custom:packed, cusolver_looped, cupy, torch]}
- {dtype: complex128, n: 257..1024, rows: 129..1024, batch: 2..32, use: [custom:blocked, cusolver_looped]}
- {dtype: float32, n: 65..1024, rows: 4097..16384, batch: 1..4, use: [cusolver_looped, torch]}
- {n: 257..1024, rows: 257..1024, batch: 2.., use: [custom:blocked]}
- {dtype: complex128, n: 257..1408, rows: 1025..2048, batch: 1..4, use: [cusolver_looped, custom:blocked]}
- {dtype: [float32, float64], n: 5..2048, rows: 1..256, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64], n: 257..2048, rows: 1..2048, batch: 1..32, use: [custom:blocked, torch]}
- {n: 97..2048, rows: 1..2048, batch: 1..4, use: [custom:spread, custom:packed, custom:blocked, torch, cusolver_looped]}
- {dtype: complex128, n: 257..2048, rows: 129..2048, batch: 1..32, use: [custom:blocked, cusolver_looped]}
- {dtype: float32, n: 257..4096, rows: 33..4096, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: float32, n: 1025..8192, rows: 4097..8192, batch: 1..2, use: [custom:blocked, cusolver_looped]}
- {dtype: [float32, float64], n: 2049..16384, rows: 1..32, use: [custom:spread, custom:packed, custom:blocked]}
- {dtype: [float32, float64], n: 2049..16384, rows: 1..256, batch: 1..32, use: [custom:blocked]}
