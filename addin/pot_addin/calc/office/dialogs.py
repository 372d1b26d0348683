"""The two dialogs: one shows text, and one asks for some. Sizes are in Calc's dialog units."""

from __future__ import annotations

from typing import Any

_WIDTH = 300
_MARGIN = 8
_LINE = 9
_CHARACTERS_A_LINE = 72
_MOST_LINES = 24
_OK, _CANCEL = 1, 2


class _Dialog:
    """Controls are stacked from the top."""

    def __init__(self, context: Any, title: str) -> None:
        self._context = context
        self._model = self._create("com.sun.star.awt.UnoControlDialogModel")
        self._model.Title = title
        self._top = _MARGIN

    def _create(self, service: str) -> Any:
        return self._context.ServiceManager.createInstanceWithContext(service, self._context)

    def add(self, kind: str, height: int, **properties: Any) -> Any:
        control = self._model.createInstance(f"com.sun.star.awt.UnoControl{kind}Model")
        place = {"PositionX": _MARGIN, "PositionY": self._top, "Width": _WIDTH - 2 * _MARGIN}
        for name, value in {**place, "Height": height, **properties}.items():
            setattr(control, name, value)
        self._model.insertByName(f"control{len(self._model.getElementNames())}", control)
        self._top = control.PositionY + height + 3
        return control

    def add_text(self, text: str) -> None:
        lines = sum(1 + len(line) // _CHARACTERS_A_LINE for line in text.split("\n"))
        height = _LINE * min(lines, _MOST_LINES) + 6
        self.add("Edit", height, Text=text, MultiLine=True, ReadOnly=True, AutoVScroll=True, Tabstop=False)

    def run(self, document: Any, *buttons: int) -> bool:
        top = self._top + 4
        for place, button in enumerate(buttons, -len(buttons)):
            left = _WIDTH - _MARGIN + 4 + 54 * place
            look = {"PushButtonType": button, "DefaultButton": button == _OK}
            self.add("Button", 14, PositionX=left, PositionY=top, Width=50, **look)
        self._model.Width, self._model.Height = _WIDTH, self._top + 5
        self._model.PositionX, self._model.PositionY = 120, 90
        dialog = self._create("com.sun.star.awt.UnoControlDialog")
        dialog.setModel(self._model)
        dialog.setVisible(False)
        window = document.getCurrentController().getFrame().getContainerWindow()
        dialog.createPeer(window.getToolkit(), window)
        try:
            return bool(dialog.execute())
        finally:
            dialog.dispose()


def tell(context: Any, document: Any, title: str, text: str) -> None:
    dialog = _Dialog(context, title)
    dialog.add_text(text)
    dialog.run(document, _OK)


def form(context: Any, document: Any, title: str, remark: str, *fields: Any) -> list[str] | None:
    dialog = _Dialog(context, title)
    if remark:
        dialog.add_text(remark)
    boxes = []
    for index in range(0, len(fields), 3):
        label, text, is_secret = fields[index : index + 3]
        dialog.add("FixedText", _LINE, Label=label, NoLabel=True)
        boxes.append(dialog.add("Edit", 13, Text=text, EchoChar=ord("*") if is_secret else 0))
    return [box.Text for box in boxes] if dialog.run(document, _OK, _CANCEL) else None
