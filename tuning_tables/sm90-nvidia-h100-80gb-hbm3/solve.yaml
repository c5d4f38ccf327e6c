# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: solve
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
- {shared: false, n: 1..32, use: [custom:spread, custom:packed, torch]}
- {dtype: complex128, shared: false, n: 33..64, nrhs: 1..16, batch: 513.., use: [custom:spread, custom:packed, custom:blocked]}
- {dtype: float32, shared: false, n: 33..64, batch: 1..128, use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 33..64, batch: 129..512, use: [custom:spread, custom:packed, custom:blocked]}
- {dtype: [float64, complex64], shared: false, n: 33..64, batch: 513.., use: [custom:spread, custom:packed, custom:blocked]}
- {dtype: complex128, shared: false, n: 33..64, nrhs: 17.., batch: 257..512, use: [custom:blocked, custom:spread, custom:packed, triangular]}
- {dtype: complex128, shared: false, n: 33..64, nrhs: 17.., batch: 513.., use: [custom:blocked, custom:packed, custom:spread, triangular]}
- {dtype: [float64, complex64], shared: false, n: 33..96, batch: 1..128, use: [custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 33..96, nrhs: 65.., batch: 513.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: complex128, shared: false, n: 33..128, nrhs: 1..16, batch: 2, use: [custom:spread, custom:packed, torch]}
- {dtype: complex128, shared: false, n: 33..304, nrhs: 1..16, batch: 3..512, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: complex128, shared: false, n: 33..304, batch: 1, use: [custom:spread, custom:packed, torch]}
- {dtype: complex128, shared: false, n: 33..304, nrhs: 17.., batch: 2..128, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 33.., nrhs: 1..64, batch: 513.., use: [custom:packed, custom:spread, custom:blocked, triangular, cublas_batched]}
- {dtype: float32, shared: false, n: 65..96, batch: 1..128, use: [custom:packed, custom:spread, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 65..96, nrhs: 3.., batch: 129..512, use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: [float32, float64, complex64], shared: false, n: 65..160, nrhs: 1..2, batch: 129..512, use: [custom:packed, custom:spread, custom:blocked, cublas_batched, triangular]}
- {dtype: [float64, complex64, complex128], shared: false, n: 65..160, batch: 513.., use: [custom:packed, custom:spread, custom:blocked, cublas_batched, triangular]}
- {dtype: complex128, shared: false, n: 65..304, nrhs: 17.., batch: 129..512, use: [custom:packed, custom:spread, custom:blocked, cublas_batched, triangular]}
- {dtype: [float32, float64, complex64], shared: false, n: 97..1216, batch: 1..128, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 97..1216, nrhs: 3.., batch: 129..512, use: [custom:spread, custom:packed, custom:blocked, cublas_batched, triangular]}
- {dtype: float32, shared: false, n: 97.., nrhs: 65.., batch: 513.., use: [custom:spread, custom:blocked, custom:packed, triangular]}
- {dtype: complex128, shared: false, n: 129..304, nrhs: 1..16, batch: 2, use: [custom:blocked, torch]}
- {dtype: [float32, float64, complex64], shared: false, n: 161..208, nrhs: 1..2, batch: 129..256, use: [custom:packed, custom:spread, custom:blocked, cublas_batched, triangular]}
- {dtype: float32, shared: false, n: 161..208, nrhs: 1..2, batch: 257..512, use: [custom:packed, custom:spread, custom:blocked, cublas_batched, triangular]}
- {dtype: [float64, complex64], shared: false, n: 161..208, nrhs: 1..2, batch: 257..512, use: [custom:blocked, custom:packed, custom:spread]}
- {dtype: complex128, shared: false, n: 161..608, nrhs: 5..16, batch: 513.., use: [custom:blocked, cublas_batched, triangular]}
- {dtype: complex128, shared: false, n: 161..1728, nrhs: 1..4, batch: 513.., use: [custom:blocked, cublas_batched, triangular]}
- {dtype: [float64, complex64], shared: false, n: 161..1728, nrhs: 1..16, batch: 513.., use: [custom:blocked, custom:spread, custom:packed]}
- {dtype: [float64, complex64, complex128], shared: false, n: 161..1728, nrhs: 17.., batch: 513.., use: [custom:spread, custom:packed, custom:blocked, triangular, cublas_batched]}
- {dtype: [float32, float64, complex64], shared: false, n: 209..1216, nrhs: 1..2, batch: 129..512, use: [custom:blocked, cublas_batched, triangular]}
- {dtype: complex128, shared: false, n: 305..608, nrhs: 5..8, batch: 129..512, use: [custom:blocked, cublas_batched, triangular]}
- {dtype: complex128, shared: false, n: 305..864, nrhs: 9.., batch: 1..512, use: [torch, custom:blocked]}
- {dtype: complex128, shared: false, n: 305..1216, nrhs: 1..4, batch: 129..512, use: [custom:blocked, cublas_batched, triangular]}
- {dtype: complex128, shared: false, n: 305..1216, nrhs: 1..8, batch: 1..128, use: [torch, custom:blocked]}
- {dtype: complex128, shared: false, n: 609..1216, nrhs: 5..8, batch: 129..512, use: [cublas_batched, custom:blocked, triangular]}
- {dtype: complex128, shared: false, n: 609..1728, nrhs: 5..8, batch: 513.., use: [cublas_batched, custom:blocked, triangular]}
- {dtype: complex128, shared: false, n: 609..1728, nrhs: 9..16, batch: 513.., use: [custom:blocked, cublas_batched, triangular]}
- {dtype: complex128, shared: false, n: 865..1216, nrhs: 9..256, batch: 1..512, use: [torch, custom:blocked]}
- {dtype: complex128, shared: false, n: 865..1216, nrhs: 257.., batch: 1..4, use: [torch, cusolver_looped]}
- {dtype: complex128, shared: false, n: 865.., nrhs: 257.., batch: 5..512, use: [custom:blocked, triangular]}
- {dtype: float64, shared: false, n: 1217..1728, batch: 1..512, use: [torch, custom:blocked]}
- {dtype: complex128, shared: false, n: 1217.., nrhs: 1..256, batch: 1..512, use: [torch, custom:blocked]}
- {dtype: float32, shared: false, n: 1217.., batch: 1..512, use: [custom:blocked, torch]}
- {dtype: complex64, shared: false, n: 1217.., batch: 1..512, use: [custom:blocked, torch]}
- {dtype: float64, shared: false, n: 1729.., batch: 1..512, use: [torch, triangular]}
- {dtype: float64, shared: false, n: 1729.., batch: 513.., use: [triangular, custom:blocked]}
- {dtype: [complex64, complex128], shared: false, n: 1729.., batch: 513.., use: [custom:blocked, triangular]}
- {dtype: complex128, n: 33..48, nrhs: 17.., batch: 129..256, use: [custom:spread, custom:packed, custom:blocked]}
- {dtype: complex128, n: 49..64, nrhs: 17.., batch: 129..256, use: [custom:blocked, custom:spread, custom:packed]}
- {dtype: complex128, n: 1217.., nrhs: 257.., batch: 1..4, use: [torch, cusolver_looped]}
- {shared: true, n: 1..32, use: [custom:packed, custom:spread, torch]}
- {dtype: float32, shared: true, n: 33..48, nrhs: 1..16, batch: 4097.., use: [custom:spread, custom:packed, triangular]}
- {dtype: complex128, shared: true, n: 33..48, nrhs: 1..16, batch: 8193.., use: [custom:packed, custom:spread, triangular]}
- {dtype: float32, shared: true, n: 33..64, nrhs: 17.., batch: 1..512, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float64, complex64], shared: true, n: 33..64, nrhs: 17.., use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex128, shared: true, n: 33..64, nrhs: 17.., batch: 257.., use: [custom:blocked, custom:packed, custom:spread, triangular]}
- {dtype: float32, shared: true, n: 33..64, nrhs: 17.., batch: 513.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: complex128, shared: true, n: 33..96, nrhs: 17.., batch: 1..128, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, shared: true, n: 33..128, nrhs: 1..16, batch: 1..4096, use: [custom:spread, custom:packed, custom:blocked]}
- {dtype: complex128, shared: true, n: 33..128, nrhs: 1..16, batch: 1..8192, use: [custom:packed, custom:spread, custom:blocked, cusolver_looped, triangular]}
- {dtype: [float64, complex64], shared: true, n: 33..128, nrhs: 1..16, use: [custom:spread, custom:packed, triangular]}
- {dtype: complex128, shared: true, n: 49..64, nrhs: 1..16, batch: 8193.., use: [triangular, custom:packed, custom:spread]}
- {dtype: float32, shared: true, n: 49..128, nrhs: 1..16, batch: 4097.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: [float32, float64, complex64], shared: true, n: 65..96, nrhs: 17.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: complex128, shared: true, n: 65..96, nrhs: 17.., batch: 129.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: complex128, shared: true, n: 65..128, nrhs: 1..16, batch: 8193.., use: [custom:packed, custom:spread, triangular, custom:blocked, cublas_batched]}
- {shared: true, n: 97..208, nrhs: 17.., batch: 2.., use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: [float32, float64, complex64], shared: true, n: 97..1216, nrhs: 17.., batch: 1, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: complex128, shared: true, n: 97..1216, nrhs: 17.., batch: 1, use: [torch]}
- {dtype: complex64, shared: true, n: 129..160, nrhs: 1..16, batch: 5..8, use: [custom:spread, custom:packed, triangular, custom:blocked, cublas_batched]}
- {dtype: float64, shared: true, n: 129..160, nrhs: 1..16, batch: 9..16, use: [custom:spread, custom:packed, triangular, cublas_batched, custom:blocked]}
- {dtype: [float64, complex64], shared: true, n: 129..208, nrhs: 1..16, batch: 1..2, use: [custom:packed, custom:spread, custom:blocked, cusolver_looped, triangular]}
- {dtype: complex128, shared: true, n: 129..208, nrhs: 1..16, batch: 1..2048, use: [custom:blocked, triangular, cusolver_looped]}
- {dtype: float32, shared: true, n: 129..208, nrhs: 1..16, use: [custom:spread, custom:packed, custom:blocked, triangular, cublas_batched]}
- {dtype: complex64, shared: true, n: 129..208, nrhs: 1..16, batch: 3..4, use: [custom:spread, custom:packed, custom:blocked, cusolver_looped, triangular]}
- {dtype: float64, shared: true, n: 129..208, nrhs: 1..16, batch: 3..8, use: [custom:spread, custom:packed, custom:blocked, triangular, cublas_batched]}
- {dtype: complex64, shared: true, n: 129..208, nrhs: 1..16, batch: 9.., use: [custom:spread, custom:packed, triangular, cublas_batched, custom:blocked]}
- {dtype: float64, shared: true, n: 129..208, nrhs: 1..16, batch: 17..64, use: [custom:spread, custom:packed, triangular, cublas_batched, custom:blocked]}
- {dtype: float64, shared: true, n: 129..208, nrhs: 1..16, batch: 65.., use: [custom:packed, custom:spread, triangular, custom:blocked, cublas_batched]}
- {dtype: complex128, shared: true, n: 129..208, nrhs: 1..16, batch: 2049.., use: [triangular, custom:blocked, cublas_batched]}
- {dtype: complex64, shared: true, n: 161..208, nrhs: 1..16, batch: 5..8, use: [custom:spread, custom:packed, custom:blocked, triangular, cublas_batched]}
- {dtype: float64, shared: true, n: 161..208, nrhs: 1..16, batch: 9..16, use: [custom:spread, custom:packed, custom:blocked, triangular, cublas_batched]}
- {dtype: complex128, shared: true, n: 209..304, nrhs: 1..16, batch: 1..1024, use: [custom:blocked, triangular, cusolver_looped]}
- {dtype: complex128, shared: true, n: 209..304, nrhs: 1..16, batch: 1025.., use: [triangular, custom:blocked, cublas_batched]}
- {dtype: [float32, float64, complex64], shared: true, n: 209..864, nrhs: 1..16, use: [custom:blocked, triangular, cublas_batched]}
- {shared: true, n: 209..864, nrhs: 17.., batch: 2..4, use: [custom:blocked, triangular, cublas_batched]}
- {shared: true, n: 209..1216, nrhs: 17.., batch: 5.., use: [custom:blocked, triangular, cublas_batched]}
- {dtype: complex128, shared: true, n: 305..608, nrhs: 1..16, batch: 1..256, use: [custom:blocked, triangular, cusolver_looped]}
- {dtype: complex128, shared: true, n: 305..608, nrhs: 1..16, batch: 257.., use: [triangular, custom:blocked, cublas_batched]}
- {dtype: complex128, shared: true, n: 609.., nrhs: 1..16, use: [triangular, custom:blocked, cublas_batched]}
- {dtype: complex128, shared: true, n: 865..1216, nrhs: 17..256, batch: 2..4, use: [custom:blocked, cusolver_looped, triangular]}
- {dtype: [float32, float64, complex64], shared: true, n: 865..1216, nrhs: 17.., batch: 2..4, use: [custom:blocked, triangular]}
- {dtype: complex128, shared: true, n: 865..1216, nrhs: 257.., batch: 2..4, use: [cusolver_looped, triangular, custom:blocked]}
- {dtype: [float32, float64, complex64], shared: true, n: 865.., nrhs: 1..16, batch: 1..1024, use: [custom:blocked, triangular]}
- {dtype: float32, shared: true, n: 865.., nrhs: 1..16, batch: 1025.., use: [custom:blocked, triangular]}
- {dtype: [float64, complex64], shared: true, n: 865.., nrhs: 1..16, batch: 1025.., use: [triangular, custom:blocked]}
- {dtype: float64, shared: true, n: 1217..1728, nrhs: 17.., use: [torch, custom:blocked]}
- {dtype: complex128, shared: true, n: 1217.., nrhs: 17..256, batch: 1..4, use: [torch, custom:blocked]}
- {dtype: float32, shared: true, n: 1217.., nrhs: 17.., use: [custom:blocked, torch]}
- {dtype: complex64, shared: true, n: 1217.., nrhs: 17.., use: [custom:blocked, torch]}
- {dtype: complex128, shared: true, n: 1217.., nrhs: 17.., batch: 5.., use: [custom:blocked, triangular]}
- {dtype: float64, shared: true, n: 1729.., nrhs: 17.., use: [torch, triangular]}
