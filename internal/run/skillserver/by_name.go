package skillserver

// ByName returns a function that starts any one of some calls, by the name of its skill.
func ByName(calls map[string]Call) func(skill, arguments string, done func(error)) (cancel func()) {
	return func(skill, arguments string, done func(error)) func() { return calls[skill](arguments, done) }
}
