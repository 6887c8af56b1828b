from pathlib import Path

import pytest

LAB = """
maximize = true
seed = 0
[variables]
heat = { low = 60, high = 100, step = 5 }
dose = [1, 4]
salt = { choices = ["KCl", "007", "=salt"] }
[objective]
value = "yield"
constraints.purity = { min = 95 }
"""


@pytest.fixture
def lab():
    Path("lab.toml").write_text(LAB)
    return Path("lab.toml")
