"""clcheck's tests of memory and semaphores shared with Vulkan."""
