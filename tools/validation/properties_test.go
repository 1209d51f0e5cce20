package validation

import (
	"flag"
	"math/big"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"pgregory.net/rapid"
)

func checkProperty(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if err := flag.Set("rapid.seed", "402"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			property(t)
		}
	})
}

type failureReporter interface{ Fatalf(string, ...any) }

func newTestEvaluator(maxInstructionCount int) *evaluator {
	return &evaluator{schema: &Schema{maxInstructionCount: maxInstructionCount}, budget: *newUnlimitedBudget()}
}

func compareWithRegexp(t failureReporter, expression, text string) {
	reference, expectedErr := regexp.Compile(expression)
	compiled, err := compilePattern(expression)
	if (err == nil) != (expectedErr == nil) {
		t.Fatalf("compile %q: actual %v, expected %v", expression, err, expectedErr)
	}
	if err != nil || !utf8.ValidString(text) {
		return
	}
	if actual := newTestEvaluator(len(compiled.program.Inst)).matchPattern(compiled, []byte(text)); actual != reference.MatchString(text) {
		t.Fatalf("%q on %q: actual %t", expression, text, actual)
	}
}

func TestPatternsMatchAsPackageRegexpDoes(t *testing.T) {
	atoms := strings.Fields(`a b é . ^ $ \b \B \n \d [^a] \pL (?s:.) (?m:^) (?m:$) (?i:É) (?i:k) (a|b) (a*)* (|a) (^a|b) a+? b{2,3} * + ? | [^\x00-\x{10ffff}]`)
	checkProperty(t, func(t *rapid.T) {
		expression := strings.Join(rapid.SliceOfN(rapid.SampledFrom(atoms), 0, 5).Draw(t, "atoms"), "")
		compareWithRegexp(t, expression, rapid.StringOfN(rapid.SampledFrom([]rune("aabé1 \nK\u212a")), 0, 6, -1).Draw(t, "text"))
	})
}

func FuzzPattern(f *testing.F) {
	f.Add(`^(?i:[a-z]+\b|\d{2,})*$`, "Ab 12")
	f.Add(`(?m)^.é$`, "x\nyé\n")
	f.Fuzz(func(t *testing.T, expression, text string) { compareWithRegexp(t, expression, text) })
}

func compareWithRationals(t failureReporter, leftText, rightText string) {
	var left, right number
	if !isWithinNumberLimits([]byte(leftText)) || !isWithinNumberLimits([]byte(rightText)) || !left.parse([]byte(leftText)) || !right.parse([]byte(rightText)) {
		return
	}
	leftDecimal, err := decimal.NewFromString(leftText)
	if actual := string(left.appendPlain(nil)); err != nil || actual != leftDecimal.String() {
		t.Fatalf("%s is written as %s, expected %s (%v)", leftText, actual, leftDecimal, err)
	}
	leftRational, rightRational := leftDecimal.Rat(), decimal.RequireFromString(rightText).Rat()
	if left.compare(&right) != leftRational.Cmp(rightRational) || left.isInteger() != leftRational.IsInt() {
		t.Fatalf("%s and %s: order %d, integer %t", leftText, rightText, left.compare(&right), left.isInteger())
	}
	if right.sign <= 0 {
		return
	}
	if actual := newTestEvaluator(0).isMultiple(&left, newDivisor(rightRational)); actual != new(big.Rat).Quo(leftRational, rightRational).IsInt() {
		t.Fatalf("%s is a multiple of %s: actual %t", leftText, rightText, actual)
	}
}

func TestNumbersAgreeWithRationals(t *testing.T) {
	literal := rapid.StringMatching(`[-+]?[00125]{1,3}([0-9]{25})?(\.[00125]{0,3})?([eE][-+]?[0-3]?[0-9]{1,2})?`)
	checkProperty(t, func(t *rapid.T) {
		left, right := literal.Draw(t, "left"), literal.Draw(t, "right")
		compareWithRationals(t, left, right)
		compareWithRationals(t, decimal.RequireFromString(left).Mul(decimal.RequireFromString(right)).String(), right)
	})
}

func FuzzNumber(f *testing.F) {
	f.Add("1e400", "1267650600228229401496703205376")
	f.Add("-.050", "25E-3")
	f.Fuzz(func(t *testing.T, left, right string) { compareWithRationals(t, left, right) })
}
