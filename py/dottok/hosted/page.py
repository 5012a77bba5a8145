"""One conversion for a page. wasm/cli/src/browser.js has put the person's files in the working folder."""

import json

from dottok.converter.conversion import convert
from dottok.errors import TokError
from dottok.hosted.refusals import check_source
from dottok.packaging.models import model_name


def convert_for_page(source: str, options: str, output: str) -> str:
    """Gives JSON with the model's `name`, or with an `error`."""
    try:
        check_source(source, None)
        convert(source, output, **json.loads(options))
    except TokError as error:
        return json.dumps({"error": str(error)})
    except OSError as error:
        return json.dumps({"error": f"{error.filename}: {error.strerror}"})
    except MemoryError:
        return json.dumps({"error": "the page is out of memory; convert with `npx dottok-cli convert`"})
    return json.dumps({"name": model_name(source)})
