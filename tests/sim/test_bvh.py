import pytest

from radard.common.errors import InputError
from radard.sim.motion.bvh import read_bvh

ARM = """HIERARCHY
ROOT base
{
  OFFSET 9 9 9
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT slider
  {
    OFFSET 0 7 0
    CHANNELS 2 Yposition Zrotation
    End Site
    {
      OFFSET 1 0 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.5
1 2 3 0 0 0 10 0
0 0 0 90 90 0 10 90
"""


@pytest.mark.parametrize("text", [ARM, "\ufeff" + ARM.replace("\n", "\r\n").replace("  ", "\t")])
def test_rotations_compose_in_channel_order_and_positions_replace_offsets(tmp_path, text):
    (tmp_path / "arm.bvh").write_bytes(text.encode())
    capture = read_bvh(tmp_path / "arm.bvh")
    assert capture.frame_period_s == 0.5
    assert capture.positions["slider/end"][0] == pytest.approx([2, 12, 3])
    assert capture.positions["slider"][1] == pytest.approx([0, 0, 10])
    assert capture.positions["slider/end"][1] == pytest.approx([0, 0, 11])


@pytest.mark.parametrize("text", ["", "hello", ARM[:90], ARM[:-8], ARM.replace("10 90", "10 x")])
def test_a_damaged_file_is_named(tmp_path, text):
    (tmp_path / "arm.bvh").write_text(text)
    with pytest.raises(InputError, match=r"arm\.bvh is cut short"):
        read_bvh(tmp_path / "arm.bvh")
