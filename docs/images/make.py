"""Makes the README's pictures from the demo: `python docs/images/make.py`.

Needs Pillow and the DejaVu Sans Mono fonts.
"""

import asyncio
import tempfile
from pathlib import Path
from unittest.mock import patch

from camera import photograph
from PIL import Image

from scout_agent.settings import Settings
from scout_tui.app import ScoutApp
from scout_tui.feeds import demo

HERE = Path(__file__).parent
SIZE = (136, 38)
MISSION_FRAMES = 40
STILLS = {"mission.png": 35, "report.png": MISSION_FRAMES + 3}  # by frame
# Keys, and for how many milliseconds their outcome shows.
TOUR = (
    ("r", 2400),
    ("n", 2400),
    ("n", 2800),
    ("n n", 3200),
    ("1", 2400),
    ("n n", 2800),
    ("n", 2400),
    ("v", 2400),
)


async def film(home: str) -> list[tuple[Image.Image, int]]:
    """Each frame, and for how many milliseconds it shows."""
    replay, frames = demo(), []
    app = ScoutApp(Settings(home=home), replay)
    async with app.run_test(size=SIZE) as pilot:
        for frame in range(MISSION_FRAMES):
            replay.seek((frame + 1) / (MISSION_FRAMES + 0.01))
            await pilot.pause(0.4)
            frames.append((photograph(app), 320))
        for keys, milliseconds in TOUR:
            await pilot.press(*keys.split())
            await pilot.pause(0.4)
            frames.append((photograph(app), milliseconds))
    return frames


def main() -> None:
    # The replay's clock stands still, so that the camera sets the pace.
    with tempfile.TemporaryDirectory() as home, patch("scout_tui.feeds.monotonic", lambda: 0):
        images, durations = zip(*asyncio.run(film(home)), strict=True)
    for name, frame in STILLS.items():
        images[frame].save(HERE / name, optimize=True)
    # One palette for all frames lets each store only what changed.
    sample = Image.new("RGB", (images[0].width, images[0].height * 2))
    for row, frame in enumerate(STILLS.values()):
        sample.paste(images[frame], (0, row * images[0].height))
    palette = sample.quantize(64, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    first.save(HERE / "walkthrough.gif", append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    main()
