package meta

// naive is the strategy NHS, which goes by the present state alone. Where thinking costs next to nothing,
// it is thorough.
func naive(s State) Action {
	is := func(f Feature, l Level) bool { return s.Levels[f] == l }
	cheap := is(Price, Low)

	switch s.Question {
	case Arrival:
		return either(!cheap && is(Fit, Low), Drop, Accept)
	case Effort:
		return either(!cheap && is(Fit, High), Simple, Detailed)
	case Drift:
		return either(cheap || !is(Waiting, Low), Reschedule, CarryOn)
	case Inform:
		return either(is(Tightness, High), Proceed, Wait)
	case Negotiate:
		return either(cheap || is(Stake, High), MultiStep, SingleShot)
	default:
		return either(cheap || is(Stake, High) && !is(Tries, High), Again, Forgo)
	}
}

// sophisticated is the strategy SHS, which also weighs the missions that are likely to come. They would
// undo a detailed timetable, so it pays for one only to save far more worth than they will bring, or to
// reorder much work.
func sophisticated(s State) Action {
	is := func(f Feature, l Level) bool { return s.Levels[f] == l }

	switch {
	case is(Price, Low):
	case s.Question == Arrival && is(Fit, Low):
		return either(is(Load, Low), Accept, Drop) // an idle robot may as well try
	case s.Question == Arrival && !is(Utility, High):
		rivalled := is(Utility, Low) && !is(Load, Low) && !is(Prospect, Low)
		soonFree := is(Fit, Medium) && !is(Load, High) // the robot will then know more
		return either(rivalled || soonFree, Delay, Accept)
	case s.Question == Effort && !is(Utility, High) && (is(Utility, Low) || !is(Load, High)):
		return Simple
	case s.Question == Drift:
		return either(is(Waiting, High), Reschedule, CarryOn)
	}
	return naive(s)
}

func either(condition bool, yes, no Action) Action {
	if condition {
		return yes
	}
	return no
}
