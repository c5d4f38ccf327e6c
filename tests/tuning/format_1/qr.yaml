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
  date: "2026-12-25"
rules:
- {dtype: float64, mode: [reduced, complete], n: 33..48, batch: 33..128, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {mode: [reduced, complete], n: 33..64, batch: 129.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float64, mode: [reduced, complete], n: 1729.., batch: 1, use: [torch]}
- {dtype: float64, mode: [reduced, complete], n: 1729.., batch: 2..16, use: [cusolver_looped, torch]}
- {n: 1..32, batch: 1..512, use: [custom:spread, custom:packed, torch]}
- {n: 1..32, batch: 513.., use: [custom:packed, custom:spread, cublas_batched, torch]}
- {dtype: float64, n: 33..48, batch: 1..32, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: complex64, n: 33..48, batch: 1..128, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, n: 33..96, batch: 1..128, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex128, n: 33..96, batch: 1..128, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float64, complex64], n: 49..96, batch: 1..128, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {n: 65.., batch: 129.., use: [custom:spread, custom:packed, custom:blocked, torch]}
- {n: 97..1728, batch: 1..128, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float32, n: 1729.., batch: 1..128, use: [custom:blocked, torch]}
- {dtype: [complex64, complex128], n: 1729.., batch: 1..128, use: [custom:blocked, torch]}
- {dtype: float64, n: 1729.., batch: 17..128, use: [custom:blocked, torch]}
- {dtype: float64, mode: r, n: 33..48, batch: 33..128, use: [custom:blocked, custom:spread, custom:packed, cublas_batched, torch]}
- {dtype: float32, mode: r, n: 33..64, batch: 129.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float64, mode: r, n: 33..64, batch: 129.., use: [custom:blocked, custom:packed, custom:spread, cublas_batched, torch]}
- {dtype: [complex64, complex128], mode: r, n: 33..64, batch: 129.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float64, mode: r, n: 1729.., batch: 1..16, use: [custom:blocked, torch]}
