"""`--via-spirv`: every build goes through SPIR-V."""
