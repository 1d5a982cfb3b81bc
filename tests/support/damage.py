def cut_off(file):
    """Leaves the first half, as an interrupted copy would."""
    with file.open("rb+") as opened:
        opened.truncate(file.stat().st_size // 2)
