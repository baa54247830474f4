"""Comparisons, arithmetic and units. Each gives a formula for the clients to work out."""

import math
from typing import Any, Self

import astropy.units as u
import numpy as np

from teravox import headers
from teravox.brightness import brightness_factors
from teravox.cube.parts import Parts
from teravox.errors import UsageError, warn
from teravox.masks import Mask
from teravox.voxels import Operand, broadcast_upload

_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


class Arithmetic(Parts):
    """The operators of a `teravox.Cube`.

    The other operand is a cube of the same shape, or a quantity that broadcasts to it. A result
    has the left cube's mask, and is blank wherever it is not finite.
    """

    # NumPy then leaves `array * cube` to the cube, and does not fetch it.
    __array_ufunc__ = None
    __hash__ = object.__hash__

    def to(self, unit: Any, equivalencies: Any = ()) -> Self:
        """Return the cube in another unit, such as K, Jy/beam, Jy/pixel or MJy/sr.

        Each channel is converted at its own frequency and beam, by the Rayleigh-Jeans law.

        Examples
        --------
        >>> cube.to(u.K).max()
        """
        unit = u.Unit(unit)
        if unit == self.unit:
            return self
        factors = np.ravel(brightness_factors(self._grid, self.unit, unit, list(equivalencies)))
        factor, text = self._operand(factors[:, None, None]), headers.unit_text(unit)
        converted = self._changed(
            lambda voxels: voxels.with_formula("{0} * {1}", factor, unit=text)
        )
        return self._of(converted._unmasked, converted._filled, unit)

    def __add__(self, other: Any) -> Self:
        return self._result("{0} + {1}", self._in_own_unit(other), self.unit)

    def __sub__(self, other: Any) -> Self:
        return self._result("{0} - {1}", self._in_own_unit(other), self.unit)

    def __rsub__(self, other: Any) -> Self:
        return self._result("{1} - {0}", self._in_own_unit(other), self.unit)

    def __mul__(self, other: Any) -> Self:
        operand, unit = self._with_unit(other)
        return self._result("{0} * {1}", operand, self.unit * unit)

    def __truediv__(self, other: Any) -> Self:
        operand, unit = self._with_unit(other)
        return self._result("{0} / {1}", operand, self.unit / unit)

    def __rtruediv__(self, other: Any) -> Self:
        operand, unit = self._with_unit(other)
        return self._result("{1} / {0}", operand, unit / self.unit)

    def __pow__(self, power: Any) -> Self:
        if isinstance(power, Arithmetic) or np.ndim(power) > 0:
            raise UsageError("a cube's power is one number; use calc for any other")
        exponent = float(u.Quantity(power, u.one).value)
        return self._result("{0} ** {1}", exponent, self.unit**exponent)

    def __neg__(self) -> Self:
        return self._result("-{0}", 0.0, self.unit)

    def __abs__(self) -> Self:
        return self._result("abs({0})", 0.0, self.unit)

    __radd__, __rmul__ = __add__, __mul__

    def __gt__(self, other: Any) -> Mask:
        return self._compared(">", other)

    def __ge__(self, other: Any) -> Mask:
        return self._compared(">=", other)

    def __lt__(self, other: Any) -> Mask:
        return self._compared("<", other)

    def __le__(self, other: Any) -> Mask:
        return self._compared("<=", other)

    def __eq__(self, other: object) -> Mask:  # type: ignore[override]
        return self._compared("==", other)

    def __ne__(self, other: object) -> Mask:  # type: ignore[override]
        return ~self._compared("==", other)

    def _compared(self, sign: str, other: Any) -> Mask:
        operand = self._in_own_unit(other)
        if isinstance(operand, float) and abs(operand) > _LARGEST_FLOAT32:
            # Every voxel is finite, so it compares with infinity as 0 does with 1.
            return Mask(
                self._unmasked.with_formula(f"0 * {{0}} {sign} {{1}}", math.copysign(1, operand))
            )
        return Mask(self._unmasked.with_formula(f"{{0}} {sign} {{1}}", operand))

    def _result(self, template: str, operand: Operand, unit: u.UnitBase) -> Self:
        text = None if unit == self.unit else headers.unit_text(unit)
        result = self._changed(lambda voxels: voxels.with_formula(template, operand, unit=text))
        return self._of(result._unmasked, result._filled, unit)

    def _in_own_unit(self, other: Any) -> Operand:
        if isinstance(other, Arithmetic):
            if not other.unit.is_equivalent(self.unit):
                raise UsageError(
                    f"one cube is in '{self.unit}' and the other in '{other.unit}'; use to()"
                )
            return self._with_unit(other)[0]
        try:
            return self._operand(u.Quantity(other).to_value(self.unit))
        except (u.UnitsError, TypeError):
            kind = f"a value in '{other.unit}'" if hasattr(other, "unit") else type(other).__name__
            raise UsageError(
                f"the cube is in '{self.unit}', and cannot be added to or compared with {kind}; "
                "give a quantity, as in 0.1 * cube.unit"
            ) from None

    def _with_unit(self, other: Any) -> tuple[Operand, u.UnitBase]:
        if not isinstance(other, Arithmetic):
            quantity = 1 * other if isinstance(other, u.UnitBase) else u.Quantity(other)
            return self._operand(quantity.value), quantity.unit
        if other.shape != self.shape:
            raise UsageError(f"the cubes' shapes are {self.shape} and {other.shape}; reproject one")
        if not self._grid.matches(other._grid):
            warn("the cubes' coordinates differ, and they are combined by position in the array")
        if other.unit.is_equivalent(self.unit):
            other = other.to(self.unit)
        return other._unmasked.operand(), other.unit

    def _operand(self, values: Any) -> Operand:
        array = np.asarray(values)
        if array.size == 1 and array.ndim <= 3:
            return float(array.item())
        return broadcast_upload(self._session, array, self.shape)
