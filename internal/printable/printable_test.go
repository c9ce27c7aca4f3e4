package printable

import "testing"

func TestEscapesAndReorderingAreDisarmed(t *testing.T) {
	const given = "é\x1b[2J\u009b\u202e\xff\r\n\tnext\rover"
	if got, want := Line(given), "é\uFFFD[2J\uFFFD\uFFFD\uFFFD   next over"; got != want {
		t.Errorf("Line gave %q, want %q", got, want)
	}
	if got, want := Text(given), "é\uFFFD[2J\uFFFD\uFFFD\uFFFD\n\tnext\uFFFDover"; got != want {
		t.Errorf("Text gave %q, want %q", got, want)
	}
}
