"""The default model of release 0.3.0, as far as its stored runs need it. It cannot be trained."""
