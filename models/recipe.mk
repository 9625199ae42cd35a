# How the shipped bundle is made: `make model MOTION=folder`. The mix of scenes is in
# radard/training/simulated.py, and every setting left at its default is in the bundle's manifest.
# It goes on from the bundle of 0.1.0, whose own recipe is in that commit.
MODEL_BASE_COMMIT := 0295e1d
MODEL_RECIPE := --scenes 2600 --epochs 13 --batch-size 384 --learning-rate 0.006 --dropout 0.1 --seed 2
ROOM_STATE_RECIPE := --days 6756 --steps 55900
