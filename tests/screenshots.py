"""Draw the README's pictures from the demo.

python -m tests.screenshots
"""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from ax_tui.actions.demo import building
from tests.support.screens import new_app, settle

FOLDER = Path(__file__).parent.parent / "docs/images"
KEYS = {"home": ["0"], "proposals": ["3", *"jjjjj"], "experiments": ["4", "G"]}


async def draw():
    async with new_app().run_test(size=(120, 36)) as pilot:
        for name, keys in KEYS.items():
            for key in keys:
                await settle(pilot)
                await pilot.press(key)
            await settle(pilot)
            # Without its web font, so that the picture loads nothing.
            picture = re.sub(
                r"@font-face \{.*?\}", "", pilot.app.export_screenshot(), flags=re.DOTALL
            )
            (FOLDER / f"{name}.svg").write_text(picture)


if __name__ == "__main__":
    os.environ["AX_NOW"] = "2026-06-15T12:00:00+00:00"
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home, building.inside(Path(home).resolve()) as project:
        building.build(project)
        asyncio.run(draw())
