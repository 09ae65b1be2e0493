"""One page of a collection of images or texts."""

from typing import TypedDict

from shandy.core.errors import ShandyError, shorten
from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Whole
from shandy.data.media.images import Images
from shandy.methods.lime.media.explaining import MediaParameters
from shandy.models.media_models import ImageModel
from shandy.widgets.panels.media.image import thumbnail_url
from shandy.widgets.panels.media.parts import MEDIA, MediaModel
from shandy.widgets.runtime.board import Board
from shandy.widgets.runtime.controls import Changes, Controls, HasChanged
from shandy.widgets.runtime.settings import keyed, keys_of
from shandy.widgets.runtime.view import View, setting

SNIPPET = 120


@keyed("gallery")
class GallerySettings(Parameters):
    page: int = parameter(0, Whole(0, 10**12), "Page", "The page of the collection, from 0.")


GALLERY = keys_of(GallerySettings)


def _page_size(model: MediaModel) -> int:
    return 12 if isinstance(model, ImageModel) else 6


def _settle(board: Board[MediaModel], has_changed: HasChanged) -> Changes:
    page = board.read(MediaParameters).index // _page_size(board.model)
    return {GALLERY.page: page} if has_changed(MEDIA.index) else {}


GALLERY_CONTROLS = Controls(GallerySettings, is_public=False, settle=_settle)


class Item(TypedDict):
    index: int
    text: str
    thumbnail: str | None


class Gallery(TypedDict):
    items: list[Item]
    page: int
    page_size: int
    total: int


class GalleryPage(View[Gallery, Gallery]):
    slot = "gallery"

    model: MediaModel
    page: int = setting(GALLERY.page)

    def compute(self) -> Gallery:
        total, size = len(self.model.data), _page_size(self.model)
        page = min(self.page, (total - 1) // size)
        indices = range(page * size, min(total, (page + 1) * size)) if total > 1 else ()
        return {
            "items": [self._item(index) for index in indices],
            "page": page,
            "page_size": size,
            "total": total,
        }

    def _item(self, index: int) -> Item:
        data = self.model.data
        try:
            if isinstance(data, Images):
                return {
                    "index": index,
                    "text": data.name(index),
                    "thumbnail": thumbnail_url(data.thumbnail(index)),
                }
            return {"index": index, "text": shorten(data[index], SNIPPET), "thumbnail": None}
        except ShandyError as refusal:  # one bad item must not hide the others
            return {"index": index, "text": str(refusal), "thumbnail": None}
