import re
import shutil

from programs import IRIS, ROOT


def test_the_examples_run(server, folder):
    page = (ROOT / "docs/python.md").read_text()
    examples = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    shutil.copy(IRIS, folder)
    names = {}
    for example in examples:
        exec(example, names)
    assert len(names["placed"]) == 150
    assert names["search"].best_score_ > 0.9
