"""Settings: the model, its endpoint and key, and what is shared with it."""

from __future__ import annotations

import os

from pot_engine.errors import PotError
from pot_engine.host import orders
from pot_engine.host.orders import Field, Script
from pot_engine.settings import Settings, save_settings
from pot_engine.settings.keys import VARIABLE, store_key
from pot_engine.settings.load import FILE_NAME, read_file
from pot_engine.settings.model import default_home

_LABELS = {
    "model": "Model (blank: the built-in planner, and nothing leaves this computer)",
    "base_url": "Endpoint, such as http://localhost:11434/v1 (blank: OpenAI)",
    "share": "Share with the model: all (the table) or schema (headers and labels only)",
}
_KEY = Field("Key, for the system's keyring (blank: keep it; -: remove it)", is_secret=True)


def configure() -> Script[None]:
    path = default_home() / FILE_NAME
    stored = {"model": "", "base_url": "", "share": "all", **read_file(path)}
    values = {name: stored[name] for name in _LABELS}
    variables = [*(f"POT_{name.upper()}" for name in _LABELS), VARIABLE]
    overriding = [name for name in variables if os.environ.get(name)]
    remark = f"Set in the environment, which wins over this form: {', '.join(overriding)}." * bool(overriding)
    while True:
        fields = (Field(label, values[name]) for name, label in _LABELS.items())
        typed = yield orders.form("Settings", remark, *fields, _KEY)
        if typed is None:
            return
        *texts, key = (text.strip() for text in typed)
        values = dict(zip(_LABELS, texts, strict=True))
        values["share"] = values["share"].lower()
        try:
            Settings(model=values["model"], base_url=values["base_url"], share=values["share"])
            if key:
                store_key("" if key == "-" else key)
            save_settings(**{name: text or None for name, text in values.items()})
        except PotError as error:
            remark = f"Nothing was saved. {error}"
        else:
            yield orders.tell("Settings", "Saved. Press Refresh to apply the settings to existing answers.")
            return
