package eventlog_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/store/eventlog"
)

var morning = time.Date(2027, 3, 26, 8, 0, 0, 0, time.UTC)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, state string, keep eventlog.Retention) *eventlog.Log {
	t.Helper()
	l, err := eventlog.Open(state, keep)
	must(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

// add appends one batch, with an event of each type, and returns the last number.
func add(t *testing.T, l *eventlog.Log, day int, types ...string) uint64 {
	t.Helper()
	var events []v1.Event
	for _, kind := range types {
		events = append(events, v1.Event{Type: kind, At: morning.AddDate(0, 0, day)})
	}
	must(t, l.Append(events))
	return l.Last()
}

// expect reads all that follows a number, and writes each gap as "!".
func expect(t *testing.T, l *eventlog.Log, after uint64, want string) {
	t.Helper()
	var got strings.Builder
	for {
		entries, gap, err := l.Read(after, 2)
		must(t, err)
		if gap {
			got.WriteString("!")
		}
		if len(entries) == 0 {
			break
		}
		for _, e := range entries {
			got.WriteString(e.Type)
			after = e.Number
		}
	}
	if got.String() != want {
		t.Errorf("read %q, want %q", &got, want)
	}
}

func lastFile(t *testing.T, state string) (path string, text []byte) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(state, eventlog.Folder, "*.jsonl"))
	must(t, err)
	path = paths[len(paths)-1]
	text, err = os.ReadFile(path)
	must(t, err)
	return path, text
}

func TestAFollowerResumesAcrossDaysAndRestarts(t *testing.T) {
	state := t.TempDir()
	l := open(t, state, eventlog.Retention{})
	b := add(t, l, 0, "a", "b")
	add(t, l, 1, "c")
	must(t, l.Close())

	l = open(t, state, eventlog.Retention{})
	e := add(t, l, 1, "d", "e")
	expect(t, l, 0, "abcde")
	expect(t, l, b-1, "bcde")
	expect(t, l, b, "cde")
	expect(t, l, e, "")
	expect(t, l, e+1, "!")
	expect(t, l, 7, "!abcde")
}

func TestABatchThatWasCutOffAnywhereIsDroppedWhole(t *testing.T) {
	state := t.TempDir()
	l := open(t, state, eventlog.Retention{})
	a := add(t, l, 0, "a")
	_, before := lastFile(t, state)
	add(t, l, 0, "b", "c")
	path, text := lastFile(t, state)
	must(t, l.Close())

	for size := len(before); size < len(text); size += 7 {
		must(t, os.WriteFile(path, text[:size], 0o600))
		l = open(t, state, eventlog.Retention{})
		add(t, l, 0, "d")
		expect(t, l, a, "d")
		must(t, l.Close())
	}
}

func TestTheNumbersOfDamagedOrRestoredEventsAreNotUsedAgain(t *testing.T) {
	for name, spoil := range map[string]func(path string, text []byte) error{
		"damaged": func(path string, text []byte) error {
			return os.WriteFile(path, bytes.Replace(text, []byte(`"b"`), []byte{0, 0, 0}, 1), 0o600)
		},
		"restored": func(path string, text []byte) error {
			_ = os.WriteFile(filepath.Join(filepath.Dir(path), eventlog.RestoredMark), nil, 0o600)
			return os.WriteFile(path, text[:bytes.Index(text, []byte("\n\n"))+2], 0o600)
		},
	} {
		t.Run(name, func(t *testing.T) {
			state := t.TempDir()
			l := open(t, state, eventlog.Retention{})
			add(t, l, 0, "a")
			b := add(t, l, 0, "b")
			must(t, l.Close())
			must(t, spoil(lastFile(t, state)))

			l = open(t, state, eventlog.Retention{})
			c := add(t, l, 0, "c")
			must(t, l.Close())
			l = open(t, state, eventlog.Retention{})
			add(t, l, 0, "d")
			expect(t, l, b, "!cd")
			expect(t, l, c, "d")
		})
	}
}

func TestOldDaysExpireButAWrongClockDeletesNoMore(t *testing.T) {
	l := open(t, t.TempDir(), eventlog.Retention{Days: 3})
	a := add(t, l, 0, "a")
	add(t, l, 1, "b")
	add(t, l, 2, "c")
	add(t, l, 30_000, "d")
	expect(t, l, a, "bcd")
	expect(t, l, a-1, "!bcd")
}

func TestALogKeepsWithinItsSize(t *testing.T) {
	const limit = 3 << 20
	l := open(t, t.TempDir(), eventlog.Retention{Bytes: limit})
	for range 40 {
		must(t, l.Append([]v1.Event{{Type: "a", At: morning, Text: strings.Repeat("x", 200_000)}}))
	}
	if size := l.Bytes(); size > limit || size < limit/2 {
		t.Errorf("it has %d bytes", size)
	}
}

func TestASecondProcessIsRefusedButMayRead(t *testing.T) {
	state := t.TempDir()
	add(t, open(t, state, eventlog.Retention{}), 0, "a", "b")
	if _, err := eventlog.Open(state, eventlog.Retention{}); err == nil ||
		!strings.Contains(err.Error(), "another process") {
		t.Errorf("got %v", err)
	}

	read := ""
	must(t, eventlog.Each(state, "", func(e eventlog.Entry) bool { read += e.Type; return true }))
	if read != "ab" {
		t.Errorf("read %q", read)
	}
}
