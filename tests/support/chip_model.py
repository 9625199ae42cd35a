"""A BGT60TR13C at the level of its registers and pins, from the data sheet V2.4.9, whose sections are cited.

It shares nothing with the driver: shapes and times come from the registers that it is sent. Like the
reader it needs no numpy, so it can stand in the reader's process while that is measured.
"""

import functools
import mmap
import random
import time

MAIN, ADC0, CHIP_ID, PACR1, PACR2, SFCTL, CSU1_1 = 0x00, 0x01, 0x02, 0x04, 0x05, 0x06, 0x11
CCR0, CCR1, CCR2, CCR3, PLL1_2, PLL1_3, PLL1_7, FSTAT, FIFO = (
    0x2C,
    0x2D,
    0x2E,
    0x2F,
    0x32,
    0x33,
    0x37,
    0x5F,
    0x60,
)
AFTER_RESET = {MAIN: 0x1E0000, ADC0: 0x0A0200, SFCTL: 0xA10000}
FIFO_WORDS = 8192
CLOCK_HZ = 80e6


class ModelClock:
    """Stands in for the module `time`, and passes only in sleeps. `stalls` gives pauses, by time."""

    def __init__(self):
        self.now_s, self.stalls = time.monotonic(), {}

    def monotonic(self):
        return self.now_s

    def sleep(self, duration_s):
        self.now_s += duration_s + 50e-6  # the kernel's timer slack
        for at_s in [at_s for at_s in self.stalls if at_s <= self.now_s]:
            self.now_s += self.stalls.pop(at_s)


def packed(counts):
    """(rx, chirps, samples) counts, as the FIFO holds them (5.2)."""
    first, second = counts.transpose(1, 2, 0).reshape(-1, 2).astype(">u4").T
    return (first << 12 | second).astype(">u4").view("u1").reshape(-1, 4)[:, 1:].tobytes()


class Film:
    """A scene from a file of packed frames, which plays over and over whether or not the chip is looking."""

    def __init__(self, path, period_s):
        with open(path, "rb") as file:
            self._frames = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        self._period_s, self._began_s = period_s, None

    def __call__(self, at_s, shape):
        self._began_s = self._began_s or at_s
        size = shape[0] * shape[1] * shape[2] * 3 // 2
        offset = round((at_s - self._began_s) / self._period_s) * size % len(self._frames)
        return self._frames[offset : offset + size]


def bits(value, high, low):
    return value >> low & (1 << high - low + 1) - 1


def timer_cycles(count, exponent):
    return count * 2**exponent * 8 + exponent + 3 if count else 1


@functools.lru_cache
def pattern_bytes(samples):
    """x^12 + x^11 + x^10 + x^4 + 1 (10.1)."""
    state, digits = 1, []
    for _ in range(samples):
        digits.append(f"{state:03x}")
        state = state >> 1 | bin(state & 0b1_0000_0111).count("1") % 2 << 11
    return bytes.fromhex("".join(digits))


