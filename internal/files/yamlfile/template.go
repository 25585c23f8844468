package yamlfile

// maxTemplate is the most values that a template may have, since it is copied for each use.
const maxTemplate = 50_000

// Scalar is a single value that takes the place of another.
type Scalar struct {
	Text  string
	Typed bool // it is a number, true or false, as if written without quotes
	Empty bool // there is no value
}

// Rewritten returns a copy of the value in which each scalar, except the keys of mappings, is what rewrite
// makes of it. What rewrite returns is never read as YAML. The copy has a report of its own, which Err
// returns, and may be made on any goroutine.
func (v Value) Rewritten(rewrite func(Scalar) (Scalar, error)) Value {
	v.report = &Report{}
	var copyOf func(n *node) *node
	copyOf = func(n *node) *node {
		c := *n
		c.items = nil
		for _, item := range n.items {
			c.items = append(c.items, copyOf(item))
		}
		if n.shape != scalar {
			return &c
		}
		s, err := rewrite(Scalar{Text: n.text, Typed: n.unquoted})
		if err != nil {
			v.child(n, "").Failf("%v", err)
		}
		c.text, c.unquoted = s.Text, s.Typed
		if s.Empty {
			c.shape = empty
		}
		return &c
	}

	if v.node != nil && v.node.size > maxTemplate {
		v.Failf("this has more than %d values, which is the limit", maxTemplate)
	} else if v.node != nil {
		v.node = copyOf(v.node)
	}
	return v
}

// Err returns the first error in the value's report, or nil.
func (v Value) Err() error {
	if v.Failed() {
		return v.report.Err
	}
	return nil
}

// Adopt records a problem that was found in a copy, unless the value's report already holds one.
func (v Value) Adopt(problem *Problem) {
	if !v.Failed() {
		v.report.Err = problem
	}
}
