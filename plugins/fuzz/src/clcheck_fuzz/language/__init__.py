"""The subset of OpenCL C that programs are made of: its trees, their text and their meaning."""
