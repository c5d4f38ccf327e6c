format: 1
op: eigvalsh
provenance:
  note: "Not measured: a cautious policy for what no measured table covers."
rules:
# A thread for each matrix pays once there are enough of them to fill the GPU.
- {dtype: float32, n: 7..32, batch: 8192.., use: [custom:serial, custom, torch]}
- {n: 1..2048, use: [custom, torch]}
# Past our kernels.
- {use: [torch, cusolver_looped]}
