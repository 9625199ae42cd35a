"""A MuJoCo humanoid whose muscles are springs, with a floor, a wall and a toilet to fall against.

Segment lengths and masses are the usual anthropometric shares of 1.70 m and 70 kg. Every hinge is 0 in
a neutral stance, and positive in flexion or away from the body.
"""

from __future__ import annotations

from functools import lru_cache

import mujoco

from radard.sim.motion.clip import RATE_HZ

STATURE_M = 1.70
STEPS_PER_SAMPLE = 3


def _hinge(name: str, axis: str, range_deg: str, stiffness_nm_per_rad: float) -> str:
    return f'<joint name="{name}" axis="{axis}" range="{range_deg}" stiffness="{stiffness_nm_per_rad}"/>'


def _arm(side: str, x: int) -> str:
    return f"""
    <body pos="{0.18 * x} 0 .2"> <site name="{side}_shoulder"/>
      {_hinge(f"{side}_shoulder", "1 0 0", "-55 165", 30)}
      {_hinge(f"{side}_arm_out", f"0 {-x} 0", "-15 120", 30)}
      {_hinge(f"{side}_arm_twist", f"0 0 {x}", "-60 80", 10)}
      <geom fromto="0 0 0 {0.03 * x} 0 -.3" size=".048" mass="2"/>
      <body pos="{0.03 * x} 0 -.3"> <site name="{side}_elbow"/>
        {_hinge(f"{side}_elbow", "1 0 0", "0 140", 20)}
        <geom fromto="0 0 0 0 .05 -.33" size=".036" mass="1.5"/>
        <site name="{side}_hand" pos="0 .05 -.33"/>
      </body>
    </body>"""


def _leg(side: str, x: int) -> str:
    return f"""
    <body pos="{0.09 * x} 0 -.02"> <site name="{side}_hip"/>
      {_hinge(f"{side}_hip", "1 0 0", "-20 115", 200)}
      {_hinge(f"{side}_leg_out", f"0 {-x} 0", "-15 40", 200)}
      {_hinge(f"{side}_leg_twist", f"0 0 {x}", "-40 35", 60)}
      <geom fromto="0 0 -.03 0 0 -.39" size=".068" mass="7.5"/>
      <body pos="0 0 -.41"> <site name="{side}_knee"/>
        {_hinge(f"{side}_knee", "-1 0 0", "0 140", 200)}
        <geom fromto="0 0 0 0 0 -.38" size=".05" mass="3.2"/>
        <body name="{side}_foot" pos="0 0 -.41"> <site name="{side}_ankle"/>
          {_hinge(f"{side}_ankle", "1 0 0", "-50 30", 150)}
          <geom fromto="0 -.04 -.035 0 .15 -.035" size=".035" mass="1"/>
        </body>
      </body>
    </body>"""


@lru_cache(maxsize=None)
def humanoid() -> mujoco.MjModel:
    """Shared: copy it before changing it. The wall and the toilet wait under the floor until needed."""
    return mujoco.MjModel.from_xml_string(f"""
    <mujoco>
      <option timestep="{1 / RATE_HZ / STEPS_PER_SAMPLE}" integrator="implicitfast" tolerance="1e-4"/>
      <size memory="1M"/>
      <default>
        <joint armature=".02"/>
        <geom type="capsule" contype="1" conaffinity="0" solref=".025 1"/>
        <default class="room"> <geom type="box" contype="0" conaffinity="1" priority="1"/> </default>
      </default>
      <worldbody>
        <geom class="room" name="floor" type="plane" size="5 5 1"/>
        <body name="wall" mocap="true" pos="0 -9 -9">
          <geom class="room" type="plane" size="5 5 1" zaxis="0 1 0" friction=".15"/>
        </body>
        <body name="toilet" mocap="true" pos="0 0 -9">
          <geom class="room" pos="0 -.05 -.25" size=".17 .2 .25" friction=".3"/>
          <geom class="room" pos="0 -.33 .15" size=".2 .08 .2" friction=".3"/>
        </body>
        <body name="pelvis" pos="0 0 .91"> <freejoint/> <site name="pelvis"/>
          <geom fromto="-.06 0 0 .06 0 0" size=".1" mass="11"/>
          <body name="trunk" pos="0 0 .09">
            {_hinge("waist", "-1 0 0", "-15 45", 250)}
            {_hinge("waist_lean", "0 1 0", "-25 25", 250)}
            {_hinge("waist_twist", "0 0 1", "-35 35", 100)}
            <geom fromto="-.04 0 .07 .04 0 .07" size=".1" mass="9"/>
            <body name="chest" pos="0 0 .19"> <site name="chest" pos="0 0 .05"/>
              {_hinge("back", "-1 0 0", "-10 25", 250)}
              <geom fromto="-.06 0 .09 .06 0 .09" size=".11" mass="14.5"/>
              <body pos="0 0 .26"> <site name="neck"/>
                {_hinge("neck", "-1 0 0", "-45 50", 25)}
                {_hinge("neck_lean", "0 1 0", "-35 35", 25)}
                <geom type="sphere" pos="0 .01 .145" size=".1" mass="5.1"/>
                <site name="head" pos="0 .01 .145"/>
              </body>
              {_arm("left", -1)} {_arm("right", 1)}
            </body>
          </body>
          {_leg("left", -1)} {_leg("right", 1)}
        </body>
      </worldbody>
    </mujoco>""")
