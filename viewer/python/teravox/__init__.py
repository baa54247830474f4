"""Exact statistics and 3D views of radio cubes of any size."""
