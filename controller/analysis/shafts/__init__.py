"""The picture of the shafts, as plain text, for `status` and the live console."""

from controller.analysis.shafts.picture import ShaftPicture

__all__ = ["ShaftPicture"]
