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
- {n: 1..4, rows: 16385..524288, batch: 17..32, use: [custom:blocked, cusolver_looped]}
- {dtype: [float32, float64, complex64], n: 1..4, rows: 16385..65536, batch: 1..8, use: [custom:blocked, cusolver_looped, cupy]}
- {dtype: [float64, complex64, complex128], n: 1..4, rows: 2049..131072, batch: 3.., use: [custom:blocked]}
- {n: 1..4, rows: 131073..1048576, batch: 1..32, use: [cusolver_looped, custom:blocked]}
- {dtype: float32, n: 1..8, rows: 16385..131072, batch: 5..64, use: [custom:blocked, cusolver_looped]}
- {dtype: [float32, float64], n: 9..16, rows: 8193..16384, batch: 1..2, use: [cusolver_looped, cupy, custom:blocked]}
- {dtype: [float32, float64], n: 5..16, rows: 16385..32768, batch: 5..64, use: [custom:blocked, cusolver_looped]}
- {dtype: [complex64, complex128], n: 5..16, rows: 2049..65536, batch: 5..32, use: [custom:blocked, cusolver_looped]}
- {dtype: [float32, float64], n: 1..16, rows: 16385..131072, batch: 17.., use: [custom:blocked]}
- {dtype: [float32, float64], n: 1..16, rows: 16385..1048576, batch: 1..8, use: [cusolver_looped, custom:blocked]}
- {dtype: complex128, n: 9..24, rows: 2049..131072, batch: 1..2, use: [cusolver_looped, custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 13..24, rows: 8193..131072, batch: 1..4, use: [cusolver_looped, custom:blocked]}
- {n: 9..24, rows: 5633..131072, batch: 1, use: [cusolver_looped, cupy, custom:blocked]}
- {n: 1..24, rows: 1..16384, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex64, n: 25..32, rows: 2049..16384, batch: 3..128, use: [custom:blocked, cusolver_looped]}
- {dtype: [complex64, complex128], n: 1..32, rows: 8193..131072, batch: 1..32, use: [cusolver_looped, custom:blocked]}
- {n: 25..32, rows: 2049..16384, batch: 5.., use: [custom:blocked]}
- {n: 25..64, rows: 1..64, batch: 1..512, use: [custom:spread, custom:packed, torch, custom:blocked]}
- {dtype: [float32, float64], n: 5..64, rows: 16385..131072, batch: 1..16, use: [cusolver_looped, custom:blocked]}
- {dtype: [float32, float64], n: 33..64, rows: 2049..16384, batch: 5.., use: [custom:blocked]}
- {n: 25..96, rows: 1..208, batch: 1, use: [custom:packed, custom:spread, torch]}
- {dtype: complex128, n: 25..128, rows: 513..16384, batch: 1..2, use: [cusolver_looped, torch]}
- {n: 25..128, rows: 1..2048, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: complex128, n: 129..256, rows: 353..16384, batch: 1..2, use: [cusolver_looped, torch]}
- {dtype: [float32, float64, complex64], n: 25..256, rows: 2049..4096, batch: 1..4, use: [custom:blocked, cusolver_looped]}
- {dtype: float32, n: 25..256, rows: 2049..16384, batch: 3..32, use: [custom:blocked]}
- {n: 129..256, rows: 33..2048, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {n: 25..256, rows: 33..16384, batch: 1..4, use: [cusolver_looped, custom:blocked]}
- {dtype: complex128, n: 257..512, rows: 129..512, batch: 33.., use: [custom:blocked]}
- {dtype: [float32, float64, complex64], n: 257..1024, rows: 257..1024, use: [custom:blocked, torch]}
- {dtype: float32, n: 257..1024, rows: 4097..16384, batch: 1..4, use: [cusolver_looped, torch]}
- {dtype: complex128, n: 257..1408, rows: 1025..2048, batch: 1, use: [torch, cusolver_looped]}
- {dtype: float32, n: 257..2048, rows: 257..2048, batch: 1..32, use: [custom:blocked, torch]}
- {dtype: complex128, n: 257..2048, rows: 129..2048, batch: 2..32, use: [custom:blocked, cusolver_looped]}
- {n: 257..2048, rows: 257..2048, batch: 1..4, use: [custom:blocked, torch, cusolver_looped]}
- {dtype: [float32, float64], n: 129..2048, rows: 1..256, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float32, n: 257..4096, rows: 33..4096, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: float32, n: 1025..8192, rows: 4097..8192, batch: 1..2, use: [custom:blocked, cusolver_looped]}
- {dtype: [float32, float64], n: 2049..16384, rows: 1..32, use: [custom:spread, custom:packed, custom:blocked]}
- {dtype: [float32, float64], n: 2049..16384, rows: 1..256, batch: 1..32, use: [custom:blocked]}
