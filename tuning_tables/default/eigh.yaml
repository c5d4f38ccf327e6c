format: 1
op: eigh
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# A thread for each matrix pays once there are enough of them to fill the GPU.
- {dtype: float32, n: 7..8, batch: 16384.., use: [custom:serial, custom, torch]}
- {n: 1..2048, use: [custom, torch]}
# Past our kernels.
- {use: [torch, cusolver_looped]}
