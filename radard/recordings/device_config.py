"""Infineon's config.json, to and from a RadarProfile."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any, List, Literal

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, model_validator

from radard.common.errors import InputError
from radard.recordings.json_file import checked, read_json_object
from radard.sensor.profile import LIGHT_SPEED_M_S, RadarProfile


class _Common(BaseModel):
    """The defaults are the SDK's."""

    model_config = ConfigDict(allow_inf_nan=False)

    rx_antennas: List[int]
    tx_antennas: List[int] = [1]
    mimo_mode: Literal["off"] = "off"
    tx_power_level: int = Field(ge=0, le=31)
    if_gain_dB: int = Field(ge=0, le=100)
    frame_repetition_time_s: float = Field(ge=1e-3, le=10)
    sample_rate_Hz: float = Field(1e6, ge=5e4, le=4.1e6)
    hp_cutoff_Hz: int = Field(80_000, ge=0, le=10**7)
    aaf_cutoff_Hz: int = Field(500_000, ge=0, le=10**7)


class _SingleShape(_Common):
    start_frequency_Hz: float = Field(
        validation_alias=AliasChoices("start_frequency_Hz", "lower_frequency_Hz"), ge=57e9, le=64e9
    )
    end_frequency_Hz: float = Field(
        validation_alias=AliasChoices("end_frequency_Hz", "upper_frequency_Hz"), ge=57e9, le=64e9
    )
    num_samples_per_chirp: int = Field(ge=8, le=4096)
    num_chirps_per_frame: int = Field(ge=4, le=4096)
    chirp_repetition_time_s: float = Field(ge=1e-6, le=0.1)

    @model_validator(mode="after")
    def _is_a_bgt60tr13c_sweeping_up(self) -> _SingleShape:
        if self.end_frequency_Hz - self.start_frequency_Hz < 1e7:
            raise ValueError("end_frequency_Hz must be at least 10 MHz above start_frequency_Hz")
        if not self.rx_antennas or sorted(self.rx_antennas) != sorted({1, 2, 3} & set(self.rx_antennas)):
            raise ValueError("rx_antennas must be one or more of 1, 2 and 3, each once")
        if self.tx_antennas != [1]:
            raise ValueError("tx_antennas must be [1], the BGT60TR13C's only transmitter")
        return self


class _Scene(_Common):
    range_resolution_m: float = Field(ge=0.01, le=100)
    max_range_m: float = Field(ge=0.01, le=1000)
    max_speed_m_s: float = Field(ge=0.001, le=1000)
    speed_resolution_m_s: float = Field(ge=1e-4, le=1000)
    center_frequency_Hz: float = Field(0, ge=0, le=64e9)

    def as_single_shape(self) -> dict[str, Any]:
        """As the SDK's own tools convert it, rounding both counts up to a power of two."""
        centre_hz = self.center_frequency_Hz or 60.75e9
        sweep_hz = LIGHT_SPEED_M_S / (2 * self.range_resolution_m)
        return {
            **self.model_dump(),
            "start_frequency_Hz": centre_hz - sweep_hz / 2,
            "end_frequency_Hz": centre_hz + sweep_hz / 2,
            "num_samples_per_chirp": _power_of_two_from(2 * self.max_range_m / self.range_resolution_m),
            "num_chirps_per_frame": _power_of_two_from(2 * self.max_speed_m_s / self.speed_resolution_m_s),
            "chirp_repetition_time_s": LIGHT_SPEED_M_S / (4 * centre_hz * self.max_speed_m_s),
        }


class _Chirp(BaseModel):
    model_config = ConfigDict(extra="allow")

    type: Literal["chirp"]
    num_samples: int
    rx_mask: int = Field(ge=1, le=7)
    tx_mask: int = Field(ge=1, le=1)
    lp_cutoff_Hz: int = 500_000


class _Loop(BaseModel):
    type: Literal["loop"]
    num_repetitions: int
    repetition_time_s: float


class _ChirpLoop(_Loop):
    sequence: List[_Chirp] = Field(min_length=1, max_length=1)


class _FrameLoop(_Loop):
    sequence: List[_ChirpLoop] = Field(min_length=1, max_length=1)


class _Sequence(BaseModel):
    """The Fusion GUI's export: frames of one kind of chirp."""

    sequence: List[_FrameLoop] = Field(min_length=1, max_length=1)

    def as_single_shape(self) -> dict[str, Any]:
        (frames,) = self.sequence
        (chirps,) = frames.sequence
        (chirp,) = chirps.sequence
        return {
            **chirp.model_dump(),
            "num_samples_per_chirp": chirp.num_samples,
            "num_chirps_per_frame": chirps.num_repetitions,
            "chirp_repetition_time_s": chirps.repetition_time_s,
            "frame_repetition_time_s": frames.repetition_time_s,
            "rx_antennas": [antenna for antenna in (1, 2, 3) if chirp.rx_mask >> (antenna - 1) & 1],
            "aaf_cutoff_Hz": chirp.lp_cutoff_Hz,
        }


def _power_of_two_from(count: float) -> int:
    return 2 ** max(0, math.ceil(math.log2(count) - 1e-7))


_PROFILE_FIELD_OF = {
    "start_frequency_Hz": "start_frequency_hz",
    "end_frequency_Hz": "end_frequency_hz",
    "num_samples_per_chirp": "samples_per_chirp",
    "num_chirps_per_frame": "chirps_per_frame",
    "sample_rate_Hz": "sample_rate_hz",
    "chirp_repetition_time_s": "chirp_period_s",
    "frame_repetition_time_s": "frame_period_s",
    "tx_power_level": "tx_power_level",
    "if_gain_dB": "if_gain_db",
    "hp_cutoff_Hz": "high_pass_hz",
    "aaf_cutoff_Hz": "low_pass_hz",
}


def _single_shape_in(content: dict[str, Any], path: Path) -> Any:
    device = content.get("device_config")
    if device is None and "sequence" in content:
        return checked(_Sequence, content, path).as_single_shape()
    if not isinstance(device, dict) or ("fmcw_single_shape" in device) == ("fmcw_scene" in device):
        raise InputError(
            f"{path}: needs device_config, holding either fmcw_single_shape or fmcw_scene, or else sequence"
        )
    if "fmcw_scene" in device:
        return checked(_Scene, device["fmcw_scene"], path).as_single_shape()
    return device["fmcw_single_shape"]


def read_device_config(path: Path) -> RadarProfile:
    shape = checked(_SingleShape, _single_shape_in(read_json_object(path), path), path)
    values = {field: getattr(shape, key) for key, field in _PROFILE_FIELD_OF.items()}
    return RadarProfile(rx_antennas=tuple(sorted(shape.rx_antennas)), **values)


def device_config_of(profile: RadarProfile) -> dict[str, Any]:
    values = {key: getattr(profile, field) for key, field in _PROFILE_FIELD_OF.items()}
    whole = {key: round(value) if key.endswith("_Hz") else value for key, value in values.items()}
    antennas = {"rx_antennas": list(profile.rx_antennas), "tx_antennas": [1], "mimo_mode": "off"}
    return {"device_config": {"fmcw_single_shape": {**whole, **antennas}}}
