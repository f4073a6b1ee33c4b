"""clcheck's probes of the core API, piglit program files and built-in accuracy."""
