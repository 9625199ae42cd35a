"""From a room's answered clips to a lesson: see radard/model/lesson.py."""
