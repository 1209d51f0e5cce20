package memlimit

import "testing"

func TestMemoryLimitFollowsTheBudgetAndOtherLiveMemory(t *testing.T) {
	const mebibyte = 1 << 20
	for name, test := range map[string]struct{ buffered, live, expected int64 }{
		"idle":                         {buffered: 0, live: 40, expected: 416},
		"reserved but not allocated":   {buffered: 240, live: 40, expected: 416},
		"full budget":                  {buffered: 240, live: 280, expected: 416},
		"many small calls are running": {buffered: 0, live: 450, expected: 996},
	} {
		if actual := computeLimit(256*mebibyte, test.buffered*mebibyte, test.live*mebibyte); actual != test.expected*mebibyte {
			t.Errorf("%s: the limit is %d MiB, expected %d", name, actual/mebibyte, test.expected)
		}
	}
}
