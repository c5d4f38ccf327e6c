"""`replay`: a recorded step as one CUDA graph. `wrapper.py` decides what each call does."""
