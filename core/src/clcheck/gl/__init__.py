"""The OpenGL half of the toolkit: contexts, through EGL or glfw."""
