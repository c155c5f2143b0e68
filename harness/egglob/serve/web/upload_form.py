"""Read the form that an upload comes in."""

import os
from pathlib import PureWindowsPath

from starlette.datastructures import FormData, QueryParams, UploadFile
from starlette.exceptions import HTTPException

from egglob.inputs import limits
from egglob.inputs.values import clean_name
from egglob.output.escaping import shorten
from egglob.output.files import zipped

TOO_LARGE = (
    f"a submission is limited to {limits.UPLOAD_BYTES >> 20} MB, so send only the source, without"
    " builds or data"
)
FORM_BYTES = limits.UPLOAD_BYTES + 2**19  # with room for the form around its files


def is_practice(form: FormData, query: QueryParams) -> bool:
    """Whether practice was asked for. A slip is refused, since the upload would then count."""
    fields = [*form.multi_items(), *query.multi_items()]
    if unknown := {name for name, _ in fields} - {"file", "practice"}:
        name = shorten(min(unknown), 40)
        raise HTTPException(400, f"the form's fields are `file` and `practice`, and not {name!r}")
    given = [str(value).lower() for name, value in fields if name == "practice"]
    if given not in ([], ["true"], ["false"]):
        raise HTTPException(400, "give `practice` once, as true or false")
    return given == ["true"]


def bundle(form: FormData) -> tuple[str, bytes]:
    """The name and content to store: those of the only file, or of a zip of several."""
    files = [
        file for file in form.getlist("file") if isinstance(file, UploadFile) and file.filename
    ]
    if sum(file.size or 0 for file in files) > limits.UPLOAD_BYTES:
        raise HTTPException(413, TOO_LARGE)
    contents = {str(file.filename): file.file.read() for file in files}
    if not contents:
        raise HTTPException(400, "there is no file in this; choose one, or give curl -F file=@NAME")
    [(path, content), *more] = contents.items()
    if more:
        folder, in_folder, _ = path.partition("/")
        path, content = f"{folder if in_folder else 'files'}.zip", zipped(contents)
    try:
        name = clean_name(PureWindowsPath(path).name)  # splits at either kind of slash
        if name in (".", "..") or len(os.fsencode(name)) > limits.FILE_NAME_BYTES:
            raise ValueError("no file can have this name")
    except ValueError as error:
        raise HTTPException(400, f"rename the file: {error}") from None
    return name, content
