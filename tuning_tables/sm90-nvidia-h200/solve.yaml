# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: solve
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
- {dtype: float32, shared: false, n: 1..4, batch: 1..512, use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], shared: false, n: 1..16, nrhs: 1, batch: 4097.., use: [custom:packed, custom:spread, torch]}
- {dtype: float32, shared: false, n: 1..24, nrhs: 1..64, batch: 513..4096, use: [custom:packed, custom:spread, torch]}
- {dtype: float32, shared: false, n: 1..64, nrhs: 65.., batch: 513..4096, use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float64, shared: false, n: 1..64, nrhs: 65.., batch: 513..4096, use: [custom:blocked, custom:packed, custom:spread, torch]}
- {dtype: float64, shared: false, n: 1..128, nrhs: 1..64, batch: 513..4096, use: [custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], shared: false, n: 1..128, nrhs: 2..64, batch: 4097.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float32, shared: false, n: 5..8, batch: 1..2, use: [custom:spread, custom:packed, torch]}
- {dtype: float32, shared: false, n: 5..24, batch: 3..512, use: [custom:packed, custom:spread, torch]}
- {dtype: float32, shared: false, n: 9..24, batch: 1..2, use: [custom:packed, custom:spread, torch]}
- {dtype: float64, shared: false, n: 17..24, nrhs: 1, batch: 4097..16384, use: [custom:packed, custom:spread, torch]}
- {dtype: float32, shared: false, n: 17..24, nrhs: 1, batch: 4097.., use: [custom:packed, custom:spread, torch]}
- {dtype: float64, shared: false, n: 17..24, nrhs: 1, batch: 16385.., use: [torch, custom:packed]}
- {dtype: float32, shared: false, n: 25..32, nrhs: 1..64, batch: 513..4096, use: [custom:spread, custom:packed, cublas_batched]}
- {dtype: float32, shared: false, n: 25..32, batch: 1..512, use: [custom:spread, custom:packed, torch]}
- {dtype: [float32, float64], shared: false, n: 25..128, nrhs: 1, batch: 4097.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: float32, shared: false, n: 33..128, nrhs: 1..64, batch: 513..4096, use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: float32, shared: false, n: 65..128, nrhs: 1..4, batch: 129..512, use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: [float32, float64], shared: false, n: 65..128, nrhs: 65.., batch: 513..4096, use: [custom:spread, custom:packed, custom:blocked]}
- {dtype: float32, shared: false, n: 129..160, nrhs: 1..4, batch: 129..512, use: [custom:packed, custom:spread, custom:blocked, cublas_batched, triangular]}
- {dtype: float64, shared: false, n: 129..160, nrhs: 1..4, batch: 129.., use: [custom:packed, custom:spread, cublas_batched, custom:blocked, triangular]}
- {dtype: float64, shared: false, n: 129..160, nrhs: 5..8, batch: 513.., use: [custom:packed, custom:spread, custom:blocked, cublas_batched, triangular]}
- {dtype: float64, shared: false, n: 129..160, nrhs: 9..16, batch: 513.., use: [custom:packed, custom:spread, custom:blocked, triangular, cublas_batched]}
- {dtype: float32, shared: false, n: 129..208, nrhs: 1..16, batch: 513.., use: [custom:packed, custom:spread, custom:blocked, cublas_batched, triangular]}
- {dtype: [float32, float64], shared: false, n: 129..208, nrhs: 1..64, batch: 1..128, use: [custom:spread, custom:packed, torch, custom:blocked]}
- {dtype: [float32, float64], shared: false, n: 129..208, nrhs: 5.., batch: 129..512, use: [custom:spread, custom:packed, custom:blocked, cublas_batched, triangular]}
- {dtype: [float32, float64], shared: false, n: 129..208, nrhs: 17.., batch: 513.., use: [custom:spread, custom:packed, custom:blocked, triangular, cublas_batched]}
- {dtype: float32, shared: false, n: 129..208, nrhs: 65.., batch: 1..128, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float64, shared: false, n: 129..208, nrhs: 65.., batch: 1..128, use: [custom:packed, custom:spread, torch, custom:blocked]}
- {dtype: [float32, float64], shared: false, n: 161..208, nrhs: 1..4, batch: 129..512, use: [custom:packed, custom:spread, custom:blocked, cublas_batched, triangular]}
- {dtype: float64, shared: false, n: 161..208, nrhs: 1..16, batch: 513.., use: [custom:packed, custom:spread, custom:blocked, cublas_batched, triangular]}
- {dtype: [float32, float64], shared: false, n: 209..864, batch: 1..2, use: [torch, custom:blocked]}
- {dtype: [float32, float64], shared: false, n: 209.., batch: 3.., use: [custom:blocked, cublas_batched, triangular]}
- {dtype: float64, shared: false, n: 865..1216, nrhs: 1..256, batch: 1..2, use: [torch, cusolver_looped]}
- {dtype: float32, shared: false, n: 865..1216, batch: 1..2, use: [torch, custom:blocked]}
- {dtype: float64, shared: false, n: 865..1216, nrhs: 257.., batch: 1..2, use: [torch, custom:blocked]}
- {dtype: float64, shared: false, n: 1217.., nrhs: 1..256, batch: 2, use: [cusolver_looped, custom:blocked, cupy]}
- {dtype: [float32, float64], shared: false, n: 1217.., batch: 1, use: [torch]}
- {dtype: float32, shared: false, n: 1217.., batch: 2, use: [triangular, custom:blocked]}
- {dtype: float64, shared: false, n: 1217.., nrhs: 257.., batch: 2, use: [custom:blocked, cusolver_looped, cupy]}
- {dtype: complex64, n: 1..8, batch: 1..16, use: [custom:spread, custom:packed, torch]}
- {dtype: complex64, n: 1..8, batch: 17..1024, use: [custom:packed, custom:spread, torch]}
- {dtype: complex64, n: 1..8, batch: 1025.., use: [custom:spread, custom:packed, torch]}
- {dtype: float32, n: 1..64, nrhs: 65.., batch: 4097.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float64, n: 1..96, nrhs: 65.., batch: 4097.., use: [custom:blocked, custom:packed, custom:spread, triangular, torch]}
- {dtype: float64, n: 1..128, batch: 1..512, use: [custom:spread, custom:packed, torch]}
- {dtype: float32, n: 33..64, nrhs: 1..4, batch: 129..512, use: [custom:spread, custom:packed, custom:blocked]}
- {dtype: float32, n: 33..128, batch: 1..128, use: [custom:spread, custom:packed, torch]}
- {dtype: float32, n: 33..128, nrhs: 5.., batch: 129..512, use: [custom:spread, custom:packed, custom:blocked]}
- {dtype: float32, n: 65..128, nrhs: 65.., batch: 4097.., use: [custom:spread, custom:packed, custom:blocked]}
- {dtype: float64, n: 97..128, nrhs: 65.., batch: 4097.., use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: float32, shared: true, n: 1..32, nrhs: 1..16, batch: 1..512, use: [custom:spread, custom:packed, cublas_batched]}
- {dtype: float32, shared: true, n: 1..32, nrhs: 17.., batch: 1..512, use: [custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], shared: true, n: 1..32, nrhs: 17.., batch: 513..4096, use: [custom:packed, custom:spread, torch]}
- {dtype: [float32, float64], shared: true, n: 1..128, nrhs: 1..16, batch: 513.., use: [custom:spread, custom:packed, triangular]}
- {dtype: [float32, float64], shared: true, n: 1..128, nrhs: 17..64, batch: 4097.., use: [custom:packed, custom:spread, custom:blocked, torch]}
- {dtype: float64, shared: true, n: 33..64, nrhs: 17..64, batch: 513..4096, use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: float32, shared: true, n: 33..64, nrhs: 17.., batch: 513..4096, use: [custom:packed, custom:spread, custom:blocked]}
- {dtype: float64, shared: true, n: 33..64, nrhs: 65.., batch: 513..4096, use: [custom:blocked, custom:packed, custom:spread, triangular]}
- {dtype: float32, shared: true, n: 65..128, nrhs: 1..4, batch: 129..512, use: [custom:spread, custom:packed, triangular]}
- {dtype: [float32, float64], shared: true, n: 65..128, nrhs: 17.., batch: 513..4096, use: [custom:spread, custom:packed, custom:blocked]}
- {dtype: float64, shared: true, n: 129..160, nrhs: 1..16, batch: 3..4, use: [custom:spread, custom:packed, custom:blocked, cusolver_looped, cupy]}
- {dtype: float64, shared: true, n: 129..160, nrhs: 1..16, batch: 5..8, use: [custom:spread, custom:packed, cusolver_looped, custom:blocked, cupy]}
- {dtype: float64, shared: true, n: 129..160, nrhs: 1..16, batch: 9..16, use: [custom:spread, custom:packed, cublas_batched, triangular, custom:blocked]}
- {dtype: [float32, float64], shared: true, n: 129..208, nrhs: 1..16, batch: 1..2, use: [custom:spread, custom:packed, custom:blocked, cusolver_looped, cupy]}
- {dtype: float32, shared: true, n: 129..208, nrhs: 1..16, batch: 3..64, use: [custom:spread, custom:packed, cusolver_looped, cupy, triangular]}
- {dtype: float64, shared: true, n: 129..208, nrhs: 1..16, batch: 17..64, use: [custom:spread, custom:packed, triangular, cublas_batched, custom:blocked]}
- {dtype: [float32, float64], shared: true, n: 129..208, nrhs: 1..16, batch: 65.., use: [custom:spread, custom:packed, triangular, cublas_batched, custom:blocked]}
- {dtype: float32, shared: true, n: 129..208, nrhs: 17..64, batch: 1, use: [custom:spread, custom:packed, torch]}
- {dtype: float64, shared: true, n: 129..208, nrhs: 17.., use: [custom:packed, custom:spread, torch, custom:blocked]}
- {dtype: float32, shared: true, n: 129..208, nrhs: 17.., batch: 2.., use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float32, shared: true, n: 129..208, nrhs: 65.., batch: 1, use: [custom:spread, custom:packed, custom:blocked, torch]}
- {dtype: float64, shared: true, n: 161..208, nrhs: 1..16, batch: 3..8, use: [custom:spread, custom:packed, custom:blocked, cusolver_looped, cupy]}
- {dtype: float64, shared: true, n: 161..208, nrhs: 1..16, batch: 9..16, use: [custom:spread, custom:packed, custom:blocked, triangular, cublas_batched]}
- {dtype: [float32, float64], shared: true, n: 209..432, nrhs: 1..16, use: [custom:blocked, triangular, cublas_batched]}
- {dtype: [float32, float64], shared: true, n: 209..864, nrhs: 17.., batch: 1..2, use: [torch, custom:blocked]}
- {dtype: [float32, float64], shared: true, n: 209.., nrhs: 17.., batch: 3.., use: [custom:blocked, triangular, cublas_batched]}
- {dtype: [float32, float64], shared: true, n: 433..608, nrhs: 1..16, batch: 1..16, use: [custom:blocked, triangular, cusolver_looped]}
- {dtype: [float32, float64], shared: true, n: 433..608, nrhs: 1..16, batch: 17.., use: [triangular, custom:blocked, cublas_batched]}
- {dtype: [float32, float64], shared: true, n: 609.., nrhs: 1..16, batch: 1..8, use: [custom:blocked, triangular, cusolver_looped]}
- {dtype: float32, shared: true, n: 609.., nrhs: 1..16, batch: 9..512, use: [custom:blocked, triangular, cusolver_looped]}
- {dtype: float64, shared: true, n: 609.., nrhs: 1..16, batch: 9.., use: [triangular, custom:blocked, cublas_batched]}
- {dtype: float32, shared: true, n: 609.., nrhs: 1..16, batch: 513.., use: [triangular, custom:blocked, cublas_batched]}
- {dtype: float32, shared: true, n: 865..1728, nrhs: 17..64, batch: 2, use: [custom:blocked, triangular]}
- {dtype: float64, shared: true, n: 865..1728, nrhs: 17..64, batch: 2, use: [cusolver_looped, custom:blocked, cupy]}
- {dtype: [float32, float64], shared: true, n: 865..1728, nrhs: 17.., batch: 1, use: [torch]}
- {dtype: [float32, float64], shared: true, n: 865..1728, nrhs: 65.., batch: 2, use: [custom:blocked, triangular]}
- {dtype: float64, shared: true, n: 1729.., nrhs: 17..256, batch: 2, use: [cusolver_looped, custom:blocked, cupy]}
- {dtype: float64, shared: true, n: 1729.., nrhs: 17.., batch: 1, use: [torch]}
- {dtype: float32, shared: true, n: 1729.., nrhs: 17.., batch: 1..2, use: [torch, triangular]}
- {dtype: float64, shared: true, n: 1729.., nrhs: 257.., batch: 2, use: [custom:blocked, cusolver_looped, cupy]}
