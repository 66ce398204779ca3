import os
import sys
from pathlib import Path

import av
import pytest
from conftest import TEST, together
from PIL import Image

from facerec.parallel import workers


def clip(path, rotation=0):
    """Twelve seconds: four each of s5, s11 and s22."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with av.open(path, "w") as container:
        width, height = (260, 200) if rotation % 180 else (200, 260)
        stream = container.add_stream("mpeg4", rate=5, bit_rate=2_000_000, width=width, height=height)
        stream.set_display_rotation(rotation)
        for name in ("s5", "s11", "s22"):
            image = Image.open(together("frame.png", TEST / name / "8.pgm")).rotate(-rotation, expand=True)
            for _ in range(20):
                container.mux(stream.encode(av.VideoFrame.from_image(image.convert("RGB"))))
        container.mux(stream.encode())
    return path


@pytest.mark.parametrize(("name", "rotation"), [("a.mkv", 0), ("a.mp4", -90), ("a.MOV", 180)])
@pytest.mark.parametrize("every", [2, 5.5])
def test_frames_come_upright_with_their_times(cli, model, name, rotation, every):
    rows = cli.rows("classify", model, clip(f"in/{name}", rotation), "--every", every)
    times = [step * every for step in range(int(11.9 / every) + 1)]
    assert [(row["time"], row["label"]) for row in rows] == [
        (time, ["s5", "s11", "s22"][int(time // 4)]) for time in times
    ]


def test_every_command_reads_them_only_when_asked(cli, model, monkeypatch):
    clip("in/a.mp4")
    cli("detect", "in").refused("no pictures")
    cli("detect", "in/a.mp4").refused("--every")
    monkeypatch.setattr(workers, "WORTH_WORKERS", 0)
    assert cli.rows("detect", "in", "--every", 0.5, "-j2") == cli.rows(
        "detect", "in", "--every", 0.5, "-j1", "--cache", "c"
    )
    cli.ok("detect", "in", "--every", 4, "--annotate", "out")
    assert len(list(Path("out/in").iterdir())) == 3
    assert [row["time"] for row in cli.rows("search", "in", "--model", model, "--person", "s11", "--every", 2)] == [
        4,
        6,
    ]
    assert [row["time"] for row in cli.rows("cluster", "in", "--method", "learned", "--every", 4)] == [0, 4, 8]
    Path("in/cut.mp4").write_text("no")
    cli("detect", "in", "--every", 9).refused("cut.mp4")
    monkeypatch.setitem(sys.modules, "av", None)
    cli("detect", "in", "--every", 9).refused("'.[video]'")
