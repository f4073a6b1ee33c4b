"""The sub-tests of a Khronos CTS build as clcheck cases."""
