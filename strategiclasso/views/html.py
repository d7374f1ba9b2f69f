"""Pages as HTML: a self-contained report, or a fragment for a notebook."""

import base64

import jinja2

from strategiclasso.views import palette
from strategiclasso.views.page import Page, Picture

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("strategiclasso.views", "."), autoescape=True
)


def _encoded(picture: Picture) -> str:
    return base64.b64encode(picture.file() or b"").decode()


def _render(page: Page, *, whole: bool) -> str:
    return _TEMPLATES.get_template("report.html.j2").render(
        title=page.title,
        blocks=page.flat(detail=whole),
        whole=whole,
        encoded=_encoded,
        colours=palette.VERDICTS,
    )


def report(page: Page) -> str:
    """One file with every block and picture, which loads nothing else."""
    return _render(page, whole=True)


def fragment(page: Page) -> str:
    """The page's text and tables."""
    # `$` starts mathematics in a notebook unless it stands alone in an element.
    return _render(page, whole=False).replace("$", "<span>$</span>")
