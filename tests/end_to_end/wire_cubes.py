"""Moves arrays to and from a service over the protocol."""

import numpy as np
from wire_calls import messages


def upload(connection, name, voxels, cards=None, part_bytes=1 << 22, **fields):
    """Keeps an array, which is indexed [z, y, x], as @name."""
    request = messages.UploadRequest(shape=voxels.shape[::-1], keep_as=name.encode(), **fields)
    request.cards = cards.tostring().encode() if cards else b""
    return connection.call(request, parts=parts_of(voxels.astype("<f4").tobytes(), part_bytes))


def parts_of(data, part_bytes):
    return (data[start : start + part_bytes] for start in range(0, len(data), part_bytes))


def cube_ref(path, box=()):
    """`box` has a range of voxels for each of x, y and z."""
    bounds = [{"low": {"value": low}, "high": {"value": high}} for low, high in box]
    return messages.CubeRef(path=path.encode(), box=bounds)


def downloaded(connection, path, box=()):
    parts = []
    request = messages.ExportRequest(cube=cube_ref(path, box))
    shape = connection.call(request, on_part=parts.append).reply.shape
    values = b"".join(messages.ImagePart.FromString(part).values for part in parts)
    return np.frombuffer(values, "<f4").reshape(list(shape)[::-1])


def cubes_held(connection):
    """The rows of `status`, by name."""
    cubes = connection.call(messages.StatusRequest()).reply.cubes
    return {cube.name.decode(): cube for cube in cubes}
