"""cl_khr_command_buffer, and the extensions on top of it."""
