"""The Python API. It takes plain data or pandas', and imports torch only when a model is needed."""
