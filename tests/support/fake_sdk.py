"""A stand-in for Infineon's ifxradarsdk that is as strict as the real one.

    board = FakeBoard(tmp_path / "ttyACM0")   # a plain file is the port: source: {port: that path}
    board.install(monkeypatch)                # readers then run in this process, where the board is

To have it in the reader's own process, call `install()` there: see tests/support/children.py.

What would crash the real SDK, or make it probe every port, raises Misuse. What would silently spoil
frames spoils them here too.
"""

import ctypes
import enum
import itertools
import sys
import time
from pathlib import Path
from types import ModuleType, SimpleNamespace

import numpy as np

from radard.sensor import reader_process
from tests.support.children import in_this_process

UUID = "00323253-4335-4851-3036-303439303531"


class Misuse(BaseException):
    """Not an Exception, because no handler survives a segmentation fault."""


class GeneralError(Exception):
    def __init__(self, description=""):
        self.error_code, self.error_description = 0x10000, description


_FAMILIES = {
    "ErrorApiBase": "Error ErrorArgumentNull ErrorNotSupported",
    "ErrorHostBase": "ErrorHost",
    "ErrorDevBase": """ErrorNoDevice ErrorTimeout ErrorFrameAcquisitionFailed ErrorFifoOverflow
        ErrorCommunicationError ErrorDeviceBusy ErrorRfOutOfRange ErrorTxPowerOutOfRange ErrorIfGainOutOfRange
        ErrorSamplerateOutOfRange ErrorChirpRateOutOfRange ErrorFrameRateOutOfRange ErrorNumSamplesOutOfRange
        ErrorNumChirpsNotAllowed ErrorRxAntennaCombinationNotAllowed ErrorTxAntennaModeNotAllowed
        ErrorFirmwareVersionNotSupported ErrorDeviceNotSupported ErrorEeprom ErrorSequencerError""",
}
ERRORS = {"GeneralError": GeneralError}
for _family, _names in _FAMILIES.items():
    ERRORS[_family] = type(_family, (GeneralError,), {})
    ERRORS.update({name: type(name, (ERRORS[_family],), {}) for name in _names.split()})
_BREAKS_THE_HANDLE = ("Error", "ErrorHost", "ErrorCommunicationError", "ErrorDeviceBusy")


class RadarSensor(enum.IntEnum):
    BGT60TR13C = 0
    BGT60ATR24C = 1


class _Strict(ctypes.Structure):
    def __init__(self, **values):
        if set(values) != {name for name, _ in self._fields_}:
            raise Misuse(f"ctypes would ignore or zero some of {sorted(values)}")
        super().__init__(**values)


class FmcwSequenceChirp(_Strict):
    _fields_ = (
        *((name, ctypes.c_double) for name in ("start_frequency_Hz", "end_frequency_Hz")),
        ("sample_rate_Hz", ctypes.c_float),
        *((name, ctypes.c_uint32) for name in ("num_samples", "rx_mask", "tx_mask", "tx_power_level")),
        *((name, ctypes.c_int32) for name in ("lp_cutoff_Hz", "hp_cutoff_Hz")),
        ("if_gain_dB", ctypes.c_int8),
    )


class FmcwSimpleSequenceConfig(_Strict):
    _fields_ = (
        *((name, ctypes.c_float) for name in ("frame_repetition_time_s", "chirp_repetition_time_s")),
        ("num_chirps", ctypes.c_uint32),
        ("tdm_mimo", ctypes.c_bool),
        ("chirp", FmcwSequenceChirp),
    )


def _loop(period_s, repetitions, **element):
    inner = SimpleNamespace(contents=SimpleNamespace(**element))
    return SimpleNamespace(repetition_time_s=period_s, num_repetitions=repetitions, sub_sequence=inner)


def _sequence(config):
    burst = _loop(config.chirp_repetition_time_s, config.num_chirps, chirp=config.chirp)
    return SimpleNamespace(loop=_loop(config.frame_repetition_time_s, 0, loop=burst), config=config)


def _accepted(asked):
    """Validated and rounded, as the SDK does."""
    config = FmcwSimpleSequenceConfig.from_buffer_copy(asked)
    chirp = config.chirp
    sampling_s = chirp.num_samples / max(chirp.sample_rate_Hz, 1)
    rules = {
        "ErrorRfOutOfRange": all(
            58e9 <= f <= 63.5e9 for f in (chirp.start_frequency_Hz, chirp.end_frequency_Hz)
        ),
        "ErrorTxPowerOutOfRange": chirp.tx_power_level <= 31,
        "ErrorIfGainOutOfRange": 18 <= chirp.if_gain_dB <= 60,
        "ErrorSamplerateOutOfRange": 78_201 <= chirp.sample_rate_Hz <= 4e6,
        "ErrorNumSamplesOutOfRange": 1 <= chirp.num_samples <= 4095,
        "ErrorNumChirpsNotAllowed": config.num_chirps >= 1,
        "ErrorRxAntennaCombinationNotAllowed": 1 <= chirp.rx_mask <= 7,
        "ErrorTxAntennaModeNotAllowed": chirp.tx_mask <= 1 and not config.tdm_mimo,
        "ErrorChirpRateOutOfRange": config.chirp_repetition_time_s >= sampling_s + 7.7125e-6,
        "ErrorFrameRateOutOfRange": config.frame_repetition_time_s
        >= config.num_chirps * config.chirp_repetition_time_s,
    }
    for name, holds in rules.items():
        if not holds:
            raise ERRORS[name]()
    chirp.if_gain_dB = min((18, 23, 28, *range(30, 61, 5)), key=lambda gain: abs(gain - chirp.if_gain_dB))
    chirp.sample_rate_Hz = 80e6 / round(80e6 / chirp.sample_rate_Hz)
    config.chirp_repetition_time_s -= 0.1e-6
    config.frame_repetition_time_s *= 0.99962
    return config


