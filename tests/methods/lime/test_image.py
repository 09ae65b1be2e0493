from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import PIL.Image
import pytest
from skimage import data

import shandy
from shandy.core.steps import run
from shandy.data.media.images import IMAGENET_MEAN, IMAGENET_STD, Images
from shandy.methods.lime.media.image.compute import compute_lime_image, cut_image
from shandy.methods.lime.media.image.parameters import ImageParameters
from shandy.methods.lime.media.masks import draw_masks
from shandy.models.media_models import ImageModel

PHOTO = data.chelsea()[::6, ::6]
FORMS = {
    "rgb": PHOTO,
    "rgba": np.dstack([PHOTO, np.full(PHOTO.shape[:2], 255, np.uint8)]),
    "channels first": PHOTO.transpose(2, 0, 1),
    "16-bit": PHOTO.astype(np.uint16) * 257,
    "unit floats": (PHOTO / 255).astype(np.float32),
    "standardised": (PHOTO / 255 - IMAGENET_MEAN) / IMAGENET_STD,
    "grey": PHOTO[..., 0],
    "one channel": PHOTO[..., :1],
}


def brightness(batch):
    return batch.reshape(len(batch), -1).mean(axis=1)


@pytest.mark.parametrize("segmentation", ["slic", "quickshift", "grid"])
def test_a_flat_planted_patch_is_found(segmentation):
    image = PHOTO.copy()
    image[10:20, 30:40] = 255, 0, 0
    result = shandy.lime_image(
        lambda batch: brightness(batch[:, 10:20, 30:40, 0]), image, segmentation=segmentation
    )
    assert result.weights.index[0] in result.segments[10:20, 30:40]
    assert result.weights.iloc[0] > 0


def test_own_labels_get_their_closed_form_weights():
    labels = np.array([[1, 7], [-3, 900]]).repeat(4, axis=0).repeat(4, axis=1)
    image = np.random.default_rng(0).random((8, 8))
    result = shandy.lime_image(brightness, image, segments=labels, fill="black")
    assert np.array_equal(result.segments, labels)
    assert result.n_samples == 16
    for label in (1, 7, -3, 900):
        assert result.weights[label] == pytest.approx(image[labels == label].sum() / 64)


@pytest.mark.parametrize("fill", ["mean", "grey", "blur", (255, 0, 0)])
@pytest.mark.parametrize("form", FORMS)
def test_batches_keep_shape_and_dtype_and_the_picture_looks_right(form, fill):
    image = FORMS[form]

    def strict(batch):
        assert (batch.shape[1:], batch.dtype) == (image.shape, image.dtype)
        return batch.reshape(len(batch), -1).std(axis=1)

    result = shandy.lime_image(strict, image, fill=fill, n_segments=6)
    assert result.weights.abs().max() > 0
    assert result.segments.shape == PHOTO.shape[:2]
    assert np.array_equal(result.picture[..., 0], PHOTO[..., 0])


@pytest.mark.parametrize(
    ("shape", "count"), [((9, 9, 3), 1), ((3, 9, 9), 1), ((20, 8, 8), 20), ((5, 9, 9, 3), 5)]
)
def test_one_image_is_told_from_a_collection(shape, count):
    assert len(Images(np.zeros(shape))) == count


@pytest.mark.parametrize(("mode", "name"), [("RGB", "a.jpg"), ("CMYK", "a.jpg"), ("P", "a.png")])
def test_files_open_upright_and_lazily(tmp_path, mode, name):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    PIL.Image.fromarray(PHOTO).convert(mode).save(tmp_path / name, exif=exif)
    paths = [tmp_path / "absent.png", tmp_path / name]
    result = shandy.lime_image(brightness, paths, index=1, n_segments=4)
    assert np.abs(result.picture - np.rot90(PHOTO, -1).astype(int)).mean() < 20
    with pytest.raises(shandy.ShandyError, match="cannot be opened"):
        shandy.lime_image(brightness, paths)


