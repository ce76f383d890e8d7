"""CityHash64, version 1.0 (Pike and Alakuijala 2011). A CatBoost model knows a category only by this hash."""

_K0, _K1, _K2, _K3 = 0xC3A5C85C97CB3127, 0xB492B66FBE98F273, 0x9AE16A3B2F90404F, 0xC949D7C7509E6557
_PAIR = 0x9DDFEA08EB382D69
_MASK = 2**64 - 1


def city_hash(text: bytes) -> int:
    size = len(text)
    return (_short if size <= 16 else _up_to_32 if size <= 32 else _up_to_64 if size <= 64 else _long)(text) & _MASK


def _word(text: bytes, start: int, size: int = 8) -> int:
    start %= len(text)
    return int.from_bytes(text[start : start + size], "little")


def _rotate(value: int, bits: int) -> int:
    value &= _MASK
    return (value >> bits | value << 64 - bits) & _MASK


def _mix(value: int) -> int:
    value &= _MASK
    return value ^ value >> 47


def _pair(low: int, high: int) -> int:
    return _mix((high ^ _mix((low ^ high) * _PAIR)) * _PAIR) * _PAIR


def _short(text: bytes) -> int:
    size = len(text)
    if size > 8:
        return _pair(_word(text, 0), _rotate(_word(text, -8) + size, size)) ^ _word(text, -8)
    if size >= 4:
        return _pair(size + (_word(text, 0, 4) << 3), _word(text, -4, 4))
    if size:
        return _mix((text[0] + (text[size // 2] << 8)) * _K2 ^ (size + (text[-1] << 2)) * _K3) * _K2
    return _K2


def _up_to_32(text: bytes) -> int:
    a, b, c, d = _word(text, 0) * _K1, _word(text, 8), _word(text, -8) * _K2, _word(text, -16) * _K0
    return _pair(_rotate(a - b, 43) + _rotate(c, 30) + d, a + _rotate(b ^ _K3, 20) - c + len(text))


def _up_to_64(text: bytes) -> int:
    def half(a: int, start: int) -> tuple[int, int]:
        second, third, last = (_word(text, start + offset) for offset in (8, 16, 24))
        total = a + second + third
        return total + last, _rotate(a + last, 52) + _rotate(total, 31) + _rotate(a, 37) + _rotate(a + second, 7)

    v = half(_word(text, 0) + (len(text) + _word(text, -16)) * _K0, 0)
    w = half(_word(text, 16) + _word(text, -32), -32)
    return _mix(_mix((v[0] + w[1]) * _K2 + (w[0] + v[1]) * _K0) * _K0 + v[1]) * _K2


def _long(text: bytes) -> int:
    def block(start: int, a: int, b: int) -> tuple[int, int]:
        first, second, third, last = (_word(text, start + offset) for offset in (0, 8, 16, 24))
        total = a + first + second + third
        return total + last & _MASK, _rotate(b + a + first + last, 21) + _rotate(total, 44) + a + first & _MASK

    size = len(text)
    y = _word(text, -16) ^ _K1
    v, w = block(-64, size, y), block(-32, size * _K1, _K0)
    z = (_word(text, -56) ^ _K0) + _mix(v[1]) * _K1
    x, y = _rotate(z + _word(text, 0), 39) * _K1, _rotate(y, 33) * _K1
    for start in range(0, size - 64, 64):
        x = _rotate(x + y + v[0] + _word(text, start + 16), 37) * _K1 ^ w[1]
        y = _rotate(y + v[1] + _word(text, start + 48), 42) * _K1 ^ v[0]
        z = _rotate(z ^ w[0], 33)
        v, w = block(start, v[1] * _K1, x + w[0]), block(start + 32, z + w[1], y)
        x, z = z, x
    return _pair(_pair(v[0], w[0]) + _mix(y) * _K1 + z, _pair(v[1], w[1]) + x)
