"""Every command, once: menus, buttons, shortcuts and the shortcut sheet all come from here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Flag, auto

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from neuralpreset_app.gui import theme
from neuralpreset_app.gui.widgets import tip


class Needs(Flag):
    """What must be there for a command to make sense."""

    NOTHING = 0
    SHOOT = auto()
    PHOTO = auto()
    LOOK = auto()
    STYLE = auto()
    SEVERAL = auto()
    COPIED = auto()
    UNDO = auto()
    REDO = auto()
    EXPORTING = auto()


@dataclass(frozen=True)
class Command:
    name: str
    text: str
    keys: str = ""
    """Shortcuts, separated by spaces. The first is the one that is shown."""
    needs: Needs = Needs.PHOTO
    icon: str = ""
    checkable: bool = False
    hint: str = ""


_ALWAYS = Needs.NOTHING
MENUS: dict[str, tuple[Command | None, ...]] = {
    "&File": (
        Command("open_folder", "Open Folder…", "Ctrl+O", _ALWAYS, "folder-outline"),
        Command("open_photos", "Open Photos…", "Ctrl+Shift+O", _ALWAYS),
        Command("open_samples", "Open the Sample Photos", "", _ALWAYS),
        None,
        Command("export", "Export…", "Ctrl+E Ctrl+Shift+E"),
        Command("cancel_export", "Cancel Export", "", Needs.EXPORTING, "close"),
        None,
        Command("quit", "Quit", "Ctrl+Q", _ALWAYS),
    ),
    "&Edit": (
        Command("undo", "Undo", "Ctrl+Z", Needs.UNDO, "undo"),
        Command("redo", "Redo", "Ctrl+Shift+Z Ctrl+Y", Needs.REDO, "redo"),
        None,
        Command("copy_edit", "Copy Edit", "Ctrl+Shift+C", icon="content-copy"),
        Command("paste_edit", "Paste Edit", "Ctrl+Shift+V", Needs.COPIED, "content-paste"),
        Command("paste", "Paste Style Photo", "Ctrl+V", _ALWAYS),
        Command(
            "sync",
            "Sync Edit",
            "Ctrl+Shift+S",
            hint="Give this photo's edit to the selected photos, or else to all that are shown.",
        ),
        Command(
            "match",
            "Match to This Photo",
            "Ctrl+Shift+M",
            Needs.SEVERAL,
            hint="Make this photo, as edited, the style of the other selected photos.",
        ),
        Command("reset", "Reset Edit", "Ctrl+Shift+R", icon="restore"),
        None,
        Command("select_all", "Select All", "Ctrl+A"),
        Command("select_one", "Select Only This Photo", "Ctrl+D"),
    ),
    "&Photo": (
        Command("previous", "Previous Photo", "Left"),
        Command("next", "Next Photo", "Right"),
        Command("select_previous", "Select Previous Too", "Shift+Left"),
        Command("select_next", "Select Next Too", "Shift+Right"),
        None,
        Command("pick", "Pick", "P", icon="flag-outline"),
        Command("reject", "Reject", "X", icon="flag-remove-outline"),
        Command("unflag", "Remove Flag", "U"),
        None,
        Command("rate_0", "No Stars", "0"),
        *(Command(f"rate_{n}", f"{n} Star{'s' * (n > 1)}", str(n)) for n in range(1, 6)),
        None,
        Command("auto", "Auto Correction", "A Ctrl+U"),
        Command(
            "eyedropper",
            "White Balance Eyedropper",
            "W",
            icon="eyedropper-variant",
            checkable=True,
            hint="Click something that should be grey or white.",
        ),
        Command("keep_light", "Keep This Light", "K"),
        Command("choose_weights", "Use My Own Auto Weights…"),
        Command("shipped_weights", "Use the Built-in Auto Weights"),
    ),
    "&Look": (
        Command("choose_style", "Choose Style Photos…", "Ctrl+L", _ALWAYS, "image-outline"),
        Command("add_style", "Add a Style Photo…", "", Needs.STYLE, "plus"),
        Command("apply_style", "Apply the Style", "L", Needs.STYLE | Needs.PHOTO),
        Command("remove_look", "Remove Look", "Backspace", Needs.LOOK, "close"),
        None,
        Command("previous_preset", "Previous Preset", "Up"),
        Command("next_preset", "Next Preset", "Down"),
        Command("find_preset", "Search Presets", "Ctrl+F", _ALWAYS),
        None,
        Command("save_preset", "Save Look as Preset…", "Ctrl+S", Needs.LOOK, "plus"),
        Command("import_presets", "Import Presets or LUTs…", "Ctrl+I", _ALWAYS, "tray-arrow-down"),
        Command("preset_from_pair", "Preset from a Before and After…", "", _ALWAYS),
        Command("export_look", "Export Look as LUT or Profile…", "", Needs.LOOK),
        Command("export_edit", "Export This Photo's Edit as LUT or Profile…"),
    ),
    "&View": (
        Command("photo", "Photo", "E D", Needs.SHOOT, "image-outline", checkable=True),
        Command("grid", "Grid", "G", Needs.SHOOT, "view-grid-outline", checkable=True),
        Command(
            "review",
            "Review",
            "R",
            Needs.SHOOT,
            "eye-check-outline",
            checkable=True,
            hint="Group the shoot by light, and put the photos that need a hand first.",
        ),
        None,
        Command("zoom", "Fit or 100%", "Z"),
        Command("zoom_in", "Zoom In", "Ctrl+= Ctrl++"),
        Command("zoom_out", "Zoom Out", "Ctrl+-"),
        None,
        Command("original", "Original (Hold)", "\\", icon="image-off-outline", checkable=True),
        Command("split", "Before and After", "Y", icon="compare", checkable=True),
        Command("beside", "Style Beside Result", "S", Needs.STYLE, "book-open-outline", True),
        Command("clipping", "Show Clipping", "J", icon="triangle-outline", checkable=True),
        None,
        Command("cancel", "Dismiss or Put Away", "Esc", _ALWAYS),
        Command("panels", "Hide Side Panels", "F", _ALWAYS, checkable=True),
        Command("full_screen", "Full Screen", "F11", _ALWAYS, checkable=True),
        Command("choose_display", "Choose Display Profile…", "", _ALWAYS),
        Command("system_display", "Use the System's Display Profile", "", _ALWAYS),
    ),
    "&Help": (
        Command("shortcuts", "Keyboard Shortcuts", "? F1", _ALWAYS),
        Command("about", "About Neural Preset", "", _ALWAYS),
    ),
}
COMMANDS = {command.name: command for menu in MENUS.values() for command in menu if command}
_REPEATING = ("previous", "next", "select_", "undo", "redo", "zoom_")


def key_text(command: Command) -> str:
    """The first shortcut, as this system writes it."""
    first = QKeySequence(command.keys.partition(" ")[0])
    return first.toString(QKeySequence.SequenceFormat.NativeText)


class Actions:
    """The table as QActions in a window's menu bar."""

    def __init__(self, window: QMainWindow) -> None:
        self._actions = {name: _action(command, window) for name, command in COMMANDS.items()}
        self._present: Needs | None = None
        self.menus: dict[str, QMenu] = {}
        for title, commands in MENUS.items():
            menu = self.menus[title.lstrip("&")] = window.menuBar().addMenu(title)
            for command in commands:
                if command:
                    menu.addAction(self[command.name])
                else:
                    menu.addSeparator()

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def connect(self, handlers: Mapping[str, Callable[[], object]]) -> None:
        for name, handler in handlers.items():
            self[name].triggered.connect(lambda _checked=False, run=handler: run())

    def enable(self, present: Needs) -> None:
        if present != self._present:
            self._present = present
            for name, command in COMMANDS.items():
                self[name].setEnabled(command.needs in present)


def _action(command: Command, window: QMainWindow) -> QAction:
    action = QAction(command.text, window, checkable=command.checkable)
    action.setObjectName(command.name)
    action.setShortcuts([QKeySequence(key) for key in command.keys.split()])
    action.setAutoRepeat(command.name.startswith(_REPEATING))
    keys = f"  ({key_text(command)})" if command.keys else ""
    action.setToolTip(tip(command.text.rstrip("…") + keys, command.hint))
    if command.icon:
        action.setIcon(theme.icon(command.icon))
        action.setIconVisibleInMenu(False)
    return action
