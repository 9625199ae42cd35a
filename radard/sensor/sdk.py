"""Loads Infineon's ifxradarsdk, and puts a profile into its terms."""

from __future__ import annotations

from typing import Any

from radard.sensor.profile import RadarProfile
from radard.sensor.source import SourceUnavailable


def load_sdk() -> Any:
    try:
        import ifxradarsdk
        import ifxradarsdk.common.common_types
        import ifxradarsdk.common.exceptions
        import ifxradarsdk.fmcw
        import ifxradarsdk.fmcw.types
    except ModuleNotFoundError:
        raise SourceUnavailable(
            "Infineon's ifxradarsdk 3.5 or later is not installed, and is not on PyPI: install it from "
            "Infineon's Radar Development Kit into radard's Python (docs/install.md). "
            "A board on the 40-pin header needs no SDK: set source.type to spi. Or try `radard demo`"
        ) from None
    except (ImportError, OSError) as error:
        raise SourceUnavailable(
            f"ifxradarsdk does not load ({error}): "
            "install one built for this processor and system (docs/install.md)"
        ) from None
    return ifxradarsdk


def configure(sdk: Any, device: Any, profile: RadarProfile) -> RadarProfile:
    """Sets the profile, and returns what the sensor has rounded it to."""
    chirp = sdk.fmcw.types.FmcwSequenceChirp(
        start_frequency_Hz=profile.start_frequency_hz,
        end_frequency_Hz=profile.end_frequency_hz,
        sample_rate_Hz=profile.sample_rate_hz,
        num_samples=profile.samples_per_chirp,
        rx_mask=sum(1 << (antenna - 1) for antenna in profile.rx_antennas),
        tx_mask=1,
        tx_power_level=profile.tx_power_level,
        lp_cutoff_Hz=profile.low_pass_hz,
        hp_cutoff_Hz=profile.high_pass_hz,
        if_gain_dB=profile.if_gain_db,
    )
    config = sdk.fmcw.types.FmcwSimpleSequenceConfig(
        frame_repetition_time_s=profile.frame_period_s,
        chirp_repetition_time_s=profile.chirp_period_s,
        num_chirps=profile.chirps_per_frame,
        tdm_mimo=False,
        chirp=chirp,
    )
    device.set_acquisition_sequence(device.create_simple_sequence(config))
    return _profile_of(device.get_acquisition_sequence())


def _profile_of(sequence: Any) -> RadarProfile:
    burst = sequence.loop.sub_sequence.contents.loop
    chirp = burst.sub_sequence.contents.chirp
    return RadarProfile(
        start_frequency_hz=chirp.start_frequency_Hz,
        end_frequency_hz=chirp.end_frequency_Hz,
        samples_per_chirp=chirp.num_samples,
        chirps_per_frame=burst.num_repetitions,
        sample_rate_hz=chirp.sample_rate_Hz,
        chirp_period_s=burst.repetition_time_s,
        frame_period_s=sequence.loop.repetition_time_s,
        rx_antennas=tuple(antenna for antenna in (1, 2, 3) if chirp.rx_mask >> (antenna - 1) & 1),
        tx_power_level=chirp.tx_power_level,
        if_gain_db=chirp.if_gain_dB,
        high_pass_hz=chirp.hp_cutoff_Hz,
        low_pass_hz=chirp.lp_cutoff_Hz,
    )
