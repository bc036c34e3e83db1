# Crashes under CPython, one for each argument. faulthandler prints what the frames must be.
import asyncio
import ctypes
import faulthandler
import sys
import threading
import time

libc = ctypes.CDLL(None)


def crash():
    return libc.strlen(None)


class Shelf:
    @property
    def weight(self):
        return sorted([2, 1], key=lambda item: [crash() for _ in range(item)])


def callbacks():
    return Shelf().weight


def far_down():
    source = "def tall():\n" + "    x = 1\n" * 300 + "\n" * 500 + "    return (1 +\n  crash())\n"
    names = {"crash": crash}
    exec(compile(source, "generated.py", "exec"), names)
    names["tall"]()


def coroutines():
    async def inner():
        await asyncio.sleep(0)
        crash()

    async def outer():
        await inner()

    asyncio.run(outer())


def in_handler():
    try:
        raise ValueError
    except ValueError:
        with open(__file__):
            crash()


def threads():
    def nap(ready):
        ready.release()
        time.sleep(100)

    def deeper(ready):
        nap(ready)

    ready = threading.Semaphore(0)
    for target in (nap, deeper):
        threading.Thread(target=target, args=[ready], daemon=True).start()
        ready.acquire()
    while any(frame.f_code.co_name not in ("nap", "threads") for frame in sys._current_frames().values()):
        time.sleep(0.01)
    time.sleep(0.2)
    crash()


def deep(levels=600):
    return deep(levels - 1) if levels else crash()


def another_bug():
    return libc.strlen(None)


def names_overwritten():
    faulthandler.disable()
    name = names_overwritten.__code__.co_name
    ctypes.memset(id(name) + 16, 0x7F, 24)
    crash()


faulthandler.enable()
globals()[sys.argv[1]]()
