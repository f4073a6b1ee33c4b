"""clcheck's tests of synchronisation between OpenCL and OpenGL."""