def test_segments_and_batches_follow_the_size_of_the_image():
    tiny = shandy.lime_image(brightness, np.random.default_rng(0).random((8, 8)))
    assert 4 <= len(tiny.all_weights) <= 16
    sizes = []
    huge = shandy.lime_image(
        lambda batch: sizes.append(len(batch)) or batch[:, 0, 0, 0],
        np.zeros((3000, 4000, 3), np.uint8),
        segmentation="grid",
        n_segments=2,
        fill="grey",
    )
    assert max(sizes) <= 2
    assert huge.picture.shape == (480, 640, 3)
    assert huge.weights[0] == pytest.approx(-128)


def test_a_stopped_run_is_reproducible_and_nothing_is_paid_twice():
    seen = []

    def model(batch):
        seen.extend(each.tobytes() for each in batch)
        return np.column_stack([brightness(batch), batch.std(axis=(1, 2, 3))])

    keywords = {"n_segments": 20, "fill": "grey", "batch_size": 32}
    opened, parameters = ImageModel.open(model, PHOTO, keywords, ImageParameters)
    draft = next(step.draft for step in compute_lime_image(opened, parameters) if step.draft)()
    assert draft.n_samples < 480
    for changes in ({}, {"n_samples": 600}, {"output": 0, "kernel_width": 1}):
        run(compute_lime_image(opened, replace(parameters, **changes)))
    everything = run(run(cut_image(opened, parameters)).predict_without(draft.all_weights.index))
    assert everything.tolist() == [128, 0]
    assert len(seen) - 1 == len(set(seen)) <= 602  # the probe asks for the image twice
    again = shandy.lime_image(model, PHOTO, n_samples=draft.n_samples, **keywords)
    assert np.allclose(again.all_weights, draft.all_weights)


def test_masks_are_orthogonal_prefixes_that_end_in_all_subsets():
    signs = 2.0 * draw_masks(48, 480, 0).kept - 1
    assert np.array_equal(signs.T @ signs, 480 * np.eye(48))
    for count in (1, 3, 9):
        whole = draw_masks(count, 1000, 1).kept
        assert len(np.unique(whole, axis=0)) == len(whole) == 2**count
        assert np.array_equal(draw_masks(count, 17, 1).kept, whole[:17])


def test_a_pipeline_gets_pictures_and_keeps_classes_of_one_name_apart():
    class Pipeline:
        task = "image-classification"
        model = SimpleNamespace(config=SimpleNamespace(id2label=dict(enumerate("abb"))))

        def __call__(self, images, top_k, batch_size):
            assert all(image.mode == "RGB" for image in images)
            labels = self.model.config.id2label
            scores = {2: 0.7, 0: 0.2, 1: 0.1}
            answer = [{"label": labels[at], "score": score} for at, score in scores.items()]
            return [answer[:top_k]] * len(images)

    result = shandy.lime_image(Pipeline(), FORMS["16-bit"], n_segments=4)
    assert result.predictions.to_dict() == {"a": 0.2, "b (1)": 0.1, "b (2)": 0.7}
    assert result.output == "b (2)"


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"index": 1}, "no image at index 1"),
        ({"fill": "men"}, "fill cannot be"),
        ({"segments": np.zeros((2, 2))}, "one label per pixel"),
    ],
)
def test_refusals(keywords, message):
    with pytest.raises(shandy.ShandyError, match=message):
        shandy.lime_image(brightness, PHOTO, **keywords)


@pytest.mark.torch
def test_resnet_pipeline_and_module():
    import torch
    from transformers import pipeline

    classifier = pipeline("image-classification", model="microsoft/resnet-18")
    result = shandy.lime_image(classifier, data.chelsea(), n_segments=2, segmentation="grid")
    best = classifier(PIL.Image.fromarray(data.chelsea()))[0]
    assert (result.output, len(result.predictions)) == (best["label"], 1000)
    assert result.prediction == pytest.approx(best["score"], abs=1e-4)
    tensor = torch.as_tensor(FORMS["standardised"]).float().permute(2, 0, 1)
    result = shandy.lime_image(classifier.model, tensor, n_segments=4)
    assert result.output == classifier.model(tensor[None]).logits.argmax()
