"""The API's structures."""

import ctypes


class ImageFormat(ctypes.Structure):
    """cl_image_format"""

    _fields_ = (("order", ctypes.c_uint32), ("type", ctypes.c_uint32))


class ImageDesc(ctypes.Structure):
    """cl_image_desc"""

    _fields_ = (
        ("type", ctypes.c_uint32),
        ("width", ctypes.c_size_t),
        ("height", ctypes.c_size_t),
        ("depth", ctypes.c_size_t),
        ("array_size", ctypes.c_size_t),
        ("row_pitch", ctypes.c_size_t),
        ("slice_pitch", ctypes.c_size_t),
        ("mip_levels", ctypes.c_uint32),
        ("samples", ctypes.c_uint32),
        ("buffer", ctypes.c_void_p),
    )
