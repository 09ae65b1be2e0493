"""One page of a collection of images or texts."""

from dataclasses import dataclass

from shandy.core.errors import ShandyError, shorten
from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Whole
from shandy.data.media.images import Images
from shandy.models.media_models import ImageModel
from shandy.widgets import wire
from shandy.widgets.controllers.base import Changes, Controller, at_once
from shandy.widgets.payloads.media import thumbnail_url
from shandy.widgets.runtime.job import Job

SNIPPET = 120


@dataclass(frozen=True, kw_only=True, eq=False)
class GallerySettings(Parameters):
    page: int = parameter(0, Whole(0, 10**12), "Page", "The page of the collection, from 0.")


class GalleryController(Controller[GallerySettings]):
    prefix = "gallery"
    kind = GallerySettings
    is_public = False

    def jobs(self) -> list[Job]:
        return [Job("gallery", ("gallery.page",), at_once(self._page))]

    def settle(self, changed: set[str]) -> Changes:
        return (
            {"gallery.page": self.session.settings["index"] // self._page_size}
            if "index" in changed
            else {}
        )

    @property
    def _page_size(self) -> int:
        return 12 if isinstance(self.session.model, ImageModel) else 6

    def _page(self) -> wire.Gallery:
        total, size = len(self.session.model.data), self._page_size
        page = min(self.parameters.page, (total - 1) // size)
        indices = range(page * size, min(total, (page + 1) * size)) if total > 1 else ()
        return {
            "items": [self._item(index) for index in indices],
            "page": page,
            "page_size": size,
            "total": total,
        }

    def _item(self, index: int) -> wire.Item:
        data = self.session.model.data
        try:
            if isinstance(data, Images):
                return {
                    "index": index,
                    "text": data.name(index),
                    "thumbnail": thumbnail_url(data.thumbnail(index)),
                }
            return {
                "index": index,
                "text": shorten(data[index], SNIPPET),
                "thumbnail": None,
            }
        except ShandyError as refusal:  # one bad item must not hide the others
            return {"index": index, "text": str(refusal), "thumbnail": None}
