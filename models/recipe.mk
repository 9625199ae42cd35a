# How the shipped bundle is made: `make model MOTION=folder`. The mix of scenes is in
# radard/training/simulated.py, and every setting left at its default is in the bundle's manifest.
FIRST_RECIPE := --scenes 1200 --epochs 9 --seed 0
MODEL_RECIPE := --scenes 2175 --epochs 6 --learning-rate 0.003 --seed 1
MODEL_TEST_SCENES := 120
