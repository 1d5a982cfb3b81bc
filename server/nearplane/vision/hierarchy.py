"""Finds a frame's regions. It stands in for the paper's MCG: colour gives edges, DINOv2 objects."""

import zlib

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import sparse
from skimage.color import rgb2lab
from skimage.segmentation import slic

from nearplane.vision.arrays import Floats, unit_rows
from nearplane.vision.merging import merge_tree
from nearplane.vision.regions import Regions

_PIECES_PER_PATCH = 1.75
_REGIONS_PER_TREE = 260
_BLEND_PATCHES = 0.6  # A patch's say in a piece falls with distance, in patches,
_BLEND_COLOUR = 10  # and with their difference in Lab.


def find_regions(picture: Image.Image, patches: Floats, keys: Floats) -> Regions:
    """`patches` and `keys` are the picture's, each (rows, columns, d)."""
    rows, columns, width = patches.shape
    pixels = np.asarray(picture, np.float32) / 255
    count = round(rows * columns * _PIECES_PER_PATCH)
    pieces = slic(pixels, count, max_num_iter=3, min_size_factor=0.25, start_label=0)
    sizes = np.bincount(pieces.ravel())

    lab = rgb2lab(pixels)
    patch_px = picture.width // columns
    patch_colours = lab.reshape(rows, patch_px, columns, patch_px, 3).mean(axis=(1, 3))
    planes = [*lab.transpose(2, 0, 1), *(np.indices(pieces.shape) + 0.5) / patch_px]
    means = np.stack([np.bincount(pieces.ravel(), plane.ravel()) / sizes for plane in planes], 1)
    colours, places = means[:, :3].astype(np.float32), means[:, 3:]
    blend = _blend(places, colours, patch_colours)

    areas = (sizes / pieces.size).astype(np.float32)
    contacts = _contacts(pieces, len(sizes))
    neighbours = np.stack(contacts.nonzero(), axis=1).astype(np.int32)

    def tree(features: Floats, colour_weight: float, size_weight: float) -> NDArray[np.bool_]:
        looks = unit_rows(blend @ unit_rows(features.reshape(-1, width)))
        looks = np.hstack([looks, colours * colour_weight])
        return merge_tree(looks, areas, neighbours, size_weight)[:_REGIONS_PER_TREE]

    trees = [tree(patches, 0.01, 1.0), tree(keys - keys.mean(axis=(0, 1)), 0.005, 0.4)]
    border = np.concatenate([pieces[0], pieces[-1], pieces[:, 0], pieces[:, -1]])
    return Regions(
        size=picture.size,
        packed_pieces=zlib.compress(pieces.astype(np.uint16).tobytes(), level=1),
        packed_members=np.packbits(np.concatenate(trees), axis=1),
        areas=areas,
        rim=np.bincount(border, minlength=len(sizes)).astype(np.float32),
        contacts=contacts + contacts.T,
        blend=blend,
    )


def _contacts(pieces: NDArray[np.int64], count: int) -> sparse.csr_array:
    """The length of the edge between each two pieces, above the diagonal."""
    one = np.concatenate([pieces[:, 1:].ravel(), pieces[1:].ravel()], dtype=np.int32)
    other = np.concatenate([pieces[:, :-1].ravel(), pieces[:-1].ravel()], dtype=np.int32)
    ends = np.sort([one[one != other], other[one != other]], axis=0)
    return sparse.csr_array((np.ones(ends.shape[1], np.float32), tuple(ends)), (count, count))


def _blend(places: NDArray[np.float64], colours: Floats, patch_colours: Floats) -> sparse.csr_array:
    """Joint bilateral weights of the nine patches around each piece's (row, column)."""
    rows, columns, _ = patch_colours.shape
    near = places.astype(int)[:, None] + np.indices((3, 3)).reshape(2, -1).T - 1
    distances = ((near + 0.5 - places[:, None]) ** 2).sum(axis=2)
    row, column = near.clip(0, (rows - 1, columns - 1)).transpose(2, 0, 1)
    differences = np.linalg.norm(patch_colours[row, column] - colours[:, None], axis=2)
    weights = np.exp(-distances / (2 * _BLEND_PATCHES**2) - differences / _BLEND_COLOUR)
    weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    patch = (row * columns + column).astype(np.int32)
    starts = np.arange(0, weights.size + 1, 9, dtype=np.int32)
    return sparse.csr_array((weights.ravel(), patch.ravel(), starts), (len(places), rows * columns))
