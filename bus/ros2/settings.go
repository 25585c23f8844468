//go:build ros2

package ros2

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/milou-robot/milou/bus/ros2/internal/rcl"
	"github.com/milou-robot/milou/internal/text"
)

// setting is a value for a parameter, from the command line or a file.
type setting struct {
	rcl.Setting
	file string // empty for the command line
}

// parseSettings returns the settings in rising order of precedence: each file's wildcards and then
// its other sections, and last the command line. Left to itself, rcl would merge them, and let a
// file override the command line.
func parseSettings(args []string) ([]setting, error) {
	var fromFiles, fromCommandLine []setting
	for i := 1; i < len(args); i++ {
		flag := args[i-1]
		var file string
		if flag == "--params-file" {
			file = args[i]
		} else if flag != "-p" && flag != "--param" {
			continue
		}

		parsed, err := rcl.Parse([]string{"--ros-args", flag, args[i]})
		if err != nil {
			return nil, explain(err)
		}
		slices.SortStableFunc(parsed, func(a, b rcl.Setting) int {
			return cmp.Compare(strings.Count(b.Nodes, "*"), strings.Count(a.Nodes, "*"))
		})
		for _, s := range parsed {
			if file == "" {
				fromCommandLine = append(fromCommandLine, setting{s, ""})
			} else {
				fromFiles = append(fromFiles, setting{s, file})
			}
		}
	}

	_, err := rcl.Parse(args)
	return append(fromFiles, fromCommandLine...), err
}

// explain adds the remedy to rcl's commoner complaints.
func explain(err error) error {
	switch message := err.Error(); {
	case strings.Contains(message, "same type"):
		return fmt.Errorf("%w; ROS 2 needs a decimal point in every number of a list, or in none", err)
	case strings.Contains(message, "ros__parameters"):
		return fmt.Errorf(`%w; put parameters under a node's name or "/**", and then "ros__parameters"`, err)
	default:
		return err
	}
}

// matches reports whether the setting is for a node. In its pattern, * stands
// for one part of a name and ** for any number.
func (s setting) matches(node string) bool {
	pattern := strings.NewReplacer(`/\*\*`, `(/\w+)*`, `/\*`, `/\w+`).
		Replace(regexp.QuoteMeta(path.Join("/", s.Nodes)))
	matched, _ := regexp.MatchString("^"+pattern+"$", node)
	return matched
}

func (s setting) withSource(err error) error {
	if s.file == "" {
		return err
	}
	return fmt.Errorf("%s, under %s: %w", s.file, s.Nodes, err)
}

func (n *Node) applySettings() error {
	for _, s := range n.bus.settings {
		p := n.parameter(s.Name)
		switch {
		case s.Value == nil: // an empty list
		case s.matches(n.Name()) && p != nil:
			if err := p.assign(s.Value); err != nil {
				return s.withSource(err)
			}
		case !s.matches(n.Name()) && path.Base(s.Nodes) == path.Base(n.Name()):
			n.log.Sugar().Warnf("%s is set for %s, which is not this node; write /**/%s for every namespace",
				s.Name, s.Nodes, path.Base(n.Name()))
		}
	}
	return nil
}

// CheckSettings refuses a setting that is addressed to this process's nodes, if none of them has
// that parameter. A file may be shared with other processes: it may have sections for otherNodes,
// and its wildcard sections may set the foreign parameters of those nodes.
func (b *Bus) CheckSettings(otherNodes, foreign []string) error {
	for _, s := range b.settings {
		var known []string
		for _, n := range b.nodes {
			if s.matches(n.Name()) {
				known = append(known, n.parameterNames()...)
			}
		}

		switch section := path.Base(s.Nodes); {
		case len(known) > 0:
		case s.file == "":
			return fmt.Errorf("parameter %s is set for %s, which is no node of this process", s.Name, s.Nodes)
		case s.Name != "use_sim_time" && b.nodes[0].parameter(s.Name) != nil &&
			!strings.Contains(section, "*") && !slices.Contains(otherNodes, section):
			b.nodes[0].log.Warn(s.withSource(errors.New(text.Unknown("node", section, otherNodes))).Error())
		}

		shared := s.file != "" && strings.HasSuffix(s.Nodes, "*") && slices.Contains(foreign, s.Name)
		if len(known) > 0 && !shared && !slices.Contains(known, s.Name) {
			slices.Sort(known)
			return s.withSource(errors.New(text.Unknown("parameter", s.Name, slices.Compact(known))))
		}
	}
	return nil
}

// Setting returns the value that the command line or a file gives to a
// parameter of any node, or nil. It is for choices that come before the nodes.
func (b *Bus) Setting(name string) any {
	for _, s := range slices.Backward(b.settings) {
		if s.Name == name {
			return s.Value
		}
	}
	return nil
}
