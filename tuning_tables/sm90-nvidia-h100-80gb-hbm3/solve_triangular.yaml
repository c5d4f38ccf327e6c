# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: solve_triangular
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
- {dtype: [float32, float64, complex64], shared: true, n: 49..64, batch: 513.., use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float64, complex64, complex128], n: 49..96, nrhs: 17.., batch: 33.., use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64], n: 1..48, nrhs: 1..8, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {dtype: [float32, float64, complex64], n: 305..608, nrhs: 1..128, use: [custom:streamed, torch]}
- {dtype: [float32, float64, complex64], n: 65.., nrhs: 33..128, batch: 33..256, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {dtype: complex128, n: 433..864, nrhs: 65.., batch: 9.., use: [torch]}
- {n: 33..864, nrhs: 1..256, batch: 1..16, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: complex128, n: 1..432, nrhs: 17.., batch: 513.., use: [custom:packed, custom:spread, torch]}
- {dtype: [float64, complex64], n: 65..96, batch: 1..256, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float32, float64, complex64], n: 1..1728, nrhs: 1..256, batch: 2..8, use: [custom:spread, custom:streamed, custom:packed, triangular, torch]}
- {dtype: complex64, n: 49.., nrhs: 33.., batch: 1..4, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], n: 33..1216, nrhs: 3.., batch: 1..4, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: complex128, n: 865.., nrhs: 33.., batch: 17.., use: [torch]}
- {dtype: float64, n: 433.., nrhs: 257.., batch: 17.., use: [torch]}
- {dtype: [float64, complex64, complex128], n: 865.., nrhs: 17.., batch: 1, use: [torch]}
- {dtype: [float32, float64], n: 1729.., nrhs: 17.., batch: 1..2, use: [torch]}
- {dtype: complex128, n: 161..432, nrhs: 17.., batch: 129.., use: [torch]}
- {n: 33.., nrhs: 17..256, batch: 1, use: [torch]}
- {dtype: float64, n: 1217.., nrhs: 129.., use: [torch]}
- {dtype: complex128, n: 209.., nrhs: 129.., batch: 17.., use: [torch]}
- {dtype: complex128, n: 609.., nrhs: 257.., batch: 2.., use: [cublas_batched, torch]}
- {dtype: float64, shared: false, n: 33.., batch: 1..2, use: [torch]}
- {dtype: [float32, float64], n: 5..304, nrhs: 129.., batch: 1..128, use: [custom:packed, custom:spread, custom:streamed, torch]}
- {shared: true, n: 33..432, nrhs: 1..16, batch: 1..1024, use: [custom:streamed, custom:spread, custom:packed]}
- {n: 49..304, batch: 1..64, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {shared: false, n: 33..864, nrhs: 1, use: [custom:streamed, custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], n: 305.., nrhs: 17..128, use: [custom:streamed, torch]}
- {dtype: [float64, complex64], n: 1..208, nrhs: 17.., batch: 1..512, use: [custom:spread, custom:packed, custom:streamed, torch]}
- {n: 49..96, nrhs: 5.., use: [custom:spread, custom:packed, custom:streamed, torch]}
- {n: 609.., nrhs: 257.., batch: 9.., use: [torch]}
- {dtype: complex128, shared: true, n: 129.., nrhs: 1..16, batch: 257.., use: [triangular, cublas_batched, custom:streamed]}
- {dtype: complex128, n: 433.., nrhs: 65..256, batch: 5.., use: [torch]}
- {shared: false, n: 33.., nrhs: 1..256, batch: 1, use: [torch]}
- {n: 865.., nrhs: 257.., batch: 3.., use: [cublas_batched, custom:streamed, torch]}
- {dtype: complex128, shared: false, n: 1..208, nrhs: 9.., batch: 513.., use: [custom:packed, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], shared: true, n: 305.., nrhs: 1..16, batch: 513.., use: [triangular, custom:streamed, cublas_batched]}
- {shared: false, n: 65.., nrhs: 1..16, use: [custom:streamed, custom:packed, custom:spread, torch]}
- {dtype: [float64, complex64, complex128], n: 1..864, nrhs: 33.., batch: 33.., use: [custom:packed, custom:spread, torch]}
- {use: [custom:packed, custom:spread, custom:streamed, torch]}
