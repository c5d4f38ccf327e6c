"""Internal. The only door to torch's own linear algebra, so that accelerate() cannot recurse."""

import torch

lu_factor = torch.linalg.lu_factor
lu_factor_ex = torch.linalg.lu_factor_ex
lu_solve = torch.linalg.lu_solve
solve = torch.linalg.solve
solve_ex = torch.linalg.solve_ex
inv = torch.linalg.inv
inv_ex = torch.linalg.inv_ex
det = torch.linalg.det
slogdet = torch.linalg.slogdet
cholesky = torch.linalg.cholesky
cholesky_ex = torch.linalg.cholesky_ex
cholesky_solve = torch.cholesky_solve
cholesky_inverse = torch.cholesky_inverse
solve_triangular = torch.linalg.solve_triangular
qr = torch.linalg.qr
lstsq = torch.linalg.lstsq
