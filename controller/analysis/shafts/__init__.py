"""The picture of the shafts, as plain text, for `status` and the live console."""

from controller.analysis.shafts.picture import Picture, ShaftPicture

__all__ = ["Picture", "ShaftPicture"]
