"""A stick figure in BVH, with the joint names that the captured clips have."""

import numpy as np


def _chain(*joints):
    (name, offset), *rest = joints
    if name == "end":
        return f"End Site {{\nOFFSET {offset}\n}}\n"
    return f"JOINT {name} {{\nOFFSET {offset}\nCHANNELS 0\n{_chain(*rest)}}}\n"


def write_figure(path, hip_cm, yaw_deg=0.0, rate_hz=24):
    """Rigid, facing +z before `yaw_deg`, right hand at the mouth. `hip_cm` is (frames, xyz)."""
    limbs = _chain(("chest", "0 32 0"), ("neck", "0 22 0"), ("head", "0 7 0"), ("end", "0 16 0"))
    for side, x, forearm in (("l", 1, "0 -23 0"), ("r", -1, "8 25 10")):
        arm = (f"{side}Shldr", f"{15 * x} 50 0"), (f"{side}ForeArm", "0 -28 0"), (f"{side}Hand", forearm)
        leg = (f"{side}Thigh", f"{9 * x} 0 0"), (f"{side}Shin", "0 -37 0"), (f"{side}Foot", "0 -43 0")
        limbs += _chain(*arm, ("end", "0 0 10")) + _chain(*leg, ("end", "0 -5 14"))
    frames = "\n".join(f"{x} {y} {z} {yaw_deg}" for x, y, z in np.asarray(hip_cm))
    path.write_text(
        "HIERARCHY\nROOT hip {\nOFFSET 0 0 0\n"
        f"CHANNELS 4 Xposition Yposition Zposition Yrotation\n{limbs}}}\n"
        f"MOTION\nFrames: {len(hip_cm)}\nFrame Time: {1 / rate_hz}\n{frames}\n"
    )
