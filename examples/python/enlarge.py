"""Upscales a picture that Pillow can open:  python enlarge.py in.png out.png"""

import sys

import numpy as np
import twofold
from PIL import Image, ImageOps


def main(source: str, destination: str) -> None:
    picture = ImageOps.exif_transpose(Image.open(source))
    # Pillow's other modes hold palette indices, inks or a colour that means "clear".
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
    elif picture.mode not in ("L", "I;16"):
        picture = picture.convert("RGB")

    with twofold.Upscaler() as upscaler:
        large = upscaler.upscale(np.asarray(picture))
    Image.fromarray(large).save(destination)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2])
