# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: lu_solve
provenance:
  gpu: "NVIDIA H200"
  architecture: "sm90"
  driver: "580.178.04"
  cuda: "13.0"
  torch: "2.11.0+cu130"
  cupy: "14.2.0"
  linalg_dispatch: "0.1.0"
  date: "2026-12-25"
rules:
- {dtype: float32, shared: true, n: 33..64, nrhs: 1..128, batch: 1..4096, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: complex64, n: 33..48, nrhs: 17.., batch: 1..512, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {n: 33..96, nrhs: 5.., batch: 513.., use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 9..64, nrhs: 3..4, batch: 1025.., use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: float32, shared: true, n: 865.., nrhs: 1..16, batch: 513.., use: [triangular, custom:streamed, cublas_batched]}
- {dtype: float32, shared: true, n: 33..64, nrhs: 1..128, use: [custom:packed, custom:spread, custom:streamed]}
- {dtype: float32, n: 13..32, nrhs: 1..16, batch: 1..512, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float64, complex64], n: 13..48, batch: 129.., use: [custom:packed, custom:spread, custom:streamed, torch]}
- {n: 305..864, nrhs: 17..64, use: [custom:streamed, torch]}
- {dtype: float64, n: 97..432, nrhs: 257.., batch: 3.., use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: float32, n: 97..608, nrhs: 257.., batch: 5.., use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: complex64, shared: false, n: 1..64, nrhs: 1..16, batch: 1..8, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: complex128, n: 865.., nrhs: 17.., batch: 1, use: [torch]}
- {dtype: complex128, shared: false, n: 865.., batch: 1, use: [torch]}
- {dtype: float64, n: 1729.., nrhs: 17.., batch: 1, use: [torch]}
- {dtype: float32, n: 865..1216, nrhs: 257.., batch: 9.., use: [torch]}
- {dtype: complex128, n: 305.., nrhs: 257.., batch: 17..32, use: [torch]}
- {dtype: [float32, float64], shared: false, n: 1729.., nrhs: 1..4, batch: 1, use: [torch]}
- {dtype: complex128, n: 209..432, nrhs: 129.., batch: 33.., use: [triangular, torch]}
- {dtype: complex64, n: 865.., nrhs: 257.., batch: 9.., use: [triangular, torch]}
- {dtype: float64, n: 1729.., nrhs: 33..256, batch: 1..4, use: [cusolver_looped, torch]}
- {dtype: float32, n: 1217.., nrhs: 1025.., batch: 3.., use: [torch]}
- {dtype: complex64, batch: 1..16, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float64, complex64], n: 865..1728, nrhs: 257.., batch: 9.., use: [triangular, torch]}
- {dtype: [float64, complex64, complex128], n: 1217.., nrhs: 257.., use: [torch]}
- {dtype: complex128, n: 433.., nrhs: 257.., batch: 5.., use: [torch]}
- {dtype: [float32, float64], n: 305.., nrhs: 1..256, batch: 2.., use: [custom:streamed, torch]}
- {shared: true, n: 13..608, nrhs: 1..16, batch: 1..1024, use: [custom:streamed, custom:packed, custom:spread]}
- {n: 33..608, batch: 1..32, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 49.., nrhs: 1..4, batch: 2.., use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [complex64, complex128], n: 865.., nrhs: 129.., use: [torch]}
- {dtype: [float64, complex64, complex128], shared: false, n: 1217.., nrhs: 1..16, batch: 1, use: [torch]}
- {dtype: complex64, n: 209.., nrhs: 129.., batch: 65.., use: [custom:packed, custom:spread, triangular, torch]}
- {dtype: complex128, n: 209..608, nrhs: 33.., batch: 65.., use: [torch]}
- {dtype: complex128, shared: true, n: 209.., nrhs: 1..16, batch: 257.., use: [triangular, custom:streamed, cublas_batched]}
- {dtype: [float32, float64, complex64], shared: false, n: 65.., nrhs: 1..8, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {n: 433..1728, nrhs: 129.., batch: 17.., use: [torch]}
- {use: [custom:spread, custom:packed, custom:streamed, torch]}
