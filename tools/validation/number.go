package validation

import (
	"bytes"
	"cmp"
	"math/big"
)

// number is an exact decimal, sign × 0.digits × 10^exponent. Its digits have no leading or trailing zero,
// so equal numbers have equal fields. No operation expands the exponent.
type number struct {
	sign, exponent, digitCount int
	digitBuffer                [MaxNumberLength]byte
}

func (n *number) digits() []byte { return n.digitBuffer[:n.digitCount] }

func isWithinNumberLimits(text []byte) bool {
	if len(text) > MaxNumberLength {
		return false
	}
	for index, character := range text {
		if character == 'e' || character == 'E' {
			exponent, ok := parseExponent(text[index+1:])
			return ok && -MaxExponent <= exponent && exponent <= MaxExponent
		}
	}
	return true
}

func cutSign(text []byte) (sign int, rest []byte) {
	switch {
	case len(text) > 0 && text[0] == '-':
		return -1, text[1:]
	case len(text) > 0 && text[0] == '+':
		return 1, text[1:]
	}
	return 1, text
}

// parseExponent saturates just past MaxExponent.
func parseExponent(text []byte) (exponent int, ok bool) {
	sign, digits := cutSign(text)
	for _, digit := range digits {
		if digit < '0' || digit > '9' {
			return 0, false
		}
		exponent = min(10*exponent+int(digit-'0'), MaxExponent+1)
	}
	return sign * exponent, len(digits) > 0
}

// parse sets n, which must be zero. Besides JSON numbers it accepts "+1", "01", ".5" and "5.".
// The text must have at most MaxNumberLength significant digits.
func (n *number) parse(text []byte) (ok bool) {
	sign, text := cutSign(text)
	hasPoint, pendingZeros := false, 0
mantissa:
	for index, character := range text {
		switch {
		case character == '.' && !hasPoint:
			hasPoint = true
			continue
		case character == 'e' || character == 'E':
			exponent, isValid := parseExponent(text[index+1:])
			n.exponent, ok = n.exponent+exponent, ok && isValid
			break mantissa
		case character < '0' || character > '9':
			return false
		case character != '0':
			for ; pendingZeros > 0; pendingZeros-- {
				n.appendDigit('0')
			}
			n.appendDigit(character)
		case n.digitCount > 0:
			pendingZeros++
		}
		ok = true
		if n.digitCount > 0 && !hasPoint {
			n.exponent++
		} else if n.digitCount == 0 && hasPoint {
			n.exponent--
		}
	}
	n.sign = sign
	if n.digitCount == 0 {
		n.sign, n.exponent = 0, 0
	}
	return ok
}

func (n *number) appendDigit(digit byte) {
	n.digitBuffer[n.digitCount] = digit
	n.digitCount++
}

// load sets n, which must be zero, to a JSON number.
func (n *number) load(b *budget, v value) {
	text := v.text()
	b.spend(1 + len(text)/8)
	n.parse(text)
}

// FormatDecimal writes a rational that has a finite decimal expansion, without rounding.
func FormatDecimal(rational *big.Rat) string {
	precision, _ := rational.FloatPrec()
	return rational.FloatString(precision)
}

func convertRational(rational *big.Rat) (converted number) {
	converted.parse([]byte(FormatDecimal(rational)))
	return converted
}

func (n *number) isInteger() bool { return n.exponent >= n.digitCount }

func (n *number) compare(other *number) int {
	if n.sign != other.sign {
		return cmp.Compare(n.sign, other.sign)
	}
	return n.sign * cmp.Or(cmp.Compare(n.exponent, other.exponent), bytes.Compare(n.digits(), other.digits()))
}

// appendPlain appends n without an exponent and without redundant zeros.
func (n *number) appendPlain(text []byte) []byte {
	if n.sign < 0 {
		text = append(text, '-')
	}
	if n.exponent <= 0 {
		text = append(text, '0')
	}
	for position := min(n.exponent, 0); position < max(n.exponent, n.digitCount); position++ {
		if position == n.exponent {
			text = append(text, '.')
		}
		text = append(text, n.getDigit(position))
	}
	return text
}

// getDigit pads the digits with zeros on both sides.
func (n *number) getDigit(position int) byte {
	if position < 0 || position >= n.digitCount {
		return '0'
	}
	return n.digitBuffer[position]
}

// divisor is the value of "multipleOf": coefficient × 10^scale.
type divisor struct {
	coefficient *big.Int
	scale       int
}

func newDivisor(rational *big.Rat) *divisor {
	converted := convertRational(rational)
	coefficient, _ := new(big.Int).SetString(string(converted.digits()), 10)
	return &divisor{coefficient, converted.exponent - converted.digitCount}
}

// divisionScratch is reused by every division whose coefficient does not fit in a uint64.
type divisionScratch struct{ remainder, product, operand big.Int }

func (e *evaluator) isMultiple(n *number, d *divisor) bool {
	shift := n.exponent - n.digitCount - d.scale
	if n.sign == 0 || shift < 0 {
		// The last digit of n is not zero, so no positive power of ten divides its digits.
		return n.sign == 0
	}
	// The coefficient has fewer factors of 2 and of 5 than bits, so further zeros cannot change divisibility.
	length := n.digitCount + min(shift, d.coefficient.BitLen())
	if d.coefficient.BitLen() <= 60 {
		e.budget.spend(1 + length/2)
		remainder, modulus := uint64(0), d.coefficient.Uint64()
		for position := range length {
			remainder = (10*remainder + uint64(n.getDigit(position)-'0')) % modulus
		}
		return remainder == 0
	}
	e.budget.spend(8 * length)
	if e.division == nil {
		e.division = new(divisionScratch)
	}
	remainder, product, operand := e.division.remainder.SetUint64(0), &e.division.product, &e.division.operand
	for position := range length {
		product.Mul(remainder, operand.SetUint64(10))
		remainder.Add(product, operand.SetUint64(uint64(n.getDigit(position)-'0')))
		for remainder.Cmp(d.coefficient) >= 0 {
			remainder.Sub(remainder, d.coefficient)
		}
	}
	return remainder.Sign() == 0
}
