"""Passes a C function the null that another has returned."""
import ctypes

libc = ctypes.CDLL(None)
libc.getenv.restype = ctypes.c_void_p
libc.strlen.argtypes = [ctypes.c_void_p]


def setting_length(name: bytes) -> int:
    return int(libc.strlen(libc.getenv(name)))


def main() -> None:
    print(setting_length(b"NO_SUCH_SETTING"))


main()
