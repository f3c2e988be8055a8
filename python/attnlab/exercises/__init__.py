"""Judges a learner's file. The program holds a copy of this folder, so it needs only NumPy."""
