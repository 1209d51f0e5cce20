package admin

import "testing"

func TestFormatNumber(t *testing.T) {
	for text, expected := range map[string]string{"0": "0", "999.123456": "999.123456", "1000": "1,000", "-123456.50": "-123,456.50", "1234567": "1,234,567"} {
		if actual := formatNumber(text); actual != expected {
			t.Errorf("formatNumber(%s) = %s, expected %s", text, actual, expected)
		}
	}
}
