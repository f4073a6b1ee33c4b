"""clcheck's tests of buffers, textures and renderbuffers shared with OpenGL."""
