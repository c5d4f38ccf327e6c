# Fitted by `linalg-dispatch sweep`, which rewrites this file. The first rule that holds wins.
format: 1
op: cholesky_inverse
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
- {n: 1..8, batch: 1..16, use: [custom:packed, custom:streamed, custom:spread]}
- {dtype: [float32, float64, complex64], n: 1..16, batch: 17..32, use: [custom:packed, custom:spread, custom:streamed]}
- {dtype: complex128, n: 1..32, batch: 33..64, use: [custom:streamed, custom:packed, custom:spread]}
- {dtype: complex128, n: 1..96, batch: 65..512, use: [custom:spread, custom:packed, custom:streamed]}
- {dtype: complex128, n: 1..128, batch: 17..32, use: [custom:streamed, custom:packed, custom:spread]}
- {dtype: [float32, float64, complex64], n: 1..128, batch: 33..512, use: [custom:spread, custom:packed, custom:streamed]}
- {dtype: float32, n: 1..128, batch: 513..2048, use: [custom:spread, custom:packed, custom:streamed]}
- {dtype: float64, n: 1..128, batch: 513.., use: [custom:packed, custom:spread, custom:streamed]}
- {dtype: float32, n: 1..128, batch: 2049.., use: [custom:packed, custom:spread, custom:streamed]}
- {dtype: [complex64, complex128], batch: 513.., use: [custom:packed, custom:spread, cublas_batched, triangular, custom:streamed]}
- {n: 9..64, batch: 1..8, use: [custom:streamed, custom:packed, custom:spread]}
- {dtype: [float32, float64], n: 9..64, batch: 9..16, use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: complex64, n: 9..64, batch: 9..16, use: [custom:spread, custom:packed, custom:streamed]}
- {dtype: complex128, n: 9..64, batch: 9..16, use: [custom:streamed, custom:packed, custom:spread]}
- {dtype: [float32, float64, complex64], n: 17..32, batch: 17..32, use: [custom:spread, custom:packed, custom:streamed]}
- {dtype: [float32, float64], n: 33..48, batch: 17..32, use: [custom:packed, custom:streamed, custom:spread]}
- {dtype: complex64, n: 33..48, batch: 17..32, use: [custom:spread, custom:packed, custom:streamed]}
- {dtype: complex128, n: 33..96, batch: 33..64, use: [custom:packed, custom:spread, custom:streamed]}
- {dtype: [float32, float64, complex64], n: 49..64, batch: 17..32, use: [custom:spread, custom:streamed, custom:packed]}
- {dtype: [float32, float64, complex64], n: 65..128, batch: 17..32, use: [custom:streamed, custom:spread, custom:packed]}
- {n: 65..432, batch: 1..16, use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: complex128, n: 97..128, batch: 33..128, use: [custom:streamed, cublas_batched, triangular]}
- {dtype: complex128, n: 97..128, batch: 129..512, use: [cublas_batched, custom:streamed, triangular]}
- {dtype: float32, n: 129..160, batch: 17..32, use: [custom:streamed, custom:spread, custom:packed]}
- {dtype: float64, n: 129..160, batch: 17..32, use: [custom:spread, custom:packed, custom:streamed, cublas_batched, triangular]}
- {dtype: complex128, n: 129..208, batch: 17..64, use: [custom:streamed, cublas_batched, triangular]}
- {dtype: complex64, n: 129..208, batch: 17..512, use: [custom:packed, custom:spread, custom:streamed, cublas_batched, triangular]}
- {dtype: [float32, float64], n: 129..304, batch: 33..512, use: [custom:packed, custom:spread, custom:streamed, cublas_batched, triangular]}
- {dtype: complex128, n: 129..304, batch: 65..512, use: [cublas_batched, custom:streamed, triangular]}
- {dtype: float64, n: 129..304, batch: 513.., use: [custom:packed, custom:spread, custom:streamed, cublas_batched, triangular]}
- {dtype: float32, n: 129..608, batch: 513.., use: [custom:spread, custom:packed, custom:streamed, cublas_batched, triangular]}
- {dtype: [float32, float64], n: 161..304, batch: 17..32, use: [custom:spread, custom:packed, custom:streamed, cublas_batched, triangular]}
- {dtype: complex64, n: 209..304, batch: 17..64, use: [custom:streamed, cublas_batched, triangular]}
- {dtype: complex128, n: 209..304, batch: 17..64, use: [cublas_batched, triangular, custom:streamed]}
- {dtype: complex64, n: 209..304, batch: 65..512, use: [cublas_batched, triangular, custom:streamed]}
- {dtype: [float64, complex64], n: 305..432, batch: 17..32, use: [custom:streamed, cublas_batched, triangular]}
- {dtype: float64, n: 305..432, batch: 33..64, use: [custom:streamed, cublas_batched, triangular]}
- {dtype: complex128, n: 305..608, batch: 17..32, use: [cublas_batched, triangular, custom:streamed]}
- {dtype: float32, n: 305..608, batch: 17..512, use: [custom:streamed, cublas_batched, triangular]}
- {dtype: [complex64, complex128], n: 305..608, batch: 33..512, use: [triangular, cublas_batched, custom:streamed]}
- {dtype: float64, n: 305..608, batch: 65..512, use: [cublas_batched, custom:streamed, triangular]}
- {dtype: float64, n: 305.., batch: 513.., use: [cublas_batched, custom:streamed, triangular]}
- {dtype: complex128, n: 433..608, batch: 3..4, use: [custom:streamed, cublas_batched, cusolver_looped]}
- {dtype: complex128, n: 433..608, batch: 5..8, use: [cublas_batched, custom:streamed, cusolver_looped]}
- {dtype: float64, n: 433..608, batch: 9..16, use: [custom:streamed, cublas_batched, triangular]}
- {dtype: complex64, n: 433..608, batch: 17..32, use: [triangular, cublas_batched, custom:streamed]}
- {dtype: float64, n: 433..608, batch: 17..64, use: [cublas_batched, custom:streamed, triangular]}
- {dtype: complex128, n: 433..864, batch: 1..2, use: [custom:streamed, cusolver_looped, triangular]}
- {dtype: [float32, float64, complex64], n: 433..864, batch: 1..8, use: [custom:streamed, cublas_batched, triangular]}
- {dtype: float32, n: 433..864, batch: 9..16, use: [custom:streamed, cublas_batched, cusolver_looped]}
- {dtype: [complex64, complex128], n: 433..864, batch: 9..16, use: [cublas_batched, triangular, custom:streamed]}
- {dtype: complex128, n: 609..864, batch: 3..8, use: [cublas_batched, cusolver_looped, custom:streamed]}
- {dtype: float64, n: 609..864, batch: 9..16, use: [cublas_batched, custom:streamed, triangular]}
- {n: 609.., batch: 17..512, use: [cublas_batched, triangular, custom:streamed]}
- {dtype: float32, n: 609.., batch: 513.., use: [cublas_batched, triangular, custom:streamed]}
- {dtype: [float32, float64, complex64], n: 865..1728, batch: 1..2, use: [custom:streamed, cusolver_looped, triangular]}
- {dtype: float32, n: 865..1728, batch: 3..4, use: [custom:streamed, cublas_batched, cusolver_looped]}
- {dtype: complex128, n: 865.., batch: 1..2, use: [cusolver_looped, triangular, cupy]}
- {dtype: [float64, complex64, complex128], n: 865.., batch: 3..16, use: [cublas_batched, cusolver_looped, triangular]}
- {dtype: float32, n: 865.., batch: 5..16, use: [cublas_batched, custom:streamed, cusolver_looped]}
- {dtype: float32, n: 1729.., batch: 1..2, use: [custom:streamed, cusolver_looped, triangular]}
- {dtype: float64, n: 1729.., batch: 1..2, use: [cusolver_looped, triangular, cupy]}
- {dtype: complex64, n: 1729.., batch: 1..2, use: [custom:streamed, cusolver_looped, triangular]}
- {dtype: float32, n: 1729.., batch: 3..4, use: [cublas_batched, cusolver_looped, custom:streamed]}
