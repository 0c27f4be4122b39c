"""The client's report as one page."""

from pathlib import Path

from attrs import asdict

from controller.config.site import Site
from controller.report.client.document import Document
from controller.report.client.drawings import Scale, diagram
from controller.report.client.inputs import inputs
from controller.report.page import render


def client_page(document: Document) -> str:
    config = document.config
    site, project = Site.of(config), project_of(document)
    return render(
        "client.html",
        title=project.pop("title"),
        project=project,
        document=document,
        diagram=diagram(site),
        inputs=[*inputs(config, site), document.traffic],
        plots=[(plot, Scale.of(plot)) for plot in document.plots],
    )


def project_of(document: Document) -> dict[str, str]:
    given = {key: text for key, text in asdict(document.config.project).items() if text}
    return {"title": Path(document.config.source).stem} | given
