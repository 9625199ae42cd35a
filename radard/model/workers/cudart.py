"""The few calls of the CUDA runtime that TensorRT needs around it. Runs on Python 3.6."""

import ctypes
import ctypes.util
from typing import Any

JETPACK_LIBRARY = "/usr/local/cuda/lib64/libcudart.so"
HOST_TO_DEVICE, DEVICE_TO_HOST = 1, 2  # cudaMemcpyKind
CAPABILITY_MAJOR, CAPABILITY_MINOR = 75, 76  # cudaDeviceAttr
PROPERTIES_BYTES = 4096  # cudaDeviceProp grows with each release, and always starts with the name


class Cuda:
    def __init__(self) -> None:
        self._library = ctypes.CDLL(ctypes.util.find_library("cudart") or JETPACK_LIBRARY)
        self._library.cudaGetErrorString.restype = ctypes.c_char_p

    def describe_device(self) -> str:
        major, minor = ctypes.c_int(), ctypes.c_int()
        self._call("cudaDeviceGetAttribute", ctypes.byref(major), CAPABILITY_MAJOR, 0)
        self._call("cudaDeviceGetAttribute", ctypes.byref(minor), CAPABILITY_MINOR, 0)
        properties = ctypes.create_string_buffer(PROPERTIES_BYTES)
        self._call("cudaGetDeviceProperties", properties, 0)
        return f"{properties.value.decode()} (sm_{major.value}{minor.value})"

    def allocate(self, size: int) -> int:
        """Device memory, which lasts as long as the process."""
        address = ctypes.c_void_p()
        self._call("cudaMalloc", ctypes.byref(address), ctypes.c_size_t(size))
        return address.value or 0

    def upload(self, address: int, content: bytes) -> None:
        size = ctypes.c_size_t(len(content))
        self._call("cudaMemcpy", ctypes.c_void_p(address), content, size, HOST_TO_DEVICE)
        # From pageable memory the copy may return early, and TensorRT need not use the default stream.
        self._call("cudaDeviceSynchronize")

    def download(self, address: int, size: int) -> bytes:
        content = ctypes.create_string_buffer(size)
        self._call("cudaMemcpy", content, ctypes.c_void_p(address), ctypes.c_size_t(size), DEVICE_TO_HOST)
        return content.raw

    def _call(self, function: str, *arguments: Any) -> None:
        status = getattr(self._library, function)(*arguments)
        if status:
            reason = self._library.cudaGetErrorString(status).decode()
            raise RuntimeError(f"{function} gave error {status}: {reason}")
