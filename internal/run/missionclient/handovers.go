package missionclient

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/msgs"
)

// Answer is the record of an answer to a prompt, as results have it.
type Answer struct {
	Prompt string `json:"prompt"`
	Place  string `json:"place,omitempty"`
	Choice string `json:"choice"`
	By     string `json:"by"`
	At     string `json:"at,omitempty"`
}

// AnswersOf converts receipts.
func AnswersOf(receipts []msgs.Receipt) (answers []Answer) {
	for _, r := range receipts {
		answers = append(answers, Answer{r.Prompt, r.Place, r.Choice, r.By, stamp(r.At)})
	}
	return answers
}

// stamp writes a time of a message as in RFC 3339, or as nothing if it is not known.
func stamp(seconds float64) string {
	if seconds == 0 {
		return ""
	}
	return calendar.Time(seconds, time.UTC).Format(time.RFC3339)
}

// Load is an entry of the books, as results have it.
type Load struct {
	ID      string  `json:"id"`
	Robot   string  `json:"robot"`
	Mission string  `json:"mission"`
	Item    string  `json:"item,omitempty"`
	Size    float64 `json:"size"`
	From    string  `json:"from,omitempty"`
	To      string  `json:"to,omitempty"`
	Since   string  `json:"since,omitempty"`

	Unsure   bool   `json:"unsure,omitempty"`   // the loading is not known to have ended
	Stranded string `json:"stranded,omitempty"` // why its mission ended with it aboard

	ClearedBy string `json:"cleared_by,omitempty"`
	ClearedAt string `json:"cleared_at,omitempty"`
	Went      string `json:"went,omitempty"`
}

// LoadOf converts a message.
func LoadOf(l msgs.Load) Load {
	return Load{
		l.ID, l.Robot, l.Mission, l.Item, l.Size, l.Origin, l.Destination, stamp(l.Since), l.Unsure, l.Stranded,
		l.ClearedBy, stamp(l.ClearedAt), l.Went,
	}
}

// String describes a load that is aboard, as in "milou carries the load of meds, from Store for Ward".
func (l Load) String() string {
	line := fmt.Sprintf("%s carries %s of %s", l.Robot, cmp.Or(l.Item, "the load"), l.Mission)
	if l.Unsure {
		line = strings.Replace(line, " carries ", " may carry ", 1)
	}
	if l.From != "" {
		line += ", from " + l.From
	}
	if l.To != "" {
		line += " for " + l.To
	}
	return line
}

// Books lists the loads that are aboard, and the latest that were cleared.
type Books struct {
	Loads   []Load `json:"loads"`
	Cleared []Load `json:"cleared"`
}

// BooksOf converts a message.
func BooksOf(message msgs.Loads) Books {
	books := Books{[]Load{}, []Load{}}
	for _, load := range message.Loads {
		books.Loads = append(books.Loads, LoadOf(load))
	}
	for _, load := range message.Cleared {
		books.Cleared = append(books.Cleared, LoadOf(load))
	}
	return books
}

// Print writes a line for each load.
func (b Books) Print(out io.Writer) error {
	var lines []string
	for _, l := range b.Loads {
		lines = append(lines, fmt.Sprintf("%s (size %g, id %s)", l, l.Size, l.ID))
		if l.Stranded != "" {
			lines = append(lines, "  its mission "+l.Stranded)
		}
	}
	if lines == nil {
		lines = []string{"No load is aboard."}
	}
	for _, l := range b.Cleared {
		line := fmt.Sprintf("%s cleared the load of %s at %s: %s", l.ClearedBy, l.Mission, l.ClearedAt, l.Went)
		lines = append(lines, strings.TrimSuffix(line, ": "))
	}
	_, err := fmt.Fprintln(out, strings.Join(lines, "\n"))
	return err
}
