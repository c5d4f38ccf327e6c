# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: lu_solve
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
- {shared: false, n: 13..64, nrhs: 5..16, batch: 17..64, use: [custom:spread, custom:streamed, custom:packed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 49..208, nrhs: 9..16, batch: 65..1024, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64], shared: false, n: 161..208, nrhs: 5..64, batch: 9..16, use: [custom:spread, custom:packed, custom:streamed, cublas_batched, torch]}
- {n: 1..32, nrhs: 65.., batch: 1..16, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: [complex64, complex128], n: 33..432, nrhs: 257.., batch: 5..16, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: complex64, n: 49..208, nrhs: 257.., batch: 65..512, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64], n: 129..208, nrhs: 17..64, batch: 17..32, use: [custom:spread, custom:packed, custom:streamed, cublas_batched, torch]}
- {dtype: complex64, n: 305..432, nrhs: 65.., batch: 17..64, use: [custom:streamed, torch]}
- {dtype: [float32, float64, complex64], n: 609..864, nrhs: 65..256, batch: 5..16, use: [custom:streamed, torch]}
- {dtype: complex128, n: 865.., nrhs: 65.., batch: 3..4, use: [cusolver_looped, torch]}
- {dtype: float64, n: 1729.., nrhs: 65..256, batch: 3..4, use: [cusolver_looped, custom:streamed, torch]}
- {shared: true, n: 33..48, nrhs: 1..16, batch: 513..4096, use: [custom:spread, custom:packed, custom:streamed]}
- {dtype: float64, shared: true, n: 209..304, nrhs: 65..256, batch: 65.., use: [custom:streamed, triangular, torch]}
- {dtype: complex128, shared: true, n: 609.., nrhs: 17..64, batch: 513.., use: [custom:streamed, torch]}
