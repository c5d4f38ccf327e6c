# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: solve_triangular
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
- {dtype: float32, n: 33..64, batch: 3..1024, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float64, complex64], n: 25..48, nrhs: 1..32, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: float32, n: 17..96, nrhs: 5.., batch: 1..524288, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: complex128, n: 1..32, batch: 3..16384, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: float64, n: 1..64, nrhs: 1, batch: 1..8, use: [custom:packed, custom:streamed, custom:spread, torch]}
- {shared: false, n: 1..48, batch: 2..256, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], n: 305..608, nrhs: 1..128, use: [custom:streamed, torch]}
- {dtype: complex128, n: 609..864, nrhs: 65.., batch: 9.., use: [torch]}
- {dtype: complex128, n: 209.., nrhs: 129.., batch: 17.., use: [torch]}
- {dtype: complex128, n: 209.., nrhs: 33.., batch: 65.., use: [torch]}
- {dtype: [complex64, complex128], n: 865.., nrhs: 17..64, batch: 1, use: [torch]}
- {dtype: [float64, complex64], n: 25..1728, nrhs: 1..256, batch: 2..8, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: complex64, n: 433..864, nrhs: 1..256, batch: 1..2048, use: [custom:streamed, torch]}
- {dtype: complex64, nrhs: 17.., batch: 1..4, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [complex64, complex128], n: 865.., nrhs: 17.., batch: 1, use: [torch]}
- {dtype: [float32, float64, complex64], n: 1729.., nrhs: 17.., batch: 2, use: [torch]}
- {n: 1217.., nrhs: 17..1024, batch: 1, use: [torch]}
- {dtype: complex128, shared: false, n: 49..160, nrhs: 9.., batch: 1025.., use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], n: 25..1216, nrhs: 17.., batch: 1..4, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: float64, n: 1217.., nrhs: 129.., use: [torch]}
- {dtype: complex128, n: 433..864, nrhs: 129.., batch: 9.., use: [torch]}
- {dtype: complex128, n: 865.., nrhs: 65..256, use: [torch]}
- {dtype: float64, shared: false, n: 865.., batch: 1..2, use: [torch]}
- {shared: true, n: 33..304, nrhs: 1..16, batch: 1..1024, use: [custom:streamed, custom:spread, custom:packed]}
- {shared: false, n: 49.., nrhs: 1..2, batch: 65.., use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], n: 97..432, nrhs: 257.., batch: 1..64, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: complex128, n: 1..432, nrhs: 17.., batch: 129.., use: [custom:packed, custom:spread, torch]}
- {n: 49..432, nrhs: 2.., batch: 1..32, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: complex128, shared: true, n: 865.., nrhs: 1..16, batch: 129.., use: [triangular, cublas_batched, custom:streamed]}
- {dtype: complex128, n: 609.., nrhs: 257.., batch: 2.., use: [cublas_batched, torch]}
- {n: 865.., nrhs: 257.., batch: 3..16, use: [cublas_batched, torch]}
- {dtype: [float32, float64, complex64], n: 25.., nrhs: 33..128, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], n: 49..208, nrhs: 9.., batch: 1..512, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: complex128, shared: true, n: 97.., nrhs: 1..16, batch: 2049.., use: [triangular, cublas_batched, custom:streamed]}
- {dtype: [float32, float64], n: 609.., nrhs: 257.., batch: 9.., use: [torch]}
- {shared: false, n: 865.., nrhs: 1..1024, batch: 1, use: [torch]}
- {dtype: [float64, complex64, complex128], shared: true, n: 305.., nrhs: 1..16, batch: 513.., use: [triangular, custom:streamed, cublas_batched]}
- {shared: false, n: 65.., nrhs: 1..8, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float64, complex64, complex128], n: 33.., nrhs: 65.., batch: 17.., use: [custom:packed, custom:spread, torch]}
- {use: [custom:spread, custom:packed, custom:streamed, torch]}
