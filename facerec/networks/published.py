"""Finding, fetching and checking the networks' files."""

import os
from types import ModuleType
from typing import NamedTuple

from facerec.errors import FacerecError
from facerec.extras import require
from facerec.files import Path
from facerec.notices import log


class Network(NamedTuple):
    name: str
    repository: str
    files: dict[str, str]  # name -> SHA-256; the first is the one to download


class NetworkFile(NamedTuple):
    path: str
    sha256: str


YUNET = Network(
    "YuNet",
    "opencv/face_detection_yunet",
    {
        "face_detection_yunet_2023mar.onnx": "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
        "face_detection_yunet_2023mar_int8bq.onnx": "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
    },
)
SFACE = Network(
    "SFace",
    "opencv/face_recognition_sface",
    {
        "face_recognition_sface_2021dec.onnx": "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
        "face_recognition_sface_2021dec_int8bq.onnx": (
            "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee"
        ),
    },
)


def import_onnxruntime() -> ModuleType:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it reports to its makers unless this is set before it starts
    return require("onnxruntime", "deep")


def locate(network: Network, folder: Path | None = None, sha256: str | None = None) -> NetworkFile:
    """The network's file, from `folder`, FACEREC_NETWORKS or the hub. `sha256` insists on one of its variants."""
    import_onnxruntime()
    names = [name for name, digest in network.files.items() if sha256 in (None, digest)]
    if not names:
        raise FacerecError(f"the model was trained with a {network.name} that this facerec does not know; retrain it")
    folder = folder or os.environ.get("FACEREC_NETWORKS")
    if folder:
        name = next((name for name in names if os.path.isfile(os.path.join(folder, name))), "")
        if not name:
            own = " The model works only with the file that it was trained with." if sha256 else ""
            raise FacerecError(f"{folder} has no {' or '.join(names)}. Get it from {_page(network)}.{own}")
        path = os.path.join(folder, name)
    else:
        name, path = names[0], _download(network, names[0], afresh=False)
        if _digest(path) != network.files[name]:
            path = _download(network, name, afresh=True)
            if _digest(path) != network.files[name]:
                raise FacerecError(f"{name} from {_page(network)} fails its SHA-256 check.\n{_by_hand(network, name)}")
        return NetworkFile(os.path.abspath(path), network.files[name])
    if _digest(path) != network.files[name]:
        raise FacerecError(f"{path} fails its SHA-256 check. Delete it and get it again from {_page(network)}")
    return NetworkFile(os.path.abspath(path), network.files[name])


def _page(network: Network) -> str:
    return f"https://huggingface.co/{network.repository}"


def _digest(path: str) -> str:
    import hashlib

    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _download(network: Network, name: str, afresh: bool) -> str:
    """`afresh` replaces the cache's own copy, which deleting the file's link would not."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # the client reads this when it is imported
    hub = require("huggingface_hub", "deep")
    cached = None if afresh else hub.try_to_load_from_cache(network.repository, name)
    if isinstance(cached, str):
        return cached
    when = "again, since the kept copy is damaged," if afresh else "once"
    log.warning("Downloading %s %s from %s. No picture is sent.", name, when, _page(network))
    try:
        return str(hub.hf_hub_download(network.repository, name, token=False, force_download=afresh))
    except Exception as error:  # which errors the client raises depends on its HTTP library
        raise FacerecError(f"could not download {name}: {_first_cause(error)}\n{_by_hand(network, name)}") from error


def _first_cause(error: BaseException) -> str:
    """The client wraps every failure, from no network to a proxy's refusal, in one that says the file is not cached."""
    while error.__cause__:
        error = error.__cause__
    proxies = [name for name in ("HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy") if os.environ.get(name)]
    offline = (
        " (HF_HUB_OFFLINE is set)" if os.environ.get("HF_HUB_OFFLINE", "0").lower() not in ("", "0", "false") else ""
    )
    reason = str(error).strip().partition("\n")[0] or type(error).__name__
    return reason + offline + (f" (through the proxy in {proxies[0]})" if proxies else "")


def _by_hand(network: Network, name: str) -> str:
    wanted = (f"{name if each is network else next(iter(each.files))} from {_page(each)}" for each in (YUNET, SFACE))
    return f"Put {' and '.join(wanted)} in a folder, and name it with --networks or FACEREC_NETWORKS."
