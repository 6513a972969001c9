"""Encoders as torch modules. Encoding on a CPU needs them only once, to compile."""
