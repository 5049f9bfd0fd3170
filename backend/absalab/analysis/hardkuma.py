"""The HardKuma distribution: a Kumaraswamy variable, stretched past both ends of (0, 1) and clipped."""

from typing import Any

LEFT, RIGHT = -0.1, 1.1


def cdf(z: Any, a: Any, b: Any) -> Any:
    """P(Z <= z) for z in [0, 1), and P(Z < 1) at 1. Takes numbers, arrays or tensors."""
    return 1 - (1 - ((z - LEFT) / (RIGHT - LEFT)) ** a) ** b


def masses(a: Any, b: Any) -> tuple[Any, Any]:
    """P(Z = 0) and P(Z = 1)."""
    return cdf(0.0, a, b), 1 - cdf(1.0, a, b)
