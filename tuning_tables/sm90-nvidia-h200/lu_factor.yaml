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
  date: "2026-12-29"
rules:
- {dtype: [float64, complex64], n: 1..208, rows: 257..2048, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: [float32, float64], n: 1..24, rows: 1..256, batch: 1025..262144, use: [custom:packed, custom:spread]}
- {dtype: complex128, n: 209..2048, rows: 1025..2048, batch: 2..4, use: [cusolver_looped, custom:blocked]}
- {dtype: [float32, float64], n: 2049..16384, rows: 33..256, batch: 1..32, use: [custom:blocked]}
- {dtype: [float64, complex64], n: 1..8, rows: 257..131072, batch: 9..32, use: [custom:blocked, cusolver_looped]}
- {dtype: [float64, complex64, complex128], n: 1..4, rows: 262145..1048576, batch: 1..16, use: [cusolver_looped, custom:blocked]}
- {dtype: complex128, n: 17..32, rows: 2049..131072, batch: 1..2, use: [cusolver_looped, custom:blocked]}
- {dtype: [complex64, complex128], n: 1..4, rows: 32769..131072, batch: 1..2, use: [cusolver_looped, cupy, custom:blocked]}
- {dtype: [complex64, complex128], n: 1..2048, rows: 1..2048, batch: 2..4, use: [custom:spread, custom:packed, custom:blocked, cusolver_looped]}
- {dtype: [float64, complex64, complex128], n: 1..12, rows: 2049..32768, batch: 5..32, use: [custom:blocked, cusolver_looped]}
- {dtype: complex64, n: 1..32, rows: 257..32768, batch: 9..32, use: [custom:blocked, cusolver_looped]}
- {n: 1..4, rows: 16385..65536, batch: 1..8, use: [custom:blocked, cusolver_looped, cupy]}
- {dtype: float64, n: 13..256, rows: 8193..16384, batch: 1..8, use: [cusolver_looped, custom:blocked]}
- {dtype: complex128, n: 17..32, rows: 5633..131072, batch: 1..8, use: [cusolver_looped, custom:blocked]}
- {n: 9..16, rows: 65537..131072, batch: 1..32, use: [cusolver_looped, custom:blocked]}
- {dtype: [float32, float64], n: 1..16384, rows: 1..4, batch: 1..8192, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 1..256, rows: 209..2048, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 161..256, rows: 1..2048, batch: 1..128, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64], n: 1..8, rows: 16385..32768, batch: 3..64, use: [custom:blocked, cusolver_looped]}
- {dtype: [float32, float64, complex64], n: 17..256, rows: 257..4096, batch: 2..4, use: [custom:blocked, cusolver_looped]}
- {n: 1..4, rows: 16385..524288, batch: 9..32, use: [custom:blocked, cusolver_looped]}
- {dtype: [complex64, complex128], n: 1..16, rows: 2049..65536, batch: 9..32, use: [custom:blocked, cusolver_looped]}
- {dtype: [float32, float64, complex64], n: 353..1024, rows: 353..1024, use: [custom:blocked, torch]}
- {dtype: [float64, complex64, complex128], n: 1..4, rows: 16385..131072, batch: 1..4, use: [cusolver_looped, custom:blocked, cupy]}
- {dtype: [float64, complex64, complex128], n: 5..32, rows: 32769..131072, batch: 1..16, use: [cusolver_looped, custom:blocked]}
- {dtype: [float32, float64], n: 65..16384, rows: 1..32, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64], n: 65..2048, rows: 1..256, batch: 2.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: complex128, n: 1..32, rows: 1..16384, batch: 9..131072, use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 9..32, rows: 5633..131072, batch: 1..2, use: [cusolver_looped, custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 65..2048, rows: 209..2048, batch: 1, use: [custom:packed, custom:spread, torch, cusolver_looped, custom:blocked]}
- {n: 13..256, rows: 13..208, batch: 1, use: [custom:spread, custom:packed, torch, custom:blocked]}
- {n: 1..32, rows: 1..5632, batch: 2..512, use: [custom:spread, custom:packed, custom:blocked]}
- {dtype: [float32, float64], n: 17..256, rows: 257..16384, batch: 3..32, use: [custom:blocked]}
- {dtype: [float32, float64], n: 17..64, rows: 257..16384, batch: 3.., use: [custom:blocked]}
- {dtype: [float32, float64], n: 1..16, rows: 16385..131072, batch: 9.., use: [custom:blocked]}
- {dtype: complex128, n: 209..512, rows: 129..512, batch: 33.., use: [custom:blocked]}
- {dtype: [float32, float64, complex64], n: 257..1024, rows: 257..1024, use: [custom:blocked, torch]}
- {dtype: float32, n: 2817..8192, rows: 2817..8192, batch: 1..2, use: [torch, custom:blocked, cusolver_looped]}
- {dtype: [float64, complex64, complex128], n: 25..256, rows: 2049..16384, batch: 1..4, use: [cusolver_looped, custom:blocked]}
- {dtype: [complex64, complex128], n: 5..32, rows: 16385..131072, batch: 1..32, use: [cusolver_looped, custom:blocked]}
- {dtype: [float64, complex64, complex128], n: 9..32, rows: 4097..131072, batch: 1, use: [cusolver_looped, cupy, custom:blocked]}
- {dtype: float32, n: 17..1024, rows: 4097..16384, batch: 1..4, use: [cusolver_looped, torch]}
- {dtype: [float32, float64], n: 17..64, rows: 257..131072, batch: 2..16, use: [cusolver_looped, custom:blocked]}
- {dtype: [float32, float64], n: 5..64, rows: 5633..131072, batch: 1, use: [custom:packed, custom:spread, cusolver_looped, cupy, custom:blocked]}
- {dtype: [float32, float64], n: 5..16, rows: 16385..1048576, batch: 1..8, use: [cusolver_looped, custom:blocked]}
- {n: 1..4, rows: 131073..1048576, batch: 1..32, use: [cusolver_looped, custom:blocked]}
- {dtype: float32, n: 1..4096, rows: 1..4096, batch: 1..4, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64], n: 65..2048, rows: 1..2048, batch: 1..32, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 1..256, rows: 33..2048, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {n: 5..32, rows: 1..16384, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {n: 1..4, rows: 1..131072, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex128, n: 1..2048, rows: 209..2048, batch: 1..32, use: [custom:blocked, cusolver_looped]}
- {dtype: [float32, float64], n: 1..256, rows: 1..2048, use: [custom:packed, custom:spread, custom:blocked, torch]}
