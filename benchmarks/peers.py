"""The other libraries, each doing facerec's jobs as its own documentation would have a user do them.

    python -m benchmarks.peers PEER JOB [ARGUMENT...]

Each imports only what it needs, so that a process's time is the peer's own.
"""

import os
import pickle
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

COMPONENTS = int(os.environ.get("PEER_COMPONENTS", "100"))
SIDE = int(os.environ.get("PEER_SIDE", "0"))  # 0: the pictures' own size


def files(folder: str) -> list[Path]:
    return sorted(path for path in Path(folder).rglob("*") if path.is_file())


def labels(folder: str) -> list[str]:
    return [path.parent.name for path in files(folder)]


def grey(path: Path) -> Any:
    image = Image.open(path).convert("L")
    return np.array(image.resize((SIDE, SIDE), Image.Resampling.BILINEAR) if SIDE else image)


def answer(folder: str, names: Any) -> None:
    print(*(f"{path}\t{name}" for path, name in zip(files(folder), names, strict=True)), sep="\n")


def scikit_learn(job: str, *words: str, svm: bool = False) -> None:
    def rows(folder: str) -> Any:
        return np.array([grey(path).ravel() for path in files(folder)], np.float32) / 255

    def pipeline(count: int) -> Any:
        from sklearn.decomposition import PCA
        from sklearn.pipeline import make_pipeline

        pca = PCA(min(COMPONENTS, count - 1), whiten=svm, random_state=0)
        if svm:
            from sklearn.svm import SVC

            return make_pipeline(pca, SVC(C=1000, class_weight="balanced"))
        from sklearn.neighbors import KNeighborsClassifier

        return make_pipeline(pca, KNeighborsClassifier(1))

    if job == "train":
        names = labels(words[0])
        Path(words[1]).write_bytes(pickle.dumps(pipeline(len(names)).fit(rows(words[0]), names)))
    elif job == "evaluate":
        from sklearn.model_selection import KFold, cross_val_score

        names, folds = labels(words[0]), KFold(5, shuffle=True, random_state=0)
        print(cross_val_score(pipeline(len(names) // 2), rows(words[0]), names, cv=folds).mean())
    elif job == "compress":
        from sklearn.utils.extmath import randomized_svd

        parts = [randomized_svd(np.asarray(band, float), 20, random_state=0) for band in Image.open(words[0]).split()]
        bands = np.dstack([(u * s) @ vt for u, s, vt in parts])
        Image.fromarray(bands.clip(0, 255).astype(np.uint8).squeeze()).save(words[1])
    else:
        model, faces = pickle.loads(Path(words[0]).read_bytes()), rows(words[1])
        if job == "classify":
            answer(words[1], model.predict(faces))
        elif job == "project":
            answer(words[1], model[0].transform(faces).tolist())
        else:
            os.makedirs(words[2], exist_ok=True)
            shape = grey(files(words[1])[0]).shape
            for number, face in enumerate(model[0].inverse_transform(model[0].transform(faces))):
                Image.fromarray((face.reshape(shape).clip(0, 1) * 255).astype(np.uint8)).save(
                    f"{words[2]}/{number}.png"
                )


def opencv(kind: str, job: str, first: str, second: str) -> None:
    import cv2

    recognizer = getattr(cv2.face, f"{kind}FaceRecognizer_create")(*([COMPONENTS] if kind == "Eigen" else []))
    if job == "classify":
        recognizer.read(f"{first}.yml")
        answer(second, (recognizer.getLabelInfo(recognizer.predict(grey(path))[0]) for path in files(second)))
        return
    names, numbers = np.unique(labels(first), return_inverse=True)
    recognizer.train([grey(path) for path in files(first)], numbers.astype(np.int32))
    for number, name in enumerate(names.tolist()):
        recognizer.setLabelInfo(number, name)
    recognizer.write(f"{second}.yml")


def network(prefix: str) -> Path:
    return min(Path(os.environ["FACEREC_NETWORKS"]).glob(f"{prefix}*.onnx"))


def haar_boxes() -> Callable[[Any], Any]:
    import cv2

    cascade = cv2.CascadeClassifier(str(Path(cv2.__file__).with_name("data") / "haarcascade_frontalface_alt2.xml"))
    return lambda rgb: cascade.detectMultiScale(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), scaleFactor=1.1, minNeighbors=3)


def dlib_boxes() -> Callable[[Any], Any]:
    import dlib

    find = dlib.get_frontal_face_detector()
    return lambda rgb: [(box.left(), box.top(), box.width(), box.height()) for box in find(rgb, 1)]


def yunet_boxes() -> Callable[[Any], Any]:
    import cv2

    yunet = cv2.FaceDetectorYN.create(str(network("face_detection")), "", (320, 320), 0.6)

    def boxes(rgb: Any) -> Any:
        yunet.setInputSize((rgb.shape[1], rgb.shape[0]))
        found = yunet.detect(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1]
        return () if found is None else found

    return boxes


def sface_embedder(model: str) -> Callable[[Any, Any], Any]:
    import cv2

    loadable = Path(model).with_name("sface-without-weight-inputs.onnx")  # OpenCV 5 refuses the published graph
    if not loadable.exists():
        import onnx

        graph = onnx.load(str(network("face_recognition")))
        del graph.graph.input[1:]
        onnx.save(graph, str(loadable))
    sface = cv2.FaceRecognizerSF.create(str(loadable), "")

    def embed(rgb: Any, box: Any) -> Any:
        vector = sface.feature(sface.alignCrop(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), box))[0]
        return vector / np.linalg.norm(vector)

    return embed


def dlib_embedder(model: str) -> Callable[[Any, Any], Any]:
    import dlib

    package = find_spec("face_recognition_models")
    assert package and package.origin
    folder = Path(package.origin).with_name("models")
    shape = dlib.shape_predictor(str(folder / "shape_predictor_5_face_landmarks.dat"))
    resnet = dlib.face_recognition_model_v1(str(folder / "dlib_face_recognition_resnet_model_v1.dat"))
    return lambda rgb, box: np.array(
        resnet.compute_face_descriptor(
            rgb, shape(rgb, dlib.rectangle(box[0], box[1], box[0] + box[2], box[1] + box[3]))
        )
    )


def finder(make_boxes: Callable[[], Any], make_embedder: Any, job: str, *words: str) -> None:
    """Detection, and recognition of each picture's central face."""
    find = make_boxes()
    if job == "detect":
        for path in files(words[0]):
            for box in find(np.array(Image.open(path).convert("RGB"))):
                print(path, *box[:4], sep="\t")
        return
    source, model = words if job in ("train", "cluster") else words[::-1]
    embed, vectors = make_embedder(model), []
    for path in files(source):
        rgb = np.array(Image.open(path).convert("RGB"))
        offsets = [
            (np.hypot(*(np.add(b[:2], np.divide(b[2:4], 2)) - np.divide(rgb.shape[1::-1], 2))), b) for b in find(rgb)
        ]
        vectors.append(embed(rgb, min(offsets, key=lambda each: each[0])[1]) if offsets else np.full(128, 9.0))
    if job == "train":
        Path(model).write_bytes(pickle.dumps((np.array(vectors), labels(source))))
    elif job == "cluster":
        from sklearn.cluster import AgglomerativeClustering

        answer(
            source,
            AgglomerativeClustering(None, metric="cosine", linkage="average", distance_threshold=0.65).fit_predict(
                vectors
            ),
        )
    else:
        gallery, names = pickle.loads(Path(model).read_bytes())
        answer(source, (names[np.linalg.norm(gallery - vector, axis=1).argmin()] for vector in vectors))


PEERS: dict[str, Callable[..., None]] = {
    "scikit-learn": scikit_learn,
    "scikit-learn SVM": lambda *words: scikit_learn(*words, svm=True),
    "OpenCV Eigen": lambda *words: opencv("Eigen", *words),
    "OpenCV Fisher": lambda *words: opencv("Fisher", *words),
    "OpenCV LBPH": lambda *words: opencv("LBPH", *words),
    "OpenCV Haar": lambda *words: finder(haar_boxes, None, *words),
    "OpenCV deep": lambda *words: finder(yunet_boxes, sface_embedder, *words),
    "dlib": lambda *words: finder(dlib_boxes, dlib_embedder, *words),
}

if __name__ == "__main__":
    PEERS[sys.argv[1]](*sys.argv[2:])
