"""The colours of the menu and the tools."""

BACKDROP = (28, 22, 30)
PANEL = (24, 20, 28, 240)
RAISED = (48, 41, 54)
WELL = (12, 10, 15)
HOVER = (255, 255, 255, 22)
CHOSEN = (240, 180, 84, 56)

TEXT = (236, 228, 218)
DIM = (164, 154, 164)
FAINT = (124, 116, 130)
ACCENT = (248, 192, 96)
VALUE = (150, 214, 232)
WARNING = (255, 128, 104)
