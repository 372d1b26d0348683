import re
from pathlib import Path

from pot_engine.planner.builtin.lexicon import tokens


def test_the_shortcut_for_ordinary_words_gives_the_same_tokens():
    source = "\n".join(file.read_text("utf-8") for file in Path(tokens.__file__).parent.glob("*.toml"))
    phrases = {"sales in may", "non cash", "pre tax", "month actual", *re.findall(r'"([a-z ]+)"', source)}
    assert len(phrases) > 1000
    assert [text for text in phrases if tokens.tokenize(text) != tokens._tokenize(text)] == []
