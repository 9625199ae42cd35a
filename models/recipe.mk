# How the shipped bundle is made: `make model MOTION=folder`. The mix of scenes is in
# radard/training/simulated.py, and every setting left at its default is in the bundle's manifest.
# The labels are trained in two rounds, and the second goes on from the first.
LABELS_SHARED := --scenes 2000 --learning-rate 0.005 --dropout 0.1
LABELS_FIRST := $(LABELS_SHARED) --epochs 11 --batch-size 192 --seed 0
LABELS_SECOND := $(LABELS_SHARED) --epochs 15 --batch-size 256 --seed 1
ROOM_STATE_RECIPE := --days 7737 --steps 67900
