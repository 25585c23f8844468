package load

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/job"
)

const (
	namePattern   = `\pL[\pL\pN_]*`
	quotedPattern = `"(?:[^"\\]|\\.)*"`
)

var (
	// reference matches $name, and the $$ that stands for a dollar sign.
	reference = regexp.MustCompile(`\$(\$|` + namePattern + `)`)

	// parameterTest matches a reference in a condition, with any comparison after it. It matches a quoted name
	// too, so that a dollar sign within one is left alone.
	parameterTest = regexp.MustCompile(quotedPattern + `|\$(` + namePattern + `)(?:\s*(==?|!=|<=?|>=?)\s*(` +
		quotedPattern + `|[^\s()]+))?`)
)

// method is a method as a site file has it: a template, in which $name stands for an argument of the order.
type method struct {
	written    yamlfile.Value // the mapping that has its task and any condition
	name       string
	quality    float64
	parameters []site.Parameter
	site       *site.Site
}

// instantiate returns the method for an order, and whether its condition leaves it any chance to apply. With
// always, the task is read even if it does not. An error is a *yamlfile.Problem.
func (m method) instantiate(o job.Order, always bool) (_ job.Method, applies bool, _ error) {
	instance := job.Method{Name: m.name, Quality: m.quality}
	plain := m.written.Rewritten(func(s yamlfile.Scalar) (yamlfile.Scalar, error) { return s, nil })
	instance.When, applies = m.condition(plain.Key("when"), o)
	if plain.Failed() || !applies && !always {
		return instance, false, plain.Err()
	}

	v := plain.Key("task").Rewritten(func(s yamlfile.Scalar) (yamlfile.Scalar, error) { return m.fill(s, o) })
	if !v.Given() {
		v.Failf(`the method has no "task"; give it one`)
	}
	tree := &taskReader{site: m.site}
	tree.read(v, 0)
	tree.resolveEnables()
	instance.Task = tree.nodes
	return instance, applies, v.Err()
}

func (m method) parameter(name string) (site.Parameter, error) {
	var known []string
	for _, p := range m.parameters {
		if p.Name == name {
			return p, nil
		}
		known = append(known, p.Name)
	}
	return site.Parameter{}, fmt.Errorf("%s (a dollar sign is written $$)",
		text.Unknown("parameter", name, known))
}

// fill puts an order's arguments into a scalar. A scalar that is one reference takes the argument's type.
func (m method) fill(s yamlfile.Scalar, o job.Order) (_ yamlfile.Scalar, err error) {
	if whole := reference.FindStringSubmatch(s.Text); whole != nil && whole[0] == s.Text && whole[1] != "$" {
		_, err := m.parameter(whole[1])
		_, isNumber := o[whole[1]].(float64)
		_, isFlag := o[whole[1]].(bool)
		return yamlfile.Scalar{Text: spell(o[whole[1]]), Typed: isNumber || isFlag,
			Empty: o[whole[1]] == nil}, err
	}
	s.Typed = s.Typed && !reference.MatchString(s.Text)
	s.Text = reference.ReplaceAllStringFunc(s.Text, func(found string) string {
		if found == "$$" {
			return "$"
		}
		_, unknown := m.parameter(found[1:])
		err = cmp.Or(err, unknown)
		return spell(o[found[1:]])
	})
	return s, err
}

// spell writes an argument as a user would.
func spell(argument any) string {
	switch value := argument.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case time.Duration:
		return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(value.String())
	default:
		return fmt.Sprint(value)
	}
}

// condition settles what a condition says of an order's arguments. It returns what is left for the robot to
// test, and false if the arguments alone rule the method out.
func (m method) condition(v yamlfile.Value, o job.Order) (left string, applies bool) {
	if !v.Given() {
		return "", true
	}
	written := v.Text("a condition, such as not shut(gate)")
	var settled strings.Builder
	end := 0
	for _, at := range parameterTest.FindAllStringSubmatchIndex(written, -1) {
		if at[2] < 0 {
			continue
		}
		group := func(n int) string { return written[max(0, at[2*n]):max(0, at[2*n+1])] }
		value, err := m.settle(group(1), group(2), group(3), isArgument(written[:at[0]]), o)
		if err != nil {
			v.Failf("%v", err)
		}
		settled.WriteString(written[end:at[0]] + value)
		end = at[1]
	}

	c, err := task.ParseCondition(settled.String()+written[end:], m.site)
	if err != nil {
		v.Failf("%v", err)
		return "", false
	}
	c, applies = c.Simplified()
	if c.Formula == nil {
		return "", applies
	}
	return c.String(), true
}

// isArgument reports whether a condition has just opened the brackets of a belief.
func isArgument(before string) bool {
	before, opened := strings.CutSuffix(strings.TrimSpace(before), "(")
	words := strings.FieldsFunc(before, func(r rune) bool { return r == ' ' || r == '(' })
	return opened && len(words) > 0 && !slices.Contains([]string{"not", "and", "or"}, words[len(words)-1])
}

// settle returns what stands in a condition for a parameter: its value as the argument of a belief, or else
// true or false. A parameter by itself is true if the order gives it, and it is not false.
func (m method) settle(name, operator, operand string, asArgument bool, o job.Order) (string, error) {
	p, err := m.parameter(name)
	switch {
	case err != nil:
		return "", err
	case asArgument:
		return strconv.Quote(spell(o[name])), nil
	case operator == "":
		return strconv.FormatBool(o[name] != nil && o[name] != false), nil
	}

	var other any
	if otherName, isReference := strings.CutPrefix(operand, "$"); isReference {
		_, err = m.parameter(otherName)
		other = o[otherName]
	} else if unquoted, bad := strconv.Unquote(operand); bad == nil {
		other, err = p.Parse(unquoted, m.site)
	} else {
		other, err = p.Parse(operand, m.site)
	}
	if err != nil {
		return "", fmt.Errorf("in the comparison with $%s: %w", name, err)
	}

	if !strings.ContainsAny(operator, "<>") {
		return strconv.FormatBool((o[name] == other) == (operator != "!=")), nil
	}
	if p.Type != site.NumberType && p.Type != site.DurationType {
		return "", errors.New("only a number or a duration is greater or less than another; use == or !=")
	}
	order := cmp.Compare(magnitude(o[name]), magnitude(other))
	return strconv.FormatBool(strings.Contains(operator, []string{"<", "=", ">"}[order+1])), nil
}

// magnitude returns a number, or a duration in seconds. An argument that is not given is 0.
func magnitude(argument any) float64 {
	if span, is := argument.(time.Duration); is {
		return span.Seconds()
	}
	number, _ := argument.(float64)
	return number
}
