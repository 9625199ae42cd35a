"""Chirp settings, and the physics that follows from them."""

from __future__ import annotations

from dataclasses import dataclass, replace

LIGHT_SPEED_M_S = 299_792_458.0
ADC_MAX_COUNTS = 4095
UNSAMPLED_SWEEP_S = 3.11e-6  # the ramp runs this much longer than the ADC samples it


@dataclass(frozen=True)
class RadarProfile:
    """Antennas are numbered from 1, as on the chip."""

    start_frequency_hz: float = 59.5e9
    end_frequency_hz: float = 61.5e9
    samples_per_chirp: int = 128
    chirps_per_frame: int = 64
    sample_rate_hz: float = 1e6
    chirp_period_s: float = 250e-6
    frame_period_s: float = 0.05
    rx_antennas: tuple[int, ...] = (1, 2, 3)
    tx_power_level: int = 31
    if_gain_db: int = 35
    high_pass_hz: int = 80_000
    low_pass_hz: int = 500_000

    @property
    def frame_shape(self) -> tuple[int, int, int]:
        return len(self.rx_antennas), self.chirps_per_frame, self.samples_per_chirp

    @property
    def wavelength_m(self) -> float:
        return 2 * LIGHT_SPEED_M_S / (self.start_frequency_hz + self.end_frequency_hz)

    @property
    def sampled_bandwidth_hz(self) -> float:
        sampling_s = self.samples_per_chirp / self.sample_rate_hz
        sweep_hz = abs(self.end_frequency_hz - self.start_frequency_hz)
        return sweep_hz * sampling_s / (sampling_s + UNSAMPLED_SWEEP_S)

    @property
    def range_bin_m(self) -> float:
        return LIGHT_SPEED_M_S / (2 * self.sampled_bandwidth_hz)

    @property
    def reach_m(self) -> float:
        return self.range_bin_m * self.samples_per_chirp / 2

    @property
    def speed_bin_m_s(self) -> float:
        return self.wavelength_m / (2 * self.chirps_per_frame * self.chirp_period_s)

    @property
    def max_speed_m_s(self) -> float:
        return self.wavelength_m / (4 * self.chirp_period_s)


# Under 61.56 GHz, and off for 16.5 ms in any 33 ms, as the US rule for that band asks.
DEFAULT_PROFILE = RadarProfile()
_ROOM = RadarProfile(start_frequency_hz=59.75e9, end_frequency_hz=61.75e9, chirp_period_s=300e-6)
PROFILES = {
    "room": _ROOM,
    "study": replace(_ROOM, samples_per_chirp=64, chirps_per_frame=128),
    "short-burst": RadarProfile(chirps_per_frame=48, chirp_period_s=300e-6),
}
