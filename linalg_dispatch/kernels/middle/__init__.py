"""The middle factor in the gradients of eigh and svd."""
