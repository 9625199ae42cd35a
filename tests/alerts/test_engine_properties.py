"""No order of events ends a LYD without getting up or `resolve`, or swallows a second fall."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from tests.support.alerts import Room

bodies = st.integers(1, 3)


class AnyOrder(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.room = Room()
        self.down = {}  # the body of each incident that must still be active

    def _listed(self, index):
        incidents = self.room.engine.incidents
        return incidents[index % len(incidents)].id

    @rule(body=bodies)
    def fall(self, body):
        earlier = {alarm.incident for _, alarm in self.room.alarms}
        self.room.fall(body)
        (opened,) = (
            each for each in self.room.engine.incidents if each.id not in earlier and each.body == body
        )
        assert ("LYD", opened.id) in [alarm[:2] for _, alarm in self.room.alarms]
        assert opened.active and not opened.acknowledged
        self.down[opened.id] = body

    @rule(body=bodies)
    def get_up(self, body):
        self.room.get_up(body)
        self.room.wait()
        for incident in [incident for incident, fallen in self.down.items() if fallen == body]:
            assert ("GTU", incident) in [alarm[:2] for _, alarm in self.room.alarms]
            del self.down[incident]

    @precondition(lambda self: self.room.engine.incidents)
    @rule(index=st.integers(0, 9))
    def resolve(self, index):
        incident = self._listed(index)
        self.room.engine.resolve(incident, None, self.room.now_s)
        self.down.pop(incident, None)

    @precondition(lambda self: self.room.engine.incidents)
    @rule(index=st.integers(0, 9))
    def acknowledge(self, index):
        self.room.engine.acknowledge(self._listed(index), None, self.room.now_s)

    @rule(step_s=st.sampled_from([0.5, 30, 301, 4000]), seen=st.tuples(*[st.booleans()] * 3))
    def wait(self, step_s, seen):
        raised = self.room.wait(2 * step_s, *seen, step_s=step_s)
        if self.down and step_s > 300:
            assert {"LONG_LIE", "LYD"} & set(raised)

    @rule(kind=st.sampled_from(["SENSOR_FAULT", "MOUNTING"]), reason=st.sampled_from(["why", None]))
    def fault(self, kind, reason):
        self.room.engine.on_fault(kind, reason, self.room.now_s)

    @rule(duration_s=st.sampled_from([0, 60, 1e6]))
    def maintenance(self, duration_s):
        self.room.engine.start_maintenance(duration_s, None, self.room.now_s)

    @rule(staging=st.booleans())
    def staging(self, staging):
        self.room.engine.on_staging(staging, self.room.now_s)

    @rule()
    def test_alarm(self):
        self.room.engine.test(None, self.room.now_s)

    @rule(step_s=st.sampled_from([-1e8, 1e8]))
    def clock_step(self, step_s):
        self.room.date_s += step_s
        self.room.engine.on_clock_step(step_s)

    @rule(off_s=st.sampled_from([0, 1e4, -1e4]))
    def restart(self, off_s):
        self.room.wait()
        self.room.restart(off_s)

    @invariant()
    def every_fall_is_still_active(self):
        engine = self.room.engine
        assert self.down.keys() <= {each.id for each in engine.incidents if each.active}
        assert engine.maintenance or not any(each.staged and each.active for each in engine.incidents)
        assert len({each.id for each in engine.incidents}) == len(engine.incidents)


TestAnyOrder = AnyOrder.TestCase
TestAnyOrder.settings = settings(
    max_examples=100,
    stateful_step_count=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