class FakeBoard:
    """`frames` are (rx, chirps, samples) counts, by default noise. `paced` reads take real time."""

    def __init__(self, port, frames=None, paced=False):
        self.port, self.paced = Path(port), paced
        self.frames = None if frames is None else iter(frames)
        self.sensor_type = RadarSensor.BGT60TR13C
        self.calls, self.handles = [], []
        self.failed_reads = 0
        self._failures = {}
        self._rng = np.random.default_rng(0)
        self.plug_in()

    def plug_in(self):
        self.port.touch()

    def unplug(self):
        """Removing the port from another process does the same."""
        self.port.unlink()
        for handle in self.handles:
            handle.broken = True

    def fail(self, call, error_name, times=1):
        """The next `times` calls of open, configure, start, stop, read or close raise the error."""
        self._failures[call] = itertools.chain(
            self._failures.get(call, ()), itertools.repeat(error_name, times)
        )

    def install(self, monkeypatch=None):
        device = type("DeviceFmcw", (_Device,), {"board": self})
        contents = {
            "ifxradarsdk": {"get_version_full": lambda: "3.6.4+fake"},
            "ifxradarsdk.common": {},
            "ifxradarsdk.common.exceptions": ERRORS,
            "ifxradarsdk.common.common_types": {"RadarSensor": RadarSensor},
            "ifxradarsdk.fmcw": {"DeviceFmcw": device},
            "ifxradarsdk.fmcw.types": {c.__name__: c for c in (FmcwSequenceChirp, FmcwSimpleSequenceConfig)},
        }
        modules = {name: ModuleType(name) for name in contents}
        for name, module in modules.items():
            vars(module).update(contents[name])
            parent, _, child = name.rpartition(".")
            if parent:
                setattr(modules[parent], child, module)
            if monkeypatch:
                monkeypatch.setitem(sys.modules, name, module)
            else:
                sys.modules[name] = module
        (monkeypatch.setattr if monkeypatch else setattr)(reader_process, "ReaderProcess", in_this_process)
        return self

    def next_failure(self, call):
        self.calls.append(call)
        return next(self._failures.get(call, iter(())), None)

    def next_counts(self, shape):
        return np.rint(self._rng.normal(1800, 2, shape)) if self.frames is None else next(self.frames, None)


class _Device:
    board: FakeBoard

    def __init__(self, uuid=None, port=None, sensor_type=None, handle=None):
        if uuid or not port:
            raise Misuse("uuid= can crash the process, and a search probes every port and broadcasts")
        port.encode("ascii")
        if self.board.handles:
            raise Misuse("two handles on one port corrupt each other")
        self.closed = self.broken = self.running = self.out_of_step = False
        self.config, self.due_s = None, 0.0
        if Path(port) != self.board.port.resolve() or not self.board.port.exists():
            raise ERRORS["ErrorNoDevice"]()
        self._call("open")
        self.board.handles.append(self)

    def _call(self, call):
        if self.closed:
            raise ERRORS["ErrorArgumentNull"]()
        name = self.board.next_failure(call)
        if not name and (self.broken or not self.board.port.exists()):
            name = "Error" if call == "read" else "ErrorCommunicationError"
        if name:
            self.broken |= name in _BREAKS_THE_HANDLE
            raise ERRORS[name](name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if not self.closed:
            self.board.handles.remove(self)
            try:
                self._call("close")
            finally:
                self.closed = True

    create_simple_sequence = staticmethod(_sequence)

    def set_acquisition_sequence(self, sequence):
        self._call("configure")
        self.config, self.running = _accepted(sequence.config), False

    def get_acquisition_sequence(self):
        return _sequence(self.config)

    def get_sensor_type(self):
        return self.board.sensor_type

    def get_sensor_information(self):
        return {"description": f"{self.board.sensor_type.name} FMCW Radar Sensor"}

    def get_board_uuid(self):
        return UUID

    def start_acquisition(self):
        if not self.running:
            self._call("start")
            self.running, self.out_of_step, self.due_s = True, False, time.monotonic()

    def stop_acquisition(self):
        if self.running:
            self._call("stop")
            self.running = False

    def get_next_frame(self, timeout_ms=None):
        timeout_s = ctypes.c_uint16(timeout_ms or 10_000).value / 1000
        if timeout_s < 1:
            raise Misuse("polling with short timeouts leaks a buffer each time")
        self.start_acquisition()
        chirp = self.config.chirp
        try:
            self._call("read")
            counts = self.board.next_counts(
                (bin(chirp.rx_mask).count("1"), self.config.num_chirps, chirp.num_samples)
            )
            if counts is None:
                time.sleep(timeout_s * self.board.paced)
                raise ERRORS["ErrorTimeout"]()
        except GeneralError:
            self.board.failed_reads += 1
            self.out_of_step = True
            raise
        self.due_s += self.config.frame_repetition_time_s
        time.sleep(max(0, self.due_s - time.monotonic()) * self.board.paced)
        if self.out_of_step:
            counts = np.roll(counts, counts.size // 3 + 1)
        return [counts.astype(np.float32) * np.float32(2) / np.float32(4095) - np.float32(1)]
