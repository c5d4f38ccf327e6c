# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: cholesky_inverse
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
- {dtype: float32, n: 1..4, batch: 17..1024, use: [custom:streamed, custom:packed, custom:spread]}
- {dtype: [float32, float64], n: 1..16, batch: 1..16, use: [custom:spread, custom:streamed, custom:packed]}
- {dtype: float64, n: 1..432, batch: 17..1024, use: [custom:packed, custom:spread, custom:streamed, cublas_batched, triangular]}
- {dtype: [float32, float64], n: 1..432, batch: 1025.., use: [custom:packed, custom:spread, custom:streamed, cublas_batched, triangular]}
- {dtype: float32, n: 5..8, batch: 33..1024, use: [custom:spread, custom:streamed, custom:packed]}
- {dtype: float32, n: 5..64, batch: 17..32, use: [custom:spread, custom:streamed, custom:packed]}
- {dtype: float32, n: 9..16, batch: 33..1024, use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: float32, n: 17..96, batch: 33..1024, use: [custom:spread, custom:packed, custom:streamed]}
- {dtype: [float32, float64], n: 17..864, batch: 1..16, use: [custom:streamed, custom:packed, custom:spread]}
- {dtype: float32, n: 65..96, batch: 17..32, use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: float32, n: 97..160, batch: 17..32, use: [custom:streamed, custom:packed, custom:spread]}
- {dtype: float32, n: 97..432, batch: 33..1024, use: [custom:packed, custom:spread, custom:streamed, cublas_batched, triangular]}
- {dtype: float32, n: 161..432, batch: 17..32, use: [custom:packed, custom:spread, custom:streamed, cublas_batched, triangular]}
- {dtype: float64, n: 433..608, batch: 17..32, use: [custom:streamed, triangular, cublas_batched]}
- {dtype: float32, n: 433..608, batch: 17.., use: [custom:streamed, cublas_batched, triangular]}
- {dtype: float64, n: 433..864, batch: 33.., use: [cublas_batched, triangular, custom:streamed]}
- {dtype: float64, n: 609..864, batch: 17..32, use: [triangular, cublas_batched, custom:streamed]}
- {dtype: float32, n: 609..864, batch: 17.., use: [cublas_batched, custom:streamed, triangular]}
- {dtype: float32, n: 865..1216, batch: 5..8, use: [custom:streamed, cublas_batched, cusolver_looped]}
- {dtype: float64, n: 865..1216, batch: 5..8, use: [cublas_batched, custom:streamed, cusolver_looped]}
- {dtype: [float32, float64], n: 865..1728, batch: 1..4, use: [custom:streamed, cusolver_looped, cublas_batched]}
- {dtype: [float32, float64], n: 865.., batch: 9.., use: [cublas_batched, triangular, custom:streamed]}
- {dtype: [float32, float64], n: 1217.., batch: 5..8, use: [cublas_batched, custom:streamed, triangular]}
- {dtype: [float32, float64], n: 1729.., batch: 1..2, use: [custom:streamed, cusolver_looped, cupy]}
- {dtype: float32, n: 1729.., batch: 3..4, use: [cublas_batched, custom:streamed, cusolver_looped]}
- {dtype: float64, n: 1729.., batch: 3..4, use: [custom:streamed, cublas_batched, cusolver_looped]}
