"""calibration.json in the state folder, and whether it holds for the sensor at hand."""

from __future__ import annotations

from pathlib import Path

from radard.common.atomic import make_folder, write_atomically
from radard.common.errors import InputError
from radard.config import Config
from radard.decisions.calibration import VERSION, Calibration
from radard.recordings.json_file import NewerFile, read_versioned
from radard.sensor.placement import Placement

CALIBRATION_FILE = "calibration.json"
REHEARSAL_BOARD = "rehearsal"  # a board on SPI has no id either, so None would pass for it


def load_calibration(state_dir: Path) -> Calibration | None:
    path = state_dir / CALIBRATION_FILE
    if not path.exists():
        return None
    return read_versioned(Calibration, path, VERSION)


def prepare_to_save(state_dir: Path) -> None:
    """Fails now, and not after five minutes of work. A damaged calibration may be replaced."""
    try:
        make_folder(state_dir)
        probe = state_dir / f".{CALIBRATION_FILE}.probe"
        write_atomically(probe, b"")
        probe.unlink()
        load_calibration(state_dir)
    except PermissionError:
        raise InputError(f"{state_dir}: permission denied: run this with sudo") from None
    except NewerFile:
        raise
    except InputError:
        return


def save_calibration(state_dir: Path, calibration: Calibration) -> Path:
    prepare_to_save(state_dir)
    path = state_dir / CALIBRATION_FILE
    write_atomically(path, calibration.model_dump_json().encode())
    return path


def fitting_calibration(
    config: Config, board_id: str | None, any_board: bool = False, is_simulated: bool = False
) -> Calibration | None:
    """None where there is none. Raises InputError for one that must not be used."""
    calibration = load_calibration(config.state_dir)
    if calibration is None:
        return None
    is_rehearsed = calibration.board_id == REHEARSAL_BOARD
    if is_rehearsed and config.source.is_live and not is_simulated:
        misfit = "it is of a simulated room"
    elif calibration.board_id != board_id and not (any_board or is_rehearsed):
        misfit = f"it is of board {calibration.board_id or 'unknown'}, and this is {board_id or 'unknown'}"
    elif config.mounting.has_changed_from(calibration.declared):
        misfit = "the config's mounting has changed since"
    else:
        return calibration
    raise InputError(
        f"{config.state_dir / CALIBRATION_FILE} is not used, because {misfit}: run radard calibrate"
    )


def placement_in_force(config: Config, board_id: str | None) -> Placement:
    """The calibrated one, or else the config's."""
    try:
        calibration = fitting_calibration(config, board_id)
    except (InputError, OSError):
        calibration = None
    return calibration.placement if calibration else config.mounting.to_placement()


def with_calibrated_profile(config: Config) -> Config:
    """The profile is the room's need, whatever the board. A calibration's faults are told elsewhere."""
    try:
        calibration = load_calibration(config.state_dir)
    except (InputError, OSError):
        return config
    if calibration is None or calibration.profile is None or not may_replace_profile(config):
        return config
    return config.model_copy(
        update={"radar": config.radar.model_copy(update={"profile": calibration.profile})}
    )


def may_replace_profile(config: Config) -> bool:
    """`room` has the band of `study` and shorter bursts. Any other choice may have been the law's."""
    return config.radar.model_dump(exclude_none=True) == {"profile": "study"}
