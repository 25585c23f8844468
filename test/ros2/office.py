"""The building in which the stand-ins for real robots work: two rooms, a door, and some furniture."""

import json

import numpy as np


def box(left, bottom, right, top):
    corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
    return [[*corners[i - 1], *corners[i]] for i in range(4)]


MAPPED = [*box(0, 0, 8, 5), [4.5, 0, 4.5, 1.8], [4.5, 3.1, 4.5, 5], *box(1.5, 4.3, 3, 5), *box(7.3, 2, 8, 3)]
CLUTTER = box(2.6, 1.9, 3, 2.3)
WALLS = np.array(MAPPED + CLUTTER, dtype=float)
PLACES = {"dock": [1, 1, 3.1416], "desk": [6.5, 1], "shelf": [6.3, 4], "printer": [1, 3.4]}
DOCKED = (0.3, 1.0, 3.1416)  # where a robot stands on a dock of its maker's


def site(**more):
    places = {name: {"at": at[:2], **({"yaw": at[2]} if len(at) == 3 else {})} for name, at in PLACES.items()}
    return json.dumps({"bounds": [0, 0, 8, 5], "walls": MAPPED, "places": places, **more})


def cast(x, y, angles, walls=WALLS):
    """Return the range along each ray to the nearest wall."""
    dx, dy = np.cos(angles)[:, None], np.sin(angles)[:, None]
    ex, ey = walls[:, 2] - walls[:, 0], walls[:, 3] - walls[:, 1]
    wx, wy = walls[:, 0] - np.reshape(x, (-1, 1)), walls[:, 1] - np.reshape(y, (-1, 1))
    with np.errstate(divide="ignore", invalid="ignore"):
        across = dx * ey - dy * ex
        reach, along = (wx * ey - wy * ex) / across, (wx * dy - wy * dx) / across
    return np.where((reach > 0) & (along >= 0) & (along <= 1), reach, np.inf).min(axis=1)
