package site

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/job"
)

// Job is a class of objective, with the knowledge sources that can expand it.
type Job struct {
	Name       string
	About      string // a line for those who order it
	Parameters []Parameter
	Planners   []func(job.Order) ([]job.Method, error)
}

// The types of a parameter.
const (
	PlaceType    = "place"
	SkillType    = "skill"
	TextType     = "text"
	NumberType   = "number"
	DurationType = "duration"
	FlagType     = "flag"
	ChoiceType   = "choice"
)

// ParameterTypes lists the types that are named by a word. A choice is written as its list of options.
var ParameterTypes = []string{PlaceType, SkillType, TextType, NumberType, DurationType, FlagType}

// maxArgumentBytes is the longest text that an order may give a parameter.
const maxArgumentBytes = 200

// Parameter is something that an order for a job says.
type Parameter struct {
	Name, Type string
	Options    []string // for a choice

	// Default is the value if an order gives none. If it is nil, an order must give one, unless Optional is
	// set.
	Default  any
	Optional bool
}

// Job finds a job by name: one of the site's own, or else a built-in one.
func (s *Site) Job(name string) (Job, bool) {
	all := s.AllJobs()
	if i := slices.IndexFunc(all, func(j Job) bool { return j.Name == name }); i >= 0 {
		return all[i], true
	}
	return Job{}, false
}

// AllJobs returns the site's own jobs, and the built-in one unless they replace it.
func (s *Site) AllJobs() []Job {
	if slices.ContainsFunc(s.Jobs, func(j Job) bool { return j.Name == Deliver }) {
		return s.Jobs
	}
	return append([]Job{deliver(s.ReturnTo)}, s.Jobs...)
}

// JobNames lists the names of all jobs.
func (s *Site) JobNames() []string { return names(s.AllJobs(), func(j Job) string { return j.Name }) }

// AddPlanners gives the site's jobs some more planners. One for a job that the site lacks is left out, since
// a program may serve several sites.
func (s *Site) AddPlanners(planners []job.Planner) {
	if len(planners) == 0 {
		return
	}
	s.Jobs = slices.Clone(s.AllJobs())
	for _, p := range planners {
		for i := range s.Jobs {
			if j := &s.Jobs[i]; j.Name == p.Job {
				j.Planners = append(slices.Clip(j.Planners), p.Plan)
			}
		}
	}
}

// ArgumentError is a fault in what an order says of one parameter.
type ArgumentError struct {
	Parameter string
	error
}

// Order checks arguments, which are a JSON object or empty, and fills in the defaults.
func (j Job) Order(arguments string, s *Site) (job.Order, error) {
	var given map[string]any
	decoder := json.NewDecoder(bytes.NewBufferString(arguments))
	decoder.UseNumber()
	if arguments != "" && decoder.Decode(&given) != nil {
		return nil, fmt.Errorf("the arguments of job %s are not a JSON object", j.Name)
	}
	known := names(j.Parameters, func(p Parameter) string { return p.Name })
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(known, name) {
			return nil, &ArgumentError{name,
				fmt.Errorf("job %s: %s", j.Name, text.Unknown("parameter", name, known))}
		}
	}

	order := job.Order{}
	for _, p := range j.Parameters {
		var err error
		switch value := given[p.Name]; {
		case value != nil && value != "":
			order[p.Name], err = p.Parse(value, s)
		case p.Default != nil:
			order[p.Name] = p.Default
		case !p.Optional:
			err = fmt.Errorf(`it is missing; give a %s under "with"`, p.Type)
		}
		if err != nil {
			return nil, &ArgumentError{p.Name, fmt.Errorf("%q of job %s: %w", p.Name, j.Name, err)}
		}
	}
	return order, nil
}

// Parse converts a text, a number or a boolean to the parameter's type.
func (p Parameter) Parse(value any, s *Site) (any, error) {
	switch value.(type) {
	case []any, map[string]any:
		return nil, fmt.Errorf("it should be one %s, and not several values", p.Type)
	}
	written := strings.TrimSpace(norm.NFC.String(fmt.Sprint(value)))
	if len(written) > maxArgumentBytes {
		return nil, fmt.Errorf("it is over %d bytes, which is the limit", maxArgumentBytes)
	}

	among := func(known []string) (any, error) {
		if !slices.Contains(known, written) {
			return nil, errors.New(text.Unknown(p.Type, written, known))
		}
		return written, nil
	}
	switch p.Type {
	case PlaceType:
		if _, known := s.Place(written); known {
			return written, nil
		}
		return among(s.PlaceNames())
	case SkillType:
		return among(s.SkillNames())
	case ChoiceType:
		return among(p.Options)
	case NumberType:
		return text.ParseNumber(written)
	case DurationType:
		if span, err := text.ParseSpan(written); err == nil && span >= 0 && span <= text.LongestSpan {
			return span, nil
		}
		return nil, fmt.Errorf("%q is not a duration of up to a year, such as 90s or 10m", written)
	case FlagType:
		if flag, ok := text.ParseFlag(written); ok {
			return flag, nil
		}
		return nil, fmt.Errorf("%q is neither true nor false", written)
	default:
		return written, nil
	}
}
