"""What scripts/generate_registry.py makes of Khronos's cl.xml."""
