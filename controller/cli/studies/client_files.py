"""The two forms of a client's report. Their libraries are slow to import, so only when wanted."""

from collections.abc import Callable

from controller.report.client.document import Document


def client_files(document: Callable[[], Document]) -> tuple[Callable[[], str], Callable[[], bytes]]:
    def page() -> str:
        from controller.report.client.page import client_page

        return client_page(document())

    def book() -> bytes:
        from controller.report.client.workbook import workbook

        return workbook(document())

    return page, book
