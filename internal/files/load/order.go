package load

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
)

// MaxOrderBytes is the size of the largest mission as JSON. It leaves 500 bytes for each node of the largest
// task.
const MaxOrderBytes = 1 << 20

// unnamedOrder is the name of an order that has neither a name nor an id.
const unnamedOrder = "order"

// Order reads one mission as in a file, from JSON. The mission has the given id, or its own if that is empty,
// and its name is by default its id. A null stands for a key that is not given.
//
// With a site, its places, jobs, arguments and skills are checked, and its jobs are expanded. The site may be
// nil. The names of robots and of linked missions are left to the deliberator, and so is what a time of day
// means today.
//
// An error is a *yamlfile.Problem with a Field. Order may be called from many goroutines with one site.
func Order(written []byte, id string, s *site.Site) (scenario.Mission, error) {
	if len(written) > MaxOrderBytes {
		return scenario.Mission{}, &yamlfile.Problem{Message: fmt.Sprintf(
			"the mission is over %d KiB, which is the limit; split it", MaxOrderBytes>>10)}
	}
	var report yamlfile.Report
	v := report.ReadJSON("the mission", written)
	if !v.Given() {
		v.Failf(`the mission is empty; give it a "job" or a "task"`)
	}
	v = v.Without(slices.DeleteFunc(slices.Clone(missionKeys), func(key string) bool {
		return !v.Has(key) || v.Key(key).Given()
	})...)
	if v.Has("changes") {
		v.Key("changes").Failf(`an order has no "changes"; remove them, and use PATCH to change the mission`)
	}

	name := checkID(v.Key("id"), id)
	m := readMission(v, cmp.Or(name, unnamedOrder), cmp.Or(s, remoteSite), nil)
	m.ID = cmp.Or(id, m.ID)
	m.Needs = readLinks(v.Key("needs"), &m, nil, true)
	m.ComesAfter = readLinks(v.Key("after"), &m, nil, true)
	m.Written = writeMission(v, &m)
	if report.Err != nil {
		return scenario.Mission{}, report.Err
	}
	return m, nil
}

// checkID checks the id that an order is sent under, against any that it has itself. It returns the one that
// there is, as a name.
func checkID(own yamlfile.Value, id string) string {
	if id == "" && !own.Given() {
		return ""
	}
	if id == "" {
		return own.Name()
	}

	name, err := yamlfile.ParseName(id)
	switch {
	case err != nil:
		own.Failf("the id %v", err)
	case own.Given() && own.Name() != name:
		own.Failf(`the mission is sent under the id %q, but its "id" is %q; remove that, or make them agree`,
			id, own.Name())
	}
	return name
}

// writeMission returns a mission's Written. It leaves out what the sender does itself, by its own clock.
func writeMission(v yamlfile.Value, m *scenario.Mission) []byte {
	v = v.Without("changes").WithText("name", m.Name)
	if m.ReleaseAt == "" {
		v = v.Without("release")
	}
	return v.JSON("with", MaxOrderBytes)
}

// Span reads a duration as people type it, from 0 to a year. A bare number is seconds. An error has the
// remedy.
func Span(written string) (time.Duration, error) {
	span, err := text.ParseSpan(written)
	if err == nil && (span < 0 || span > text.LongestSpan) {
		return 0, fmt.Errorf("%.60q is not from 0s to a year", written)
	}
	return span, err
}
