# How the shipped bundle is made: `make model MOTION=folder`. The mix of scenes is in
# radard/training/simulated.py, and every setting left at its default is in the bundle's manifest.
MODEL_RECIPE := --scenes 2000 --epochs 11 --batch-size 192 --learning-rate 0.005 --dropout 0.1 --seed 0
ROOM_STATE_RECIPE := --days 5428 --steps 41900