class Sequence:
    """Frames from FRAME_START on (3.3, 4.12 to 4.17), in cycles."""

    def __init__(self, register):
        ccr0, ccr1, ccr2, ccr3 = (register(address) for address in (CCR0, CCR1, CCR2, CCR3))
        antennas = bin(bits(register(CSU1_1), 22, 20)).count("1")
        self.shape = antennas, bits(ccr2, 23, 12) + 1, bits(register(PLL1_3), 11, 0)
        self.max_frames = bits(ccr2, 11, 0)
        self.sample = bits(register(ADC0), 23, 14)
        pll_lock = sum(timer_cycles(bits(ccr, 21, 14), bits(ccr, 23, 22)) for ccr in (ccr0, ccr3))
        wake_up = timer_cycles(bits(register(MAIN), 11, 4), bits(register(MAIN), 15, 12))
        back_from = (0, pll_lock, wake_up + pll_lock)

        def pause(value):
            return timer_cycles(bits(value, 18, 11), bits(value, 23, 19)) + back_from[bits(value, 10, 9)]

        start, ramp, end = (
            bits(ccr1, 8, 0) * 8 + 10,
            bits(register(PLL1_2), 13, 0) * 8,
            bits(ccr0, 8, 0) * 8 + 5,
        )
        shape = start + ramp + end + 2 + bits(register(PACR2), 16, 8) + 1 + 2
        to_first_sample = bits(ccr3, 8, 0) * 8 + bits(ccr3, 13, 9) * 8 + 1
        assert to_first_sample + self.shape[2] * self.sample <= start + ramp, "it samples past the ramp's end"
        self.lead = back_from[2] + to_first_sample
        self.chirp = shape + pause(register(PLL1_7))
        self.frame = (self.shape[1] - 1) * self.chirp + shape + pause(ccr1)
        self.frame_words = antennas * self.shape[1] * self.shape[2] // 2

    def words_after(self, cycles):
        antennas, chirps, samples = self.shape
        frames, cycles = divmod(max(int(cycles) - self.lead, 0), self.frame)
        if 0 < self.max_frames <= frames:
            return self.max_frames * self.frame_words
        whole, cycles = divmod(cycles, self.chirp)
        taken = min(whole * samples + min(cycles // self.sample, samples), chirps * samples)
        return frames * self.frame_words + taken * antennas // 2


class ChipModel:
    """`scene(at_s, shape)` gives a frame's packed samples. The other attributes are faults to set."""

    def __init__(self, scene, clock=time):
        self.scene, self.clock = scene, clock
        self.chip_id = 0x000303
        self.crystal_error = 0.0
        self.miso_stuck_at = None  # 0 or 1
        self.is_looped_back = False
        self.clean_up_to_hz = 50e6  # above it, the wires flip bits
        self.noisy_bit_share = 1e-4
        self.glitches = {}  # by the number of the transfer: "clock", "mosi" or "miso"
        self.transfers = self.overflows = 0
        self._random = random.Random(0)
        self._reset_level, self._has_been_reset = None, False
        self.power_cycle()

    @property
    def is_chirping(self):
        self._fill()
        return self.sequence is not None and not self._has_overflowed

    def power_cycle(self):
        self.registers = dict(AFTER_RESET)
        self._has_clock_error = False
        self._reset_fifo()

    def set_reset_line(self, level):
        if level and self._reset_level == 0:  # 5.9
            self._has_been_reset = True
            self.power_cycle()
        self._reset_level = level

    def transfer(self, sent, clock_hz):
        """Everything under one select."""
        self.transfers += 1
        glitch = self.glitches.pop(self.transfers, None)
        if self.is_looped_back:
            return sent
        if not (self._reset_level and self._has_been_reset):
            return b"\xff" * len(sent)  # MISO is pulled up
        if glitch == "mosi":
            sent = sent[:3] + bytes([sent[3] ^ 1]) + sent[4:]
        self._fill()
        is_fast = bits(self.registers[SFCTL], 16, 16)
        has_fifo_error = self._has_overflowed or self._has_underflowed
        status = bytes([0xF0 | has_fifo_error << 3 | is_fast << 2 | self._has_clock_error])  # 4.24
        if sent[0] == 0xFF:
            assert sent[:3] == bytes((0xFF, FIFO << 1, 0)), "only unbounded reads of the FIFO are modelled"
            if glitch == "clock":  # 5.8: a word is discarded
                self._read += 1
            reply = status + bytes(3) + self._read_fifo((len(sent) - 4) // 3, 8 * len(sent) / clock_hz)
            self._has_clock_error |= (len(sent) - 4) % 3 != 0
        else:
            reply = status + self._register(sent[0] >> 1).to_bytes(3, "big") + bytes(len(sent))
            if sent[0] & 1 and len(sent) >= 4:
                self._write(sent[0] >> 1, int.from_bytes(sent[1:4], "big"))
            self._has_clock_error |= len(sent) != 4
        self._has_clock_error |= glitch == "clock"
        return self._over_the_wire(reply.ljust(len(sent), b"\0")[: len(sent)], clock_hz, is_fast, glitch)

    def _over_the_wire(self, reply, clock_hz, is_fast, glitch):
        if self.miso_stuck_at is not None:
            return bytes([0xFF * self.miso_stuck_at]) * len(reply)
        is_mistimed = is_fast != (clock_hz >= 25e6)  # 4.8
        if not (is_mistimed or glitch == "miso" or clock_hz > self.clean_up_to_hz):
            return reply
        value, size = int.from_bytes(reply, "big"), 8 * len(reply)
        if is_mistimed:
            value = (value << 1) % 2**size if is_fast else value >> 1 | 1 << size - 1
        if glitch == "miso":
            value ^= 1 << size - 2
        if clock_hz > self.clean_up_to_hz:
            for _ in range(int(size * self.noisy_bit_share + self._random.random())):
                value ^= 1 << self._random.randrange(size)
        return value.to_bytes(len(reply), "big")

    def _register(self, address):
        if address == FSTAT:  # 4.23
            held = self._written - self._read
            flags = (self._has_overflowed, held == FIFO_WORDS, held > bits(self.registers[SFCTL], 12, 0))
            flags += (held == 0, self._has_underflowed, False, self._has_clock_error)
            unreliable_count = self._random.getrandbits(14) if self.sequence else held
            return sum(flag << 23 - index for index, flag in enumerate(flags)) | unreliable_count
        return self.chip_id if address == CHIP_ID else self.registers.get(address, 0)

    def _write(self, address, value):
        self.registers[address] = value & ~0xF if address == MAIN else value
        if address != MAIN:
            return
        if value & 0x2:  # 5.10
            self.power_cycle()
        elif value & 0x8:
            self._reset_fifo()
        elif value & 0x4:
            self.sequence = None
        elif value & 0x1 and self.sequence is None and bits(self._register(PACR1), 23, 23):
            self.sequence = Sequence(self._register)
            self._began_s, self._is_testing = self.clock.monotonic(), bits(self.registers[SFCTL], 17, 17)
            self._cycles_per_s = CLOCK_HZ * (1 + self.crystal_error)

    def _reset_fifo(self):
        self.sequence, self._frame = None, (None, b"")
        self._written = self._read = 0
        self._has_overflowed = self._has_underflowed = False

    def _fill(self):
        """An overflow halts the sequencer, until a reset (3.3.1)."""
        if self.sequence and not self._has_overflowed:
            due = self.sequence.words_after((self.clock.monotonic() - self._began_s) * self._cycles_per_s)
            self._written = min(due, self._read + FIFO_WORDS)
            self._has_overflowed = due > self._written
            self.overflows += self._has_overflowed

    def _read_fifo(self, words, takes_s):
        """Stricter than the chip, in that words which arrive during the burst don't count as there."""
        there = max(min(words, self._written - self._read), 0)
        self._has_underflowed |= there < words
        data, end = b"", self._read + there
        while self._read < end:
            index, word = divmod(self._read, self.sequence.frame_words)
            part = self._frame_bytes(index)[3 * word : 3 * (word + end - self._read)]
            data, self._read = data + part, self._read + len(part) // 3
        self.clock.sleep(takes_s)
        return data + b"\xff" * 3 * (words - there)  # 5.1

    def _frame_bytes(self, index):
        sequence = self.sequence
        if self._frame[0] != index:
            if self._is_testing:
                assert (sequence.shape[0], index) == (1, 0), "the data sheet leaves any other pattern open"
                data = pattern_bytes(2 * sequence.frame_words)
            else:
                at_s = self._began_s + (sequence.lead + index * sequence.frame) / self._cycles_per_s
                data = self.scene(at_s, sequence.shape)
            assert len(data) == 3 * sequence.frame_words
            self._frame = index, data
        return self._frame[1]
