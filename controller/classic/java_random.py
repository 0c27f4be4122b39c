"""The generator of `java.util.Random`, from its documented algorithm."""

_MULTIPLIER, _INCREMENT, _MODULUS = 0x5DEECE66D, 11, 2**48


class JavaRandom:
    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) % _MODULUS

    def next_int(self, bound: int) -> int:
        if bound.bit_count() == 1:
            return bound * self._next_31_bits() >> 31  # the high bits are the better ones
        while True:
            block, value = divmod(self._next_31_bits(), bound)
            if (block + 1) * bound <= 2**31:  # the last, partial block would be unfair
                return value

    def _next_31_bits(self) -> int:
        self._state = (self._state * _MULTIPLIER + _INCREMENT) % _MODULUS
        return self._state >> 17
