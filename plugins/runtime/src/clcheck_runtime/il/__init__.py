"""Programs from SPIR-V."""
