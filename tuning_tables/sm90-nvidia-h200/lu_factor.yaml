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
- {dtype: [float64, complex64, complex128], n: 1..4, rows: 2049..131072, batch: 5.., use: [custom:blocked]}
- {n: 1..4, rows: 65537..1048576, batch: 1..16, use: [cusolver_looped, custom:blocked]}
- {n: 1..4, rows: 16385..1048576, batch: 1..32, use: [custom:blocked, cusolver_looped]}
- {dtype: float32, n: 1..8, rows: 1..32768, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 1..8, rows: 2049..16384, use: [custom:blocked]}
- {dtype: complex64, n: 5..12, rows: 2049..131072, batch: 5..32, use: [custom:blocked, cusolver_looped]}
- {n: 5..16, rows: 65537..131072, batch: 1..32, use: [cusolver_looped, custom:blocked]}
- {dtype: [float32, float64], n: 5..16, rows: 16385..1048576, batch: 1..8, use: [cusolver_looped, custom:blocked]}
- {dtype: [float32, float64], n: 1..16, rows: 16385..131072, use: [custom:blocked]}
- {dtype: [complex64, complex128], n: 5..24, rows: 2049..65536, batch: 9..32, use: [custom:blocked, cusolver_looped]}
- {dtype: float32, n: 9..32, rows: 1..8192, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 5..32, rows: 16385..131072, batch: 1..16, use: [cusolver_looped, custom:blocked]}
- {dtype: [complex64, complex128], n: 17..32, rows: 8193..131072, batch: 1..32, use: [cusolver_looped, custom:blocked]}
- {n: 1..32, rows: 1..16384, batch: 3.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: [float32, float64, complex64], n: 33..64, rows: 2049..16384, batch: 5..16, use: [custom:blocked, cusolver_looped]}
- {dtype: [float32, float64], n: 9..64, rows: 8193..131072, batch: 1..16, use: [cusolver_looped, custom:blocked]}
- {n: 1..64, rows: 1..64, batch: 1..256, use: [custom:spread, custom:packed, torch, custom:blocked]}
- {dtype: [float32, float64], n: 33..64, rows: 1..16384, batch: 3.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 1..96, rows: 1..208, batch: 1, use: [custom:spread, custom:packed, torch]}
- {dtype: complex128, n: 17..208, rows: 513..16384, batch: 1..2, use: [cusolver_looped, torch]}
- {n: 1..208, rows: 33..2048, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], n: 9..256, rows: 2049..4096, batch: 1..4, use: [custom:blocked, cusolver_looped]}
- {dtype: complex128, n: 209..256, rows: 257..2048, batch: 1..2, use: [torch, cusolver_looped]}
- {dtype: complex64, n: 33..256, rows: 2049..16384, batch: 5..32, use: [custom:blocked]}
- {dtype: float32, n: 65..256, rows: 2049..16384, batch: 3..32, use: [custom:blocked]}
- {n: 9..256, rows: 2049..16384, batch: 1..4, use: [cusolver_looped, custom:blocked]}
- {n: 209..256, rows: 209..2048, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex128, n: 209..1024, rows: 129..2048, batch: 2..32, use: [custom:blocked, cusolver_looped]}
- {n: 257..1024, rows: 257..1024, batch: 2.., use: [custom:blocked]}
- {dtype: float32, n: 257..1024, rows: 4097..16384, batch: 1..4, use: [cusolver_looped, torch]}
- {dtype: complex128, n: 257..2048, rows: 1025..2048, batch: 1, use: [torch, cusolver_looped]}
- {dtype: complex128, n: 1025..2048, rows: 129..2048, batch: 2..32, use: [custom:blocked, cusolver_looped]}
- {dtype: [float32, float64], n: 65..2048, rows: 1..256, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 65..2048, rows: 1..2048, batch: 1..4, use: [custom:spread, custom:packed, custom:blocked, torch, cusolver_looped]}
- {dtype: [float32, float64], n: 257..2048, rows: 1..2048, batch: 1..32, use: [custom:blocked]}
- {dtype: float32, n: 257..4096, rows: 33..4096, batch: 1..4, use: [custom:blocked, torch]}
- {dtype: float32, n: 1025..5632, rows: 4097..8192, batch: 1..2, use: [custom:blocked, cusolver_looped]}
- {dtype: float32, n: 5633..8192, rows: 5633..8192, batch: 1..2, use: [custom:blocked, cusolver_looped]}
- {dtype: [float32, float64], n: 2049..16384, rows: 33..256, batch: 1..32, use: [custom:blocked]}
- {dtype: [float32, float64], n: 2049..16384, rows: 1..32, use: [custom:spread, custom:packed, custom:blocked]}
