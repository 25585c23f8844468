package console

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestADeadlineIsTakenInAnyOrdinarySpelling(t *testing.T) {
	now := time.Date(2027, 12, 30, 8, 0, 0, 0, time.UTC)
	for typed, want := range map[string]string{
		" ": "0s", "None": "0s", "10 minutes": "10m0s", "in 2\u00a0min 5\u00a0s": "2m5s", "90": "1m30s",
		"1,5 h": "1h30m0s", "1 day, 2 hours": "26h0m0s", "1,500 s": "is not a duration",
		"at 09:30": "1h30m0s", "By 7:00 am": "23h0m0s", "at 08:00 on 2 Jan": "72h0m0s",
		"at 2027-12-31 08:00": "24h0m0s", "at 08:00 on 29 Dec": "within a year", "at 8:00 on 3 Mars": "no day",
		"09:30": `write "at 09:30"`,
	} {
		left, err := readDeadline(&typed, now)
		if got := fmt.Sprint(left, " ", err); got != want+" <nil>" &&
			(err == nil || !strings.Contains(got, want)) {
			t.Errorf("%q gives %s", typed, got)
		}
	}
}
