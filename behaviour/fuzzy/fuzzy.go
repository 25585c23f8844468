// Package fuzzy holds the membership functions and connectives of fuzzy
// logic. Every truth is in [0, 1]. It knows nothing of what is being judged.
package fuzzy

// Rising is 0 up to low, 1 from high, and linear between. NaN gives 0.
func Rising(x, low, high float64) float64 {
	switch {
	case x >= high:
		return 1
	case x > low:
		return (x - low) / (high - low)
	default:
		return 0
	}
}

// Falling is 1 up to low, 0 from high, and linear between. NaN gives 0.
func Falling(x, low, high float64) float64 { return Rising(-x, -high, -low) }

// About is 1 at the ideal, a half at the given distance from it, and never
// quite 0, so that it still ranks values that are all far off.
func About(x, ideal, halfWidth float64) float64 {
	off := (x - ideal) / halfWidth
	return 1 / (1 + off*off)
}

// Crisp is the truth of a plain fact.
func Crisp(fact bool) float64 {
	if fact {
		return 1
	}
	return 0
}

// Not is negation.
func Not(a float64) float64 { return 1 - a }

// And is the conjunction of facts, by the minimum t-norm: the weakest decides.
func And(truths ...float64) float64 {
	least := 1.0
	for _, truth := range truths {
		least = min(least, truth)
	}
	return least
}

// Both is the conjunction of preferences, by the product t-norm. Unlike And it trades one
// off against the other, while a 0 still vetoes.
func Both(a, b float64) float64 { return a * b }

// If is the rule "if context then preference": it asks for nothing when the
// context is false, and for the whole preference when it is true.
func If(context, preference float64) float64 { return 1 - context*(1-preference) }
