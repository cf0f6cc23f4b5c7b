from tests.saves.sampler import blank, sampler
from tests.saves.test_round_trips import hashes


def test_a_snapshot_goes_on_as_its_world_did():
    expected, world = hashes(sampler(), 340), sampler()
    for step in range(0, 300, 37):
        world.step(step - world.steps)
        snapshot = world.snapshot()
        fresh = blank()
        fresh.restore(snapshot)
        for each in (fresh, world.clone(), world):
            assert hashes(each, 20) == expected[step : step + 21]
        world.restore(snapshot)
        assert world.state_hash() == expected[step]
