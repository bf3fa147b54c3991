"""Writes a first input of each kind for fuzz_parsers, into the folder given."""

import io
import sys
from pathlib import Path

import numpy as np
from PIL import Image

seeds = [
    b"pgray | gaussian sigma=1.5 size=5 border=wrap | sobel axis=x | threshold value=8 high=1e3",
    b"pcorrelate kernel=1,2;3,-4.5 | separable x=1,2 y=1 | mix weights=1 | box size=3 | abs",
    b'c\xef\xbb\xbf# note\nx,"y"\r\n1,nan\n-2e3,"4"\n',
    b"c1,5;2,25\n3;4\n",
    b"t" + "1\t2\n3\t4\n".encode("utf-16"),
    b"f%%MatrixMarket matrix coordinate complex hermitian\n% note\n2 2 2\n1 1 1 0\n2 1 3 4\n",
    b"f%%MatrixMarket matrix array integer skew-symmetric\n2 2\n5\n",
    b"f%%MatrixMarket matrix coordinate pattern general\n3 2 1\n3 1\n",
    b"fP2 2 1 9 0 9",
    b"fP1\n2 1\n10",
    b"fPf 1 1 -1\n\0\0\0\0",
]
for dtype in ["<f4", ">i2", "?", "f2", "c8"]:
    np.save(file := io.BytesIO(), np.ones((2, 3), dtype).T)
    seeds.append(b"f" + file.getvalue())
for mode, kind in [("1", "BMP"), ("P", "BMP"), ("RGBA", "BMP"), ("RGB", "PPM"), ("1", "PPM")]:
    Image.new(mode, (3, 2)).save(file := io.BytesIO(), kind)
    seeds.append(b"f" + file.getvalue())
for number, seed in enumerate(seeds):
    Path(sys.argv[1], f"seed-{number}").write_bytes(seed)
